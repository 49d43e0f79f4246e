//! What is known everywhere of things in other settlements.

use std::collections::BTreeMap;

use loci_lod::publicity::Side;
use loci_lod::{Blueprint, Passage};
use loci_rules::rumours::Rumour;
use loci_rules::{Fact, Key, KindId, Place, SettlementId, State, ThingId, Time};
use thin_vec::ThinVec;

use crate::state::social::memories::{Pasts, rumours_in};
use crate::state::things::{Things, surroundings};

#[derive(Clone, Debug, Default)]
pub struct Bulletin {
    /// A published thing that has none is as it began.
    pub notices: BTreeMap<ThingId, Notice>,
    /// The settlement of each thing that is not at home, published or not. `None` on a road.
    pub away: BTreeMap<ThingId, Option<SettlementId>>,
    /// Since when each settlement has been dormant, or `NEVER`. Empty if that bears on nothing that is published.
    pub dormant_since: Vec<Time>,
    /// The passages that the host has blocked, in all the world.
    pub blocked: Vec<(SettlementId, Passage)>,
}

impl Bulletin {
    pub const BLANK: Self =
        Self { notices: BTreeMap::new(), away: BTreeMap::new(), dormant_since: Vec::new(), blocked: Vec::new() };

    /// `None` on a road.
    pub fn settlement_of(&self, thing: ThingId) -> Option<SettlementId> {
        self.away.get(&thing).copied().unwrap_or(Some(thing.home()))
    }
}

/// The published sides of one thing.
#[derive(Clone, Debug)]
pub struct Notice {
    /// Other props have no value, and other goods are left out. The place is `At` even for what is held, and `Unknown`
    /// on a road or unless it is published.
    pub state: State,
    /// Innermost first.
    pub holders: ThinVec<ThingId>,
    pub rumours: ThinVec<Rumour>,
}

impl Notice {
    /// `place_of` must be `Unknown` for the outermost thing of a party on the road.
    pub fn new(
        world: &Blueprint,
        (thing, whole): (ThingId, &State),
        place_of: impl Fn(ThingId) -> Place,
        rumours: &[Rumour],
    ) -> Self {
        let mut notice = Self::blank(world, whole.kind, whole.place == Place::Gone);
        let kind = world.rules.kind(whole.kind);
        for side in world.publicity.sides(&world.atlas, thing, whole.kind).filter(|_| whole.place != Place::Gone) {
            match side {
                Side::Being => {}
                Side::Key(Key::Prop(prop)) => {
                    let reading = kind.prop(prop).map(|spec| (spec, whole.read(spec)));
                    reading.into_iter().for_each(|(spec, it)| notice.state.write(spec, it.value, it.since));
                }
                Side::Key(Key::Stock(good)) => notice.state.set_stock(good, whole.stock(good)),
                Side::Key(Key::Place) => {
                    let (holders, place) = surroundings(thing, &place_of);
                    (notice.holders, notice.state.place) = (holders[..].into(), place);
                }
                Side::Rumours => notice.rumours = rumours.into(),
            }
        }
        notice
    }

    /// With nothing but its kind.
    pub fn blank(world: &Blueprint, kind: KindId, is_gone: bool) -> Self {
        let rules = world.rules.kind(kind);
        let mut state = State::new(kind, rules.cells, if is_gone { Place::Gone } else { Place::Unknown });
        rules.props.iter().for_each(|spec| state.write(spec, f64::NAN, Time(0)));
        Self { state, holders: ThinVec::new(), rumours: ThinVec::new() }
    }

    /// Of a thing as it began.
    pub fn first(world: &Blueprint, thing: ThingId, seed: u64) -> Self {
        let state = world.first_state(thing, seed);
        Self::new(world, (thing, &state), |thing| world.atlas.first_place(thing), &[])
    }

    /// Of a thing that has an entry among these, which may say that it is gone.
    pub fn of(
        world: &Blueprint,
        (things, pasts): (&Things, &Pasts),
        thing: ThingId,
        is_on_a_road: bool,
    ) -> Option<Self> {
        let place_of = |thing| match things.place(thing) {
            Place::At(_) if is_on_a_road => Place::Unknown,
            place => place,
        };
        let entry = things.entry(thing).filter(|entry| entry.state.place != Place::Unknown)?;
        Some(Self::new(world, (thing, &entry.state), place_of, rumours_in(pasts, thing)))
    }

    /// The facts that are not as in an earlier notice. A change of kind or of rumours counts as one of place.
    pub fn changes_since(&self, old: &Self, world: &Blueprint, thing: ThingId) -> impl Iterator<Item = Fact> {
        let is_another =
            self.state.kind != old.state.kind || self.holders != old.holders || self.rumours != old.rumours;
        let differs = move |&key: &Key| match key {
            Key::Place => is_another || self.state.place != old.state.place,
            Key::Stock(good) => self.state.stock(good) != old.state.stock(good),
            Key::Prop(prop) => {
                let [new, old] = [self, old].map(|notice| notice.state.reading(&world.rules, prop));
                (new.value.to_bits(), new.since) != (old.value.to_bits(), old.since)
            }
        };
        let sides = world.publicity.sides(&world.atlas, thing, self.state.kind);
        let keys = sides.map(|side| if let Side::Key(key) = side { key } else { Key::Place }).chain([Key::Place]);
        keys.filter(differs).map(move |key| Fact::new(thing, key))
    }
}
