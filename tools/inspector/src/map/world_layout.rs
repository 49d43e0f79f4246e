//! Where every settlement lies on the plane, and what a viewport onto it takes in.

use std::collections::HashMap;
use std::rc::Rc;

use loci_api::inspect::{Area, Floor, Location, Settlement, Sighting};
use loci_api::{Id, Simulation, World};
use serde_json::{Value, json};

use super::rect::{Point, Rect, add, between, rounded, shelve};
use super::settlement_layout::SettlementLayout;
use crate::protocol::Viewpoint;
use crate::refusal::{Refusal, refuse};

/// From this many pixels to a tile, what is in view counts as looked at.
const CLOSE_UP_SCALE: f64 = 9.0;
const AREAS_LOOKED_AT_MAX: usize = 48;
const SCALES: std::ops::RangeInclusive<f64> = 1e-6..=1e3;

pub struct Site {
    pub plan: Rc<SettlementLayout>,
    /// `None` for a settlement that is only a name for others, and has nothing of its own to show.
    pub frame: Option<Rect>,
    /// The settlement at the end of each of its roads.
    pub roads: Vec<usize>,
}

pub struct WorldLayout {
    /// The hash of the world that it is of.
    world: u64,
    /// One for each settlement.
    pub sites: Vec<Site>,
    pub bounds: Rect,
}

pub struct Viewport {
    pub frame: Rect,
    /// Pixels to a tile.
    pub scale: f64,
}

/// Depth first along the roads, so that the settlements of a ring or a chain follow each other.
fn along_the_roads(sites: &[Site]) -> Vec<usize> {
    let (mut order, mut is_met) = (Vec::new(), vec![false; sites.len()]);
    let mut open: Vec<usize> = (0..is_met.len()).rev().collect();
    while let Some(next) = open.pop() {
        if !std::mem::replace(&mut is_met[next], true) {
            order.push(next);
            let first = open.len();
            open.extend(&sites[next].roads);
            open[first..].sort_unstable_by(|a, b| b.cmp(a));
        }
    }
    order
}

impl WorldLayout {
    pub fn of(simulation: &Simulation) -> Self {
        let (settlements, mut plans) = (Vec::from_iter(Settlement::all(simulation)), HashMap::new());
        let mut sites: Vec<Site> = Vec::new();
        for &settlement in &settlements {
            let plan = plans.entry(settlement.design()).or_insert_with(|| Rc::new(SettlementLayout::of(settlement)));
            let roads = settlement.roads().map(|road| road.to.settlement).collect();
            sites.push(Site { plan: plan.clone(), frame: None, roads });
        }
        let is_a_name = |&index: &usize| {
            let settlement = settlements[index];
            let is_bare = settlement.areas().len() == 1
                && (0..settlement.floors().len()).all(|floor| sites[index].plan.disc(floor).is_some())
                && settlement.starting_places().next().is_none();
            is_bare && sites[index].roads.is_empty() && settlement.area().spans_settlements()
        };
        let order: Vec<usize> = along_the_roads(&sites).into_iter().filter(|index| !is_a_name(index)).collect();
        let sizes: Vec<Point> = order.iter().map(|&index| sites[index].plan.size).collect();
        let mean_size = sizes.iter().map(|size| (size[0] * size[1]).sqrt()).sum::<f64>() / sizes.len().max(1) as f64;
        for ((&index, at), &size) in order.iter().zip(shelve(&sizes, 10.0 + 0.3 * mean_size)).zip(&sizes) {
            sites[index].frame = Some(Rect { at, size });
        }
        let bounds = sites.iter().filter_map(|site| site.frame).reduce(Rect::joined).unwrap_or_default();
        Self { world: simulation.world().hash(), sites, bounds }
    }

    pub fn is_of(&self, world: &World) -> bool {
        self.world == world.hash()
    }

    /// With the margin that is drawn around it.
    pub fn outline(&self, settlement: usize) -> Rect {
        self.sites[settlement].frame.unwrap_or(Rect::around(self.bounds.centre(), [0.0; 2])).grown(3.0)
    }

    pub fn point(&self, at: Location) -> Point {
        let site = &self.sites[at.settlement];
        let within = |frame: Rect| add(frame.at, site.plan.point(at));
        site.frame.map_or(self.bounds.centre(), within)
    }

    /// The road between two settlements runs from edge to edge.
    pub fn road(&self, from: usize, to: usize) -> [Point; 2] {
        let [from, to] = [from, to].map(|end| self.outline(end));
        [from.edge_toward(to.centre()), to.edge_toward(from.centre())]
    }

    pub fn spot(&self, Sighting { from, to, along, .. }: Sighting) -> Point {
        if from == to {
            return rounded(self.point(from));
        }
        let is_road = from.settlement != to.settlement;
        let [start, end] =
            if is_road { self.road(from.settlement, to.settlement) } else { [from, to].map(|at| self.point(at)) };
        rounded(between(start, end, along))
    }

    pub fn point_of(&self, simulation: &Simulation, thing: Id) -> Option<Point> {
        Sighting::of(simulation, thing).map(|sighting| self.spot(sighting))
    }

    pub fn viewport(&self, simulation: &Simulation, viewpoint: &Viewpoint) -> Result<Viewport, Refusal> {
        if !SCALES.contains(&viewpoint.scale) {
            return refuse(format!("a scale is from {} to {} pixels a tile", SCALES.start(), SCALES.end()));
        }
        let followed =
            viewpoint.selected.as_ref().filter(|_| viewpoint.follows).and_then(|name| simulation.thing(name).ok());
        let centre = followed.and_then(|thing| self.point_of(simulation, thing.id())).unwrap_or(viewpoint.centre);
        let size = viewpoint.size.map(|pixels| f64::from(pixels) / viewpoint.scale);
        Ok(Viewport { frame: Rect::around(centre, size), scale: viewpoint.scale })
    }

    pub fn settlements_in(&self, frame: Rect) -> impl Iterator<Item = (usize, Rect)> {
        let sites = self.sites.iter().enumerate();
        sites.filter_map(move |(id, site)| Some((id, site.frame.filter(|own| own.meets(frame))?)))
    }

    /// The areas whose floors are in view close up, those in the middle first.
    pub fn close_up(&self, simulation: &Simulation, viewport: &Viewport) -> Vec<String> {
        if viewport.scale < CLOSE_UP_SCALE {
            return Vec::new();
        }
        let (middle, mut areas) = (viewport.frame.centre(), Vec::new());
        let in_view = self.settlements_in(viewport.frame).filter_map(|(index, _)| Settlement::get(simulation, index));
        for (floor, frame) in in_view.flat_map(|it| self.floors(it)).filter(|(_, frame)| frame.meets(viewport.frame)) {
            let [x, y] = frame.centre();
            areas.push(((x - middle[0]).hypot(y - middle[1]), floor.area()));
        }
        areas.sort_by(|a, b| a.0.total_cmp(&b.0));
        // To observe an area is to observe all that is in it, however far from view.
        areas.retain(|(_, area)| !area.spans_settlements());
        areas.into_iter().take(AREAS_LOOKED_AT_MAX).map(|(_, area)| area.name()).collect()
    }

    /// Each floor of a settlement that is drawn, and where on the plane.
    pub fn floors<'a>(&self, settlement: Settlement<'a>) -> impl Iterator<Item = (Floor<'a>, Rect)> {
        let site = &self.sites[settlement.index()];
        settlement.floors().zip(&site.plan.frames).filter_map(|(floor, own)| Some((floor, own.moved(site.frame?.at))))
    }

    /// All that an area takes up on the plane: whole floors, or for a room, its tiles.
    fn extent_of(&self, area: Area) -> Option<Rect> {
        let share = |(floor, frame): (Floor, Rect)| {
            if area.contains(floor.area()) {
                return Some(frame);
            }
            let [width, _] = floor.size().filter(|_| floor.areas().any(|room| area.contains(room)))?;
            let own = (0..).zip(floor.tiles()).filter(|(_, (room, _))| area.contains(*room));
            let tiles = own.map(|(nth, _)| Rect { at: [nth % width, nth / width].map(f64::from), size: [1.0; 2] });
            Some(tiles.reduce(Rect::joined)?.moved(frame.at))
        };
        area.settlements().into_iter().flat_map(|it| self.floors(it)).filter_map(share).reduce(Rect::joined)
    }

    /// Where to look for an area or thing, and the areas around it.
    pub fn locate(&self, simulation: &Simulation, name: &str) -> Result<Value, Refusal> {
        let thing = simulation.thing(name)?;
        let frame = match Area::find(simulation, thing.id()) {
            Ok(area) => self.extent_of(area),
            Err(_) => self.point_of(simulation, thing.id()).map(|point| Rect::around(point, [0.0; 2])),
        };
        let holders = std::iter::successors(Some(thing), |inner| simulation.thing(inner.holder()?).ok());
        let within: Vec<String> = holders.skip(1).map(|holder| holder.name()).collect();
        Ok(json!({ "frame": frame, "within": within }))
    }
}
