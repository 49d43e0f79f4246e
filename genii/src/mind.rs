//! An actor's mind: what it remembers, and the genius that drives it.

use std::cell::RefCell;

use loci_lod::Blueprint;
use loci_rules::temperament::NEUTRAL;
use loci_rules::{Fact, Key, KindId, PersonaId, Temperament, ThingId, Time};

use crate::beliefs::Beliefs;
use crate::genius::Desk;
use crate::graph::{Graph, Kept};
use crate::planner::Arena;
use crate::stopwatch::Stopwatch;
use crate::trace::Trace;
use crate::{Cue, Genius, Happening, Intent, Look, Memory, Op, View};

/// Space that thinking reuses, so that it allocates nothing. It holds no state between two calls of `decide`.
#[derive(Debug, Default)]
pub struct Scratch {
    /// The plan, when the intent is to follow one.
    pub plan: Vec<Op>,
    /// What the last `decide` began, ended and gave up on, in order.
    pub happenings: Vec<Happening>,
    trace: RefCell<Trace>,
    arena: Arena,
}

impl Scratch {
    /// While there is one, thinking is timed by the rule that it is about.
    #[inline]
    pub fn stopwatch(&mut self) -> &mut Option<Box<Stopwatch>> {
        &mut self.trace.get_mut().stopwatch
    }

    /// The facts that the last `decide` began to watch. Their changes must be passed to [`Genius::notice`].
    pub fn watched(&mut self) -> &[Fact] {
        &self.trace.get_mut().watched
    }
}

/// Beliefs belong to the actor, and goals to a genius, so that several genii can share one actor's beliefs.
#[derive(Clone, Debug)]
pub struct Mind {
    pub memory: Memory,
    pub genius: Genius,
    /// It follows from the actor's profiles and dice. `None` is neutral.
    temperament: Option<Box<Temperament>>,
    /// Kept only while the actor is expanded.
    graph: Option<Box<Graph>>,
}

impl Mind {
    pub fn new(world: &Blueprint, actor: ThingId, kind: KindId, persona: PersonaId, seed: u64) -> Self {
        let (rules, sight) = (&world.rules, world.rules.kind(kind).sight_tiles);
        let draw = || Box::new(Temperament::draw(rules, rules.persona(persona), sight, world.atlas.dice(actor, seed)));
        let temperament = (!rules.persona(persona).profiles.is_empty()).then(draw);
        Self { memory: Memory::default(), genius: Genius::new(rules, actor, persona), temperament, graph: None }
    }

    /// For an actor that has become another kind. It keeps its memories.
    pub fn change_persona(&mut self, world: &Blueprint, kind: KindId, persona: PersonaId, seed: u64, now: Time) {
        self.temperament = Self::new(world, self.genius.goals.actor, kind, persona, seed).temperament;
        self.genius.goals.change_persona(&world.rules, persona, now);
    }

    #[inline]
    pub fn temperament(&self) -> &Temperament {
        self.temperament.as_deref().unwrap_or(&NEUTRAL)
    }

    /// `None` is neutral.
    #[inline]
    pub fn own_temperament(&self) -> Option<&Temperament> {
        self.temperament.as_deref()
    }

    /// Frees what only an expanded actor needs.
    pub fn coarsen(&mut self) {
        self.graph = None;
    }

    pub fn decide(&mut self, view: &View, cue: Cue, scratch: &mut Scratch) -> Intent {
        let Scratch { plan, happenings, trace, arena } = scratch;
        happenings.clear();
        arena.clear();
        trace.get_mut().clear();
        if !view.expanded {
            self.coarsen();
        }
        let graph = view.expanded.then(|| Kept::new(self.graph.get_or_insert_default()));
        let (beliefs, temperament) =
            (Beliefs { view, memory: &self.memory, trace }, self.temperament.as_deref().unwrap_or(&NEUTRAL));
        let mut desk = Desk { beliefs, temperament, graph, thorough: false, arena, plan, happenings };
        let intent = self.genius.think(&mut desk, cue);
        for (fact, bits) in trace.get_mut().noticed.drain(..) {
            if let Some(learned) = self.memory.take_note(view, fact, bits) {
                self.genius.goals.note(fact, view.now);
                happenings.push(Happening::Learned(learned));
            }
        }
        intent
    }

    pub fn look(&mut self, view: &View, look: Look) {
        match look {
            Look::Around => self.memory.mark_searched(view.here, view.now),
            Look::At(fact) => self.check_on(view, fact),
            Look::About => {}
        }
    }

    /// Renews a belief's date. What is hidden cannot be seen, so it goes back to its default and is tried again.
    fn check_on(&mut self, view: &View, fact: Fact) {
        let Some(state) = view.around.perceived(fact.thing()) else { return };
        self.genius.goals.note(fact, view.now);
        let bits = match fact.key() {
            Key::Place => state.place.to_bits(),
            Key::Stock(good) => state.stock(good),
            Key::Prop(prop) => match view.world.rules.kind(state.kind).prop(prop) {
                Some(prop) if !prop.hidden => state.read(prop).at(view.now).to_bits(),
                _ => return self.memory.forget(fact),
            },
        };
        self.memory.write(fact, bits, view.now);
    }
}
