//! Observers that move, as a game's cameras do.

use std::collections::BTreeMap;

use crate::{Command, Place, Simulation};

/// Keeps a simulation's observers where the game wants them, with no command while nothing has changed.
#[derive(Clone, Debug, Default)]
pub struct Viewpoints(BTreeMap<String, Vantage>);

#[derive(Clone, Debug, Default)]
struct Vantage {
    asked: Vec<(Place, u32)>,
    /// How many observers the simulation has for them.
    standing: usize,
}

impl Viewpoints {
    /// Takes charge of the observers that a simulation has already, as after a load. The first move replaces them.
    pub fn found_in(simulation: &Simulation) -> Self {
        let mut vantages = BTreeMap::<_, Vantage>::new();
        simulation.observers().into_iter().for_each(|area| vantages.entry(area).or_default().standing += 1);
        Self(vantages)
    }

    /// Gives `submit` the commands that leave just these observers: each an area's name, a place in that, and a radius.
    /// `submit` says whether the command was carried out. One that was refused is not tried again until it changes.
    pub fn move_to(
        &mut self,
        observers: impl IntoIterator<Item = (String, Place, u32)>,
        mut submit: impl FnMut(Command) -> bool,
    ) {
        let mut wanted = BTreeMap::<_, Vec<_>>::new();
        observers.into_iter().for_each(|(area, place, radius)| wanted.entry(area).or_default().push((place, radius)));
        // `leave` takes an area's oldest observer, so a change to one replaces all of that area's.
        let mut earlier = std::mem::take(&mut self.0);
        for (area, asked) in wanted {
            let is_unchanged = earlier.get(&area).is_some_and(|vantage| vantage.asked == asked);
            let vantage = is_unchanged.then(|| earlier.remove(&area)).flatten().unwrap_or_else(|| {
                let standing = asked.iter().filter(|(place, radius)| submit(Command::observe(place.clone(), *radius)));
                Vantage { standing: standing.count(), asked }
            });
            self.0.insert(area, vantage);
        }
        // The new come before any of the old go, or what both cover would be coarsened in between.
        for (area, vantage) in earlier {
            (0..vantage.standing).for_each(|_| _ = submit(Command::leave(&area)));
        }
    }
}
