//! A gate must have its tile to itself, since crossing it and taking a path are separate steps.

use std::collections::BTreeSet;

use loci_rules::SettlementId;

use super::division::Division;
use super::paths::{Link, PathEnd};
use super::scopes::FlatWorld;
use super::sketches::SketchUse;
use crate::parse::Report;

/// The tiles that have a gate, each with the number of its map in the settlement.
type Gates = BTreeSet<([u32; 2], usize)>;

/// Settlements of one sketch have the same gates, so only the first of them is gone through.
pub fn check_gates(flat: &FlatWorld, division: &Division, uses: &[SketchUse], links: &[Link], report: &Report) {
    let mut gates: Vec<Gates> = Vec::new();
    for (home, &(sketch, _)) in (0..).map(SettlementId).zip(uses) {
        // Sketches are numbered as they first come.
        if sketch == gates.len() {
            gates.push(gates_of(flat, division, home, report));
        }
    }
    let is_on_a_gate = |PathEnd { area, tile }| {
        let gates = &gates[uses[division.home(area).index()].0];
        tile.is_some_and(|tile| {
            let mut maps = gates.range((tile, 0)..).take_while(|gate| gate.0 == tile);
            maps.any(|gate| gate.1 == division.id(flat.terrain().map_owner(area)).local())
        })
    };
    for (end, span) in links.iter().flat_map(|link| [(link.from, link.spans[0]), (link.to, link.spans[1])]) {
        if is_on_a_gate(end) {
            let help = "end the path on the tile outside the door, or give the path a `when`";
            report.error(span, "a path cannot end on a thing with `passable`", Some(help.into()));
        }
    }
}

fn gates_of(flat: &FlatWorld, division: &Division, home: SettlementId, report: &Report) -> Gates {
    let (terrain, mut gates) = (flat.terrain(), Gates::new());
    for &gate in division.members(home).iter().filter(|&&member| terrain.notes(member).is_gate) {
        let (entity, span) = (flat.world().entities.get(gate), terrain.notes(gate).span);
        let Some((area, tile)) = entity.parent.zip(entity.tile) else { continue };
        if terrain.map_of(area).is_some_and(|(map, _)| !map.anchors.is_empty()) {
            let help = "give the paths that it bars a `when`";
            report.error(span, "a thing with `passable` cannot be on an anchor", Some(help.into()));
        } else if !gates.insert((tile, division.id(terrain.map_owner(area)).local())) {
            report.error(span, "two things with `passable` are on one tile", None);
        }
    }
    gates
}
