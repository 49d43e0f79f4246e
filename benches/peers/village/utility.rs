//! big-brain's side: a scorer and an action for each need, each with its own system, under a thinker that picks the
//! highest score. Bevy has no default plugins and one thread.

use bevy::prelude::*;
use big_brain::prelude::*;

use crate::villager::{Finished, Peer, TICK, Villager};

/// Thinkers are attached to this many at a time, or Bevy's queue of commands would swell the peak of memory.
const BATCH: u32 = 1000;

pub struct BigBrain(App);

#[derive(Component)]
struct Body(Villager);

#[derive(Default, Resource)]
struct Tally(Finished);

#[derive(Clone, Component, Debug, ScorerBuilder)]
struct Urgency<const NEED: usize>;

#[derive(ActionBuilder, Clone, Component, Debug)]
struct SeeTo<const NEED: usize>;

impl Peer for BigBrain {
    fn new(villagers: u32) -> Self {
        let mut app = App::new();
        app.add_plugins(BigBrainPlugin::new(PreUpdate)).init_resource::<Tally>().add_systems(Update, drift);
        let needs = [add::<0>, add::<1>, add::<2>, add::<3>, add::<4>, add::<5>, add::<6>, add::<7>];
        let thinker = needs.iter().fold(Thinker::build().picker(Highest), |thinker, add| add(&mut app, thinker));
        for first in (0..villagers).step_by(BATCH as usize) {
            let batch = first..villagers.min(first + BATCH);
            app.world_mut().spawn_batch(batch.map(|number| (Body(Villager::new(number)), thinker.clone())));
            app.world_mut().run_schedule(Last);
        }
        Self(app)
    }

    fn tick(&mut self) {
        self.0.update();
    }

    fn finished(&self) -> Finished {
        self.0.world().resource::<Tally>().0
    }
}

fn add<const NEED: usize>(app: &mut App, thinker: ThinkerBuilder) -> ThinkerBuilder {
    app.add_systems(PreUpdate, (score::<NEED>.in_set(BigBrainSet::Scorers), act::<NEED>.in_set(BigBrainSet::Actions)));
    thinker.when(Urgency::<NEED>, SeeTo::<NEED>)
}

fn drift(mut bodies: Query<&mut Body>) {
    bodies.iter_mut().for_each(|mut body| body.0.drift());
}

fn score<const NEED: usize>(bodies: Query<&Body>, mut scorers: Query<(&Actor, &mut Score), With<Urgency<NEED>>>) {
    for (Actor(actor), mut score) in &mut scorers {
        if let Ok(Body(villager)) = bodies.get(*actor) {
            score.set(villager.score(NEED));
        }
    }
}

fn act<const NEED: usize>(
    mut bodies: Query<&mut Body>,
    mut actions: Query<(&Actor, &mut ActionState), With<SeeTo<NEED>>>,
    mut tally: ResMut<Tally>,
) {
    for (Actor(actor), mut state) in &mut actions {
        let Ok(mut body) = bodies.get_mut(*actor) else { continue };
        match *state {
            ActionState::Requested | ActionState::Executing => {
                let is_met = body.0.see_to(NEED, TICK.as_secs_f32()).is_some();
                tally.0[NEED] += u64::from(is_met);
                *state = if is_met { ActionState::Success } else { ActionState::Executing };
            }
            ActionState::Cancelled => {
                body.0.give_up();
                *state = ActionState::Failure;
            }
            ActionState::Init | ActionState::Success | ActionState::Failure => {}
        }
    }
}
