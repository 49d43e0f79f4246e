//! Our side: the planner called directly, with nothing kept from one plan to the next but empty buffers.

#[path = "../../../genii/tests/stage/mod.rs"]
#[allow(dead_code, reason = "the planner's tests share this stage, and use more of it")]
mod stage;

use std::hint::black_box;

use loci_genii::Act;
use loci_genii::planner::Arena;

use crate::problems::Problem;
use stage::Stage;

pub struct Ours {
    stage: Stage,
    arena: Arena,
}

impl Ours {
    pub fn new(problem: &Problem) -> Self {
        let mut ours = Self { stage: Stage::new(problem.world), arena: Arena::default() };
        problem.check("loci", &ours.steps());
        ours
    }

    /// The plan in the problem's words, in which all the moves up to an interaction are one walk.
    fn steps(&mut self) -> Vec<String> {
        let (world, mut steps, mut moved) = (&self.stage.world, Vec::new(), false);
        for op in self.stage.plan(&mut self.arena) {
            let Act::Do { interaction, .. } = op.act else {
                moved = true;
                continue;
            };
            let target = world.atlas.name(op.cast()[0]);
            steps.extend(std::mem::take(&mut moved).then(|| format!("walk to {target}")));
            steps.push(format!("{} {target}", world.rules.interaction(interaction).name));
        }
        steps
    }

    pub fn plan(&mut self) {
        black_box(black_box(&self.stage).plan(&mut self.arena));
    }
}
