//! TOML values that remember where they were written. Tables are sorted, so the order of keys never matters.

use loci_rules::spelling::natural_order;

/// Bytes of one of the files that the report has been given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    pub file: u32,
    pub start: u32,
    pub end: u32,
}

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
