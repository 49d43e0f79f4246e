//! Companies: the actors who do one round of an activity together. One gathers at a site, starts as one, and goes on
//! for as long as enough of it is left.

use std::collections::BTreeMap;

use loci_genii::genius::frame::{Frame, Means, Signal};
use loci_rules::expr::number;
use loci_rules::{ActivityId, Bindings, Expr, ThingId, Time};

use crate::shard::{Run, Shard};

#[derive(Clone, Debug)]
pub struct Company {
    pub activity: ActivityId,
    pub site: ThingId,
    /// In the order in which they came. The first is the lead.
    pub members: Vec<ThingId>,
    /// Once it has started, how many more may drop out before it falls apart.
    pub spare: Option<u32>,
}

#[derive(Clone, Debug, Default)]
pub struct Companies {
    pub all: BTreeMap<u32, Company>,
    pub serial: u32,
    /// Those that have not started. It follows from the rest, and is never saved.
    gathering: BTreeMap<(ThingId, ActivityId), u32>,
}

impl Companies {
    pub fn insert(&mut self, id: u32, company: Company) {
        self.gathering.extend(company.spare.is_none().then_some(((company.site, company.activity), id)));
        self.all.insert(id, company);
    }

    fn remove(&mut self, id: u32) -> Option<Company> {
        let company = self.all.remove(&id)?;
        if company.spare.is_none() {
            self.gathering.remove(&(company.site, company.activity));
        }
        Some(company)
    }
}

impl Shard {
    fn frame_in(&mut self, company: u32, member: ThingId) -> Option<&mut Frame> {
        self.present
            .actors
            .get_mut(member)?
            .mind
            .genius
            .stack
            .frames
            .iter_mut()
            .find(|frame| frame.company == Some(company))
    }

    fn signal(&mut self, company: u32, member: ThingId, signal: Signal, now: Time) {
        if let Some(frame) = self.frame_in(company, member).filter(|frame| !matches!(frame.signal, Signal::Ousted(_))) {
            frame.signal = signal;
        }
        self.present.actors.get_mut(member).into_iter().for_each(|actor| self.agenda.nudge(actor, now));
    }

    /// The least and the most that a company may have.
    fn bounds(&self, run: Run, now: Time, company: &Company) -> [usize; 2] {
        let Some(casting) = &run.world.rules.activity(company.activity).casting else { return [1, 1] };
        let (truth, with) = (self.truth(run, now, ThingId::NONE), Bindings::new(company.site, company.site));
        let [least, most] = [&casting.least, &casting.most]
            .map(|bound: &Expr| number::floor(bound.value(&truth, &with)).max(1) as usize);
        [least, most.max(least)]
    }

    /// Adds an actor to those who are gathering for its top frame.
    pub fn gather(&mut self, run: Run, now: Time, actor: ThingId) {
        let here = self.present.things.location(actor).map_or(ThingId::NONE, |at| run.world.atlas.area_at(at));
        let Some(frame) =
            self.present.actors.get_mut(actor).and_then(|actor| actor.mind.genius.stack.frames.last_mut())
        else {
            return;
        };
        let (Means::Activity(activity), site) = (frame.means, frame.cast[0].some().unwrap_or(here)) else { return };
        let id = self.companies.gathering.get(&(site, activity)).copied().unwrap_or_else(|| {
            self.companies.serial = self.companies.serial.wrapping_add(1);
            self.companies.serial
        });
        frame.company = Some(id);
        let mut company =
            self.companies.remove(id).unwrap_or(Company { activity, site, members: Vec::new(), spare: None });
        company.members.push(actor);
        let ([least, most], count) = (self.bounds(run, now, &company), company.members.len());
        self.companies.insert(id, company);
        if count >= most {
            self.begin(run, now, actor, id);
        } else if count >= least
            && let Some(casting) = &run.world.rules.activity(activity).casting
        {
            self.frame_in(id, actor)
                .into_iter()
                .for_each(|frame| frame.wait_ends = frame.wait_ends.min(Some(now + casting.linger)));
            self.signal(id, actor, Signal::Asked, now);
        }
    }

    /// Starts a company, for a member that will wait no longer. With too few, it does not start.
    pub fn begin(&mut self, run: Run, now: Time, asker: ThingId, id: u32) {
        let Some(mut company) = self.companies.remove(id) else { return self.signal(id, asker, Signal::Denied, now) };
        let [least, _] = self.bounds(run, now, &company);
        company.spare = company.members.len().checked_sub(least).map(|spare| spare as u32);
        let (members, starts) = (company.members.clone(), company.spare.is_some());
        self.companies.insert(id, company);
        if !starts {
            return self.disappoint(run, now, asker, id);
        }
        let round =
            self.frame_in(id, members[0]).map_or(0, |frame| u64::from(frame.instance) << 32 | u64::from(frame.round));
        let luck = run.world.atlas.dice(members[0], run.seed).with(round);
        for &member in &members {
            self.frame_in(id, member).into_iter().for_each(|frame| frame.luck = Some(luck));
            self.signal(id, member, Signal::Granted, now);
        }
        self.pair_off(id, &members);
    }

    /// A member that was only lingering when others left has the rest of its patience. Any other gives up.
    fn disappoint(&mut self, run: Run, now: Time, member: ThingId, id: u32) {
        let Some(frame) = self.frame_in(id, member) else { return };
        let patience = frame.activity(&run.world.rules).and_then(|activity| Some(activity.casting.as_ref()?.patience));
        frame.wait_ends = frame.wait_ends.max(patience.map(|patience| frame.round_began + patience));
        let signal = if frame.wait_ends > Some(now) { Signal::Asked } else { Signal::Denied };
        self.signal(id, member, signal, now);
    }

    /// Each has the next for its partner.
    fn pair_off(&mut self, id: u32, members: &[ThingId]) {
        for (&member, &partner) in members.iter().zip(members.iter().cycle().skip(1)) {
            self.frame_in(id, member)
                .into_iter()
                .for_each(|frame| frame.cast[1..3].copy_from_slice(&[partner, members[0]]));
        }
    }

    /// Lets a company go on if all of it has come to a `meet`.
    pub fn meet(&mut self, now: Time, id: u32) {
        let Some(company) = self.companies.all.get_mut(&id).filter(|company| company.spare.is_some()) else { return };
        let members = std::mem::take(&mut company.members);
        // Those who come at one instant do so in order, so the last is the likeliest to be missing.
        let all_met = members
            .iter()
            .rev()
            .all(|&member| self.frame_in(id, member).is_some_and(|frame| frame.signal == Signal::Asked));
        members.iter().take_while(|_| all_met).for_each(|&member| self.signal(id, member, Signal::Granted, now));
        self.companies.all.entry(id).and_modify(|company| company.members = members);
    }

    /// `breaks` says that the member has not finished its round.
    pub fn quit(&mut self, now: Time, member: ThingId, id: u32, breaks: bool) {
        let Some(mut company) = self.companies.remove(id) else { return };
        company.members.retain(|&other| other != member);
        let members = company.members.clone();
        if breaks && company.spare == Some(0) {
            return members.into_iter().for_each(|other| self.signal(id, other, Signal::Denied, now));
        }
        if breaks && let Some(spare) = &mut company.spare {
            *spare -= 1;
            self.pair_off(id, &members);
        }
        if !members.is_empty() {
            self.companies.insert(id, company);
            self.meet(now, id);
        }
    }
}
