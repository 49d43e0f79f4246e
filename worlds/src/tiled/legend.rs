//! A map's `legend`: words for its tiles, from tables in the world and from CSV files.

use std::collections::HashMap;

use super::columns::{Columns, Places};
use super::features::Feature;
use super::read::drawing::Drawing;
use super::read::element::{Word, span_in};
use super::read::files::Text;
use crate::parse::{Node, Report, Span};
use crate::source::document::Document;

const TILE_HELP: &str = "a tile is its number in the layers, or `TILESET:ID`";

#[derive(Clone)]
pub struct Meaning {
    pub word: Word,
    /// Its place, if it has one, and then its word. Two houses' lines tell their kitchens apart.
    pub line: Vec<String>,
    /// No other cell of its row can have been meant for the word.
    is_certain: bool,
}

impl Meaning {
    /// `rival` is the cell that may be the word instead.
    fn refuse(&self, rival: Option<&String>, report: &Report) {
        let rival = rival.map_or(String::new(), |rival| format!(" on `{rival}`"));
        let message = format!("`{}` may be this tile's word, or a column of notes{rival}", self.word.text);
        let help = "put headings above the rows, such as `tile,word,notes` or `tile,place,word`";
        report.error(self.word.span, message, Some(help.into()));
    }
}

#[derive(Default)]
pub struct Legend(HashMap<u32, Meaning>);

impl Legend {
    pub fn read(parts: &[Node], document: &Document, drawing: &Drawing) -> Option<Self> {
        let (mut legend, report, mut is_sound) = (Self::default(), drawing.files.report, true);
        let mut doubtful = Vec::new();
        for part in parts {
            if let Some(file) = document.file_named_by(part) {
                let rows = drawing.files.text(&file, part.span).and_then(|csv| legend.add_rows(&csv, drawing));
                is_sound &= rows.is_some();
                doubtful.extend(rows);
            } else if !part.is_table() {
                return report.mismatch(part, "the name of a CSV file, or a table such as { 31 = \"cactus\" }");
            }
            for entry in part.entries() {
                let word = Word { text: report.text(&entry.node)?.into(), span: entry.node.span };
                let meaning = Meaning { line: vec![word.text.clone()], word, is_certain: true };
                is_sound &= legend.add(&entry.key, entry.key_span, meaning, drawing).is_some();
            }
        }
        // Notes look like words, so most of a file's long rows must show that they begin with a place.
        let places = Places::among(legend.0.values().map(|meaning| &meaning.line[..]));
        for rows in doubtful {
            let unplaced: Vec<_> = rows.iter().filter(|row| !places.vouch_for(&row.line)).collect();
            if let Some(first) = unplaced.first().filter(|_| 2 * unplaced.len() >= rows.len()) {
                first.refuse(first.line.iter().nth_back(1), report);
                is_sound = false;
            }
        }
        is_sound.then_some(legend)
    }

    /// A thing whose word is no kind, though an earlier cell of its row is one, has been given a note for a word.
    pub fn check_kinds(&self, things: &[Feature], is_kind: impl Fn(&str) -> bool, report: &Report) -> Option<()> {
        let long_rows = self.0.values().filter(|meaning| meaning.line.len() > 1);
        let rows: HashMap<_, _> = long_rows.map(|row| ((row.word.span.file, row.word.span.start), row)).collect();
        for class in things.iter().filter_map(|thing| thing.class.as_ref()).filter(|class| !is_kind(&class.text)) {
            if let Some(row) = rows.get(&(class.span.file, class.span.start)).filter(|row| !row.is_certain)
                && let Some(kind) = row.line.iter().rfind(|cell| is_kind(cell))
            {
                row.refuse(Some(kind), report);
                return None;
            }
        }
        Some(())
    }

    pub fn get(&self, tile: u32) -> Option<&Meaning> {
        self.0.get(&tile)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A row begins with a tile, and rows before the first such are headings. Returns the rows whose last cell has only
    /// been taken for their word.
    fn add_rows(&mut self, Text { file, text }: &Text, drawing: &Drawing) -> Option<Vec<Meaning>> {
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
        let (mut is_heading, mut columns, mut doubtful) = (true, Columns::default(), Vec::new());
        // Reading from a text with rows of any length cannot fail.
        for row in format.from_reader(text.as_bytes()).records().flatten() {
            let rest = text.get(row.position().map_or(0, |at| at.byte() as usize)..).unwrap_or_default().trim_start();
            let span = span_in(*file, text.len() - rest.len()..text.len());
            let cells: Vec<&str> = row.iter().map(|cell| cell.trim_matches('"')).collect();
            let mut filled = cells.iter().filter(|cell| !cell.is_empty());
            let (Some(&tile), is_alone) = (filled.next(), filled.next().is_none()) else { continue };
            is_heading &= !is_tile(tile);
            if is_heading && !is_alone {
                columns = columns.or_headed(&cells);
            }
            if is_heading || tile.starts_with('#') {
                continue;
            }
            if is_alone && !is_tile(tile) {
                report.error(span, format!("expected a tile and its word, with `{}` between", delimiter as char), None);
                return None;
            }
            // A tile may be listed and have no word yet.
            let mut line = columns.without_notes(&cells);
            let Some(word) = line.last().map(|word| Word { text: word.clone(), span }) else { continue };
            let is_certain = line.len() == 1 || columns.name_the_word();
            line.retain(|cell| !cell.is_empty());
            let meaning = Meaning { word, line, is_certain };
            doubtful.extend((!meaning.is_certain).then(|| meaning.clone()));
            self.add(tile, span, meaning, drawing)?;
        }
        Some(doubtful)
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
