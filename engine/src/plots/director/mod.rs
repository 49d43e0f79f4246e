//! Carrying out a meeting: firing transitions, failing plots, and letting their casts go.

mod failures;
mod instances;
mod scenes;

use loci_lod::Blueprint;
use loci_rules::plot::{InstanceId, PartIndex, Plot, Transition};
use loci_rules::{Change, Changes, Dice, Facts, Geography, SettlementId, ThingId, Time};

use super::casting::{CastSearch, Casting};
use super::names::PartNames;
use super::outlook::{PlotStep, dice_of};
use super::reach::acts_within;
use super::stage::{Bounds, PlotView, Stage};
use super::state::{Member, PlotState, TransitionState};
use super::{Plots, members};
use crate::events::{Development, EventKind, PlotReport};

/// Acts for one instance.
pub struct Director<'a, S> {
    pub stage: &'a mut S,
    pub plots: &'a mut Plots,
    pub id: InstanceId,
    pub plot: &'a Plot,
    pub world: &'a Blueprint,
    pub now: Time,
}

/// What comes of a transition that is ready.
enum Prospect {
    /// Its event is not for it.
    PassedOver,
    /// It would open one instance too many.
    TurnedAway,
    /// It reaches beyond the stage.
    Beyond,
    Cast(Casting),
}

impl<S: Stage> Director<'_, S> {
    pub fn progress(&mut self) -> &mut PlotState {
        // What has been emitted so far must find the tokens where they were then.
        self.stage.take_cues(self.plots, ThingId::NONE);
        &mut self.plots[self.id]
    }

    fn bounds(&self) -> Bounds {
        Bounds::of(self.world, self.id, &self.plots[self.id])
    }

    pub fn view(&self) -> (S::View<'_>, PartNames<'_>) {
        (self.stage.view(self.bounds()), PartNames::of(&self.plots[self.id]))
    }

    pub fn take(&mut self, step: PlotStep) {
        match step {
            PlotStep::Match => {
                let (plot, now) = (self.plot, self.now);
                self.progress().start(plot, now);
            }
            PlotStep::Unmatch => self.unmatch(),
            PlotStep::Abandon => self.abandon(),
            PlotStep::Fail(why) => self.fail(None, why),
            PlotStep::Lose(part, _, why)
                if self.progress().parts[part].members.len() <= self.plot.parts[part].least =>
            {
                self.fail(None, why)
            }
            PlotStep::Lose(part, thing, _) => self.drop_out(part, |member| member == thing),
            PlotStep::KeepAwake(settlement) => self.stage.keep_awake(settlement),
            PlotStep::Dismiss(part) => self.dismiss(part),
            PlotStep::Begin(transition) => self.begin(transition),
            PlotStep::CallThoseDue(scene) => self.call_those_due(scene),
            PlotStep::Start(scene) | PlotStep::ReachDeadline(scene) if self.reaches_beyond(scene) => {
                self.stage.hand_up(self.plots, self.id.standing())
            }
            PlotStep::Start(scene) => self.start(scene),
            PlotStep::ReachDeadline(scene) => self.reach_deadline(scene),
            PlotStep::StopGoingRound(transition) => {
                // It gets no token in `failed`, from which it could start going round again.
                self.stop(Some(transition), "its transitions go round in no time; give one of them an `after`".into());
                self.progress().transitions.iter_mut().for_each(|standing| standing.cues.clear());
            }
            PlotStep::End => self.end(),
        }
    }

    /// Those of a transition's next firing.
    fn dice(&self, index: usize) -> Dice {
        let (own, seed) = (&self.plots[self.id], self.stage.cx().seed);
        if self.plot.transitions[index].opens.is_none() || self.id.serial > 0 {
            return dice_of(self.world, self.id, index, &own.transitions[index], seed);
        }
        let next = InstanceId { serial: own.opened.saturating_add(1), ..self.id };
        dice_of(self.world, next, index, &TransitionState::default(), seed)
    }

    fn reaches_beyond(&self, index: usize) -> bool {
        let (view, cast) = self.view();
        self.stage
            .confines()
            .is_some_and(|here| !acts_within(&view, &self.plot.transitions[index], (cast, self.dice(index)), here))
    }

    fn begin(&mut self, index: usize) {
        let (transition, prospect) = (&self.plot.transitions[index], self.prospect(index));
        match prospect {
            Prospect::Beyond => return self.stage.hand_up(self.plots, self.id.standing()),
            // Waking moves people on, so all must be looked at again.
            Prospect::Cast(_) if self.stage.wakes_for(transition) => return,
            _ => self.progress().transitions[index].cues.pop_front(),
        };
        match prospect {
            Prospect::Cast(casting) if transition.opens.is_some() => self.open(index, casting),
            Prospect::Cast(casting) => self.carry_out(index, casting),
            Prospect::TurnedAway => self.turn_away(),
            Prospect::PassedOver | Prospect::Beyond => {}
        }
    }

    fn prospect(&self, index: usize) -> Prospect {
        let (transition, own, (view, _)) = (&self.plot.transitions[index], &self.plots[self.id], self.view());
        let (standing, unopened) = (&own.transitions[index], transition.opens.map(|_| self.unopened()));
        let mut search = CastSearch::new(&view, self.plots, (self.id, index), unopened.as_ref().unwrap_or(own));
        let prospect = if standing.cues.front().is_some_and(|cue| !search.answers(cue)) {
            Prospect::PassedOver
        } else if transition.opens.is_some_and(|most| self.plots.open_in(self.id) >= most) {
            Prospect::TurnedAway
        } else {
            Prospect::Cast(search.finish(self.dice(index)))
        };
        let is_beyond = |here| match &prospect {
            Prospect::Cast(Casting { parts, values, failure: None, .. }) => {
                !acts_within(&view, transition, (PartNames::new(parts, values), self.dice(index)), here)
            }
            _ => view.has_strayed(),
        };
        if self.stage.confines().is_some_and(is_beyond) { Prospect::Beyond } else { prospect }
    }

    fn carry_out(&mut self, index: usize, Casting { parts, values, fresh, site, failure }: Casting) {
        self.progress().values = values;
        if let Some(why) = failure {
            return self.misfire(index, site, &[], why);
        }
        self.progress().parts = parts;
        fresh.iter().for_each(|&part| self.engage(part));
        match &self.plot.transitions[index].scene {
            Some(scene) => self.call(index, scene, site, fresh),
            None => self.fire(index, None, &fresh),
        }
    }

    /// Brings those who have just been cast to life, if they are dormant or folded.
    fn engage(&mut self, part: PartIndex) {
        let world = self.world;
        for nth in 0..self.progress().parts[part].members.len() {
            let thing = self.progress().parts[part].members[nth].thing;
            let settlement = self.view().0.settlement_of(thing);
            self.stage.wake(settlement);
            if world.rules.kind(world.atlas.kind_of(thing)).folds {
                self.stage.keep(thing);
            }
            let essential = world.rules.repertoire.essential.filter(|_| self.plot.parts[part].essential);
            let shield = essential.filter(|&prop| self.view().0.prop(thing, prop).value == 0.0);
            shield.into_iter().for_each(|prop| self.stage.apply_one(Change::Set { owner: thing, prop, value: 1.0 }));
            let member = Member { is_shielded: shield.is_some(), ..Member::new(thing, self.view().0.is_actor(thing)) };
            self.progress().parts[part].members[nth] = member;
        }
    }

    /// `fresh` are the parts that were cast for it.
    pub fn fire(&mut self, index: usize, site: Option<ThingId>, fresh: &[PartIndex]) {
        let (transition, now) = (&self.plot.transitions[index], self.now);
        let cast = self.roll_call();
        let changes = self.hand_out_roles(transition).and_then(|()| {
            transition.release.iter().for_each(|&part| self.release(part, false));
            self.work_out(index)
        });
        let changes = match changes {
            Ok(changes) => changes,
            Err(why) if self.is_short_of_room(index) => return self.put_off(index, site, fresh, why),
            Err(why) => return self.misfire(index, site, fresh, why),
        };
        let [pins, unpins] = [&transition.pin, &transition.unpin].map(|lines| {
            let (view, cast) = self.view();
            lines.iter().filter_map(|line| cast.area(line, &view)).collect::<Vec<_>>()
        });
        if site.is_some() {
            self.tell(Development::SceneStarted, Some(index), site, (cast.clone(), None));
        }
        self.tell(Development::Fired, Some(index), site, (cast, None));
        self.conclude(index, &transition.to);
        self.progress().transitions[index].note_firing(now);
        self.note_goals(&changes);
        let origin = self.origin();
        self.stage.apply_all(changes);
        self.stage.take_cues(self.plots, origin);
        self.write_out_the_lost();
        self.move_pins(&pins, &unpins);
    }

    /// The area in which what it emits happens. `NONE` without a site.
    fn origin(&self) -> ThingId {
        let (atlas, site) = (&self.world.atlas, self.id.site);
        if site.is_none() || atlas.is_area(site) {
            return site;
        }
        let (view, _) = self.view();
        view.location(site).map_or(ThingId::new(self.plots[self.id].settlement, 0), |at| atlas.area_at(at))
    }

    fn hand_out_roles(&mut self, transition: &Transition) -> Result<(), String> {
        let world = self.world;
        for joining in &transition.join {
            let (role, (view, cast)) = (&world.rules.role(joining.role).name, self.view());
            let site =
                cast.thing(&joining.site, &view).ok_or_else(|| format!("the site of `{role}` comes to `none`"))?;
            let settlement = view.settlement_of(site);
            drop(view);
            self.stage.wake(settlement);
            for nth in 0..self.progress().parts[joining.part].members.len() {
                let actor = self.progress().parts[joining.part].members[nth].thing;
                let post = (joining.role, site);
                self.stage.appoint(actor, post).map_err(|cause| {
                    format!("{} cannot be a {role} at {}: {cause}", world.atlas.name(actor), world.atlas.name(site))
                })?;
                let roles = &mut self.progress().parts[joining.part].members[nth].roles;
                roles.extend(Some(post).filter(|post| !roles.contains(post)));
            }
        }
        Ok(())
    }

    fn work_out(&mut self, index: usize) -> Result<Changes, String> {
        let effects = PartNames::of(&self.plots[self.id]).effects(&self.plot.transitions[index].then, self.dice(index));
        self.stage.prepare(&effects).map_err(|cause| format!("an effect cannot apply: {cause}"))
    }

    fn note_goals(&mut self, changes: &[Change]) {
        for change in changes {
            let Change::Goal { actor, goal, posts } = *change else { continue };
            let engaged = self.progress().parts.iter_mut().filter(|casting| casting.is_engaged);
            for member in engaged.flat_map(|casting| &mut casting.members).filter(|member| member.thing == actor) {
                member.goals.retain(|&other| other != goal);
                member.goals.extend(posts.then_some(goal));
            }
        }
    }

    /// A death that the plot itself has brought about is no failure. Any other would have been seen to before it fired.
    fn write_out_the_lost(&mut self) {
        for part in 0..self.plot.parts.len() {
            let ((view, _), casting) = (self.view(), &self.plots[self.id].parts[part]);
            if !casting.is_engaged {
                continue;
            }
            let is_lost = |one: &&Member| view.state(one.thing).is_none() || one.acts && !view.is_actor(one.thing);
            let lost: Vec<_> = casting.members.iter().filter(is_lost).map(|member| member.thing).collect();
            drop(view);
            match lost.len() == casting.members.len() {
                true => self.release(part, false),
                false => self.drop_out(part, |member| lost.contains(&member)),
            }
        }
    }

    fn move_pins(&mut self, pins: &[ThingId], unpins: &[ThingId]) {
        let own = &mut self.progress().pins;
        let lifted: Vec<_> = own.extract_if(.., |area| unpins.contains(area)).collect();
        let kept = own.len();
        pins.iter().for_each(|area| own.extend(Some(area).filter(|area| !own.contains(area))));
        let added = own[kept..].to_vec();
        if !lifted.is_empty() || !added.is_empty() {
            self.stage.move_pins(&lifted, &added);
        }
    }

    /// Moves a transition's tokens on. A scene has taken its own when it was called.
    fn conclude(&mut self, index: usize, to: &[usize]) {
        let (plot, now) = (self.plot, self.now);
        let standing = &mut self.progress().transitions[index];
        let from = if standing.gathering.take().is_some() { &[][..] } else { &plot.transitions[index].from };
        (standing.enabled, standing.not_before) = (None, None);
        self.progress().move_tokens(plot, from, to, now);
    }

    fn release_all(&mut self, drops_goals: bool) {
        (0..self.plot.parts.len()).for_each(|part| self.release(part, drops_goals));
        let pins = self.progress().pins.clone();
        self.move_pins(&[], &pins);
    }

    fn release(&mut self, part: PartIndex, drops_goals: bool) {
        let casting = &mut self.progress().parts[part];
        (casting.is_engaged, casting.stays_until) = (false, None);
        let plain = casting.members.iter().map(|member| Member::new(member.thing, member.acts)).collect();
        for member in std::mem::replace(&mut casting.members, plain) {
            members::let_go(self.stage, &member, drops_goals);
        }
    }

    /// The rest of the part go on without these.
    pub fn drop_out(&mut self, part: PartIndex, is_out: impl Fn(ThingId) -> bool) {
        let members = &mut self.progress().parts[part].members;
        for member in members.extract_if(.., |member| is_out(member.thing)).collect::<Vec<_>>() {
            members::let_go(self.stage, &member, true);
        }
    }

    /// Its site comes first.
    pub fn roll_call(&self) -> Vec<(PartIndex, ThingId)> {
        let cast = self.plots[self.id].engaged().filter(|&(part, _)| !self.plot.is_site(part));
        let site = self.plot.each.iter().map(|sites| (sites.part, self.id.site));
        site.chain(cast.map(|(part, member)| (part, member.thing))).collect()
    }

    /// It counts as happening at the scene, or else where the first of the cast is.
    pub fn tell(
        &mut self,
        development: Development,
        transition: Option<usize>,
        site: Option<ThingId>,
        (cast, why): (Vec<(PartIndex, ThingId)>, Option<String>),
    ) {
        let near = site.or(cast.first().map(|&(_, thing)| thing));
        let settlement = near.map_or(SettlementId(0), |thing| self.view().0.settlement_of(thing));
        let report =
            PlotReport { development, plot: self.id.plot, serial: self.id.serial, transition, site, cast, why };
        self.stage.announce(settlement, EventKind::Plot(Box::new(report)));
    }
}
