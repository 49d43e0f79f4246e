//! Norms: when a specialist is open, whom it recruits, and when a role is over. They read the truth.

use std::cell::RefCell;

use loci_genii::beliefs::census;
use loci_genii::genius::roles::Tenure;
use loci_rules::facts::Things;
use loci_rules::hearsay::Rumour;
use loci_rules::{
    Afar, Bindings, Condition, Duration, Fact, Facts, Geography, GoodId, Key, KindId, Place, PropId, Reading, Reserve,
    RoleId, Rulebook, State, ThingId, Time,
};

use super::members::Ranks;
use super::native::Occasion;
use super::places::{has_room, line};
use super::{Check, Post};
use crate::effects::Aftermath;
use crate::executor::Workspace;
use crate::shard::{Run, Shard};
use crate::truth::Truth;

/// A recruit for whom there was no slot, or whom the code refused, is thought of again after this long.
const RETRY: Duration = Duration(5 * Duration::MINUTE.0);

/// The truth, with a record of what was read and of when time alone could change what came of it.
pub struct Inquiry<'a> {
    truth: Truth<'a>,
    /// The truth's actor as it last was, if it has been removed or has become something else.
    was: Option<&'a State>,
    reads: RefCell<Vec<Fact>>,
    horizon: Time,
}

impl<'a> Inquiry<'a> {
    pub fn new(truth: Truth<'a>, was: Option<&'a State>) -> Self {
        Self { truth, was, reads: RefCell::default(), horizon: Time::NEVER }
    }

    fn holds(&mut self, condition: &Condition, with: &Bindings) -> bool {
        let mut horizon = self.horizon;
        let holds = condition.forecast(self, with, &mut horizon);
        self.horizon = horizon;
        holds
    }

    fn read(&self, thing: ThingId, key: Key) {
        self.reads.borrow_mut().push(Fact::new(thing, key));
    }

    fn findings(self) -> (Vec<Fact>, Time) {
        (self.reads.into_inner(), self.horizon)
    }
}

impl Facts for Inquiry<'_> {
    fn rules(&self) -> &Rulebook {
        self.truth.rules()
    }

    fn geography(&self) -> &dyn Geography {
        self.truth.geography()
    }

    fn now(&self) -> Time {
        self.truth.now
    }

    fn prop(&self, thing: ThingId, prop: PropId) -> Reading<'_> {
        self.read(thing, Key::Prop(prop));
        match self.was.filter(|_| thing == self.truth.actor) {
            Some(was) => was.reading(self.rules(), prop),
            None => self.truth.prop(thing, prop),
        }
    }

    fn stock(&self, thing: ThingId, good: GoodId) -> Option<u64> {
        self.read(thing, Key::Stock(good));
        self.truth.stock(thing, good)
    }

    fn place(&self, thing: ThingId) -> Place {
        self.read(thing, Key::Place);
        self.truth.place(thing)
    }

    fn afar(&self, thing: ThingId) -> Option<Afar> {
        self.truth.afar(thing)
    }

    fn reserved(&self, thing: ThingId, what: Reserve) -> u64 {
        self.truth.reserved(thing, what)
    }

    fn kind_of(&self, thing: ThingId) -> KindId {
        self.truth.kind_of(thing)
    }

    fn is_actor(&self, thing: ThingId) -> bool {
        self.truth.is_actor(thing)
    }

    fn things_of(&self, kinds: &[KindId]) -> Things {
        let things = self.truth.things_of(kinds);
        self.reads.borrow_mut().push(census(self.truth.things.home()));
        things.iter().for_each(|&thing| self.read(thing, Key::Place));
        things
    }

    fn rumours(&self, knower: ThingId) -> &[Rumour] {
        self.read(knower, Key::Place);
        self.truth.rumours(knower)
    }

    fn sees(&self, actor: ThingId, thing: ThingId) -> bool {
        [actor, thing].into_iter().for_each(|thing| self.read(thing, Key::Place));
        self.truth.sees(actor, thing)
    }
}

impl Shard {
    /// Makes the checks that are due first. Those of one post and instant go together, so that its hours are seen to
    /// before it recruits, and all who are called at once are ranked by suitability.
    pub fn check_norms(&mut self, run: Run, aftermath: &mut Aftermath) {
        let Some(&(now, Check { post, .. })) = self.specialists.timers.first() else { return };
        let (timers, mut actors) = (&mut self.specialists.timers, Things::new());
        while timers.first().is_some_and(|&(time, check)| (time, check.post) == (now, post)) {
            actors.extend(timers.pop_first().map(|(_, check)| check.actor));
        }
        if let Some(whole) = actors.iter().position(|actor| actor.is_none()) {
            actors.remove(whole);
            self.check_post(run, now, post, aftermath);
        }
        for &role in &run.world.rules.specialist(post.specialist).roles {
            let mut candidates = Things::new();
            for &actor in &actors {
                let held = self.present.actors.get(actor).and_then(|member| member.mind.genius.goals.held(role));
                match held.filter(|held| held.membership.site == post.site) {
                    Some(_) => self.check_member(run, now, Check { post, actor }, role),
                    None => candidates.push(actor),
                }
            }
            if !candidates.is_empty() {
                self.recruit(run, now, post, role, &candidates, aftermath);
            }
        }
    }

    fn watch(&mut self, check: Check, (reads, horizon): (Vec<Fact>, Time)) {
        self.specialists.watches.extend(reads.into_iter().map(|fact| (fact, check)));
        self.specialists.timers.extend((horizon != Time::NEVER).then_some((horizon, check)));
    }

    fn check_post(&mut self, run: Run, now: Time, post: Post, aftermath: &mut Aftermath) {
        let (rules, Post { site, .. }) = (&run.world.rules, post);
        let specialist = rules.specialist(post.specialist);
        let is_here = self.present.things.state(site).is_some_and(|state| rules.is_a(state.kind, specialist.kind));
        let mut inquiry = Inquiry::new(self.truth(run, now, ThingId::NONE), None);
        let phase = specialist.during.filter(|_| is_here).map(|window| window.phase(rules.clock(now)));
        inquiry.horizon = phase.map_or(Time::NEVER, |phase| now + phase.changes_in);
        let open = is_here
            && phase.is_none_or(|phase| phase.open)
            && specialist.when.as_ref().is_none_or(|when| inquiry.holds(when, &Bindings::new(site, site)));
        let findings = inquiry.findings();
        let Some(instance) = self.specialists.instances.get_mut(&post) else { return };
        let (was_open, is_woken) = (std::mem::replace(&mut instance.open, open), is_here && instance.wake_at <= now);
        self.watch(Check::whole(post), findings);
        aftermath.freed.extend((open && !was_open).then_some(Fact::new(site, Key::Place)));
        if is_woken {
            self.call_code(run, now, post, Occasion::Woken, aftermath);
        }
        for &role in &specialist.roles {
            if !open {
                let members: Vec<_> = self.specialists.members(role, site).collect();
                members.into_iter().for_each(|(_, member)| self.oust(member, role, now));
                continue;
            }
            let spots = line(&self.truth(run, now, ThingId::NONE), rules.role(role), site);
            self.specialists
                .watches
                .extend(spots.iter().map(|&spot| (Fact::new(spot, Key::Place), Check::whole(post))));
            if rules.role(role).line.is_some() {
                self.tell_standing(run, now, (role, site), Ranks::All, aftermath);
            }
            if rules.role(role).recruit.is_some() {
                self.recruit(run, now, post, role, &self.present.actors.ids(), aftermath);
            }
        }
        if !is_here && specialist.roles.iter().all(|&role| self.specialists.count(role, site) == 0) {
            self.specialists.instances.remove(&post);
        }
    }

    fn check_member(&mut self, run: Run, now: Time, check: Check, role: RoleId) {
        let Some(leave_when) = &run.world.rules.role(role).leave_when else { return };
        let mut inquiry = Inquiry::new(self.truth(run, now, check.actor), None);
        if inquiry.holds(leave_when, &Bindings::new(check.actor, check.post.site)) {
            return self.oust(check.actor, role, now);
        }
        let findings = inquiry.findings();
        self.watch(check, findings);
    }

    /// Whether an actor is of a kind for a role, does not have it anywhere, and meets its `when`.
    pub(super) fn qualifies(&self, truth: &Truth, actor: ThingId, role: RoleId, site: ThingId) -> bool {
        self.may_take(&mut Inquiry::new(*truth, None), actor, role, site)
    }

    fn may_take(&self, inquiry: &mut Inquiry, actor: ThingId, id: RoleId, site: ThingId) -> bool {
        let rules = &inquiry.truth.world.rules;
        let role = rules.role(id);
        let Some(applicant) = self.present.actors.get(actor).filter(|_| rules.is_a(inquiry.kind_of(actor), role.kind))
        else {
            return false;
        };
        inquiry.read(actor, Key::Prop(role.tells.at));
        applicant.mind.genius.goals.held(id).is_none()
            && !rules.kind(inquiry.kind_of(actor)).player
            && role.when.as_ref().is_none_or(|when| inquiry.holds(when, &Bindings::new(actor, site)))
    }

    /// Gives a role to as many of these as are called and have a place, the most suitable first.
    fn recruit(
        &mut self,
        run: Run,
        now: Time,
        post: Post,
        id: RoleId,
        candidates: &[ThingId],
        aftermath: &mut Aftermath,
    ) {
        let (role, site) = (run.world.rules.role(id), post.site);
        let is_open = self.specialists.instances.get(&post).is_some_and(|instance| instance.open);
        let Some(recruit) = role.recruit.as_ref().filter(|_| is_open && self.has_room(run, now, post, id)) else {
            return;
        };
        let mut called = Vec::new();
        for &actor in candidates {
            if self.has_just_left(post, actor, now) {
                continue;
            }
            let (mut inquiry, with) = (Inquiry::new(self.truth(run, now, actor), None), Bindings::new(actor, site));
            let is_called = self.may_take(&mut inquiry, actor, id, site) && inquiry.holds(recruit, &with);
            let mut horizon = inquiry.horizon;
            let suitability = role
                .suitability
                .as_ref()
                .filter(|_| is_called)
                .map_or(f64::from(is_called), |expr| expr.forecast_against(0.0, &inquiry, &with, &mut horizon));
            inquiry.horizon = horizon;
            let findings = inquiry.findings();
            if suitability > 0.0 {
                called.push((suitability, actor))
            } else {
                self.watch(Check { post, actor }, findings)
            }
        }
        let throw = |actor| run.world.atlas.dice(actor, run.seed).with(now.0 as u64).0;
        called.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| throw(a.1).cmp(&throw(b.1))));
        for (_, actor) in called {
            if !self.has_room(run, now, post, id) {
                return;
            }
            if self.take_on(run, now, actor, (id, site), aftermath).is_none() {
                self.specialists.timers.insert((now + RETRY, Check { post, actor }));
            }
        }
    }

    /// Gives an actor a role that it has not asked for. `None` if there is no place for it.
    fn take_on(
        &mut self,
        run: Run,
        now: Time,
        actor: ThingId,
        (role, site): (RoleId, ThingId),
        aftermath: &mut Aftermath,
    ) -> Option<()> {
        let membership = self.offer(run, now, actor, role, site)?;
        let recruit = self.present.actors.get_mut(actor)?;
        recruit.mind.genius.goals.take_role(&run.world.rules, membership, Tenure::Recruited, now);
        self.agenda.nudge(recruit, now);
        self.enrol(run, now, actor, membership, aftermath);
        Some(())
    }

    /// Gives an actor a role at a plot's word, as if it had been recruited. The error says why not.
    pub fn appoint(
        &mut self,
        run: Run,
        now: Time,
        actor: ThingId,
        (role, site): (RoleId, ThingId),
        work: &mut Workspace,
    ) -> Result<(), &'static str> {
        // The specialist may be opening at this very instant.
        while self.specialists.next_time() <= now {
            self.check_norms(run, &mut work.aftermath);
            self.spread(run, now, ThingId::NONE, work);
        }
        let held = self.present.actors.get(actor).ok_or("it is not in that settlement")?.mind.genius.goals.held(role);
        match held {
            Some(held) if held.membership.site == site && !held.dismissed => return Ok(()),
            Some(_) => return Err("it has that role elsewhere, or is leaving it"),
            None if !self.qualifies(&self.truth(run, now, actor), actor, role, site) => {
                return Err("it does not qualify");
            }
            None => {}
        }
        self.take_on(run, now, actor, (role, site), &mut work.aftermath).ok_or("the specialist is shut or full")?;
        self.spread(run, now, ThingId::NONE, work);
        Ok(())
    }

    /// Without room, it watches for the number of places to grow.
    fn has_room(&mut self, run: Run, now: Time, post: Post, role: RoleId) -> bool {
        let inquiry = Inquiry::new(self.truth(run, now, ThingId::NONE), None);
        let mut horizon = Time::NEVER;
        let (has_room, (reads, _)) =
            (has_room(&inquiry.truth, &inquiry, role, post.site, &mut horizon), inquiry.findings());
        if !has_room {
            self.watch(Check::whole(post), (reads, horizon));
        }
        has_room
    }
}
