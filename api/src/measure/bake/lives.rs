//! The first weeks of each settlement on each seed: which props went back and forth, and what changed for good.

use std::collections::{BTreeMap, BTreeSet};

use loci_engine::events::meter::{Deed, EXAMPLES_MAX};
use loci_lod::Blueprint;
use loci_lod::bake::{Bake, DAYS, Episode, Example, Premises, counterpart};
use loci_rules::{Geography, KindId, PropId, SettlementId, TextId, ThingId, ValueType};

use super::day::Day;

/// An episode goes in the same way in this share of the lives. The rest may not have got to its end.
const EPISODE_SHARE_MIN: f64 = 0.8;

pub type RoutineProps = BTreeSet<(KindId, PropId)>;

/// How one prop of one thing has gone, from one day's end to the next.
struct Course {
    kind: KindId,
    value: f64,
    steps: usize,
    last_step: usize,
    is_rising: bool,
    has_turned: bool,
}

#[derive(Default)]
pub struct Life {
    pub seed: u64,
    pub home: SettlementId,
    /// By local id.
    pub runs: BTreeMap<(Deed, usize), u64>,
    pub yields: BTreeMap<(Deed, usize), f64>,
    courses: BTreeMap<(u32, PropId), Course>,
    emitted: BTreeMap<TextId, u64>,
    /// Each with its day.
    examples: BTreeMap<TextId, Vec<(usize, Example)>>,
}

impl Life {
    pub fn note(&mut self, Blueprint { rules, atlas, .. }: &Blueprint, day: &Day, exemplar: SettlementId) {
        (self.seed, self.home) = (day.seed, day.home);
        for (deed, output) in &day.work {
            output
                .actors
                .iter()
                .for_each(|(actor, runs)| *self.runs.entry((*deed, actor.local())).or_default() += runs);
            for (thing, amount) in output.yields.iter().filter(|(thing, _)| thing.home() == day.home) {
                *self.yields.entry((*deed, thing.local())).or_default() += amount;
            }
            output.emitted.iter().for_each(|(&what, times)| *self.emitted.entry(what).or_default() += times);
        }
        for example in &day.examples {
            let kept = self.examples.entry(example.what).or_default();
            let instead = |thing| counterpart(atlas, thing, [day.home, exemplar]).unwrap_or(ThingId::NONE);
            kept.extend((kept.len() < EXAMPLES_MAX).then(|| (day.number, example.with_things(instead))));
        }
        let own = day.props.iter().filter(|(thing, ..)| thing.home() == day.home);
        let values: BTreeMap<_, _> = own.map(|&(thing, prop, value)| ((thing.local() as u32, prop), value)).collect();
        // One that is no longer listed is back where it began.
        self.courses.iter_mut().for_each(|(key, course)| course.has_turned |= !values.contains_key(key));
        for (key @ (local, prop), value) in values.into_iter().filter(|(_, value)| !value.is_nan()) {
            let thing = ThingId::new(day.home, local as usize);
            let (kind, is_ref) = (atlas.kind_of(thing), rules.prop(prop).value_type == ValueType::Thing);
            let Some(first) = rules.kind(kind).prop(prop).map(|it| atlas.first_value(thing, it, day.seed)) else {
                continue;
            };
            let fresh =
                Course { kind, value: first, steps: 0, last_step: 0, is_rising: value > first, has_turned: false };
            let course = self.courses.entry(key).or_insert(fresh);
            if value != course.value {
                course.has_turned |= course.steps > 0 && (is_ref || (value > course.value) != course.is_rising);
                (course.value, course.steps, course.last_step) = (value, course.steps + 1, day.number);
            }
        }
    }

    pub fn routine(&self) -> impl Iterator<Item = (KindId, PropId)> {
        self.courses.iter().filter(|(_, course)| course.has_turned).map(|(&(_, prop), course)| (course.kind, prop))
    }

    /// The changes that were never undone, to props that residents read.
    fn lasting<'a>(&'a self, premises: &'a Premises) -> impl Iterator<Item = (&'a (u32, PropId), &'a Course)> {
        self.courses.iter().filter(|((_, prop), it)| premises.props_of(it.kind).iter().any(|spec| spec.id == *prop))
    }

    /// `None` if it cannot be told as one step.
    fn episode(&self, world: &Blueprint, premises: &Premises, events: &[TextId]) -> Option<Episode> {
        let mut told: Vec<_> = events.iter().filter_map(|what| self.examples.get(what)?.first().cloned()).collect();
        told.sort_by_key(|&(day, _)| day);
        let set = |(&(local, prop), course): (&(u32, PropId), &Course)| {
            (course.steps == 1 && world.rules.prop(prop).value_type != ValueType::Thing).then_some((
                local,
                prop,
                course.value,
            ))
        };
        let sets: Vec<_> = self.lasting(premises).map(set).collect::<Option<_>>()?;
        let day = self.lasting(premises).map(|(_, course)| course.last_step).max()?;
        let day = told.last().map_or(day, |&(last, _)| day.max(last));
        Some(Episode { day, events: told.into_iter().map(|(_, event)| event).collect(), sets, is_awaited: false })
    }
}

/// Gives a bake what its design does for good: an episode, or else some first days awake, after which those props are
/// `settled`. Returns why it must always stay awake, if neither will do.
pub fn account_for_lasting_changes(
    world: &Blueprint,
    (lives, premises): (&[&Life], &Premises),
    bake: &mut Bake,
    settled: &mut RoutineProps,
) -> Option<String> {
    let lasting = || lives.iter().flat_map(|life| life.lasting(premises));
    let (&(_, prop), latest) = lasting().max_by_key(|(_, course)| course.last_step)?;
    let enough = (EPISODE_SHARE_MIN * lives.len() as f64).ceil() as usize;
    let counts = |what: TextId| lives.iter().filter_map(move |life| life.emitted.get(&what));
    let emitted: BTreeSet<TextId> = lives.iter().flat_map(|life| life.emitted.keys()).copied().collect();
    let is_once = |what: &TextId| counts(*what).all(|&times| times == 1) && counts(*what).count() >= enough;
    let once: Vec<TextId> = emitted.into_iter().filter(is_once).collect();
    let episodes: Vec<_> = lives.iter().filter_map(|life| life.episode(world, premises, &once)).collect();
    let like =
        |one: &Episode| Vec::from_iter(episodes.iter().filter(|it| it.events == one.events && it.sets == one.sets));
    // If most are alike, one of the first few is among them.
    let candidates = episodes.iter().take(lives.len() - enough + 1);
    if let Some(mut usual) = candidates.map(like).find(|alike| alike.len() >= enough) {
        usual.sort_by_key(|episode| episode.day);
        bake.episode = Some(usual[usual.len() / 2].clone());
    } else if latest.last_step < DAYS - 7 {
        bake.unsettled_days = latest.last_step + 1;
        settled.extend(lasting().map(|(&(_, prop), course)| (course.kind, prop)));
    } else {
        return Some(format!("its residents change `{}` for good, and read it", world.rules.prop(prop).name));
    }
    None
}

/// The props that were moved one way only, and that residents do not read.
pub fn counters(lives: &[&Life], premises: &Premises, routine: &RoutineProps) -> Vec<PropId> {
    let courses = lives.iter().flat_map(|life| &life.courses).map(|(&(_, prop), course)| (course.kind, prop));
    let unread = courses.filter(|course| !routine.contains(course) && !premises.has_prop(course.1));
    Vec::from_iter(unread.map(|(_, prop)| prop).collect::<BTreeSet<_>>())
}

/// A few instances of an event, from as many lives as there are.
pub fn examples(lives: &[&Life], what: TextId) -> Vec<Example> {
    let turns = (0..EXAMPLES_MAX).flat_map(|turn| lives.iter().zip(turn..));
    let found = turns.filter_map(|(life, nth)| life.examples.get(&what).map(|kept| kept[nth % kept.len()].1.clone()));
    let mut examples: Vec<_> = found.take(EXAMPLES_MAX).collect();
    examples.dedup();
    examples
}
