//! The features through the Rust API.

mod trial;

use std::hint::black_box;

use genius_loci::{Query, Recall, Simulation, Source};
use trial::{FRAME, FRAMES, HOUR, Trial, often, once};

fn main() {
    let trial = Trial::from_arguments();
    let Trial { area, actor, good, .. } = &trial;
    let source = Source::path(&trial.world).set(&trial.size);
    let (patched, effect) = (source.clone().set(&trial.patch).load().unwrap(), trial.effect());
    let listening = || {
        let mut simulation = trial.resume();
        simulation.record_events(true);
        simulation
    };
    let watching = || {
        let mut simulation = trial.resume();
        simulation.observe(area).unwrap();
        simulation
    };

    once("start", 1, || (), |()| Simulation::new(&source.clone().load().unwrap(), 1));
    once("load", 1, || (), |()| trial.resume());
    once("patch", 1, || (), |()| Simulation::from_bytes_in(&trial.snapshot, &patched).unwrap());
    once("hour", 1, || trial.resume(), |simulation| simulation.advance(HOUR).unwrap());
    once("events", 1, listening, |simulation| {
        simulation.advance(HOUR).unwrap();
        simulation.drain_events().count()
    });
    once("frame", FRAMES, watching, |simulation| (0..FRAMES).for_each(|_| frame(simulation)));

    let mut simulation = trial.resume();
    let id = simulation.find(actor).unwrap();
    often("save", || simulation.to_bytes());
    often("hash", || simulation.hash());
    often("good", || simulation.thing(id).unwrap().goods(good));
    often("actors", || simulation.listing().matching(&Query::all().actors()).unwrap().things().count());
    often("area", || simulation.state_of(area).unwrap());
    often("state", || simulation.state());
    often("why", || simulation.why(id).unwrap());
    often("recall", || simulation.recall(id, &Recall::all()).unwrap());
    often("effect", || simulation.apply(&effect).unwrap());
}

fn frame(simulation: &mut Simulation) {
    simulation.advance(FRAME).unwrap();
    for id in simulation.select(&Query::all().actors().expanded()).unwrap() {
        let actor = simulation.thing(id).unwrap();
        black_box((actor.position(), actor.action(), actor.activity()));
    }
}
