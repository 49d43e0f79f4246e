//! A comparison, for a person.

use std::time::Duration;

use loci_api::format_duration;
use serde_json::Value;

use super::differences::Difference;
use super::facts::Sort;
use super::{Comparison, Side};
use crate::terminal::shortlist::Shortlist;
use crate::terminal::table::{counted, grouped, plain, plain_lines, table};

const ROWS_OF_A_SORT_MAX: usize = 150;

pub fn describe(comparison: &Comparison, id: Option<&str>) -> String {
    let Comparison { same, a, b, migration, differences } = comparison;
    let world = match migration {
        None => "They are of different worlds.\n".into(),
        Some(changes) if changes.amendments().is_empty() => String::new(),
        Some(changes) => format!("From A's world to B's:\n{}", plain_lines(changes, "  ")),
    };
    let lists = Sort::ALL.map(|sort| (sort, Shortlist::of(differences.of(sort), ROWS_OF_A_SORT_MAX, rank)));
    let count: usize = lists.iter().map(|(_, list)| list.all).sum();
    let tables = lists.map(|(sort, list)| rows(&format!("{sort:?}").to_lowercase(), list));
    let closing = match (count, id) {
        _ if *same => "They are the same.".into(),
        (0, Some(id)) => format!("They differ, but not in {}.", plain(id)),
        (0, None) if a.hash == b.hash => "Their state is the same.".into(),
        (0, None) if a.time_ms != b.time_ms => "Time has passed, and nothing that can be seen has changed.".into(),
        (0, None) => {
            "They look alike, and differ only in minds, timing or luck. Name an actor to compare its mind.".into()
        }
        (count, _) => format!("{}.", counted(count as u64, "difference")),
    };
    let parts = [side("A", a) + &side("B", b), world].into_iter().chain(tables).chain([closing]);
    parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
}

fn side(letter: &str, Side { file, world, seed, time_ms, date, .. }: &Side) -> String {
    let time = format_duration(Duration::from_millis(*time_ms));
    plain(&format!("{letter} is {file}: {world} after {time} ({date}), seed {seed}")) + "\n"
}

/// What only one of them has comes first, and then what has changed hands or places, since a long list is cut short.
fn rank(difference: &Difference) -> u8 {
    match difference.about.split('.').next() {
        Some("exists" | "kind" | "stalled") => 0,
        Some("in" | "goods" | "held" | "rounds") => 1,
        _ => 2,
    }
}

fn rows(title: &str, Shortlist { first: mut differences, all }: Shortlist<Difference>) -> String {
    differences.sort_by_key(|difference| (difference.about != "exists", difference.name));
    let mut previous = "";
    let rows = differences.iter().map(|&Difference { name, ref about, a, b, .. }| {
        let (a, b) = (&value(a), &value(b));
        let shown = if std::mem::replace(&mut previous, name) == name { "" } else { name };
        let about = about.strip_prefix("props.").or(about.strip_prefix("goods.")).unwrap_or(about);
        let mut digits = [2, 4, 8, 17].into_iter();
        let digits = digits.find(|&digits| spelt(a, digits) != spelt(b, digits)).unwrap_or(2);
        let signed = |(a, b): (f64, f64)| format!("{}{}", if b > a { "+" } else { "" }, number(b - a, digits));
        let change = a.as_f64().zip(b.as_f64()).map_or(String::new(), signed);
        vec![shown.into(), about.into(), spelt(a, digits), spelt(b, digits), change]
    });
    let listed = table(&[title, "", "A", "B", ""], rows);
    match all {
        0 => String::new(),
        1..=ROWS_OF_A_SORT_MAX => listed,
        _ => format!(
            "{listed}and {} more; name an area or a thing to see only that, or use --json\n",
            grouped((all - ROWS_OF_A_SORT_MAX) as u64)
        ),
    }
}

/// The JSON parser may be out in a fraction's last digit, which is all that some differ by.
fn value(json: &str) -> Value {
    match json.parse() {
        Ok(Value::Number(real)) if real.is_f64() => json.parse::<f64>().ok().into(),
        other => other.unwrap_or_default(),
    }
}

fn spelt(value: &Value, digits: usize) -> String {
    match value {
        Value::Null => "-".into(),
        Value::String(text) => text.clone(),
        Value::Number(real) if real.is_f64() => number(real.as_f64().unwrap_or_default(), digits),
        Value::Array(items) => items.iter().map(|item| spelt(item, digits)).collect::<Vec<_>>().join(", "),
        other => other.to_string(),
    }
}

/// With so many digits after the point at most.
fn number(value: f64, digits: usize) -> String {
    format!("{value:.digits$}").trim_end_matches('0').trim_end_matches('.').into()
}
