//! A shard: one settlement, which one thread runs without locks. It owns the parts, and says what comes next.

mod catch_up;
mod engaged;
mod levels;
mod plots;
mod run;
mod travel;

use std::sync::Arc;

use loci_lod::Blueprint;
use loci_rules::ledger::Account;
use loci_rules::{GoodId, Place, SettlementId, ThingId, Time};

use crate::access::ShardMut;
use crate::detail::Rest;
use crate::effects::ChangeBuffer;
use crate::events::EventLog;
use crate::executor::Workspace;
use crate::profiler::Profiler;
use crate::propagation::propagate;
use crate::state::{Actor, Actors, Agenda, Context, Party, PartyMut, PartyRef, Roads, ShardState, Thing, Things};
use crate::truth::Truth;

pub use catch_up::Depth;
pub use plots::LocalPlots;
pub use travel::send_off;

#[derive(Clone, Debug)]
pub struct Shard {
    pub state: ShardState,
    pub actors: Actors,
    pub agenda: Agenda,
    pub log: EventLog,
    pub roads: Roads,
    pub rest: Rest,
    pub plots: LocalPlots,
    /// While its time is being measured.
    pub profiler: Option<Arc<Profiler>>,
}

impl Shard {
    /// With no actors yet.
    pub fn around(state: ShardState) -> Self {
        let (actors, agenda, log, roads, rest, plots, profiler) = Default::default();
        Self { state, actors, agenda, log, roads, rest, plots, profiler }
    }

    /// With nothing in it yet.
    pub fn vacant(world: &Blueprint, id: SettlementId) -> Self {
        let residents = world.atlas.design(id).natives.iter().filter(|it| it.is_actor).count();
        let actors = Actors::with_room_for(residents, !world.atlas.settlement(id).roads.is_empty());
        Self { actors, ..Self::around(ShardState::new(world, id, Things::vacant(world, id))) }
    }

    /// As the world begins.
    pub fn new(world: &Blueprint, seed: u64, home: SettlementId) -> Self {
        let (mut shard, cx) = (Self::vacant(world, home), Context::apart(world, seed));
        let natives = (0..world.atlas.design(home).natives.len()).map(|local| ThingId::new(home, local));
        shard
            .state
            .things
            .insert_all(world, natives.clone().map(|id| (id, Thing::new(world.first_state(id, seed), 0))));
        for id in natives {
            let declaration = world.atlas.declaration(id);
            for &(good, start) in &declaration.goods {
                shard.state.ledger.enter(good, Account { start, ..Account::default() });
            }
            if let Some(persona) = declaration.persona {
                let actor = Actor::new(world, id, (declaration.kind, persona), seed);
                shard.agenda.nudge(shard.actors.insert(actor), cx.now);
            }
            if !world.rules.kind(declaration.kind).specialists.is_empty() {
                shard.state.specialists.review_site(&world.rules, id, Some(declaration.kind), cx.now);
            }
        }
        shard.rest.put_off(cx, home);
        shard
    }

    #[inline(always)]
    pub fn open<'a>(&'a mut self, cx: Context<'a>, buffer: &'a mut ChangeBuffer) -> ShardMut<'a> {
        let Self { state, actors, agenda, log, .. } = self;
        ShardMut { cx, state, actors, agenda, log, buffer }
    }

    /// Makes a change that is no actor's turn, and propagates it.
    pub fn change<T>(&mut self, cx: Context, work: &mut Workspace, change: impl FnOnce(&mut ShardMut) -> T) -> T {
        let shard = &mut self.open(cx, &mut work.buffer);
        let result = change(shard);
        propagate(shard, ThingId::NONE);
        result
    }

    #[inline]
    pub fn truth<'a>(&'a self, cx: Context<'a>, actor: ThingId) -> Truth<'a> {
        Truth::new(cx, &self.state, self.actors.all(), actor)
    }

    /// Those who are here.
    pub fn present(&self) -> PartyRef<'_> {
        PartyRef { things: &self.state.things, actors: &self.actors, pasts: &self.state.memories.pasts }
    }

    pub fn present_mut(&mut self) -> PartyMut<'_> {
        PartyMut { things: &mut self.state.things, actors: &mut self.actors, pasts: &mut self.state.memories.pasts }
    }

    /// Those on the way here, and those who are here.
    pub fn parties(&self) -> impl Iterator<Item = PartyRef<'_>> {
        self.roads.inbox.values().map(|traveller| traveller.party.by_ref()).chain([self.present()])
    }

    pub fn register_watches(&mut self, position: usize) {
        let actor = &self.actors[position];
        actor.mind.status().watched().for_each(|fact| self.state.things.watch(fact, actor.id));
    }

    /// Adds what is here or on its way here to `held`, good by good.
    pub fn count_goods(&self, held: &mut [u64]) {
        let mut add = |(good, amount): (GoodId, u64)| held[good.index()] = held[good.index()].saturating_add(amount);
        for things in self.parties().map(|party| party.things) {
            things.entries().flat_map(|(_, thing)| thing.state.stocks()).for_each(&mut add);
            things.folded.values().flat_map(|folded| folded.stocks.iter().copied()).for_each(&mut add);
        }
        self.roads.cargo().for_each(add);
    }

    /// Whether each thing is in exactly one place here, and each claim and role has a living holder.
    pub fn is_sound(&self, world: &Blueprint) -> bool {
        let (ShardState { things, specialists, claims, .. }, actors) = (&self.state, &self.actors);
        let placed = things.entries().all(|(id, thing)| match thing.state.place {
            Place::Gone => true,
            Place::In(holder) if !things.contents(holder).contains(&id) => false,
            _ => {
                things.location(id).is_some_and(|at| at.settlement == self.state.id)
                    && things.is_actor(world, id) == actors.position(id).is_some()
            }
        });
        let holds = |(actor, role, site)| {
            let held = actors.get(actor).and_then(|actor| actor.mind.status().role(role));
            held.is_some_and(|held| held.site == site)
        };
        let is_together = |Party { things, .. }: &Party| {
            things.entries().all(|(id, thing)| thing.state.place == Place::Gone || things.location(id).is_some())
        };
        placed
            && self.roads.inbox.values().all(|traveller| is_together(&traveller.party))
            && specialists.all_members().all(holds)
            && claims.iter().all(|claim| actors.position(claim.actor).is_some())
    }

    pub fn dormant_since(&self, id: ThingId) -> Option<Time> {
        self.state.dormant_since(&self.actors, id)
    }
}
