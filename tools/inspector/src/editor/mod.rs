//! The world's files: reloading them when they change, and writing the designer's edits back into them.
//!
//! An edit is a splice into one file's text, so all else in it stays as it was. It is written only once the edited
//! world has loaded, and the running simulation has been found to fit it.

mod fitting;
mod folder;
mod origin;
mod splice;

use std::path::Path;

use loci_api::{Error, Mistake, Source, World, WorldFiles, is_name};
use serde_json::{Value, json};

use crate::refusal::{Refusal, refuse};
use crate::time::Playback;
use fitting::put_in_force;
use folder::Folder;
use origin::Origin;

pub use folder::Reload;

const UNDOS_MAX: usize = 200;
const MISTAKES_SHOWN: usize = 20;

pub struct Edit {
    file: String,
    text: String,
    /// What was done, in words.
    report: String,
}

pub struct Editor {
    /// `None` for a built-in world or a snapshot, whose edits are kept in the running world alone.
    folder: Option<Folder>,
    /// The world as its files last had it without mistakes.
    authored: World,
    /// Why the running simulation does not fit that world.
    misfit: Option<Value>,
    /// Each edit's reverse, and the text that it left.
    undos: Vec<(Edit, String)>,
    mistakes: Vec<Value>,
    /// What the last reload came to, and how many there have been.
    report: String,
    reloads: u32,
}

fn describe(mistake: &Mistake) -> Value {
    json!({
        "file": mistake.file(),
        "line": mistake.line(),
        "message": mistake.message(),
        "help": mistake.suggestion(),
        "excerpt": mistake.excerpt(),
    })
}

fn text_of<'a>(files: &'a WorldFiles, file: &str) -> &'a str {
    files.files.iter().find(|(name, _)| name == file).map_or("", |(_, text)| text)
}

impl Editor {
    /// `send` is given each reload on another thread, until it returns false.
    pub fn start(
        world: &World,
        source: Option<Source>,
        send: impl Fn(Reload) -> bool + Send + 'static,
    ) -> std::io::Result<Self> {
        let folder = source.and_then(|source| Folder::watch(source, world, send).transpose()).transpose()?;
        let (undos, mistakes, report) = Default::default();
        Ok(Self { folder, authored: world.clone(), misfit: None, undos, mistakes, report, reloads: 0 })
    }

    pub fn folder(&self) -> Option<&Path> {
        self.folder.as_ref().map(Folder::path)
    }

    pub fn status(&self, playback: &Playback) -> Value {
        let mistakes = if self.mistakes.is_empty() { self.misfit.as_slice() } else { &self.mistakes };
        json!({
            "mistakes": &mistakes[..mistakes.len().min(MISTAKES_SHOWN)],
            "mistake_count": mistakes.len(),
            "warnings": self.authored.warnings().iter().take(MISTAKES_SHOWN).map(describe).collect::<Vec<_>>(),
            "reloads": self.reloads,
            "report": self.report,
            "waiting": playback.is_replaying() && self.is_newer_than(playback.files()[1]),
            "undo": self.undos.last().map(|(edit, _)| &edit.report),
        })
    }

    fn is_newer_than(&self, files: Option<&World>) -> bool {
        files.is_some_and(|files| files.hash() != self.authored.hash())
    }

    /// For a world that has come with a snapshot or a `patch`: the version of the files that it counts as up to date
    /// with. With no folder, it is those. A folder's take over when they next change, unless it is another world.
    pub fn version_for(&self, world: &World) -> Option<World> {
        match self.folder {
            None => Some(world.clone()),
            Some(_) => (world.name() == self.authored.name()).then(|| self.authored.clone()),
        }
    }

    /// Whether a world was made from other files than the folder's.
    pub fn differs_from(&self, world: &World) -> bool {
        self.folder.is_some() && fitting::with_packs_of(&self.authored, world).is_ok_and(|it| it.hash() != world.hash())
    }

    /// Follows the simulation to another line of time, or to another world.
    pub fn follow(&mut self, playback: &Playback) {
        self.try_again();
        if let Some(files) =
            playback.files()[1].filter(|files| self.folder.is_none() && self.is_newer_than(Some(files)))
        {
            self.authored = files.clone();
            self.undos.clear();
        }
    }

    /// The simulation has been changed, so files that it did not fit may fit it now.
    pub fn try_again(&mut self) {
        self.misfit = None;
    }

    /// Puts newer files in force. The past is left as it was lived, so there they wait.
    pub fn catch_up(&mut self, playback: &mut Playback) {
        if playback.is_replaying() || self.misfit.is_some() || !self.is_newer_than(playback.files()[0]) {
            return;
        }
        match put_in_force(&self.authored, playback) {
            Ok(()) => (self.report, self.reloads) = (playback.simulation().migration().to_string(), self.reloads + 1),
            Err(error) => self.misfit = Some(json!({ "message": error.to_string() })),
        }
    }

    /// With mistakes, the world that is running goes on.
    pub fn reload(&mut self, reload: Reload) {
        let Some(loaded) = reload.if_current() else { return };
        self.mistakes = match loaded {
            Ok(world) => {
                (self.authored, self.misfit) = (world, None);
                Vec::new()
            }
            Err(Error::Mistakes(mistakes)) => mistakes.iter().map(describe).collect(),
            Err(other) => vec![json!({ "message": other.to_string() })],
        };
    }

    /// Refuses while the simulation is of another world than the folder's.
    pub fn check_is_own(&self, playback: &Playback) -> Result<(), Refusal> {
        let (running, own) = (playback.simulation().world().name(), self.authored.name());
        match playback.files()[0] {
            Some(_) => Ok(()),
            None => refuse(format!("the world that is running is {running}, and the folder has {own}")),
        }
    }

    pub fn paint(&self, area: &str, tiles: &[[u32; 2]], wall: bool) -> Result<Edit, Refusal> {
        let files = self.authored.files();
        let (file, span) = Origin::of(&files, area)?.map(area)?;
        let (text, painted) = splice::paint(text_of(&files, &file), span, tiles, wall)?;
        let report = format!(
            "{painted} {} of {} in {file}",
            if painted == 1 { "tile" } else { "tiles" },
            if wall { "wall" } else { "floor" }
        );
        Ok(Edit { file, text, report })
    }

    /// `every_copy` puts it in the prefab that the area comes from, and so in all its instances.
    pub fn place(
        &self,
        (area, tile): (&str, Option<[u32; 2]>),
        kind: &str,
        name: Option<String>,
        every_copy: bool,
    ) -> Result<Edit, Refusal> {
        let (world, files) = (&self.authored, self.authored.files());
        let origin = Origin::of(&files, area)?;
        // From outside its prefab, it must be told where the names in its rules are to be sought.
        let instance = origin.scope.strip_suffix('/').filter(|_| !every_copy).map(String::from);
        let (file, scope, holder) = match every_copy {
            true => (origin.file, origin.scope, origin.local_name),
            false => (files.roots[0].clone(), String::new(), Some(area.into())),
        };
        let is_free = |name: &String| !world.declares(&format!("{scope}{name}")) && !world.declares(name);
        let name = name.or_else(|| (1..).map(|number| format!("{kind}_{number}")).find(is_free)).unwrap_or_default();
        if !is_name(&name) {
            return refuse(format!(
                "`{name}` is not a name: one starts with a letter, and has only letters, digits, `_` and `-`"
            ));
        }
        if world.declares(&format!("{scope}{name}")) {
            return refuse(format!("there is a `{scope}{name}` already"));
        }
        let text =
            splice::add_thing(text_of(&files, &file), &name, kind, (holder.as_deref(), tile), instance.as_deref());
        Ok(Edit { report: format!("{name} in {file}"), file, text })
    }

    pub fn commit(&mut self, edit: Edit, playback: &mut Playback) -> Result<Value, Refusal> {
        let reverse = Edit {
            file: edit.file.clone(),
            text: text_of(&self.authored.files(), &edit.file).into(),
            report: edit.report.clone(),
        };
        self.apply(&edit, playback)?;
        self.undos.push((reverse, edit.text));
        self.undos.drain(..self.undos.len().saturating_sub(UNDOS_MAX));
        Ok(json!({ "report": edit.report }))
    }

    pub fn undo(&mut self, playback: &mut Playback) -> Result<Value, Refusal> {
        let Some((reverse, left)) = self.undos.pop() else { return refuse("there is no edit to undo") };
        if text_of(&self.authored.files(), &reverse.file) != left {
            self.undos.clear();
            return refuse(format!("{} has been changed since, so the edit cannot be undone here", reverse.file));
        }
        match self.apply(&reverse, playback) {
            Ok(()) => Ok(json!({ "report": reverse.report })),
            Err(refusal) => {
                self.undos.push((reverse, left));
                Err(refusal)
            }
        }
    }

    fn apply(&mut self, Edit { file, text, .. }: &Edit, playback: &mut Playback) -> Result<(), Refusal> {
        self.check_is_own(playback)?;
        let mut files = self.authored.files();
        let target = self.folder.as_ref().map(|folder| folder.open(file, text_of(&files, file))).transpose()?;
        files.files.iter_mut().filter(|(name, _)| name == file).for_each(|(_, old)| old.clone_from(text));
        let world = self.authored.with_files(&files)?;
        put_in_force(&world, playback)?;
        // If this fails, the running world catches up with the files as they are.
        target.map(|target| target.replace(text)).transpose()?;
        (self.authored, self.misfit) = (world, None);
        Ok(())
    }
}
