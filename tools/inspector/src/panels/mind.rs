//! A mind: all that `loci why` tells, with who holds each goal, and its beliefs beside the truth.

use loci_genii::explain::{BeliefAccount, Rung, ladder};
use loci_genii::genius::frame::Means;
use loci_rules::{Key, Place, ThingId};
use serde_json::{Value, json};

use crate::inspector::map::Chart;
use crate::{Belief, Explanation, RoleHeld, Simulation};

const BELIEFS_SHOWN: usize = 150;
/// A drifting number that is nearer to the truth than this is not worth calling wrong.
const NEAR_ENOUGH: f64 = 0.005;

pub fn describe(simulation: &Simulation, chart: &Chart, actor: ThingId) -> Option<Value> {
    let (engine, world) = (simulation.engine(), simulation.engine().world());
    let (mind, why) = (engine.mind(actor)?, Explanation::new(engine, actor)?);
    let rung = |rung: Rung| {
        json!({
            "goal": world.rules.goal(rung.goal).name,
            "activity": if let Means::Activity(id) = rung.means { Some(&world.rules.activity(id).name) } else { None },
            "site": rung.site.some().map(|site| world.atlas.name(site)),
            "holder": rung.holder.map(|held| RoleHeld::new(engine, held)),
            "cleaning_up": rung.cleaning_up,
        })
    };
    let stack: Vec<Value> = ladder(&mind.genius).into_iter().filter(|_| !why.doing.is_empty()).map(rung).collect();

    let is_right = |&(belief, truth): &(BeliefAccount, u64)| match belief.fact.key() {
        Key::Prop(_) => (f64::from_bits(belief.bits) - f64::from_bits(truth)).abs() < NEAR_ENOUGH,
        Key::Place | Key::Stock(_) => belief.bits == truth,
    };
    let mut beliefs = engine.beliefs_of(actor);
    // What it has merely assumed, and rightly, is most of the world.
    beliefs.retain(|pair| pair.0.witnessed && pair.0.fact.key() == Key::Place || !is_right(pair));
    beliefs.sort_by_key(|pair| (is_right(pair), !pair.0.witnessed, pair.0.age));
    let point = |belief: &BeliefAccount| match (belief.fact.key(), Place::from_bits(belief.bits)) {
        (Key::Place, Place::At(at)) => Some(chart.point(at)),
        (Key::Place, Place::In(holder)) => chart.point_of(simulation, holder),
        (Key::Place, _) => None,
        _ => chart.point_of(simulation, belief.fact.thing()),
    };
    let compared = beliefs.iter().take(BELIEFS_SHOWN).map(|pair @ (belief, truth)| {
        let truth = BeliefAccount { bits: *truth, ..*belief };
        json!({
            "belief": Belief::new(engine, belief),
            "truth": Belief::new(engine, &truth).value,
            "right": is_right(pair),
            "at": point(belief),
            "truly_at": point(&truth),
        })
    });
    Some(json!({
        "stack": stack,
        "compared": compared.collect::<Vec<_>>(),
        "wrong": beliefs.partition_point(|pair| !is_right(pair)),
        "why": why,
    }))
}
