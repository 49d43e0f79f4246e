//! Gathering a company, starting it as one, and letting it go on for as long as enough of it is left.

use loci_genii::{CompanyNews, Means, Message, Turnout};
use loci_rules::{Bindings, Expr, ThingId, number};

use crate::access::ShardMut;
use crate::state::{Actors, Company, Context};

fn tell(shard: &mut ShardMut, company: u32, member: ThingId, news: CompanyNews) {
    shard.tell(member, Message::Company(company, news));
}

/// The least and the most that a company may have.
fn bounds(shard: &ShardMut, company: &Company) -> [usize; 2] {
    let Some(casting) = &shard.cx.world.rules.activity(company.activity).casting else { return [1, 1] };
    let (truth, with) = (shard.truth(ThingId::NONE), Bindings::new(company.site, company.site));
    let [least, most] =
        [&casting.least, &casting.most].map(|bound: &Expr| number::floor(bound.value(&truth, &with)).max(1) as usize);
    [least, most.max(least)]
}

/// Adds an actor to those who are gathering for the activity that it is asking in.
pub fn gather(shard: &mut ShardMut, member: ThingId) {
    let (Context { world, now, .. }, companies) = (shard.cx, &mut shard.state.companies);
    let here = shard.state.things.location(member).map_or(ThingId::NONE, |at| world.atlas.area_at(at));
    let Some(actor) = shard.actors.get_mut(member) else { return };
    let Some((Means::Activity(activity), site)) = actor.mind.status().asking() else { return };
    let site = site.some().unwrap_or(here);
    let id = companies.gathering.get(&(site, activity)).copied().unwrap_or_else(|| {
        companies.serial = companies.serial.wrapping_add(1);
        companies.serial
    });
    actor.mind.tell(Message::Joined(id), now);
    let mut company = companies.remove(id).unwrap_or(Company { activity, site, members: Vec::new(), spare: None });
    company.members.push(member);
    let ([least, most], count) = (bounds(shard, &company), company.members.len());
    shard.state.companies.insert(id, company);
    if count >= most {
        begin(shard, member, id);
    } else if let Some(casting) = world.rules.activity(activity).casting.as_ref().filter(|_| count >= least) {
        tell(shard, id, member, CompanyNews::Lingers(now + casting.linger));
    }
}

/// Starts a company, for a member that will wait no longer. With too few, it does not start.
pub fn begin(shard: &mut ShardMut, asker: ThingId, id: u32) {
    let Context { world, seed, .. } = shard.cx;
    let Some(mut company) = shard.state.companies.remove(id) else {
        return tell(shard, id, asker, CompanyNews::FallsApart);
    };
    let [least, _] = bounds(shard, &company);
    company.spare = company.members.len().checked_sub(least).map(|spare| spare as u32);
    let (members, starts) = (company.members.clone(), company.spare.is_some());
    shard.state.companies.insert(id, company);
    if !starts {
        if turnout(shard.actors, id, asker).is_some() {
            tell(shard, id, asker, CompanyNews::TooFew(&world.rules));
        }
        return;
    }
    let round = turnout(shard.actors, id, members[0]).map_or(0, |turnout| turnout.round);
    let luck = world.atlas.dice(members[0], seed).with(round);
    members.iter().for_each(|&member| tell(shard, id, member, CompanyNews::Starts(luck)));
    pair_off(shard, id, &members);
}

fn turnout(actors: &Actors, company: u32, member: ThingId) -> Option<Turnout> {
    actors.get(member)?.mind.status().in_company(company)
}

/// Each has the next for its partner. That alone is no cause for thought.
fn pair_off(shard: &mut ShardMut, id: u32, members: &[ThingId]) {
    for (&member, &partner) in members.iter().zip(members.iter().cycle().skip(1)) {
        if let Some(actor) = shard.actors.get_mut(member) {
            actor.mind.tell(Message::Company(id, CompanyNews::Fellows { partner, lead: members[0] }), shard.cx.now);
        }
    }
}

/// Lets a company go on if all of it has come to a `meet`.
pub fn meet(shard: &mut ShardMut, id: u32) {
    let Some(company) = shard.state.companies.all.get(&id).filter(|company| company.spare.is_some()) else { return };
    // Those who come at one instant do so in order, so the last is the likeliest to be missing.
    if company.members.iter().rev().all(|&member| turnout(shard.actors, id, member).is_some_and(|it| it.waits)) {
        company.members.clone().into_iter().for_each(|member| tell(shard, id, member, CompanyNews::Met));
    }
}

/// `breaks` says that the member has not finished its round.
pub fn quit(shard: &mut ShardMut, member: ThingId, id: u32, breaks: bool) {
    let Some(mut company) = shard.state.companies.remove(id) else { return };
    company.members.retain(|&other| other != member);
    let members = company.members.clone();
    if breaks && company.spare == Some(0) {
        return members.into_iter().for_each(|other| tell(shard, id, other, CompanyNews::FallsApart));
    }
    if breaks && let Some(spare) = &mut company.spare {
        *spare -= 1;
        pair_off(shard, id, &members);
    }
    if !members.is_empty() {
        shard.state.companies.insert(id, company);
        meet(shard, id);
    }
}
