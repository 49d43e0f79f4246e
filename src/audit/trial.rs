//! One run of an audit, and the figures that it yields.

use std::collections::BTreeMap;
use std::time::Duration;

use loci_engine::Engine;
use loci_engine::events::{Event, EventKind};
use loci_engine::meter::Deed;
use loci_lod::Blueprint;
use loci_rules::{ActivityId, Dice, Geography, Key, PropId, SettlementId, ThingId, Time};

use super::{Measure, Mode};
use crate::{Detail, Error, Simulation, World};

/// How many times in a run the needs are read and the camera jumps, on average.
const STEPS: u32 = 1000;
/// The needs of a larger world are read from this many of its actors.
const ACTORS_READ_MAX: usize = 1000;

pub type Subject = (Measure, String);

#[derive(Debug, Default)]
pub struct Figures {
    pub totals: BTreeMap<Subject, f64>,
    /// How much of a good each activity made, or how often it changed a need.
    pub sources: BTreeMap<Subject, BTreeMap<String, f64>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Trial {
    /// `None` is full detail.
    pub mode: Option<Mode>,
    pub seed: u64,
    pub span: Duration,
}

#[derive(Clone, Copy, Default)]
struct Usage {
    begun: u64,
    under_way: i64,
    /// The ends so far less the beginnings.
    millis: i128,
}

impl Trial {
    pub fn run(self, world: &World) -> Result<Figures, Error> {
        let (blueprint, mut simulation) = (&*world.blueprint, Simulation::new(world, self.seed));
        simulation.set_threads(1)?;
        simulation.set_detail(match self.mode {
            None => Detail::Full,
            Some(Mode::Atomic) => Detail::Abstract,
            Some(Mode::Flickered | Mode::Dormant) => Detail::Auto,
        });
        simulation.record_events(true);
        simulation.engine_mut().read_meters();
        let actors: Vec<ThingId> = blueprint
            .atlas
            .all()
            .filter(|&thing| blueprint.atlas.is_actor(thing) && !is_extra(blueprint, thing))
            .collect();
        let stride = actors.len().div_ceil(ACTORS_READ_MAX).max(1);
        let (mut usage, mut needs) = (BTreeMap::new(), BTreeMap::new());
        let mut dice = Dice::named("audit").with(self.seed);
        while self.span.saturating_sub(simulation.now()).as_millis() > 0 {
            dice = dice.with(0);
            if self.mode == Some(Mode::Flickered) {
                flicker(simulation.engine_mut(), dice);
            }
            // Uneven steps cannot fall in with a routine.
            let step = Duration::from_millis(
                1 + dice.below((self.span / (STEPS / 2)).as_millis().min(u64::MAX.into()) as u64),
            );
            simulation.advance(step.min(self.span - simulation.now()))?;
            simulation.engine_mut().take_events().iter().for_each(|event| note_usage(blueprint, event, &mut usage));
            actors.iter().step_by(stride).for_each(|&actor| read_needs(simulation.engine(), actor, &mut needs));
        }
        simulation.engine_mut().catch_up();
        Ok(conclude(simulation.engine_mut(), &usage, needs))
    }
}

/// Extras have no life where nobody looks, by their author's choice.
fn is_extra(world: &Blueprint, actor: ThingId) -> bool {
    world.rules.kind(world.atlas.kind_of(actor)).folds
}

/// In each settlement the camera is off, on the whole of it, or on one area, with equal odds.
fn flicker(engine: &mut Engine, dice: Dice) {
    let world = engine.world().clone();
    let shots = (0..world.atlas.settlements().len()).map(SettlementId::at).filter_map(|id| {
        let dice = dice.with(id.index() as u64 + 1);
        let area = dice.with(0).below(world.atlas.layout(id).area_count() as u64) as usize;
        // An area that holds whole settlements would keep them all in view.
        let is_local = |&area: &ThingId| world.atlas.subtree(area).iter().all(|inner| inner.home() == id);
        [None, Some(0), Some(area)][dice.below(3) as usize].map(|local| ThingId::new(id, local)).filter(is_local)
    });
    engine.move_membrane(|membrane| membrane.pins = shots.collect());
}

fn note_usage(world: &Blueprint, event: &Event, usage: &mut BTreeMap<ActivityId, Usage>) {
    let (actor, activity, change) = match event.kind {
        EventKind::Began { actor, activity, .. } => (actor, activity, 1),
        EventKind::Ended { actor, activity, .. } => (actor, activity, -1),
        _ => return,
    };
    if !is_extra(world, actor) {
        let usage = usage.entry(activity).or_default();
        usage.begun += u64::from(change > 0);
        usage.under_way += change;
        usage.millis -= i128::from(change * event.time.0);
    }
}

/// A need is a prop of an actor's own that drifts, and that some interaction changes.
fn read_needs(engine: &Engine, actor: ThingId, needs: &mut BTreeMap<PropId, Vec<f64>>) {
    let (rules, Some(state)) = (&engine.world().rules, engine.state(actor)) else { return };
    for spec in rules.kind(state.kind).props.iter().filter(|spec| spec.drift.moves() && spec.role.is_none()) {
        if !rules.writers_of(Key::Prop(spec.id)).is_empty() {
            needs.entry(spec.id).or_default().push(state.read(spec).at(engine.now()));
        }
    }
}

fn conclude(engine: &mut Engine, usage: &BTreeMap<ActivityId, Usage>, needs: BTreeMap<PropId, Vec<f64>>) -> Figures {
    let (meters, mut figures) = (engine.read_meters(), Figures::default());
    let (rules, Time(end)) = (&engine.world().rules, engine.now());
    for (&(_, (activity, deed)), output) in meters.iter().flat_map(|meter| &meter.work) {
        let source = activity.map_or_else(|| deed.name(rules), |id| rules.activity(id).name.clone());
        let made = output
            .goods
            .iter()
            .filter(|(_, [made, _])| *made > 0)
            .map(|(&good, &[made, _])| ((Measure::Made, rules.good(good).to_owned()), made));
        let changed = needs.keys().filter(|&&need| {
            rules.writers_of(Key::Prop(need)).iter().any(|writer| Deed::Interaction(writer.interaction) == deed)
        });
        let changed = changed.flat_map(|&need| {
            [Measure::NeedLow, Measure::NeedHigh].map(|end| ((end, rules.prop(need).name.clone()), output.runs))
        });
        for (subject, amount) in made.chain(changed) {
            *figures.sources.entry(subject).or_default().entry(source.clone()).or_default() += amount as f64;
        }
    }
    for (good, account) in rules.goods.iter().zip(engine.ledger().accounts()) {
        figures.totals.insert((Measure::Made, good.clone()), account.made as f64);
    }
    for (&activity, usage) in usage {
        let (name, millis) =
            (&rules.activity(activity).name, usage.millis + i128::from(usage.under_way) * i128::from(end));
        figures.totals.insert((Measure::Count, name.clone()), usage.begun as f64);
        figures.totals.insert((Measure::Hours, name.clone()), millis as f64 / loci_rules::Duration::HOUR.0 as f64);
    }
    for (need, mut values) in needs {
        values.sort_unstable_by(f64::total_cmp);
        let twentieth = values.len() / 20;
        for (end, value) in
            [(Measure::NeedLow, values[twentieth]), (Measure::NeedHigh, values[values.len() - 1 - twentieth])]
        {
            figures.totals.insert((end, rules.prop(need).name.clone()), value);
        }
    }
    figures
}
