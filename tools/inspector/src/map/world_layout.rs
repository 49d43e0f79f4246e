//! Where every settlement lies on the plane, and what a viewport onto it takes in.

use std::collections::HashMap;
use std::rc::Rc;

use loci_api::inspect::{Area, Floor, Location, Settlement, Sighting};
use loci_api::{Id, Simulation, World};
use serde_json::{Value, json};

use super::course::{Course, Ends};
use super::rect::{Point, Rect, add, between, rounded, subtract};
use super::regions::{Tract, lay_out};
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
    /// For a road that is walked, and where each of those leaves it.
    pub course: Option<Course>,
    gates: Vec<Location>,
    /// The innermost of the layout's regions that it is in.
    pub region: Option<usize>,
}

/// An area that is only a name for some settlements.
pub struct Region {
    pub name: String,
    pub frame: Rect,
}

pub struct WorldLayout {
    /// The hash of the world that it is of.
    world: u64,
    /// One for each settlement.
    pub sites: Vec<Site>,
    /// The outer ones first.
    pub regions: Vec<Region>,
    pub bounds: Rect,
}

pub struct Viewport {
    pub frame: Rect,
    /// Pixels to a tile.
    pub scale: f64,
}

/// Whether it has nothing of its own to show.
fn is_a_name(settlement: Settlement) -> bool {
    settlement.areas().len() == 1
        && settlement.floors().all(|floor| floor.size().is_none() && floor.anchors().next().is_none())
        && settlement.starting_places().next().is_none()
        && settlement.roads().next().is_none()
        && settlement.area().spans_settlements()
}

impl WorldLayout {
    pub fn of(simulation: &Simulation) -> Self {
        let (settlements, mut plans) = (Vec::from_iter(Settlement::all(simulation)), HashMap::new());
        let are_names: Vec<bool> = settlements.iter().map(|&settlement| is_a_name(settlement)).collect();
        let (mut sites, mut tracts) = (Vec::new(), Vec::new());
        for (&settlement, &is_a_name) in settlements.iter().zip(&are_names) {
            let first = settlement.floors().find_map(|floor| floor.origin());
            let origins: Vec<_> = settlement.floors().map(|floor| Some(subtract(floor.origin()?, first?))).collect();
            let bits: Vec<_> = origins.iter().map(|origin| origin.map(|it| it.map(f64::to_bits))).collect();
            let plan = plans.entry((settlement.design(), bits));
            let plan = plan.or_insert_with(|| Rc::new(SettlementLayout::of(settlement, &origins))).clone();
            let around = std::iter::successors(settlement.area().parent(), Area::parent);
            tracts.push(Tract {
                size: (!is_a_name).then_some(plan.size),
                origin: first.zip(plan.from_origin).filter(|_| !is_a_name).map(|(first, corner)| add(first, corner)),
                region: around.map(|area| area.settlement().index()).find(|&index| are_names[index]),
                roads: settlement.roads().map(|road| (road.to.settlement, road.takes)).collect(),
            });
            let roads = settlement.roads().map(|road| road.to.settlement).collect();
            let gates = settlement.roads().filter(|_| settlement.is_road()).map(|road| road.from).collect();
            sites.push(Site { plan, frame: None, roads, course: None, gates, region: None });
        }
        let walked = settlements.iter().filter_map(|&road| Some((road.index(), Ends::of(simulation, road)?)));
        let walked: Vec<_> = walked.collect();
        for &(road, Ends { settlements: [from, to], takes, .. }) in &walked {
            tracts[road].size = None;
            tracts[from].roads.push((to, takes));
        }
        let frames = lay_out(&tracts);
        let mut outlines: Vec<_> =
            (0..sites.len()).filter(|&it| are_names[it]).filter_map(|it| Some((it, frames[it]?))).collect();
        outlines.sort_by_key(|&(it, _)| std::iter::successors(tracts[it].region, |&it| tracts[it].region).count());
        let numbers: HashMap<usize, usize> = outlines.iter().enumerate().map(|(nth, it)| (it.0, nth)).collect();
        for (index, site) in sites.iter_mut().enumerate() {
            site.frame = frames[index].filter(|_| !are_names[index]);
            site.region = tracts[index].region.and_then(|region| numbers.get(&region).copied());
        }
        let region = |(index, frame): (usize, Rect)| Region { name: settlements[index].area().name(), frame };
        let regions = outlines.into_iter().map(region).collect();
        let bounds = frames.into_iter().flatten().reduce(Rect::joined).unwrap_or_default();
        let mut layout = Self { world: simulation.world().hash(), sites, regions, bounds };
        for (road, ends) in walked {
            let course = ends.course(layout.road(ends.settlements[0], ends.settlements[1]));
            (layout.sites[road].course, layout.sites[road].frame) = (Some(course), Some(course.frame()));
        }
        layout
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
        site.course.map_or_else(|| site.frame.map_or(self.bounds.centre(), within), |course| course.point(at))
    }

    /// The road between two settlements runs from edge to edge, or to the end of a road that is walked. One that leads
    /// out of a region starts at that region's edge, or it would seem to pass through the other settlements there.
    pub fn road(&self, from: usize, to: usize) -> [Point; 2] {
        let border = |own: usize, other: usize| {
            let region = self.sites[own].region.map(|region| self.regions[region].frame);
            region.filter(|frame| !frame.has(self.outline(other).centre())).unwrap_or(self.outline(own))
        };
        [(from, to), (to, from)].map(|(own, other)| {
            let site = &self.sites[own];
            match site.roads.iter().zip(&site.gates).find(|(end, _)| **end == other) {
                Some((_, &gate)) => self.point(gate),
                None => border(own, other).edge_toward(border(other, own).centre()),
            }
        })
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
        let drawn = settlement.floors().zip(&site.plan.frames).filter(|(_, own)| own.size[0] > 0.0);
        drawn.filter_map(|(floor, own)| Some((floor, site.course.map_or(own.moved(site.frame?.at), Course::frame))))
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
