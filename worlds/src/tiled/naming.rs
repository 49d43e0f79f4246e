//! Names for what a map holds. Tiled allows any text as a name and any number of repeats, and a world allows neither.

use std::collections::{BTreeMap, HashMap, HashSet};

use loci_lod::atlas::SPAWNED;
use loci_rules::spelling::composed;
use loci_rules::syntax::{RESERVED_WORDS, is_name};

use super::plan::{Piece, Place};

/// `Mei and John's room` is `mei_and_johns_room`.
pub fn slug(text: &str) -> String {
    let letters: String =
        composed(text).chars().filter(|c| !matches!(c, '\'' | '’')).flat_map(char::to_lowercase).collect();
    let is_accent = |c: char| ('\u{300}'..'\u{370}').contains(&c);
    let words = letters.split(|c: char| !(c.is_alphanumeric() || is_accent(c) || c == '-'));
    let words = words.map(|word| word.split('-').filter(|part| !part.is_empty()).collect::<Vec<_>>().join("-"));
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_")
}

/// What `LockableDoor`, `lockable door` and `lockable_door` have in common.
pub fn bare(text: &str) -> String {
    composed(text).chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The pieces of one map, and the name of the area that has it. A prefab's own area has none.
#[derive(Clone, Copy)]
pub struct MapPieces<'a> {
    pub owner: Option<&'a str>,
    pub pieces: &'a [Piece],
}

#[derive(Clone, Debug, Default)]
pub struct Name {
    /// The name without its number, which stands for all that share it.
    pub stem: String,
    pub number: Option<usize>,
    /// It is named after its kind.
    pub is_generic: bool,
}

impl Name {
    pub fn full(&self) -> String {
        self.number.map_or(self.stem.clone(), |number| format!("{}-{number}", self.stem))
    }
}

/// A name for each piece of each of one file's maps. `generic` gives the word for one that has no name of its own.
pub fn name(estates: &[MapPieces], generic: impl Fn(&Piece) -> String) -> Vec<Vec<Name>> {
    let own = |piece: &Piece| piece.feature.name.as_ref().map(|name| slug(&name.text)).filter(|name| !name.is_empty());
    // Each name with the areas in which it is found, and the pieces by how deep they lie.
    let (mut homes, mut levels) = (HashMap::<String, HashSet<_>>::new(), BTreeMap::<usize, Vec<_>>::new());
    for (map_pieces, MapPieces { owner, pieces }) in estates.iter().enumerate() {
        owner.iter().for_each(|&owner| _ = homes.entry(owner.into()).or_default().insert(None));
        for (index, piece) in pieces.iter().enumerate() {
            own(piece)
                .into_iter()
                .for_each(|name| _ = homes.entry(name).or_default().insert(Some((map_pieces, piece.within))));
            let depth = std::iter::successors(piece.within, |&above| pieces[above as usize].within).count();
            levels.entry(depth).or_default().push((map_pieces, index));
        }
    }
    let mut names: Vec<_> = estates.iter().map(|map_pieces| vec![Name::default(); map_pieces.pieces.len()]).collect();
    for level in levels.into_values() {
        let mut namesakes = BTreeMap::<String, Vec<_>>::new();
        for (map_pieces, index) in level {
            let piece = &estates[map_pieces].pieces[index];
            let around = piece.within.map(|area| names[map_pieces][area as usize].full());
            let around = around.or(estates[map_pieces].owner.map(String::from));
            let word = own(piece).unwrap_or_else(|| generic(piece));
            let stem = match around {
                _ if own(piece).is_some() && homes[&word].len() == 1 && can_stand_alone(&word) => word,
                Some(around) => format!("{around}-{word}"),
                None if can_stand_alone(&word) => word,
                None => format!("_{word}"),
            };
            names[map_pieces][index].is_generic = own(piece).is_none() && matches!(piece.place, Place::Thing(_));
            namesakes.entry(stem).or_default().push((map_pieces, index));
        }
        for (stem, members) in namesakes {
            for (number, &(map_pieces, index)) in (1..).zip(&members) {
                let name = &mut names[map_pieces][index];
                (name.stem, name.number) = (stem.clone(), (members.len() > 1).then_some(number));
            }
        }
    }
    names
}

fn can_stand_alone(word: &str) -> bool {
    is_name(word) && !RESERVED_WORDS.contains(&word) && word.split('-').next() != Some(SPAWNED)
}
