//! One actor's mind without an engine: the test says what is true, and what of it the actor perceives.

use std::cell::RefCell;

use loci_genii::beliefs::Beliefs;
use loci_genii::beliefs::trace::Trace;
use loci_genii::graph::{Graph, KeptGraph};
use loci_genii::planner::{Arena, Owner, Planner};
use loci_genii::{Memory, Op, Surroundings, View};
use loci_lod::Blueprint;
use loci_rules::facts::Things;
use loci_rules::rumours::Rumour;
use loci_rules::temperament::NEUTRAL;
use loci_rules::{Bindings, Dice, Geography, GoalId, KindId, Location, Place, Reserve, RoleId, State, ThingId, Time};
use loci_worlds::FileStore;

pub const WORKSHOP: &str = include_str!("workshop.toml");

/// For a world of one settlement, with an actor called `smith`.
pub struct Stage {
    pub world: Blueprint,
    pub actor: ThingId,
    pub states: Vec<State>,
    pub in_view: Vec<bool>,
    pub claims: Vec<(ThingId, Reserve)>,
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
        let first_state = |thing: ThingId| {
            let kind = world.rules.kind(atlas.kind_of(thing));
            let mut state = State::new(atlas.kind_of(thing), kind.cells, atlas.first_place(thing));
            kind.props.iter().for_each(|prop| state.write(prop, atlas.first_value(thing, prop, 1), Time(0)));
            atlas.declaration(thing).goods.iter().for_each(|&(good, amount)| state.set_stock(good, amount));
            state
        };
        let states: Vec<_> =
            (0..atlas.all().len()).map(|local| first_state(ThingId::new(actor.home(), local))).collect();
        let goals = world.rules.persona(atlas.declaration(actor).persona.unwrap()).goals.clone();
        Self {
            in_view: vec![true; states.len()],
            claims: Vec::new(),
            memory: Memory::default(),
            now: Time(0),
            trace: RefCell::default(),
            world,
            actor,
            states,
            goals,
        }
    }

    pub fn view(&self) -> View<'_> {
        let body = &self.states[self.actor.local()];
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
            expanded: true,
            became: &[],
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

    /// How many nodes it took.
    pub fn repair(&self, graph: &mut Graph) -> usize {
        self.as_owner(|owner| graph.repair(owner, self.goals.iter().copied()))
    }

    /// The best plan for the ring, and the work that it was charged.
    pub fn plan(&self, graph: Option<&mut Graph>, arena: &mut Arena) -> (Vec<Op>, u32) {
        let steps = self.world.rules.goals.iter().find(|goal| goal.name == "have_a_ring").unwrap().own_step.as_slice();
        let mut kept = graph.map(KeptGraph::new);
        kept.iter_mut().for_each(|kept| kept.goals = Some(self.goals.iter().copied().collect()));
        arena.clear();
        let (drafts, work) = self.as_owner(|owner| {
            let mut planner = Planner::new(owner, kept.as_mut().map(|kept| kept as _), arena, Dice(1));
            (planner.round(ThingId::NONE, steps, 0, &Bindings::new(self.actor, ThingId::NONE)), planner.work())
        });
        let mut plan = Vec::with_capacity(16);
        drafts.first().into_iter().for_each(|best| arena.extract(best, &mut plan));
        (plan, work)
    }

    /// Turns a true-or-false prop over.
    pub fn flip(&mut self, thing: &str, prop: &str) {
        let (rules, state) = (&self.world.rules, &mut self.states[self.world.atlas.find(thing).unwrap().local()]);
        let spec = rules.kind(state.kind).props.iter().find(|spec| rules.prop(spec.id).name == prop).unwrap();
        state.write(spec, 1.0 - state.read(spec).value, self.now);
    }
}

impl Surroundings for Stage {
    fn perceived(&self, thing: ThingId) -> Option<&State> {
        self.in_view[thing.local()].then(|| &self.states[thing.local()])
    }

    fn in_view(&self, _: ThingId, _: Place) -> bool {
        false
    }

    fn unchanged(&self, _: ThingId, _: u32) -> Option<&State> {
        None
    }

    fn fixtures_in(&self, _: ThingId, _: &[KindId]) -> Option<Things> {
        None
    }

    fn rumours(&self, _: ThingId) -> &[Rumour] {
        &[]
    }

    fn kinds_moved(&self) -> u32 {
        0
    }

    fn is_gone(&self, thing: ThingId) -> bool {
        self.states[thing.local()].place == Place::Gone
    }

    fn reserved(&self, thing: ThingId, what: Reserve) -> u64 {
        self.claims.iter().filter(|&&claim| claim == (thing, what)).count() as u64
    }

    fn visitors(&self) -> &[ThingId] {
        &[]
    }

    fn present(&self, thing: ThingId) -> Option<&State> {
        Some(&self.states[thing.local()])
    }

    fn whereabouts(&self, _: ThingId) -> Option<Location> {
        None
    }

    fn has_place(&self, _: RoleId, _: ThingId) -> bool {
        false
    }
}
