//! Which of the props that the seed draws bear on a flow: a thirstier village drinks more, for as long as it lives.

use std::collections::BTreeSet;

use loci_engine::events::meter::Deed;
use loci_lod::Blueprint;
use loci_lod::bake::{Premises, Trait};
use loci_rules::{Geography, PropId, SettlementId, ThingId, ValueType};

use super::lives::Life;

/// A slope counts if it is so many times its standard error, which chance gives too seldom to matter.
const CERTAINTY_MIN: f64 = 5.0;
/// And if it makes one settlement differ from the next by this share of the flow.
const SPREAD_MIN: f64 = 0.003;
const HEEDS_MAX: usize = 4;

/// One trait, with how far it lies from each bearer's own mean in each life.
struct Candidate {
    heeded: Trait,
    offsets: Vec<Vec<f64>>,
}

fn centred(mut figures: Vec<f64>) -> Vec<f64> {
    let mean = figures.iter().sum::<f64>() / figures.len() as f64;
    figures.iter_mut().for_each(|figure| *figure -= mean);
    figures
}

/// Each with the share by which the flow is faster for one unit of it. They are fitted by least squares, the surest first.
pub fn heeded_by(world: &Blueprint, premises: &Premises, lives: &[&Life], deed: Deed) -> Vec<(Trait, f64)> {
    let Some(home) = lives.first().map(|life| life.home) else { return Vec::new() };
    let natives = world.atlas.design(home).natives.len();
    let yields = |local| lives.iter().map(move |life| life.yields.get(&(deed, local)).copied().unwrap_or(0.0));
    // A life's own total, since each yield is listed under both its actor and its target.
    let actors = || (0..natives).filter(|&local| world.atlas.is_actor(ThingId::new(home, local)));
    let total = actors().flat_map(yields).sum::<f64>() / lives.len() as f64;
    let partakers: Vec<usize> = (0..natives).filter(|&local| yields(local).any(|it| it > 0.0)).collect();
    let mut rests: Vec<Vec<f64>> = (0..natives).map(|local| centred(yields(local).collect())).collect();
    let (mut candidates, mut heeds) = (candidates(world, premises, lives, (home, &partakers)), Vec::new());
    while heeds.len() < HEEDS_MAX && total > 0.0 {
        let fits = candidates.iter().map(|candidate| candidate.fit(&rests)).enumerate();
        let strong =
            fits.filter(|(_, [_, certainty, spread])| *certainty >= CERTAINTY_MIN && spread / total >= SPREAD_MIN);
        let Some((best, [slope, ..])) = strong.max_by(|a, b| a.1[1].total_cmp(&b.1[1])) else { break };
        let Candidate { heeded, offsets } = candidates.remove(best);
        for (&bearer, offsets) in heeded.bearers.iter().zip(offsets) {
            rests[bearer as usize].iter_mut().zip(offsets).for_each(|(rest, offset)| *rest -= slope * offset);
        }
        heeds.push((heeded, slope / total));
    }
    heeds
}

fn candidates(
    Blueprint { rules, atlas, .. }: &Blueprint,
    premises: &Premises,
    lives: &[&Life],
    (home, partakers): (SettlementId, &[usize]),
) -> Vec<Candidate> {
    let kinds: BTreeSet<_> = partakers.iter().map(|&local| atlas.kind_of(ThingId::new(home, local))).collect();
    let specs = kinds.iter().flat_map(|&kind| premises.props_of(kind)).filter(|spec| !spec.drift.moves());
    let props: BTreeSet<PropId> =
        specs.map(|spec| spec.id).filter(|&prop| rules.prop(prop).value_type == ValueType::Number).collect();
    let candidate = |prop| {
        let (mut bearers, mut offsets, mut sum) = (Vec::new(), Vec::new(), 0.0);
        for (kind, spec) in kinds.iter().filter_map(|&kind| Some((kind, rules.kind(kind).prop(prop)?))) {
            for &local in atlas.design(home).of_kind(kind) {
                let value = |life: &&Life| atlas.first_value(ThingId::new(life.home, local as usize), spec, life.seed);
                let values: Vec<f64> = lives.iter().map(value).collect();
                sum += values.iter().sum::<f64>();
                bearers.push(local);
                // A mean of equal figures may be a hair off, which must not pass for a spread.
                offsets.push(if values.iter().all(|&it| it == values[0]) {
                    vec![0.0; values.len()]
                } else {
                    centred(values)
                });
            }
        }
        let usual = sum / (bearers.len() * lives.len()) as f64;
        Candidate { heeded: Trait { prop, bearers, usual }, offsets }
    };
    props.into_iter().map(candidate).collect()
}

impl Candidate {
    /// Its slope, that over its standard error, and the spread that it gives a settlement's total. `rests` are by local id.
    fn fit(&self, rests: &[Vec<f64>]) -> [f64; 3] {
        let (mut own, mut both, mut rest, mut freedom) = (0.0, 0.0, 0.0, -1.0);
        for (&bearer, offsets) in self.heeded.bearers.iter().zip(&self.offsets) {
            for (offset, figure) in offsets.iter().zip(&rests[bearer as usize]) {
                (own, both, rest) = (own + offset * offset, both + offset * figure, rest + figure * figure);
            }
            freedom += offsets.len() as f64 - 1.0;
        }
        if own == 0.0 || both == 0.0 {
            return [0.0; 3];
        }
        let (slope, lives) = (both / own, self.offsets[0].len() as f64);
        let error = ((rest - slope * both).max(0.0) / freedom / own).sqrt();
        [slope, slope.abs() / error, slope.abs() * (own / lives).sqrt()]
    }
}
