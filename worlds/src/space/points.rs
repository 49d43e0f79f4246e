//! Points in the game's space as tables give them: an anchor's `position`, and an area's `origin` and `spacing`.

use loci_lod::anchors::COORDINATE_MAX;
use loci_lod::space::{Point, plus};

use crate::parse::{Fields, Node, Report, Value};

pub fn read(node: &Node, report: &Report) -> Option<Point> {
    let numbers = node.items().iter().map(|item| report.number(item, -COORDINATE_MAX..=COORDINATE_MAX));
    let wrong_length = |numbers: Vec<f64>| {
        let help = (numbers.len() == 2).then(|| "in a flat game, add 0 for z".into());
        report.error(node.span, format!("expected [x, y, z], which is 3 numbers and not {}", numbers.len()), help);
    };
    numbers.collect::<Option<Vec<f64>>>()?.try_into().map_err(wrong_length).ok()
}

/// Where the instances of an area lie.
#[derive(Clone, Debug)]
pub struct Siting {
    /// From the origin of the area around it.
    origins: Vec<Point>,
    spacing: Point,
    list: Option<Node>,
    /// In place of an origin: by one of Tiled's `.world` files, which has each map's place whatever is around it there.
    pub tiled: Option<Point>,
}

impl Siting {
    pub fn read(area: Fields, tiled: Option<Point>, report: &Report) -> Option<Self> {
        let (origin, spacing) = (area.get("origin"), area.get("spacing"));
        let list = origin.filter(|node| node.items().iter().any(|item| matches!(item.value, Value::List(_))));
        if let Some(spacing) = spacing.filter(|_| list.is_some()) {
            report.error(spacing.span, "an area has a list of origins or a `spacing`, not both", None);
        }
        if origin.or(spacing).is_none() && tiled.is_none() {
            return None;
        }
        let origins = list.map_or(origin.map(std::slice::from_ref).unwrap_or_default(), Node::items);
        let origins = origins.iter().map(|node| read(node, report).unwrap_or_default()).collect();
        let spacing = spacing.and_then(|node| read(node, report)).unwrap_or_default();
        Some(Self { origins, spacing, list: list.cloned(), tiled: tiled.filter(|_| origin.is_none()) })
    }

    /// That of one instance, as it is written. A list with too few is a mistake, but a `--set` may well leave some over.
    pub fn origin(&self, nth: u32, report: &Report) -> Option<Point> {
        let Some(list) = &self.list else {
            let first = self.origins.first().copied().unwrap_or_default();
            return Some(plus(first, self.spacing.map(|along| along * f64::from(nth))));
        };
        if nth as usize >= self.origins.len() {
            let message = format!("this lists {} origins, and the area has more instances", self.origins.len());
            report.error(list.span, message, Some("give one for each, or one and a `spacing`".into()));
        }
        self.origins.get(nth as usize).copied()
    }
}
