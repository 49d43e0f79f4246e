//! Scenes: bringing a cast to one place. Each is called when its own journey requires, so that all arrive together.

use loci_rules::plot::{PartIndex, Scene};
use loci_rules::{Duration, Facts, Place, ThingId, Time};

use super::Director;
use crate::events::Development;
use crate::plots::casting::Journey;
use crate::plots::members;
use crate::plots::stage::{PlotView, Stage};
use crate::plots::state::{Gathering, Member};

/// Whoever has less time than this to spare is called with the others, which saves meetings.
const SPARE_TIME_MIN: Duration = Duration(15 * Duration::MINUTE.0);
/// Somebody who walks the wrong way loses spare time a little over twice as fast as the clock runs.
const SPARE_TIME_DECAY_MAX: i64 = 3;

/// A player is waited for, and a thing that is no actor must be brought.
fn comes_when_called(view: &impl PlotView, member: &Member) -> bool {
    member.acts && !view.rules().kind(view.kind_of(member.thing)).player
}

impl<S: Stage> Director<'_, S> {
    pub fn call(&mut self, index: usize, scene: &Scene, site: Option<ThingId>, fresh: Vec<PartIndex>) {
        let (plot, now) = (self.plot, self.now);
        let times =
            site.ok_or_else(|| "its `at` comes to `none`".into()).and_then(|at| self.schedule(index, scene, at));
        let (Some(site), Ok((aim, deadline))) = (site, &times) else {
            return self.misfire(index, site, &fresh, times.err().unwrap_or_default());
        };
        let gathering = Gathering { site, aim: *aim, deadline: *deadline, review_at: now, fresh };
        self.progress().transitions[index].gathering = Some(gathering);
        self.progress().move_tokens(plot, &plot.transitions[index].from, &[], now);
        self.tell(Development::SceneCalled, Some(index), Some(site), (self.roll_call(), None));
    }

    /// When a scene should start, and when it must have.
    fn schedule(&self, index: usize, scene: &Scene, site: ThingId) -> Result<(Time, Time), String> {
        let ((view, _), transition) = (self.view(), &self.plot.transitions[index]);
        let (world, now) = (self.world, self.now);
        let (mut aim, deadline) = (now, now + scene.within);
        for &part in &transition.cast {
            for member in &self.plots[self.id].parts[part].members {
                if !comes_when_called(&view, member) {
                    continue;
                }
                let who = || format!("{} ({})", world.atlas.name(member.thing), self.plot.parts[part].name);
                let kind = world.rules.kind(view.kind_of(member.thing));
                if world.rules.repertoire.summons.is_none_or(|(scene_at, _)| kind.prop(scene_at).is_none()) {
                    return Err(format!("{} has no prop `scene_at` to be called by", who()));
                }
                match Journey::of(&view, member.thing, site) {
                    None => return Err(format!("{} has no way to {}", who(), world.atlas.name(site))),
                    Some(Journey { least, .. }) if least > scene.within => {
                        let least = Duration(least.0 - least.0 % Duration::SECOND.0);
                        return Err(format!("{} is at least {least} away, and has only {}", who(), scene.within));
                    }
                    Some(Journey { allowed, .. }) => aim = aim.max(deadline.min(now + allowed)),
                }
            }
        }
        let Some(hours) = transition.during else { return Ok((aim, deadline)) };
        let phase = |time| hours.phase(world.rules.clock(time));
        let aim = if phase(aim).open { aim } else { aim + phase(aim).changes_in };
        if aim > deadline {
            return Err(format!("its hours do not come within {} with the cast there", scene.within));
        }
        let closes = aim + phase(aim).changes_in;
        Ok((aim, if phase(closes).open { deadline } else { deadline.min(closes) }))
    }

    pub fn call_those_due(&mut self, index: usize) {
        let Some(Gathering { site, aim, .. }) = self.progress().transitions[index].gathering else { return };
        let (now, mut review_at) = (self.now, Time::NEVER);
        for &part in &self.plot.transitions[index].cast {
            for nth in 0..self.progress().parts[part].members.len() {
                let ((view, _), casting) = (self.view(), &self.plots[self.id].parts[part]);
                let member = &casting.members[nth];
                if !casting.is_engaged || member.is_called || !comes_when_called(&view, member) {
                    continue;
                }
                let actor = member.thing;
                let spare = Journey::of(&view, actor, site).map_or(Duration::ZERO, |way| aim - (now + way.allowed));
                drop(view);
                if spare >= SPARE_TIME_MIN {
                    review_at = review_at.min(now + Duration(spare.0 / SPARE_TIME_DECAY_MAX));
                } else {
                    self.summon(part, nth, site);
                }
            }
        }
        self.progress().transitions[index].gathering.iter_mut().for_each(|gathering| gathering.review_at = review_at);
    }

    fn summon(&mut self, part: PartIndex, nth: usize, site: ThingId) {
        let member = &mut self.progress().parts[part].members[nth];
        let actor = member.thing;
        if !std::mem::replace(&mut member.is_called, true) {
            members::summon(self.stage, actor, Some(site));
        }
    }

    pub fn start(&mut self, index: usize) {
        let transition = &self.plot.transitions[index];
        let Some(Gathering { site, fresh, .. }) = self.progress().transitions[index].gathering.clone() else { return };
        let lasts = transition.scene.as_ref().map_or(Duration::ZERO, |scene| scene.lasts);
        for &part in &transition.cast {
            if lasts == Duration::ZERO || !self.progress().parts[part].is_engaged {
                self.dismiss(part);
                continue;
            }
            self.progress().parts[part].stays_until = Some(self.now + lasts);
            // Some may have happened to be there before they were called.
            for nth in 0..self.progress().parts[part].members.len() {
                if comes_when_called(&self.view().0, &self.plots[self.id].parts[part].members[nth]) {
                    self.summon(part, nth, site);
                }
            }
        }
        self.fire(index, Some(site), &fresh);
    }

    /// It starts without the absent, if each part has its least.
    pub fn reach_deadline(&mut self, index: usize) {
        let Some(Gathering { site, fresh, .. }) = self.progress().transitions[index].gathering.clone() else { return };
        let (cast, (view, _)) = (&self.plot.transitions[index].cast, self.view());
        let mut absent = Vec::new();
        for &part in cast {
            let members = &self.plots[self.id].parts[part].members;
            let missing: Vec<_> = members.iter().map(|one| one.thing).filter(|&one| !view.has(site, one)).collect();
            if let Some(&thing) =
                missing.first().filter(|_| members.len() - missing.len() < self.plot.parts[part].least)
            {
                let (name, part) = (self.world.atlas.name(thing), &self.plot.parts[part].name);
                let why = format!("{name} ({part}) has not come in time, and {}", self.excuse(thing));
                drop(view);
                return self.misfire(index, Some(site), &fresh, why);
            }
            absent.extend(missing);
        }
        drop(view);
        cast.iter().for_each(|&part| self.drop_out(part, |member| absent.contains(&member)));
        self.start(index);
    }

    /// What keeps one of the cast away.
    fn excuse(&self, thing: ThingId) -> String {
        let ((view, _), world) = (self.view(), self.world);
        let (actor, summons) = (view.actor(thing), world.rules.repertoire.summons.map(|(_, goal)| goal));
        let mut blocked = actor.into_iter().flat_map(|actor| actor.mind.status().blocked(self.now));
        let blockage = blocked.find(|it| Some(it.goal) == summons && it.waits);
        let holder = match view.place(thing) {
            Place::In(holder) => Some(holder),
            Place::At(at) => Some(world.atlas.area_at(view.reached(thing).unwrap_or(at))),
            Place::Unknown | Place::Gone => None,
        };
        match (blockage, view.road_of(thing).map(|(end, _)| world.atlas.area_at(end)), holder) {
            _ if actor.is_some_and(|actor| actor.is_suspended()) => "is held by the host".into(),
            (_, Some(area), _) => format!("is on the road to {}", world.atlas.name(area)),
            (Some(blockage), ..) => format!("is blocked: {}", blockage.why.describe(world)),
            (.., Some(holder)) => format!("is in {}", world.atlas.name(holder)),
            _ => "is nowhere".into(),
        }
    }

    pub fn call_off_scenes(&mut self, why: &str) {
        for scene in 0..self.plot.transitions.len() {
            if let Some(gathering) = self.progress().transitions[scene].gathering.take() {
                let report = (self.roll_call(), Some(why.into()));
                self.tell(Development::SceneFailed, Some(scene), Some(gathering.site), report);
            }
        }
    }

    /// They may leave the scene, and keep their part.
    pub fn dismiss(&mut self, part: PartIndex) {
        let casting = &mut self.progress().parts[part];
        casting.stays_until = None;
        let called =
            casting.members.iter_mut().filter_map(|one| std::mem::take(&mut one.is_called).then_some(one.thing));
        called.collect::<Vec<_>>().into_iter().for_each(|actor| members::summon(self.stage, actor, None));
    }
}
