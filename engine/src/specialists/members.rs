//! Taking an actor into a role and out of it, with the props that tell it and the site how things stand.

use loci_genii::genius::roles::Membership;
use loci_rules::expr::Slot;
use loci_rules::state::Changed;
use loci_rules::{
    Bindings, Changes, Duration, Effect, Fact, Key, PropId, Reserve, RoleId, SpecialistId, State, ThingId, Time,
};

use super::native::Occasion;
use super::norms::Inquiry;
use super::places::{line, vacancy};
use super::{Check, Post};
use crate::claims::{Claim, Term};
use crate::effects::{self, Aftermath, Cause};
use crate::events::EventKind;
use crate::meter::Deed;
use crate::shard::{Run, Shard};

/// A vacancy is filled this much later, so that norms that contradict each other cannot go round within an instant.
const VACANCY_DELAY: Duration = Duration::SECOND;

/// Whose places in a line may have changed.
#[derive(Clone, Copy)]
pub enum Ranks {
    Newcomer(ThingId),
    /// Those behind the last spot share one rank, so that a step forward costs the same however long the line is.
    InFront,
    /// The spots themselves may have changed.
    All,
}

impl Shard {
    /// Sees to an actor's request for a role.
    pub fn apply_for(
        &mut self,
        run: Run,
        now: Time,
        actor: ThingId,
        (role, site): (RoleId, ThingId),
        aftermath: &mut Aftermath,
    ) {
        let truth = self.truth(run, now, actor);
        let membership =
            self.qualifies(&truth, actor, role, site).then(|| self.offer(run, now, actor, role, site)).flatten();
        let Some(applicant) = self.present.actors.get_mut(actor) else { return };
        applicant.mind.genius.answer(&run.world.rules, membership, now);
        self.agenda.nudge(applicant, now);
        membership.into_iter().for_each(|membership| self.enrol(run, now, actor, membership, aftermath));
    }

    /// The place that an actor would get, if there is one and the specialist's code agrees.
    pub(super) fn offer(
        &mut self,
        run: Run,
        now: Time,
        actor: ThingId,
        role: RoleId,
        site: ThingId,
    ) -> Option<Membership> {
        let slot = vacancy(&self.truth(run, now, actor), role, site)?.slot;
        let membership = Membership { role, site, slot, ticket: self.specialists.tickets };
        self.code_admits(run, now, actor, membership).then_some(membership)
    }

    /// The actor's mind has the role already.
    pub(super) fn enrol(
        &mut self,
        run: Run,
        now: Time,
        actor: ThingId,
        membership: Membership,
        aftermath: &mut Aftermath,
    ) {
        let (rules, Membership { role: id, site, slot, .. }) = (&run.world.rules, membership);
        let (role, post) = (rules.role(id), Post::of(rules, id, site));
        self.specialists.tickets += 1;
        self.present.things.unfold_needed(run.world, slot.map(|(thing, _)| thing), (run.seed, now), aftermath);
        self.specialists.enlist(actor, membership);
        self.claim_slot(actor, membership);
        self.chronicle.emit(now, || EventKind::RoleTaken(actor, membership));
        let dice = run.world.atlas.dice(actor, run.seed).with((rules.clock(now).0 / Duration::DAY.0) as u64);
        for spec in
            rules.kind(self.present.things.kind_of(run.world, actor)).props.iter().filter(|spec| spec.role == Some(id))
        {
            let value = match () {
                () if spec.id == role.tells.at => site.to_value(),
                () if Some(spec.id) == role.tells.slot => slot.map_or(ThingId::NONE, |(thing, _)| thing).to_value(),
                () => spec.start.roll(dice.with(spec.dice.0)),
            };
            self.tell(run, now, (actor, spec.id), value, aftermath);
        }
        self.tell_standing(run, now, (id, site), Ranks::Newcomer(actor), aftermath);
        if role.helps {
            self.brief(run, now, actor, (role, site));
        }
        self.perform(run, now, (role.specialist, &role.on_take), Bindings::new(actor, site), None, aftermath);
        self.call_code(run, now, post, Occasion::Joined(actor, membership), aftermath);
        if role.leave_when.is_some() {
            self.specialists.timers.insert((now, Check { post, actor }));
        }
    }

    pub fn claim_slot(&mut self, actor: ThingId, Membership { role, slot, .. }: Membership) {
        if let Some((thing, _)) = slot {
            self.claims.add(Claim { thing, what: Reserve::Slot, actor, term: Term::Role(role), amount: 1 });
        }
    }

    /// The actor's mind has given the role up already. `was` is the actor as it last was, if it is no longer so.
    pub fn release(
        &mut self,
        run: Run,
        now: Time,
        actor: ThingId,
        membership: Membership,
        was: Option<&State>,
        aftermath: &mut Aftermath,
    ) {
        let (rules, Membership { role: id, site, .. }) = (&run.world.rules, membership);
        let (role, post) = (rules.role(id), Post::of(rules, id, site));
        self.call_code(run, now, post, Occasion::Left(actor, membership, was), aftermath);
        self.perform(run, now, (role.specialist, &role.on_leave), Bindings::new(actor, site), was, aftermath);
        // Only then can anybody have been waiting for a place.
        let is_choosy = role.slot.as_ref().is_some_and(|slot| slot.filter.is_some());
        let was_full = is_choosy || vacancy(&self.truth(run, now, site), id, site).is_none();
        self.specialists.strike(membership);
        // One fewer in a crowd at a thing that has room for all frees nothing, and the whole crowd may be watching it.
        let frees_nothing = membership.slot.is_some_and(|(thing, _)| {
            let mut others =
                self.claims.on(thing, Reserve::Slot).map(|claim| claim.actor).filter(|&other| other != actor);
            thing == site
                && rules.kind(self.present.things.kind_of(run.world, thing)).slots.is_none()
                && others.next().is_some_and(|first| others.any(|other| other != first))
        });
        let freed = if frees_nothing { &mut Vec::new() } else { &mut aftermath.freed };
        self.claims.release(actor, |claim| claim.term == Term::Role(id), freed);
        self.chronicle.emit(now, || EventKind::RoleLeft(actor, membership));
        for spec in
            rules.kind(self.present.things.kind_of(run.world, actor)).props.iter().filter(|spec| spec.role == Some(id))
        {
            self.tell(run, now, (actor, spec.id), run.world.atlas.first_value(actor, spec, run.seed), aftermath);
        }
        self.tell_standing(run, now, (id, site), Ranks::InFront, aftermath);
        aftermath.freed.extend(was_full.then_some(Fact::new(site, Key::Place)));
        if role.recruit.is_some() || self.present.things.state(site).is_none() {
            let checks = [Check { post, actor }].into_iter().chain(was_full.then_some(Check::whole(post)));
            self.specialists.timers.extend(checks.map(|check| (now + VACANCY_DELAY, check)));
        }
    }

    /// Such an actor is not recruited until its own check is due, whatever else has the post look for recruits.
    pub(super) fn has_just_left(&self, post: Post, actor: ThingId, now: Time) -> bool {
        self.specialists.timers.contains(&(now + VACANCY_DELAY, Check { post, actor }))
    }

    /// Ends a role gently: the actor keeps it until it has cleaned up.
    pub fn oust(&mut self, actor: ThingId, role: RoleId, now: Time) {
        if let Some(member) = self.present.actors.get_mut(actor) {
            member.mind.genius.oust(role, now);
            self.agenda.nudge(member, now);
        }
    }

    /// Ousts those whose slot a thing is.
    pub fn unseat(&mut self, thing: ThingId, now: Time) {
        self.seated_on(thing).into_iter().for_each(|(actor, role)| self.oust(actor, role, now));
    }

    pub fn seated_on(&self, thing: ThingId) -> Vec<(ThingId, RoleId)> {
        let claims = self.claims.on(thing, Reserve::Slot);
        claims
            .filter_map(|claim| if let Term::Role(role) = claim.term { Some((claim.actor, role)) } else { None })
            .collect()
    }

    /// Tells the site its count and its first member, and the line its ranks.
    pub fn tell_standing(
        &mut self,
        run: Run,
        now: Time,
        (id, site): (RoleId, ThingId),
        ranks: Ranks,
        aftermath: &mut Aftermath,
    ) {
        let (role, count) = (run.world.rules.role(id), self.specialists.count(id, site));
        let first = self.specialists.members(id, site).next().map_or(ThingId::NONE, |(_, actor)| actor);
        self.tell(run, now, (site, role.tells.count), count as f64, aftermath);
        self.tell(run, now, (site, role.tells.first), first.to_value(), aftermath);
        let Some([rank_prop, spot_prop]) = role.tells.rank_and_spot else { return };
        let spots = line(&self.truth(run, now, ThingId::NONE), role, site);
        let last_rank = spots.len().max(1) + 1;
        let members = || self.specialists.members(id, site).map(|(_, actor)| actor);
        let ranked: Vec<(usize, ThingId)> = match ranks {
            Ranks::Newcomer(actor) => vec![(count.min(last_rank), actor)],
            Ranks::InFront => (1..last_rank).zip(members()).collect(),
            Ranks::All => (1..).map(|rank| last_rank.min(rank)).zip(members()).collect(),
        };
        for (rank, actor) in ranked {
            let spot = spots.get(rank - 1).or(spots.last()).copied().unwrap_or(site);
            self.tell(run, now, (actor, rank_prop), rank as f64, aftermath);
            self.tell(run, now, (actor, spot_prop), spot.to_value(), aftermath);
        }
    }

    fn tell(
        &mut self,
        Run { world, .. }: Run,
        now: Time,
        (thing, prop): (ThingId, PropId),
        value: f64,
        aftermath: &mut Aftermath,
    ) {
        let Some(spec) = world.rules.kind(self.present.things.kind_of(world, thing)).prop(prop) else { return };
        let Some(state) = self.present.things.touch(thing, Changed::prop(spec)) else { return };
        let is_news = state.read(spec).at(now).to_bits() != value.to_bits();
        state.write(spec, value, now);
        // Whether an actor has a role is read by the choice of it, even if by no rule.
        let is_read =
            world.rules.prop(prop).is_read || spec.role.is_some_and(|role| world.rules.role(role).tells.at == prop);
        aftermath.changed.extend((is_news && is_read).then_some(Fact::new(thing, Key::Prop(prop))));
    }

    /// Applies those of a specialist's effects on a member that can apply.
    pub(super) fn perform(
        &mut self,
        run: Run,
        now: Time,
        (specialist, effects): (SpecialistId, &[Effect]),
        with: Bindings,
        was: Option<&State>,
        aftermath: &mut Aftermath,
    ) {
        if effects.is_empty() {
            return;
        }
        let (actor, mut changes) = (with[Slot::ACTOR], Changes::new());
        let inquiry = Inquiry::new(self.truth(run, now, actor), was);
        effects::resolve_what_can_be(run.world, &self.ledger, &inquiry, effects, &with, &mut changes);
        if let Some(meter) = &mut self.chronicle.meter {
            let (site, outermost) = (with[Slot::FOCUS], ThingId::new(self.id, 0));
            let area = self.present.things.location(site).map_or(outermost, |at| run.world.atlas.area_at(at));
            meter.record([area, site], actor, (None, Deed::Specialist(specialist)), &changes);
        }
        let things = &mut self.present.things;
        if let Some(at) = things.location(actor).or(things.location(with[Slot::FOCUS])) {
            let cause = Cause { actor, at, time: now, seed: run.seed, bulletin: run.bulletin };
            effects::apply(run.world, things, &mut self.ledger, &changes, cause, aftermath);
        }
    }
}
