//! What one viewport onto the world shows now. Its size follows from the viewport's, and not from the world's.

use std::collections::{BTreeMap, BTreeSet};

use loci_api::inspect::{Kind, Settlement, Sighting};
use loci_api::{Simulation, Thing};
use serde::Serialize;

use super::rect::{Point, Rect, add, rounded};
use super::world_layout::{Viewport, WorldLayout};

/// A settlement that is narrower than this many pixels is a dot.
const OPEN_PIXELS: f64 = 150.0;
const OPEN_MAX: usize = 150;
/// With more dots than this, those in one square of so many pixels become one.
const DOTS_MAX: usize = 1200;
const CLUSTER_PIXELS: f64 = 36.0;
/// The pixels to a tile from which objects are shown, and what is carried.
const THINGS_SCALE: f64 = 5.0;
const LOADS_SCALE: f64 = 12.0;
const FIGURES_MAX: usize = 6000;

#[derive(Default, Serialize)]
pub struct Scene<'a> {
    dots: Vec<Dot>,
    settlements: Vec<OpenSettlement>,
    roads: Vec<[Point; 2]>,
    actors: Vec<Figure<'a>>,
    things: Vec<Figure<'a>>,
    selected: Option<Selected>,
}

/// One settlement from afar, or several.
#[derive(Serialize)]
struct Dot {
    at: Point,
    /// In tiles.
    size: f64,
    name: Option<String>,
    settlements: usize,
    people: usize,
    expanded: bool,
    dormant: bool,
}

/// One that is near enough for its inside to be drawn.
#[derive(Serialize)]
struct OpenSettlement {
    id: usize,
    name: String,
    frame: Rect,
    people: usize,
    dormant: bool,
    /// Its areas that are, by their numbers.
    expanded: Vec<usize>,
}

#[derive(Serialize)]
struct Figure<'a> {
    name: String,
    kind: usize,
    at: Point,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    detailed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    activity: Option<&'a str>,
    /// The interaction in hand, and how much of it is done.
    #[serde(skip_serializing_if = "Option::is_none")]
    action: Option<(&'a str, f64)>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    goods: Vec<(&'a str, u64)>,
    /// The kinds of the things in it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    holds: Vec<usize>,
    /// For a gate.
    #[serde(skip_serializing_if = "Option::is_none")]
    open: Option<bool>,
}

#[derive(Serialize)]
struct Selected {
    at: Point,
    route: Vec<Point>,
}

struct Painter<'a> {
    simulation: &'a Simulation,
    layout: &'a WorldLayout,
    viewport: &'a Viewport,
    /// A little more than the viewport, so that what walks in is there already.
    reach: Rect,
    scene: Scene<'a>,
}

impl<'a> Scene<'a> {
    pub fn new(
        simulation: &'a Simulation,
        layout: &'a WorldLayout,
        viewport: &'a Viewport,
        selected: Option<&str>,
    ) -> Self {
        let reach = viewport.frame.grown(80.0 / viewport.scale);
        let mut painter = Painter { simulation, layout, viewport, reach, scene: Self::default() };
        let in_view: Vec<_> = layout
            .settlements_in(reach.grown(10.0))
            .filter_map(|(index, frame)| Some((Settlement::get(simulation, index)?, frame)))
            .collect();
        // A world of a few small places is never only dots.
        let pixels_min = if in_view.len() <= 12 { 0.3 * OPEN_PIXELS } else { OPEN_PIXELS };
        let is_open = |frame: &Rect| frame.grown(3.0).size.into_iter().any(|size| size * viewport.scale >= pixels_min);
        let (mut open, mut far): (Vec<_>, Vec<_>) = in_view.iter().copied().partition(|(_, frame)| is_open(frame));
        far.extend(open.drain(OPEN_MAX.min(open.len())..));
        painter.add_dots(&far);
        open.into_iter().for_each(|(settlement, frame)| painter.add_settlement(settlement, frame));
        if in_view.len() <= DOTS_MAX {
            painter.add_roads(in_view.iter().map(|(settlement, _)| settlement.index()));
        }
        let mut scene = painter.scene;
        let selected = selected.and_then(|name| simulation.thing(name).ok()).filter(|thing| !thing.is_area());
        scene.selected = selected.and_then(|thing| {
            let name = thing.name();
            let drawn = scene.actors.iter().chain(&scene.things).find(|figure| figure.name == name);
            let at = drawn.map(|figure| figure.at).or_else(|| layout.point_of(simulation, thing.id()))?;
            Some(Selected {
                at,
                route: Sighting::route_of(simulation, thing.id())
                    .into_iter()
                    .map(|at| rounded(layout.point(at)))
                    .collect(),
            })
        });
        scene
    }
}

/// The seeds of a sunflower, for those who share a place without tiles.
fn spread(nth: usize, crowd: usize, size: f64) -> Point {
    const GOLDEN_ANGLE: f64 = 2.399_963;
    let spacing = ((size / 2.0 - 0.9) / (crowd as f64).sqrt()).min(0.8);
    let (radius, angle) = (spacing * (nth as f64 + 0.5).sqrt(), GOLDEN_ANGLE * nth as f64);
    [radius * angle.cos(), radius * angle.sin()]
}

impl<'a> Painter<'a> {
    fn add_dots(&mut self, settlements: &[(Settlement, Rect)]) {
        let is_crowded = settlements.len() > DOTS_MAX;
        // A power of two, so that the squares stay put while the view zooms a little.
        let square = (CLUSTER_PIXELS / self.viewport.scale).log2().ceil().exp2();
        let mut dots = BTreeMap::new();
        for &(settlement, frame) in settlements {
            let cell = frame.centre().map(|along| (along / square).floor());
            let (key, at, size) = match is_crowded {
                true => (cell.map(|along| along as i64), cell.map(|along| (along + 0.5) * square), square),
                false => ([settlement.index() as i64, 0], frame.centre(), frame.size[0].min(frame.size[1]) + 6.0),
            };
            let name = || (!is_crowded).then(|| settlement.area().name());
            let new = || Dot { at, size, name: name(), settlements: 0, people: 0, expanded: false, dormant: true };
            let dot = dots.entry(key).or_insert_with(new);
            dot.settlements += 1;
            dot.people += settlement.population();
            dot.expanded |= settlement.area().is_expanded();
            dot.dormant &= settlement.is_dormant();
        }
        self.scene.dots = dots.into_values().collect();
    }

    fn add_roads(&mut self, in_view: impl Iterator<Item = usize>) {
        let (mut roads, mut ends) = (BTreeSet::new(), BTreeSet::new());
        for from in in_view {
            for &to in &self.layout.sites[from].roads {
                roads.insert((from.min(to), from.max(to)));
                ends.extend([from, to]);
            }
        }
        self.scene.roads = roads.into_iter().map(|(from, to)| self.layout.road(from, to).map(rounded)).collect();
        for end in ends.into_iter().filter_map(|end| Settlement::get(self.simulation, end)) {
            for (traveller, sighting) in end.travellers() {
                self.add_figure(traveller, self.layout.spot(sighting), false);
            }
        }
    }

    fn add_settlement(&mut self, settlement: Settlement<'a>, frame: Rect) {
        let (layout, plan) = (self.layout, &self.layout.sites[settlement.index()].plan);
        let expanded: Vec<usize> = settlement.areas().filter(|area| area.is_expanded()).map(|it| it.index()).collect();
        let is_detailed = |sighting: Sighting| expanded.binary_search(&sighting.from.area).is_ok();
        let objects = (self.viewport.scale >= THINGS_SCALE).then(|| settlement.objects());
        let mut crowds = BTreeMap::<usize, (f64, Vec<_>)>::new();
        for (thing, sighting) in objects.into_iter().flatten().chain(settlement.actors()) {
            let floor = sighting.from.floor;
            match plan.disc(floor).filter(|_| sighting.from == sighting.to) {
                Some(width) => crowds.entry(floor).or_insert((width, Vec::new())).1.push((thing, sighting)),
                None => self.add_figure(thing, layout.spot(sighting), is_detailed(sighting)),
            }
        }
        for (width, crowd) in crowds.into_values() {
            for (nth, &(thing, sighting)) in crowd.iter().enumerate() {
                let point = add(layout.point(sighting.from), spread(nth, crowd.len(), width));
                self.add_figure(thing, point, is_detailed(sighting));
            }
        }
        self.scene.settlements.push(OpenSettlement {
            id: settlement.index(),
            name: settlement.area().name(),
            frame,
            people: settlement.population(),
            dormant: settlement.is_dormant(),
            expanded,
        });
    }

    fn add_figure(&mut self, thing: Thing<'a>, point: Point, detailed: bool) {
        if !self.reach.has(point) {
            return;
        }
        let figures = if thing.is_actor() { &mut self.scene.actors } else { &mut self.scene.things };
        if figures.len() >= FIGURES_MAX {
            return;
        }
        let (goods, holds) = match self.viewport.scale >= LOADS_SCALE {
            true => (thing.stocks().collect(), thing.contents().take(4).map(|held| Kind::of(&held).index()).collect()),
            false => Default::default(),
        };
        figures.push(Figure {
            name: thing.name(),
            kind: Kind::of(&thing).index(),
            at: rounded(point),
            detailed,
            activity: thing.activity(),
            action: thing.interaction().map(|(what, done)| (what, (done * 100.0).round() / 100.0)),
            goods,
            holds,
            open: thing.is_open(),
        });
    }
}
