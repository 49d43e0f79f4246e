//! TOML values that remember where they were written. Tables are sorted, so the order of keys never matters.

use loci_rules::spelling::natural_order;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::problem::{Report, Span};

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Truth(bool),
    Integer(i64),
    Float(f64),
    Text(String),
    List(Vec<Node>),
    Table(Vec<Entry>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub value: Value,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub key: String,
    pub key_span: Span,
    pub node: Node,
}

impl Entry {
    /// One that the loader supplies, and whose mistakes are shown at `span`.
    pub fn new(key: impl Into<String>, value: Value, span: Span) -> Self {
        Self { key: key.into(), key_span: span, node: Node { value, span } }
    }

    pub fn empty_table(key: impl Into<String>, span: Span) -> Self {
        Self::new(key, Value::Table(Vec::new()), span)
    }
}

static EMPTY_TABLE: Node = Node { value: Value::Table(Vec::new()), span: Span { file: 0, start: 0, end: 0 } };

impl Node {
    pub const EMPTY: &'static Self = &EMPTY_TABLE;

    /// Reports syntax errors, and returns nothing if there are any: what follows one cannot be trusted.
    pub fn parse(text: &str, file: u32, report: &Report) -> Option<Self> {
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
                    cause if cause.contains("key") && is_accented => {
                        Some("put a key with letters beyond A to Z in quotes")
                    }
                    _ => None,
                };
                report.error(span(at), format!("this is not valid TOML: {}", error.message()), help.map(String::from));
            }
        }
        errors.is_empty().then(|| convert(&Spanned::new(0..0, DeValue::Table(table.into_inner())), &span, report))
    }

    pub fn entries(&self) -> &[Entry] {
        if let Value::Table(entries) = &self.value { entries } else { &[] }
    }

    pub fn entry(&self, key: &str) -> Option<&Entry> {
        self.entries().binary_search_by(|entry| natural_order(&entry.key, key)).ok().map(|found| &self.entries()[found])
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entry(key).map(|entry| &entry.node)
    }

    /// The entries of the table under a key, if there is one.
    pub fn under(&self, key: &str) -> &[Entry] {
        self.get(key).map_or(&[], Self::entries)
    }

    /// The items of the list under a key, if there is one.
    pub fn list(&self, key: &str) -> &[Self] {
        self.get(key).map_or(&[], Self::items)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Self> {
        let Value::Table(entries) = &mut self.value else { return None };
        entries.binary_search_by(|entry| natural_order(&entry.key, key)).ok().map(|found| &mut entries[found].node)
    }

    /// Adds an entry to a table, or replaces the one with its key.
    pub fn put(&mut self, entry: Entry) {
        let Value::Table(entries) = &mut self.value else { return };
        match entries.binary_search_by(|other| natural_order(&other.key, &entry.key)) {
            Ok(found) => entries[found] = entry,
            Err(gap) => entries.insert(gap, entry),
        }
    }

    pub fn remove(&mut self, key: &str) -> Option<Entry> {
        let Value::Table(entries) = &mut self.value else { return None };
        entries.binary_search_by(|entry| natural_order(&entry.key, key)).ok().map(|found| entries.remove(found))
    }

    pub fn into_entries(self) -> Vec<Entry> {
        if let Value::Table(entries) = self.value { entries } else { Vec::new() }
    }

    pub fn is_table(&self) -> bool {
        matches!(self.value, Value::Table(_))
    }

    /// A list's items. Any other value stands for a list of itself.
    pub fn items(&self) -> &[Self] {
        if let Value::List(items) = &self.value { items } else { std::slice::from_ref(self) }
    }

    pub fn text(&self) -> Option<&str> {
        if let Value::Text(text) = &self.value { Some(text) } else { None }
    }

    pub fn integer(&self) -> Option<i64> {
        if let Value::Integer(number) = self.value { Some(number) } else { None }
    }

    /// Its items, if all are whole numbers that could count tiles.
    pub fn coordinates(&self) -> Option<Vec<u32>> {
        self.items().iter().map(|item| u32::try_from(item.integer()?).ok()).collect()
    }

    pub fn number(&self) -> Option<f64> {
        match self.value {
            Value::Integer(number) => Some(number as f64),
            Value::Float(number) => Some(number).filter(|number| number.is_finite()),
            _ => None,
        }
    }

    pub fn described(&self) -> &'static str {
        match self.value {
            Value::Truth(_) => "true or false",
            Value::Integer(_) => "a whole number",
            Value::Float(number) if number.is_finite() => "a number with a fraction",
            Value::Float(_) => "a number that is not finite",
            Value::Text(_) => "a text",
            Value::List(_) => "a list",
            Value::Table(_) => "a table",
        }
    }

    pub fn to_json(&self) -> serde_json::Value {
        match &self.value {
            Value::Truth(truth) => (*truth).into(),
            Value::Integer(number) => (*number).into(),
            Value::Float(number) => (*number).into(),
            Value::Text(text) => text.as_str().into(),
            Value::List(items) => items.iter().map(Self::to_json).collect(),
            Value::Table(entries) => {
                // Fingerprints hash this text, and a game may have turned on serde_json's `preserve_order`.
                let mut members: Vec<_> = entries.iter().map(|it| (it.key.clone(), it.node.to_json())).collect();
                members.sort_by(|a, b| a.0.cmp(&b.0));
                members.into_iter().collect()
            }
        }
    }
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
