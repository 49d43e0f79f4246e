//! Where the floors of one settlement lie: at their origins, or else nested as the tree of areas has them.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use loci_api::inspect::{Area, Floor, Link, Location, Settlement};

use super::annexes::{Annex, arrange};
use super::network;
use super::rect::{Point, Rect, add, subtract};

/// What lies at the end of a longer path is put farther out.
const NEXT_DOOR: Duration = Duration::from_secs(15);
/// An area of anchors that has no origin is shrunk to this many tiles.
const ANCHORED_SIZE_MAX: f64 = 60.0;
/// Between a district's outline and what is in it, with room for the floors' names.
const MARGIN: f64 = 3.0;

pub struct SettlementLayout {
    /// In step with the settlement's floors. One that is only a name for other floors has no size.
    pub frames: Vec<Rect>,
    shapes: Vec<Shape>,
    /// The areas that hold several floors, by their indices, the outer ones first.
    pub districts: Vec<(usize, Rect)>,
    pub size: Point,
    /// If any floor has an origin, where the corner of the whole lies from the first of those.
    pub from_origin: Option<Point>,
}

/// How a floor is drawn.
#[derive(Clone, Copy)]
enum Shape {
    Map(Point),
    /// The rectangle that the anchors span, and by how much it is shrunk.
    Anchors(Rect, f64),
    /// For a place without tiles: wide enough for all that begins in it.
    Disc(f64),
}

impl Shape {
    fn of(floor: Floor, crowd: u32, has_origin: bool) -> Self {
        let anchors = floor.anchors().map(|(_, at)| Rect { at: [at.point[0], at.point[2]], size: [0.0; 2] });
        match (floor.size(), anchors.reduce(Rect::joined)) {
            (Some(size), _) => Self::Map(size.map(f64::from)),
            (_, Some(extent)) if has_origin => Self::Anchors(extent, 1.0),
            (_, Some(extent)) => {
                Self::Anchors(extent, (ANCHORED_SIZE_MAX / extent.size[0].max(extent.size[1])).min(1.0))
            }
            _ => Self::Disc((1.6 * f64::from(crowd + 4).sqrt() + 3.0).ceil()),
        }
    }

    fn size(self) -> Point {
        match self {
            Self::Map(size) => size,
            Self::Anchors(extent, shrink) => extent.size.map(|size| (size * shrink + 4.0).ceil()),
            Self::Disc(width) => [width; 2],
        }
    }

    /// Where it lies, with its origin at a point.
    fn frame_at(self, origin: Point) -> Rect {
        match self {
            Self::Map(size) => Rect { at: origin, size },
            Self::Anchors(extent, _) => Rect { at: add(origin, extent.at).map(|along| along - 2.0), size: self.size() },
            Self::Disc(_) => Rect::around(origin, self.size()),
        }
    }

    /// From the corner of the floor.
    fn point(self, at: Location) -> Point {
        match self {
            Self::Map(_) => [at.point[0], at.point[2]],
            Self::Anchors(extent, shrink) => [0, 1].map(|axis| 2.0 + (at.point[2 * axis] - extent.at[axis]) * shrink),
            Self::Disc(width) => [width / 2.0; 2],
        }
    }
}

/// Floors and districts that are moved as one, each from the corner of the whole.
#[derive(Default)]
struct Block {
    floors: Vec<(usize, Point)>,
    districts: Vec<(usize, Rect)>,
    size: Point,
}

impl Block {
    /// Returns it with how far its parts have been moved, to start at its corner.
    fn of(parts: Vec<(Self, Point)>) -> (Self, Point) {
        let frames = parts.iter().map(|(part, at)| Rect { at: *at, size: part.size });
        let whole = frames.reduce(Rect::joined).unwrap_or_default();
        let mut block = Self { size: whole.size, ..Self::default() };
        parts.into_iter().for_each(|(part, at)| block.take_in(part, subtract(at, whole.at)));
        (block, whole.at)
    }

    fn take_in(&mut self, part: Self, at: Point) {
        self.floors.extend(part.floors.into_iter().map(|(floor, corner)| (floor, add(corner, at))));
        self.districts.extend(part.districts.into_iter().map(|(area, frame)| (area, frame.moved(at))));
    }

    fn outlined(self, area: usize) -> Self {
        let size = self.size.map(|size| size + 2.0 * MARGIN);
        let mut outer = Self { floors: Vec::new(), districts: vec![(area, Rect { at: [0.0; 2], size })], size };
        outer.take_in(self, [MARGIN; 2]);
        outer
    }
}

struct Nesting<'a> {
    shapes: &'a [Shape],
    links: Vec<Link>,
    /// By the index of an area: the floor that it declares if that is still to be placed, and the areas in it.
    floors: BTreeMap<usize, usize>,
    children: BTreeMap<Option<usize>, Vec<usize>>,
    /// The floors on which nothing begins and to which no path leads.
    is_bare: Vec<bool>,
}

impl Nesting<'_> {
    fn floor(&self, floor: usize) -> Block {
        Block { floors: vec![(floor, [0.0; 2])], districts: Vec::new(), size: self.shapes[floor].size() }
    }

    fn parts_of(&self, area: Option<usize>) -> Vec<Block> {
        self.children.get(&area).into_iter().flatten().filter_map(|&child| self.nest(child, true)).collect()
    }

    /// An area with all that is in it. `None` if none of that is still to be placed.
    fn nest(&self, area: usize, has_outline: bool) -> Option<Block> {
        let (mut parts, own) = (self.parts_of(Some(area)), self.floors.get(&area).copied());
        let is_a_name = own.is_some_and(|own| self.is_bare[own] && self.children.contains_key(&Some(area)));
        parts.splice(..0, own.filter(|_| !is_a_name).map(|own| self.floor(own)));
        let is_district = has_outline && (parts.len() > 1 || is_a_name);
        let block = (!parts.is_empty()).then(|| self.arrange(parts))?;
        Some(if is_district { block.outlined(area) } else { block })
    }

    fn arrange(&self, parts: Vec<Block>) -> Block {
        let floors = parts.iter().enumerate().flat_map(|(nth, part)| part.floors.iter().map(move |it| (nth, it)));
        let homes: BTreeMap<_, _> = floors.map(|(part, &(floor, corner))| (floor, (part, corner))).collect();
        let end =
            |at: Location| homes.get(&at.floor).map(|&(part, it)| (part, add(it, self.shapes[at.floor].point(at))));
        let (mut ways, mut pairs) = (vec![Vec::new(); parts.len()], BTreeSet::new());
        for link in self.links.iter().filter(|_| parts.len() > 1) {
            let Some((from, to)) = end(link.from).zip(end(link.to)).filter(|(from, to)| from.0 != to.0) else {
                continue;
            };
            pairs.insert((from.0.min(to.0), from.0.max(to.0)));
            for ((own, door), (part, entrance)) in [(from, to), (to, from)] {
                ways[own].push(Annex { part, door, entrance, is_far: link.takes > NEXT_DOOR });
            }
        }
        let sizes: Vec<Point> = parts.iter().map(|part| part.size).collect();
        let corners = network::wheel(&sizes, &pairs).unwrap_or_else(|| arrange(&sizes, ways));
        Block::of(parts.into_iter().zip(corners).collect()).0
    }
}

/// Of the floors that have an origin, those that can be drawn there. One that would hide another, as a storey does, cannot.
fn pinned(shapes: &[Shape], origins: &[Option<Point>]) -> Vec<(usize, Rect)> {
    let mut pinned: Vec<(usize, Rect)> = Vec::new();
    for (floor, origin) in origins.iter().enumerate().filter_map(|(floor, origin)| Some((floor, (*origin)?))) {
        let frame = shapes[floor].frame_at(origin);
        let hides = |other: Rect| frame.shared_with(other) > 0.5 * frame.ground().max(other.ground());
        if !pinned.iter().any(|&(_, other)| hides(other)) {
            pinned.push((floor, frame));
        }
    }
    pinned
}

/// The outlines of the areas that hold several of some floors.
fn districts_around(floors: &[(Area, Rect)]) -> Vec<(usize, Rect)> {
    let mut found = BTreeMap::<usize, (Rect, usize)>::new();
    for &(area, frame) in floors {
        let lineage = std::iter::successors(Some(area), Area::parent);
        let own = lineage.take_while(|it| it.index() > 0 && it.settlement().index() == area.settlement().index());
        for (height, outer) in (1..).zip(own) {
            let frame = frame.grown(0.5 * f64::from(height));
            let (outline, count) = found.entry(outer.index()).or_insert((frame, 0));
            (*outline, *count) = (outline.joined(frame), *count + 1);
        }
    }
    found.into_iter().filter(|(_, (_, count))| *count > 1).map(|(area, (outline, _))| (area, outline)).collect()
}

impl SettlementLayout {
    /// `origins` are in step with its floors, and are measured from the first that there is.
    pub fn of(settlement: Settlement, origins: &[Option<Point>]) -> Self {
        let (floors, links) = (Vec::from_iter(settlement.floors()), Vec::from_iter(settlement.links()));
        let mut crowds = vec![0; floors.len()];
        settlement.starting_places().for_each(|at| crowds[at.floor] += 1);
        let shape = |nth: usize| Shape::of(floors[nth], crowds[nth], origins[nth].is_some());
        let mut shapes: Vec<Shape> = (0..floors.len()).map(shape).collect();
        let is_bare = |nth: usize| crowds[nth] == 0 && matches!(shapes[nth], Shape::Disc(_));
        let mut is_bare: Vec<bool> = (0..floors.len()).map(is_bare).collect();
        links.iter().flat_map(|link| [link.from, link.to]).for_each(|end| is_bare[end.floor] = false);
        settlement.roads().for_each(|road| is_bare[road.from.floor] = false);
        let mut children = BTreeMap::<_, Vec<_>>::new();
        for area in settlement.areas() {
            let parent = area.parent().filter(|parent| parent.settlement().index() == settlement.index());
            children.entry(parent.map(|parent| parent.index())).or_default().push(area.index());
        }
        let is_a_name = |nth: usize| is_bare[nth] && children.contains_key(&Some(floors[nth].area().index()));
        let origins: Vec<_> = origins.iter().enumerate().map(|(nth, it)| it.filter(|_| !is_a_name(nth))).collect();
        let pinned = pinned(&shapes, &origins);
        let free = (0..floors.len()).filter(|nth| pinned.binary_search_by_key(nth, |it| it.0).is_err());
        let free = free.map(|nth| (floors[nth].area().index(), nth)).collect();
        let nesting = Nesting { shapes: &shapes, links, floors: free, children, is_bare };

        let mut parts = match nesting.children.get(&None).map(Vec::as_slice) {
            Some(&[only]) => Vec::from_iter(nesting.nest(only, false)),
            _ => nesting.parts_of(None),
        };
        if !pinned.is_empty() {
            let (mut block, corner) = Block::of(pinned.iter().map(|&(nth, it)| (nesting.floor(nth), it.at)).collect());
            let owners: Vec<_> = pinned
                .iter()
                .map(|&(nth, it)| (floors[nth].area(), Rect { at: subtract(it.at, corner), ..it }))
                .collect();
            block.districts = districts_around(&owners);
            parts.insert(0, block);
        }
        let Block { floors: placed, mut districts, size } = nesting.arrange(parts);
        districts.sort_by_key(|&(area, _)| area);
        let mut frames = vec![None; floors.len()];
        placed.into_iter().for_each(|(nth, at)| frames[nth] = Some(Rect { at, size: shapes[nth].size() }));
        // Whoever is put into a mere name is drawn in the corner of its district.
        let frame = |nth: usize| {
            frames[nth].unwrap_or_else(|| {
                shapes[nth] = Shape::Disc(0.0);
                let own = districts.iter().find(|(area, _)| *area == floors[nth].area().index());
                Rect { at: own.map_or([-1.5; 2], |(_, frame)| add(frame.at, [1.5; 2])), size: [0.0; 2] }
            })
        };
        let frames: Vec<Rect> = (0..floors.len()).map(frame).collect();
        let from_origin = pinned.first().map(|&(nth, frame)| subtract(frame.at, frames[nth].at));
        Self { frames, shapes, districts, size, from_origin }
    }

    pub fn point(&self, at: Location) -> Point {
        add(self.frames[at.floor].at, self.shapes[at.floor].point(at))
    }

    /// For a floor on which all share one spot, the width that they are spread over.
    pub fn disc(&self, floor: usize) -> Option<f64> {
        if let Shape::Disc(width) = self.shapes[floor] { Some(width) } else { None }
    }
}
