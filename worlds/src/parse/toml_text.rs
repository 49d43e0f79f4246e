//! Parses TOML into nodes.

use loci_rules::spelling::natural_order;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::node::{Entry, Node, Span, Value};
use super::report::Report;

/// Reports syntax errors, and returns nothing if there are any: what follows one cannot be trusted.
pub fn parse_toml(text: &str, file: u32, report: &Report) -> Option<Node> {
    let span = |range: std::ops::Range<usize>| Span { file, start: range.start as u32, end: range.end as u32 };
    let (table, errors) = DeTable::parse_recoverable(text);
    let mut faulted_lines = Vec::new();
    for error in errors.iter().take_while(|_| !report.is_full()) {
        let at = error.span().unwrap_or(0..0);
        let line = text.get(..at.start).and_then(|before| before.rfind('\n'));
        if !faulted_lines.contains(&line) {
            faulted_lines.push(line);
            let is_accented =
                text.get(at.clone()).is_some_and(|text| text.chars().any(|c| !c.is_ascii() && c.is_alphabetic()));
            let help = match error.message() {
                cause if cause.contains("duplicate") => Some("a name may be defined only once"),
                cause if cause.contains("key") && is_accented => Some("put a key with letters beyond A to Z in quotes"),
                _ => None,
            };
            report.error(span(at), format!("this is not valid TOML: {}", error.message()), help.map(String::from));
        }
    }
    errors.is_empty().then(|| convert(&Spanned::new(0..0, DeValue::Table(table.into_inner())), &span, report))
}

fn convert(value: &Spanned<DeValue>, span_of: &impl Fn(std::ops::Range<usize>) -> Span, report: &Report) -> Node {
    let span = span_of(value.span());
    let value = match value.get_ref() {
        DeValue::Boolean(truth) => Value::Truth(*truth),
        DeValue::Integer(number) => {
            Value::Integer(i64::from_str_radix(number.as_str(), number.radix()).unwrap_or_else(|_| {
                report.error(span, "this number is too large", None);
                0
            }))
        }
        DeValue::Float(number) => Value::Float(number.as_str().parse().unwrap_or(f64::NAN)),
        DeValue::String(text) => Value::Text(text.replace("\r\n", "\n")),
        // `start = 06:00:00` is a TOML time, and means what it says.
        DeValue::Datetime(moment) => Value::Text(moment.to_string()),
        DeValue::Array(items) => Value::List(items.iter().map(|item| convert(item, span_of, report)).collect()),
        DeValue::Table(table) => {
            let entries = table.iter().map(|(key, value)| Entry {
                key: key.get_ref().to_string(),
                key_span: span_of(key.span()),
                node: convert(value, span_of, report),
            });
            let mut entries: Vec<Entry> = entries.collect();
            entries.sort_unstable_by(|a, b| natural_order(&a.key, &b.key));
            Value::Table(entries)
        }
    };
    Node { value, span }
}
