//! The features that the Bevy plugin has a way of its own for. The rest are Rust's, through the `Loci` resource.

mod trial;

use std::time::Duration;

use bevy_app::App;
use bevy_genius_loci::{Loci, LociClock, LociCommand, LociObserver, LociPlugin};
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use genius_loci::{Command, Simulation};
use trial::{FRAME, FRAMES, HOUR, Trial, once};

const BEVY_FRAME: Duration = Duration::from_millis(20);
const EFFECTS: u32 = 1000;

/// Each of its updates advances the world by `span`, but for the first, which takes no time.
fn app(simulation: Simulation, span: Duration, observer: Option<LociObserver>) -> App {
    let mut app = App::new();
    app.add_plugins((TimePlugin, LociPlugin::default()))
        .insert_resource(TimeUpdateStrategy::ManualDuration(BEVY_FRAME))
        .insert_resource(LociClock::default().with_speed(span.div_duration_f64(BEVY_FRAME)))
        .insert_resource(Loci::new(simulation));
    app.world_mut().spawn_batch(observer).count();
    app.update();
    app
}

fn main() {
    let trial = Trial::from_arguments();
    let listening = || {
        let mut simulation = trial.resume();
        simulation.record_events(true);
        app(simulation, HOUR, None)
    };
    let watching = || app(trial.resume(), FRAME, Some(LociObserver::of(&trial.area)));
    let (paused, effect) = (|| app(trial.resume(), Duration::ZERO, None), trial.effect());

    once("hour", 1, || app(trial.resume(), HOUR, None), App::update);
    once("events", 1, listening, App::update);
    once("frame", FRAMES, watching, |app| (0..FRAMES).for_each(|_| app.update()));
    once("effect", EFFECTS, paused, |app| {
        app.world_mut().write_message_batch((0..EFFECTS).map(|_| LociCommand(Command::effect(&effect))));
        app.update();
    });
}
