//! A world in the making, and what must come of it.

use std::ops::RangeInclusive;
use std::time::Duration;

use super::land::{Land, Spot};
use super::names::Names;
use crate::story::Story;

/// Something to count when a puzzle has run. Its names are written as in the puzzle's text.
#[derive(Debug)]
pub enum Measure {
    /// How much of a good these hold between them.
    Held(Vec<String>, String),
    Made(String),
    Used(String),
    /// A prop that is a whole number.
    Prop(String, &'static str),
    /// How many things are of a kind.
    Things(&'static str),
    /// How often an interaction was done to a thing.
    Deeds(&'static str, String),
    /// How many unbroken runs of an interaction an actor did.
    Runs(String, &'static str),
}

impl Measure {
    pub fn held(holder: &str, good: &str) -> Self {
        Self::Held(vec![holder.into()], good.into())
    }

    fn take(&self, story: &Story, names: &Names) -> usize {
        let told = |name: &str| names.fill_in(name);
        match self {
            Self::Held(holders, good) => holders.iter().map(|it| story.holds(&told(it), &told(good)) as usize).sum(),
            Self::Made(good) => story.ledger(&told(good)).made as usize,
            Self::Used(good) => story.ledger(&told(good)).used as usize,
            Self::Prop(thing, prop) => story.number(&told(thing), &told(prop)) as usize,
            Self::Things(kind) => story.simulation.state().things.values().filter(|it| it.kind == told(kind)).count(),
            Self::Deeds(what, target) => {
                story.done().filter(|it| it.what == told(what) && it.target == told(target)).count()
            }
            Self::Runs(actor, what) => {
                let deeds: Vec<_> = story.done().filter(|deed| deed.actor == told(actor)).collect();
                deeds.chunk_by(|a, b| a.what == b.what).filter(|run| run[0].what == told(what)).count()
            }
        }
    }
}

pub struct Puzzle {
    pub land: Land,
    /// Lines of TOML, all with dotted keys.
    rules: String,
    /// Time enough for the answer to have come about.
    pub lasts: Duration,
    answer: Vec<(Measure, RangeInclusive<usize>)>,
}

impl Puzzle {
    pub fn on(land: Land) -> Self {
        Self { land, rules: String::new(), lasts: Duration::ZERO, answer: Vec::new() }
    }

    pub fn write(&mut self, lines: &str) {
        self.rules.extend(lines.lines().map(str::trim).filter(|line| !line.is_empty()).flat_map(|line| [line, "\n"]));
    }

    /// `keys` are further keys of its table. Returns its name.
    pub fn put(&mut self, name: &str, kind: &str, spot: Spot, keys: &str) -> String {
        let (place, comma) = (self.land.place(spot), if keys.is_empty() { "" } else { ", " });
        self.write(&format!("thing.{name} = {{ kind = '{kind}', {place}{comma}{keys} }}"));
        name.into()
    }

    pub fn allow(&mut self, seconds: f64) {
        self.lasts += Duration::from_secs(seconds.ceil() as u64);
    }

    pub fn expect(&mut self, measure: Measure, wanted: usize) {
        self.expect_within(measure, wanted..=wanted);
    }

    pub fn expect_within(&mut self, measure: Measure, wanted: RangeInclusive<usize>) {
        self.answer.push((measure, wanted));
    }

    pub fn text(&self) -> String {
        let answer = self.answer.iter().map(|(measure, wanted)| format!("# {measure:?} is {wanted:?}\n"));
        format!("# After {:?}:\n{}{}{}", self.lasts, answer.collect::<String>(), self.rules, self.land.text())
    }

    pub fn files(&self, names: &Names, is_joined: bool) -> Vec<(String, String)> {
        let text = names.fill_in(&self.text()) + if is_joined { "world.min_crossing = '1d'\n" } else { "" };
        [("world.toml".into(), text)].into_iter().chain(self.land.drawings.clone()).collect()
    }

    pub fn check(&self, story: &Story, names: &Names) {
        let taken = self.answer.iter().map(|(measure, wanted)| (measure, wanted, measure.take(story, names)));
        let wrong = taken.filter(|(_, wanted, found)| !wanted.contains(found));
        let wrong: Vec<_> = wrong.map(|(it, wanted, found)| format!("{it:?} is {found}, and not {wanted:?}")).collect();
        assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    }
}
