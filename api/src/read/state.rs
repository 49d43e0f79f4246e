//! Areas and things as they are at one instant. They serialise to the object of `loci show --json`.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use loci_engine::Realm;
use loci_engine::query::{actors, places};
use loci_genii::Act;
use loci_genii::Membership;
use loci_rules::{Geography, GoodId, PropId, PropSpec, ThingId, ValueType};
use serde::{Serialize, Serializer};

use crate::names::is_removed;
use crate::time::as_millis;
use crate::{PlotState, Position};

/// A copy of some or all of a simulation's state.
///
/// Where nobody looks, a stretch of steps takes effect at its end, and until then shows as not yet done.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct State {
    /// Since the world's start.
    #[serde(rename = "time_ms", serialize_with = "as_millis")]
    pub time: Duration,
    /// By name. Things that have been removed or folded are not listed.
    pub things: BTreeMap<String, ThingState>,
    /// By name.
    pub areas: BTreeMap<String, AreaState>,
    /// By name. The state of one area or thing has none.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub plots: BTreeMap<String, PlotState>,
}

/// One thing.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ThingState {
    /// Its kind.
    pub kind: String,
    /// See [`Thing::given_name`](crate::Thing::given_name).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub given_name: Option<String>,
    /// Its holder, or the smallest area known to contain it.
    #[serde(rename = "in")]
    pub holder: Option<String>,
    /// Its `[x, y]` on the map. An actor has one only where it walks tile by tile.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tile: Option<[u32; 2]>,
    /// The anchor that it is at, in an area that has those.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub anchor: Option<String>,
    /// For a traveller, the area at the end of its road.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bound_for: Option<String>,
    /// For a traveller, how much of that road is behind it, from 0 to 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub along_road: Option<f64>,
    /// For an actor, the walk or interaction that it is in the middle of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub action: Option<Action>,
    /// For an actor, the goals and activities that it is in the middle of, outermost first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub doing: Vec<String>,
    /// For an actor, the roles that it holds, in the order in which it took them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub roles: Vec<RoleHeld>,
    /// All its props, hidden ones included. A role's are there only while it is held.
    pub props: BTreeMap<String, Prop>,
    /// For each prop with `toward`, the things toward which it differs from its value among the `props`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub ties: BTreeMap<String, BTreeMap<String, Prop>>,
    /// A good that is not listed is 0.
    pub goods: BTreeMap<String, u64>,
}

/// A walk or an interaction under way.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Action {
    /// The interaction. None for a walk.
    pub what: Option<String>,
    /// What the interaction is done to.
    pub target: Option<String>,
    /// How much of it is done, from 0 to 1. For a walk, that is of the leg to the next door or path.
    pub progress: f64,
    /// Where that leg ends. None for an interaction.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<Position>,
    /// The interaction's `host` data, as JSON.
    #[serde(skip)]
    pub host: Option<String>,
}

impl Action {
    pub(crate) fn of(realm: &Realm, actor: ThingId) -> Option<Self> {
        let (world, (op, progress)) = (realm.world(), actors::action(realm, actor)?);
        let rule =
            if let Act::Do { interaction, .. } = op.act { Some(world.rules.interaction(interaction)) } else { None };
        Some(Self {
            what: rule.map(|rule| rule.name.clone()),
            target: op.cast().first().map(|&target| world.atlas.name(target)),
            progress,
            to: op.end(realm.settlement_of(actor)).map(|end| Position::new(world, end)),
            host: rule.and_then(|rule| rule.host.clone()),
        })
    }
}

/// One actor's place at a specialist.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct RoleHeld {
    /// The specialist, as `SITE:NAME`.
    pub specialist: String,
    /// The role.
    pub role: String,
    /// Its seat or other slot: a thing's name, and for one that takes several, `#` and a number.
    pub slot: Option<String>,
}

impl RoleHeld {
    pub(crate) fn new(realm: &Realm, held: Membership) -> Self {
        let (world, role) = (realm.world(), realm.world().rules.role(held.role));
        let specialist = format!("{}:{}", world.atlas.name(held.site), world.rules.specialist(role.specialist).name);
        Self { specialist, role: role.name.clone(), slot: actors::slot_name(realm, held) }
    }
}

impl fmt::Display for RoleHeld {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} under {}", self.role, self.specialist)?;
        self.slot.iter().try_for_each(|slot| write!(out, ", on {slot}"))
    }
}

/// One area.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct AreaState {
    /// Its kind, if it names one.
    pub kind: Option<String>,
    /// The area that it is in.
    #[serde(rename = "in")]
    pub parent: Option<String>,
    /// It lies above the membrane.
    pub expanded: bool,
    /// Its settlement is dormant, so its residents are shown as they were when that began.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub dormant: bool,
    /// How many things of each kind are only a count in it. Their goods are listed with the area's.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub folded: BTreeMap<String, u64>,
    /// For a settlement's first area, the goods that dormant settlements have shipped to it and that have yet to arrive.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub inbound: BTreeMap<String, u64>,
    /// All its props.
    pub props: BTreeMap<String, Prop>,
    /// For each prop with `toward`, the things toward which it differs from its value among the `props`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub ties: BTreeMap<String, BTreeMap<String, Prop>>,
    /// A good that is not listed is 0.
    pub goods: BTreeMap<String, u64>,
}

/// A prop's value.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Prop {
    /// True or false.
    Truth(bool),
    /// A number, with its drift up to the present.
    Number(f64),
    /// A text.
    Text(String),
    /// The name of the thing that it refers to, if any.
    Ref(Option<String>),
}

impl Prop {
    pub(crate) fn new(realm: &Realm, prop: PropId, value: f64) -> Self {
        match (realm.world().rules.prop(prop).value_type, ThingId::from_value(value).some()) {
            (ValueType::Thing, Some(thing)) if is_removed(realm, thing) => Self::Ref(None),
            (value_type, _) => Self::of_type(realm, value_type, value),
        }
    }

    pub(crate) fn of_type(realm: &Realm, value_type: ValueType, value: f64) -> Self {
        match value_type {
            ValueType::Truth => Self::Truth(value > 0.0),
            ValueType::Number => Self::Number(value),
            ValueType::Text => Self::Text(realm.text(value as usize).into()),
            ValueType::Thing => {
                Self::Ref(ThingId::from_value(value).some().map(|thing| realm.world().atlas.name(thing)))
            }
        }
    }
}

impl Serialize for Prop {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Truth(truth) => truth.serialize(out),
            Self::Number(number) if *number == *number as i64 as f64 => (*number as i64).serialize(out),
            Self::Number(number) => number.serialize(out),
            Self::Text(text) => text.serialize(out),
            Self::Ref(name) => name.serialize(out),
        }
    }
}

impl fmt::Display for Prop {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Truth(truth) => truth.fmt(out),
            Self::Number(number) => ((number * 100.0).round() / 100.0).fmt(out),
            Self::Text(text) => write!(out, "{text:?}"),
            Self::Ref(name) => name.as_deref().unwrap_or("none").fmt(out),
        }
    }
}

impl ThingState {
    /// `None` for one that is not in the world now.
    pub(crate) fn of(realm: &Realm, id: ThingId) -> Option<Self> {
        let (state, place, roles) = (realm.state(id)?, places::whereabouts(realm, id), actors::roles(realm, id));
        let (rules, atlas) = (&realm.world().rules, &realm.world().atlas);
        let spot = realm.location_now(id).filter(|_| matches!(state.place, loci_rules::Place::At(_)));
        let anchor = spot.and_then(|at| atlas.layout(at.settlement).floor_at(at.spot).anchor_at(at.spot));
        Some(Self {
            kind: rules.kind(state.kind).name.clone(),
            given_name: realm.given_name(id).map(String::from),
            ties: ties(realm, id),
            holder: place.holder.map(|holder| atlas.name(holder)),
            tile: place.tile,
            anchor: anchor.map(|anchor| anchor.name.clone()),
            bound_for: place.bound_for.map(|area| atlas.name(area)),
            along_road: place.along_road,
            action: Action::of(realm, id),
            doing: actors::doing(realm, id),
            props: props(realm, id, state, &roles),
            roles: roles.iter().map(|&held| RoleHeld::new(realm, held)).collect(),
            goods: goods(realm, state.stocks().filter(|&(_, amount)| amount > 0)),
        })
    }
}

impl AreaState {
    pub(crate) fn of(realm: &Realm, id: ThingId) -> Option<Self> {
        let (state, rules, atlas) = (realm.state(id)?, &realm.world().rules, &realm.world().atlas);
        let (mut folded, mut stocks) = (BTreeMap::new(), Vec::from_iter(state.stocks().filter(|stock| stock.1 > 0)));
        for (thing, own) in places::folded_in(realm, id) {
            *folded.entry(rules.kind(atlas.kind_of(thing)).name.clone()).or_default() += 1;
            stocks.extend_from_slice(own);
        }
        Some(Self {
            kind: Some(rules.kind(state.kind).name.clone()).filter(|name| loci_rules::syntax::is_name(name)),
            parent: atlas.parent(id).map(|parent| atlas.name(parent)),
            expanded: realm.membrane().is_expanded(id),
            dormant: realm.is_dormant(id.home()),
            folded,
            inbound: goods(realm, places::shipped_to(realm, id)),
            props: props(realm, id, state, &[]),
            ties: ties(realm, id),
            goods: goods(realm, stocks),
        })
    }
}

fn props(realm: &Realm, id: ThingId, state: &loci_rules::State, roles: &[Membership]) -> BTreeMap<String, Prop> {
    let rules = &realm.world().rules;
    let has = |spec: &&PropSpec| spec.role.is_none_or(|role| roles.iter().any(|held| held.role == role));
    let props = rules.kind(state.kind).props.iter().filter(has).map(|spec| {
        let value = state.read(spec).at(realm.drifted_until(id, spec));
        (rules.prop(spec.id).name.clone(), Prop::new(realm, spec.id, value))
    });
    props.collect()
}

fn ties(realm: &Realm, id: ThingId) -> BTreeMap<String, BTreeMap<String, Prop>> {
    let (world, mut ties) = (realm.world(), BTreeMap::<_, BTreeMap<_, _>>::new());
    for (prop, other, number) in realm.ties(id) {
        ties.entry(world.rules.prop(prop).name.clone())
            .or_default()
            .insert(world.atlas.name(other), Prop::Number(number));
    }
    ties
}

/// The sum for each good, by name.
fn goods(realm: &Realm, stocks: impl IntoIterator<Item = (GoodId, u64)>) -> BTreeMap<String, u64> {
    let mut goods = BTreeMap::new();
    for (good, amount) in stocks {
        *goods.entry(realm.world().rules.good(good).to_owned()).or_default() += amount;
    }
    goods
}
