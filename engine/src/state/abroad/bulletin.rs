//! What is known everywhere of things in other settlements.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use loci_lod::publicity::Side;
use loci_lod::{Blueprint, Passage};
use loci_rules::rumours::Rumour;
use loci_rules::{
    Fact, GoodId, Key, KindId, Place, PropId, PropSpec, Reading, Rulebook, SettlementId, State, ThingId, Ties, Time,
};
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
    /// The actors that play a part in a plot which no one shard runs, and so cannot be cast for another.
    pub playing: BTreeSet<ThingId>,
}

impl Bulletin {
    pub const BLANK: Self = Self {
        notices: BTreeMap::new(),
        away: BTreeMap::new(),
        dormant_since: Vec::new(),
        blocked: Vec::new(),
        playing: BTreeSet::new(),
    };

    /// `None` on a road.
    pub fn settlement_of(&self, thing: ThingId) -> Option<SettlementId> {
        self.away.get(&thing).copied().unwrap_or(Some(thing.home()))
    }
}

/// The published sides of one thing. They are few of its many, so it lists them.
#[derive(Clone, Debug)]
pub struct Notice {
    pub kind: KindId,
    /// It is `At` even for what is held, and `Unknown` on a road or unless it is published.
    pub place: Place,
    /// Each with the time at which it had that value. Others have no value.
    props: ThinVec<(PropId, f64, Time)>,
    /// Sorted.
    stocks: ThinVec<(GoodId, u64)>,
    /// Made only for an area that is perceived from within.
    lasting_state: OnceLock<Box<State>>,
    /// Innermost first.
    pub holders: ThinVec<ThingId>,
    pub rumours: ThinVec<Rumour>,
    pub ties: Ties,
}

impl Notice {
    /// `place_of` must be `Unknown` for the outermost thing of a party on the road.
    pub fn new(
        world: &Blueprint,
        (thing, whole): (ThingId, &State),
        place_of: impl Fn(ThingId) -> Place,
        rumours: &[Rumour],
    ) -> Self {
        let mut notice = Self::blank(whole.kind, whole.place == Place::Gone);
        let kind = world.rules.kind(whole.kind);
        for side in world.publicity.sides(&world.atlas, thing, whole.kind).filter(|_| whole.place != Place::Gone) {
            match side {
                Side::Being => {}
                Side::Key(Key::Prop(prop)) => {
                    let reading = kind.prop(prop).map(|spec| (spec, whole.read(spec)));
                    reading.into_iter().for_each(|(spec, it)| notice.write(spec, it.value, it.since));
                }
                Side::Key(Key::Stock(good)) => notice.set_stock(good, whole.stock(good)),
                Side::Key(Key::Place) => {
                    let (holders, place) = surroundings(thing, &place_of);
                    (notice.holders, notice.place) = (holders[..].into(), place);
                }
                Side::Rumours => notice.rumours = rumours.into(),
            }
        }
        notice
    }

    /// With nothing but its kind.
    pub fn blank(kind: KindId, is_gone: bool) -> Self {
        let (props, stocks, lasting_state, holders, rumours, ties) = Default::default();
        let place = if is_gone { Place::Gone } else { Place::Unknown };
        Self { kind, place, props, stocks, lasting_state, holders, rumours, ties }
    }

    pub fn read<'a>(&self, spec: &'a PropSpec) -> Reading<'a> {
        let listed = self.props.iter().find(|(prop, ..)| *prop == spec.id);
        let (value, since) = listed.map_or((f64::NAN, Time(0)), |&(_, value, since)| (value, since));
        Reading { value, since, drift: &spec.drift }
    }

    pub fn reading<'a>(&self, rules: &'a Rulebook, prop: PropId) -> Reading<'a> {
        rules.kind(self.kind).prop(prop).map_or(Reading::MISSING, |spec| self.read(spec))
    }

    pub fn write(&mut self, spec: &PropSpec, value: f64, time: Time) {
        let since = if spec.drift.moves() { self.read(spec).since.max(time) } else { Time(0) };
        self.props.retain(|(prop, ..)| *prop != spec.id);
        self.props.reserve_exact(1);
        self.props.push((spec.id, spec.drift.bound(value), since));
        self.lasting_state.take();
    }

    pub fn stocks(&self) -> &[(GoodId, u64)] {
        &self.stocks
    }

    pub fn stock(&self, good: GoodId) -> u64 {
        self.stocks.iter().find(|(held, _)| *held == good).map_or(0, |&(_, amount)| amount)
    }

    pub fn set_stock(&mut self, good: GoodId, amount: u64) {
        self.stocks.retain(|(held, _)| *held != good);
        self.stocks.insert(self.stocks.partition_point(|(held, _)| *held < good), (good, amount));
        self.lasting_state.take();
    }

    /// As one who is abroad learns from it.
    pub fn state(&self, rules: &Rulebook) -> State {
        let kind = rules.kind(self.kind);
        let mut state = State::holding(self.kind, kind.cells, self.place, &self.stocks);
        for spec in &kind.props {
            let Reading { value, since, .. } = self.read(spec);
            state.write(spec, value, since);
        }
        state
    }

    /// The same, for one that is read often.
    pub fn lasting_state(&self, rules: &Rulebook) -> &State {
        self.lasting_state.get_or_init(|| Box::new(self.state(rules)))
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
        let mut notice = Self::new(world, (thing, &entry.state), place_of, rumours_in(pasts, thing));
        if let Some(ties) = things.ties(thing) {
            notice.ties = ties.clone();
            notice.ties.keep_only(|prop| notice.props.iter().any(|listed| listed.0 == prop));
        }
        Some(notice)
    }

    /// The facts that are not as in an earlier notice. A change of kind or of rumours counts as one of place.
    pub fn changes_since(&self, old: &Self, world: &Blueprint, thing: ThingId) -> impl Iterator<Item = Fact> {
        let is_another = self.kind != old.kind || self.holders != old.holders || self.rumours != old.rumours;
        let differs = move |&key: &Key| match key {
            Key::Place => is_another || self.place != old.place,
            Key::Stock(good) => self.stock(good) != old.stock(good),
            Key::Prop(prop) => {
                let has_new_ties = world.rules.prop(prop).may_tie && self.ties != old.ties;
                let [new, old] = [self, old].map(|notice| notice.reading(&world.rules, prop));
                has_new_ties || (new.value.to_bits(), new.since) != (old.value.to_bits(), old.since)
            }
        };
        let sides = world.publicity.sides(&world.atlas, thing, self.kind);
        let keys = sides.map(|side| if let Side::Key(key) = side { key } else { Key::Place }).chain([Key::Place]);
        keys.filter(differs).map(move |key| Fact::new(thing, key))
    }
}
