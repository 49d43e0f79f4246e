//! What one viewport onto the world shows now. Its size follows from the viewport's, and not from the world's.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use loci_api::inspect::{Kind, Occupation, Settlement, Sighting};
use loci_api::{Prop, Simulation, Thing};
use serde::Serialize;

use super::marks::{self, Mark, PriceTag};
use super::rect::{Point, Rect, add, rounded};
use super::world_layout::{Region, Viewport, WorldLayout};
use crate::protocol::Viewpoint;
use crate::sifter::Sifter;

/// A settlement that is narrower than this many pixels is a dot.
const OPEN_PIXELS: f64 = 150.0;
const OPEN_MAX: usize = 150;
/// So is a region that is narrower than this, with all its settlements.
const REGION_PIXELS: f64 = 170.0;
/// With more dots than this, those in one square of so many pixels become one.
const DOTS_MAX: usize = 1200;
const CLUSTER_PIXELS: f64 = 36.0;
/// The pixels to a tile from which objects are shown, and what is carried.
const THINGS_SCALE: f64 = 5.0;
const LOADS_SCALE: f64 = 12.0;
/// With no more floors than this in view, even small settlements are drawn in full.
const FEW_FLOORS: usize = 500;
const FIGURES_MAX: usize = 6000;

#[derive(Default, Serialize)]
pub struct Scene<'a> {
    regions: Vec<OpenRegion<'a>>,
    dots: Vec<Dot>,
    settlements: Vec<OpenSettlement>,
    roads: Vec<[Point; 2]>,
    actors: Vec<Figure<'a>>,
    things: Vec<Figure<'a>>,
    marks: Vec<Mark>,
    prices: Vec<PriceTag>,
    selected: Option<Selected>,
}

#[derive(Serialize)]
struct OpenRegion<'a> {
    name: &'a str,
    frame: Rect,
    /// The texts among its `common` props, such as the weather.
    state: Vec<(&'a str, String)>,
}

/// One settlement from afar, or several.
#[derive(Serialize)]
struct Dot {
    at: Point,
    /// In tiles.
    size: f64,
    name: Option<String>,
    /// For one that stands for a single settlement.
    id: Option<usize>,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    given: Option<&'a str>,
    kind: usize,
    at: Point,
    /// For one who is on a road, the end that it is making for, and whether it goes with somebody whose role it holds.
    #[serde(skip_serializing_if = "Option::is_none")]
    toward: Option<Point>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    follows: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    lit: bool,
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

struct Painter<'a, 'l> {
    simulation: &'a Simulation,
    layout: &'a WorldLayout,
    viewport: &'a Viewport,
    /// A little more than the viewport, so that what walks in is there already.
    reach: Rect,
    is_lit: &'l dyn Fn(&Thing) -> bool,
    scene: Scene<'a>,
}

impl<'a> Scene<'a> {
    pub fn new(
        simulation: &'a Simulation,
        layout: &'a WorldLayout,
        viewport: &'a Viewport,
        viewpoint: &Viewpoint,
    ) -> Self {
        // The table of people tells what is wrong with a search.
        let sifter = viewpoint.lit.as_ref().and_then(|sought| Sifter::new(simulation, sought).ok());
        let sifter = sifter.map(|sifter| (sifter.census.membership(), sifter));
        let is_lit = &|actor: &Thing| sifter.as_ref().is_some_and(|(takes_in, it)| it.passes(actor) && takes_in(actor));
        let reach = viewport.frame.grown(80.0 / viewport.scale);
        let mut painter = Painter { simulation, layout, viewport, reach, is_lit, scene: Self::default() };
        let in_view: Vec<_> = layout
            .settlements_in(reach.grown(10.0))
            .filter_map(|(index, frame)| Some((Settlement::get(simulation, index)?, frame)))
            .collect();
        let is_sparse =
            in_view.len() <= OPEN_MAX && in_view.iter().map(|it| it.0.floors().len()).sum::<usize>() <= FEW_FLOORS;
        let pixels_min = if is_sparse { 0.1 * OPEN_PIXELS } else { OPEN_PIXELS };
        let is_open = |frame: &Rect| frame.grown(3.0).size.into_iter().any(|size| size * viewport.scale >= pixels_min);
        let (mut open, mut far): (Vec<_>, Vec<_>) = in_view
            .iter()
            .copied()
            .partition(|(it, frame)| is_open(frame) && painter.folded_region(it.index()).is_none());
        far.extend(open.drain(OPEN_MAX.min(open.len())..));
        painter.add_regions();
        painter.add_dots(&far);
        open.into_iter().for_each(|(settlement, frame)| painter.add_settlement(settlement, frame));
        let in_view: Vec<_> = in_view.into_iter().map(|(settlement, _)| settlement).collect();
        if painter.scene.dots.len() <= DOTS_MAX && painter.scene.dots.iter().all(|dot| dot.name.is_some()) {
            painter.add_roads(in_view.iter().map(Settlement::index));
        }
        let told: Vec<_> = in_view.into_iter().filter(|it| painter.folded_region(it.index()).is_none()).collect();
        if told.len() <= OPEN_MAX {
            painter.scene.marks = marks::events(simulation, layout, &told);
            painter.scene.marks.extend(marks::fights(simulation, layout, &told));
            painter.scene.prices = marks::prices(simulation, &told);
        }
        let mut scene = painter.scene;
        let selected =
            viewpoint.selected.as_ref().and_then(|name| simulation.thing(name).ok()).filter(|thing| !thing.is_area());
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

impl<'a> Painter<'a, '_> {
    fn is_open(&self, region: &Region) -> bool {
        self.layout.regions.len() == 1 || region.frame.size.iter().any(|it| it * self.viewport.scale >= REGION_PIXELS)
    }

    /// The region that a settlement is drawn as, if that is too small to look into.
    fn folded_region(&self, settlement: usize) -> Option<(usize, &'a Region)> {
        let index = self.layout.sites[settlement].region?;
        Some((index, &self.layout.regions[index])).filter(|(_, region)| !self.is_open(region))
    }

    fn add_regions(&mut self) {
        let in_view = self.layout.regions.iter().filter(|it| it.frame.meets(self.reach) && self.is_open(it));
        let open = in_view.take(OPEN_MAX).filter_map(|Region { name, frame }| {
            let area = self.simulation.thing(name).ok()?;
            let text = |name| if let Some(Prop::Text(text)) = area.prop(name) { Some((name, text)) } else { None };
            let state = Kind::of(&area).props().filter(|spec| spec.common).filter_map(|spec| text(spec.name));
            Some(OpenRegion { name, frame: *frame, state: state.collect() })
        });
        self.scene.regions = open.collect();
    }

    fn add_dots(&mut self, settlements: &[(Settlement, Rect)]) {
        let unit = |settlement: &Settlement| match self.folded_region(settlement.index()) {
            Some((region, _)) => [region as i64, 1],
            None => [settlement.index() as i64, 0],
        };
        let is_crowded = settlements.iter().map(|(it, _)| unit(it)).collect::<BTreeSet<_>>().len() > DOTS_MAX;
        // A power of two, so that the squares stay put while the view zooms a little.
        let square = (CLUSTER_PIXELS / self.viewport.scale).log2().ceil().exp2();
        let mut dots = BTreeMap::new();
        for &(settlement, frame) in settlements {
            let region = self.folded_region(settlement.index()).map(|(_, region)| region);
            let frame = region.map_or(frame, |region| region.frame);
            let cell = frame.centre().map(|along| (along / square).floor());
            let (key, at, size) = match is_crowded {
                true => (cell.map(|along| along as i64), cell.map(|along| (along + 0.5) * square), square),
                false => (unit(&settlement), frame.centre(), frame.size[0].min(frame.size[1]) + 6.0),
            };
            let name = || (!is_crowded).then(|| region.map_or_else(|| settlement.area().name(), |it| it.name.clone()));
            let id = (!is_crowded && region.is_none()).then_some(settlement.index());
            let new = || Dot { at, size, name: name(), id, settlements: 0, people: 0, expanded: false, dormant: true };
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
                let regions = [from, to].map(|end| self.folded_region(end).map(|(region, _)| region));
                if regions[0].is_none() || regions[0] != regions[1] {
                    roads.insert((from.min(to), from.max(to)));
                }
                ends.extend([from, to].into_iter().filter(|_| regions[0].is_none()));
            }
        }
        let road = |(from, to)| {
            let centre = |end| self.folded_region(end).map(|(_, region)| region.frame.centre());
            let [start, end] = self.layout.road(from, to);
            [centre(from).unwrap_or(start), centre(to).unwrap_or(end)].map(rounded)
        };
        self.scene.roads = roads.into_iter().map(road).collect();
        for end in ends.into_iter().filter_map(|end| Settlement::get(self.simulation, end)) {
            for (traveller, sighting) in end.travellers() {
                let [_, toward] = self.layout.road(sighting.from.settlement, sighting.to.settlement);
                self.add_figure(traveller, (self.layout.spot(sighting), Some(toward)), false);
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
                None => {
                    let course = layout.sites[settlement.index()].course.filter(|_| thing.is_actor());
                    let toward = course.map(|course| match sighting.to.point[0].total_cmp(&sighting.from.point[0]) {
                        Ordering::Less => course.line[0],
                        Ordering::Equal => layout.spot(sighting),
                        Ordering::Greater => course.line[1],
                    });
                    self.add_figure(thing, (layout.spot(sighting), toward), is_detailed(sighting));
                }
            }
        }
        for (width, crowd) in crowds.into_values() {
            for (nth, &(thing, sighting)) in crowd.iter().enumerate() {
                let point = add(layout.point(sighting.from), spread(nth, crowd.len(), width));
                self.add_figure(thing, (point, None), is_detailed(sighting));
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

    fn add_figure(&mut self, thing: Thing<'a>, (point, toward): (Point, Option<Point>), detailed: bool) {
        if !self.reach.has(point) {
            return;
        }
        let is_a_leader = |site| self.simulation.thing(site).is_ok_and(|site| site.is_actor());
        let follows = toward.is_some() && Occupation::of(&thing).roles().any(|(_, site)| is_a_leader(site));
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
            given: thing.given_name(),
            at: rounded(point),
            toward: toward.map(rounded),
            follows,
            lit: thing.is_actor() && (self.is_lit)(&thing),
            detailed,
            activity: thing.activity(),
            action: thing.interaction().map(|(what, done)| (what, (done * 100.0).round() / 100.0)),
            goods,
            holds,
            open: thing.is_open(),
        });
    }
}
