//! Asking an actor why. If it is not up to the present as it stands, a copy of its settlement is brought up, so the
//! asking changes nothing.

use std::cell::RefCell;

use loci_genii::View;
use loci_genii::beliefs::Beliefs;
use loci_genii::explain::{BeliefAccount, MindAccount, account, beliefs_about};
use loci_rules::{Fact, Facts, Key, Place, Temperament, ThingId, Time};

use crate::detail::folding;
use crate::executor::Workspace;
use crate::realm::{Footprint, Realm};
use crate::shard::{Depth, Shard};
use crate::state::{Actor, Things};
use crate::truth::Senses;

pub use super::spelling::spell;

/// Reads all that an actor's account rests on.
pub fn trace(footprint: &Footprint, actor: ThingId) {
    let (realm, here) = (footprint.about(actor), footprint.realm.settlement_of(actor));
    // One who is woken for the asking may turn out to have set out for a neighbour.
    let roads = realm.world.atlas.settlement(here).roads.iter().filter(|_| realm.is_dormant(here));
    roads.for_each(|road| footprint.rest_on(road.to.settlement));
}

/// `None` for a thing that is no actor, or has been removed.
pub fn account_of(realm: &Realm, actor: ThingId) -> Option<(MindAccount, Temperament)> {
    ask(realm, actor, |asked, view, _| {
        let mut rest = asked.cursor.rest().to_vec();
        if let Some(op) = rest.first_mut() {
            op.takes = (asked.cursor.since + op.takes).max(view.now) - view.now;
        }
        (account(&asked.mind, view, &rest, asked.cursor.begun), asked.mind.temperament().clone())
    })
}

/// What an actor remembers, and what it assumes of the objects that have changed, each with the bits of the truth.
pub fn beliefs_of(realm: &Realm, actor: ThingId) -> Vec<(BeliefAccount, u64)> {
    let rules = &realm.world.rules;
    let compare = |asked: &Actor, view: &View, things: &Things| {
        let mut changed = Vec::new();
        for (id, thing) in things.entries().filter(|&(id, thing)| thing.changes != 0 && !view.is_actor(id)) {
            let props = rules.kind(thing.state.kind).props.iter().filter(|spec| rules.prop(spec.id).is_read);
            let goods = thing.state.stocks().map(|(good, _)| Key::Stock(good));
            let keys = props.map(|spec| Key::Prop(spec.id)).chain(goods).chain([Key::Place]);
            changed.extend(keys.map(|key| Fact::new(id, key)).filter(|_| view.is_familiar(id)));
        }
        let truth = |fact: Fact| {
            let state = things.state(fact.thing()).or_else(|| realm.state(fact.thing()));
            Some(match fact.key() {
                Key::Place => state.map_or(Place::Gone, |state| state.place).to_bits(),
                Key::Prop(prop) => state?.reading(rules, prop).at(realm.now).to_bits(),
                Key::Stock(good) => state?.stock(good),
            })
        };
        let beliefs = beliefs_about(&asked.mind, view, changed).into_iter();
        beliefs.filter_map(|belief| Some((belief, truth(belief.fact)?))).collect()
    };
    ask(realm, actor, compare).unwrap_or_default()
}

/// Where an actor takes a thing to be, and when it last saw that.
pub fn belief_in_place(realm: &Realm, actor: ThingId, thing: ThingId) -> (Place, Time) {
    let belief = |asked: &Actor, view: &View, _: &Things| {
        let beliefs = Beliefs { view, memory: asked.mind.memory(), trace: &RefCell::default() };
        (beliefs.place(thing), beliefs.last_seen(Fact::new(thing, Key::Place)).unwrap_or(view.now))
    };
    ask(realm, actor, belief).unwrap_or((Place::Unknown, Time(0)))
}

/// A traveller answers as it would on arriving now.
fn ask<T>(realm: &Realm, actor: ThingId, question: impl FnOnce(&Actor, &View, &Things) -> T) -> Option<T> {
    let (cx, own) = (realm.context(), &realm.shards[realm.settlement_of(actor).index()]);
    // What others have yet to land is nothing that it could perceive.
    let is_ready =
        own.state.dormant.is_none() && own.actors.get(actor).is_some_and(|it| !own.has_steps_to_land(cx, it));
    let shard = if is_ready { own } else { &brought_up_for(realm, actor) };
    let asked = shard.actors.get(actor)?;
    let senses = Senses::new(shard.truth(cx, actor))?;
    Some(question(asked, &senses.view(), &shard.state.things))
}

/// A copy of the shard in which an actor is, with that awake, unfolded, landed or arrived.
fn brought_up_for(realm: &Realm, actor: ThingId) -> Shard {
    let (cx, work) = (realm.context(), &mut Workspace::default());
    let mut shard = realm.shards[realm.settlement_of(actor).index()].clone();
    shard.catch_up(cx, Depth::Landed, work);
    folding::unfold(&mut shard.open(cx, &mut work.buffer), |_, thing, _| thing == actor);
    let departing = shard.roads.outbox.iter().find(|traveller| traveller.id == actor).cloned();
    if let Some(traveller) = &departing {
        shard = realm.shards[traveller.to.settlement.index()].clone();
    }
    if let Some(traveller) = realm.traveller_with(actor).or(departing.as_ref()) {
        shard.welcome(cx, traveller.clone(), work);
    }
    shard
}
