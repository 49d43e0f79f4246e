//! A map's `legend`: words for its tiles, from tables in the world and from CSV files.

use std::collections::HashMap;

use super::drawing::Drawing;
use super::element::{Word, span_in};
use super::files::Text;
use crate::document::Document;
use crate::node::Node;
use crate::problem::Span;

const TILE_HELP: &str = "a tile is its number in the layers, or `TILESET:ID`";

pub struct Meaning {
    pub word: Word,
    /// All that its line says. Two houses' lines tell their kitchens apart.
    pub line: String,
}

#[derive(Default)]
pub struct Legend(HashMap<u32, Meaning>);

impl Legend {
    pub fn read(parts: &[Node], document: &Document, drawing: &Drawing) -> Option<Self> {
        let (mut legend, report, mut is_sound) = (Self::default(), drawing.files.report, true);
        for part in parts {
            if let Some(file) = document.file_named_by(part) {
                is_sound &=
                    drawing.files.text(&file, part.span).and_then(|csv| legend.add_rows(&csv, drawing)).is_some();
            } else if !part.is_table() {
                return report.mismatch(part, "the name of a CSV file, or a table such as { 31 = \"cactus\" }");
            }
            for entry in part.entries() {
                let word = Word { text: report.text(&entry.node)?.into(), span: entry.node.span };
                let meaning = Meaning { line: word.text.clone(), word };
                is_sound &= legend.add(&entry.key, entry.key_span, meaning, drawing).is_some();
            }
        }
        is_sound.then_some(legend)
    }

    pub fn get(&self, tile: u32) -> Option<&Meaning> {
        self.0.get(&tile)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A row begins with a tile and ends with its word. Rows before the first such are headings.
    fn add_rows(&mut self, Text { file, text }: &Text, drawing: &Drawing) -> Option<()> {
        let report = drawing.files.report;
        let is_tile = |cell: &str| cell.rsplit(':').next().is_some_and(|id| id.trim().parse::<u32>().is_ok());
        let delimiter = text.lines().find_map(|line| {
            let end = line.find([',', ';', '\t'])?;
            is_tile(line[..end].trim_matches(['"', ' '])).then(|| line.as_bytes()[end])
        });
        let Some(delimiter) = delimiter else {
            let help = format!("write rows such as `31,cactus`; {TILE_HELP}");
            report.error(span_in(*file, 0..0), "this legend names no tile", Some(help));
            return None;
        };
        let mut format = csv::ReaderBuilder::new();
        format.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
        let mut is_heading = true;
        // Reading from a text with rows of any length cannot fail.
        for row in format.from_reader(text.as_bytes()).records().flatten() {
            let rest = text.get(row.position().map_or(0, |at| at.byte() as usize)..).unwrap_or_default().trim_start();
            let span = span_in(*file, text.len() - rest.len()..text.len());
            let cells: Vec<&str> =
                row.iter().map(|cell| cell.trim_matches('"')).filter(|cell| !cell.is_empty()).collect();
            is_heading &= !cells.first().is_some_and(|first| is_tile(first));
            match cells[..] {
                _ if is_heading => {}
                [tile, .., word] if !tile.starts_with('#') => {
                    let meaning = Meaning { word: Word { text: word.into(), span }, line: cells[1..].join(",") };
                    self.add(tile, span, meaning, drawing)?;
                }
                // A tile may be listed and have no word yet.
                [tile] if !is_tile(tile) && !tile.starts_with('#') => {
                    report.error(
                        span,
                        format!("expected a tile and its word, with `{}` between", delimiter as char),
                        None,
                    );
                    return None;
                }
                _ => {}
            }
        }
        Some(())
    }

    fn add(&mut self, tile: &str, span: Span, meaning: Meaning, drawing: &Drawing) -> Option<()> {
        let report = drawing.files.report;
        let Some(number) = drawing.tilesets.number_of(tile, span) else {
            report.error(span, format!("`{tile}` is not a tile"), Some(TILE_HELP.into()));
            return None;
        };
        let line = meaning.line.clone();
        let first = self.0.entry(number?).or_insert(meaning);
        if first.line != line {
            let help = format!("it is `{}` at {}", first.word.text, report.place(first.word.span));
            report.error(span, format!("tile {tile} is in the legend twice"), Some(help));
            return None;
        }
        Some(())
    }
}
