//! Makes the atlas of the divided world. Settlements that are alike share one design.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use loci_lod::design::{Declaration, Design, LinkSketch, Origin, Ref, Seed, Sketch};
use loci_lod::layout::Ground;
use loci_lod::roads::Road;
use loci_lod::routes::Toll;
use loci_lod::{Atlas, Settlement};
use loci_rules::state::LEDGER_MAX;
use loci_rules::{Duration, KindId, Location, PropId, Rulebook, SettlementId, ThingId};
use petgraph::unionfind::UnionFind;

use super::division::{Division, number_sets};
use super::entities::Entity;
use super::paths::{Link, PathEnd, links};
use super::scopes::FlatWorld;
use crate::kinds::PLAIN_AREA;
use crate::parse::Report;

/// `names` are those that rules use, in the order of their ids. `None` if the world has a mistake anywhere.
pub fn make_atlas(
    mut flat: FlatWorld,
    rules: &Rulebook,
    names: &[String],
    min_crossing: Duration,
    report: &Report,
) -> Option<Atlas> {
    let links = links(&flat, report);
    check_gates(&flat, &links, report);
    let division = Division::new(&flat, &links, min_crossing, report)?;
    let is_near = |link: &&Link| division.home(link.from.area) == division.home(link.to.area);
    let (mut near, far): (Vec<&Link>, Vec<&Link>) = links.iter().partition(is_near);
    near.sort_by_key(|link| division.home(link.from.area));
    let (mut sketches, mut drafts, mut rest) = (HashMap::<Sketch, usize>::new(), Vec::new(), &near[..]);
    let mut previous = (Sketch::default(), 0);
    for home in (0..division.settlements()).map(SettlementId::at) {
        let own_links;
        (own_links, rest) = rest.split_at(rest.iter().take_while(|link| division.home(link.from.area) == home).count());
        let (imports, import_ids) = Default::default();
        let mut builder = SketchBuilder { flat: &flat, rules, division: &division, report, home, imports, import_ids };
        let (sketch, next) = (builder.sketch(own_links, names), sketches.len());
        // Settlements that are alike mostly follow each other, and comparing is quicker than hashing.
        if sketch != previous.0 {
            previous = (sketch.clone(), *sketches.entry(sketch).or_insert(next));
        }
        drafts.push((previous.1, builder.imports));
    }
    if report.has_errors() {
        return None;
    }
    let kind = KindId::at(rules.kinds.iter().position(|kind| kind.name == PLAIN_AREA)?);
    flat.declarations.push(Declaration { kind, ..Declaration::default() });
    let mut sketches: Vec<_> = sketches.into_iter().collect();
    sketches.sort_unstable_by_key(|(_, index)| *index);
    let designs: Vec<_> =
        sketches.iter().map(|(sketch, _)| Arc::new(Design::new(sketch, &flat.declarations, &mut flat.grids))).collect();
    let copies = drafts.iter().fold(vec![0; sketches.len()], |mut copies, (design, _)| {
        copies[*design] += 1;
        copies
    });
    check_goods(&flat, rules, sketches.iter().map(|(sketch, _)| sketch).zip(copies), report)?;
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
    let mut settlements: Vec<Settlement> =
        drafts.into_iter().zip(division.addresses(&flat)).enumerate().map(settlement).collect();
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
    Some(Atlas::new(settlements, flat.declarations, flat.directory))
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

/// A gate must have its tile to itself, since crossing it and taking a path are separate steps.
fn check_gates(flat: &FlatWorld, links: &[Link], report: &Report) {
    let (terrain, mut gates) = (flat.terrain(), HashMap::new());
    let is_gate = |(_, entity): &(u32, Entity)| flat.notes[entity.declaration as usize].is_gate;
    for (offset, entity) in (0..).zip(flat.world().entities.iter()).filter(is_gate) {
        let Some((area, tile)) = entity.parent.zip(entity.tile) else { continue };
        if terrain.map_of(area).is_some_and(|(map, _)| !map.anchors.is_empty()) {
            let help = "give the paths that it bars a `when`";
            report.error(
                terrain.notes(offset).span,
                "a thing with `passable` cannot be on an anchor",
                Some(help.into()),
            );
        } else if gates.insert((terrain.map_owner(area), tile), offset).is_some() {
            report.error(terrain.notes(offset).span, "two things with `passable` are on one tile", None);
        }
    }
    for (end, span) in links.iter().flat_map(|link| [(link.from, link.spans[0]), (link.to, link.spans[1])]) {
        if end.tile.is_some_and(|tile| gates.contains_key(&(terrain.map_owner(end.area), tile))) {
            let help = "end the path on the tile outside the door, or give the path a `when`";
            report.error(span, "a path cannot end on a thing with `passable`", Some(help.into()));
        }
    }
}

struct SketchBuilder<'a> {
    flat: &'a FlatWorld,
    rules: &'a Rulebook,
    division: &'a Division,
    report: &'a Report,
    home: SettlementId,
    imports: Vec<ThingId>,
    import_ids: BTreeMap<ThingId, u32>,
}

impl SketchBuilder<'_> {
    fn reference(&mut self, entity: Option<u32>) -> Ref {
        let Some(id) = entity.map(|entity| self.division.id(entity)) else { return Ref::None };
        if id.home() == self.home {
            return Ref::Native(id.local() as u32);
        }
        Ref::Import(*self.import_ids.entry(id).or_insert_with(|| {
            self.imports.push(id);
            self.imports.len() as u32 - 1
        }))
    }

    fn sketch(&mut self, links: &[&Link], names: &[String]) -> Sketch {
        let (flat, division, terrain) = (self.flat, self.division, self.flat.terrain());
        let mut sketch = Sketch::default();
        sketch.seeds.reserve(division.members(self.home).len());
        let mut scopes: BTreeMap<u32, u32> = BTreeMap::new();
        let mut dealt = (None, Vec::new());
        for &member in division.members(self.home) {
            let entity = flat.world().entities.get(member);
            let notes = &flat.notes[entity.declaration as usize];
            let scope = *scopes.entry(if names.is_empty() { 0 } else { entity.scope }).or_insert_with(|| {
                sketch.scopes.push(names.iter().map(|name| self.reference(flat.named(entity.scope, name))).collect());
                sketch.scopes.len() as u32 - 1
            });
            let holder = entity.parent.unwrap_or(member);
            let position = division.position(PathEnd { area: holder, tile: entity.tile });
            let origin = match notes.ground {
                Some(_) if division.is_group[member as usize] => {
                    Origin::Area { parent: self.reference(entity.parent), ground: Ground::Group }
                }
                Some(ground) => Origin::Area { parent: self.reference(entity.parent), ground },
                None if terrain.notes(holder).ground.is_none() => Origin::In(position.area),
                None if notes.is_gate && entity.tile.is_some() => Origin::Gate(position),
                None => Origin::On(position),
            };
            if dealt.0 != Some((entity.declaration, entity.scope)) {
                dealt = (Some((entity.declaration, entity.scope)), self.referents(member));
            }
            let refs = dealt
                .1
                .iter()
                .map(|(prop, all)| (*prop, self.reference(all.get(entity.nth as usize % all.len().max(1)).copied())));
            let (refs, kind) = (refs.collect(), self.rules.kind(flat.declarations[entity.declaration as usize].kind));
            let folds = kind.folds && entity.nth >= notes.named && !notes.is_gate && kind.specialists.is_empty();
            sketch.seeds.push(Seed { declaration: entity.declaration, scope, origin, refs, folds });
        }
        for link in links {
            // The end in the innermost scope sees the most names.
            let depth = |end: &PathEnd| flat.outward(flat.world().entities.get(end.area).scope).count();
            let scope = division.position(if depth(&link.to) > depth(&link.from) { link.to } else { link.from }).area;
            let toll = link.toll.map(|condition| Toll { condition, scope });
            sketch.links.push(LinkSketch {
                from: division.position(link.from),
                to: division.position(link.to),
                takes: link.takes,
                toll,
            });
        }
        sketch
    }

    /// For each of an entity's refs, all that its names stand for.
    fn referents(&self, member: u32) -> Vec<(PropId, Vec<u32>)> {
        let (flat, terrain) = (self.flat, self.flat.terrain());
        let (entities, mut all) = (&flat.world().entities, Vec::new());
        for (prop, kind, names) in terrain.notes(member).refs.iter().filter(|(.., names)| names.text() != Some("none"))
        {
            let found = flat.resolve(entities.get(member).scope, names, self.report);
            let (wanted, kind_of) = (self.rules.kind(*kind), |entity: u32| {
                flat.declarations[entities.get(entity).declaration as usize].kind
            });
            if found.iter().any(|&entity| terrain.notes(entity).has_kind && !self.rules.is_a(kind_of(entity), *kind)) {
                let message =
                    format!("`{}` refers to a `{}`, and this is not one", self.rules.prop(*prop).name, wanted.name);
                self.report.error(names.span, message, None);
            }
            all.push((*prop, found));
        }
        all
    }
}
