//! The ground of a puzzle: districts joined by roads, and a compiled of its ways that owes nothing to the engine's.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::plan::{Plan, Tile};
use crate::seeds::Dice;

/// A place to stand, by its number.
pub type Spot = usize;

/// The engine rounds each diagonal, and each walk to a millisecond.
pub const ROUNDING: f64 = 0.05;

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// A few places without tiles, joined by short paths.
    Bare,
    /// Open ground with pillars.
    Field,
    /// A row of rooms, with a gap in each wall.
    Rooms,
    /// The same with a shut door in each gap. Doors cost time that is not reckoned.
    Doors,
    /// The same with fences for walls, drawn in Tiled.
    Pens,
}

pub const MAPPED: [Style; 4] = [Style::Field, Style::Field, Style::Rooms, Style::Pens];
pub const DOORLESS: [Style; 4] = [Style::Bare, Style::Field, Style::Rooms, Style::Pens];
pub const ANY: [Style; 5] = [Style::Bare, Style::Field, Style::Rooms, Style::Doors, Style::Pens];

#[derive(Clone, Copy)]
enum Way {
    Tiles(f64),
    Seconds(usize),
}

struct Place {
    area: String,
    tile: Option<Tile>,
    has_door: bool,
    ways: Vec<(Spot, Way)>,
}

#[derive(Default)]
pub struct Land {
    places: Vec<Place>,
    districts: Vec<Range<Spot>>,
    /// The keys of each.
    paths: Vec<String>,
    /// For each district but the first, the path that leads toward the first.
    roads: Vec<usize>,
    areas: String,
    /// Tiled's files.
    pub drawings: Vec<(String, String)>,
}

/// Making it.
impl Land {
    /// Each district lies in `$realm`, and has one road to an earlier one. So there is one way between any two.
    pub fn new(dice: &mut Dice, districts: usize, styles: &[Style]) -> Self {
        let areas = "area.$realm.kind = '$realm_kind'\nkind.$realm_kind.host = {}\n\
            interaction.$open = { takes = '2s', then = ['target.$opened = true'] }\n\
            kind.$door = { suffers = ['$open'], props.$opened = false, passable = 'self.$opened' }\n\
            kind.$walker.performs = ['$open']\n";
        let mut land = Self { areas: areas.into(), ..Self::default() };
        for district in 0..districts {
            let first = land.places.len();
            match dice.one_of(styles) {
                Style::Bare => land.add_points(dice),
                style => land.add_map(dice, style),
            }
            land.districts.push(first..land.places.len());
            if district > 0 {
                let ends = [district, dice.below(district)].map(|end| land.spot_in(dice, end));
                land.roads.push(land.paths.len());
                land.add_path(ends, 60 * dice.within(2..=20));
            }
        }
        land
    }

    fn add_path(&mut self, [from, to]: [Spot; 2], seconds: usize) {
        let end = |spot| self.place(spot).replacen("in", "area", 1);
        self.paths.push(format!("from = {{ {} }}, to = {{ {} }}, takes = '{seconds}s'", end(from), end(to)));
        self.places[from].ways.push((to, Way::Seconds(seconds)));
        self.places[to].ways.push((from, Way::Seconds(seconds)));
    }

    fn add_points(&mut self, dice: &mut Dice) {
        let first = self.places.len();
        for nth in 0..dice.within(1..=4) {
            let area = format!("$place{}", first + nth);
            self.areas += &format!("area.{area}.in = '$realm'\n");
            self.places.push(Place { area, tile: None, has_door: false, ways: Vec::new() });
            if nth > 0 {
                self.add_path([first + nth, first + dice.below(nth)], dice.within(3..=40));
            }
        }
    }

    fn add_map(&mut self, dice: &mut Dice, style: Style) {
        let (plan, first) = (Plan::new(dice, style), self.places.len());
        let area = format!("$district{}", self.districts.len());
        let map = if style == Style::Pens {
            let file = format!("map{}.tmx", self.districts.len());
            self.drawings.push((file.clone(), plan.in_tiled()));
            format!("{{ file = '{file}', walls = 'Walls' }}")
        } else {
            format!("'''\n{}'''", plan.picture())
        };
        self.areas += &format!("area.{area}.in = '$realm'\narea.{area}.map = {map}\n");
        for (nth, columns) in plan.rooms.iter().enumerate().filter(|_| !dice.one_in(4)) {
            let rect = [columns.start, 0, columns.len(), plan.size[1]];
            self.areas += &format!("area.{area}_room{nth} = {{ in = '{area}', rect = {rect:?} }}\n");
        }
        let mut tiles = vec![plan.start];
        while let Some(&tile) = tiles.get(self.places.len() - first) {
            let mut way = |(next, length): (Tile, f64)| {
                if !tiles.contains(&next) {
                    tiles.push(next);
                }
                (first + tiles.iter().position(|&known| known == next).unwrap(), Way::Tiles(length))
            };
            let ways = plan.steps(tile).map(&mut way).collect();
            let has_door = style == Style::Doors && plan.gaps.contains(&tile);
            if has_door {
                let name = self.places.len();
                self.areas += &format!("thing.$door{name} = {{ kind = '$door', in = '{area}', at = {tile:?} }}\n");
            }
            self.places.push(Place { area: area.clone(), tile: Some(tile), has_door, ways });
        }
    }

    /// Gives a condition to the road by which a district is joined to those before it.
    pub fn guard_road(&mut self, district: usize, condition: &str) {
        self.paths[self.roads[district - 1]] += &format!(", when = '{condition}'");
    }

    pub fn text(&self) -> String {
        let paths: String = self.paths.iter().map(|path| format!("  {{ {path} }},\n")).collect();
        format!("{}path = [\n{paths}]\n", self.areas)
    }
}

/// Asking about it.
impl Land {
    pub fn districts(&self) -> usize {
        self.districts.len()
    }

    pub fn spots(&self) -> Range<Spot> {
        0..self.places.len()
    }

    pub fn spots_in(&self, district: usize) -> Range<Spot> {
        self.districts[district].clone()
    }

    pub fn spot_in(&self, dice: &mut Dice, district: usize) -> Spot {
        dice.one_of(&self.spots_in(district).filter(|&spot| !self.places[spot].has_door).collect::<Vec<_>>())
    }

    /// Each district is as likely as any other.
    pub fn spot(&self, dice: &mut Dice) -> Spot {
        let district = dice.below(self.districts());
        self.spot_in(dice, district)
    }

    /// The keys that put a thing there.
    pub fn place(&self, spot: Spot) -> String {
        let Place { area, tile, .. } = &self.places[spot];
        format!("in = '{area}'{}", tile.map_or(String::new(), |tile| format!(", at = {tile:?}")))
    }

    /// How many seconds it takes to get from a spot to each. At a speed of 1 that is also the `distance`.
    pub fn times_from(&self, start: Spot, speed: f64) -> Vec<f64> {
        self.times_avoiding(start, speed, |_| false)
    }

    pub fn times_avoiding(&self, start: Spot, speed: f64, is_shunned: impl Fn(Spot) -> bool) -> Vec<f64> {
        let mut times = vec![f64::INFINITY; self.places.len()];
        // The bits of numbers that are not negative are in the same order as the numbers.
        let mut open = BinaryHeap::from([Reverse((0.0_f64.to_bits(), start))]);
        while let Some(Reverse((time, spot))) = open.pop() {
            if times[spot].is_finite() || is_shunned(spot) {
                continue;
            }
            times[spot] = f64::from_bits(time);
            open.extend(self.places[spot].ways.iter().map(|&(next, way)| {
                let takes = match way {
                    Way::Tiles(tiles) => tiles / speed,
                    Way::Seconds(seconds) => seconds as f64,
                };
                Reverse(((times[spot] + takes).to_bits(), next))
            }));
        }
        times
    }

    /// No journey between these spots takes longer, even with every door to open.
    pub fn longest_among(&self, spots: &[Spot], speed: f64) -> f64 {
        let farthest = |&from: &Spot| {
            let times = self.times_from(from, speed);
            spots.iter().map(|&to| times[to]).fold(0.0, f64::max)
        };
        let doors = self.places.iter().filter(|place| place.has_door).count();
        spots.iter().map(farthest).fold(0.0, f64::max) + doors as f64 * (2.0 + 2.0 / speed)
    }

    /// As the crow flies, if both are on one map.
    pub fn apart(&self, one: Spot, other: Spot) -> Option<f64> {
        let ([x0, y0], [x1, y1]) = self.tiles_of(one, other)?;
        Some((x0.abs_diff(x1) as f64).hypot(y0.abs_diff(y1) as f64))
    }

    /// Whether the rectangle between two spots has no wall, pillar or fence in it, so that each is surely in line of
    /// sight from the other.
    pub fn is_clear_between(&self, one: Spot, other: Spot) -> bool {
        let Some(([x0, y0], [x1, y1])) = self.tiles_of(one, other) else { return false };
        let is_inside = |place: &Place| {
            let is_in = |[x, y]: Tile| (x0.min(x1)..=x0.max(x1)).contains(&x) && (y0.min(y1)..=y0.max(y1)).contains(&y);
            place.area == self.places[one].area && place.tile.is_some_and(is_in)
        };
        let ways = self.places.iter().filter(|place| is_inside(place)).flat_map(|place| &place.ways);
        let straight = ways.filter(|&&(next, way)| matches!(way, Way::Tiles(1.0)) && is_inside(&self.places[next]));
        let (across, down) = (x0.abs_diff(x1), y0.abs_diff(y1));
        straight.count() == 2 * (across * (down + 1) + down * (across + 1))
    }

    fn tiles_of(&self, one: Spot, other: Spot) -> Option<(Tile, Tile)> {
        let (one, other) = (&self.places[one], &self.places[other]);
        one.tile.zip(other.tile).filter(|_| one.area == other.area)
    }
}

/// The spots that lie on some shortest way between two, given the distances from each.
pub fn on_the_way<'a>(from: &'a [f64], to: &'a [f64]) -> impl Iterator<Item = Spot> + 'a {
    let shortest = from.iter().zip(to).map(|(a, b)| a + b).fold(f64::INFINITY, f64::min);
    (0..from.len()).filter(move |&spot| from[spot] + to[spot] < shortest + ROUNDING)
}
