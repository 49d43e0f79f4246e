//! Profiles: labels over the intervals that an actor's temperament is drawn from.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use loci_rules::temperament::{Blend, Bounds, Curve, Interval, Profile, Strategy};
use loci_rules::{Duration, InteractionId, Rulebook};

use crate::format::minds::{
    ACHIEVEMENT, BLENDS, CHANCE, FACTOR, INERTIA, LOWEST, OF_SIGHT, OPPORTUNISM, PROFILE, REVALUATION, STRENGTH,
    THRESHOLD,
};
use crate::parse::{Fields, Node, Report, Value};
use crate::source::document::Document;

pub fn read(
    document: &Document,
    rules: &Rulebook,
    host: &mut BTreeMap<String, String>,
    report: &Report,
) -> Vec<Profile> {
    let motivations = document.root.under("motivation");
    let mut profiles = Vec::new();
    for entry in document.root.under("profile") {
        let fields = Fields::new(&entry.node, &PROFILE, report);
        host.extend(fields.host().map(|data| (format!("profile.{}", entry.key), data)));
        let part = |key: &str, keys| Fields::new(fields.get(key).unwrap_or(Node::EMPTY), keys, report);
        let (opportunism, achievement) = (part("opportunism", &OPPORTUNISM), part("achievement", &ACHIEVEMENT));
        let tastes = fields.table("taste").iter().filter_map(|taste| {
            let id = report.rule_called(&taste.key, taste.key_span, "interaction", &rules.interactions);
            id.map(InteractionId::at).zip(numbers(&taste.node, FACTOR, report))
        });
        let strengths = fields.table("motivations").iter().filter_map(|strength| {
            let id = report.rule_called(&strength.key, strength.key_span, "motivation", motivations);
            id.zip(numbers(&strength.node, STRENGTH, report))
        });
        profiles.push(Profile {
            name: entry.key.clone(),
            opportunism: opportunism.get("range").and_then(|range| tiles(range, report)),
            curve: opportunism.choice("curve").map(|choice| if choice == "log" { Curve::Log } else { Curve::Ratio }),
            achievement: [
                achievement.get("actions").and_then(|actions| numbers(actions, THRESHOLD, report)),
                achievement.get("time").and_then(|time| interval(time, report, |bound| seconds(bound, report))),
                achievement.get("space").and_then(|space| tiles(space, report)),
            ],
            tastes: tastes.collect(),
            blend: fields.get("combine_tastes").and_then(|how| blend(how, report)),
            revaluation: fields.get("revaluation").map(|bounds| revaluation(bounds, report)),
            inertia: fields.get("inertia").and_then(|inertia| numbers(inertia, INERTIA, report)),
            wilfulness: fields.get("wilfulness").and_then(|chance| numbers(chance, CHANCE, report)),
            strategy: fields.choice("explore").map(|choice| match choice {
                "farthest" => Strategy::Farthest,
                "random" => Strategy::Random,
                _ => Strategy::Nearest,
            }),
            strengths: strengths.collect(),
        });
    }
    profiles
}

/// One value, or `[least, most]`.
fn interval(node: &Node, report: &Report, bound: impl Fn(&Node) -> Option<f64>) -> Option<Interval> {
    let (least, most) = match node.items() {
        [only] => (bound(only)?, bound(only)?),
        [least, most] => (bound(least)?, bound(most)?),
        _ => return report.mismatch(node, "one value, or [least, most]"),
    };
    if least > most {
        report.error(node.span, "this runs backwards; put the lower bound first", None);
    }
    Some(Interval { least, most, of_sight: false })
}

fn numbers(node: &Node, range: RangeInclusive<f64>, report: &Report) -> Option<Interval> {
    interval(node, report, |bound| report.number(bound, range.clone()))
}

/// In tiles, or with `{ of_sight = … }`, in fractions of the actor's sight.
fn tiles(node: &Node, report: &Report) -> Option<Interval> {
    if !node.is_table() {
        return numbers(node, THRESHOLD, report);
    }
    let fraction = Fields::new(node, &OF_SIGHT, report).require("of_sight", node.span)?;
    Some(Interval { of_sight: true, ..numbers(fraction, FACTOR, report)? })
}

fn seconds(node: &Node, report: &Report) -> Option<f64> {
    let span = Duration::parse(report.text(node)?).map_err(|message| report.error(node.span, message, None)).ok()?;
    Some(span.0 as f64 / 1000.0)
}

fn blend(node: &Node, report: &Report) -> Option<Blend> {
    if node.is_table() {
        let fields = Fields::new(node, &LOWEST, report);
        return fields
            .require("lowest", node.span)
            .and(fields.whole("lowest"))
            .map(|count| Blend::Lowest(count as usize));
    }
    Some(match BLENDS[report.known(node, "combination", BLENDS.iter().copied())?] {
        "harmonic" => Blend::Harmonic,
        "minimum" => Blend::Lowest(1),
        _ => Blend::Geometric,
    })
}

/// `false` turns off what an earlier profile turned on.
fn revaluation(node: &Node, report: &Report) -> Option<Bounds> {
    if node.value == Value::Truth(false) {
        return None;
    }
    let fields = Fields::new(node, &REVALUATION, report);
    let priority = fields.require("priority_max", node.span).and(fields.number("priority_max"))?;
    Some(Bounds { priority, taste: fields.number("taste_max").unwrap_or(1.0) })
}
