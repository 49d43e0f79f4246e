//! bonsai-bt's side: a loop that weighs the needs, and then sees to the most urgent until that is met.
//!
//! The loop resumes at its running leaf, so a busy villager scores nothing. A selector with a branch for each need would
//! be slower, since bonsai-bt clones a branch whenever it enters it.

use bonsai_bt::{Action, ActionArgs, BT, Event, RUNNING, Success, UpdateArgs, WaitForever, While};

use crate::villager::{Finished, NEEDS, Peer, TICK, Villager};

pub struct Bonsai {
    trees: Vec<BT<Leaf, Blackboard>>,
    finished: Finished,
}

#[derive(Clone, Copy)]
enum Leaf {
    Choose,
    SeeToIt,
}

struct Blackboard {
    villager: Villager,
    chosen: usize,
}

impl Peer for Bonsai {
    fn new(villagers: u32) -> Self {
        let life = While(Box::new(WaitForever), vec![Action(Leaf::Choose), Action(Leaf::SeeToIt)]);
        let tree = |number| BT::new(life.clone(), Blackboard { villager: Villager::new(number), chosen: 0 });
        Self { trees: (0..villagers).map(tree).collect(), finished: Finished::default() }
    }

    fn tick(&mut self) {
        let tick = Event::from(UpdateArgs { dt: TICK.as_secs_f64() });
        for tree in &mut self.trees {
            tree.blackboard_mut().villager.drift();
            tree.tick(&tick, &mut |leaf: ActionArgs<Event, Leaf>, Blackboard { villager, chosen }| match leaf.action {
                Leaf::Choose => {
                    *chosen = most_urgent(villager);
                    (Success, leaf.dt)
                }
                Leaf::SeeToIt => {
                    let Some(spare) = villager.see_to(*chosen, leaf.dt as f32) else { return RUNNING };
                    self.finished[*chosen] += 1;
                    (Success, spare.into())
                }
            });
        }
    }

    fn finished(&self) -> Finished {
        self.finished
    }
}

fn most_urgent(villager: &Villager) -> usize {
    let scores: [f32; NEEDS] = std::array::from_fn(|need| villager.score(need));
    (1..NEEDS).fold(0, |best, need| if scores[need] > scores[best] { need } else { best })
}
