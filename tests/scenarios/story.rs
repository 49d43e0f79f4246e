//! World text in, happenings out. Every scenario is told through this module.
//!
//! A story checks the standing promises each time that it advances, so no scenario has to: the ledger balances, events
//! come in order of time, and no activity ends that has not begun.

use std::collections::BTreeMap;
use std::time::Duration;

use genius_loci::{
    Attempt, Detail, Error, Event, EventKind, Explanation, GoodCounts, Lesson, Mistake, Outcome, Prop, Recall,
    Recollection, ScoredAlternative, Script, Simulation, Source, Summary, ThingState, World, parse_duration,
};

pub const LEVELS: [Detail; 2] = [Detail::Full, Detail::Abstract];
pub const NOTHING: [&str; 0] = [];

pub const LIGHTHOUSE: &str = include_str!("worlds/lighthouse.toml");
pub const NAILERY: &str = include_str!("worlds/nailery.toml");
pub const HAMLETS: &str = include_str!("worlds/hamlets.toml");
pub const STABLE: &str = include_str!("worlds/stable.toml");

#[track_caller]
pub fn span(text: &str) -> Duration {
    parse_duration(text).unwrap()
}

/// A world of one file that uses the standard pack. The text may go on with keys such as `world.start`.
pub fn scene(text: &str) -> Source {
    Source::text(&format!("world.format = 1\nworld.use = [\"standard\"]\n{text}"))
}

/// The first world that a page of the manual shows.
pub fn example(page: &str) -> Source {
    Source::text(page.split("```toml\n").nth(1).and_then(|rest| rest.split("```").next()).unwrap())
}

pub fn valley(villages: usize) -> Source {
    Source::built_in("valley").set(&format!("area.village.count={villages}"))
}

#[track_caller]
pub fn load(source: Source) -> World {
    source.load().unwrap_or_else(|error| panic!("the world does not load:\n{error}"))
}

#[track_caller]
pub fn mistakes<T: std::fmt::Debug>(result: Result<T, Error>) -> Vec<Mistake> {
    match result {
        Err(Error::Mistakes(mistakes)) => mistakes,
        other => panic!("expected mistakes, found {other:?}"),
    }
}

#[track_caller]
pub fn assert_near(found: f64, wanted: f64) {
    assert!((found - wanted).abs() < 1e-6, "expected {wanted}, found {found}");
}

/// Tells the same story tile by tile, and then atomically.
#[track_caller]
pub fn at_both_levels(source: Source, mut tell: impl FnMut(&mut Story)) {
    let world = load(source);
    for level in LEVELS {
        println!("at {level:?} detail");
        tell(Story::in_world(&world, 1).detail(level));
    }
}

/// A script that watches an area and looks away by turns.
pub fn flicker(area: &str, period: &str, until: &str) -> String {
    let times = (0..span(until).as_millis()).step_by(span(period).as_millis() as usize);
    times.zip(["observe", "leave"].iter().cycle()).map(|(time, verb)| format!("{time}ms {verb} {area}\n")).collect()
}

/// A simulation, and all that has happened in it.
pub struct Story {
    pub simulation: Simulation,
    pub events: Vec<Event>,
    script: Script,
    /// How many of each actor's activities have begun and not ended.
    open: BTreeMap<(String, String), usize>,
}

/// Telling it.
impl Story {
    #[track_caller]
    pub fn of(source: Source) -> Self {
        Self::in_world(&load(source), 1)
    }

    pub fn in_world(world: &World, seed: u64) -> Self {
        Self::of_simulation(Simulation::new(world, seed))
    }

    /// With the activities that are under way counted as begun.
    pub fn resuming(simulation: Simulation) -> Self {
        let mut story = Self::of_simulation(simulation);
        for (name, thing) in story.simulation.state().things {
            thing.doing.into_iter().for_each(|what| *story.open.entry((name.clone(), what)).or_default() += 1);
        }
        story
    }

    fn of_simulation(mut simulation: Simulation) -> Self {
        simulation.set_threads(1).unwrap();
        simulation.record_events(true);
        Self { simulation, events: Vec::new(), script: Script::default(), open: BTreeMap::new() }
    }

    /// Follows a patch that has given actors new names.
    pub fn rename(&mut self, renamed: impl Fn(&String) -> String) {
        for ((actor, what), count) in std::mem::take(&mut self.open) {
            *self.open.entry((renamed(&actor), what)).or_default() += count;
        }
    }

    /// Another telling, from this instant on.
    pub fn twin(&self) -> Self {
        let (events, open) = (self.events.clone(), self.open.clone());
        Self { simulation: self.simulation.clone(), events, script: self.script.clone(), open }
    }

    pub fn detail(&mut self, detail: Detail) -> &mut Self {
        self.simulation.set_detail(detail);
        self
    }

    /// Keeps an event for all that any actor learns.
    pub fn learning(&mut self) -> &mut Self {
        self.simulation.record_learning(true);
        self
    }

    /// Timed commands, which are carried out as the story reaches them.
    #[track_caller]
    pub fn script(&mut self, text: &str) -> &mut Self {
        self.script = Script::parse(text).unwrap();
        self
    }

    #[track_caller]
    pub fn apply(&mut self, effect: &str) -> &mut Self {
        self.simulation.apply(effect).unwrap_or_else(|error| panic!("`{effect}`: {error}"));
        self
    }

    #[track_caller]
    pub fn observe(&mut self, area: &str) -> &mut Self {
        self.simulation.observe(area).unwrap();
        self
    }

    #[track_caller]
    pub fn leave(&mut self, area: &str) -> &mut Self {
        self.simulation.leave(area).unwrap();
        self
    }

    /// Runs up to a time counted from the world's start.
    #[track_caller]
    pub fn until(&mut self, time: &str) -> &mut Self {
        self.advance(span(time) - self.simulation.now())
    }

    #[track_caller]
    pub fn advance(&mut self, span: Duration) -> &mut Self {
        self.simulation.play(&self.script, span).unwrap_or_else(|error| panic!("{error}"));
        self.listen();
        for (good, counts) in self.summary().goods {
            assert_eq!(counts.start + counts.made, counts.used + counts.held, "the ledger of {good}: {counts:?}");
        }
        self
    }

    /// Goes on from a snapshot of this instant, which must save to the same bytes again.
    #[track_caller]
    pub fn save_and_resume(&mut self) -> &mut Self {
        self.listen();
        let (bytes, threads) = (self.simulation.to_bytes(), self.simulation.threads());
        self.simulation = Simulation::from_bytes(&bytes).unwrap_or_else(|error| panic!("{error}"));
        self.simulation.set_threads(threads).unwrap();
        self.simulation.record_events(true);
        assert!(
            self.simulation.to_bytes() == bytes,
            "saved at {:?}, it saves differently again",
            self.simulation.now()
        );
        self
    }

    #[track_caller]
    fn listen(&mut self) {
        for event in self.simulation.drain_events() {
            let before = self.events.last();
            assert!(before.is_none_or(|before| before.time <= event.time), "{event:?} follows {before:?}");
            match &event.kind {
                EventKind::Began { actor, what, .. } => {
                    *self.open.entry((actor.clone(), what.clone())).or_default() += 1;
                }
                EventKind::Ended { actor, what, .. } => {
                    let open = self.open.entry((actor.clone(), what.clone())).or_default();
                    assert!(*open > 0, "{event:?} has not begun");
                    *open -= 1;
                }
                _ => {}
            }
            self.events.push(event);
        }
    }
}

/// What has happened.
impl Story {
    pub fn done(&self) -> impl Iterator<Item = &Attempt> {
        self.events.iter().filter_map(|event| if let EventKind::Did(deed) = &event.kind { Some(deed) } else { None })
    }

    pub fn failed(&self) -> impl Iterator<Item = &Attempt> {
        self.events.iter().filter_map(|event| if let EventKind::Failed(deed) = &event.kind { Some(deed) } else { None })
    }

    /// Each interaction that took effect, as `"take key"`.
    pub fn deeds(&self) -> Vec<String> {
        self.done().map(in_words).collect()
    }

    pub fn deeds_of(&self, actor: &str) -> Vec<String> {
        self.done().filter(|deed| deed.actor == actor).map(in_words).collect()
    }

    /// Each interaction that met the truth and failed, as `"open door"`.
    pub fn failures(&self) -> Vec<String> {
        self.failed().map(in_words).collect()
    }

    /// When an interaction took effect, each time.
    pub fn times_of(&self, interaction: &str) -> Vec<Duration> {
        self.done().filter(|deed| deed.what == interaction).map(|deed| deed.at).collect()
    }

    pub fn beginnings(&self, activity: &str) -> Vec<Duration> {
        let began = |event: &&Event| matches!(&event.kind, EventKind::Began { what, .. } if what == activity);
        self.events.iter().filter(began).map(|event| event.time).collect()
    }

    pub fn endings(&self, activity: &str) -> Vec<(Duration, Outcome)> {
        let ending = |event: &Event| match &event.kind {
            EventKind::Ended { what, outcome, .. } if what == activity => Some((event.time, *outcome)),
            _ => None,
        };
        self.events.iter().filter_map(ending).collect()
    }

    /// Each actor and activity that has begun and not ended, as often as it has.
    pub fn unfinished(&self) -> Vec<(String, String)> {
        self.open.iter().flat_map(|(which, &count)| vec![which.clone(); count]).collect()
    }

    /// What an actor's lessons of one kind were about, sorted. They are kept only after [`Story::learning`].
    pub fn learned(&self, learner: &str, lesson: Lesson) -> Vec<&str> {
        let lessons = self.events.iter().filter_map(|event| match &event.kind {
            EventKind::Learned { actor, what, about, .. } if actor == learner && *what == lesson => {
                Some(about.as_str())
            }
            _ => None,
        });
        let mut lessons: Vec<_> = lessons.collect();
        lessons.sort_unstable();
        lessons
    }

    /// The areas at the end of each road that an actor has travelled.
    pub fn arrivals(&self, traveller: &str) -> Vec<&str> {
        let arrivals = self.events.iter().filter_map(|event| match &event.kind {
            EventKind::Arrived { actor, area, .. } if actor == traveller => Some(area.as_str()),
            _ => None,
        });
        arrivals.collect()
    }
}

/// How things stand.
impl Story {
    pub fn summary(&self) -> Summary {
        self.simulation.summary()
    }

    pub fn hash(&self) -> u64 {
        self.simulation.hash()
    }

    #[track_caller]
    pub fn ledger(&self, good: &str) -> GoodCounts {
        self.summary().goods[good]
    }

    /// Each stall, as `"actor goal"`.
    pub fn stalled(&self) -> Vec<String> {
        self.summary().stalled.iter().map(|stall| format!("{} {}", stall.actor, stall.goal)).collect()
    }

    #[track_caller]
    pub fn why(&self, actor: &str) -> Explanation {
        self.simulation.why(actor).unwrap_or_else(|error| panic!("{error}"))
    }

    /// An actor's best way to a goal.
    #[track_caller]
    pub fn best_way(&self, actor: &str, goal: &str) -> ScoredAlternative {
        let why = self.why(actor);
        let Some(way) = why.alternatives.iter().find(|way| way.goal == goal) else {
            panic!("no way to {goal}:\n{why}")
        };
        way.clone()
    }

    #[track_caller]
    pub fn recall(&self, actor: &str, question: &Recall) -> Recollection {
        self.simulation.recall(actor, question).unwrap()
    }

    pub fn things(&self) -> Vec<String> {
        self.simulation.state().things.into_keys().collect()
    }

    pub fn expanded(&self) -> Vec<String> {
        self.simulation.state().areas.into_iter().filter(|(_, area)| area.expanded).map(|(name, _)| name).collect()
    }

    #[track_caller]
    pub fn thing(&self, name: &str) -> ThingState {
        self.simulation.state_of(name).unwrap_or_else(|error| panic!("{error}")).things[name].clone()
    }

    #[track_caller]
    pub fn holder(&self, thing: &str) -> String {
        self.thing(thing).holder.unwrap()
    }

    #[track_caller]
    pub fn holds(&self, thing: &str, good: &str) -> u64 {
        assert!(self.summary().goods.contains_key(good), "the world has no good `{good}`");
        self.thing(thing).goods.get(good).copied().unwrap_or(0)
    }

    /// A prop as it is shown: `true`, `2.5`, `"text"`, a thing's name or `none`.
    #[track_caller]
    pub fn prop(&self, thing: &str, prop: &str) -> String {
        self.thing(thing).props[prop].to_string()
    }

    #[track_caller]
    pub fn number(&self, thing: &str, prop: &str) -> f64 {
        match self.thing(thing).props[prop] {
            Prop::Number(number) => number,
            ref other => panic!("{thing}.{prop} is {other}"),
        }
    }
}

fn in_words(attempt: &Attempt) -> String {
    format!("{} {}", attempt.what, attempt.target)
}
