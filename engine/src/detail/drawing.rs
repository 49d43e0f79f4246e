//! The events of a dormant day: those that its flows emit, and its bake's episode.

use loci_lod::bake::{Bake, DormantState, Episode, Example, Regime, counterpart};
use loci_rules::{Change, Place, ThingId};

use super::stores::rounded;
use crate::access::ShardMut;
use crate::events::{Emission, EventKind, EventLog};
use crate::state::{Context, ShardState};

/// Of one flow's events in one day, listeners hear no more. All are counted.
const TOLD_MAX: u64 = 100_000;

pub struct Drawing<'a> {
    pub cx: Context<'a>,
    pub bake: &'a Bake,
    pub state: &'a ShardState,
    pub log: &'a mut EventLog,
}

impl Drawing<'_> {
    /// `runs` are in step with the regime's flows.
    pub fn events_of(&mut self, regime: &Regime, runs: &[i64]) {
        let Self { cx: Context { world, seed, now, .. }, bake, state, .. } = *self;
        for (recipe, &runs) in regime.recipes.iter().zip(runs) {
            for &(what, each_run) in &recipe.emits {
                let dice = world.atlas.dice(ThingId::new(state.id, 0), seed).with(now.0 as u64).with(recipe.dice.0);
                let times = rounded(each_run * runs as f64, || dice) as u64;
                if times > 0 {
                    self.log.count_emitted(what, times);
                }
                if self.log.listening {
                    let examples = bake.examples.iter().filter(|example| example.what == what);
                    let examples: Vec<Example> = examples.map(|example| self.as_here(example)).collect();
                    for nth in 0..times.min(TOLD_MAX) {
                        let bare = Example { what, actor: ThingId::NONE, values: Vec::new() };
                        let drawn = examples.get(dice.with(nth).below(examples.len().max(1) as u64) as usize);
                        self.tell(drawn.cloned().unwrap_or(bare));
                    }
                }
            }
        }
    }

    /// Its props are set by [`settle_episode`].
    pub fn episode(&mut self, episode: &Episode) {
        for event in &episode.events {
            self.log.count_emitted(event.what, 1);
            self.tell(self.as_here(event));
        }
    }

    /// Whatever has been removed is not named.
    fn as_here(&self, example: &Example) -> Example {
        let is_left = |&thing: &ThingId| self.state.things.place(thing) != Place::Gone;
        let homes = [self.bake.exemplar, self.state.id];
        example.with_things(|it| counterpart(&self.cx.world.atlas, it, homes).filter(is_left).unwrap_or(ThingId::NONE))
    }

    fn tell(&mut self, Example { what, actor, values }: Example) {
        self.log.emit(self.cx.now, || EventKind::Emitted(Emission { what, actor, values }));
    }
}

/// Sets the props of an episode that was drawn while a settlement lay dormant. That waits until it wakes, so that a lazy
/// shard can stay so.
pub fn settle_episode(shard: &mut ShardMut, dormant: DormantState) {
    let episode = shard.cx.world.dormancy.bake(shard.state.id).and_then(|bake| bake.episode.as_ref());
    let Some(episode) = episode.filter(|episode| dormant.today > dormant.day_of(episode)) else { return };
    for &(local, prop, value) in &episode.sets {
        let owner = ThingId::new(shard.state.id, local as usize);
        if let Some(at) = shard.state.things.location(owner) {
            shard.apply(&[Change::Set { owner, prop, value }], ThingId::NONE, at);
        }
    }
}
