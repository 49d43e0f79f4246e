//! Events by id, for a frame that is to make no strings.

use std::sync::Arc;
use std::time::Duration;

use loci_engine::events::interest::{Topic, topic_of};
use loci_engine::events::{self, EventKind, Intent, Task};
use loci_lod::Blueprint;
use loci_rules::{InteractionId, ThingId, ValueType};

use crate::names::Names;
use crate::place::point_at;
use crate::time::since_start;
use crate::{Error, Event, Id, Value};

/// An event with ids in place of names. [`Simulation::spell_out`](crate::Simulation::spell_out) gives all of it.
#[derive(Clone)]
pub struct Brief {
    event: events::Event,
    world: Arc<Blueprint>,
    version: u64,
    /// Those of an `emit`'s texts that the host has brought in. Sharing them all would make the next new one copy them.
    texts: Vec<(usize, Arc<str>)>,
}

impl Brief {
    pub(crate) fn new(Names { realm, version }: Names, event: events::Event) -> Self {
        let mut texts = Vec::new();
        if let EventKind::Emitted(emission) = &event.kind {
            let mut keep = |id: usize| texts.extend(realm.host_text(id).map(|text| (id, text.clone())));
            keep(emission.what.index());
            for &(name, value_type, value) in &emission.values {
                keep(name.index());
                if value_type == ValueType::Text {
                    keep(value as usize);
                }
            }
        }
        Self { event, world: realm.world().clone(), version, texts }
    }

    pub(crate) fn spell_out(&self, names: Names) -> Result<Event, Error> {
        let is_current = names.version == self.version;
        let event = is_current.then(|| Event::new(names.realm, self.event.clone()));
        event.ok_or_else(|| Error::Command("the event is from before a patch, or of another world".into()))
    }

    /// Since the world's start.
    pub fn time(&self) -> Duration {
        since_start(self.event.time)
    }

    /// What kind of event it is.
    pub fn topic(&self) -> Topic {
        topic_of(&self.event.kind)
    }

    /// Who did it, or whom it befell.
    pub fn actor(&self) -> Option<Id> {
        self.id(self.things()[0])
    }

    /// The target of an interaction or a walk; the site of an activity, a role or a scene; the teller of a rumour; the end
    /// of a road; or the area or thing that has changed.
    pub fn target(&self) -> Option<Id> {
        self.id(self.things()[1])
    }

    /// The name of the interaction, activity, goal, role, kind, `emit`, notable event or plot.
    pub fn what(&self) -> Option<&str> {
        let rules = &self.world.rules;
        Some(match &self.event.kind {
            EventKind::Began { activity, .. } | EventKind::Ended { activity, .. } => &rules.activity(*activity).name,
            EventKind::Blocked { goal, .. } => &rules.goal(*goal).name,
            EventKind::RoleTaken(_, held) | EventKind::RoleLeft(_, held) => &rules.role(held.role).name,
            EventKind::Spawned(_, kind) | EventKind::Became(_, kind) => &rules.kind(*kind).name,
            EventKind::Emitted(emission) => self.text(emission.what.index()),
            EventKind::Heard { tale, .. } => &rules.notable(tale.notable).name,
            EventKind::Plot(report) => &rules.repertoire.plots[report.plot].name,
            EventKind::LeftOut { rule, .. } => rule.name(rules),
            _ => &rules.interaction(self.interaction()?.0).name,
        })
    }

    /// The `host` data of the interaction, as JSON.
    pub fn host(&self) -> Option<&str> {
        self.world.rules.interaction(self.interaction()?.0).host.as_deref()
    }

    /// By its name, a value of an `emit`, or a further participant of an interaction.
    pub fn value(&self, name: &str) -> Option<Value<'_>> {
        if let EventKind::Emitted(emission) = &self.event.kind {
            let mut values = emission.values.iter().filter(|(.., value)| !value.is_nan());
            let &(_, value_type, value) = values.rfind(|(key, ..)| self.text(key.index()) == name)?;
            return Some(Value::new(value_type, value, self.version, |id| self.text(id)));
        }
        let (interaction, cast) = self.interaction()?;
        let nth = self.world.rules.interaction(interaction).with.iter().position(|selector| selector.name == name)?;
        Some(Value::Ref(self.id(*cast.get(1 + nth)?)))
    }

    /// The ticket of an intent, or the one that has been cancelled.
    pub fn ticket(&self) -> Option<u32> {
        match self.event.kind {
            EventKind::Intent(Intent { ticket, .. }) | EventKind::Cancelled { ticket, .. } => Some(ticket),
            _ => None,
        }
    }

    /// Where an intent to walk ends, as [`Thing::point`](crate::Thing::point) gives a place.
    pub fn destination(&self) -> Option<(Id, [f64; 3])> {
        let EventKind::Intent(Intent { task: Task::Go(to, _), .. }) = self.event.kind else { return None };
        Some(point_at(&self.world, self.version, to))
    }

    fn id(&self, thing: ThingId) -> Option<Id> {
        thing.some().map(|thing| Id::new(self.version, thing))
    }

    fn text(&self, id: usize) -> &str {
        let own = self.world.rules.texts.get(id).map(String::as_str);
        own.or_else(|| self.texts.iter().find(|(other, _)| *other == id).map(|(_, text)| &**text)).unwrap_or_default()
    }

    fn interaction(&self) -> Option<(InteractionId, &[ThingId])> {
        match &self.event.kind {
            EventKind::Attempted { interaction, cast, .. }
            | EventKind::Intent(Intent { task: Task::Do(interaction, cast), .. }) => Some((*interaction, cast)),
            _ => None,
        }
    }

    /// The actor and the target, either of which may be `NONE`.
    fn things(&self) -> [ThingId; 2] {
        match self.event.kind {
            EventKind::Attempted { actor, ref cast, .. }
            | EventKind::Intent(Intent { actor, task: Task::Do(_, ref cast), .. }) => [actor, cast[0]],
            EventKind::Began { actor, site: target, .. }
            | EventKind::Ended { actor, site: target, .. }
            | EventKind::Heard { actor, source: target, .. }
            | EventKind::Departed { actor, to: target, .. }
            | EventKind::Arrived { actor, area: target }
            | EventKind::Intent(Intent { actor, task: Task::Go(_, target), .. }) => [actor, target],
            EventKind::RoleTaken(actor, held) | EventKind::RoleLeft(actor, held) => [actor, held.site],
            EventKind::Blocked { actor, .. }
            | EventKind::Learned { actor, .. }
            | EventKind::LeftOut { actor, .. }
            | EventKind::Cancelled { actor, .. } => [actor, ThingId::NONE],
            EventKind::Emitted(ref emission) => [emission.actor, ThingId::NONE],
            EventKind::Refined(target)
            | EventKind::Coarsened(target)
            | EventKind::Dormant(target)
            | EventKind::Woken(target)
            | EventKind::Spawned(target, _)
            | EventKind::Removed(target)
            | EventKind::Became(target, _) => [ThingId::NONE, target],
            EventKind::Plot(ref report) => [ThingId::NONE, report.site.unwrap_or(ThingId::NONE)],
            EventKind::OverBudget { .. } => [ThingId::NONE; 2],
        }
    }
}

impl std::fmt::Debug for Brief {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Brief")
            .field("time", &self.time())
            .field("topic", &self.topic())
            .field("actor", &self.actor())
            .field("what", &self.what())
            .field("target", &self.target())
            .finish_non_exhaustive()
    }
}
