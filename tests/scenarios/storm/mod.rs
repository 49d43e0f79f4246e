//! Storms of the host's commands, valid and not, on the shipped worlds and on generated ones.
//!
//! `STORMS=100..300 cargo test --test scenarios storm::` tries other seeds. A failure prints the command that replays it.

mod commands;
mod generated;
mod levels;
mod promises;
mod stuck;
mod twins;
mod worlds;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::Path;
use std::time::Duration;

use genius_loci::{Amended, Command, Detail, EventKind, Query, Recall, Simulation, Source, World};

use crate::bakes::{BAKERY, BRICKWORKS, baked};
use crate::seeds::{Dice, Seeds};
use crate::story::{LIGHTHOUSE, NAILERY, STABLE, Story, example, load, span, valley};
use commands::{Dealer, Names, Promise, note};
use promises::{Standing, Step};
use twins::{Twins, is_one_twin};

const SEEDS: Seeds = Seeds("STORMS");
/// Between two squalls settlements have time to fold and fall dormant again.
const SQUALLS: usize = 3;
const STEPS: usize = 50;

struct Storm {
    story: Story,
    twins: Twins,
    /// As of the last step.
    standing: Standing,
    names: Names,
    dice: Dice,
    /// Each body's ticket, as a game that goes by the events has it.
    tickets: BTreeMap<String, u32>,
    events_read: usize,
}

impl Storm {
    fn new(world: &World, seed: u64) -> Self {
        let story = Story::in_world(world, seed);
        let simulation = &story.simulation;
        let (twins, names, standing) = (Twins::of(simulation, 0), Names::of(simulation), Standing::of(simulation));
        Self { story, twins, standing, names, dice: Dice(seed), tickets: BTreeMap::new(), events_read: 0 }
    }

    /// The twins must have come to the same end.
    fn finish(&mut self) {
        self.twins.finish(self.story.hash(), &self.story.events);
    }

    /// Patching the running world is the same as loading its save in the patched one.
    fn patch(&mut self, world: &World) {
        self.finish();
        println!("{:?} patch", self.story.simulation.now());
        self.save_before_step();
        let loaded = Simulation::from_bytes_in(&self.story.simulation.to_bytes(), world);
        let changed = self.story.simulation.change_world(world).map(drop).map_err(|error| error.to_string());
        assert_eq!(changed, loaded.as_ref().map(drop).map_err(ToString::to_string));
        let loaded = loaded.unwrap_or_else(|refusal| self.after_refusal(&refusal.to_string()));
        self.story.advance(Duration::ZERO);
        if changed.is_ok() {
            self.follow_renames();
        }
        assert_eq!(self.story.advance(Duration::ZERO).hash(), loaded.hash(), "the patched save");
        self.twins = Twins::of(&loaded, self.story.events.len());
        self.standing = Standing::of(&self.story.simulation);
        self.follow_tickets();
        self.read_everything();
    }

    /// A patch may be refused only for taking a player away, and must then change nothing.
    fn after_refusal(&self, cause: &str) -> Simulation {
        assert!(cause.contains("is a player"), "{cause}");
        assert_eq!(self.story.hash(), self.standing.summary.hash, "after: {cause}");
        self.story.simulation.clone()
    }

    /// As a game must: when settlements are split or joined, what was spawned in them gets a new name.
    fn follow_renames(&mut self) {
        let amendments = self.story.simulation.migration().amendments().iter();
        let renames = amendments.filter(|it| it.change == Amended::Renamed && it.what == "thing");
        let renames: BTreeMap<_, _> = renames.map(|it| (it.name.clone(), it.note.replace("to ", ""))).collect();
        let renamed = |name: &String| renames.get(name).unwrap_or(name).clone();
        self.read_tickets();
        self.tickets = self.tickets.iter().map(|(name, &ticket)| (renamed(name), ticket)).collect();
        for name in std::mem::take(&mut self.names.favourites) {
            note(&mut self.names.favourites, &renamed(&name));
        }
        self.story.rename(renamed);
    }

    fn dealer(&mut self) -> Dealer<'_> {
        Dealer { dice: &mut self.dice, names: &self.names, simulation: &self.story.simulation }
    }

    fn rage(&mut self, longest: Duration) {
        for _ in 0..STEPS {
            if self.dice.one_in(3) {
                let pause = self.dealer().pause(longest);
                self.advance(pause);
            } else {
                let (command, promise) = self.dealer().command();
                self.submit(&command, promise);
            }
            if self.dice.one_in(8) {
                self.read_everything();
            }
        }
    }

    /// For a lone seed, so that the step that fails can be tried by hand.
    fn save_before_step(&self) {
        if SEEDS.or(0..0).count() == 1 {
            self.story.simulation.save(Path::new(env!("CARGO_TARGET_TMPDIR")).join("before.loci")).unwrap();
        }
    }

    fn advance(&mut self, pause: Duration) {
        println!("{:?} advance {pause:?}", self.story.simulation.now());
        self.save_before_step();
        let filter = self.dealer().filter();
        self.story.advance(pause);
        self.twins.advance(pause, &filter);
        self.check_step(false);
    }

    fn submit(&mut self, command: &Command, promise: Promise) {
        println!("{:?} {command:?}", self.story.simulation.now());
        self.save_before_step();
        self.story.simulation.record_commands(true);
        let outcome = self.story.simulation.submit(command.clone()).map_err(|error| error.to_string());
        println!("=> {outcome:?}");
        self.twins.submit(command, &outcome, &self.story.simulation.journal().unwrap());
        self.story.advance(Duration::ZERO);
        let is_unseen = matches!(promise, Promise::Unseen);
        match outcome {
            Ok(spawned) => {
                self.assert_kept(promise);
                if let Some(thing) = spawned.map(|id| self.story.simulation.thing(id).unwrap()) {
                    note(if thing.is_actor() { &mut self.names.actors } else { &mut self.names.things }, &thing.name());
                }
            }
            Err(cause) => {
                let before = (self.standing.summary.hash, self.events_read);
                assert_eq!((self.story.hash(), self.story.events.len()), before, "after: {cause}");
            }
        }
        self.check_step(is_unseen);
    }

    /// The story has checked the ledger, and the twins check one history and that all is data.
    fn check_step(&mut self, is_unseen: bool) {
        let after = Standing::of(&self.story.simulation);
        let step = Step { before: &self.standing, events: &self.story.events[self.events_read..], after: &after };
        self.twins.keep_up_with(&self.story, after.summary.hash);
        step.assert_level_is_as_asked();
        step.assert_nothing_appears_or_vanishes();
        if is_unseen {
            step.assert_seam_unseen();
        }
        step.assert_cost_follows_events();
        step.assert_nobody_is_silent();
        self.standing = after;
        self.follow_tickets();
    }

    fn assert_kept(&mut self, promise: Promise) {
        // The turn that follows a command may be a thing's last.
        let thing = |name: &String| self.story.simulation.thing(name).ok();
        match promise {
            Promise::Nothing | Promise::Unseen => {}
            Promise::Driven(actor, is_so) => {
                assert!(thing(&actor).is_none_or(|thing| thing.is_driven() == is_so), "{actor}'s reins");
                note(&mut self.names.favourites, &actor);
            }
            Promise::Suspended(actor, is_so) => {
                assert!(thing(&actor).is_none_or(|thing| thing.is_suspended() == is_so), "{actor}'s suspension");
                note(&mut self.names.favourites, &actor);
            }
            Promise::Answered(actor, ticket) => assert_eq!(self.tickets.remove(&actor), Some(ticket), "{actor}"),
            Promise::Put(moved, holder) => {
                let inside = self.story.simulation.select(&Query::all().inside(&holder)).unwrap();
                assert!(inside.contains(&thing(&moved).unwrap().id()), "{moved} is not in {holder}");
            }
        }
    }

    /// Each ticket ends once, before the next begins.
    fn read_tickets(&mut self) {
        for event in &self.story.events[self.events_read..] {
            match &event.kind {
                EventKind::Intent(intent) => {
                    assert_eq!(self.tickets.insert(intent.actor.clone(), intent.ticket), None, "{event:?}");
                }
                EventKind::Cancelled { actor, ticket, .. } => {
                    assert_eq!(self.tickets.remove(actor), Some(*ticket), "{event:?}");
                }
                _ => {}
            }
        }
        self.events_read = self.story.events.len();
    }

    /// Those that have not ended are those that can be read.
    fn follow_tickets(&mut self) {
        self.read_tickets();
        let open = self.names.favourites.iter().filter_map(|actor| self.story.simulation.thing(actor).ok()?.intent());
        let open = open.inspect(|intent| assert!(intent.expires >= self.story.simulation.now(), "{intent:?}"));
        assert_eq!(open.map(|intent| (intent.actor, intent.ticket)).collect::<BTreeMap<_, _>>(), self.tickets);
    }

    fn read_everything(&mut self) {
        let (simulation, state) = (&self.story.simulation, &self.standing.state);
        self.names.learn(simulation, state);
        let named = |query| -> BTreeSet<_> {
            simulation.select(&query).unwrap().into_iter().map(|id| simulation.thing(id).unwrap().name()).collect()
        };
        assert!(named(Query::all()).iter().eq(state.things.keys()));
        let area = self.dice.pick(&self.names.areas).unwrap();
        let inside: BTreeSet<_> = simulation.state_of(&area).unwrap().things.into_keys().collect();
        assert_eq!(named(Query::all().inside(&area)), inside, "{area}");
        for actor in self.names.favourites.iter().filter(|actor| simulation.thing(*actor).is_ok_and(|it| it.is_actor()))
        {
            assert!(!simulation.why(actor).unwrap().to_string().is_empty());
            assert!(!simulation.recall(actor, &Recall::all()).unwrap().to_string().is_empty());
        }
    }

    /// Lets go of everyone. Whoever has anything in hand must then get on with it, or say why not.
    fn calm(&mut self, time: Duration) {
        let (held, simulation) = (self.names.favourites.clone(), &self.story.simulation);
        let unwatch = simulation.observers().into_iter().map(Command::leave).chain([Command::detail(Detail::Auto)]);
        for command in unwatch.chain(simulation.pins().into_iter().map(Command::unpin)) {
            self.submit(&command, Promise::Unseen);
        }
        for actor in &held {
            self.submit(&Command::resume(actor), Promise::Suspended(actor.clone(), false));
            self.submit(&Command::release(actor), Promise::Driven(actor.clone(), false));
        }
        let (start, first) = (self.story.simulation.clone(), self.events_read);
        self.advance(time);
        let (events, end) = (&self.story.events[first..], &self.story.simulation);
        for actor in &held {
            assert!(!end.thing(actor).is_ok_and(|it| it.is_driven() || it.is_suspended()), "{actor} is still held");
            assert!(!stuck::is_stuck(actor, &start, events, end), "{actor} is stuck: {}", self.story.why(actor));
        }
    }
}

fn over_seeds(usual: Range<u64>, storm: impl Fn(u64)) {
    SEEDS.try_each(usual, if is_one_twin() { "ONE_TWIN=1 " } else { "" }, storm);
}

/// `longest` is the longest pause between two commands, and `calm` is enough for anyone to finish a step.
fn weather(source: Source, usual: Range<u64>, [longest, calm]: [&str; 2]) {
    let world = load(source);
    over_seeds(usual, |seed| {
        println!("seed {seed}");
        let mut storm = Storm::new(&world, seed);
        for _ in 0..SQUALLS {
            storm.rage(span(longest));
            levels::assert_same_work(&storm.story.simulation, span(longest));
            storm.calm(span(calm));
        }
        storm.finish();
    });
}

#[test]
fn in_the_inn() {
    weather(Source::built_in("inn"), 0..8, ["30m", "2h"]);
}

#[test]
fn in_the_valley() {
    weather(valley(2).set("membrane.keep=10").set("membrane.budget=20"), 0..1, ["2h", "10h"]);
}

#[test]
fn in_a_valley_that_falls_dormant() {
    weather(valley(2).set("membrane.dormancy=true").set("membrane.keep=0"), 0..1, ["6h", "2d"]);
}

#[test]
fn on_a_highway_whose_market_folds() {
    weather(Source::built_in("highway").set("membrane.keep=0"), 0..8, ["2h", "1d"]);
}

#[test]
fn in_the_arena() {
    weather(Source::built_in("arena"), 0..2, ["20s", "10m"]);
}

#[test]
fn in_the_small_worlds() {
    for name in ["brute", "button", "garden", "machine", "mail", "river"] {
        weather(Source::built_in(name), 0..2, ["20s", "1d"]);
    }
    for text in [LIGHTHOUSE, STABLE] {
        weather(Source::text(text), 0..2, ["2h", "1d"]);
    }
}

#[test]
fn in_workshops_that_fall_dormant() {
    for text in [BAKERY, BRICKWORKS, NAILERY] {
        weather(baked(text).set("membrane.keep=0"), 0..3, ["12h", "3d"]);
    }
}

#[test]
fn among_parties_and_in_the_packs() {
    let pages = [
        include_str!("../../../docs/parties.md"),
        include_str!("../../../docs/packs/combat.md"),
        include_str!("../../../docs/packs/law.md"),
        include_str!("../../../docs/packs/market.md"),
        include_str!("../../../docs/packs/quests.md"),
    ];
    pages.into_iter().for_each(|page| weather(example(page), 0..1, ["9h", "2d"]));
}
