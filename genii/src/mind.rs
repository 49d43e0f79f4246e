//! An actor's mind: what it remembers, and the genius that drives it.

use std::cell::RefCell;

use loci_rules::{Fact, Key, PersonaId, Rulebook, ThingId};

use crate::beliefs::{Beliefs, Trace};
use crate::genius::Desk;
use crate::planner::Arena;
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
    /// The things that the last `decide` began to watch. Their changes must be passed to [`Genius::notice`].
    pub fn watched(&mut self) -> &[ThingId] {
        &self.trace.get_mut().watched
    }
}

/// Beliefs belong to the actor, and goals to a genius, so that several genii can share one actor's beliefs.
#[derive(Clone, Debug, PartialEq)]
pub struct Mind {
    pub memory: Memory,
    pub genius: Genius,
}

impl Mind {
    pub fn new(rules: &Rulebook, persona: PersonaId) -> Self {
        Self { memory: Memory::default(), genius: Genius::new(rules, persona) }
    }

    pub fn decide(&mut self, view: &View, cue: Cue, scratch: &mut Scratch) -> Intent {
        let Scratch { plan, happenings, trace, arena } = scratch;
        happenings.clear();
        arena.clear();
        trace.get_mut().watched.clear();
        let beliefs = Beliefs { view, memory: &self.memory, trace };
        let intent = self.genius.think(&mut Desk { beliefs, arena, plan, happenings }, cue);
        let trace = trace.get_mut();
        trace.reads.clear();
        trace.doubts.clear();
        for (fact, bits) in trace.noticed.drain(..) {
            self.memory.write(fact, bits, view.now);
        }
        intent
    }

    pub fn look(&mut self, view: &View, look: Look) {
        match look {
            Look::Around => self.memory.mark_searched(view.here, view.now),
            Look::At(fact) => self.check_on(view, fact),
        }
    }

    /// Renews a belief's date. What is hidden cannot be seen, so it goes back to its default and is tried again.
    fn check_on(&mut self, view: &View, fact: Fact) {
        let Some(state) = view.around.perceived(fact.thing()) else { return };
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
