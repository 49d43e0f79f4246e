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
pub enum Siting {
    /// From the origin of the area around it.
    Written { origins: Vec<Point>, spacing: Point, list: Option<Node> },
    /// By one of Tiled's `.world` files, which has each map's place whatever is around it there.
    Tiled(Point),
}

impl Siting {
    pub fn read(area: Fields, report: &Report) -> Option<Self> {
        let (origin, spacing) = (area.get("origin"), area.get("spacing"));
        let list = origin.filter(|node| node.items().iter().any(|item| matches!(item.value, Value::List(_))));
        if let Some(spacing) = spacing.filter(|_| list.is_some()) {
            report.error(spacing.span, "an area has a list of origins or a `spacing`, not both", None);
        }
        origin.or(spacing)?;
        let origins = list.map_or(origin.map(std::slice::from_ref).unwrap_or_default(), Node::items);
        let origins = origins.iter().map(|node| read(node, report).unwrap_or_default()).collect();
        let spacing = spacing.and_then(|node| read(node, report)).unwrap_or_default();
        Some(Self::Written { origins, spacing, list: list.cloned() })
    }

    /// That of one instance. It is a mistake if a list has too few.
    pub fn origin(&self, nth: u32, report: &Report) -> Option<Point> {
        match self {
            Self::Tiled(origin) => Some(*origin),
            Self::Written { origins, spacing, list: None } => {
                Some(plus(origins.first().copied().unwrap_or_default(), spacing.map(|along| along * f64::from(nth))))
            }
            Self::Written { origins, list: Some(list), .. } => {
                if nth as usize >= origins.len() {
                    let message = format!("this lists {} origins, and the area has more instances", origins.len());
                    report.error(list.span, message, Some("give one for each, or one and a `spacing`".into()));
                }
                origins.get(nth as usize).copied()
            }
        }
    }
}
