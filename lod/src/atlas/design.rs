//! A settlement as it begins, in terms that do not say which settlement it is.
//! Instances of one prefab therefore have one design, and share its ground and route tables.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use loci_rules::facts::Things;
use loci_rules::{Duration, GoodId, KindId, PersonaId, PropId, Short, Spot, Start, ThingId};

use super::multitudes::Multitudes;
use crate::lists::Lists;
use crate::maps::layout::{Grids, Ground, Layout, Local, Position};
use crate::routes::{Link, Routes, Toll};

/// How many designs have been built.
static DESIGNS: AtomicU64 = AtomicU64::new(0);

/// A thing as a design refers to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ref {
    None,
    Native(Local),
    /// A position among the settlement's imports: the things elsewhere that it refers to.
    Import(u32),
}

/// One `area` or `thing` table, which all its instances share.
#[derive(Clone, Debug, Default)]
pub struct Declaration {
    pub kind: KindId,
    pub persona: Option<PersonaId>,
    pub starts: Vec<(PropId, Start)>,
    pub goods: Vec<(GoodId, u64)>,
    /// It is the ground of a path that has a name.
    pub is_road: bool,
    /// The game's own data, as JSON.
    pub host: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    Area {
        parent: Ref,
        ground: Ground,
    },
    On(Position),
    /// On a tile that can be crossed only while the thing is `passable`.
    Gate(Position),
    In(Local),
}

/// An area or thing as it begins.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Seed {
    pub declaration: u32,
    pub scope: u32,
    pub origin: Origin,
    pub refs: Box<[(PropId, Ref)]>,
    /// It is clutter or an extra, with no name of its own.
    pub folds: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LinkSketch {
    pub from: Position,
    pub to: Position,
    pub takes: Duration,
    pub toll: Option<Toll>,
}

/// All that a design is built from. Equal sketches get one design.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sketch {
    /// Areas first, and parents before their children.
    pub seeds: Vec<Seed>,
    pub links: Vec<LinkSketch>,
    /// For each scope, what each `NameId` stands for.
    pub scopes: Vec<Vec<Ref>>,
}

/// What is asked about a native on every step, packed close.
#[derive(Clone, Copy, Debug)]
pub struct Native {
    pub kind: KindId,
    pub is_actor: bool,
    pub is_gate: bool,
    /// It begins in a [multitude](super::multitudes).
    pub is_one_of_many: bool,
    /// That of its seed.
    pub scope: u32,
    /// Where it begins, unless it begins in a holder. For an area, its anchor.
    pub spot: Spot,
}

#[derive(Debug)]
pub struct Design {
    /// No other design in this process has the same, so caches can go by it.
    pub serial: u64,
    pub layout: Layout,
    pub routes: Routes,
    pub natives: Vec<Native>,
    pub seeds: Vec<Seed>,
    pub scopes: Vec<Vec<Ref>>,
    /// What a spawned thing began as, before it became its kind. It knows the names that the residents do.
    pub(crate) blank: (Native, Seed),
    by_kind: Vec<(KindId, Vec<Local>)>,
    multitudes: Vec<Multitudes>,
    /// For each area, the kind and number of every thing that begins on its ground, sorted.
    fixtures: Lists<(KindId, Local)>,
    /// The kinds of the areas, and of the things that begin in a holder, sorted.
    loose_kinds: Vec<KindId>,
    /// The things that may fold: not those that a rule names.
    pub foldable: Vec<Local>,
    borders: OnceLock<Vec<Border>>,
}

impl Design {
    /// Every position in the sketch must be floor. The last declaration is the blank one.
    pub fn new(sketch: &Sketch, declarations: &[Declaration], grids: &mut Grids) -> Self {
        let (mut areas, mut gates, mut gate_things) = (Vec::new(), Vec::new(), Vec::new());
        for (local, seed) in (0..).zip(&sketch.seeds) {
            match seed.origin {
                Origin::Area { parent: Ref::Native(parent), ground } => areas.push((Some(parent), ground)),
                Origin::Area { ground, .. } => areas.push((None, ground)),
                Origin::Gate(position) => {
                    gates.push(position);
                    gate_things.push(local);
                }
                Origin::On(_) | Origin::In(_) => {}
            }
        }
        let layout = Layout::new(&areas, &gates, grids);
        let spot = |position: Position| layout.locate(position).unwrap_or(layout.middle(position.area));
        let gates: Vec<_> = gates.into_iter().map(spot).zip(gate_things).collect();
        let links = sketch.links.iter().map(|link| Link {
            from: spot(link.from),
            to: spot(link.to),
            takes: link.takes,
            toll: link.toll,
        });
        let mut links: Vec<Link> = links.collect();
        links.extend(straight_lines(&layout, &links));
        let routes = Routes::new(&layout, &gates, links);
        let mut by_kind: BTreeMap<KindId, Vec<Local>> = BTreeMap::new();
        let mut natives = Vec::with_capacity(sketch.seeds.len());
        for (local, seed) in (0..).zip(&sketch.seeds) {
            let Declaration { kind, persona, .. } = declarations[seed.declaration as usize];
            let spot = match seed.origin {
                Origin::Area { .. } => layout.middle(local),
                Origin::On(position) | Origin::Gate(position) => spot(position),
                Origin::In(_) => Spot(0),
            };
            natives.push(Native {
                kind,
                is_actor: persona.is_some(),
                is_gate: matches!(seed.origin, Origin::Gate(_)),
                is_one_of_many: false,
                scope: seed.scope,
                spot,
            });
            by_kind.entry(kind).or_default().push(local);
        }
        let spot_of = |local: Local| {
            let (Native { is_actor, spot, .. }, seed) = (natives[local as usize], &sketch.seeds[local as usize]);
            (!is_actor && matches!(seed.origin, Origin::On(_))).then_some(spot)
        };
        let multitudes: Vec<_> =
            by_kind.iter().filter_map(|(&kind, all)| Multitudes::among(kind, all, &layout, spot_of)).collect();
        multitudes.iter().flat_map(Multitudes::members).for_each(|local| natives[local as usize].is_one_of_many = true);
        let (seeds, scopes) = (sketch.seeds.clone(), sketch.scopes.clone());
        let (mut fixtures, mut loose_kinds) = (Vec::new(), Vec::new());
        for ((local, native), seed) in (0..).zip(&natives).zip(&seeds) {
            match seed.origin {
                Origin::Area { .. } | Origin::In(_) => loose_kinds.push(native.kind),
                _ => fixtures
                    .extend(layout.lineage(layout.area_at(native.spot)).map(|area| (area, (native.kind, local)))),
            }
        }
        let fixtures = Lists::grouped(layout.area_count(), fixtures);
        loose_kinds.sort_unstable();
        loose_kinds.dedup();
        let is_named = |local| scopes.iter().flatten().any(|&named| named == Ref::Native(local));
        let foldable =
            (0..).zip(&seeds).filter(|&(local, seed)| seed.folds && !is_named(local)).map(|(local, _)| local).collect();
        let (by_kind, borders) = (by_kind.into_iter().collect(), OnceLock::new());
        let (declaration, scope) =
            (declarations.len() - 1, seeds[natives.iter().position(|native| native.is_actor).unwrap_or(0)].scope);
        let blank = (
            Native {
                kind: declarations[declaration].kind,
                is_actor: false,
                is_gate: false,
                is_one_of_many: false,
                scope,
                spot: layout.middle(0),
            },
            Seed { declaration: declaration as u32, scope, origin: Origin::In(0), refs: Box::default(), folds: false },
        );
        let serial = DESIGNS.fetch_add(1, Relaxed);
        Self {
            serial,
            layout,
            routes,
            natives,
            seeds,
            scopes,
            blank,
            by_kind,
            multitudes,
            fixtures,
            loose_kinds,
            foldable,
            borders,
        }
    }

    pub(crate) fn borders(&self) -> &[Border] {
        self.borders.get_or_init(|| self.find_borders())
    }

    /// The natives of exactly this kind.
    #[inline]
    pub fn of_kind(&self, kind: KindId) -> &[Local] {
        self.by_kind.binary_search_by_key(&kind, |(kind, _)| *kind).map_or(&[], |found| &self.by_kind[found].1)
    }

    #[inline]
    pub fn multitudes_of(&self, kind: KindId) -> Option<&Multitudes> {
        self.multitudes.iter().find(|it| it.kind == kind)
    }

    /// The things of these kinds that begin in an area, in order, unless some of those kinds begin elsewhere than on
    /// the ground.
    #[inline]
    pub fn fixtures_in(&self, area: ThingId, kinds: &[KindId]) -> Option<Things> {
        let (all, mut found) = (self.fixtures.get(area.local() as Local), Things::new());
        for &kind in kinds {
            self.loose_kinds.binary_search(&kind).err()?;
            let of_kind = all[all.partition_point(|fixture| fixture.0 < kind)..].iter().take_while(|it| it.0 == kind);
            of_kind.map(|&(_, local)| ThingId::new(area.home(), local as usize)).push_onto(&mut found);
        }
        if kinds.len() > 1 {
            found.sort_unstable();
        }
        Some(found)
    }

    pub fn kinds(&self) -> impl Iterator<Item = KindId> + '_ {
        self.by_kind.iter().map(|(kind, _)| *kind)
    }

    /// The length of the route with every passage open, in thousandths of a tile.
    #[inline]
    pub fn length(&self, from: Spot, to: Spot) -> Option<u64> {
        self.routes.length(&self.layout, from, to)
    }

    /// Sorted. A one-way path counts from both its ends.
    fn find_borders(&self) -> Vec<Border> {
        let layout = &self.layout;
        let steps = layout.free_spots().filter(|&spot| layout.floor_at(spot).areas.len() > 1).flat_map(|spot| {
            let floor = layout.floor_at(spot);
            floor.grid.neighbours(floor.tile(spot)).map(move |(tile, _)| (spot, floor.spot(tile)))
        });
        let pairs = steps
            .chain(self.routes.links().iter().map(|link| (link.from, link.to)))
            .flat_map(|(one, other)| [(one, other), (other, one)]);
        let borders =
            pairs.map(|(spot, beyond)| Border { area: layout.area_at(spot), beyond: layout.area_at(beyond), spot });
        borders.filter(|border| border.area != border.beyond).collect::<BTreeSet<_>>().into_iter().collect()
    }
}

/// Where the game gives no travel costs among an area's anchors, each leads to each, at one tile a second.
fn straight_lines(layout: &Layout, given: &[Link]) -> Vec<Link> {
    let within_a_floor = given.iter().filter(|link| layout.floor_at(link.from).contains(link.to));
    let costed: BTreeSet<_> = within_a_floor.map(|link| layout.floor_at(link.from).owner).collect();
    let mut links = Vec::new();
    for floor in layout.floors().iter().filter(|floor| !costed.contains(&floor.owner)) {
        for (from, start) in floor.anchor_spots() {
            links.extend(floor.anchor_spots().filter(|&(to, _)| to != from).map(|(to, end)| {
                let takes = Duration(((start.distance_to(end.position) * 1000.0).round() as i64).max(1));
                Link { from, to, takes, toll: None }
            }));
        }
    }
    links
}

/// A spot from which one step or one path leads into another of the settlement's areas.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Border {
    pub area: Local,
    pub beyond: Local,
    pub spot: Spot,
}
