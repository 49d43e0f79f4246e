//! One run of an audit, and the figures that it yields. They are kept by name, since a script may change the world.

use std::collections::BTreeMap;
use std::time::Duration;

use loci_engine::events::meter::Deed;
use loci_engine::{Engine, Realm};
use loci_lod::Blueprint;
use loci_rules::{Dice, Geography, Key, PropSpec, Rulebook, SettlementId, ThingId};

use super::holdings::holdings;
use super::{Measure, Mode};
use crate::command::{Order, Plain};
use crate::{Detail, Error, Event, EventKind, Filter, Prop, Script, Simulation, Spread, Topic, World};

/// How many times in a run the needs and holdings are read and the camera jumps, on average.
const STEPS: u32 = 1000;
/// The needs of a larger world are read from this many of its actors.
const ACTORS_READ_MAX: usize = 1000;

pub type Subject = (Measure, String);

#[derive(Debug, Default)]
pub struct Figures {
    pub totals: BTreeMap<Subject, f64>,
    /// How much of a good each activity made, or how often it did an interaction or changed a need.
    pub sources: BTreeMap<Subject, BTreeMap<String, f64>>,
    /// Of each holding, in full detail: what it began with, and all that it was seen to gain.
    pub had: BTreeMap<String, f64>,
}

#[derive(Clone, Copy, Debug)]
pub struct Trial<'a> {
    pub world: &'a World,
    pub script: &'a Script,
    /// `None` is full detail.
    pub mode: Option<Mode>,
    pub seed: u64,
    pub span: Duration,
}

#[derive(Clone, Copy, Default)]
struct Usage {
    begun: u64,
    under_way: i128,
    /// The ends so far less the beginnings.
    millis: i128,
}

/// What is noted as a run goes on.
#[derive(Default)]
struct Notes {
    figures: Figures,
    usage: BTreeMap<String, Usage>,
    needs: BTreeMap<String, Vec<f64>>,
    held: BTreeMap<String, f64>,
    values: BTreeMap<String, Spread>,
    /// The actors whose needs are read, and the version of the world that their ids belong to.
    sampled: (Option<u64>, Vec<ThingId>),
}

impl Trial<'_> {
    /// `progress` is told what share of the run is done.
    pub fn run(self, threads: usize, progress: impl FnMut(f64)) -> Result<Figures, Error> {
        let way = self.mode.map_or("full detail".into(), |mode| format!("the {mode} mode"));
        self.play(threads, progress).map_err(|error| error.noting(&format!("in {way}, on seed {}", self.seed)))
    }

    fn play(self, threads: usize, mut progress: impl FnMut(f64)) -> Result<Figures, Error> {
        let (mut simulation, mut notes) = (Simulation::new(self.world, self.seed), Notes::default());
        simulation.set_threads(threads)?;
        simulation.set_detail(match self.mode {
            None => Detail::Full,
            Some(Mode::Atomic) => Detail::Abstract,
            Some(Mode::Default | Mode::Flickered | Mode::Dormant) => Detail::Auto,
        });
        simulation.subscribe(Filter::topics([Topic::Began, Topic::Ended, Topic::Did, Topic::Emitted]))?;
        simulation.engine_mut().read_meters();
        let flickers = self.mode == Some(Mode::Flickered);
        // The mode decides the detail, and the flickering camera has the pins to itself.
        let script = self.script.without(|order| {
            matches!(order, Order::Detail(_)) || flickers && matches!(order, Order::On(Plain::Pin | Plain::Unpin, _))
        });
        let mut dice = Dice::named("audit").with(self.seed);
        while self.span.saturating_sub(simulation.now()).as_millis() > 0 {
            dice = dice.with(0);
            if flickers {
                flicker(simulation.engine_mut(), dice);
            } else if self.mode.is_none() {
                notes.read_holdings(simulation.realm());
            }
            // Uneven steps cannot fall in with a routine.
            let step = Duration::from_millis(
                1 + dice.below((self.span / (STEPS / 2)).as_millis().min(u64::MAX.into()) as u64),
            );
            simulation.play(&script, step.min(self.span - simulation.now()))?;
            notes.read_needs(&simulation);
            notes.take_news(&mut simulation);
            progress(simulation.now().div_duration_f64(self.span));
        }
        simulation.engine_mut().land_all();
        notes.take_news(&mut simulation);
        notes.read_holdings(simulation.realm());
        progress(1.0);
        Ok(notes.conclude(&simulation))
    }
}

/// Extras have no life of their own where nobody looks, by their author's choice. One with a name never folds.
fn is_extra(world: &Blueprint, actor: ThingId) -> bool {
    world.atlas.design(actor.home()).foldable.binary_search(&(actor.local() as u32)).is_ok()
}

fn is_extra_called(world: &Blueprint, name: &str) -> bool {
    world.atlas.find(name).is_some_and(|actor| is_extra(world, actor))
}

/// A need is a prop of an actor's own that drifts, and that some interaction changes.
fn is_need(rules: &Rulebook, spec: &PropSpec) -> bool {
    spec.drift.moves() && spec.role.is_none() && !rules.writers_of(Key::Prop(spec.id)).is_empty()
}

/// In each settlement the camera is off, on the whole of it, or on one area, with equal odds.
fn flicker(engine: &mut Engine, dice: Dice) {
    let world = engine.realm().world().clone();
    let shots = (0..world.atlas.settlements().len()).map(SettlementId::at).filter_map(|id| {
        let dice = dice.with(id.index() as u64 + 1);
        let area = dice.with(0).below(world.atlas.layout(id).area_count() as u64) as usize;
        // An area that holds whole settlements would keep them all in view.
        let is_local = |&area: &ThingId| world.atlas.subtree(area).iter().all(|inner| inner.home() == id);
        [None, Some(0), Some(area)][dice.below(3) as usize].map(|local| ThingId::new(id, local)).filter(is_local)
    });
    engine.replace_pins(shots.collect());
}

impl Figures {
    fn add(&mut self, measure: Measure, name: String, amount: f64) {
        *self.totals.entry((measure, name)).or_default() += amount;
    }
}

impl Notes {
    fn take_news(&mut self, simulation: &mut Simulation) {
        let world = simulation.world().blueprint.clone();
        simulation.drain_events().for_each(|event| self.note_event(&world, event));
        self.read_meters(simulation.engine_mut());
    }

    fn note_event(&mut self, world: &Blueprint, event: Event) {
        let (actor, activity, change) = match event.kind {
            EventKind::Began { actor, what, .. } => (actor, what, 1),
            EventKind::Ended { actor, what, .. } => (actor, what, -1),
            EventKind::Emitted { what, values, .. } => {
                for (name, value) in values {
                    if let Prop::Number(number) = value {
                        self.values.entry(format!("{what}.{name}")).or_default().add(number);
                    }
                }
                return self.figures.add(Measure::Emitted, what, 1.0);
            }
            EventKind::Did(deed) if !is_extra_called(world, &deed.actor) => {
                return self.figures.add(Measure::Done, deed.what, 1.0);
            }
            _ => return,
        };
        if !is_extra_called(world, &actor) {
            let usage = self.usage.entry(activity).or_default();
            usage.begun += u64::from(change > 0);
            usage.under_way += change;
            usage.millis -= change * event.time.as_millis() as i128;
        }
    }

    fn read_meters(&mut self, engine: &mut Engine) {
        let (meters, realm) = (engine.read_meters(), engine.realm());
        let rules = &realm.world().rules;
        let props = rules.kinds.iter().flat_map(|kind| &kind.props);
        let needs: BTreeMap<_, _> =
            props.filter(|spec| is_need(rules, spec)).map(|spec| (spec.id, &rules.prop(spec.id).name)).collect();
        for (&(_, (activity, deed)), output) in meters.iter().flat_map(|meter| &meter.work) {
            let source = activity.map_or_else(|| deed.name(rules), |id| rules.activity(id).name.clone());
            let made = output.goods.iter().filter(|(_, [made, _])| *made > 0);
            let made = made.map(|(&good, &[made, _])| ((Measure::Made, rules.good(good).to_owned()), made));
            let changed = needs.iter().filter(|&(&need, _)| {
                rules.writers_of(Key::Prop(need)).iter().any(|writer| Deed::Interaction(writer.interaction) == deed)
            });
            let changed = changed.flat_map(|(_, &need)| {
                [Measure::NeedLow, Measure::NeedHigh].map(|end| ((end, need.clone()), output.runs))
            });
            for (subject, amount) in made.chain(changed).chain([((Measure::Done, deed.name(rules)), output.runs)]) {
                *self.figures.sources.entry(subject).or_default().entry(source.clone()).or_default() += amount as f64;
            }
        }
    }

    fn read_needs(&mut self, simulation: &Simulation) {
        let (realm, World { blueprint: world, version, .. }) = (simulation.realm(), simulation.world());
        if self.sampled.0 != Some(*version) {
            let actors = world.atlas.all().filter(|&thing| world.atlas.is_actor(thing) && !is_extra(world, thing));
            let stride = world.atlas.actor_count().div_ceil(ACTORS_READ_MAX).max(1);
            self.sampled = (Some(*version), actors.step_by(stride).collect());
        }
        let spawned = realm.spawned_things().filter(|&thing| realm.actor(thing).is_some());
        let mut read = BTreeMap::<_, Vec<f64>>::new();
        for state in self.sampled.1.iter().copied().chain(spawned).filter_map(|actor| realm.state(actor)) {
            for spec in world.rules.kind(state.kind).props.iter().filter(|spec| is_need(&world.rules, spec)) {
                read.entry(spec.id).or_default().push(state.read(spec).at(realm.now()));
            }
        }
        for (need, values) in read {
            self.needs.entry(world.rules.prop(need).name.clone()).or_default().extend(values);
        }
    }

    fn read_holdings(&mut self, realm: &Realm) {
        let before = std::mem::replace(&mut self.held, holdings(realm));
        for (name, amount) in &self.held {
            let gain = amount - before.get(name).unwrap_or(&0.0);
            if gain > 0.0 {
                *self.figures.had.entry(name.clone()).or_default() += gain;
            }
        }
    }

    fn conclude(self, simulation: &Simulation) -> Figures {
        let (Self { mut figures, usage, needs, held, values, .. }, summary) = (self, simulation.summary());
        summary.goods.into_iter().for_each(|(good, counts)| figures.add(Measure::Made, good, counts.made as f64));
        held.into_iter().for_each(|(name, amount)| figures.add(Measure::Held, name, amount));
        values.into_iter().for_each(|(name, spread)| figures.add(Measure::Value, name, spread.mean));
        for stall in summary.stalled {
            if !is_extra_called(&simulation.world().blueprint, &stall.actor) {
                figures.add(Measure::Stalled, stall.goal, 1.0);
            }
        }
        for (activity, usage) in usage {
            let millis = usage.millis + usage.under_way * summary.time.as_millis() as i128;
            figures.add(Measure::Count, activity.clone(), usage.begun as f64);
            figures.add(Measure::Hours, activity, millis as f64 / loci_rules::Duration::HOUR.0 as f64);
        }
        for (need, mut values) in needs {
            values.sort_unstable_by(f64::total_cmp);
            let twentieth = values.len() / 20;
            figures.add(Measure::NeedLow, need.clone(), values[twentieth]);
            figures.add(Measure::NeedHigh, need, values[values.len() - 1 - twentieth]);
        }
        figures
    }
}
