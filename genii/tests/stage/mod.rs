//! One actor's mind without an engine: the test says what is true, and the actor perceives it all.

use std::cell::RefCell;

use loci_genii::beliefs::Beliefs;
use loci_genii::beliefs::trace::Trace;
use loci_genii::planner::{Arena, Owner, Planner};
use loci_genii::{Memory, Op, Surroundings, View};
use loci_lod::Blueprint;
use loci_lod::layout::Spots;
use loci_rules::facts::Things;
use loci_rules::rumours::Rumour;
use loci_rules::state::Changed;
use loci_rules::temperament::NEUTRAL;
use loci_rules::thing::Natives;
use loci_rules::{Bindings, Dice, GoalId, KindId, Location, Place, Reserve, RoleId, State, Thing, ThingId, Time};
use loci_worlds::FileStore;

pub const WORKSHOP: &str = include_str!("workshop.toml");

/// For a world of one settlement, with an actor called `smith`.
pub struct Stage {
    pub world: Blueprint,
    pub actor: ThingId,
    pub things: Vec<Thing>,
    pub memory: Memory,
    pub goals: Vec<GoalId>,
    pub now: Time,
    /// Kept from one thought to the next, as the engine keeps it.
    trace: RefCell<Trace>,
}

impl Stage {
    pub fn new(text: &str) -> Self {
        let store = FileStore::from_files([("world.toml".into(), text.into())]);
        let world = loci_worlds::load(store, &[], &Default::default()).unwrap().blueprint;
        let (atlas, actor) = (&world.atlas, world.atlas.find("smith").unwrap());
        let first = |id| Thing { is_actor: id == actor, ..Thing::new(world.first_state(id, 1), Changed::ALL) };
        let things: Vec<_> = (0..atlas.all().len()).map(|local| first(ThingId::new(actor.home(), local))).collect();
        let goals = world.rules.persona(atlas.declaration(actor).persona.unwrap()).goals.clone();
        Self { memory: Memory::default(), now: Time(0), trace: RefCell::default(), world, actor, things, goals }
    }

    pub fn view(&self) -> View<'_> {
        let body = &self.things[self.actor.local()].state;
        let Place::At(here) = body.place else { panic!("the smith stands on a tile") };
        let kind = self.world.rules.kind(body.kind);
        View {
            world: &self.world,
            seed: 1,
            now: self.now,
            actor: self.actor,
            body,
            kind,
            here,
            design: self.world.atlas.design(here.settlement),
            natives: Natives::new(here.settlement, &self.things),
            field: Spots::ALL,
            interests: self.world.interests_of(body.kind),
            became: &[],
            has_newcomers: false,
            blocked: &[],
            around: self,
        }
    }

    pub fn as_owner<T>(&self, think: impl FnOnce(Owner) -> T) -> T {
        let view = self.view();
        self.trace.borrow_mut().clear();
        let persona = self.world.rules.persona(self.world.atlas.declaration(self.actor).persona.unwrap());
        think(Owner {
            beliefs: Beliefs { view: &view, memory: &self.memory, trace: &self.trace },
            persona,
            temperament: &NEUTRAL,
        })
    }

    /// The best plan for the ring.
    pub fn plan(&self, arena: &mut Arena) -> Vec<Op> {
        let steps = self.world.rules.goals.iter().find(|goal| goal.name == "have_a_ring").unwrap().own_step.as_slice();
        let with = Bindings::new(self.actor, ThingId::NONE);
        arena.clear();
        let drafts = self.as_owner(|owner| Planner::new(owner, arena, Dice(1)).round(ThingId::NONE, steps, 0, &with));
        let mut plan = Vec::with_capacity(16);
        drafts.first().into_iter().for_each(|best| arena.extract(best, &mut plan));
        plan
    }

    pub fn works(&self, plan: &[Op], arena: &mut Arena) -> bool {
        arena.clear();
        self.as_owner(|owner| Planner::new(owner, arena, Dice(1)).still_works(plan, false))
    }

    /// False if it cannot be mended, and has to be made anew.
    pub fn mend(&self, plan: &mut Vec<Op>, arena: &mut Arena) -> bool {
        arena.clear();
        let mended = self.as_owner(|owner| Planner::new(owner, arena, Dice(1)).mend(plan));
        mended.inspect(|draft| arena.extract(draft, plan)).is_some()
    }

    /// Turns a true-or-false prop over.
    pub fn flip(&mut self, thing: &str, prop: &str) {
        let (rules, state) = (&self.world.rules, &mut self.things[self.world.atlas.find(thing).unwrap().local()].state);
        let spec = rules.kind(state.kind).props.iter().find(|spec| rules.prop(spec.id).name == prop).unwrap();
        state.write(spec, 1.0 - state.read(spec).value, self.now);
    }
}

impl Surroundings for Stage {
    fn perceived(&self, thing: ThingId) -> Option<&State> {
        self.present(thing)
    }

    fn in_view(&self, _: ThingId, _: Place) -> bool {
        false
    }

    fn visitor(&self, _: ThingId) -> Option<&Thing> {
        None
    }

    fn fixtures_in(&self, _: ThingId, _: &[KindId]) -> Option<Things> {
        None
    }

    fn rumours(&self, _: ThingId) -> &[Rumour] {
        &[]
    }

    fn reserved(&self, _: ThingId, _: Reserve) -> u64 {
        0
    }

    fn newcomers(&self, _: KindId) -> &[(KindId, ThingId)] {
        &[]
    }

    fn present(&self, thing: ThingId) -> Option<&State> {
        Some(&self.things[thing.local()].state)
    }

    fn whereabouts(&self, _: ThingId) -> Option<Location> {
        None
    }

    fn has_place(&self, _: RoleId, _: ThingId) -> bool {
        false
    }
}
