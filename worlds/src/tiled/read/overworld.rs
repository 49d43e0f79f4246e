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
    is_used: Cell<bool>,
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
            let message = "a pattern needs a `regexp` with two groups, for x and y";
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
        Some(Self { file, named_at, maps, patterns, is_used: Cell::new(false) })
    }

    /// Where Tiled shows the top left of a map, in pixels.
    pub fn place_of(&self, map: &str) -> Option<Point> {
        let listed = self.maps.iter().find(|(name, _)| name == map).map(|&(_, place)| place);
        let beside = map.rsplit('/').next().filter(|name| resolve_path(&self.file, name) == map);
        let place = listed.or_else(|| self.patterns.iter().find_map(|pattern| pattern.place_of(beside?)));
        place.inspect(|_| self.is_used.set(true))
    }

    /// One that places nothing is most likely of another folder's maps.
    pub fn check_use(&self, report: &Report) {
        if !self.is_used.get() {
            let help = self.maps.first().map(|(name, _)| format!("the first that it lists is {name}"));
            report.error(self.named_at, format!("{} places none of this world's maps", self.file), help);
        }
    }
}
