//! Choosing which events to hear of.

use loci_engine::events::interest::{Interest, Namesakes, Topic};
use loci_rules::{ActivityId, GoalId, InteractionId, NotableId, RoleId, TextId};
use slotmap::{DefaultKey, SlotMap};

use crate::names::Names;
use crate::{Error, Ref};

/// Which events to [`subscribe`](crate::Simulation::subscribe) to, or to end a [`skip`](crate::Simulation::skip) on.
/// Each condition narrows it. It works alike at every level of detail.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Filter {
    topics: u64,
    about: Option<Ref>,
    around: Option<Ref>,
    name: Option<String>,
}

/// A filter that is in force.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Subscription(pub(crate) DefaultKey);

impl Filter {
    /// Every event but [`Topic::Learned`], of which there are very many.
    pub fn all() -> Self {
        Self { topics: !(1 << Topic::Learned as u8), about: None, around: None, name: None }
    }

    /// Events of these kinds.
    pub fn topics(topics: impl IntoIterator<Item = Topic>) -> Self {
        Self { topics: topics.into_iter().fold(0, |bits, topic| bits | 1 << topic as u8), ..Self::all() }
    }

    /// Those that name a thing or an area: as actor, target, participant, site or value.
    pub fn about(self, thing: impl Into<Ref>) -> Self {
        Self { about: Some(thing.into()), ..self }
    }

    /// Those that happen in the settlement that an area belongs to.
    pub fn in_settlement(self, area: impl Into<Ref>) -> Self {
        Self { around: Some(area.into()), ..self }
    }

    /// Those of the interaction, activity, goal, role, plot or `emit` with this name.
    pub fn named(self, name: &str) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// With names for its ids, so that it outlasts a patch.
    pub(crate) fn by_name(self, names: Names) -> Self {
        let [about, around] = [self.about, self.around].map(|thing| thing.map(|thing| names.spell(&thing).into()));
        Self { about, around, ..self }
    }

    pub(crate) fn resolve(&self, names: Names) -> Result<Interest, Error> {
        Ok(Interest {
            topics: self.topics,
            about: self.about.as_ref().map(|thing| names.find(thing, "area or thing")).transpose()?,
            settlement: self.around.as_ref().map(|area| names.area(area)).transpose()?.map(|area| area.home()),
            named: self.name.as_ref().map(|name| namesakes(names, name)).transpose()?,
        })
    }
}

fn namesakes(names: Names, name: &str) -> Result<Namesakes, Error> {
    let rules = &names.realm.world().rules;
    let found = Namesakes {
        interaction: rules.interactions.iter().position(|rule| rule.name == name).map(InteractionId::at),
        activity: rules.activities.iter().position(|rule| rule.name == name).map(ActivityId::at),
        goal: rules.goals.iter().position(|rule| rule.name == name).map(GoalId::at),
        role: rules.roles.iter().position(|rule| rule.name == name).map(RoleId::at),
        emission: rules.texts.iter().position(|text| text == name).map(TextId::at),
        notable: rules.notables.iter().position(|notable| notable.name == name).map(NotableId::at),
        plot: rules.repertoire.plots.iter().position(|plot| plot.name == name),
    };
    if found == Namesakes::default() {
        return Err(Error::Command(format!("no interaction, activity, goal, role, plot or `emit` is called `{name}`")));
    }
    Ok(found)
}

/// The filters in force.
#[derive(Clone, Debug, Default)]
pub(crate) struct Subscriptions {
    pub filters: SlotMap<DefaultKey, Filter>,
    /// Those of `record_events` and `record_learning`, which have no handle.
    pub events: Option<Filter>,
    pub learning: Option<Filter>,
}

impl Subscriptions {
    /// A filter that names what a patch has taken away matches nothing.
    pub fn interests(&self, names: Names) -> Vec<Interest> {
        let filters = self.filters.values().chain(&self.events).chain(&self.learning);
        filters.filter_map(|filter| filter.resolve(names).ok()).collect()
    }
}
