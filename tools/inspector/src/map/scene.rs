//! What one window onto the world shows now. Its size follows from the window's, and not from the world's.

use std::collections::{BTreeMap, BTreeSet};

use loci_engine::Engine;
use loci_genii::Act;
use loci_rules::{Bindings, Geography, Location, Place, SettlementId, Spot, State, ThingId};
use serde::Serialize;

use super::Chart;
use super::chart::Window;
use super::frame::{Frame, Point, add, rounded};
use super::ground_plan::floor_index;
use crate::Simulation;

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
    settlements: Vec<Settlement>,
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

#[derive(Serialize)]
struct Settlement {
    id: usize,
    name: String,
    frame: Frame,
    people: usize,
    dormant: bool,
    /// Its areas that are, by their numbers.
    expanded: Vec<usize>,
}

#[derive(Serialize)]
struct Figure<'a> {
    name: String,
    kind: u16,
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
    holds: Vec<u16>,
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
    engine: &'a Engine,
    chart: &'a Chart,
    window: &'a Window,
    /// A little more than the window, so that what walks in is there already.
    reach: Frame,
    scene: Scene<'a>,
}

impl<'a> Scene<'a> {
    pub fn new(simulation: &'a Simulation, chart: &'a Chart, window: &'a Window, selected: Option<&str>) -> Self {
        let (engine, reach) = (simulation.engine(), window.frame.grown(80.0 / window.scale));
        let mut painter = Painter { engine, chart, window, reach, scene: Self::default() };
        let in_view: Vec<_> = chart.settlements_in(reach.grown(10.0)).collect();
        // A world of a few small places is never only dots.
        let pixels_min = if in_view.len() <= 12 { 0.3 * OPEN_PIXELS } else { OPEN_PIXELS };
        let is_open = |frame: &Frame| frame.grown(3.0).size.into_iter().any(|size| size * window.scale >= pixels_min);
        let (mut open, mut far): (Vec<_>, Vec<_>) = in_view.iter().copied().partition(|(_, frame)| is_open(frame));
        far.extend(open.drain(OPEN_MAX.min(open.len())..));
        painter.add_dots(&far);
        open.into_iter().for_each(|(id, frame)| painter.add_settlement(id, frame));
        if in_view.len() <= DOTS_MAX {
            painter.add_roads(in_view.iter().map(|&(id, _)| id));
        }
        let mut scene = painter.scene;
        let selected = selected.and_then(|name| simulation.thing(name).ok()).filter(|thing| !thing.is_area());
        scene.selected = selected.and_then(|thing| {
            let name = thing.name();
            let drawn = scene.actors.iter().chain(&scene.things).find(|figure| figure.name == name);
            let at = drawn.map(|figure| figure.at).or_else(|| chart.point_of(simulation, thing.id))?;
            Some(Selected {
                at,
                route: engine.route(thing.id).into_iter().map(|at| rounded(chart.point(at))).collect(),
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
    fn add_dots(&mut self, settlements: &[(SettlementId, Frame)]) {
        let (engine, is_crowded) = (self.engine, settlements.len() > DOTS_MAX);
        // A power of two, so that the squares stay put while the view zooms a little.
        let square = (CLUSTER_PIXELS / self.window.scale).log2().ceil().exp2();
        let mut dots = BTreeMap::new();
        for &(id, frame) in settlements {
            let cell = frame.centre().map(|along| (along / square).floor());
            let (key, at, size) = match is_crowded {
                true => (cell.map(|along| along as i64), cell.map(|along| (along + 0.5) * square), square),
                false => ([id.0.into(), 0], frame.centre(), frame.size[0].min(frame.size[1]) + 6.0),
            };
            let name = || (!is_crowded).then(|| engine.world().atlas.settlement_name(id));
            let new = || Dot { at, size, name: name(), settlements: 0, people: 0, expanded: false, dormant: true };
            let dot = dots.entry(key).or_insert_with(new);
            dot.settlements += 1;
            dot.people += engine.population(id);
            dot.expanded |= engine.membrane().is_expanded(ThingId::new(id, 0));
            dot.dormant &= engine.is_dormant(id);
        }
        self.scene.dots = dots.into_values().collect();
    }

    fn add_roads(&mut self, in_view: impl Iterator<Item = SettlementId>) {
        let (atlas, mut roads, mut ends) = (&self.chart.world.atlas, BTreeSet::new(), BTreeSet::new());
        for from in in_view {
            for to in atlas.settlement(from).roads.iter().map(|road| road.to.settlement) {
                roads.insert((from.min(to), from.max(to)));
                ends.extend([from, to]);
            }
        }
        self.scene.roads = roads.into_iter().map(|(from, to)| self.chart.road(from, to).map(rounded)).collect();
        for (traveller, sighting) in ends.into_iter().flat_map(|end| self.engine.bound_for(end)) {
            if let Some(state) = self.engine.state(traveller) {
                self.add_figure(traveller, state, self.chart.spot(sighting), None);
            }
        }
    }

    fn add_settlement(&mut self, id: SettlementId, frame: Frame) {
        let (engine, atlas) = (self.engine, &self.chart.world.atlas);
        let (layout, plan) = (atlas.layout(id), &self.chart.sites[id.index()].plan);
        self.scene.settlements.push(Settlement {
            id: id.index(),
            name: atlas.settlement_name(id),
            frame,
            people: engine.population(id),
            dormant: engine.is_dormant(id),
            expanded: (0..layout.area_count())
                .filter(|&area| engine.membrane().is_expanded(ThingId::new(id, area)))
                .collect(),
        });
        let mut crowds: BTreeMap<Spot, Vec<(ThingId, &State, Location)>> = BTreeMap::new();
        for (thing, state) in engine.present_in(id).filter(|&(thing, _)| !atlas.is_area(thing)) {
            let Place::At(mut at) = state.place else { continue };
            let mut point = None;
            if engine.actor(thing).is_some() {
                let Some(sighting) = engine.sighting(thing) else { continue };
                point = (sighting.from != sighting.to).then(|| self.chart.spot(sighting));
                at = sighting.from;
            } else if self.window.scale < THINGS_SCALE {
                continue;
            }
            match point.or_else(|| layout.floor_at(at.spot).tiled.then(|| self.chart.point(at))) {
                Some(point) => self.add_figure(thing, state, point, Some(at)),
                None => crowds.entry(at.spot).or_default().push((thing, state, at)),
            }
        }
        for (spot, mut crowd) in crowds {
            let (size, count) = (plan.frames[floor_index(layout, spot)].size[0], crowd.len());
            crowd.sort_by_key(|&(thing, ..)| engine.actor(thing).is_some());
            for (nth, (thing, state, at)) in crowd.into_iter().enumerate() {
                self.add_figure(thing, state, add(self.chart.point(at), spread(nth, count, size)), Some(at));
            }
        }
    }

    fn add_figure(&mut self, id: ThingId, state: &'a State, point: Point, at: Option<Location>) {
        let (engine, rules, atlas) = (self.engine, &self.chart.world.rules, &self.engine.world().atlas);
        let (is_actor, shows_load) = (engine.actor(id).is_some(), self.window.scale >= LOADS_SCALE);
        let figures = if is_actor { &mut self.scene.actors } else { &mut self.scene.things };
        if !self.reach.has(point) || figures.len() >= FIGURES_MAX {
            return;
        }
        let action = engine.action(id).and_then(|(op, done)| match op.act {
            Act::Do { interaction, .. } => {
                Some((rules.interaction(interaction).name.as_str(), (done * 100.0).round() / 100.0))
            }
            _ => None,
        });
        let goods = state.stocks().filter(|&(_, amount)| shows_load && amount > 0);
        let held = engine.contents(id).iter().filter(|_| shows_load).filter_map(|&held| engine.state(held));
        // It is asked whether it would let itself through, for want of anybody else.
        let passable = rules.kind(state.kind).passable.as_ref().filter(|_| atlas.native(id).is_gate);
        figures.push(Figure {
            name: atlas.name(id),
            kind: state.kind.0,
            at: rounded(point),
            detailed: at.is_some_and(|at| engine.membrane().is_expanded(atlas.area_at(at))),
            activity: engine.activity_of(id).map(|activity| rules.activity(activity).name.as_str()),
            action,
            goods: goods.map(|(good, amount)| (rules.good(good), amount)).collect(),
            holds: held.take(4).map(|held| held.kind.0).collect(),
            open: passable.map(|passable| passable.holds(engine, &Bindings::new(id, id))),
        });
    }
}
