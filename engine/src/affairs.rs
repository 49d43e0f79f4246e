//! What a turn leaves for the settlement to see to: requests, posted goals, and actors that go or become something else.

use loci_genii::beliefs::census;
use loci_genii::genius::frame::Signal;
use loci_genii::{Happening, Request};
use loci_rules::{Location, Place, RoleId, State, ThingId, Time};

use crate::effects::{Affair, Aftermath};
use crate::events::EventKind;
use crate::expansion::stage;
use crate::reins::Withdrawal;
use crate::shard::{Run, Shard};

impl Shard {
    pub fn attend(&mut self, run: Run, now: Time, aftermath: &mut Aftermath) {
        let mut affairs = std::mem::take(&mut aftermath.affairs);
        // An actor that leaves one role for another must have left it first.
        affairs.sort_by_key(|affair| !matches!(affair, Affair::Asks(_, Request::Release(_) | Request::Quit { .. })));
        for affair in affairs.drain(..) {
            match affair {
                // The activity may have failed in the very turn in which it asked.
                Affair::Asks(actor, Request::Take { .. } | Request::Gather)
                    if self.present.actors.get(actor).is_none_or(|actor| !actor.mind.genius.is_asking()) => {}
                Affair::Asks(actor, Request::Take { role, site }) => {
                    self.apply_for(run, now, actor, (role, site), aftermath)
                }
                Affair::Asks(actor, Request::Release(membership)) => {
                    self.release(run, now, actor, membership, None, aftermath)
                }
                Affair::Asks(actor, Request::Gather) => self.gather(run, now, actor),
                Affair::Asks(actor, Request::Begin(company)) => self.begin(run, now, actor, company),
                Affair::Asks(_, Request::Meet(company)) => self.meet(now, company),
                Affair::Asks(actor, Request::Quit { company, breaks }) => self.quit(now, actor, company, breaks),
                Affair::Became(thing, was) => self.transform(run, now, thing, &was, aftermath),
                Affair::Goal { actor, goal, posts } => {
                    if let Some(actor) = self.present.actors.get_mut(actor) {
                        actor.mind.genius.goals.order(goal, posts, now);
                        self.agenda.nudge(actor, now);
                    }
                }
                Affair::Emitted(emission) => self.chronicle.publish(run.world, &self.present.things, now, emission),
                Affair::Word(word) => self.pass_word(run, now, word, aftermath),
                Affair::Outbid(loser) => self.call_off(now, loser),
                Affair::Unfolded(extra) => self.revive(run, now, extra),
                Affair::Work { concerns, fact, undone } => {
                    if let Some(actor) = self.present.actors.get_mut(concerns) {
                        actor.mind.genius.goals.hear_of_work(&run.world.rules, fact, undone, None, now);
                    }
                }
                Affair::Plea(friend) => self.brief_helpers(run, now, friend),
            }
        }
        if aftermath.affairs.is_empty() {
            aftermath.affairs = affairs;
        }
    }

    /// Takes back the plan of an actor whose claims have gone to another.
    fn call_off(&mut self, now: Time, loser: ThingId) {
        let Some(actor) = self.present.actors.get_mut(loser) else { return };
        actor.withdraw_ticket(Withdrawal::ChangedMind, now, &mut self.chronicle);
        actor.cursor.clear();
        actor.outbid = true;
        self.agenda.nudge(actor, now);
    }

    /// Ends all that an actor was in the middle of, since it is an actor no more.
    pub fn retire(&mut self, run: Run, now: Time, id: ThingId, was: &State, aftermath: &mut Aftermath) {
        let (world, mut happenings) = (run.world, Vec::new());
        let Some(actor) = self.present.actors.get_mut(id) else { return };
        actor.withdraw_ticket(Withdrawal::Gone, now, &mut self.chronicle);
        actor.mind.genius.abandon(&mut happenings);
        let anywhere = Location { settlement: self.id, spot: world.atlas.layout(self.id).middle(0) };
        let here = if let Place::At(at) = was.place { at } else { anywhere };
        for happening in happenings {
            if let Happening::Asks(request) = happening {
                aftermath.affairs.push(Affair::Asks(id, request));
            }
            let stage = |site| stage(world, &self.present.things, &self.expansion, here, site);
            self.chronicle.record(now, id, was.kind, happening, stage);
        }
        self.strip_roles(run, now, id, Some(was), |_| true, aftermath);
        self.present.actors.remove(id);
        self.present.things.close_eyes(id);
        self.present.things.end_stay(world, id, now);
        self.present.things.pasts.remove(&id);
        self.claims.release(id, |_| true, &mut aftermath.freed);
    }

    /// Ends roles on the spot, the latest first.
    fn strip_roles(
        &mut self,
        run: Run,
        now: Time,
        id: ThingId,
        was: Option<&State>,
        is_lost: impl Fn(RoleId) -> bool,
        aftermath: &mut Aftermath,
    ) {
        while let Some(genius) = self.present.actors.get_mut(id).map(|actor| &mut actor.mind.genius)
            && let Some(position) =
                genius.goals.roles.iter().rposition(|held| held.dismissed || is_lost(held.membership.role))
        {
            genius.oust(genius.goals.roles[position].membership.role, now);
            let (held, _) = genius.goals.forget_role(&run.world.rules, position, now);
            self.release(run, now, id, held.membership, was, aftermath);
        }
    }

    /// Roles and companies end at the settlement's border.
    pub fn take_leave(&mut self, run: Run, now: Time, id: ThingId, aftermath: &mut Aftermath) {
        self.strip_roles(run, now, id, None, |_| true, aftermath);
        self.present.things.end_stay(
            run.world,
            id,
            self.dormant_since(id).filter(|_| id.home() == self.id).unwrap_or(now),
        );
        let Some(actor) = self.present.actors.get_mut(id) else { return };
        actor.withdraw_ticket(Withdrawal::Gone, now, &mut self.chronicle);
        for frame in &mut actor.mind.genius.stack.frames {
            if let Some(company) = frame.company.take() {
                frame.signal = Signal::Denied;
                aftermath.affairs.push(Affair::Asks(id, Request::Quit { company, breaks: true }));
            }
        }
    }

    /// Roles end at the border for a site or a slot too. Otherwise it would arrive with members that are not there.
    pub fn shed_members(&mut self, run: Run, now: Time, thing: ThingId, aftermath: &mut Aftermath) {
        let members: Vec<_> = self.specialists.members_at(thing).chain(self.seated_on(thing)).collect();
        for (actor, role) in members {
            self.oust(actor, role, now);
            self.strip_roles(run, now, actor, None, |held| held == role, aftermath);
        }
    }

    /// Tells the specialists of a thing that is no longer here, or no longer what it was.
    pub fn miss(&mut self, run: Run, now: Time, thing: ThingId) {
        let kind = self.present.things.state(thing).map(|state| state.kind);
        self.specialists.review_site(&run.world.rules, thing, kind, now);
        self.specialists.notice_all(thing, now);
        self.unseat(thing, now);
    }

    /// Gives a thing that has become another kind the mind that goes with it, if any.
    fn transform(&mut self, run: Run, now: Time, id: ThingId, was: &State, aftermath: &mut Aftermath) {
        let (world, Some(kind)) = (run.world, self.present.things.state(id).map(|state| state.kind)) else { return };
        self.chronicle.emit(now, || EventKind::Became(id, kind));
        // A player never thinks, so it could never end what it was in the middle of.
        if world.rules.kind(kind).player && !world.rules.kind(was.kind).player {
            self.retire(run, now, id, was, aftermath);
        }
        match (world.persona_of(id, kind), self.present.actors.get_mut(id)) {
            (None, _) => self.retire(run, now, id, was, aftermath),
            (Some(persona), Some(actor)) => {
                actor.mind.change_persona(world, kind, persona, run.seed, now);
                self.agenda.nudge(actor, now);
                let is_lost = |role| !world.rules.is_a(kind, world.rules.role(role).kind);
                self.strip_roles(run, now, id, Some(was), is_lost, aftermath);
            }
            (Some(persona), None) => self.animate(run, now, id, (kind, persona)),
        }
        self.miss(run, now, id);
        self.specialists.review_actor(&world.rules, id, now);
        self.unsettle_plans_on(id, now);
        aftermath.freed.push(census(self.id));
    }
}
