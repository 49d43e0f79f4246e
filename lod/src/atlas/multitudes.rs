//! A *multitude* is more objects of one kind on one map than anybody keeps track of. They are listed by where they begin,
//! so that the nearest can be found without going through them all.

use std::collections::BTreeMap;

use loci_rules::{KindId, Spot};
use smallvec::SmallVec;

use crate::maps::layout::{Layout, Local};

/// Any more than this are one.
pub const MULTITUDE: usize = 64;

/// The things of a kind that has any.
#[derive(Debug)]
pub struct Multitudes {
    pub kind: KindId,
    /// Those that are in none.
    pub singles: Vec<Local>,
    pub all: Vec<Multitude>,
}

/// Sorted by spot, and so row by row.
#[derive(Debug)]
pub struct Multitude(Vec<Pile>);

/// Those that begin on one spot.
#[derive(Debug)]
pub struct Pile {
    pub spot: Spot,
    pub things: SmallVec<[Local; 4]>,
}

impl Multitudes {
    /// `spot_of` is `None` for an actor, and for a thing that does not begin on the ground.
    pub(super) fn among(
        kind: KindId,
        things: &[Local],
        layout: &Layout,
        spot_of: impl Fn(Local) -> Option<Spot>,
    ) -> Option<Self> {
        (things.len() > MULTITUDE).then_some(())?;
        let (mut by_map, mut found) =
            (BTreeMap::<_, Vec<_>>::new(), Self { kind, singles: Vec::new(), all: Vec::new() });
        for &local in things {
            match spot_of(local) {
                Some(spot) => by_map.entry(layout.floor_at(spot).owner).or_default().push((spot, local)),
                None => found.singles.push(local),
            }
        }
        for mut together in by_map.into_values() {
            if together.len() > MULTITUDE {
                together.sort_unstable();
                let pile = |it: &[(Spot, Local)]| Pile { spot: it[0].0, things: it.iter().map(|it| it.1).collect() };
                found.all.push(Multitude(together.chunk_by(|one, other| one.0 == other.0).map(pile).collect()));
            } else {
                found.singles.extend(together.iter().map(|&(_, local)| local));
            }
        }
        Some(found).filter(|found| !found.all.is_empty())
    }

    pub(super) fn members(&self) -> impl Iterator<Item = Local> {
        self.all.iter().flat_map(|multitude| &multitude.0).flat_map(|pile| &pile.things).copied()
    }
}

impl Multitude {
    /// Shows the piles in ever wider squares around a spot, for as long as the caller `wants_more`.
    /// From another map, or where there are no tiles, the first square has them all.
    pub fn visit_outward(&self, layout: &Layout, from: Spot, mut wants_more: impl FnMut(&[&Pile]) -> bool) {
        let floor = layout.floor_at(self.0[0].spot);
        if !floor.contains(from) || !floor.tiled || !floor.anchors.is_empty() {
            wants_more(&Vec::from_iter(&self.0));
            return;
        }
        let ([x, y], [width, height]) = (floor.grid.coordinates(floor.tile(from)), floor.grid.size());
        let (mut radius, mut within) = (1, Vec::new());
        loop {
            within.clear();
            for row in y.saturating_sub(radius)..height.min(y + radius + 1) {
                let ends = [x.saturating_sub(radius), (x + radius).min(width - 1)];
                let [first, last] = ends.map(|x| floor.spot(floor.grid.tile([x, row])));
                let rest = &self.0[self.0.partition_point(|pile| pile.spot < first)..];
                within.extend(rest.iter().take_while(|pile| pile.spot <= last));
            }
            if !wants_more(&within) || within.len() == self.0.len() {
                return;
            }
            radius *= 2;
        }
    }
}
