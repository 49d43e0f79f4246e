//! What an explanation leaves out of a mind: who holds each goal, and how its beliefs stand to the truth.

use loci_engine::query::{actors, explain, survey};
use loci_genii::Means;
use loci_genii::explain::{BeliefAccount, Rung, ladder};
use loci_rules::{Facts, Key, Place};
use serde::Serialize;

use super::Sighting;
use crate::names::Names;
use crate::{Belief, RoleHeld, Thing};

/// A drifting number that is nearer to the truth than this is not worth calling wrong.
const NEAR_ENOUGH: f64 = 0.005;

/// One goal on the way from an actor's own down to what it has in hand.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct GoalFrame {
    /// The goal.
    pub goal: String,
    /// The activity by which it is pursued, if any.
    pub activity: Option<String>,
    /// Where.
    pub site: Option<String>,
    /// The role whose specialist holds the goal. `None` for the actor's own genius.
    pub holder: Option<RoleHeld>,
    /// The activity has ended, and is being cleaned up after.
    pub cleaning_up: bool,
}

impl GoalFrame {
    /// Outermost first. It is empty for one that is doing nothing, or is no actor.
    pub fn stack_of(actor: &Thing) -> Vec<Self> {
        let (realm, world) = (actor.names.realm, actor.names.realm.world());
        let frame = |rung: Rung| Self {
            goal: world.rules.goal(rung.goal).name.clone(),
            activity: if let Means::Activity(id) = rung.means {
                Some(world.rules.activity(id).name.clone())
            } else {
                None
            },
            site: rung.site.some().map(|site| world.atlas.name(site)),
            holder: rung.holder.map(|held| RoleHeld::new(realm, held)),
            cleaning_up: rung.cleaning_up,
        };
        let mind = realm.mind(actor.id).filter(|_| !actors::doing(realm, actor.id).is_empty());
        mind.into_iter().flat_map(ladder).map(frame).collect()
    }
}

/// One of an actor's beliefs, beside the truth.
#[derive(Clone, Copy, Debug)]
pub struct BeliefCheck<'a> {
    names: Names<'a>,
    belief: BeliefAccount,
    truth: u64,
}

impl<'a> BeliefCheck<'a> {
    /// All that an actor has wrong, and then each thing that it has seen and is right about the place of.
    /// In each part, what it saw for itself comes first, and the freshest first.
    pub fn all(actor: &Thing<'a>) -> Vec<Self> {
        let beliefs = explain::beliefs_of(actor.names.realm, actor.id).into_iter();
        let mut checks: Vec<_> = beliefs.map(|(belief, truth)| Self { names: actor.names, belief, truth }).collect();
        // What it has merely assumed, and rightly, is most of the world.
        checks.retain(|it| it.belief.witnessed && it.belief.fact.key() == Key::Place || !it.is_right());
        checks.sort_by_key(|it| (it.is_right(), !it.belief.witnessed, it.belief.age));
        checks
    }

    /// What the actor takes to be so.
    pub fn belief(&self) -> Belief {
        Belief::new(self.names.realm, &self.belief)
    }

    /// What is so, in the words of [`Belief::value`]. For a prop that the thing no longer has, it says why not.
    pub fn truth(&self) -> String {
        let (realm, fact) = (self.names.realm, self.belief.fact);
        if let Key::Prop(prop) = fact.key()
            && f64::from_bits(self.truth).is_nan()
        {
            let (rules, kind) = (&realm.world().rules, realm.world().rules.kind(realm.kind_of(fact.thing())));
            return match kind.prop(prop).map(|spec| spec.role) {
                Some(Some(role)) => format!("nothing, since its role as {} has ended", rules.role(role).name),
                Some(None) => "nothing".into(),
                None => format!("nothing, since it has become a {}", kind.name),
            };
        }
        Belief::new(self.names.realm, &BeliefAccount { bits: self.truth, ..self.belief }).value
    }

    /// Whether the two agree.
    pub fn is_right(&self) -> bool {
        match self.belief.fact.key() {
            Key::Prop(_) => (f64::from_bits(self.belief.bits) - f64::from_bits(self.truth)).abs() < NEAR_ENOUGH,
            Key::Place | Key::Stock(_) => self.belief.bits == self.truth,
        }
    }

    /// Where the thing is by the belief, and by the truth. They differ only for a belief about its place.
    pub fn sightings(&self) -> [Option<Sighting>; 2] {
        let (atlas, fact) = (self.names.atlas(), self.belief.fact);
        let sighting = |thing| Some(Sighting::new(atlas, survey::sighting(self.names.realm, thing)?));
        [self.belief.bits, self.truth].map(|bits| match (fact.key(), Place::from_bits(bits)) {
            (Key::Place, Place::At(at)) => Some(Sighting::at(atlas, at)),
            (Key::Place, Place::In(holder)) => sighting(holder),
            (Key::Place, _) => None,
            _ => sighting(fact.thing()),
        })
    }
}
