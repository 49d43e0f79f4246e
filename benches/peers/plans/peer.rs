//! dogoap's side. It is given a fact for each step done instead of counts of goods, and places instead of a map. Both
//! favour it: it never explores gathering twice, and finds no routes.

use std::hint::black_box;

use dogoap::prelude::*;

use crate::problems::{Kind, Place, Problem, Step};

const PLACE: &str = "at";

pub struct Dogoap {
    start: LocalState,
    actions: Vec<Action>,
    goal: Goal,
}

impl Dogoap {
    pub fn new(problem: &Problem) -> Self {
        let mut start = LocalState::new();
        for step in problem.steps {
            start = match step.kind {
                Kind::WalkTo(_) => start.with_datum(PLACE, datum(Place::Start)),
                Kind::At(_) | Kind::Anywhere => start.with_datum(step.name, Datum::Bool(false)),
            };
        }
        let last = problem.steps.last().expect("a problem has steps");
        let goal = Goal::new().with_req(last.name, is(true));
        let peer = Self { start, actions: problem.steps.iter().map(action).collect(), goal };
        let (nodes, _) = make_plan(&peer.start, &peer.actions, &peer.goal).expect("dogoap finds a plan");
        let plan: Vec<String> = get_effects_from_plan(nodes).into_iter().map(|effect| effect.action).collect();
        problem.check("dogoap", &plan);
        peer
    }

    pub fn plan(&self) {
        black_box(make_plan(black_box(&self.start), &self.actions, &self.goal));
    }
}

fn action(step: &Step) -> Action {
    let action =
        step.after.iter().fold(Action::new(step.name), |action, earlier| action.with_precondition(earlier, is(true)));
    let once = |action: Action| {
        action.with_precondition(step.name, is(false)).add_mutator(Mutator::Set(step.name.into(), Datum::Bool(true)))
    };
    match step.kind {
        Kind::Anywhere => once(action),
        Kind::At(place) => once(action.with_precondition(PLACE, Compare::Equals(datum(place)))),
        Kind::WalkTo(place) => action
            .with_precondition(PLACE, Compare::NotEquals(datum(place)))
            .add_mutator(Mutator::Set(PLACE.into(), datum(place))),
    }
}

fn is(truth: bool) -> Compare {
    Compare::Equals(Datum::Bool(truth))
}

fn datum(place: Place) -> Datum {
    Datum::Enum(place as usize)
}
