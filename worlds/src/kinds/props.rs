//! Props, as a kind declares them and as a thing gives them its own start.

use loci_rules::{Drift, InteractionId, KindId, RoleId, Rulebook, Start, ThingId, ValueType};

use super::mixins::anything;
use crate::format::rules::{DRAWN_NUMBER, PROP};
use crate::parse::{Fields, Node, Report, Value};
use crate::texts::TextTable;

const START_KEYS: [&str; 3] = ["start", "between", "pick"];

#[derive(Clone, Debug)]
pub struct PropDraft {
    pub value_type: ValueType,
    pub start: Start,
    pub drift: Drift,
    pub hidden: bool,
    pub common: bool,
    pub role: Option<RoleId>,
    pub refers_to: Option<KindId>,
    pub toward: Option<KindId>,
    /// For a ref, the name or names that it starts with.
    pub first_ref: Option<Node>,
}

impl PropDraft {
    /// One that starts as false or 0.
    pub fn zero(value_type: ValueType) -> Self {
        let (start, drift) = (Start::Fixed(0.0), Drift::STILL);
        let (role, refers_to, toward, first_ref) = Default::default();
        Self { value_type, start, drift, hidden: false, common: false, role, refers_to, toward, first_ref }
    }

    pub fn reference(kind: KindId) -> Self {
        Self { start: Start::Fixed(ThingId::NONE.to_value()), refers_to: Some(kind), ..Self::zero(ValueType::Thing) }
    }
}

/// The prop that says whether an actor has learned an interaction.
pub fn skill_prop(rules: &Rulebook, skill: InteractionId) -> String {
    format!("can_{}", rules.interaction(skill).name)
}

/// A kind's declaration. What it leaves out is taken from the parent's, if there is one.
pub fn declare(
    node: &Node,
    inherited: Option<&PropDraft>,
    rules: &Rulebook,
    texts: &mut TextTable,
    report: &Report,
) -> Option<PropDraft> {
    let fields = Fields::new(if node.is_table() { node } else { Node::EMPTY }, &PROP, report);
    let kind_under = |key, inherited| match fields.get(key) {
        Some(kind) if kind.text() == Some("any") => Some(Some(anything(rules))),
        Some(kind) => report.kind(kind, rules).map(Some),
        None => Some(inherited),
    };
    let referent = kind_under("ref", inherited.and_then(|parent| parent.refers_to))?;
    let toward = kind_under("toward", inherited.and_then(|parent| parent.toward))?;
    if referent.is_some() && ["between", "pick"].iter().any(|key| node.get(key).is_some()) {
        report.error(node.span, "a `ref` has no `between` or `pick`", Some("name what it refers to in `start`".into()));
    }
    let (start, value_type) = match (referent, inherited) {
        (Some(_), _) => (Start::Fixed(ThingId::NONE.to_value()), ValueType::Thing),
        (None, Some(parent)) if node.is_table() && !gives_start(node) => (parent.start.clone(), parent.value_type),
        (None, _) if toward.is_some() && node.is_table() && !gives_start(node) => {
            (Start::Fixed(0.0), ValueType::Number)
        }
        (None, _) => start(node, texts, report)?,
    };
    if let Some(parent) = inherited.filter(|parent| parent.value_type != value_type) {
        let message = format!(
            "the parent kind has this prop as {}, and here it is {}",
            parent.value_type.described(),
            value_type.described()
        );
        report.error(node.span, message, None);
        return None;
    }
    let base = inherited.map_or(Drift::STILL, |parent| parent.drift);
    let number = |key, otherwise| fields.number(key).unwrap_or(otherwise);
    let drift = Drift {
        per_hour: number("per_hour", base.per_hour),
        min: number("min", base.min),
        max: number("max", base.max),
    };
    let hidden = fields.truth("hidden").or(inherited.map(|parent| parent.hidden)).unwrap_or(false);
    let common = fields.truth("common").or(inherited.map(|parent| parent.common)).unwrap_or(toward.is_some());
    if toward.is_some() && (value_type != ValueType::Number || hidden || !common) {
        report.error(node.span, "a prop that is `toward` others is a number, and is `common` knowledge", None);
    } else if hidden && common {
        report.error(node.span, "a prop is `hidden` or `common`, not both", None);
    }
    let own_ref = if node.is_table() { node.get("start") } else { Some(node) };
    // The names are looked up for each thing, and there may be none.
    own_ref.filter(|_| referent.is_some()).into_iter().flat_map(Node::items).for_each(|name| _ = report.text(name));
    let first_ref =
        own_ref.or(inherited.and_then(|parent| parent.first_ref.as_ref())).filter(|_| referent.is_some()).cloned();
    if drift != Drift::STILL && value_type != ValueType::Number {
        report.error(node.span, "only a number can have `per_hour`, `min` or `max`", None);
    } else if drift.min > drift.max {
        report.error(node.span, "`min` is above `max`", None);
    } else {
        check_range(&start, drift, node, report);
    }
    Some(PropDraft { value_type, start, drift, hidden, common, role: None, refers_to: referent, toward, first_ref })
}

fn gives_start(node: &Node) -> bool {
    START_KEYS.iter().any(|key| node.get(key).is_some())
}

pub fn check_range(start: &Start, drift: Drift, node: &Node, report: &Report) {
    let outside = |value: &f64| drift.bound(*value) != *value;
    let strays = match start {
        Start::Fixed(value) => outside(value),
        Start::Between { least, most, .. } => outside(least) || outside(most),
        Start::Pick(values) => values.iter().any(outside),
    };
    if strays {
        report.error(
            node.span,
            format!("this starts outside the prop's range of {} to {}", drift.min, drift.max),
            None,
        );
    }
}

/// A plain value, or a table with one of `start`, `between` and `pick`.
pub fn start(node: &Node, texts: &mut TextTable, report: &Report) -> Option<(Start, ValueType)> {
    let mut fixed = |node| plain(node, texts, report).map(|(value, value_type)| (Start::Fixed(value), value_type));
    match START_KEYS.map(|key| node.get(key)) {
        _ if !node.is_table() => fixed(node),
        [Some(value), None, None] => fixed(value),
        [None, Some(range), None] => match range.items() {
            [least, most] => {
                let whole = least.integer().is_some() && most.integer().is_some();
                let least = report.number(least, DRAWN_NUMBER)?;
                Some((
                    Start::Between { least, most: report.number(most, least..=*DRAWN_NUMBER.end())?, whole },
                    ValueType::Number,
                ))
            }
            _ => report.mismatch(range, "two numbers, such as [1, 6]"),
        },
        [None, None, Some(choices)] => {
            let values: Vec<_> =
                choices.items().iter().map(|choice| plain(choice, texts, report)).collect::<Option<_>>()?;
            let value_type =
                values.first().map(|first| first.1).filter(|&first| values.iter().all(|value| value.1 == first));
            let value_type = value_type.or_else(|| report.mismatch(choices, "one or more values of one type"))?;
            Some((Start::Pick(values.into_iter().map(|value| value.0).collect()), value_type))
        }
        _ => {
            report.error(node.span, "a prop needs exactly one of `start`, `between` and `pick`, or else `ref`", None);
            None
        }
    }
}

fn plain(node: &Node, texts: &mut TextTable, report: &Report) -> Option<(f64, ValueType)> {
    match (&node.value, node.number()) {
        (Value::Truth(truth), _) => Some((f64::from(*truth), ValueType::Truth)),
        (Value::Text(text), _) => Some((texts.intern(text).into(), ValueType::Text)),
        (_, Some(number)) => Some((number, ValueType::Number)),
        _ => report.mismatch(node, "true, false, a number or a text"),
    }
}
