//! What a plot does to one of its cast, and undoing that.

use loci_rules::{Change, ThingId};

use super::stage::{Bounds, PlotView, Stage};
use super::state::Member;

/// Undoes all that a plot has done to one of its cast. The goals that it was given outlast a plot that goes well.
pub fn let_go(stage: &mut impl Stage, member: &Member, drops_goals: bool) {
    let actor = member.thing;
    if member.is_called {
        summon(stage, actor, None);
    }
    if let Some(prop) = stage.cx().world.rules.repertoire.essential.filter(|_| member.is_shielded) {
        stage.apply_one(Change::Set { owner: actor, prop, value: 0.0 });
    }
    for &goal in member.goals.iter().filter(|_| drops_goals) {
        stage.apply_one(Change::Goal { actor, goal, posts: false });
    }
    if member.roles.is_empty() {
        return;
    }
    let held = stage.view(Bounds::World).actor(actor).map(|actor| Vec::from_iter(actor.mind.status().roles()));
    for held in held.into_iter().flatten().filter(|held| member.roles.contains(&(held.role, held.site))) {
        stage.oust(actor, held.role);
    }
}

/// Sends an actor to an area, or with none, lets it leave.
pub fn summon(stage: &mut impl Stage, actor: ThingId, site: Option<ThingId>) {
    let Some((prop, goal)) = stage.cx().world.rules.repertoire.summons else { return };
    stage.apply_one(Change::Set { owner: actor, prop, value: site.unwrap_or(ThingId::NONE).to_value() });
    stage.apply_one(Change::Goal { actor, goal, posts: site.is_some() });
}
