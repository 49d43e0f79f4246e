//! The atlas: a world's space, its names, and everything in it as it began. It never changes.

mod borders;
pub mod design;
pub mod directory;
pub mod multitudes;
pub mod roads;
pub mod spawned;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use loci_rules::{
    Dice, Duration, Geography, GoodId, KindId, Location, NATIVES_MAX, NameId, Place, PropSpec, SettlementId, Start,
    ThingId,
};

use crate::maps::layout::{Layout, Local, Position};
use design::{Declaration, Design, Native, Origin, Ref, Seed};
use directory::{Address, Directory, Listing};
use roads::Road;
use spawned::{Label, SpawnedNames};

/// A spawned thing is called this and a number, within an area.
pub const SPAWNED: &str = "spawned";

/// A largest part of the world that is joined by tiles or by short paths.
#[derive(Debug)]
pub struct Settlement {
    pub design: Arc<Design>,
    pub imports: Vec<ThingId>,
    pub roads: Vec<Road>,
    /// Settlements that roads join, in either direction, have the same.
    pub island: u32,
    pub address: Address,
}

/// Natives of one settlement that follow each other in the declared order.
#[derive(Clone, Copy, Debug)]
struct Block {
    declared: u32,
    home: SettlementId,
    /// How many of the settlement's natives are declared before these.
    rank: u32,
}

#[derive(Clone, Debug)]
pub struct Atlas {
    settlements: Arc<[Settlement]>,
    declarations: Vec<Declaration>,
    directory: Directory,
    /// In the declared order.
    blocks: Vec<Block>,
    /// How many areas and things there are.
    size: u32,
    children_elsewhere: BTreeMap<ThingId, Vec<ThingId>>,
    settlements_by_kind: BTreeMap<KindId, usize>,
    /// Empty, but in the copy of a run whose settlements a patch has redrawn.
    pub spawned_names: SpawnedNames,
}

impl Atlas {
    pub fn new(settlements: Vec<Settlement>, declarations: Vec<Declaration>, directory: Directory) -> Self {
        let (mut blocks, mut size) = (Vec::new(), 0);
        let (mut children_elsewhere, mut settlements_by_kind) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::new());
        for (index, Settlement { design, imports, address, .. }) in settlements.iter().enumerate() {
            for (local, seed) in design.seeds[..design.layout.area_count()].iter().enumerate() {
                if let Origin::Area { parent: Ref::Import(import), .. } = seed.origin {
                    children_elsewhere
                        .entry(imports[import as usize])
                        .or_default()
                        .push(ThingId::new(SettlementId::at(index), local));
                }
            }
            design.kinds().for_each(|kind| *settlements_by_kind.entry(kind).or_default() += 1);
            let mut expected = None;
            for (rank, &local) in (0..).zip(&address.register.in_order) {
                let declared = address.declared(local as usize);
                if expected.replace(declared + 1) != Some(declared) {
                    blocks.push(Block { declared, home: SettlementId::at(index), rank });
                }
            }
            size += design.natives.len() as u32;
        }
        blocks.sort_unstable_by_key(|block| block.declared);
        let (settlements, spawned_names) = (settlements.into(), SpawnedNames::default());
        Self {
            settlements,
            declarations,
            directory,
            blocks,
            size,
            children_elsewhere,
            settlements_by_kind,
            spawned_names,
        }
    }

    pub fn settlements(&self) -> &[Settlement] {
        &self.settlements
    }

    #[inline]
    pub fn settlement(&self, id: SettlementId) -> &Settlement {
        &self.settlements[id.index()]
    }

    #[inline]
    pub fn design(&self, id: SettlementId) -> &Design {
        &self.settlement(id).design
    }

    #[inline]
    pub fn layout(&self, id: SettlementId) -> &Layout {
        &self.design(id).layout
    }

    pub fn settlements_with(&self, kind: KindId) -> usize {
        self.settlements_by_kind.get(&kind).copied().unwrap_or(0)
    }

    /// No traveller arrives sooner than this after leaving. `None` in a world without roads.
    pub fn shortest_road(&self) -> Option<Duration> {
        self.settlements.iter().flat_map(|settlement| &settlement.roads).map(|road| road.takes).min()
    }

    /// Every area and thing, in the declared order.
    pub fn all(&self) -> impl ExactSizeIterator<Item = ThingId> + '_ {
        let mut block = 0;
        (0..self.size).map(move |declared| {
            block += usize::from(self.blocks.get(block + 1).is_some_and(|next| next.declared == declared));
            self.declared_in(block, declared)
        })
    }

    /// A native's position in the declared order.
    fn declared(&self, thing: ThingId) -> u32 {
        self.settlement(thing.home()).address.declared(thing.local())
    }

    fn declared_in(&self, block: usize, declared: u32) -> ThingId {
        let Block { declared: first, home, rank } = self.blocks[block];
        let in_order = &self.settlement(home).address.register.in_order;
        ThingId::new(home, in_order[(rank + declared - first) as usize] as usize)
    }

    fn declared_at(&self, declared: u32) -> ThingId {
        self.declared_in(self.blocks.partition_point(|block| block.declared <= declared) - 1, declared)
    }

    /// Every area, by settlement.
    pub fn areas(&self) -> impl Iterator<Item = ThingId> + '_ {
        (0..self.settlements.len()).map(SettlementId::at).flat_map(|home| self.areas_of(home))
    }

    fn areas_of(&self, home: SettlementId) -> impl Iterator<Item = ThingId> + use<> {
        (0..self.layout(home).area_count()).map(move |area| ThingId::new(home, area))
    }

    /// The first settlement of each design, and how many have it.
    pub fn designs(&self) -> Vec<(SettlementId, usize)> {
        let mut designs = BTreeMap::new();
        for (index, settlement) in self.settlements.iter().enumerate() {
            designs.entry(Arc::as_ptr(&settlement.design)).or_insert((SettlementId::at(index), 0)).1 += 1;
        }
        let mut designs: Vec<_> = designs.into_values().collect();
        designs.sort_unstable();
        designs
    }

    /// How many actors the world begins with.
    pub fn actor_count(&self) -> usize {
        let actors = |home| self.design(home).natives.iter().filter(|native| native.is_actor).count();
        self.designs().into_iter().map(|(first, count)| count * actors(first)).sum()
    }

    /// What the names of a settlement's natives all start with, so that those with one register differ only in that.
    pub fn prefix(&self, settlement: SettlementId) -> String {
        self.settlement(settlement).address.instance.map_or(String::new(), |(base, _)| self.directory.name(base))
    }

    /// Whether two settlements are alike in all but where their roads lead.
    pub fn are_alike(&self, one: SettlementId, other: SettlementId) -> bool {
        Arc::ptr_eq(&self.settlement(one).design, &self.settlement(other).design)
    }

    /// The name of a settlement's outermost area.
    pub fn settlement_name(&self, settlement: SettlementId) -> String {
        self.name(ThingId::new(settlement, 0))
    }

    pub fn name(&self, thing: ThingId) -> String {
        match thing.some() {
            Some(thing) if self.is_spawned(thing) => {
                let (area, number) = self.label(thing);
                format!("{}/{SPAWNED}-{number}", self.name(area))
            }
            Some(thing) => self.directory.name(self.declared(thing)),
            None => "none".into(),
        }
    }

    fn own_listing(&self) -> &Listing {
        &self.directory.listings[self.directory.root()]
    }

    pub fn find(&self, name: &str) -> Option<ThingId> {
        let declared =
            |name| self.directory.find(self.own_listing(), 0, name).map(|declared| self.declared_at(declared));
        declared(name).or_else(|| {
            let (area, last) = name.rsplit_once('/')?;
            let number = last.strip_prefix(SPAWNED)?.strip_prefix('-')?.parse().ok()?;
            let (home, serial) = self.spawned_names.bearer((declared(area)?, number))?;
            self.spawned(home, serial).filter(|&thing| self.name(thing) == name)
        })
    }

    /// Whether a name stands for anything, where a part such as `house` stands for all its instances.
    pub fn has_any(&self, name: &str) -> bool {
        let mut found = Vec::new();
        self.directory.find_all(self.own_listing(), 0, name, &mut found);
        !found.is_empty()
    }

    /// Spawned things are numbered on from a settlement's natives. `None` past the limit.
    pub fn spawned(&self, home: SettlementId, serial: usize) -> Option<ThingId> {
        let local = self.design(home).natives.len() + serial;
        (local < NATIVES_MAX).then(|| ThingId::new(home, local))
    }

    #[inline]
    pub fn is_spawned(&self, thing: ThingId) -> bool {
        thing.local() >= self.design(thing.home()).natives.len()
    }

    fn label(&self, spawned: ThingId) -> Label {
        self.spawned_names.label(spawned.home(), spawned.local() - self.design(spawned.home()).natives.len())
    }

    /// See [`Directory::search`].
    pub fn search(&self, words: &[&str], limit: usize) -> Vec<ThingId> {
        self.directory.search(words, limit).into_iter().map(|declared| self.declared_at(declared)).collect()
    }

    pub fn names_like(&self, name: &str) -> Vec<String> {
        self.directory.names_like(self.own_listing(), name, false)
    }

    #[inline]
    pub fn native(&self, thing: ThingId) -> &Native {
        let design = self.design(thing.home());
        design.natives.get(thing.local()).unwrap_or(&design.blank.0)
    }

    #[inline]
    fn seed(&self, thing: ThingId) -> &Seed {
        let design = self.design(thing.home());
        design.seeds.get(thing.local()).unwrap_or(&design.blank.1)
    }

    #[inline]
    pub fn declaration(&self, thing: ThingId) -> &Declaration {
        &self.declarations[self.seed(thing).declaration as usize]
    }

    pub fn declarations(&self) -> &[Declaration] {
        &self.declarations
    }

    pub fn declaration_of(&self, thing: ThingId) -> u32 {
        self.seed(thing).declaration
    }

    /// Each declaration that has an instance, with the first of them.
    pub fn first_instances(&self) -> Vec<(u32, ThingId)> {
        let mut seen = vec![false; self.declarations.len()];
        let natives = |(home, _)| (0..self.design(home).natives.len()).map(move |local| ThingId::new(home, local));
        let mut things: Vec<ThingId> = self.designs().into_iter().flat_map(natives).collect();
        things.sort_by_cached_key(|&thing| self.declared(thing));
        let all = things.into_iter().map(|thing| (self.declaration_of(thing), thing));
        all.filter(|&(declaration, _)| !std::mem::replace(&mut seen[declaration as usize], true)).collect()
    }

    /// The declarations of all that a name in a rule stands for, in any scope.
    pub fn named_in_rules(&self) -> BTreeSet<u32> {
        self.meanings().into_iter().map(|(_, declaration)| declaration).collect()
    }

    /// Each name in a rule, with the declaration of what it stands for in each scope.
    pub fn meanings(&self) -> BTreeSet<(NameId, u32)> {
        let (mut named, mut imports) = (BTreeSet::new(), BTreeMap::new());
        for (home, settlement) in (0..).map(SettlementId).zip(self.settlements()) {
            let mut enter = |(name, &meaning): (NameId, &Ref)| {
                named.extend(self.resolve(home, meaning).some().map(|it| (name, self.declaration_of(it))))
            };
            // Settlements of one design differ only in what they import.
            let imported = imports.entry(Arc::as_ptr(&settlement.design)).or_insert_with(|| {
                let names = settlement.design.scopes.iter().flat_map(|scope| (0..).map(NameId).zip(scope));
                names.clone().for_each(&mut enter);
                names.filter(|(_, meaning)| matches!(meaning, Ref::Import(_))).collect::<HashSet<_>>()
            });
            imported.iter().copied().for_each(enter);
        }
        named
    }

    #[inline]
    fn resolve(&self, settlement: SettlementId, reference: Ref) -> ThingId {
        match reference {
            Ref::None => ThingId::NONE,
            Ref::Native(local) => ThingId::new(settlement, local as usize),
            Ref::Import(import) => self.settlement(settlement).imports[import as usize],
        }
    }

    /// A thing's dice in the run with this seed.
    #[inline]
    pub fn dice(&self, thing: ThingId, seed: u64) -> Dice {
        let own = self.settlement(thing.home()).address.dice(thing.local());
        own.unwrap_or_else(|| self.dice_of_spawned(thing)).with(seed)
    }

    #[cold]
    fn dice_of_spawned(&self, thing: ThingId) -> Dice {
        let (area, number) = self.label(thing);
        let of_area = self.settlement(area.home()).address.dice(area.local()).unwrap_or(Dice(0));
        of_area.with(u64::from(number.wrapping_sub(1)))
    }

    /// Dice for a spot that do not depend on how its settlement is numbered.
    pub fn dice_at(&self, at: Location, seed: u64) -> Dice {
        let Position { area, tile } = self.layout(at.settlement).position(at.spot);
        let dice = self.dice(ThingId::new(at.settlement, area as usize), seed);
        tile.into_iter().flatten().fold(dice, |dice, along| dice.with(along.into()))
    }

    #[inline]
    pub fn first_place(&self, thing: ThingId) -> Place {
        match self.seed(thing).origin {
            Origin::In(_) if self.is_spawned(thing) => Place::Unknown,
            Origin::In(holder) => Place::In(ThingId::new(thing.home(), holder as usize)),
            _ => Place::At(Location { settlement: thing.home(), spot: self.native(thing).spot }),
        }
    }

    #[inline]
    pub fn first_value(&self, thing: ThingId, prop: &PropSpec, seed: u64) -> f64 {
        if prop.role.is_some() { prop.typical_first_value() } else { self.declared_value(thing, prop, seed) }
    }

    fn declared_value(&self, thing: ThingId, prop: &PropSpec, seed: u64) -> f64 {
        if prop.refers_to.is_some() {
            let reference = self.seed(thing).refs.iter().find(|(id, _)| *id == prop.id);
            return self.resolve(thing.home(), reference.map_or(Ref::None, |(_, to)| *to)).to_value();
        }
        let own = self.declaration(thing).starts.iter().find(|(id, _)| *id == prop.id);
        prop.drift.bound(match own.map_or(&prop.start, |(_, start)| start) {
            Start::Fixed(value) => *value,
            start => start.roll(self.dice(thing, seed).with(prop.dice.0)),
        })
    }

    pub fn first_stock(&self, thing: ThingId, good: GoodId) -> u64 {
        self.declaration(thing).goods.iter().find(|(id, _)| *id == good).map_or(0, |(_, amount)| *amount)
    }

    /// The smallest area that contains a location.
    #[inline]
    pub fn area_at(&self, at: Location) -> ThingId {
        ThingId::new(at.settlement, self.layout(at.settlement).area_at(at.spot) as usize)
    }

    /// Where a thing ends up when it is moved to a holder. In an area that is at the mover's feet, if they are in it.
    pub fn place_in(&self, holder: ThingId, mover: Location) -> Place {
        match self.is_area(holder) {
            false => Place::In(holder),
            true if self.area_contains(holder, mover) => Place::At(mover),
            true => self.first_place(holder),
        }
    }

    pub fn parent(&self, area: ThingId) -> Option<ThingId> {
        let Origin::Area { parent, .. } = self.seed(area).origin else { return None };
        self.resolve(area.home(), parent).some()
    }

    /// The area and all its ancestors, innermost first.
    pub fn lineage(&self, area: ThingId) -> impl Iterator<Item = ThingId> + '_ {
        std::iter::successors(Some(area), |&area| self.parent(area))
    }

    /// A settlement's areas that have children in other settlements, each with those.
    fn parents_of_others(&self, home: SettlementId) -> impl Iterator<Item = (&ThingId, &Vec<ThingId>)> {
        self.children_elsewhere.range(ThingId::new(home, 0)..ThingId::new(SettlementId(home.0 + 1), 0))
    }

    /// Whether any name or ref leads to another settlement as the world begins.
    pub fn refers_abroad(&self) -> bool {
        self.designs().into_iter().map(|(home, _)| self.design(home)).any(|design| {
            let refs = design.seeds.iter().flat_map(|seed| &seed.refs).map(|(_, to)| to);
            design.scopes.iter().flatten().chain(refs).any(|to| matches!(to, Ref::Import(_)))
        })
    }

    /// The areas that have a part in another settlement than their own.
    pub fn shared_areas(&self) -> BTreeSet<ThingId> {
        self.children_elsewhere.keys().flat_map(|&area| self.lineage(area)).collect()
    }

    pub fn is_within_one_settlement(&self, area: ThingId) -> bool {
        self.settlements.len() == 1
            || !self
                .parents_of_others(area.home())
                .any(|(&parent, _)| parent == area || self.area_encloses(area, parent))
    }

    /// The areas that are directly in one, or with `None`, in none. They come in the declared order.
    pub fn children(&self, parent: Option<ThingId>) -> Vec<ThingId> {
        let homes = parent.map_or(0..self.settlements.len(), |area| area.home().index()..area.home().index() + 1);
        let tops = |home| {
            self.areas_of(home).take(if parent.is_none() && self.layout(home).is_one_tree() { 1 } else { usize::MAX })
        };
        let mut children: Vec<_> =
            homes.map(SettlementId::at).flat_map(tops).filter(|&area| self.parent(area) == parent).collect();
        children.extend(parent.and_then(|parent| self.children_elsewhere.get(&parent)).into_iter().flatten());
        children.sort_by_key(|&area| self.declared(area));
        children
    }

    /// The area, and each area within it whose parent is in another settlement.
    pub fn roots_within(&self, area: ThingId) -> Vec<ThingId> {
        let (mut roots, mut done) = (vec![area], 0);
        while let Some(&root) = roots.get(done) {
            for (parent, children) in self.parents_of_others(root.home()) {
                if self.layout(root.home()).is_within(parent.local() as Local, root.local() as Local) {
                    roots.extend(children);
                }
            }
            done += 1;
        }
        roots
    }

    /// The area and all the areas in it.
    pub fn subtree(&self, root: ThingId) -> Vec<ThingId> {
        let (mut areas, mut roots) = (Vec::new(), vec![root]);
        while let Some(root) = roots.pop() {
            let layout = self.layout(root.home());
            let inside = |area: &ThingId| layout.is_within(area.local() as Local, root.local() as Local);
            for area in self.areas_of(root.home()).filter(inside) {
                areas.push(area);
                roots.extend(self.children_elsewhere.get(&area).into_iter().flatten());
            }
        }
        areas
    }

    /// The length of the route with every passage open, in thousandths of a tile.
    #[inline(always)]
    pub fn length(&self, from: Location, to: Location) -> Option<u64> {
        if from.settlement == to.settlement {
            return self.design(from.settlement).length(from.spot, to.spot);
        }
        self.journey(from, to, &[]).map(|journey| journey.length)
    }
}

impl Geography for Atlas {
    #[inline]
    fn kind_of(&self, thing: ThingId) -> KindId {
        self.native(thing).kind
    }

    #[inline]
    fn is_area(&self, thing: ThingId) -> bool {
        thing.local() < self.layout(thing.home()).area_count()
    }

    #[inline]
    fn is_actor(&self, thing: ThingId) -> bool {
        self.native(thing).is_actor
    }

    fn first_value(&self, thing: ThingId, prop: &PropSpec, seed: u64) -> f64 {
        Atlas::first_value(self, thing, prop, seed)
    }

    fn named(&self, name: NameId, seen_from: ThingId) -> ThingId {
        let scope = &self.design(seen_from.home()).scopes[self.native(seen_from).scope as usize];
        self.resolve(seen_from.home(), scope[name.index()])
    }

    #[inline]
    fn area_contains(&self, area: ThingId, at: Location) -> bool {
        let layout = self.layout(at.settlement);
        if area.home() == at.settlement && layout.is_one_tree() {
            return layout.is_within(layout.area_at(at.spot), area.local() as Local);
        }
        self.lineage(self.area_at(at)).any(|above| above == area)
    }

    #[inline]
    fn area_encloses(&self, outer: ThingId, inner: ThingId) -> bool {
        let layout = self.layout(inner.home());
        if outer.home() == inner.home() && layout.is_one_tree() {
            return outer != inner && layout.is_within(inner.local() as Local, outer.local() as Local);
        }
        self.lineage(inner).skip(1).any(|above| above == outer)
    }

    fn distance(&self, from: Location, to: Location) -> f64 {
        self.length(from, to).map_or(f64::INFINITY, |length| length as f64 / 1000.0)
    }
}
