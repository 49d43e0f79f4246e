//! Reading one thing where it lies, with no copy made.

use std::time::Duration;

use loci_engine::events::intents::{self, Task};
use loci_engine::query::{actors, offers, places};
use loci_genii::Act;
use loci_rules::ties::tie_between;
use loci_rules::{Bindings, Geography, InteractionId, Kind, Place, PropId, Rulebook, State, ThingId};
use serde::Serialize;

use crate::names::{Names, is_removed};
use crate::place::point_at;
use crate::time::{as_millis, length, since_start};
use crate::{Action, Id, Journey, Motion, Position, Prop, RoleHeld, Value, Waypoint};

/// An area or thing, as it is now.
#[derive(Clone, Copy)]
pub struct Thing<'a> {
    pub(crate) names: Names<'a>,
    pub(crate) id: ThingId,
    pub(crate) state: &'a State,
}

impl<'a> Thing<'a> {
    /// `None` for one that is not in the world now.
    pub(crate) fn new(names: Names<'a>, id: ThingId) -> Option<Self> {
        Some(Self { names, id, state: names.realm.state(id)? })
    }

    fn rules(&self) -> &'a Rulebook {
        &self.names.realm.world().rules
    }

    fn own_kind(&self) -> &'a Kind {
        self.rules().kind(self.state.kind)
    }

    /// Its id.
    pub fn id(&self) -> Id {
        self.names.id(self.id)
    }

    /// Its full name, which outlasts a patch.
    pub fn name(&self) -> String {
        self.names.atlas().name(self.id)
    }

    /// What the game called it when it spawned it, or else the name that it has drawn from its kind's `names`.
    pub fn given_name(&self) -> Option<&'a str> {
        self.names.realm.given_name(self.id)
    }

    /// Its kind. Empty for an area that names none.
    pub fn kind(&self) -> &'a str {
        Some(self.own_kind().name.as_str()).filter(|name| loci_rules::syntax::is_name(name)).unwrap_or_default()
    }

    /// Whether it is an area.
    pub fn is_area(&self) -> bool {
        self.names.atlas().is_area(self.id)
    }

    /// Whether it has goals, or is a player.
    pub fn is_actor(&self) -> bool {
        self.names.realm.actor(self.id).is_some()
    }

    /// Whether its kind says `player = true`.
    pub fn is_player(&self) -> bool {
        self.own_kind().player
    }

    /// Whether the host is driving its body.
    pub fn is_driven(&self) -> bool {
        self.names.realm.actor(self.id).is_some_and(|actor| actor.is_driven())
    }

    /// Whether it has been suspended.
    pub fn is_suspended(&self) -> bool {
        self.names.realm.actor(self.id).is_some_and(|actor| actor.is_suspended())
    }

    /// Whether it is an expanded area, or in one.
    pub fn is_expanded(&self) -> bool {
        let (realm, atlas) = (self.names.realm, self.names.atlas());
        let area = if self.is_area() { Some(self.id) } else { realm.location_now(self.id).map(|at| atlas.area_at(at)) };
        area.is_some_and(|area| realm.membrane().is_expanded(area))
    }

    /// What holds it, or the smallest area known to contain it.
    pub fn holder(&self) -> Option<Id> {
        places::whereabouts(self.names.realm, self.id).holder.map(|holder| self.names.id(holder))
    }

    /// The things that are directly in it. For an area, that leaves out actors and other areas.
    pub fn contents(&self) -> impl Iterator<Item = Thing<'a>> + use<'a> {
        let names = self.names;
        names.realm.contents(self.id).iter().filter_map(move |&held| Self::new(names, held))
    }

    /// For a traveller, the area at the end of its road.
    pub fn bound_for(&self) -> Option<Id> {
        places::whereabouts(self.names.realm, self.id).bound_for.map(|area| self.names.id(area))
    }

    /// Where it is, or whatever holds it. An unwatched walker is where it last stopped. `None` on a road.
    pub fn position(&self) -> Option<Position> {
        self.names.realm.location_now(self.id).map(|at| Position::new(self.names.realm.world(), at))
    }

    /// The `area` and the `point` of its [`position`](Thing::position). It copies nothing.
    pub fn point(&self) -> Option<(Id, [f64; 3])> {
        self.names.realm.location_now(self.id).map(|at| point_at(self.names.realm.world(), self.names.version, at))
    }

    /// Where to draw it, or whatever holds it, at either level of detail. It copies nothing.
    /// `None` on a road, unless both ends of that have a place in the game's space.
    pub fn motion(&self) -> Option<Motion> {
        Motion::of(self.names, self.id)
    }

    /// Its kind's `speed`, in the game's units for each second of the world's time.
    pub fn pace(&self) -> f64 {
        self.own_kind().tiles_a_second * self.names.realm.world().origins.space.units_per_tile
    }

    /// The tiles or anchors that its plan has yet to take it through, within its settlement.
    pub fn route(&self) -> impl Iterator<Item = Waypoint> + use<'a> {
        Waypoint::ahead_of(self.names, self.id)
    }

    /// For a traveller, or what it carries, how far it has got.
    pub fn journey(&self) -> Option<Journey> {
        Journey::of(self.names, self.id)
    }

    /// The roles that it holds, in the order in which it took them.
    pub fn roles(&self) -> Vec<RoleHeld> {
        actors::roles(self.names.realm, self.id).into_iter().map(|held| RoleHeld::new(self.names.realm, held)).collect()
    }

    /// A prop, hidden or not. `None` if it has none of that name, or not the role that brings it.
    pub fn prop(&self, name: &str) -> Option<Prop> {
        self.read(name).map(|(prop, value)| Prop::new(self.names.realm, prop, value))
    }

    /// The same as [`prop`](Thing::prop). It copies nothing.
    pub fn value(&self, name: &str) -> Option<Value<'a>> {
        let (Names { realm, version }, (prop, value)) = (self.names, self.read(name)?);
        Some(match Value::new(self.rules().prop(prop).value_type, value, version, |id| realm.text(id)) {
            Value::Ref(Some(_)) if is_removed(realm, ThingId::from_value(value)) => Value::Ref(None),
            value => value,
        })
    }

    fn read(&self, name: &str) -> Option<(PropId, f64)> {
        let (realm, rules) = (self.names.realm, self.rules());
        let spec = self.own_kind().props.iter().find(|spec| rules.prop(spec.id).name == name)?;
        let has_it = spec.role.is_none_or(|role| actors::roles(realm, self.id).iter().any(|held| held.role == role));
        has_it.then(|| (spec.id, self.state.read(spec).at(realm.drifted_until(self.id, spec))))
    }

    /// The number that it has toward another thing, for a prop with `toward`. `None` if it has no such prop.
    pub fn toward(&self, prop: &str, other: &Thing) -> Option<f64> {
        let (realm, (prop, _)) = (self.names.realm, self.read(prop)?);
        self.own_kind().prop(prop)?.toward.map(|_| tie_between(realm, self.id, prop, other.id).at(realm.now()))
    }

    /// Each such number that differs from the prop's own value: the prop, the other thing and the number.
    pub fn ties(&self) -> impl Iterator<Item = (&'a str, Id, f64)> + use<'a> {
        let (names, rules) = (self.names, self.rules());
        names.realm.ties(self.id).map(move |(prop, other, number)| (&*rules.prop(prop).name, names.id(other), number))
    }

    /// How much of a good it holds. `None` if the world has no such good.
    pub fn goods(&self, good: &str) -> Option<u64> {
        self.rules()
            .goods
            .iter()
            .position(|name| name == good)
            .map(|good| self.state.stock(loci_rules::GoodId::at(good)))
    }

    /// Each good that it holds any of, and how much.
    pub fn stocks(&self) -> impl Iterator<Item = (&'a str, u64)> + use<'a> {
        let rules = self.rules();
        self.state.stocks().filter(|&(_, amount)| amount > 0).map(|(good, amount)| (rules.good(good), amount))
    }

    /// For a door or another gate, whether it is `passable`. A condition on who passes is read for the gate itself.
    pub fn is_open(&self) -> Option<bool> {
        let passable = self.own_kind().passable.as_ref().filter(|_| self.names.atlas().native(self.id).is_gate)?;
        Some(passable.holds(self.names.realm, &Bindings::new(self.id, self.id)))
    }

    /// Its own `host` data as JSON, or if it has none, its kind's.
    pub fn host(&self) -> Option<&'a str> {
        self.names.atlas().declaration(self.id).host.as_deref().or(self.own_kind().host.as_deref())
    }

    /// The innermost activity that it is in the middle of.
    pub fn activity(&self) -> Option<&'a str> {
        actors::activity_of(self.names.realm, self.id).map(|activity| self.rules().activity(activity).name.as_str())
    }

    /// The walk or interaction that it is in the middle of.
    pub fn action(&self) -> Option<Action> {
        Action::of(self.names.realm, self.id)
    }

    /// The name and progress of its [`action`](Thing::action), if that is an interaction. It copies nothing.
    pub fn interaction(&self) -> Option<(&'a str, f64)> {
        let (op, progress) = actors::action(self.names.realm, self.id)?;
        let Act::Do { interaction, .. } = op.act else { return None };
        Some((&self.rules().interaction(interaction).name, progress))
    }

    /// What its [`interaction`](Thing::interaction) is done to.
    pub fn target(&self) -> Option<Id> {
        actors::action(self.names.realm, self.id)?.0.cast().first().map(|&target| self.names.id(target))
    }

    /// Where the leg of its walk ends, as [`point`](Thing::point) gives a place.
    pub fn destination(&self) -> Option<(Id, [f64; 3])> {
        let Names { realm, version } = self.names;
        let end = actors::action(realm, self.id)?.0.end(realm.settlement_of(self.id))?;
        Some(point_at(realm.world(), version, end))
    }

    /// For a driven body, the intent that awaits an answer. This is how to pick tickets up after a load.
    pub fn intent(&self) -> Option<Intent> {
        let realm = self.names.realm;
        realm.actor(self.id)?.intent(realm.settlement_of(self.id), realm.now()).map(|intent| Intent::new(realm, intent))
    }

    /// Whether it is inside another thing, as against on the ground.
    pub fn is_held(&self) -> bool {
        matches!(self.state.place, Place::In(_))
    }
}

impl std::fmt::Debug for Thing<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_tuple("Thing").field(&self.name()).finish()
    }
}

/// What a driven body is to do next: go somewhere, or do an interaction where it stands.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Intent {
    /// Whose body.
    pub actor: String,
    /// To answer with. Each actor's are numbered from 1.
    pub ticket: u32,
    /// Where to go. `None` for an interaction.
    pub to: Option<Position>,
    /// The interaction. `None` for a walk.
    pub what: Option<String>,
    /// What the interaction is done to, or what the walk leads to.
    pub target: Option<String>,
    /// The interaction's further participants.
    pub with: Vec<String>,
    /// The interaction's `host` data, as JSON.
    #[serde(skip)]
    pub host: Option<String>,
    /// How much longer the simulation itself would take.
    #[serde(rename = "takes_ms", serialize_with = "as_millis")]
    pub takes: Duration,
    /// When it times out, since the world's start. Each new position puts that off.
    #[serde(rename = "expires_ms", serialize_with = "as_millis")]
    pub expires: Duration,
}

impl Intent {
    pub(crate) fn new(
        realm: &loci_engine::Realm,
        intents::Intent { actor, ticket, task, takes, expires }: intents::Intent,
    ) -> Self {
        let (world, name) = (realm.world(), |&thing: &ThingId| realm.world().atlas.name(thing));
        let (to, rule, cast) = match task {
            Task::Go(to, target) => (Some(Position::new(world, to)), None, target.some().into_iter().collect()),
            Task::Do(interaction, cast) => (None, Some(world.rules.interaction(interaction)), cast),
        };
        Self {
            actor: name(&actor),
            ticket,
            to,
            what: rule.map(|rule| rule.name.clone()),
            target: cast.first().map(name),
            with: cast.iter().skip(1).map(name).collect(),
            host: rule.and_then(|rule| rule.host.clone()),
            takes: length(takes),
            expires: since_start(expires),
        }
    }
}

/// An interaction that a thing offers.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Offer {
    /// The interaction.
    pub what: String,
    /// What stands in the way, in words. `None` if it can be requested now.
    pub obstacle: Option<String>,
    /// The further participants that it would use.
    pub with: Vec<Id>,
    /// The interaction's `host` data, as JSON.
    pub host: Option<String>,
}

pub(crate) fn offers(names: Names, actor: ThingId, target: ThingId) -> Vec<Offer> {
    let rules = &names.realm.world().rules;
    let offer = |(id, cast): (InteractionId, Result<loci_rules::expr::Cast, loci_rules::Reason>)| Offer {
        what: rules.interaction(id).name.clone(),
        obstacle: cast.as_ref().err().map(|reason| reason.describe(rules, &|thing| names.atlas().name(thing))),
        with: cast.iter().flatten().skip(1).map(|&thing| names.id(thing)).collect(),
        host: rules.interaction(id).host.clone(),
    };
    offers::offers(names.realm, actor, target).into_iter().map(offer).collect()
}
