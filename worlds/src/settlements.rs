//! Divides the flattened world into settlements, and makes the atlas. Settlements that are alike share one design.

use std::collections::HashMap;
use std::sync::Arc;

use loci_lod::design::{Declaration, Design, LinkSketch, Origin, Ref, Seed, Sketch};
use loci_lod::layout::{Ground, Position};
use loci_lod::roads::Road;
use loci_lod::routes::Toll;
use loci_lod::{Atlas, Settlement};
use loci_rules::{Duration, KindId, Location, NATIVES_MAX, PropId, Rulebook, SETTLEMENTS_MAX, SettlementId, ThingId};

use crate::kinds::PLAIN_AREA;
use crate::paths::{End, Way, ways};
use crate::problem::Report;
use crate::scopes::Flat;

/// Keeps one settlement's spots within 32 bits, and its tables within memory.
const SPOTS_MAX: usize = 1 << 26;

/// Disjoint sets, each known by its lowest member.
struct Sets(Vec<u32>);

impl Sets {
    fn new(size: usize) -> Self {
        Self((0..size as u32).collect())
    }

    fn find(&mut self, mut member: u32) -> u32 {
        while self.0[member as usize] != member {
            self.0[member as usize] = self.0[self.0[member as usize] as usize];
            member = self.0[member as usize];
        }
        member
    }

    fn join(&mut self, one: u32, other: u32) {
        let (one, other) = (self.find(one), self.find(other));
        self.0[one.max(other) as usize] = one.min(other);
    }
}

/// `names` are those that rules use, in the order of their ids. `None` if the world has a mistake anywhere.
pub fn survey(
    mut flat: Flat,
    rules: &Rulebook,
    names: &[String],
    min_crossing: Duration,
    report: &Report,
) -> Option<Atlas> {
    let ways = ways(&flat, report);
    check_gates(&flat, &ways, report);
    let division = Division::new(&flat, &ways, min_crossing, report)?;
    let mut links = vec![Vec::new(); division.members.len()];
    let (near, far): (Vec<&Way>, Vec<&Way>) =
        ways.iter().partition(|way| division.home(way.from.area) == division.home(way.to.area));
    near.into_iter().for_each(|way| links[division.home(way.from.area).index()].push(way));
    let mut sketches: HashMap<Sketch, usize> = HashMap::new();
    let mut drafts = Vec::new();
    for (index, links) in links.iter().enumerate() {
        let mut sketcher = Sketcher {
            flat: &flat,
            rules,
            division: &division,
            report,
            home: SettlementId::at(index),
            imports: Vec::new(),
            import_ids: HashMap::new(),
        };
        let (sketch, next) = (sketcher.sketch(links, names), sketches.len());
        drafts.push((*sketches.entry(sketch).or_insert(next), sketcher.imports));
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
    let mut islands = Sets::new(drafts.len());
    far.iter().for_each(|way| islands.join(division.home(way.from.area).0, division.home(way.to.area).0));
    let settlement = |(index, ((design, imports), members)): (u32, ((usize, _), &Vec<u32>))| Settlement {
        design: designs[design].clone(),
        imports,
        roads: Vec::new(),
        island: islands.find(index),
        dice: members.iter().map(|&member| flat.world().entities[member as usize].dice).collect(),
        declared: members.clone(),
    };
    let mut settlements: Vec<Settlement> =
        (0..).zip(drafts.into_iter().zip(&division.members)).map(settlement).collect();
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
    Some(Atlas::new(settlements, flat.declarations, flat.directory, division.ids))
}

/// A gate must have its tile to itself, since crossing it and taking a path are separate steps.
fn check_gates(flat: &Flat, ways: &[Way], report: &Report) {
    let (survey, mut gates) = (flat.survey(), HashMap::new());
    for (offset, entity) in (0..).zip(&flat.world().entities).filter(|(offset, _)| survey.particulars(*offset).is_gate)
    {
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

/// Which settlement each entity is in.
struct Division {
    /// In the declared order.
    ids: Vec<ThingId>,
    /// Each settlement's entities: its areas, parents first, and then its things.
    members: Vec<Vec<u32>>,
    /// The areas without tiles that only gather the areas in them.
    is_group: Vec<bool>,
}

impl Division {
    fn new(flat: &Flat, ways: &[Way], min_crossing: Duration, report: &Report) -> Option<Self> {
        let (entities, survey) = (&flat.world().entities, flat.survey());
        let ground = |entity: u32| survey.particulars(entity).ground;
        let mut sets = Sets::new(entities.len());
        let mut is_group: Vec<bool> =
            (0..entities.len() as u32).map(|entity| ground(entity) == Some(Ground::Point)).collect();
        for way in ways {
            (is_group[way.from.area as usize], is_group[way.to.area as usize]) = (false, false);
            if way.takes < min_crossing {
                sets.join(way.from.area, way.to.area);
            }
        }
        let mut areas = Vec::new();
        for (offset, entity) in (0..).zip(entities) {
            if let (None | Some(Ground::Rect(_)), Some(parent)) = (ground(offset), entity.parent) {
                sets.join(offset, parent);
            }
            if ground(offset).is_some() {
                areas.push((
                    std::iter::successors(entity.parent, |&above| entities[above as usize].parent).count(),
                    entity.parent,
                    offset,
                ));
            }
        }
        areas.sort_unstable();
        let mut has_children = vec![false; entities.len()];
        for children in areas.chunk_by(|a, b| a.1 == b.1).rev() {
            let Some(parent) = children[0].1 else { continue };
            let first = sets.find(children[0].2);
            has_children[parent as usize] = true;
            is_group[parent as usize] &= children.iter().all(|child| sets.find(child.2) == first);
            if is_group[parent as usize] {
                sets.join(parent, first);
            }
        }
        is_group.iter_mut().zip(has_children).for_each(|(is_group, has_children)| *is_group &= has_children);
        let (mut members, mut numbers): (Vec<Vec<u32>>, _) = (Vec::new(), vec![0; entities.len()]);
        for offset in (0..entities.len()).filter(|&offset| sets.0[offset] as usize == offset) {
            numbers[offset] = members.len();
            members.push(Vec::new());
        }
        let mut ids = vec![ThingId::NONE; entities.len()];
        let mut spots = vec![0; members.len()];
        for entity in
            areas.iter().map(|area| area.2).chain((0..entities.len() as u32).filter(|&entity| ground(entity).is_none()))
        {
            let number = numbers[sets.find(entity) as usize];
            if let Some(Ground::Map(map)) = ground(entity) {
                spots[number] += flat.grids.maps[map].floor.len();
            }
            if number >= SETTLEMENTS_MAX || members[number].len() == NATIVES_MAX || spots[number] > SPOTS_MAX {
                let message = format!(
                    "the limits are {SETTLEMENTS_MAX} settlements, each of {NATIVES_MAX} things and {SPOTS_MAX} tiles"
                );
                report.error(survey.particulars(entity).span, message, None);
                return None;
            }
            ids[entity as usize] = ThingId::new(SettlementId::at(number), members[number].len());
            members[number].push(entity);
        }
        Some(Self { ids, members, is_group })
    }

    fn home(&self, entity: u32) -> SettlementId {
        self.ids[entity as usize].home()
    }

    fn position(&self, End { area, tile }: End) -> Position {
        Position { area: self.ids[area as usize].local() as u32, tile }
    }
}

struct Sketcher<'a> {
    flat: &'a Flat,
    rules: &'a Rulebook,
    division: &'a Division,
    report: &'a Report,
    home: SettlementId,
    imports: Vec<ThingId>,
    import_ids: HashMap<ThingId, u32>,
}

impl Sketcher<'_> {
    fn reference(&mut self, entity: Option<u32>) -> Ref {
        let Some(id) = entity.map(|entity| self.division.ids[entity as usize]) else { return Ref::None };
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
        let mut scopes: HashMap<u32, u32> = HashMap::new();
        let mut dealt = (None, Vec::new());
        for &member in &division.members[self.home.index()] {
            let (entity, particulars) = (&flat.world().entities[member as usize], survey.particulars(member));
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
            let depth = |end: &End| flat.outward(flat.world().entities[end.area as usize].scope).count();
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
            let found = flat.resolve(entities[member as usize].scope, names, self.report);
            let (wanted, kind_of) = (self.rules.kind(*kind), |entity: u32| {
                flat.declarations[entities[entity as usize].declaration as usize].kind
            });
            if found
                .iter()
                .any(|&entity| survey.particulars(entity).has_kind && !wanted.family.contains(&kind_of(entity)))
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
