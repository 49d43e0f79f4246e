//! Of a multitude, an actor first thinks of the nearest few. It turns to the rest only if those will not do.

use loci_lod::atlas::multitudes::{Multitudes, Pile};
use loci_rules::facts::Things;
use loci_rules::state::Changed;
use loci_rules::{KindId, Location, Place, Spot, ThingId};

use super::Beliefs;

/// How many of each multitude.
const SHORTLIST: usize = 8;

/// How many of the things that it knows an actor calls to mind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Breadth {
    All,
    /// Of the multitudes in its home, only a few near this spot.
    Near(Spot),
}

impl Beliefs<'_> {
    /// For a first search from a place.
    #[inline]
    pub fn first_breadth(&self, kinds: &[KindId], from: Location) -> Breadth {
        let (view, home) = (self.view, self.view.actor.home());
        let has_many = kinds.iter().any(|&kind| view.design.multitudes_of(kind).is_some());
        let is_familiar = || view.kind.knows_home && view.here.settlement == home && from.settlement == home;
        if has_many && is_familiar() { Breadth::Near(from.spot) } else { Breadth::All }
    }

    /// Adds all that are in no multitude or that the actor holds, and of each multitude the nearest that are free.
    #[inline(never)]
    pub(super) fn shortlist(&self, multitudes: &Multitudes, from: Spot, things: &mut Things) {
        let (view, id) = (self.view, |local| ThingId::new(self.view.here.settlement, local as usize));
        things.extend(multitudes.singles.iter().copied().map(id));
        let is_a_member = |thing: &&ThingId| {
            let native = view.world.atlas.native(**thing);
            thing.home() == view.here.settlement && native.is_one_of_many && native.kind == multitudes.kind
        };
        things.extend(view.around.contents(view.actor).iter().filter(is_a_member).copied());
        let (mut free, dice) = (Vec::new(), view.world.atlas.dice(view.actor, view.seed));
        for multitude in &multitudes.all {
            multitude.visit_outward(&view.design.layout, from, |piles| {
                free.clear();
                for &&Pile { spot, ref things } in piles {
                    // Each starts at its own place in a pile, or a crowd would all reach for the same.
                    let (later, first) = things.split_at(dice.below(things.len() as u64) as usize);
                    let lying = first.iter().chain(later).filter(|&&it| self.lies_free(id(it), spot));
                    free.extend(lying.take(SHORTLIST).map(|&it| (spot, it)));
                }
                free.len() < SHORTLIST
            });
            let mut measured: Vec<_> =
                free.iter().map(|&(spot, it)| (view.design.length(from, spot).unwrap_or(u64::MAX), it)).collect();
            if measured.len() > SHORTLIST {
                measured.select_nth_unstable(SHORTLIST);
            }
            things.extend(measured.iter().take(SHORTLIST).map(|&(_, it)| id(it)));
        }
    }

    /// A guess at whether a thing still lies about unclaimed. On the actor's own map a glance tells.
    #[inline]
    fn lies_free(&self, thing: ThingId, first: Spot) -> bool {
        let place = match self.view.natives.get(thing) {
            Some(entry) if entry.changes & Changed::PLACE == 0 || self.view.field.contains(first) => entry.state.place,
            _ => self.memory.place(self.view, thing),
        };
        matches!(place, Place::At(_)) && !self.view.around.is_claimed(thing)
    }
}
