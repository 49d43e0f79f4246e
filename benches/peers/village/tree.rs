//! bonsai-bt's side: a selector without memory, so that the needs are weighed again on every tick.
//!
//! Each leaf tests its own condition. A sequence of condition and action for each need would be slower, since such a
//! selector clones every child that it tries.

use bonsai_bt::{Action, ActionArgs, BT, Event, Failure, RUNNING, Select, Success, UpdateArgs, WaitForever, While};

use crate::villager::{Finished, NEEDS, Peer, TICK, Villager};

pub struct Bonsai {
    trees: Vec<BT<SeeTo, Villager>>,
    finished: Finished,
}

#[derive(Clone, Copy)]
struct SeeTo(u8);

impl Peer for Bonsai {
    fn new(villagers: u32) -> Self {
        let choice = Select((0..NEEDS as u8).map(|need| Action(SeeTo(need))).collect()).memory(false);
        let life = While(Box::new(WaitForever), vec![choice]);
        let trees = (0..villagers).map(|number| BT::new(life.clone(), Villager::new(number))).collect();
        Self { trees, finished: Finished::default() }
    }

    fn tick(&mut self) {
        let tick = Event::from(UpdateArgs { dt: TICK.as_secs_f64() });
        for tree in &mut self.trees {
            tree.blackboard_mut().drift();
            let mut chosen = most_urgent(tree.blackboard());
            tree.tick(&tick, &mut |leaf: ActionArgs<Event, SeeTo>, villager| {
                let need = usize::from(leaf.action.0);
                if need != chosen {
                    return (Failure, leaf.dt);
                }
                let Some(spare) = villager.see_to(need, leaf.dt as f32) else { return RUNNING };
                self.finished[need] += 1;
                chosen = most_urgent(villager);
                (Success, spare.into())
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
