//! Specialists and companies to their records, and back. Who holds which role is saved with each mind.

use loci_rules::{ThingId, Time};

use super::SnapshotError;
use super::records::*;
use super::restore::Restored;
use super::save::{Scribe, id, key};
use super::translator::Translator;
use crate::companies::{Companies, Company};
use crate::effects::Aftermath;
use crate::shard::{Run, Shard};
use crate::specialists::{Check, Instance, Post, Ranks, Specialists};

impl Scribe<'_> {
    pub fn specialists(self, specialists: &Specialists) -> SpecialistsRecord {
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
                .iter()
                .map(|&(fact, of)| (id(fact.thing()), key(fact.key()), check(of)))
                .collect(),
            timers: specialists.timers.iter().map(|&(time, of)| (time.0, check(of))).collect(),
            tickets: specialists.tickets,
        }
    }

    pub fn companies(self, companies: &Companies) -> Vec<CompanyRecord> {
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

impl Translator<'_> {
    fn post(&self, site: Id, specialist: Word) -> Option<Post> {
        Some(Post { site: self.thing(site)?, specialist: self.specialist(specialist)? })
    }

    fn check(&self, record: CheckRecord) -> Option<Check> {
        Some(Check { post: self.post(record.site, record.specialist)?, actor: self.thing_or_none(record.actor)? })
    }

    pub fn specialists(&self, record: &SpecialistsRecord, shard: &mut Shard) -> Restored<()> {
        let (rules, specialists) = (&self.world.rules, &mut shard.specialists);
        for saved in &record.instances {
            let Some(post) = self.post(saved.site, saved.specialist) else { continue };
            let specialist = rules.specialist(post.specialist);
            let misfit = |cause| {
                SnapshotError::Misfit(format!(
                    "the state of the specialist `{}` cannot be restored: {cause}",
                    specialist.name
                ))
            };
            let code = match (&specialist.native, &saved.code) {
                (Some(code), Some(state)) => {
                    Some(state.clone().and_then(|state| code.0.restore(&state)).map_err(misfit)?)
                }
                (code, _) => code.clone(),
            };
            let wake_at = Time(saved.wake_at).max(self.now);
            specialists
                .timers
                .extend((self.patched && wake_at != Time::NEVER).then_some((wake_at, Check::whole(post))));
            specialists.instances.insert(post, Instance { open: saved.open, code, wake_at: Time(saved.wake_at) });
        }
        specialists.tickets = record.tickets;
        for actor in shard.present.actors.iter() {
            actor.mind.genius.goals.roles.iter().for_each(|held| specialists.enlist(actor.id, held.membership));
        }
        if !self.patched {
            let watches =
                record.watches.iter().map(|&(thing, key, check)| Some((self.fact(thing, key)?, self.check(check)?)));
            // A dormant settlement's timers are overdue, and are set anew when it wakes.
            let earliest = shard.slumber.map_or(self.now, |_| Time(0));
            let timers =
                record.timers.iter().map(|&(time, check)| Some((Time(time).max(earliest), self.check(check)?)));
            (specialists.watches, specialists.timers) = watches
                .collect::<Option<_>>()
                .zip(timers.collect::<Option<_>>())
                .ok_or_else(|| self.broken("a specialist"))?;
        }
        Ok(())
    }

    /// A member whose activity a patch has ended is taken to have dropped out.
    pub fn companies(&self, record: &ShardRecord, shard: &mut Shard) {
        shard.companies.serial = record.companies_formed;
        for saved in &record.companies {
            let Some((activity, site)) = self.activity(saved.activity).zip(self.thing(saved.site)) else { continue };
            let members: Vec<ThingId> = saved.members.iter().filter_map(|&member| self.thing(member)).collect();
            shard
                .companies
                .insert(saved.number, Company { activity, site, members: members.clone(), spare: saved.spare });
            // Those that the patch has removed have dropped out too.
            (members.len()..saved.members.len()).for_each(|_| shard.quit(self.now, ThingId::NONE, saved.number, true));
            for member in members {
                let mut frames =
                    shard.present.actors.get(member).into_iter().flat_map(|actor| &actor.mind.genius.stack.frames);
                if !frames.any(|frame| frame.company == Some(saved.number)) {
                    shard.quit(self.now, member, saved.number, true);
                }
            }
        }
    }
}

/// Under a patched world every specialist looks at its norms afresh, and tells its site and members how things stand.
pub fn reopen(shard: &mut Shard, run: Run, now: Time) {
    let rules = &run.world.rules;
    for (site, thing) in shard.present.things.entries() {
        shard.specialists.review_site(rules, site, Some(thing.state.kind).filter(|_| thing.is_present()), now);
    }
    for (actor, role, site) in shard.specialists.all_members().collect::<Vec<_>>() {
        shard.specialists.timers.insert((now, Check { post: Post::of(rules, role, site), actor }));
        let held = shard.present.actors.get(actor).and_then(|member| member.mind.genius.goals.held(role));
        held.map(|held| held.membership).into_iter().for_each(|membership| shard.claim_slot(actor, membership));
    }
    for post in shard.specialists.instances.keys().copied().collect::<Vec<_>>() {
        // Every actor is about to think again, so nobody need hear of it.
        rules
            .specialist(post.specialist)
            .roles
            .iter()
            .for_each(|&role| shard.tell_standing(run, now, (role, post.site), Ranks::All, &mut Aftermath::default()));
    }
}
