//! Which cell of a row in a legend's CSV file is its word. The cells before that say where the tile is, and any after
//! it are notes.

use std::collections::{HashMap, HashSet};

use super::naming::bare;

const WORD: &str = "word";
/// Headings that show the last column to be the words.
const WORD_LIKE: [&str; 11] =
    ["name", "kind", "class", "type", "label", "meaning", "area", "room", "thing", "object", "mark"];
const NOTE_LIKE: [&str; 6] = ["note", "comment", "remark", "description", "desc", "memo"];

/// What a file's headings say of its columns.
#[derive(Default)]
pub struct Columns {
    notes: Vec<usize>,
    word: Option<usize>,
}

impl Columns {
    /// What a further row of headings says, unless that is nothing.
    pub fn or_headed(self, headings: &[&str]) -> Self {
        let headings: Vec<String> = headings.iter().map(|heading| bare(heading)).collect();
        let named = (1..headings.len()).filter(|&column| !headings[column].is_empty());
        let (notes, others): (Vec<_>, Vec<_>) =
            named.partition(|&column| NOTE_LIKE.contains(&headings[column].trim_end_matches('s')));
        let last = others.last().filter(|&&column| WORD_LIKE.iter().any(|like| headings[column].ends_with(like)));
        let word = others.iter().find(|&&column| headings[column] == WORD).or(last).copied();
        // A description that has no other column beside it is the word.
        if others.is_empty() || notes.is_empty() && word.is_none() { self } else { Self { notes, word } }
    }

    /// Whether the word's column is known, and not only taken to be the last.
    pub fn name_the_word(&self) -> bool {
        self.word.is_some()
    }

    /// A row's cells after its tile, up to and including its word.
    pub fn without_notes(&self, row: &[&str]) -> Vec<String> {
        let cells = row.iter().enumerate().take(self.word.map_or(row.len(), |word| word + 1));
        let cells =
            cells.skip_while(|(_, cell)| cell.is_empty()).skip(1).take_while(|(_, cell)| !cell.starts_with("# "));
        let mut cells: Vec<String> =
            cells.filter(|(column, _)| !self.notes.contains(column)).map(|(_, cell)| cell.to_string()).collect();
        while cells.pop_if(|cell| cell.is_empty()).is_some() {}
        cells
    }
}

/// The rows of a whole legend, as evidence that the cells before a row's last are a place and not the word.
pub struct Places<'a> {
    lines: HashSet<&'a [String]>,
    /// How many different rows have each place, and each last cell.
    rows_in: HashMap<&'a [String], usize>,
    rows_ending: HashMap<&'a String, usize>,
}

impl<'a> Places<'a> {
    pub fn among(lines: impl Iterator<Item = &'a [String]>) -> Self {
        let mut places = Self { lines: lines.collect(), rows_in: HashMap::new(), rows_ending: HashMap::new() };
        for (last, place) in places.lines.iter().filter_map(|line| line.split_last()) {
            *places.rows_in.entry(place).or_default() += 1;
            *places.rows_ending.entry(last).or_default() += 1;
        }
        places
    }

    /// A row ends with its word if it is another's place. So it does if its own place is another row's area, or holds
    /// other words too, or tells it from a row with the same word.
    pub fn vouch_for(&self, line: &[String]) -> bool {
        let is_placed = |(last, place): (&String, &[String])| {
            !place.is_empty() && (self.lines.contains(place) || self.rows_in[place] > 1 || self.rows_ending[last] > 1)
        };
        self.rows_in.contains_key(line) || line.split_last().is_some_and(is_placed)
    }
}
