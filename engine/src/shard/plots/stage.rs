//! One settlement as the stage of its plots. Their effects override claims, as the game's do.

use loci_genii::Message;
use loci_genii::beliefs::census;
use loci_rules::plot::{InstanceId, Transition};
use loci_rules::{Bindings, Change, Changes, Duration, Effect, Facts, Geography, RoleId, SettlementId, ThingId, Time};

use super::view::ShardView;
use crate::effects::{one_by_one, things_emitted, touched_by, validate};
use crate::events::EventKind;
use crate::executor::Workspace;
use crate::plots::Plots;
use crate::plots::cues::news_after;
use crate::plots::outlook::{Outlook, PlotStep};
use crate::plots::reach::keeps_to;
use crate::plots::stage::{Bounds, PlotView, Stage, resolve};
use crate::shard::{Depth, Shard};
use crate::state::Context;

pub struct ShardStage<'a> {
    pub shard: &'a mut Shard,
    pub cx: Context<'a>,
    pub work: &'a mut Workspace,
}

impl ShardStage<'_> {
    fn resolve(&self, effects: &[(&Effect, Bindings)]) -> Result<Changes, String> {
        let (world, view, mut changes) =
            (self.cx.world, self.view(Bounds::Settlement(self.shard.state.id)), Changes::new());
        let resolved = resolve(&view, effects, &mut changes);
        for change in &changes {
            match *change {
                Change::Goal { actor, .. } if view.state(actor).is_none() => {}
                Change::Goal { actor, .. } if world.rules.kind(view.kind_of(actor)).player => {
                    return Err(format!("{} is a player, and has no goals", world.atlas.name(actor)));
                }
                Change::Goal { actor, .. } if !view.is_actor(actor) => {
                    return Err(format!("{} is not an actor", world.atlas.name(actor)));
                }
                _ => {}
            }
        }
        let valid = resolved.and_then(|()| validate(world, &view, &self.shard.state.ledger, &changes));
        valid.map_err(|obstacle| obstacle.describe(&world.rules, &|thing| world.atlas.name(thing)))?;
        Ok(changes)
    }

    /// Applies one change, or an event with its values.
    fn apply(&mut self, changes: &[Change]) {
        let (cx @ Context { world, .. }, here) = (self.cx, self.shard.state.id);
        let things = &self.shard.state.things;
        // It happens where the first thing that it names is.
        let subjects: Vec<_> = touched_by(changes).filter_map(ThingId::some).collect();
        let mut places = subjects.iter().copied().chain(things_emitted(changes)).chain([ThingId::new(here, 0)]);
        let Some(at) = places.find_map(|thing| things.location(thing)) else { return };
        self.shard.change(cx, self.work, |shard| {
            shard.apply(changes, ThingId::NONE, at);
            if let [Change::Move { .. } | Change::Remove { .. }] = changes {
                shard.buffer.freed.push(census(here));
            }
            if let ([Change::Remove { thing }], true) = (changes, world.publicity.tells_removals) {
                shard.state.outgoing.get_or_insert_default().removed.push(*thing);
            }
        });
        subjects.into_iter().for_each(|thing| self.shard.unsettle_plans_on(cx, thing, &mut self.work.buffer));
    }
}

impl Stage for ShardStage<'_> {
    type View<'a>
        = ShardView<'a>
    where
        Self: 'a;

    fn cx(&self) -> Context<'_> {
        self.cx
    }

    fn view(&self, bounds: Bounds) -> ShardView<'_> {
        ShardView::new(self.shard, self.cx, bounds)
    }

    fn confines(&self) -> Option<SettlementId> {
        Some(self.shard.state.id)
    }

    fn look_at(&mut self, plots: &mut Plots, id: InstanceId) -> Option<PlotStep> {
        self.take_cues(plots, ThingId::NONE);
        let (here, round) = (self.shard.state.id, news_after(self.cx.world, self.cx.now));
        let (progress, view) = (plots.get(id)?, self.view(Bounds::Settlement(here)));
        if plots[id.standing()].leaves_at.is_none() && keeps_to(&view, id, progress, here) {
            let mut outlook = Outlook::new(&view, plots, id);
            let step = outlook.next_step(true);
            debug_assert!(!view.has_strayed(), "`keeps_to` has missed a read");
            if !view.has_strayed() {
                if step.is_none() {
                    let next_news = self.cx.world.publicity.period.filter(|_| view.has_read_a_letter());
                    let until =
                        outlook.until(next_news.map_or(Time::NEVER, |it| (self.cx.now + Duration(1)).round_up(it)));
                    let facts = view.into_facts();
                    plots.waits.enter(id, until);
                    self.shard.state.plot_watches.enter(id, facts);
                }
                return step;
            }
        }
        self.shard.hand_up(plots, id.standing(), round);
        plots.waits.forget(id);
        None
    }

    fn take_cues(&mut self, plots: &mut Plots, origin: ThingId) {
        self.shard.heed_plots_in_session(self.cx, plots, origin);
    }

    fn forget(&mut self, id: InstanceId) {
        self.shard.state.plot_watches.forget(id);
    }

    fn hand_up(&mut self, plots: &mut Plots, family: InstanceId) {
        self.shard.hand_up(plots, family, news_after(self.cx.world, self.cx.now));
    }

    fn wakes_for(&mut self, transition: &Transition) -> bool {
        let acts = transition.fills().next().is_some() || !transition.then.is_empty() || !transition.join.is_empty();
        let wakes = acts && self.shard.state.dormant.is_some();
        if wakes {
            self.wake(self.shard.state.id);
        }
        wakes
    }

    fn wake(&mut self, _: SettlementId) {
        self.shard.catch_up(self.cx, Depth::Awake, self.work);
    }

    fn keep_awake(&mut self, settlement: SettlementId) {
        self.wake(settlement);
    }

    fn keep(&mut self, thing: ThingId) {
        if thing.home() == self.shard.state.id {
            self.shard.keep(self.cx, thing, self.work);
        }
    }

    fn prepare(&mut self, effects: &[(&Effect, Bindings)]) -> Result<Changes, String> {
        if effects.is_empty() {
            return Ok(Changes::new());
        }
        self.shard.catch_up(self.cx, Depth::Landed, self.work);
        let (world, changes) = (self.cx.world, self.resolve(effects)?);
        let clutter = touched_by(&changes)
            .filter_map(ThingId::some)
            .filter(|&it| world.rules.kind(world.atlas.kind_of(it)).folds);
        clutter.for_each(|thing| self.keep(thing));
        Ok(changes)
    }

    fn apply_all(&mut self, mut changes: Changes) {
        one_by_one(&mut changes).for_each(|run| self.apply(run));
    }

    fn apply_one(&mut self, change: Change) {
        if touched_by(&[change]).filter_map(ThingId::some).all(|thing| self.shard.state.things.state(thing).is_some()) {
            self.apply(&[change]);
        }
    }

    fn appoint(&mut self, actor: ThingId, post: (RoleId, ThingId)) -> Result<(), &'static str> {
        self.shard.appoint(self.cx, actor, post, self.work)
    }

    fn oust(&mut self, actor: ThingId, role: RoleId) {
        self.shard.change(self.cx, self.work, |shard| shard.tell(actor, Message::Ousted(role)));
    }

    fn move_pins(&mut self, _: &[ThingId], _: &[ThingId]) {
        debug_assert!(false, "an instance that has a pin, or may get one, is the realm's");
    }

    fn announce(&mut self, _: SettlementId, event: EventKind) {
        self.shard.log.emit(self.cx.now, || event);
    }
}
