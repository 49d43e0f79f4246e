//! Norms: when a specialist is open, whom it recruits, and when a role is over. They read the truth.

use std::collections::BTreeSet;

use loci_genii::Message;
use loci_rules::facts::Things;
use loci_rules::forecast::forecast_against;
use loci_rules::{Bindings, Duration, Fact, Facts, Key, RoleId, ThingId, Time};

use super::inquiry::Inquiry;
use super::members::{self, Ranks};
use super::native::{self, Occasion};
use super::parties;
use crate::access::ShardMut;
use crate::state::{Check, Context, Post};
use crate::truth::{Truth, has_room, line, vacancy_once_open};

/// A recruit for whom there was no slot, or whom the code refused, is thought of again after this long.
const RETRY: Duration = Duration(5 * Duration::MINUTE.0);
/// A settlement's timers are thinned once there are more than the spare ones, and so many for each actor, post and watch.
const TIMERS_SPARE: usize = 64;
const TIMERS_FOR_EACH: usize = 4;

/// Makes the checks that are due first, which must be now. Those of one post and instant go together, so that its hours are seen to
/// before it recruits, and all who are called at once are ranked by suitability.
pub fn check_norms(shard: &mut ShardMut) {
    let Context { world, now, .. } = shard.cx;
    let Some(&(_, Check { post, .. })) = shard.state.specialists.timers.first() else { return };
    let (timers, mut actors) = (&mut shard.state.specialists.timers, Things::new());
    while timers.first().is_some_and(|&(time, check)| (time, check.post) == (now, post)) {
        actors.extend(timers.pop_first().map(|(_, check)| check.actor));
    }
    if let Some(whole) = actors.iter().position(|actor| actor.is_none()) {
        actors.remove(whole);
        check_post(shard, post);
    }
    for &role in &world.rules.specialist(post.specialist).roles {
        let mut candidates = Things::new();
        for &actor in &actors {
            let held = shard.actors.get(actor).and_then(|member| member.mind.status().role(role));
            match held.filter(|held| held.site == post.site) {
                Some(_) => check_member(shard, Check { post, actor }, role),
                None => candidates.push(actor),
            }
        }
        if !candidates.is_empty() {
            recruit(shard, post, role, &candidates);
        }
    }
    // All that is counted here is saved, so a resumed run thins them at the same instants.
    let specialists = &shard.state.specialists;
    let users = shard.actors.len() + specialists.instances.len() + specialists.watches.len();
    if specialists.timers.len() > TIMERS_SPARE + TIMERS_FOR_EACH * users {
        thin_timers(shard);
    }
}

/// A check that is made early leaves its old timer behind. Only the first of each is needed, since that sets the next.
#[cold]
fn thin_timers(shard: &mut ShardMut) {
    let Context { world, now, .. } = shard.cx;
    let (actors, specialists) = (&*shard.actors, &mut shard.state.specialists);
    let (instances, mut timed) = (&specialists.instances, BTreeSet::new());
    specialists.timers.retain(|&(time, check)| {
        let Check { post, actor } = check;
        let Some(instance) = instances.get(&post) else { return false };
        let bears_on = |&role: &RoleId| {
            actors.get(actor).is_some_and(|it| {
                instance.open && world.rules.role(role).recruit.is_some()
                    || it.mind.status().role(role).is_some_and(|held| held.site == post.site)
            })
        };
        // No check would set these again.
        let is_fixed = time <= now + members::VACANCY_DELAY || actor.is_none() && time == instance.wake_at;
        let is_of_use = actor.is_none() || world.rules.specialist(post.specialist).roles.iter().any(bears_on);
        is_fixed || is_of_use && timed.insert(check)
    });
}

fn watch(shard: &mut ShardMut, check: Check, (reads, horizon): (Vec<Fact>, Time)) {
    shard.state.specialists.watches.extend(reads.into_iter().map(|fact| (fact, check)));
    shard.state.specialists.timers.extend((horizon != Time::NEVER).then_some((horizon, check)));
}

fn is_open(inquiry: &mut Inquiry, Post { specialist, site }: Post) -> bool {
    let (now, clock, specialist) =
        (inquiry.truth.now, inquiry.truth.clock(), inquiry.truth.world.rules.specialist(specialist));
    let phase = specialist.during.map(|window| window.phase(clock));
    inquiry.horizon = phase.map_or(Time::NEVER, |phase| now + phase.changes_in);
    phase.is_none_or(|phase| phase.open)
        && specialist.when.as_ref().is_none_or(|when| inquiry.holds(when, &Bindings::new(site, site)))
}

fn check_post(shard: &mut ShardMut, post: Post) {
    let Context { world, now, .. } = shard.cx;
    let (rules, Post { site, .. }) = (&world.rules, post);
    let specialist = rules.specialist(post.specialist);
    let is_here = shard.state.things.state(site).is_some_and(|state| rules.is_a(state.kind, specialist.kind));
    let mut inquiry = Inquiry::new(shard.truth(ThingId::NONE), None);
    let open = is_here && is_open(&mut inquiry, post);
    let findings = inquiry.findings();
    let Some(instance) = shard.state.specialists.instances.get_mut(&post) else { return };
    let (was_open, is_woken) = (std::mem::replace(&mut instance.open, open), is_here && instance.wake_at <= now);
    watch(shard, Check::whole(post), findings);
    shard.buffer.opened.extend((open && !was_open).then_some(site));
    if is_woken {
        native::call_code(shard, post, Occasion::Woken);
    }
    if !is_here {
        parties::appoint_successor(shard, post);
    }
    for &role in &specialist.roles {
        if !open {
            let members: Vec<_> = shard.state.specialists.members(role, site).collect();
            members.into_iter().for_each(|(_, member)| shard.tell(member, Message::Ousted(role)));
            continue;
        }
        let spots = line(&shard.truth(ThingId::NONE), rules.role(role), site);
        shard
            .state
            .specialists
            .watches
            .extend(spots.iter().map(|&spot| (Fact::new(spot, Key::Place), Check::whole(post))));
        if rules.role(role).line.is_some() || rules.role(role).travels {
            members::tell_standing(shard, (role, site), Ranks::All);
        }
        if rules.role(role).recruit.is_some() {
            recruit(shard, post, role, &shard.actors.ids());
        }
    }
    if !is_here && specialist.roles.iter().all(|&role| shard.state.specialists.count(role, site) == 0) {
        shard.state.specialists.close(rules, post);
    }
}

fn check_member(shard: &mut ShardMut, check: Check, role: RoleId) {
    let Some(leave_when) = &shard.cx.world.rules.role(role).leave_when else { return };
    let mut inquiry = Inquiry::new(shard.truth(check.actor), None);
    if inquiry.holds(leave_when, &Bindings::new(check.actor, check.post.site)) {
        return shard.tell(check.actor, Message::Ousted(role));
    }
    let findings = inquiry.findings();
    watch(shard, check, findings);
}

/// Whether an actor is of a kind for a role, does not have it anywhere, and meets its `when`.
pub fn qualifies(shard: &ShardMut, truth: &Truth, actor: ThingId, role: RoleId, site: ThingId) -> bool {
    may_take(shard, &mut Inquiry::new(*truth, None), actor, role, site)
}

fn may_take(shard: &ShardMut, inquiry: &mut Inquiry, actor: ThingId, id: RoleId, site: ThingId) -> bool {
    let rules = &inquiry.truth.world.rules;
    let role = rules.role(id);
    let Some(applicant) = shard.actors.get(actor).filter(|_| rules.is_a(inquiry.kind_of(actor), role.kind)) else {
        return false;
    };
    inquiry.read(actor, Key::Prop(role.tells.at));
    applicant.mind.status().role(id).is_none()
        && !rules.kind(inquiry.kind_of(actor)).player
        && role.when.as_ref().is_none_or(|when| inquiry.holds(when, &Bindings::new(actor, site)))
}

/// Gives a role to as many of these as are called and have a place, the most suitable first.
fn recruit(shard: &mut ShardMut, post: Post, id: RoleId, candidates: &[ThingId]) {
    let Context { world, seed, now, .. } = shard.cx;
    let (role, site) = (world.rules.role(id), post.site);
    let is_open = shard.state.specialists.instances.get(&post).is_some_and(|instance| instance.open);
    let Some(recruit) = role.recruit.as_ref().filter(|_| is_open && finds_room(shard, post, id)) else {
        return;
    };
    let mut called = Vec::new();
    for &actor in candidates {
        if members::has_just_left(shard, post, actor) {
            continue;
        }
        let (mut inquiry, with) = (Inquiry::new(shard.truth(actor), None), Bindings::new(actor, site));
        let is_called = may_take(shard, &mut inquiry, actor, id, site) && inquiry.holds(recruit, &with);
        let mut horizon = inquiry.horizon;
        let suitability = role
            .suitability
            .as_ref()
            .filter(|_| is_called)
            .map_or(f64::from(is_called), |expr| forecast_against(expr, 0.0, &inquiry, &with, &mut horizon));
        inquiry.horizon = horizon;
        let findings = inquiry.findings();
        if suitability > 0.0 {
            called.push((suitability, actor))
        } else {
            watch(shard, Check { post, actor }, findings)
        }
    }
    let throw = |actor| world.atlas.dice(actor, seed).with(now.0 as u64).0;
    called.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| throw(a.1).cmp(&throw(b.1))));
    for (_, actor) in called {
        if !finds_room(shard, post, id) {
            return;
        }
        if take_on(shard, actor, (id, site)).is_none() {
            shard.state.specialists.timers.insert((now + RETRY, Check { post, actor }));
        }
    }
}

/// Gives an actor a role that it has not asked for. `None` if there is no place for it.
fn take_on(shard: &mut ShardMut, actor: ThingId, (role, site): (RoleId, ThingId)) -> Option<()> {
    let membership = members::offer(shard, actor, role, site)?;
    shard.actors.get(actor)?;
    shard.tell(actor, Message::Recruited(&shard.cx.world.rules, membership));
    members::enrol(shard, actor, membership);
    Some(())
}

/// Gives an actor a role at a plot's word, as if it had been recruited. The error says why not.
pub fn appoint(shard: &mut ShardMut, actor: ThingId, (role, site): (RoleId, ThingId)) -> Result<(), &'static str> {
    let status = shard.actors.get(actor).ok_or("it is not in that settlement")?.mind.status();
    match status.role(role) {
        Some(held) if held.site == site && !status.is_leaving(role) => return Ok(()),
        Some(_) => return Err("it has that role elsewhere, or is leaving it"),
        None if !qualifies(shard, &shard.truth(actor), actor, role, site) => {
            return Err("it does not qualify");
        }
        None => {}
    }
    take_on(shard, actor, (role, site)).ok_or("the specialist is shut or full")?;
    Ok(())
}

/// Why a player cannot have a role, or one that comes with it.
pub fn refusal_of_player(truth: &Truth, player: ThingId, (first, site): (RoleId, ThingId)) -> Option<String> {
    let rules = truth.rules();
    [first].iter().chain(&rules.role(first).entails).find_map(|&id| {
        let role = rules.role(id);
        let unmet = role.when.as_ref().filter(|when| !when.holds(truth, &Bindings::new(player, site)));
        Some(match ThingId::from_value(truth.prop(player, role.tells.at).value).some() {
            _ if !rules.is_a(truth.kind_of(player), role.kind) => format!("`{}` is not for its kind", role.name),
            Some(there) if there == site && id != first => return None,
            Some(there) => format!("it is a {} at `{}` already", role.name, truth.world.atlas.name(there)),
            None if !is_open(&mut Inquiry::new(*truth, None), Post::of(rules, id, site)) => "the site is shut".into(),
            None if vacancy_once_open(truth, id, site).is_none() => "the site is full".into(),
            None => format!("`{}` does not hold", unmet?.text),
        })
    })
}

/// It has not been [refused](refusal_of_player), but a specialist's code may yet turn it away.
pub fn take_on_player(
    shard: &mut ShardMut,
    player: ThingId,
    (role, site): (RoleId, ThingId),
) -> Result<(), &'static str> {
    // A command comes before all else at its instant, so a site that opens then has yet to be looked at.
    let rules = &shard.cx.world.rules;
    for post in [role].iter().chain(&rules.role(role).entails).map(|&role| Post::of(rules, role, site)) {
        if shard.state.specialists.instances.get(&post).is_some_and(|instance| !instance.open) {
            check_post(shard, post);
        }
    }
    take_on(shard, player, (role, site)).ok_or("is turned away by the specialist")?;
    for &next in &shard.cx.world.rules.role(role).entails {
        if shard.actors.get(player).is_some_and(|it| it.mind.status().role(next).is_none()) {
            take_on(shard, player, (next, site));
        }
    }
    Ok(())
}

/// Without room, it watches for the number of places to grow.
fn finds_room(shard: &mut ShardMut, post: Post, role: RoleId) -> bool {
    let inquiry = Inquiry::new(shard.truth(ThingId::NONE), None);
    let mut horizon = Time::NEVER;
    let (has_place, (reads, _)) =
        (has_room(&inquiry.truth, &inquiry, role, post.site, &mut horizon), inquiry.findings());
    if !has_place {
        watch(shard, Check::whole(post), (reads, horizon));
    }
    has_place
}
