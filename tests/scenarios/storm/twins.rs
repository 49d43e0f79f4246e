//! Simulations that are given the same commands at the same times, and are run in every other way differently.

use std::path::Path;
use std::time::Duration;

use genius_loci::{Command, Event, Filter, Id, Notice, Runner, Script, Simulation, Subscription};

use crate::seeds::Dice;
use crate::story::Story;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Manner {
    /// Saved and loaded again and again, at any instant, which empties every cache of its settlements. Now and then it
    /// loads its world anew too, and so empties those of routes, sight and interests.
    Reloaded,
    /// Has no time for more than a turn at a go, and takes commands while settlements are behind.
    Hurried,
    /// Lets what is unwatched trail by anything up to hours, with a budget or without.
    Trailing,
    /// Skips from event to event on several threads, and keeps changing its subscription.
    Skipping,
    /// On a runner's thread.
    Background,
    /// Takes its commands as the lines of a journal.
    Replaying,
}

const MANNERS: [Manner; 6] =
    [Manner::Reloaded, Manner::Hurried, Manner::Trailing, Manner::Skipping, Manner::Background, Manner::Replaying];

struct Twin {
    simulation: Simulation,
    manner: Manner,
    subscription: Option<Subscription>,
    /// How many events there had been when it took up its manner.
    events_before: usize,
}

impl Twin {
    fn new(mut simulation: Simulation, manner: Manner, events_before: usize, dice: &mut Dice) -> Self {
        simulation.set_threads(if manner == Manner::Skipping { 2 + dice.below(3) } else { 1 }).unwrap();
        simulation.record_events(matches!(manner, Manner::Hurried | Manner::Trailing));
        Self { simulation, manner, subscription: None, events_before }
    }

    fn in_the_background(&mut self, work: impl FnOnce(&Runner<Duration>)) -> Vec<Notice> {
        let runner = Runner::start(self.simulation.clone(), Simulation::now).unwrap();
        work(&runner);
        let notices;
        (self.simulation, notices) = runner.stop().unwrap();
        notices
    }

    fn submit(&mut self, command: &Command, outcome: &Result<Option<Id>, String>, journal: &str) {
        match self.manner {
            Manner::Background => {
                let notices = self.in_the_background(|runner| runner.submit(command.clone()));
                assert_eq!(notices.len(), usize::from(outcome.is_err()), "{notices:?}");
            }
            Manner::Replaying if outcome.is_ok() => self.simulation.replay(&Script::parse(journal).unwrap()).unwrap(),
            manner => {
                let own = self.simulation.submit(command.clone()).map_err(|error| error.to_string());
                assert_eq!(&own, outcome, "the {manner:?} twin");
            }
        }
    }

    fn advance(&mut self, span: Duration, filter: &Filter, dice: &mut Dice) {
        let (end, simulation) = (self.simulation.now() + span, &mut self.simulation);
        match self.manner {
            Manner::Reloaded => {
                simulation.advance(Duration::from_millis(dice.below(span.as_millis() as usize + 1) as u64)).unwrap();
                if dice.one_in(2) {
                    self.reload(dice.one_in(3));
                }
                self.simulation.advance(end - self.simulation.now()).unwrap();
            }
            Manner::Replaying => simulation.advance(span).unwrap(),
            Manner::Trailing if dice.one_in(3) => (1..=4).rev().for_each(|left| {
                simulation.advance(Duration::from_millis((end - simulation.now()).as_millis() as u64 / left)).unwrap()
            }),
            Manner::Hurried | Manner::Trailing => {
                if self.manner == Manner::Trailing {
                    simulation.allow_trailing(Duration::from_secs(16 << dice.below(12)));
                }
                while simulation.now() < end {
                    simulation.advance_within(end - simulation.now(), Duration::ZERO).unwrap();
                }
            }
            Manner::Skipping => {
                self.subscription.into_iter().for_each(|old| simulation.unsubscribe(old));
                self.subscription = simulation.subscribe(filter.clone()).ok();
                // A patch may have taken away what the filter names.
                for _ in self.subscription.iter().flat_map(|_| 0..3) {
                    simulation.skip(end - simulation.now(), filter).unwrap();
                }
                simulation.advance(end - simulation.now()).unwrap();
                simulation.drain_events().for_each(drop);
            }
            Manner::Background => assert!(self.in_the_background(|runner| runner.advance(span)).is_empty()),
        }
    }

    fn reload(&mut self, with_its_world: bool) {
        let bytes = self.simulation.to_bytes();
        let world = self.simulation.world();
        self.simulation =
            if with_its_world { Simulation::from_bytes(&bytes) } else { Simulation::from_bytes_in(&bytes, world) }
                .unwrap();
        self.simulation.set_threads(1).unwrap();
        assert!(self.simulation.to_bytes() == bytes, "it saves differently after a load");
    }

    /// One that listens must have heard as much as the story tells.
    fn finish(mut self, events: &[Event]) -> Simulation {
        self.subscription.into_iter().for_each(|last| self.simulation.unsubscribe(last));
        if matches!(self.manner, Manner::Hurried | Manner::Trailing) {
            self.simulation.settle();
            self.simulation.allow_trailing(Duration::ZERO);
            let heard: Vec<_> = self.simulation.drain_events().collect();
            assert!(heard.is_sorted_by_key(|event| event.time) || self.manner == Manner::Trailing);
            assert_eq!(heard.len(), events.len() - self.events_before, "the {:?} twin's events", self.manner);
        }
        self.simulation.drain_events().for_each(drop);
        self.simulation
    }
}

pub struct Twins {
    twins: Vec<Twin>,
    /// Their own, so that the storm is the same however many they are.
    dice: Dice,
}

impl Twins {
    /// One of each manner. With `ONE_TWIN` set there is one that keeps changing its manner, which takes a third of the time.
    pub fn of(simulation: &Simulation, events_before: usize) -> Self {
        let mut dice = Dice(simulation.hash());
        let manners = if is_one_twin() { dice.pick(&MANNERS).into_iter().collect() } else { MANNERS.to_vec() };
        let twins = manners.into_iter().map(|manner| Twin::new(simulation.clone(), manner, events_before, &mut dice));
        Self { twins: twins.collect(), dice }
    }

    /// `journal` has the command alone, if it was carried out.
    pub fn submit(&mut self, command: &Command, outcome: &Result<Option<Id>, String>, journal: &str) {
        self.twins.iter_mut().for_each(|twin| twin.submit(command, outcome, journal));
    }

    pub fn advance(&mut self, span: Duration, filter: &Filter) {
        self.twins.iter_mut().for_each(|twin| twin.advance(span, filter, &mut self.dice));
    }

    pub fn keep_up_with(&mut self, Story { simulation, events, .. }: &Story, hash: u64) {
        for twin in &mut self.twins {
            if twin.manner == Manner::Reloaded && self.dice.one_in(2) {
                twin.reload(false);
            }
            if twin.simulation.hash() != hash {
                let folder = Path::new(env!("CARGO_TARGET_TMPDIR"));
                simulation.save(folder.join("story.loci")).and(twin.simulation.save(folder.join("twin.loci"))).unwrap();
                panic!("the {:?} twin differs; both are saved in {}", twin.manner, folder.display());
            }
        }
        if is_one_twin() && self.dice.one_in(6) {
            let (simulation, manner) = (self.twins.remove(0).finish(events), self.dice.pick(&MANNERS).unwrap());
            self.twins.push(Twin::new(simulation, manner, events.len(), &mut self.dice));
        }
    }

    pub fn finish(&mut self, hash: u64, events: &[Event]) {
        self.twins.drain(..).for_each(|twin| assert_eq!(twin.finish(events).hash(), hash));
    }
}

pub fn is_one_twin() -> bool {
    std::env::var_os("ONE_TWIN").is_some()
}
