//! Edits to a file's text that leave every other byte of it alone.
//!
//! `toml_edit` finds the place and writes the new part. It does not write the whole file, since that would turn CRLF
//! into LF and gather dotted keys together.

use std::ops::Range;

use toml_edit::{Array, Document, DocumentMut, InlineTable, Item, Key, Table, Value};
use toml_writer::{ToTomlValue, TomlStringBuilder};
use unicode_normalization::UnicodeNormalization;

use crate::refusal::{Refusal, refuse};

/// Paints tiles on the map that is written at `span`. Marks are left as they are. Returns how many tiles have changed.
pub fn paint(text: &str, span: Range<usize>, tiles: &[[u32; 2]], wall: bool) -> Result<(String, usize), Refusal> {
    let written = &text[span.clone()];
    let is_plain = written.starts_with("'''") || written.starts_with("\"\"\"") && !written.contains('\\');
    let decoded = written.parse::<Value>().ok();
    let drawing = if is_plain {
        &written[3..written.len() - 3]
    } else {
        decoded.as_ref().and_then(Value::as_str).unwrap_or_default()
    };
    let (drawing, painted) = repaint(drawing, tiles, wall)?;
    let written = if is_plain {
        format!("{0}{drawing}{0}", &written[..3])
    } else {
        TomlStringBuilder::new(&drawing).as_basic().to_toml_value()
    };
    Ok(([&text[..span.start], &written, &text[span.end..]].concat(), painted))
}

/// Rows are counted as the loader does: from the first that is not blank, and after the indent that all share.
fn repaint(drawing: &str, tiles: &[[u32; 2]], wall: bool) -> Result<(String, usize), Refusal> {
    let mut lines: Vec<(Vec<char>, &str)> = (drawing.split_inclusive('\n'))
        .map(|line| line.split_at(line.trim_end_matches(['\r', '\n']).len()))
        .map(|(row, end)| (row.nfc().collect(), end))
        .collect();
    let extent = |row: &[char]| {
        let is_drawn = |tile: &char| !tile.is_whitespace();
        Some((row.iter().position(is_drawn)?, row.iter().rposition(is_drawn)? + 1))
    };
    let drawn: Vec<_> = lines.iter().enumerate().filter_map(|(nth, (row, _))| Some((nth, extent(row)?))).collect();
    let (top, bottom) = drawn.first().zip(drawn.last()).map_or((0, 0), |(first, last)| (first.0, last.0 + 1));
    let left = drawn.iter().map(|(_, (start, _))| *start).min().unwrap_or(0);
    let right = drawn.iter().map(|(_, (_, end))| *end).max().unwrap_or(0);
    let (paint, mut painted) = (if wall { '#' } else { '.' }, 0);
    for &[x, y] in tiles {
        let (column, line) = (left + x as usize, top + y as usize);
        if column >= right || line >= bottom {
            return refuse(format!("[{x}, {y}] is not on this map"));
        }
        let row = &mut lines[line].0;
        row.resize(row.len().max(column + 1), ' ');
        if row[column] != paint && (matches!(row[column], '#' | '.') || row[column].is_whitespace()) {
            row[column] = paint;
            painted += 1;
        }
    }
    if painted == 0 {
        return refuse("nothing has changed: those tiles are so already, or have marks, which are never painted over");
    }
    Ok((lines.into_iter().map(|(row, end)| String::from_iter(row) + end).collect(), painted))
}

/// Adds a table at the end, or an entry to `thing = { … }`, which no table can add to.
pub fn add_thing(
    text: &str,
    name: &str,
    kind: &str,
    (holder, tile): (Option<&str>, Option<[u32; 2]>),
    scope: Option<&str>,
) -> String {
    let mut thing = InlineTable::from_iter([("kind", kind)]);
    thing.extend(holder.map(|holder| ("in", holder)));
    thing.extend(tile.map(|tile| ("at", Array::from_iter(tile.map(i64::from)))));
    thing.extend(scope.map(|scope| ("scope", scope)));
    let root = Document::parse(text).ok();
    let inline = root.as_ref().and_then(|root| root.get("thing")?.as_inline_table());
    if let Some((span, is_empty)) = inline.and_then(|things| Some((things.span()?, things.is_empty()))) {
        let (before, after) = text.split_at(span.start + 1);
        return format!("{before} {} = {thing}{}{after}", Key::new(name), if is_empty { " " } else { "," });
    }
    let mut things = Table::from_iter([(name, thing.into_table())]);
    things.set_implicit(true);
    let added = DocumentMut::from(Table::from_iter([("thing", Item::Table(things))]));
    let gap = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    let added = format!("{gap}\n{added}");
    text.to_owned() + &if text.contains("\r\n") { added.replace('\n', "\r\n") } else { added }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_thing_is_added_in_the_way_that_the_file_has_them() {
        let add = |text| add_thing(text, "stół", "seat", (Some("yard"), Some([1, 2])), None);
        let table = "\r\n\r\n[thing.\"stół\"]\r\nkind = \"seat\"\r\nin = \"yard\"\r\nat = [1, 2]\r\n";
        let dotted = "thing.a.kind = 'b'\r\narea.yard = {}\r\nthing.c.kind = 'b' # last";
        assert_eq!(add(dotted), dotted.to_owned() + table);
        let entry = r#""stół" = { kind = "seat", in = "yard", at = [1, 2] }"#;
        assert_eq!(add("thing = {}"), format!("thing = {{ {entry} }}"));
        assert_eq!(add("thing = { a = {} }"), format!("thing = {{ {entry}, a = {{}} }}"));
    }

    #[test]
    fn a_map_on_one_line_stays_on_one() {
        let painted = paint(r#"map = "..\n.." # yard"#, 6..14, &[[1, 1]], true).unwrap();
        assert_eq!(painted, (r#"map = "..\n.#" # yard"#.into(), 1));
    }
}
