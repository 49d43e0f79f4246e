//! Simulations that are given the same commands at the same times, and are run in every other way differently.

use std::time::Duration;

use genius_loci::{Command, Event, Filter, Id, Runner, Simulation, Subscription};

pub struct Twins {
    /// Saved and loaded again and again.
    reloaded: Simulation,
    /// Has no time for more than a turn at a go, and takes commands while settlements are behind.
    hurried: Simulation,
    /// Skips from event to event on three threads, and keeps changing its subscription.
    skipping: Simulation,
    subscription: Option<Subscription>,
    runner: Runner<Duration>,
    /// How many events there had been when they began.
    events_before: usize,
}

impl Twins {
    pub fn of(simulation: &Simulation, events_before: usize) -> Self {
        let [reloaded, mut hurried, mut skipping, background] = [(); 4].map(|()| simulation.clone());
        hurried.record_events(true);
        skipping.set_threads(3).unwrap();
        let runner = Runner::start(background, Simulation::now).unwrap();
        Self { reloaded, hurried, skipping, subscription: None, runner, events_before }
    }

    pub fn submit(&mut self, command: &Command, outcome: &Result<Option<Id>, String>) {
        self.runner.submit(command.clone());
        for (name, twin) in self.each() {
            assert_eq!(&twin.submit(command.clone()).map_err(|error| error.to_string()), outcome, "the {name} twin");
        }
    }

    pub fn advance(&mut self, span: Duration, filter: Filter) {
        let end = self.reloaded.now() + span;
        self.runner.advance(span);
        self.reloaded.advance(span).unwrap();
        while self.hurried.now() < end {
            self.hurried.advance_within(end - self.hurried.now(), Duration::ZERO).unwrap();
        }
        self.subscription.into_iter().for_each(|old| self.skipping.unsubscribe(old));
        self.subscription = self.skipping.subscribe(filter.clone()).ok();
        // A patch may have taken away what the filter names.
        for _ in self.subscription.iter().flat_map(|_| 0..3) {
            self.skipping.skip(end - self.skipping.now(), &filter).unwrap();
        }
        self.skipping.advance(end - self.skipping.now()).unwrap();
        self.skipping.drain_events().for_each(drop);
    }

    pub fn reload(&mut self) {
        let bytes = self.reloaded.to_bytes();
        self.reloaded = Simulation::from_bytes_in(&bytes, self.reloaded.world()).unwrap();
        self.reloaded.set_threads(1).unwrap();
        assert!(self.reloaded.to_bytes() == bytes, "it saves differently after a load");
    }

    pub fn assert_hash(&mut self, hash: u64) {
        self.each().into_iter().for_each(|(name, twin)| assert_eq!(twin.hash(), hash, "the {name} twin"));
    }

    pub fn assert_same_end(&mut self, hash: u64, events: &[Event]) {
        self.assert_hash(hash);
        self.hurried.advance(Duration::ZERO).unwrap();
        let heard: Vec<_> = self.hurried.drain_events().collect();
        assert!(
            heard.is_sorted_by_key(|event| event.time) && self.events_before + heard.len() == events.len(),
            "the hurried twin's events"
        );
        assert_eq!(self.runner.call(|simulation| simulation.hash()).wait().unwrap(), hash, "the runner");
    }

    fn each(&mut self) -> [(&str, &mut Simulation); 3] {
        [("reloaded", &mut self.reloaded), ("hurried", &mut self.hurried), ("skipping", &mut self.skipping)]
    }
}
