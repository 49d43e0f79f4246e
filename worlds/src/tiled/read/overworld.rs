//! Tiled's `.world` files, which say where maps lie beside each other.

use std::cell::Cell;

use regex_lite::Regex;

use super::canvas::{COORDINATE_MAX, Point};
use super::element::Element;
use super::files::Files;
use crate::parse::{Report, Span};
use crate::source::files::resolve_path;

/// Places the maps beside the file by two numbers in their names.
struct Pattern {
    names: Regex,
    multiplier: Point,
    offset: Point,
}

pub struct Overworld {
    file: String,
    named_at: Span,
    maps: Vec<(String, Point)>,
    patterns: Vec<Pattern>,
    /// In pixels, of the first map that it has placed.
    tile: Cell<Option<Point>>,
}

fn pair(element: &Element, keys: [&str; 2], default: f64, report: &Report) -> Option<Point> {
    let [x, y] = keys.map(|key| element.number(key, Some(default), -COORDINATE_MAX..=COORDINATE_MAX, report));
    Some([x?, y?])
}

impl Pattern {
    fn read(element: &Element, report: &Report) -> Option<Self> {
        let text = element.get("regexp");
        let names = text.and_then(|text| Regex::new(&text.text).ok()).filter(|names| names.captures_len() == 3);
        if names.is_none() {
            let message = "a pattern needs a valid `regexp` with two groups, for x and y";
            report.error(text.map_or(element.span, |text| text.span), message, None);
        }
        let multiplier = pair(element, ["multiplierX", "multiplierY"], 1.0, report)?;
        Some(Self { names: names?, multiplier, offset: pair(element, ["offsetX", "offsetY"], 0.0, report)? })
    }

    fn place_of(&self, name: &str) -> Option<Point> {
        let groups = self.names.captures(name)?;
        let along = |axis: usize| {
            let count: i32 = groups.get(axis + 1)?.as_str().parse().ok()?;
            Some(f64::from(count) * self.multiplier[axis] + self.offset[axis])
        };
        Some([along(0)?, along(1)?])
    }
}

impl Overworld {
    pub fn read(file: String, named_at: Span, files: &Files) -> Option<Self> {
        let (root, report) = (files.tree(&file, "world", named_at)?, files.report);
        let map = |map: &Element| {
            let name = resolve_path(&file, map.text("fileName").unwrap_or_default());
            Some((name, pair(map, ["x", "y"], 0.0, report)?))
        };
        let maps = root.all("map").map(map).collect::<Option<_>>()?;
        let patterns = root.all("pattern").map(|pattern| Pattern::read(pattern, report)).collect::<Option<_>>()?;
        Some(Self { file, named_at, maps, patterns, tile: Cell::new(None) })
    }

    /// Where Tiled shows the top left of a map, in pixels. `tile` is the size of that map's tiles.
    pub fn place_of(&self, map: &str, tile: Point, report: &Report) -> Option<Point> {
        // Windows minds no capitals, and a game often reads the JSON export of the map that is listed.
        let stem = |name: &str| name.rsplit_once('.').map_or(name, |(stem, _)| stem).to_lowercase();
        let exactly = self.maps.iter().find(|(name, _)| name == map);
        let listed = exactly.or_else(|| self.maps.iter().find(|(name, _)| stem(name) == stem(map)));
        let beside = map.rsplit('/').next().filter(|name| resolve_path(&self.file, name) == map);
        let matched = || self.patterns.iter().find_map(|pattern| pattern.place_of(beside?));
        let place = listed.map(|&(_, place)| place).or_else(matched)?;
        if let Some([width, height]) = self.tile.replace(self.tile.get().or(Some(tile))).filter(|&first| first != tile)
        {
            let message =
                format!("this places maps with tiles of {width} by {height} pixels, and {map} has another size");
            report.error(
                self.named_at,
                message,
                Some("a world's tiles are all one size, so write each `origin`".into()),
            );
        }
        Some(place)
    }

    /// One that places nothing is most likely of another folder's maps.
    pub fn check_use(&self, report: &Report) {
        if self.tile.get().is_none() {
            let help = self.maps.first().map(|(name, _)| format!("the first that it lists is {name}"));
            report.error(self.named_at, format!("{} places none of this world's maps", self.file), help);
        }
    }
}
