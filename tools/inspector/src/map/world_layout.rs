//! Where every settlement lies on the plane, and what a window onto it takes in.

use std::collections::HashMap;
use std::sync::Arc;

use loci_engine::survey::Sighting;
use loci_lod::{Atlas, Blueprint};
use loci_rules::{Geography, Location, SettlementId, ThingId};
use serde_json::{Value, json};

use super::frame::{Frame, Point, add, between, rounded, shelve};
use super::ground_plan::{GroundPlan, floor_index};
use crate::inspector::ask::Viewpoint;
use crate::inspector::{Refusal, refuse};
use crate::{Simulation, World};

/// From this many pixels to a tile, what is in view counts as looked at.
const CLOSE_UP_SCALE: f64 = 9.0;
const AREAS_LOOKED_AT_MAX: usize = 48;
const SCALES: std::ops::RangeInclusive<f64> = 1e-6..=1e3;

pub struct Site {
    pub plan: Arc<GroundPlan>,
    /// `None` for a settlement that is only a name for others, and has nothing of its own to show.
    pub frame: Option<Frame>,
}

pub struct Chart {
    pub world: Arc<Blueprint>,
    /// One for each settlement.
    pub sites: Vec<Site>,
    pub bounds: Frame,
}

pub struct Window {
    pub frame: Frame,
    /// Pixels to a tile.
    pub scale: f64,
}

/// Depth first along the roads, so that the settlements of a ring or a chain follow each other.
fn along_the_roads(atlas: &Atlas) -> Vec<usize> {
    let (mut order, mut is_met) = (Vec::new(), vec![false; atlas.settlements().len()]);
    let mut open: Vec<usize> = (0..is_met.len()).rev().collect();
    while let Some(next) = open.pop() {
        if !std::mem::replace(&mut is_met[next], true) {
            order.push(next);
            let first = open.len();
            open.extend(atlas.settlements()[next].roads.iter().map(|road| road.to.settlement.index()));
            open[first..].sort_unstable_by(|a, b| b.cmp(a));
        }
    }
    order
}

impl Chart {
    pub fn of(world: &World) -> Self {
        let (atlas, mut plans) = (&world.blueprint.atlas, HashMap::new());
        let mut sites: Vec<Site> = Vec::new();
        for settlement in atlas.settlements() {
            let plan = plans
                .entry(Arc::as_ptr(&settlement.design))
                .or_insert_with(|| Arc::new(GroundPlan::of(&settlement.design)));
            sites.push(Site { plan: plan.clone(), frame: None });
        }
        let is_a_name = |&index: &usize| {
            let (settlement, area) = (&atlas.settlements()[index], ThingId::new(SettlementId::at(index), 0));
            let is_bare = settlement.design.natives.len() == 1
                && !settlement.design.layout.floors().iter().any(|floor| floor.tiled);
            is_bare && settlement.roads.is_empty() && !atlas.is_within_one_settlement(area)
        };
        let order: Vec<usize> = along_the_roads(atlas).into_iter().filter(|index| !is_a_name(index)).collect();
        let sizes: Vec<Point> = order.iter().map(|&index| sites[index].plan.size).collect();
        let mean_size = sizes.iter().map(|size| (size[0] * size[1]).sqrt()).sum::<f64>() / sizes.len().max(1) as f64;
        for ((&index, at), &size) in order.iter().zip(shelve(&sizes, 10.0 + 0.3 * mean_size)).zip(&sizes) {
            sites[index].frame = Some(Frame { at, size });
        }
        let bounds = sites.iter().filter_map(|site| site.frame).reduce(Frame::joined).unwrap_or_default();
        Self { world: world.blueprint.clone(), sites, bounds }
    }

    pub fn is_of(&self, world: &World) -> bool {
        Arc::ptr_eq(&self.world, &world.blueprint)
    }

    /// With the margin that is drawn around it.
    pub fn outline(&self, settlement: SettlementId) -> Frame {
        self.sites[settlement.index()].frame.unwrap_or(Frame::around(self.bounds.centre(), [0.0; 2])).grown(3.0)
    }

    pub fn point(&self, at: Location) -> Point {
        let site = &self.sites[at.settlement.index()];
        let within = |frame: Frame| add(frame.at, site.plan.point(self.world.atlas.layout(at.settlement), at.spot));
        site.frame.map_or(self.bounds.centre(), within)
    }

    /// The road between two settlements runs from edge to edge.
    pub fn road(&self, from: SettlementId, to: SettlementId) -> [Point; 2] {
        let [from, to] = [from, to].map(|end| self.outline(end));
        [from.edge_toward(to.centre()), to.edge_toward(from.centre())]
    }

    pub fn spot(&self, Sighting { from, to, along }: Sighting) -> Point {
        let is_road = from.settlement != to.settlement;
        let [start, end] =
            if is_road { self.road(from.settlement, to.settlement) } else { [from, to].map(|at| self.point(at)) };
        rounded(between(start, end, along))
    }

    pub fn point_of(&self, simulation: &Simulation, thing: ThingId) -> Option<Point> {
        simulation.engine().sighting(thing).map(|sighting| self.spot(sighting))
    }

    pub fn window(&self, simulation: &Simulation, viewpoint: &Viewpoint) -> Result<Window, Refusal> {
        if !SCALES.contains(&viewpoint.scale) {
            return refuse(format!("a scale is from {} to {} pixels a tile", SCALES.start(), SCALES.end()));
        }
        let followed =
            viewpoint.selected.as_ref().filter(|_| viewpoint.follows).and_then(|name| simulation.thing(name).ok());
        let centre = followed.and_then(|thing| self.point_of(simulation, thing.id)).unwrap_or(viewpoint.centre);
        let size = viewpoint.size.map(|pixels| f64::from(pixels) / viewpoint.scale);
        Ok(Window { frame: Frame::around(centre, size), scale: viewpoint.scale })
    }

    pub fn settlements_in(&self, frame: Frame) -> impl Iterator<Item = (SettlementId, Frame)> {
        let sites = (0..).map(SettlementId).zip(&self.sites);
        sites.filter_map(move |(id, site)| Some((id, site.frame.filter(|own| own.meets(frame))?)))
    }

    /// The areas whose floors are in view close up, those in the middle first.
    pub fn close_up(&self, window: &Window) -> Vec<String> {
        if window.scale < CLOSE_UP_SCALE {
            return Vec::new();
        }
        let (atlas, middle, mut areas) = (&self.world.atlas, window.frame.centre(), Vec::new());
        for (id, site) in self.settlements_in(window.frame) {
            let floors = atlas.layout(id).floors().iter().zip(&self.sites[id.index()].plan.frames);
            for (floor, frame) in floors.filter(|(_, frame)| frame.moved(site.at).meets(window.frame)) {
                let [x, y] = frame.moved(site.at).centre();
                areas.push(((x - middle[0]).hypot(y - middle[1]), ThingId::new(id, floor.owner as usize)));
            }
        }
        areas.sort_by(|a, b| a.0.total_cmp(&b.0));
        // To observe an area is to observe all that is in it, however far from view.
        areas.retain(|&(_, area)| atlas.is_within_one_settlement(area));
        areas.into_iter().take(AREAS_LOOKED_AT_MAX).map(|(_, area)| atlas.name(area)).collect()
    }

    /// All that an area takes up on the plane.
    fn extent_of(&self, area: ThingId) -> Option<Frame> {
        let atlas = &self.world.atlas;
        let within_settlement = |root: ThingId| {
            let (site, layout) = (&self.sites[root.home().index()], atlas.layout(root.home()));
            let (corner, local) = (site.frame?.at, root.local() as u32);
            let is_inside = |area: u32| layout.lineage(area).any(|above| above == local);
            let floors = layout.floors().iter().zip(&site.plan.frames).filter(|(floor, _)| is_inside(floor.owner));
            let room = || {
                let floor = &layout.floors()[floor_index(layout, layout.middle(local))];
                let spots = (0..floor.grid.tiles() as u32).map(|tile| floor.spot(loci_lod::tile_map::Tile(tile)));
                let own = spots.filter(|&spot| is_inside(layout.area_at(spot)));
                own.map(|spot| Frame::around(site.plan.point(layout, spot), [1.0; 2])).reduce(Frame::joined)
            };
            floors.map(|(_, frame)| *frame).reduce(Frame::joined).or_else(room).map(|frame| frame.moved(corner))
        };
        atlas.roots_within(area).into_iter().filter_map(within_settlement).reduce(Frame::joined)
    }

    /// Where to look for an area or thing, and the areas around it.
    pub fn locate(&self, simulation: &Simulation, name: &str) -> Result<Value, Refusal> {
        let (atlas, thing) = (&self.world.atlas, simulation.thing(name)?.id);
        let frame = match atlas.is_area(thing) {
            true => self.extent_of(thing),
            false => self.point_of(simulation, thing).map(|point| Frame::around(point, [0.0; 2])),
        };
        let holders = std::iter::successors(Some(thing), |&inner| simulation.engine().whereabouts(inner).holder);
        let within: Vec<String> = holders.skip(1).map(|holder| atlas.name(holder)).collect();
        Ok(json!({ "frame": frame, "within": within }))
    }
}
