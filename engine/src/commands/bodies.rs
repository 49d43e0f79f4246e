//! The host's commands on one actor's body. Each is followed by a turn at once.

use loci_genii::{Act, Op, Scratch};
use loci_rules::{Facts, Geography, InteractionId, Location, RoleId, ThingId};

use super::admission::{Scope, admit};
use crate::executor::Control;
use crate::query::offers;
use crate::realm::Realm;
use crate::shard::Depth;
use crate::social::roles::norms;
use crate::state::is_foldable;
use crate::truth::Senses;

/// The error says why not, of "it".
pub fn control(realm: &mut Realm, id: ThingId, control: Control) -> Result<(), String> {
    if let Control::Travel(to) | Control::Join(_, to) = control {
        realm.settle_on(to);
    }
    let home = realm.settle_on(id);
    let depth = if realm.location_now(id).is_some() { Depth::Awake } else { Depth::Due };
    let requested = admit(realm, Scope::default().with(home, depth), |realm| validate(realm, id, &control))?;
    // Waking has replayed the day so far, in which the actor may have set out on a road.
    let settlement = realm.settlement_of(id);
    if realm.traveller_with(id).is_some() {
        let (now, parties) = (realm.now, realm.shards[settlement.index()].roads.inbox.values_mut());
        for actor in parties.filter_map(|traveller| traveller.party.actors.get_mut(id)) {
            match control {
                Control::Resume => actor.resume(now),
                Control::Cancel => actor.control.iter_mut().for_each(|control| control.bound_for = None),
                _ => actor.control.iter_mut().for_each(|control| control.patience = None),
            }
        }
        realm.book(settlement);
    } else if let Control::Join(role, site) = control {
        realm.with_shard(settlement, |shard, cx, work| {
            shard.change(cx, work, |shard| norms::take_on_player(shard, id, (role, site)))
        })?;
    } else if !matches!(control, Control::Report(at) if realm.location_now(id) == Some(at)) {
        let cast = requested.iter().flat_map(Op::cast).copied();
        let clutter: Vec<_> =
            cast.filter(|&thing| thing.home() == settlement && is_foldable(&realm.world, thing)).collect();
        realm.with_shard(settlement, |shard, cx, work| {
            shard.rest.kept.extend(clutter);
            shard.control(cx, id, (control, requested), work);
        });
    }
    Ok(())
}

/// Returns what a player is to start on. On the road, the game can only let go: by a release, a cancel or resuming.
fn validate(realm: &Realm, id: ThingId, control: &Control) -> Result<Option<Op>, String> {
    let actor = realm.actor(id).ok_or(match realm.state(id) {
        Some(_) => "is not an actor",
        None if realm.is_folded(id) => "is folded into a count until somebody looks",
        None => "is not in the world",
    })?;
    if let Control::See(Some(things)) = control
        && let Some(&thing) = things.iter().find(|&&thing| !realm.has_had(thing))
    {
        return Err(format!("cannot see `{}`, which has not been spawned", realm.world.atlas.name(thing)));
    }
    let (settlement, is_player) = (realm.settlement_of(id), realm.world.rules.kind(realm.kind_of(id)).player);
    let refusal = match *control {
        Control::Release if !actor.is_driven() => "is not being driven",
        Control::Resume if !actor.is_suspended() => "is not suspended",
        Control::Release | Control::Resume => return Ok(None),
        Control::Answer { ticket, .. }
            if actor.intent(settlement, realm.now).is_none_or(|open| open.ticket != ticket) =>
        {
            return Err(format!("has no open ticket {ticket}"));
        }
        Control::Cancel if actor.bound_for().is_some() => return Ok(None),
        _ if realm.traveller_with(id).is_some() => "is on the road",
        Control::Travel(_) | Control::Join(..) | Control::Quit(_) if !is_player => "is not a player",
        Control::Travel(_) if actor.is_suspended() => "is suspended",
        Control::Travel(to) => return check_way(realm, id, to).map(|()| None),
        Control::Join(role, site) => return check_place(realm, id, (role, site)).map(|()| None),
        Control::Quit(role) if actor.mind.status().role(role).is_none() => "does not have that role",
        Control::Drive(_) if actor.is_driven() => "is being driven already",
        Control::Report(_) if !is_player && !actor.is_driven() => "is neither driven nor a player",
        Control::Report(at) if at.settlement != settlement => "is in another settlement; teleport it there",
        Control::Suspend | Control::Request(..) if actor.is_suspended() => "is suspended",
        Control::Request(..) if !is_player => "is not a player",
        Control::Request(..) if actor.cursor.op().is_some() => "is busy; wait for it, or cancel it",
        Control::Request(interaction, ref given) => return requested_op(realm, id, interaction, given).map(Some),
        _ => return Ok(None),
    };
    Err(refusal.into())
}

fn check_way(realm: &Realm, player: ThingId, to: ThingId) -> Result<(), String> {
    let (atlas, ends) = (&realm.world.atlas, realm.location_now(player).zip(realm.location_now(to)));
    let is_joined = |(from, to): (Location, Location)| {
        from.settlement == to.settlement && atlas.length(from, to).is_some()
            || atlas.journey(from, to, &realm.news.bulletin.blocked).is_some()
    };
    let refusal = format!("has no way to `{}`", atlas.name(to));
    if !ends.is_some_and(is_joined) {
        return Err(refusal);
    }
    let senses = Senses::new(realm.shards[realm.settlement_of(player).index()].truth(realm.context(), player));
    let Some((senses, actor)) = senses.zip(realm.actor(player)) else { return Ok(()) };
    let way = actor.mind.find_way(&senses.view(), to, &mut Scratch::default());
    way.map(drop).map_err(|why| format!("{refusal}: {}", why.describe(&realm.world.rules, &|thing| atlas.name(thing))))
}

fn check_place(realm: &Realm, player: ThingId, (role, site): (RoleId, ThingId)) -> Result<(), String> {
    let (world, shard) = (&realm.world, &realm.shards[realm.settlement_of(player).index()]);
    let (truth, things) = (shard.truth(realm.context(), player), &shard.state.things);
    let room = if world.atlas.is_area(site) { site } else { things.area_of(world, site) };
    let cause = match world.rules.misplaced(role, &[realm.kind_of(site)]) {
        Some((message, _)) => message,
        None if things.state(site).is_none() || !truth.has(room, player) => "it must be in the same room".into(),
        None => match norms::refusal_of_player(&truth, player, (role, site)) {
            Some(cause) => cause,
            None => return Ok(()),
        },
    };
    Err(format!("cannot be a {} at `{}`: {cause}", world.rules.role(role).name, world.atlas.name(site)))
}

fn requested_op(realm: &Realm, player: ThingId, interaction: InteractionId, given: &[ThingId]) -> Result<Op, String> {
    let (rule, name) = (realm.world.rules.interaction(interaction), |thing| realm.world.atlas.name(thing));
    let cast = offers::cast_for(realm, player, interaction, given)
        .map_err(|reason| reason.describe(&realm.world.rules, &name))?;
    let takes = rule.takes.roll(realm.world.atlas.dice(player, realm.seed).with(realm.now.0 as u64));
    Ok(Op { act: Act::Do { interaction, cast }, takes, step: 1, completes: true })
}
