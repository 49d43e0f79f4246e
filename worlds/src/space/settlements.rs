//! Makes the atlas of the divided world. Settlements that are alike share one design.

use std::sync::Arc;

use loci_lod::design::{Declaration, Design, Sketch};
use loci_lod::origins::Origins;
use loci_lod::roads::Road;
use loci_lod::routes::Toll;
use loci_lod::space::Space;
use loci_lod::{Atlas, Settlement};
use loci_rules::state::LEDGER_MAX;
use loci_rules::{Duration, KindId, Location, Rulebook};
use petgraph::unionfind::UnionFind;

use super::division::{Division, number_sets};
use super::gates::check_gates;
use super::origins;
use super::paths::{Link, links};
use super::scopes::FlatWorld;
use super::sketches::DividedWorld;
use crate::kinds::PLAIN_AREA;
use crate::parse::Report;

/// `names` are those that rules use, in the order of their ids. `None` if the world has a mistake anywhere.
pub fn make_atlas(
    mut flat: FlatWorld,
    rules: &Rulebook,
    names: &[String],
    min_crossing: Duration,
    space: Space,
    report: &Report,
) -> Option<(Atlas, Origins)> {
    let (links, named) = links(&flat, report);
    let division = Division::new(&flat, &links, min_crossing, report)?;
    let is_near = |link: &&Link| division.home(link.from.area) == division.home(link.to.area);
    let (mut near, far): (Vec<&Link>, Vec<&Link>) = links.iter().partition(is_near);
    near.sort_by_key(|link| division.home(link.from.area));
    let addresses: Vec<_> = division.addresses(&flat).collect();
    let (sketches, drafts) =
        DividedWorld { flat: &flat, rules, division: &division, names, report }.sketches(&near, &addresses);
    check_gates(&flat, &division, &drafts, &links, report);
    let areas = origins::of_areas(&flat, &division, report)?;
    if report.has_errors() {
        return None;
    }
    let kind = KindId::at(rules.kinds.iter().position(|kind| kind.name == PLAIN_AREA)?);
    flat.declarations.push(Declaration { kind, ..Declaration::default() });
    let designs: Vec<_> =
        sketches.iter().map(|sketch| Arc::new(Design::new(sketch, &flat.declarations, &mut flat.grids))).collect();
    let copies = drafts.iter().fold(vec![0; sketches.len()], |mut copies, (design, _)| {
        copies[*design] += 1;
        copies
    });
    check_goods(&flat, rules, sketches.iter().zip(copies), report)?;
    let mut islands = UnionFind::new(drafts.len());
    for link in &far {
        islands.union(division.home(link.from.area).0, division.home(link.to.area).0);
    }
    let (islands, _) = number_sets(islands);
    let settlement = |(index, ((design, imports), address)): (usize, ((usize, _), _))| Settlement {
        design: designs[design].clone(),
        imports,
        roads: Vec::new(),
        island: islands[index],
        address,
    };
    let mut settlements: Vec<Settlement> = drafts.into_iter().zip(addresses).enumerate().map(settlement).collect();
    for link in far {
        let [from, to] = [link.from, link.to].map(|end| {
            let settlement = division.home(end.area);
            settlements[settlement.index()]
                .design
                .layout
                .locate(division.position(end))
                .map(|spot| Location { settlement, spot })
        });
        let toll = link.toll.map(|condition| Toll { condition, scope: division.position(link.from).area });
        settlements[from?.settlement.index()].roads.push(Road { from: from?.spot, to: to?, takes: link.takes, toll });
    }
    let atlas = Atlas::new(settlements, flat.declarations, flat.directory);
    let origins = origins::lay_out(space, areas, named, (&atlas, &division));
    Some((atlas, origins))
}

/// The world must not begin with more of a good than the ledger can count. Each sketch comes with how many there are of it.
fn check_goods<'a>(
    flat: &FlatWorld,
    rules: &Rulebook,
    sketches: impl Iterator<Item = (&'a Sketch, u64)>,
    report: &Report,
) -> Option<()> {
    let mut totals = vec![0u64; rules.goods.len()];
    let seeds =
        sketches.flat_map(|(sketch, copies)| sketch.seeds.iter().map(move |seed| (seed.declaration as usize, copies)));
    for (declaration, copies) in seeds {
        for &(good, amount) in &flat.declarations[declaration].goods {
            let total = &mut totals[good.index()];
            *total = total.saturating_add(amount.saturating_mul(copies));
            if *total > LEDGER_MAX {
                let message = format!("with this the world begins with more than {LEDGER_MAX} {}", rules.good(good));
                report.error(flat.notes[declaration].span, message, Some("count it in a larger unit".into()));
                return None;
            }
        }
    }
    Some(())
}
