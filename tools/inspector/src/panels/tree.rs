//! The tree of areas, with the membrane that runs through it. Only open branches are gone into.

use loci_api::inspect::{Area, Census};
use loci_api::{Id, Simulation, Thing};
use serde_json::{Value, json};

use super::{ROWS_MAX, entry};
use crate::protocol::Branch;

/// Of a branch that is open only for the sake of what is revealed.
const CHILDREN_SHOWN: usize = 60;

struct Walk<'a> {
    simulation: &'a Simulation,
    open: &'a [Branch],
    /// What is revealed, and then each area that it is in.
    trail: Vec<Thing<'a>>,
    observed: Vec<String>,
    pinned: Vec<String>,
    rows: Vec<Value>,
}

/// The rows in the order in which they are shown. What is to be revealed has one, however deep or far down it lies.
pub fn tree(simulation: &Simulation, open: &[Branch], reveal: Option<&str>) -> Vec<Value> {
    let revealed = reveal.and_then(|name| simulation.thing(name).ok());
    let holders = std::iter::successors(revealed, |inner| simulation.thing(inner.holder()?).ok());
    let trail = revealed.into_iter().chain(holders.skip(1).filter(Thing::is_area)).collect();
    let (observed, pinned) = (simulation.observers(), simulation.pins());
    let mut walk = Walk { simulation, open, trail, observed, pinned, rows: Vec::new() };
    walk.go_into(None, 0);
    walk.rows
}

impl<'a> Walk<'a> {
    /// The next step of the trail below an area, or below the world.
    fn leads_to(&self, area: Option<Id>) -> Option<Thing<'a>> {
        let Some(area) = area else { return self.trail.last().copied() };
        self.trail.windows(2).find(|pair| pair[1].id() == area).map(|pair| pair[0])
    }

    /// How many children it shows, if it is open.
    fn shown_of(&self, area: Option<Area>) -> Option<usize> {
        let name = area.map(|area| area.name());
        let branch = self.open.iter().find(|branch| branch.name == name);
        branch.map(|branch| branch.shown).or(self.leads_to(area.map(|area| area.id())).map(|_| CHILDREN_SHOWN))
    }

    fn go_into(&mut self, area: Option<Area<'a>>, depth: usize) {
        let Some(shown) = self.shown_of(area) else { return };
        let (shown, next) =
            (shown.min(ROWS_MAX.saturating_sub(self.rows.len())), self.leads_to(area.map(|it| it.id())));
        let areas = area.map_or_else(|| Area::outermost(self.simulation), |area| area.children());
        let mut things = area.map(|area| area.actors()).unwrap_or_default();
        things.extend(next.filter(|next| !next.is_area() && things.iter().all(|it| it.id() != next.id())));
        let is_shown = |nth: usize, id: Id| nth < shown || next.is_some_and(|next| next.id() == id);
        let (mut left_out, of) = (areas.len() + things.len(), area.map(|area| area.name()));
        for (_, &child) in areas.iter().enumerate().filter(|(nth, child)| is_shown(*nth, child.id())) {
            self.rows.push(self.row_of(child, depth));
            self.go_into(Some(child), depth + 1);
            left_out -= 1;
        }
        for (_, thing) in (areas.len()..).zip(&things).filter(|(nth, thing)| is_shown(*nth, thing.id())) {
            self.rows.push(json!({ "depth": depth, "entry": entry(thing), "of": of }));
            left_out -= 1;
        }
        if left_out > 0 {
            self.rows.push(json!({ "depth": depth, "more": left_out, "of": of }));
        }
    }

    fn row_of(&self, area: Area, depth: usize) -> Value {
        let (name, is_open) = (area.name(), self.shown_of(Some(area)).is_some());
        let people = Census::of(self.simulation, Some(area.id())).map_or(0, |census| census.population());
        json!({
            "depth": depth,
            "entry": { "name": name, "kind": area.kind().index(), "sort": "area" },
            "people": people,
            "opens": is_open || people > 0 || !area.children().is_empty(),
            "is_open": is_open,
            "expanded": area.is_expanded(),
            "observed": self.observed.contains(&name),
            "pinned": self.pinned.contains(&name),
            "dormant": area.settlement().is_dormant(),
        })
    }
}
