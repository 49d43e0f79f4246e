//! Tables as text that can be taken apart with no parsing.
//!
//! It is JSON, but for the outermost object and those directly in it. These have no braces, and their entries are
//! marked off by control characters, which JSON never has bare.

use std::io::{Result, Write};

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

/// What begins an entry of the outer table, and of an inner one.
pub const OUTER: u8 = 1;
pub const INNER: u8 = 2;
/// What comes between a key and its value.
const VALUE: u8 = 3;

pub fn write(text: &mut Vec<u8>, table: &impl Serialize) {
    let mut out = Serializer::with_formatter(text, Marks { depth: 0 });
    table.serialize(&mut out).expect("facts are plain data, with texts for keys");
}

/// Each key as JSON, with its value, in order of key. `mark` tells which table it is.
pub fn entries(table: &str, mark: u8) -> Vec<(&str, &str)> {
    let mut entries: Vec<_> = table.split(mark as char).filter_map(|entry| entry.split_once(VALUE as char)).collect();
    entries.sort_by_key(|&(key, _)| key);
    entries
}

/// Whether a value of the outer table is a table, as against JSON.
pub fn is_table(value: &str) -> bool {
    value.bytes().next().is_none_or(|first| first == INNER)
}

struct Marks {
    /// A list counts for two, so that no object in one is marked.
    depth: u8,
}

impl Marks {
    fn either<W: Write + ?Sized>(&self, out: &mut W, marked: &[u8], json: &[u8]) -> Result<()> {
        out.write_all(if self.depth <= INNER { marked } else { json })
    }
}

impl Formatter for Marks {
    fn begin_object<W: Write + ?Sized>(&mut self, out: &mut W) -> Result<()> {
        self.depth += 1;
        self.either(out, b"", b"{")
    }

    fn begin_object_key<W: Write + ?Sized>(&mut self, out: &mut W, is_first: bool) -> Result<()> {
        self.either(out, &[self.depth], if is_first { b"" } else { b"," })
    }

    fn begin_object_value<W: Write + ?Sized>(&mut self, out: &mut W) -> Result<()> {
        self.either(out, &[VALUE], b":")
    }

    fn end_object<W: Write + ?Sized>(&mut self, out: &mut W) -> Result<()> {
        self.either(out, b"", b"}").map(|()| self.depth -= 1)
    }

    fn begin_array<W: Write + ?Sized>(&mut self, out: &mut W) -> Result<()> {
        self.depth += 2;
        out.write_all(b"[")
    }

    fn end_array<W: Write + ?Sized>(&mut self, out: &mut W) -> Result<()> {
        self.depth -= 2;
        out.write_all(b"]")
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn two_levels_come_apart_whatever_their_texts_hold() {
        let mut text = Vec::new();
        write(
            &mut text,
            &json!({ "a": [{ "b": 1, "c": 2 }], "d": { "e\u{3}": "\u{1}\u{2}", "f": { "g": 3 } }, "h": {} }),
        );
        let outer = entries(str::from_utf8(&text).unwrap(), OUTER);
        assert_eq!(outer[0], (r#""a""#, r#"[{"b":1,"c":2}]"#));
        assert_eq!(Vec::from_iter(outer.iter().map(|(_, value)| is_table(value))), [false, true, true]);
        assert_eq!(entries(outer[1].1, INNER), [(r#""e\u0003""#, r#""\u0001\u0002""#), (r#""f""#, r#"{"g":3}"#)]);
    }
}
