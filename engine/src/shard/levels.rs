//! A shard's level of detail: areas that are refined and coarsened, folding, and falling dormant.

use loci_lod::bake::DormantState;
use loci_rules::{Duration, ThingId, Time};

use super::Shard;
use super::catch_up::Depth;
use crate::detail::drawing::Drawing;
use crate::detail::fitness::{self, Fit};
use crate::detail::stores::{Holders, Shelves, Stores};
use crate::detail::{dormancy, folding};
use crate::events::EventKind;
use crate::executor::Workspace;
use crate::state::{Actor, Context};

impl Shard {
    /// Refines and coarsens areas. Each round goes on from its cursor, and keeps its end time.
    pub fn reshape(
        &mut self,
        cx @ Context { world, now, .. }: Context,
        areas: &[(ThingId, bool)],
        work: &mut Workspace,
    ) {
        self.catch_up(cx, Depth::Landed, work);
        let layout = world.atlas.layout(self.state.id);
        let positions: Vec<usize> = self.actors.iter().map(Actor::position).collect();
        // Before the first turn there is nothing that an actor has seen and could lose.
        for &position in positions.iter().filter(|_| now > Time(0)) {
            self.turn(cx, position, work).look_around();
        }
        areas.iter().for_each(|&(area, expanded)| self.state.expansion.set(layout, area.local(), expanded));
        for position in positions {
            let mut turn = self.turn(cx, position, work);
            let review_at = turn.actor.mind.status().next_thought().max(now);
            let busy = turn.actor.cursor.op().is_some() && turn.actor.alarm > now;
            let alarm = if busy { turn.alarm() } else { turn.actor.alarm.min(review_at) };
            self.agenda.set(&mut self.actors[position], alarm);
        }
        self.change(cx, work, |shard| folding::unfold(shard, |state, _, spot| state.expansion.at(layout, spot)));
        let fold_was_due = self.rest.fold_at.max(now);
        self.rest.put_off(cx, self.state.id);
        // An observer who keeps moving elsewhere in the settlement must not put folding off for ever.
        let shard = self.open(cx, &mut work.buffer);
        if !areas.iter().any(|&(area, expanded)| !expanded && folding::has_foldable(&shard, area)) {
            self.rest.fold_at = self.rest.fold_at.min(fold_was_due);
        }
        debug_assert!(self.is_sound(world));
    }

    /// Says whether the settlement may fold its clutter, and fall dormant. What it may not do is undone at once.
    pub fn allow_rest(&mut self, cx: Context, allowed: bool, work: &mut Workspace) {
        self.catch_up(cx, Depth::Awake, work);
        self.rest.allowed = allowed;
        self.rest.put_off(cx, self.state.id);
        self.change(cx, work, |shard| folding::unfold(shard, |_, _, _| !allowed));
    }

    /// Brings back a thing that the host names, for good.
    pub fn keep(&mut self, cx: Context, thing: ThingId, work: &mut Workspace) {
        self.rest.kept.insert(thing);
        self.change(cx, work, |shard| folding::unfold(shard, |_, id, _| id == thing));
    }

    /// Falls dormant if it can, or ends a dormant day.
    pub(super) fn see_to_dormancy(&mut self, cx @ Context { world, now, .. }: Context, work: &mut Workspace) {
        let state = self.state.dormant;
        match state {
            Some(dormant) if now >= dormant.last_instant() && self.end_dormant_day(cx, dormant, &mut Holders) => {}
            Some(_) => self.catch_up(cx, Depth::Awake, work),
            None if self.state.expansion.any()
                || self.present().keeps_awake(world, self.state.id)
                || self.actors.iter().any(|actor| dormancy::has_dealings(self.state.id, actor))
                || !self.is_described(cx, now) =>
            {
                self.rest.dormancy_at = now + Duration::DAY;
            }
            None => self.fall_dormant(),
        }
    }

    /// Whether its bake describes it as it is, on the day that starts at `today`.
    pub fn is_described(&self, cx: Context, today: Time) -> bool {
        Fit::of(cx, &self.state, &self.log).is_some_and(|fit| fit.regime_on(cx.world, today).is_some())
    }

    pub fn fall_dormant(&mut self) {
        let (now, home) = (self.rest.dormancy_at, self.state.id);
        self.actors.iter_mut().filter(|actor| actor.id.home() == home).for_each(|actor| actor.asleep = Some(now));
        self.agenda.rebuild(&self.actors);
        self.stay_dormant(DormantState { since: now, today: now });
        self.log.emit(now, || EventKind::Dormant(ThingId::new(home, 0)));
    }

    /// False if it must wake at once: to live through this day, which its bake has ceased to describe, or the next.
    pub fn end_dormant_day(&mut self, cx: Context, dormant: DormantState, shelves: &mut impl Shelves) -> bool {
        let (cx, tomorrow) = (cx.at(self.rest.dormancy_at), dormant.today + Duration::DAY);
        let Some(fit) = Fit::of(cx, &self.state, &self.log) else { return false };
        let Some(regime) = fit.regime_on(cx.world, dormant.today) else { return false };
        if self.rest.leanings.len() != fit.bake.traits.len() {
            self.rest.leanings = fitness::leanings(cx, fit.bake, self.state.id);
        }
        let paces = fit.paces(regime, &self.rest.leanings);
        let runs = self.stores(cx, shelves).follow_bake(fit.bake, (regime, &paces), dormant.today);
        let mut drawing = Drawing { cx, bake: fit.bake, state: &self.state, log: &mut self.log };
        drawing.events_of(regime, &runs);
        if let Some(episode) = fit.episode.filter(|episode| dormant.today >= dormant.day_of(episode)) {
            drawing.episode(episode);
        }
        self.stay_dormant(DormantState { today: tomorrow, ..dormant });
        fit.regime_on(cx.world, tomorrow).is_some()
    }

    pub fn stay_dormant(&mut self, dormant: DormantState) {
        (self.state.dormant, self.rest.dormancy_at) = (Some(dormant), dormant.last_instant());
    }

    pub fn stores<'a, S>(&'a mut self, cx: Context<'a>, shelves: &'a mut S) -> Stores<'a, S> {
        Stores { cx, state: &mut self.state, roads: &mut self.roads, shelves }
    }
}
