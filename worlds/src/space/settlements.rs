//! Makes the atlas of the divided world. Settlements that are alike share one design.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use loci_lod::design::{Declaration, Design, LinkSketch, Origin, Ref, Seed, Sketch};
use loci_lod::layout::Ground;
use loci_lod::roads::Road;
use loci_lod::routes::Toll;
use loci_lod::{Atlas, Settlement};
use loci_rules::ledger::LEDGER_MAX;
use loci_rules::{Duration, KindId, Location, PropId, Rulebook, SettlementId, ThingId};

use crate::division::{Division, Sets};
use crate::entities::Entity;
use crate::kinds::PLAIN_AREA;
use crate::paths::{End, Way, ways};
use crate::problem::Report;
use crate::scopes::Flat;

/// `names` are those that rules use, in the order of their ids. `None` if the world has a mistake anywhere.
pub fn make_atlas(
    mut flat: Flat,
    rules: &Rulebook,
    names: &[String],
    min_crossing: Duration,
    report: &Report,
) -> Option<Atlas> {
    let ways = ways(&flat, report);
    check_gates(&flat, &ways, report);
    let division = Division::new(&flat, &ways, min_crossing, report)?;
    let is_near = |way: &&Way| division.home(way.from.area) == division.home(way.to.area);
    let (mut near, far): (Vec<&Way>, Vec<&Way>) = ways.iter().partition(is_near);
    near.sort_by_key(|way| division.home(way.from.area));
    let (mut sketches, mut drafts, mut rest) = (HashMap::<Sketch, usize>::new(), Vec::new(), &near[..]);
    let mut previous = (Sketch::default(), 0);
    for home in (0..division.settlements()).map(SettlementId::at) {
        let links;
        (links, rest) = rest.split_at(rest.iter().take_while(|way| division.home(way.from.area) == home).count());
        let (imports, import_ids) = Default::default();
        let mut sketcher = Sketcher { flat: &flat, rules, division: &division, report, home, imports, import_ids };
        let (sketch, next) = (sketcher.sketch(links, names), sketches.len());
        // Settlements that are alike mostly follow each other, and comparing is quicker than hashing.
        if sketch != previous.0 {
            previous = (sketch.clone(), *sketches.entry(sketch).or_insert(next));
        }
        drafts.push((previous.1, sketcher.imports));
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
    let mut islands = Sets::new(drafts.len());
    far.iter().for_each(|way| islands.join(division.home(way.from.area).0, division.home(way.to.area).0));
    let settlement = |(index, ((design, imports), standing)): (u32, ((usize, _), _))| Settlement {
        design: designs[design].clone(),
        imports,
        roads: Vec::new(),
        island: islands.find(index),
        standing,
    };
    let mut settlements: Vec<Settlement> =
        (0..).zip(drafts.into_iter().zip(division.standings(&flat))).map(settlement).collect();
    for way in far {
        let [from, to] = [way.from, way.to].map(|end| {
            let settlement = division.home(end.area);
            settlements[settlement.index()]
                .design
                .layout
                .locate(division.position(end))
                .map(|spot| Location { settlement, spot })
        });
        let toll = way.toll.map(|condition| Toll { condition, scope: division.position(way.from).area });
        settlements[from?.settlement.index()].roads.push(Road { from: from?.spot, to: to?, takes: way.takes, toll });
    }
    Some(Atlas::new(settlements, flat.declarations, flat.directory))
}

/// The world must not begin with more of a good than the ledger can count. Each sketch comes with how many there are of it.
fn check_goods<'a>(
    flat: &Flat,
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
                report.error(flat.particulars[declaration].span, message, Some("count it in a larger unit".into()));
                return None;
            }
        }
    }
    Some(())
}

/// A gate must have its tile to itself, since crossing it and taking a path are separate steps.
fn check_gates(flat: &Flat, ways: &[Way], report: &Report) {
    let (survey, mut gates) = (flat.survey(), HashMap::new());
    let is_gate = |(_, entity): &(u32, Entity)| flat.particulars[entity.declaration as usize].is_gate;
    for (offset, entity) in (0..).zip(flat.world().entities.iter()).filter(is_gate) {
        let Some((area, tile)) = entity.parent.zip(entity.tile) else { continue };
        if survey.map_of(area).is_some_and(|(map, _)| !map.anchors.is_empty()) {
            let help = "give the paths that it bars a `when`";
            report.error(
                survey.particulars(offset).span,
                "a thing with `passable` cannot be on an anchor",
                Some(help.into()),
            );
        } else if gates.insert((survey.map_owner(area), tile), offset).is_some() {
            report.error(survey.particulars(offset).span, "two things with `passable` are on one tile", None);
        }
    }
    for (end, span) in ways.iter().flat_map(|way| [(way.from, way.spans[0]), (way.to, way.spans[1])]) {
        if end.tile.is_some_and(|tile| gates.contains_key(&(survey.map_owner(end.area), tile))) {
            let help = "end the path on the tile outside the door, or give the path a `when`";
            report.error(span, "a path cannot end on a thing with `passable`", Some(help.into()));
        }
    }
}

struct Sketcher<'a> {
    flat: &'a Flat,
    rules: &'a Rulebook,
    division: &'a Division,
    report: &'a Report,
    home: SettlementId,
    imports: Vec<ThingId>,
    import_ids: BTreeMap<ThingId, u32>,
}

impl Sketcher<'_> {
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

    fn sketch(&mut self, links: &[&Way], names: &[String]) -> Sketch {
        let (flat, division, survey) = (self.flat, self.division, self.flat.survey());
        let mut sketch = Sketch::default();
        sketch.seeds.reserve(division.members(self.home).len());
        let mut scopes: BTreeMap<u32, u32> = BTreeMap::new();
        let mut dealt = (None, Vec::new());
        for &member in division.members(self.home) {
            let entity = flat.world().entities.get(member);
            let particulars = &flat.particulars[entity.declaration as usize];
            let scope = *scopes.entry(if names.is_empty() { 0 } else { entity.scope }).or_insert_with(|| {
                sketch.scopes.push(names.iter().map(|name| self.reference(flat.named(entity.scope, name))).collect());
                sketch.scopes.len() as u32 - 1
            });
            let holder = entity.parent.unwrap_or(member);
            let position = division.position(End { area: holder, tile: entity.tile });
            let origin = match particulars.ground {
                Some(_) if division.is_group[member as usize] => {
                    Origin::Area { parent: self.reference(entity.parent), ground: Ground::Group }
                }
                Some(ground) => Origin::Area { parent: self.reference(entity.parent), ground },
                None if survey.particulars(holder).ground.is_none() => Origin::In(position.area),
                None if particulars.is_gate && entity.tile.is_some() => Origin::Gate(position),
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
            let folds =
                kind.folds && entity.nth >= particulars.named && !particulars.is_gate && kind.specialists.is_empty();
            sketch.seeds.push(Seed { declaration: entity.declaration, scope, origin, refs, folds });
        }
        for way in links {
            // The end in the innermost scope sees the most names.
            let depth = |end: &End| flat.outward(flat.world().entities.get(end.area).scope).count();
            let scope = division.position(if depth(&way.to) > depth(&way.from) { way.to } else { way.from }).area;
            let toll = way.toll.map(|condition| Toll { condition, scope });
            sketch.links.push(LinkSketch {
                from: division.position(way.from),
                to: division.position(way.to),
                takes: way.takes,
                toll,
            });
        }
        sketch
    }

    /// For each of an entity's refs, all that its names stand for.
    fn referents(&self, member: u32) -> Vec<(PropId, Vec<u32>)> {
        let (flat, survey) = (self.flat, self.flat.survey());
        let (entities, mut all) = (&flat.world().entities, Vec::new());
        for (prop, kind, names) in
            survey.particulars(member).refs.iter().filter(|(.., names)| names.text() != Some("none"))
        {
            let found = flat.resolve(entities.get(member).scope, names, self.report);
            let (wanted, kind_of) = (self.rules.kind(*kind), |entity: u32| {
                flat.declarations[entities.get(entity).declaration as usize].kind
            });
            if found
                .iter()
                .any(|&entity| survey.particulars(entity).has_kind && !self.rules.is_a(kind_of(entity), *kind))
            {
                let message =
                    format!("`{}` refers to a `{}`, and this is not one", self.rules.prop(*prop).name, wanted.name);
                self.report.error(names.span, message, None);
            }
            all.push((*prop, found));
        }
        all
    }
}
