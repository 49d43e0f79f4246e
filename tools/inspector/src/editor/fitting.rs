//! Bringing a running simulation up to a version of its files, with what the run has added to them.

use loci_api::{Command, Error, World};

use crate::player;
use crate::time::{Entry, Playback};

/// A world with the packs that have been loaded into another, such as the kind of an onlooker.
pub fn with_packs_of(world: &World, running: &World) -> Result<World, Error> {
    let (mut files, theirs) = (world.files(), running.files());
    let packs: Vec<_> = theirs.roots.into_iter().skip(1).filter(|root| !files.roots.contains(root)).collect();
    if packs.is_empty() {
        return Ok(world.clone());
    }
    // Only those that are reached from a root are read.
    let lacking: Vec<_> = theirs.files.into_iter().filter(|it| files.files.iter().all(|own| own.0 != it.0)).collect();
    files.files.extend(lacking);
    files.roots.extend(packs);
    world.with_files(&files)
}

/// A patch refuses to lose a player. Here the designer has taken it out of the files, so it is removed first.
pub fn put_in_force(files: &World, playback: &mut Playback) -> Result<(), Error> {
    let world = with_packs_of(files, playback.simulation().world())?;
    let patch = Entry::World { world: world.clone(), files: Some(files.clone()) };
    let Err(refusal) = playback.enter(vec![patch.clone()]) else { return Ok(()) };
    let lost = player::lost_in(playback.simulation(), &world);
    if lost.is_empty() {
        return Err(refusal);
    }
    let removals = lost.iter().map(|player| Entry::Command(Command::effect(&format!("remove {player}"))));
    playback.enter(removals.chain([patch]).collect()).map(drop)
}
