//! Edits to a file's text that leave every other byte of it alone.

use std::ops::Range;

use loci_rules::spelling::composed;
use toml::de::{DeTable, DeValue};

use crate::inspector::{Refusal, refuse};

fn line_end(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// Paints tiles on the map that is written at `span`. Marks are left as they are. Returns how many tiles have changed.
pub fn paint(text: &str, span: Range<usize>, tiles: &[[u32; 2]], wall: bool) -> Result<(String, usize), Refusal> {
    let written = &text[span.clone()];
    let is_plain = written.starts_with("'''") || written.starts_with("\"\"\"") && !written.contains('\\');
    let decoded = DeValue::parse(written).ok().and_then(|value| Some(value.get_ref().as_str()?.to_owned()));
    let drawing = if is_plain { &written[3..written.len() - 3] } else { decoded.as_deref().unwrap_or_default() };
    let (drawing, painted) = repaint(drawing, tiles, wall)?;
    let written = if is_plain { format!("{0}{drawing}{0}", &written[..3]) } else { quoted(&drawing) };
    Ok(([&text[..span.start], &written, &text[span.end..]].concat(), painted))
}

/// Rows are counted as the loader does: from the first that is not blank, and after the indent that all share.
fn repaint(drawing: &str, tiles: &[[u32; 2]], wall: bool) -> Result<(String, usize), Refusal> {
    let mut lines: Vec<(Vec<char>, &str)> = (drawing.split_inclusive('\n'))
        .map(|line| line.split_at(line.trim_end_matches(['\r', '\n']).len()))
        .map(|(row, end)| (composed(row).chars().collect(), end))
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
pub fn add_thing(text: &str, name: &str, kind: &str, holder: Option<&str>, tile: Option<[u32; 2]>) -> String {
    let (key, end) = (if name.is_ascii() { name.into() } else { quoted(name) }, line_end(text));
    let mut keys = vec![format!("kind = {}", quoted(kind))];
    keys.extend(holder.map(|holder| format!("in = {}", quoted(holder))));
    keys.extend(tile.map(|[x, y]| format!("at = [{x}, {y}]")));
    let things = DeTable::parse(text).ok().and_then(|root| {
        let things = root.get_ref().get("thing")?;
        Some((things.span().start, things.get_ref().as_table()?.is_empty()))
    });
    if let Some((start, is_empty)) = things.filter(|&(start, _)| text[start..].starts_with('{')) {
        let (before, after) = text.split_at(start + 1);
        return format!("{before} {key} = {{ {} }}{}{after}", keys.join(", "), if is_empty { " " } else { "," });
    }
    let gap = if text.is_empty() || text.ends_with('\n') { "" } else { end };
    format!("{text}{gap}{end}[thing.{key}]{end}{}{end}", keys.join(end))
}
