//! Carrying out a meeting: firing transitions, failing plots, and letting their casts go.

mod scenes;

use loci_rules::plot::{PartIndex, Plot, Transition};
use loci_rules::{Change, Changes, Duration, Effect, Facts, Geography, SettlementId, ThingId};

use super::casting::CastSearch;
use super::outlook::{PlotStep, dice_of};
use super::state::{Member, PlotState};
use super::view::{PartNames, PlotView};
use super::{Plots, members};
use crate::commands::{host_effects, routing};
use crate::events::{Development, EventKind, PlotReport};
use crate::realm::Realm;
use crate::shard::Depth;

/// Acts for one plot.
pub struct Director<'a> {
    pub realm: &'a mut Realm,
    pub plots: &'a mut Plots,
    pub index: usize,
    pub plot: &'a Plot,
}

impl Director<'_> {
    pub fn progress(&mut self) -> &mut PlotState {
        // What has been emitted so far must find the tokens where they were then.
        self.plots.take_cues(self.realm);
        &mut self.plots.all[self.index]
    }

    pub fn view(&self) -> (PlotView<'_>, PartNames<'_>) {
        (PlotView::new(self.realm), PartNames::of(&self.plots.all[self.index].parts))
    }

    pub fn take(&mut self, step: PlotStep) {
        match step {
            PlotStep::Fail(why) => self.fail(None, why),
            PlotStep::Lose(part, _, why)
                if self.progress().parts[part].members.len() <= self.plot.parts[part].least =>
            {
                self.fail(None, why)
            }
            PlotStep::Lose(part, thing, _) => self.drop_out(part, |member| member == thing),
            PlotStep::KeepAwake(settlement) => {
                let tomorrow = (self.realm.now + Duration(1)).round_up(Duration::DAY);
                self.realm.catch_up(settlement, Depth::Awake);
                self.realm.with_shard(settlement, |shard, _, _| {
                    shard.rest.dormancy_at = shard.rest.dormancy_at.max(tomorrow)
                });
            }
            PlotStep::Dismiss(part) => self.dismiss(part),
            PlotStep::Begin(transition) => self.begin(transition),
            PlotStep::CallThoseDue(scene) => self.call_those_due(scene),
            PlotStep::Start(scene) => self.start(scene),
            PlotStep::ReachDeadline(scene) => self.reach_deadline(scene),
            PlotStep::End => self.release_all(false),
        }
    }

    /// It gets no token in `failed`, from which it could start going round again.
    pub fn stop_going_round(&mut self, step: &PlotStep) {
        let transition = if let PlotStep::Begin(index) | PlotStep::Start(index) = *step { Some(index) } else { None };
        self.stop(transition, "its transitions go round in no time; give one of them an `after`".into());
    }

    fn begin(&mut self, index: usize) {
        let (plot, transition, seed) = (self.plot, &self.plot.transitions[index], self.realm.seed);
        let standing = &mut self.progress().transitions[index];
        let (cue, dice) = (standing.cues.pop_front(), dice_of(plot, transition, standing, seed));
        let mut casting = CastSearch::new(self.realm, self.plots, self.index, index);
        if cue.is_some_and(|cue| !casting.answers(&cue)) {
            return;
        }
        let filled = casting.fill(dice);
        let (site, CastSearch { parts, fresh, .. }) = (casting.site(), casting);
        if let Err(why) = filled {
            return self.misfire(index, site, &[], why);
        }
        self.progress().parts = parts;
        fresh.iter().for_each(|&part| self.engage(part));
        match &transition.scene {
            Some(scene) => self.call(index, scene, site, fresh),
            None => self.fire(index, None, &fresh),
        }
    }

    /// Brings those who have just been cast to life, if they are dormant or folded.
    fn engage(&mut self, part: PartIndex) {
        let world = self.realm.world.clone();
        for nth in 0..self.progress().parts[part].members.len() {
            let thing = self.progress().parts[part].members[nth].thing;
            self.realm.catch_up(self.realm.settlement_of(thing), Depth::Awake);
            if world.rules.kind(world.atlas.kind_of(thing)).folds {
                self.realm.keep(thing);
            }
            let essential = world.rules.repertoire.essential.filter(|_| self.plot.parts[part].essential);
            let shield = essential.filter(|&prop| self.realm.prop(thing, prop).value == 0.0);
            shield.into_iter().for_each(|prop| members::set_prop(self.realm, thing, prop, 1.0));
            let member = Member { is_shielded: shield.is_some(), ..Member::new(thing, self.realm.is_actor(thing)) };
            self.progress().parts[part].members[nth] = member;
        }
    }

    /// `fresh` are the parts that were cast for it.
    pub fn fire(&mut self, index: usize, site: Option<ThingId>, fresh: &[PartIndex]) {
        let (transition, now) = (&self.plot.transitions[index], self.realm.now);
        let cast = self.roll_call();
        let changes = self.hand_out_roles(transition).and_then(|()| {
            transition.release.iter().for_each(|&part| self.release(part, false));
            self.work_out(transition)
        });
        let changes = match changes {
            Ok(changes) => changes,
            Err(why) => return self.misfire(index, site, fresh, why),
        };
        let [pins, unpins] = [&transition.pin, &transition.unpin].map(|lines| {
            let (view, cast) = self.view();
            lines.iter().filter_map(|line| view.area(line, cast)).collect::<Vec<_>>()
        });
        if site.is_some() {
            self.tell(Development::SceneStarted, Some(index), site, (cast.clone(), None));
        }
        self.tell(Development::Fired, Some(index), site, (cast, None));
        self.conclude(index, &transition.to);
        let standing = &mut self.progress().transitions[index];
        (standing.firings, standing.last_fired) = (standing.firings.wrapping_add(1), Some(now));
        self.note_goals(&changes);
        routing::apply_all(self.realm, changes);
        self.write_out_the_lost();
        self.move_pins(&pins, &unpins);
    }

    fn hand_out_roles(&mut self, transition: &Transition) -> Result<(), String> {
        let world = self.realm.world.clone();
        for joining in &transition.join {
            let (role, (view, cast)) = (&world.rules.role(joining.role).name, self.view());
            let site =
                view.thing(&joining.site, cast).ok_or_else(|| format!("the site of `{role}` comes to `none`"))?;
            let settlement = self.realm.settlement_of(site);
            self.realm.catch_up(settlement, Depth::Awake);
            for nth in 0..self.progress().parts[joining.part].members.len() {
                let actor = self.progress().parts[joining.part].members[nth].thing;
                let post = (joining.role, site);
                self.realm.with_shard(settlement, |shard, cx, work| shard.appoint(cx, actor, post, work)).map_err(
                    |cause| {
                        format!("{} cannot be a {role} at {}: {cause}", world.atlas.name(actor), world.atlas.name(site))
                    },
                )?;
                let roles = &mut self.progress().parts[joining.part].members[nth].roles;
                roles.extend(Some(post).filter(|post| !roles.contains(post)));
            }
        }
        Ok(())
    }

    /// An effect that names a part with several members is one effect for each of them.
    fn work_out(&mut self, transition: &Transition) -> Result<Changes, String> {
        let (_, cast) = self.view();
        let mut effects: Vec<(&Effect, _)> = Vec::new();
        for line in &transition.then {
            effects
                .extend(cast.bindings(line).into_iter().flat_map(|with| line.rule.iter().map(move |one| (one, with))));
        }
        host_effects::prepare(self.realm, &effects).map_err(|cause| format!("an effect cannot apply: {cause}"))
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
            let (realm, casting) = (&*self.realm, &self.plots.all[self.index].parts[part]);
            let is_lost = |one: &&Member| realm.state(one.thing).is_none() || one.acts && !realm.is_actor(one.thing);
            let lost: Vec<_> = casting.members.iter().filter(is_lost).map(|member| member.thing).collect();
            match lost.len() {
                _ if !casting.is_engaged => {}
                all if all == casting.members.len() => self.release(part, false),
                _ => self.drop_out(part, |member| lost.contains(&member)),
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
            self.realm.move_membrane(|membrane, atlas| {
                lifted.into_iter().for_each(|area| membrane.unpin(atlas, area));
                added.into_iter().for_each(|area| membrane.pin(atlas, area));
            });
        }
    }

    /// Moves a transition's tokens on. A scene has taken its own when it was called.
    fn conclude(&mut self, index: usize, to: &[usize]) {
        let (plot, now) = (self.plot, self.realm.now);
        let standing = &mut self.progress().transitions[index];
        let from = if standing.gathering.take().is_some() { &[][..] } else { &plot.transitions[index].from };
        standing.enabled = None;
        self.progress().move_tokens(plot, from, to, now);
    }

    /// A transition that cannot be carried out takes its `else`, or the whole plot down with it.
    pub fn misfire(&mut self, index: usize, site: Option<ThingId>, fresh: &[PartIndex], why: String) {
        let (transition, cast) = (&self.plot.transitions[index], self.roll_call());
        if transition.scene.is_some() || transition.otherwise.is_some() {
            self.tell(Development::SceneFailed, Some(index), site, (cast, Some(why.clone())));
        }
        let was_called = self.progress().transitions[index].gathering.is_some();
        self.conclude(index, transition.otherwise.as_deref().unwrap_or_default());
        match transition.otherwise {
            Some(_) => {
                transition.cast.iter().filter(|_| was_called).for_each(|&part| self.dismiss(part));
                fresh.iter().for_each(|&part| self.release(part, true));
            }
            // A failure in handling a failure is the end, or it would be handled for ever.
            None if transition.from.contains(&self.plot.failed) => self.stop(Some(index), why),
            None => self.fail(Some(index), why),
        }
    }

    fn fail(&mut self, transition: Option<usize>, why: String) {
        let (plot, now) = (self.plot, self.realm.now);
        self.stop(transition, why);
        self.progress().move_tokens(plot, &[], &[plot.failed], now);
    }

    /// Calls off every scene, takes away every token and releases everybody.
    fn stop(&mut self, transition: Option<usize>, why: String) {
        let (plot, now, cast) = (self.plot, self.realm.now, self.roll_call());
        for scene in 0..plot.transitions.len() {
            if let Some(gathering) = self.progress().transitions[scene].gathering.take() {
                self.tell(
                    Development::SceneFailed,
                    Some(scene),
                    Some(gathering.site),
                    (cast.clone(), Some(why.clone())),
                );
            }
        }
        self.tell(Development::PlotFailed, transition, None, (cast, Some(why.clone())));
        let progress = self.progress();
        (progress.failure, progress.doom) = (Some(why), None);
        progress.tokens.fill(0);
        progress.move_tokens(plot, &[], &[], now);
        self.release_all(true);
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
            members::let_go(self.realm, &member, drops_goals);
        }
    }

    /// The rest of the part go on without these.
    pub fn drop_out(&mut self, part: PartIndex, is_out: impl Fn(ThingId) -> bool) {
        let members = &mut self.progress().parts[part].members;
        for member in members.extract_if(.., |member| is_out(member.thing)).collect::<Vec<_>>() {
            members::let_go(self.realm, &member, true);
        }
    }

    pub fn roll_call(&self) -> Vec<(PartIndex, ThingId)> {
        self.plots.all[self.index].engaged().map(|(part, member)| (part, member.thing)).collect()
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
        let settlement = near.map_or(SettlementId(0), |thing| self.realm.settlement_of(thing));
        let report = PlotReport { development, plot: self.index, transition, site, cast, why };
        self.realm.announce(settlement, EventKind::Plot(Box::new(report)));
    }
}
