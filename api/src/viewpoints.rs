//! Observers that move, as a game's cameras do.

use std::collections::BTreeMap;

use crate::place::Within;
use crate::{Command, Error, Place, Simulation};

/// An observer, by names and on a whole tile or an anchor. So it outlasts a load, and a camera's sway leaves it equal.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Viewpoint {
    area: String,
    tile: Option<[u32; 2]>,
    anchor: Option<String>,
    radius: u32,
}

impl Viewpoint {
    /// As for [`Command::observe`], which would refuse the same places.
    pub fn new(simulation: &Simulation, from: impl Into<Place>, radius: u32) -> Result<Self, Error> {
        let Place { holder, within } = from.into().pinned(simulation.names())?;
        let (tile, anchor) = match within {
            Within::Tile(tile) if radius > 0 => (Some(tile), None),
            Within::Anchor(anchor) if radius > 0 => (None, Some(anchor)),
            _ => (None, None),
        };
        Ok(Self { area: simulation.names().spell(&holder), tile, anchor, radius })
    }

    fn command(&self) -> Command {
        let within = self.tile.map(Within::Tile).or(self.anchor.clone().map(Within::Anchor)).unwrap_or(Within::Middle);
        Command::observe(Place { holder: (&self.area).into(), within }, self.radius)
    }
}

/// Keeps a simulation's observers where the game wants them, with no command while nothing has changed.
#[derive(Clone, Debug, Default)]
pub struct Viewpoints(BTreeMap<String, Vantage>);

/// The observers of one area.
#[derive(Clone, Debug, Default)]
struct Vantage {
    asked: Vec<Viewpoint>,
    /// How many the simulation has for them.
    standing: usize,
}

impl Viewpoints {
    /// Takes charge of the observers that a simulation has already, as after a load. The first move replaces them.
    pub fn found_in(simulation: &Simulation) -> Self {
        let mut vantages = BTreeMap::<_, Vantage>::new();
        simulation.observers().into_iter().for_each(|area| vantages.entry(area).or_default().standing += 1);
        Self(vantages)
    }

    /// Gives `submit` the commands that leave just these observers. It says whether each was carried out.
    pub fn move_to(&mut self, mut observers: Vec<Viewpoint>, mut submit: impl FnMut(Command) -> bool) {
        observers.sort_unstable();
        // `leave` takes an area's oldest observer, so a change to one replaces all of that area's.
        let mut earlier = std::mem::take(&mut self.0);
        for asked in observers.chunk_by(|one, other| one.area == other.area) {
            let area = &asked[0].area;
            let is_unchanged = earlier.get(area).is_some_and(|vantage| vantage.asked == asked);
            let (area, vantage) = is_unchanged.then(|| earlier.remove_entry(area)).flatten().unwrap_or_else(|| {
                let standing = asked.iter().filter(|observer| submit(observer.command())).count();
                (area.clone(), Vantage { asked: asked.into(), standing })
            });
            self.0.insert(area, vantage);
        }
        // The new come before any of the old go, or what both cover would be coarsened in between.
        for (area, vantage) in earlier {
            (0..vantage.standing).for_each(|_| _ = submit(Command::leave(&area)));
        }
    }
}
