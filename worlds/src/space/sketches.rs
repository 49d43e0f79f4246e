//! What each settlement is built from, with all that it refers to elsewhere left open. Those that are alike share one sketch.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use loci_lod::design::{LinkSketch, Origin, Ref, Seed, Sketch};
use loci_lod::directory::Address;
use loci_lod::layout::Ground;
use loci_lod::routes::Toll;
use loci_rules::{PropId, Rulebook, SettlementId, ThingId};

use super::division::Division;
use super::paths::{Link, PathEnd};
use super::scopes::FlatWorld;
use crate::parse::Report;

#[derive(Clone, Copy)]
pub struct DividedWorld<'a> {
    pub flat: &'a FlatWorld,
    pub rules: &'a Rulebook,
    pub division: &'a Division,
    /// Those that rules use, in the order of their ids.
    pub names: &'a [String],
    pub report: &'a Report,
}

/// A settlement's sketch, by its position, and what that one's imports stand for in it.
pub type SketchUse = (usize, Vec<ThingId>);

impl DividedWorld<'_> {
    /// The different sketches, and each settlement's. `links` are those within settlements, sorted by settlement.
    pub fn sketches(self, mut links: &[&Link], addresses: &[Address]) -> (Vec<Sketch>, Vec<SketchUse>) {
        let (mut sketches, mut uses) = (HashMap::<Sketch, usize>::new(), Vec::new());
        let (mut last, mut position, mut open_seeds) = (Sketch::default(), 0, None::<Vec<OpenSeed>>);
        for home in (0..addresses.len()).map(SettlementId::at) {
            let own_links;
            let count = links.iter().take_while(|link| self.division.home(link.from.area) == home).count();
            (own_links, links) = links.split_at(count);
            let is_twin = self.is_twin_of_the_last(home, addresses);
            let mut builder = SketchBuilder::new(self, home);
            if is_twin && open_seeds.as_ref().is_some_and(|open| builder.repeats(&last, open, own_links)) {
                debug_assert!({
                    let mut whole = SketchBuilder::new(self, home);
                    whole.sketch(own_links) == last && whole.imports == builder.imports
                });
            } else {
                builder = SketchBuilder::new(self, home);
                let (sketch, next) = (builder.sketch(own_links), sketches.len());
                // What two instances both find within themselves, every further instance does.
                open_seeds = (is_twin && sketch == last).then(|| OpenSeed::all_of(&sketch));
                // Settlements that are alike mostly follow each other, and comparing is quicker than hashing.
                if sketch != last {
                    (last, position) = (sketch.clone(), *sketches.entry(sketch).or_insert(next));
                }
            }
            uses.push((position, builder.imports));
        }
        let mut sketches: Vec<_> = sketches.into_iter().collect();
        sketches.sort_unstable_by_key(|(_, position)| *position);
        (sketches.into_iter().map(|(sketch, _)| sketch).collect(), uses)
    }

    /// Whether it and the settlement before it are the same part of two instances that one table declares.
    fn is_twin_of_the_last(self, home: SettlementId, addresses: &[Address]) -> bool {
        let groups = |home| self.division.members(home).iter().map(|&member| self.division.is_group[member as usize]);
        home.index().checked_sub(1).is_some_and(|last| {
            Arc::ptr_eq(&addresses[last].register, &addresses[home.index()].register)
                && groups(SettlementId::at(last)).eq(groups(home))
        })
    }
}

/// A seed that may come out otherwise in another instance of its prefab.
struct OpenSeed {
    position: usize,
    /// It is the first in its scope, in which some name leads elsewhere.
    opens_scope: bool,
}

impl OpenSeed {
    /// Those that refer to other settlements, and the first, which each instance has to itself.
    fn all_of(sketch: &Sketch) -> Vec<Self> {
        let (is_import, mut scopes_seen) = (|to: &Ref| matches!(to, Ref::Import(_)), 0);
        let open = |(position, seed): (usize, &Seed)| {
            let is_first_in_scope = seed.scope == scopes_seen;
            scopes_seen += u32::from(is_first_in_scope);
            let opens_scope = is_first_in_scope && sketch.scopes[seed.scope as usize].iter().any(is_import);
            let imports = seed.refs.iter().any(|(_, to)| is_import(to))
                || matches!(&seed.origin, Origin::Area { parent, .. } if is_import(parent));
            (position == 0 || opens_scope || imports).then_some(Self { position, opens_scope })
        };
        sketch.seeds.iter().enumerate().filter_map(open).collect()
    }
}

type Referents = Vec<(PropId, Vec<u32>)>;

struct SketchBuilder<'a> {
    world: DividedWorld<'a>,
    home: SettlementId,
    imports: Vec<ThingId>,
    import_ids: BTreeMap<ThingId, u32>,
    /// Those of the last entity's declaration and scope, which the next mostly shares.
    dealt: Option<((u32, u32), Referents)>,
}

impl<'a> SketchBuilder<'a> {
    fn new(world: DividedWorld<'a>, home: SettlementId) -> Self {
        Self { world, home, imports: Vec::new(), import_ids: BTreeMap::new(), dealt: None }
    }

    fn reference(&mut self, entity: Option<u32>) -> Ref {
        let Some(id) = entity.map(|entity| self.world.division.id(entity)) else { return Ref::None };
        if id.home() == self.home {
            return Ref::Native(id.local() as u32);
        }
        Ref::Import(*self.import_ids.entry(id).or_insert_with(|| {
            self.imports.push(id);
            self.imports.len() as u32 - 1
        }))
    }

    fn sketch(&mut self, links: &[&Link]) -> Sketch {
        let DividedWorld { flat, division, names, .. } = self.world;
        let mut sketch = Sketch { links: links.iter().map(|link| self.link(link)).collect(), ..Sketch::default() };
        sketch.seeds.reserve(division.members(self.home).len());
        let mut scopes: BTreeMap<u32, u32> = BTreeMap::new();
        for &member in division.members(self.home) {
            let own = if names.is_empty() { 0 } else { flat.world().entities.get(member).scope };
            let scope = *scopes.entry(own).or_insert_with(|| {
                sketch.scopes.push(self.meanings(member));
                sketch.scopes.len() as u32 - 1
            });
            sketch.seeds.push(self.seed(member, scope));
        }
        sketch
    }

    /// Whether its sketch is that of its twins, which it tells from the open seeds alone. If so it has all its imports.
    fn repeats(&mut self, sketch: &Sketch, open: &[OpenSeed], links: &[&Link]) -> bool {
        let members = self.world.division.members(self.home);
        links.iter().map(|link| self.link(link)).eq(sketch.links.iter().copied())
            && open.iter().all(|&OpenSeed { position, opens_scope }| {
                let (member, seed) = (members[position], &sketch.seeds[position]);
                (!opens_scope || self.meanings(member) == sketch.scopes[seed.scope as usize])
                    && self.seed(member, seed.scope) == *seed
            })
    }

    /// What each name in the rules stands for in an entity's scope.
    fn meanings(&mut self, member: u32) -> Vec<Ref> {
        let DividedWorld { flat, names, .. } = self.world;
        let scope = flat.world().entities.get(member).scope;
        names.iter().map(|name| self.reference(flat.named(scope, name))).collect()
    }

    fn seed(&mut self, member: u32, scope: u32) -> Seed {
        let DividedWorld { flat, rules, division, .. } = self.world;
        let entity = flat.world().entities.get(member);
        let notes = &flat.notes[entity.declaration as usize];
        let holder = entity.parent.unwrap_or(member);
        let position = division.position(PathEnd { area: holder, tile: entity.tile });
        let origin = match notes.ground {
            Some(_) if division.is_group[member as usize] => {
                Origin::Area { parent: self.reference(entity.parent), ground: Ground::Group }
            }
            Some(ground) => Origin::Area { parent: self.reference(entity.parent), ground },
            None if flat.terrain().notes(holder).ground.is_none() => Origin::In(position.area),
            None if notes.is_gate && entity.tile.is_some() => Origin::Gate(position),
            None => Origin::On(position),
        };
        let table = (entity.declaration, entity.scope);
        let dealt =
            self.dealt.take().filter(|dealt| dealt.0 == table).unwrap_or_else(|| (table, self.referents(member)));
        let pick = |all: &[u32]| all.get(entity.nth as usize % all.len().max(1)).copied();
        let refs = dealt.1.iter().map(|(prop, all)| (*prop, self.reference(pick(all)))).collect();
        self.dealt = Some(dealt);
        let kind = rules.kind(flat.declarations[entity.declaration as usize].kind);
        let folds = kind.folds && entity.nth >= notes.named && !notes.is_gate && kind.specialists.is_empty();
        Seed { declaration: entity.declaration, scope, origin, refs, folds }
    }

    fn link(&self, link: &Link) -> LinkSketch {
        let DividedWorld { flat, division, .. } = self.world;
        let toll = link.toll.map(|condition| {
            // The end in the innermost scope sees the most names.
            let depth = |end: &PathEnd| flat.outward(flat.world().entities.get(end.area).scope).count();
            let inner = if depth(&link.to) > depth(&link.from) { link.to } else { link.from };
            Toll { condition, scope: division.position(inner).area }
        });
        LinkSketch { from: division.position(link.from), to: division.position(link.to), takes: link.takes, toll }
    }

    /// For each of an entity's refs, all that its names stand for.
    fn referents(&self, member: u32) -> Referents {
        let (DividedWorld { flat, rules, report, .. }, terrain) = (self.world, self.world.flat.terrain());
        let (entities, mut all) = (&flat.world().entities, Vec::new());
        for (prop, kind, names) in terrain.notes(member).refs.iter().filter(|(.., names)| names.text() != Some("none"))
        {
            let found = flat.resolve(entities.get(member).scope, names, report);
            let (wanted, kind_of) =
                (rules.kind(*kind), |entity: u32| flat.declarations[entities.get(entity).declaration as usize].kind);
            if found.iter().any(|&entity| terrain.notes(entity).has_kind && !rules.is_a(kind_of(entity), *kind)) {
                let message =
                    format!("`{}` refers to a `{}`, and this is not one", rules.prop(*prop).name, wanted.name);
                report.error(names.span, message, None);
            }
            all.push((*prop, found));
        }
        all
    }
}
