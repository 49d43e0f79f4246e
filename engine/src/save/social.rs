//! Specialists and companies to their records, and back. Who holds which role is saved with each mind.

use loci_rules::{ThingId, Time};
use loci_save::records::*;
use loci_save::writer::{id, key};
use loci_save::{NameReader, Restored, SnapshotError};

use super::Writer;
use crate::effects::ChangeBuffer;
use crate::shard::Shard;
use crate::social::companies;
use crate::social::roles::members::{self, Ranks};
use crate::state::{Check, Companies, Company, Context, Instance, Post, Specialists};

impl Writer<'_> {
    pub(super) fn specialists(self, specialists: &Specialists) -> SpecialistsRecord {
        let check = |Check { post, actor }| CheckRecord {
            site: id(post.site),
            specialist: post.specialist.0.into(),
            actor: actor.some().map(id),
        };
        let instances = specialists.instances.iter().map(|(post, instance)| InstanceRecord {
            site: id(post.site),
            specialist: post.specialist.0.into(),
            open: instance.open,
            wake_at: instance.wake_at.0,
            code: instance.code.as_ref().map(|code| code.0.save()),
        });
        SpecialistsRecord {
            instances: instances.collect(),
            watches: specialists
                .watches
                .sorted()
                .into_iter()
                .map(|(fact, of)| (id(fact.thing()), key(fact.key()), check(of)))
                .collect(),
            timers: specialists.timers.iter().map(|&(time, of)| (time.0, check(of))).collect(),
            tickets: specialists.tickets,
        }
    }

    pub(super) fn companies(self, companies: &Companies) -> Vec<CompanyRecord> {
        let record = |(&number, company): (&u32, &Company)| CompanyRecord {
            number,
            activity: company.activity.0.into(),
            site: id(company.site),
            members: company.members.iter().copied().map(id).collect(),
            spare: company.spare,
        };
        companies.all.iter().map(record).collect()
    }
}

fn read_post(reader: &NameReader, site: Id, specialist: Word) -> Option<Post> {
    Some(Post { site: reader.thing(site)?, specialist: reader.specialist(specialist)? })
}

fn read_check(reader: &NameReader, record: CheckRecord) -> Option<Check> {
    Some(Check { post: read_post(reader, record.site, record.specialist)?, actor: reader.thing_or_none(record.actor)? })
}

pub fn read_specialists(reader: &NameReader, record: &SpecialistsRecord, shard: &mut Shard) -> Restored<()> {
    let (rules, specialists) = (&reader.world.rules, &mut shard.state.specialists);
    for saved in &record.instances {
        let Some(post) = read_post(reader, saved.site, saved.specialist) else { continue };
        let specialist = rules.specialist(post.specialist);
        let misfit = |cause| {
            SnapshotError::Misfit(format!(
                "the state of the specialist `{}` cannot be restored: {cause}",
                specialist.name
            ))
        };
        let code = match (&specialist.native, &saved.code) {
            (Some(code), Some(state)) => Some(state.clone().and_then(|state| code.0.restore(&state)).map_err(misfit)?),
            (code, _) => code.clone(),
        };
        let wake_at = Time(saved.wake_at).max(reader.now);
        specialists.timers.extend((reader.patched && wake_at != Time::NEVER).then_some((wake_at, Check::whole(post))));
        specialists.instances.get_or_insert_with(post, || Instance {
            open: saved.open,
            code,
            wake_at: Time(saved.wake_at),
        });
    }
    specialists.tickets = record.tickets;
    for actor in shard.actors.iter() {
        actor.mind.status().roles().for_each(|held| specialists.enlist(actor.id, held));
    }
    if !reader.patched {
        let watches = record
            .watches
            .iter()
            .map(|&(thing, key, check)| Some((reader.fact(thing, key)?, read_check(reader, check)?)));
        // A dormant settlement's timers are overdue, and are set anew when it wakes.
        let earliest = shard.state.dormant.map_or(reader.now, |_| Time(0));
        let timers =
            record.timers.iter().map(|&(time, check)| Some((Time(time).max(earliest), read_check(reader, check)?)));
        let (watches, timers) = watches
            .collect::<Option<Vec<_>>>()
            .zip(timers.collect::<Option<_>>())
            .ok_or_else(|| reader.broken("a specialist"))?;
        specialists.watches.extend(watches);
        specialists.timers = timers;
    }
    Ok(())
}

/// A member whose activity a patch has ended is taken to have dropped out.
pub fn read_companies(reader: &NameReader, record: &ShardRecord, shard: &mut Shard) {
    let buffer = &mut ChangeBuffer::default();
    let shard = &mut shard.open(Context::apart(reader.world, reader.seed).at(reader.now), buffer);
    shard.state.companies.serial = record.companies_formed;
    for saved in &record.companies {
        let Some((activity, site)) = reader.activity(saved.activity).zip(reader.thing(saved.site)) else { continue };
        let members: Vec<ThingId> = saved.members.iter().filter_map(|&member| reader.thing(member)).collect();
        shard
            .state
            .companies
            .insert(saved.number, Company { activity, site, members: members.clone(), spare: saved.spare });
        // Those that the patch has removed have dropped out too.
        (members.len()..saved.members.len()).for_each(|_| companies::quit(shard, ThingId::NONE, saved.number, true));
        for member in members {
            if shard.actors.get(member).is_none_or(|actor| actor.mind.status().in_company(saved.number).is_none()) {
                companies::quit(shard, member, saved.number, true);
            }
        }
    }
}

/// Under a patched world every specialist looks at its norms afresh, and tells its site and members how things stand.
pub fn reopen(shard: &mut Shard, cx @ Context { now, .. }: Context) {
    // Every actor is about to think again, so nobody need hear of any of it.
    let (rules, buffer) = (&cx.world.rules, &mut ChangeBuffer::default());
    let shard = &mut shard.open(cx, buffer);
    for (site, thing) in shard.state.things.entries() {
        shard.state.specialists.review_site(rules, site, Some(thing.state.kind).filter(|_| thing.is_present()), now);
    }
    for (actor, role, site) in shard.state.specialists.all_members().collect::<Vec<_>>() {
        shard.state.specialists.timers.insert((now, Check { post: Post::of(rules, role, site), actor }));
        let held = shard.actors.get(actor).and_then(|member| member.mind.status().role(role));
        held.into_iter().for_each(|membership| members::claim_slot(shard, actor, membership));
    }
    for post in shard.state.specialists.instances.keys().copied().collect::<Vec<_>>() {
        rules
            .specialist(post.specialist)
            .roles
            .iter()
            .for_each(|&role| members::tell_standing(shard, (role, post.site), Ranks::All));
    }
}
