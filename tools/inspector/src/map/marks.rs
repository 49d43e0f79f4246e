//! What is marked on the map of a region: fights under way, the last day's notable events, and prices.

use std::collections::BTreeMap;
use std::time::Duration;

use loci_api::Simulation;
use loci_api::inspect::{Census, Occupation, Rumour, Settlement, Vocabulary};
use serde::Serialize;

use super::rect::Point;
use super::world_layout::WorldLayout;
use crate::prices::{market_kinds, markets_in, quotes};
use crate::protocol::millis;

/// For how long a notable event stays on the map.
const MARKED_FOR: Duration = Duration::from_secs(24 * 3600);
const EVENTS_MAX: usize = 200;
const MARKETS_MAX: usize = 40;
/// The simulator knows nothing of fighting, so it is told by a word in the name of a goal or an activity.
const FIGHTING_WORDS: [&str; 6] = ["fight", "attack", "battle", "brawl", "combat", "duel"];

/// A fight, or all the events of one sort in one settlement.
#[derive(Serialize)]
pub struct Mark {
    what: String,
    at: Point,
    area: String,
    /// Of the latest. A fight has none, since it is now.
    time: Option<u64>,
    text: String,
    count: usize,
    is_misdeed: bool,
}

#[derive(Serialize)]
pub struct PriceTag {
    settlement: usize,
    price: f64,
}

pub fn events(simulation: &Simulation, layout: &WorldLayout, in_view: &[Settlement]) -> Vec<Mark> {
    // A witness may have set out since.
    let beside = in_view.iter().flat_map(|it| layout.sites[it.index()].roads.iter().copied().chain([it.index()]));
    let mut known_in: Vec<usize> = beside.collect();
    known_in.sort_unstable();
    known_in.dedup();
    let census =
        Census::of_settlements(simulation, known_in.into_iter().flat_map(|it| Settlement::get(simulation, it)));
    let (mut marks, now) = (BTreeMap::new(), simulation.now());
    for rumour in Rumour::latest(&census, EVENTS_MAX, |rumour| rumour.time() + MARKED_FOR >= now) {
        let new = || Mark {
            what: rumour.what().into(),
            at: layout.spot(rumour.sighting()),
            area: rumour.fact().area,
            time: Some(millis(rumour.time())),
            text: rumour.told(),
            count: 0,
            is_misdeed: rumour.is_misdeed(),
        };
        marks.entry((rumour.sighting().from.settlement, rumour.what())).or_insert_with(new).count += 1;
    }
    marks.into_values().collect()
}

pub fn fights(simulation: &Simulation, layout: &WorldLayout, in_view: &[Settlement]) -> Vec<Mark> {
    let Vocabulary { goals, activities, .. } = Vocabulary::of(simulation.world());
    let is_warlike = |name: &&str| name.split(['_', '-']).any(|word| FIGHTING_WORDS.contains(&word));
    let warlike: Vec<&str> = goals.into_iter().chain(activities).filter(is_warlike).collect();
    let fight_in = |settlement: &Settlement| {
        let mut fighters =
            settlement.actors().filter(|(it, _)| Occupation::of(it).doing().any(|it| warlike.contains(&it)));
        let ((first, sighting), count) = (fighters.next()?, 1 + fighters.count());
        let (at, area) = (layout.spot(sighting), simulation.name_of(first.holder()?).ok()?);
        let text = format!("{count} {} fighting", if count == 1 { "is" } else { "are" });
        Some(Mark { what: "fight".into(), at, area, time: None, text, count, is_misdeed: true })
    };
    in_view.iter().filter(|it| !warlike.is_empty() && !it.is_dormant()).filter_map(fight_in).collect()
}

/// For each settlement that has just one price.
pub fn prices(simulation: &Simulation, in_view: &[Settlement]) -> Vec<PriceTag> {
    if in_view.len() > MARKETS_MAX {
        return Vec::new();
    }
    let kinds = market_kinds(simulation.world());
    let tag = |&settlement: &Settlement| {
        let [market] = markets_in(&Census::of_settlements(simulation, [settlement]), &kinds)[..] else { return None };
        let [(_, price)] = quotes(simulation, &market)[..] else { return None };
        Some(PriceTag { settlement: settlement.index(), price })
    };
    in_view.iter().filter_map(tag).collect()
}
