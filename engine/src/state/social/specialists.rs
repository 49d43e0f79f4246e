//! The specialists of one settlement. Each has its members, and checks its norms only when something that they read has
//! changed, or when time alone could have changed them. So it costs nothing while nothing happens.
//!
//! Nothing here depends on the level of detail.

use std::collections::{BTreeSet, VecDeque};

use loci_genii::Membership;
use loci_rules::specialist::Prototype;
use loci_rules::{Duration, Fact, KindId, Lasting, RoleId, Rulebook, SettlementId, SpecialistId, ThingId, Time};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::watches::Watches;
use crate::state::small_map::SmallMap;

/// One specialist at one site.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Post {
    pub site: ThingId,
    pub specialist: SpecialistId,
}

impl Post {
    pub fn of(rules: &Rulebook, role: RoleId, site: ThingId) -> Self {
        Self { site, specialist: rules.role(role).specialist }
    }
}

/// The norms of one post for one actor, or with `NONE`, its opening hours and its vacancies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Check {
    pub post: Post,
    pub actor: ThingId,
}

impl Check {
    pub fn whole(post: Post) -> Self {
        Self { post, actor: ThingId::NONE }
    }
}

#[derive(Clone, Debug)]
pub struct Instance {
    pub open: bool,
    pub code: Option<Prototype>,
    /// When its code has asked to be woken.
    pub wake_at: Time,
}

/// A role's members at one site, sorted by ticket.
type Roster = VecDeque<(u64, ThingId)>;

#[derive(Clone, Debug)]
pub struct Specialists {
    pub instances: SmallMap<Post, Instance>,
    pub watches: Watches,
    pub timers: BTreeSet<(Time, Check)>,
    pub tickets: u64,
    /// These two follow from the members' minds, and are never saved.
    rosters: SmallMap<(ThingId, RoleId), Roster>,
    /// The slots of each thing that have a member, sorted. It is only looked into, so its order reaches nothing.
    taken: FxHashMap<ThingId, SmallVec<[u32; 4]>>,
}

impl Specialists {
    /// For a settlement that begins with so many things.
    pub fn new(home: SettlementId, natives: usize) -> Self {
        let (instances, timers, tickets, rosters, taken) = Default::default();
        Self { instances, watches: Watches::new(home, natives), timers, tickets, rosters, taken }
    }

    /// Has a thing's specialists look at themselves: those that it had, and those that a thing of this kind has.
    pub fn review_site(&mut self, rules: &Rulebook, site: ThingId, kind: Option<KindId>, now: Time) {
        for &specialist in kind.iter().flat_map(|&kind| &rules.kind(kind).specialists) {
            self.review_post(rules, Post { site, specialist }, now);
        }
        let posts = self
            .instances
            .iter_from(Post { site, specialist: SpecialistId(0) })
            .take_while(|(post, _)| post.site == site);
        self.timers.extend(posts.map(|(&post, _)| (now, Check::whole(post))));
    }

    /// Has one look at itself, and sets it up first if need be.
    pub fn review_post(&mut self, rules: &Rulebook, post: Post, now: Time) {
        let code = || rules.specialist(post.specialist).native.clone();
        self.instances.get_or_insert_with(post, || Instance { open: false, code: code(), wake_at: Time::NEVER });
        self.timers.insert((now, Check::whole(post)));
    }

    /// Has the specialists that recruit look at an actor who is new to them.
    pub fn review_actor(&mut self, rules: &Rulebook, actor: ThingId, now: Time) {
        let recruits = |post: &&Post| {
            rules.specialist(post.specialist).roles.iter().any(|&role| rules.role(role).recruit.is_some())
        };
        self.timers.extend(self.instances.keys().filter(recruits).map(|&post| (now, Check { post, actor })));
    }

    /// Moves all on by a span that was slept through. Every norm is checked afresh at `now`.
    pub fn postpone(&mut self, rules: &Rulebook, span: Duration, now: Time) {
        self.instances
            .values_mut()
            .filter(|instance| instance.wake_at != Time::NEVER)
            .for_each(|instance| instance.wake_at = instance.wake_at + span);
        let members = self.all_members().map(|(actor, role, site)| Check { post: Post::of(rules, role, site), actor });
        let checks = self.instances.keys().map(|&post| Check::whole(post)).chain(members);
        self.timers = checks.map(|check| (now, check)).collect();
        // A check sets its norms' timers anew, but not the one that the code has asked for.
        let alarms = self.instances.iter().filter(|(_, instance)| instance.wake_at != Time::NEVER);
        self.timers.extend(alarms.map(|(&post, instance)| (instance.wake_at.max(now), Check::whole(post))));
    }

    #[inline]
    pub fn next_time(&self) -> Time {
        self.timers.first().map_or(Time::NEVER, |&(time, _)| time)
    }

    /// Whose check is due first.
    pub fn next_specialist(&self) -> Option<SpecialistId> {
        self.timers.first().map(|(_, check)| check.post.specialist)
    }

    #[inline(always)]
    pub fn notice(&mut self, fact: Fact, now: Time) {
        self.watches.fire(fact, |check| _ = self.timers.insert((now, check)));
    }

    /// For a thing that is no longer here.
    pub fn notice_all(&mut self, thing: ThingId, now: Time) {
        self.watches.fire_all(thing, |check| _ = self.timers.insert((now, check)));
    }

    pub fn enlist(&mut self, actor: ThingId, Membership { role, site, slot, ticket }: Membership) {
        let roster = self.rosters.get_or_insert_with((site, role), Roster::new);
        let gap = roster.partition_point(|&(other, _)| other < ticket);
        roster.with_room().insert(gap, (ticket, actor));
        if let Some((thing, number)) = slot {
            let taken = self.taken.entry(thing).or_default();
            taken.insert(taken.partition_point(|&other| other < number), number);
        }
    }

    pub fn strike(&mut self, Membership { role, site, slot, ticket }: Membership) {
        let Some(roster) = self.rosters.get_mut(&(site, role)) else { return };
        roster.binary_search_by_key(&ticket, |member| member.0).into_iter().for_each(|found| _ = roster.remove(found));
        if roster.is_empty() {
            *roster = Roster::new();
        }
        if let Some((thing, number)) = slot
            && let Some(taken) = self.taken.get_mut(&thing)
        {
            taken.binary_search(&number).into_iter().for_each(|found| _ = taken.remove(found));
            if taken.is_empty() {
                self.taken.remove(&thing);
            }
        }
    }

    /// For a post that has no members and no site.
    pub fn close(&mut self, rules: &Rulebook, post: Post) {
        self.instances.remove(&post);
        rules.specialist(post.specialist).roles.iter().for_each(|&role| _ = self.rosters.remove(&(post.site, role)));
    }

    /// The lowest number among a thing's slots that has no member.
    pub fn first_free(&self, thing: ThingId) -> u32 {
        let Some(taken) = self.taken.get(&thing) else { return 0 };
        // The numbers match their positions up to the first gap, so it can be found by halving.
        let is_taken = |number: u32| taken.get(number as usize) == Some(&number);
        let (mut low, mut high) = (0, taken.len() as u32);
        while low < high {
            let middle = low.midpoint(high);
            if is_taken(middle) { low = middle + 1 } else { high = middle }
        }
        low
    }

    /// With their tickets, in the order in which they came.
    pub fn members(&self, role: RoleId, site: ThingId) -> impl Iterator<Item = (u64, ThingId)> {
        self.rosters.get(&(site, role)).into_iter().flatten().copied()
    }

    pub fn count(&self, role: RoleId, site: ThingId) -> usize {
        self.rosters.get(&(site, role)).map_or(0, Roster::len)
    }

    pub fn members_at(&self, site: ThingId) -> impl Iterator<Item = (ThingId, RoleId)> {
        let rosters = self.rosters.iter_from((site, RoleId::at(0))).take_while(move |((own, _), _)| *own == site);
        rosters.flat_map(|(&(_, role), roster)| roster.iter().map(move |&(_, actor)| (actor, role)))
    }

    /// Each with its role and site.
    pub fn all_members(&self) -> impl Iterator<Item = (ThingId, RoleId, ThingId)> {
        self.rosters
            .iter()
            .flat_map(|(&(site, role), roster)| roster.iter().map(move |&(_, actor)| (actor, role, site)))
    }

    pub fn holder_of(&self, role: RoleId, site: ThingId, ticket: u64) -> Option<ThingId> {
        let roster = self.rosters.get(&(site, role))?;
        roster.binary_search_by_key(&ticket, |member| member.0).ok().map(|found| roster[found].1)
    }
}
