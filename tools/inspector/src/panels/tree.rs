//! The tree of areas, with the membrane that runs through it. Only open branches are gone into.

use loci_api::Simulation;
use loci_api::inspect::{Area, Census};
use serde_json::{Value, json};

use super::entry;
use crate::protocol::Branch;

const ROWS_MAX: usize = 2000;

struct Walk<'a> {
    simulation: &'a Simulation,
    open: &'a [Branch],
    observed: Vec<String>,
    pinned: Vec<String>,
    rows: Vec<Value>,
}

/// The rows in the order in which they are shown.
pub fn tree(simulation: &Simulation, open: &[Branch]) -> Vec<Value> {
    let mut walk =
        Walk { simulation, open, observed: simulation.observers(), pinned: simulation.pins(), rows: Vec::new() };
    walk.go_into(None, 0);
    walk.rows
}

impl Walk<'_> {
    fn go_into(&mut self, area: Option<Area>, depth: usize) {
        let name = area.map(|area| area.name());
        let Some(branch) = self.open.iter().find(|branch| branch.name == name) else { return };
        let areas = area.map_or_else(|| Area::outermost(self.simulation), |area| area.children());
        let actors = area.map(|area| area.actors()).unwrap_or_default();
        let shown = branch.shown.min(ROWS_MAX.saturating_sub(self.rows.len()));
        for &child in areas.iter().take(shown) {
            let name = child.name();
            let people = Census::of(self.simulation, Some(child.id())).map_or(0, |census| census.population());
            self.rows.push(json!({
                "depth": depth,
                "entry": { "name": name, "kind": child.kind().index(), "sort": "area" },
                "people": people,
                "opens": people > 0 || !child.children().is_empty(),
                "expanded": child.is_expanded(),
                "observed": self.observed.contains(&name),
                "pinned": self.pinned.contains(&name),
                "dormant": child.settlement().is_dormant(),
            }));
            self.go_into(Some(child), depth + 1);
        }
        for actor in actors.iter().take(shown.saturating_sub(areas.len())) {
            self.rows.push(json!({ "depth": depth, "entry": entry(actor) }));
        }
        if areas.len() + actors.len() > shown {
            self.rows.push(json!({ "depth": depth, "more": areas.len() + actors.len() - shown, "of": name }));
        }
    }
}
