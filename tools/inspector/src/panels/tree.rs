//! The tree of areas, with the membrane that runs through it. Only open branches are gone into.

use loci_rules::ThingId;
use serde_json::{Value, json};

use super::entry;
use super::extent::Extent;
use crate::Simulation;
use crate::inspector::ask::Branch;

const ROWS_MAX: usize = 2000;

struct Walk<'a> {
    simulation: &'a Simulation,
    open: &'a [Branch],
    rows: Vec<Value>,
}

/// The rows in the order in which they are shown.
pub fn tree(simulation: &Simulation, open: &[Branch]) -> Vec<Value> {
    let mut walk = Walk { simulation, open, rows: Vec::new() };
    walk.go_into(None, 0);
    walk.rows
}

impl Walk<'_> {
    fn go_into(&mut self, area: Option<ThingId>, depth: usize) {
        let (engine, atlas) = (self.simulation.engine(), &self.simulation.engine().world().atlas);
        let name = area.map(|area| atlas.name(area));
        let Some(branch) = self.open.iter().find(|branch| branch.name == name) else { return };
        let actors = area.map(|area| [engine.on_the_ground(area)[0], &engine.riders(area)].concat());
        let (areas, actors) = (atlas.children(area), actors.unwrap_or_default());
        let shown = branch.shown.min(ROWS_MAX.saturating_sub(self.rows.len()));
        for &child in areas.iter().take(shown) {
            let (membrane, people) = (engine.membrane(), Extent::of(engine, Some(child)).head_count());
            self.rows.push(json!({
                "depth": depth,
                "entry": entry(self.simulation, child),
                "people": people,
                "opens": people > 0 || !atlas.children(Some(child)).is_empty(),
                "expanded": membrane.is_expanded(child),
                "observed": membrane.observers.iter().any(|observer| observer.area == child),
                "pinned": membrane.pins.contains(&child),
                "dormant": engine.is_dormant(child.home()),
            }));
            self.go_into(Some(child), depth + 1);
        }
        for &actor in actors.iter().take(shown.saturating_sub(areas.len())) {
            self.rows.push(json!({ "depth": depth, "entry": entry(self.simulation, actor) }));
        }
        if areas.len() + actors.len() > shown {
            self.rows.push(json!({ "depth": depth, "more": areas.len() + actors.len() - shown, "of": name }));
        }
    }
}
