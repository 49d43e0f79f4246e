//! What an actor is at, cheaply enough to ask of everybody.

use loci_genii::Means;

use crate::{Id, Thing};

/// An actor's goals, activities and roles. Unlike a [`State`](crate::State), it copies nothing.
#[derive(Clone, Copy, Debug)]
pub struct Occupation<'a>(Thing<'a>);

impl<'a> Occupation<'a> {
    /// What is no actor has nothing in it.
    pub fn of(actor: &Thing<'a>) -> Self {
        Self(*actor)
    }

    /// As [`ThingState::doing`](crate::ThingState::doing): the goals and activities under way, outermost first.
    pub fn doing(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let (realm, rules) = (self.0.names.realm, &self.0.names.realm.world().rules);
        let actor = realm.actor(self.0.id).filter(|actor| actor.asleep.is_none());
        actor.into_iter().flat_map(|actor| actor.mind.status().doing()).flat_map(|(goal, means)| {
            let activity = if let Means::Activity(id) = means { Some(rules.activity(id).name.as_str()) } else { None };
            [rules.goal(goal).name.as_str()].into_iter().chain(activity)
        })
    }

    /// Each role with its site, in the order in which they were taken.
    pub fn roles(&self) -> impl Iterator<Item = (&'a str, Id)> + use<'a> {
        let names = self.0.names;
        let held = names.realm.mind(self.0.id).into_iter().flat_map(|mind| mind.status().roles());
        held.map(move |held| (names.realm.world().rules.role(held.role).name.as_str(), names.id(held.site)))
    }
}
