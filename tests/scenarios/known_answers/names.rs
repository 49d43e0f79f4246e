//! Other names for all that a puzzle names. In its text each name is written `$name`.

use std::collections::{BTreeMap, BTreeSet};

use crate::seeds::Dice;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Naming {
    Plain,
    /// What was first in the alphabet is last.
    Reversed,
    Shuffled,
}

/// Each plain name, and what it is in one telling.
pub struct Names(BTreeMap<String, String>);

/// The text up to the first name, and then each name with the text after it.
fn pieces(text: &str) -> (&str, impl Iterator<Item = (&str, &str)>) {
    let mut pieces = text.split('$');
    let end = |piece: &str| piece.find(|sign: char| !sign.is_alphanumeric() && sign != '_').unwrap_or(piece.len());
    (pieces.next().unwrap(), pieces.map(move |piece| piece.split_at(end(piece))))
}

impl Names {
    pub fn among(text: &str, naming: Naming, dice: &mut Dice) -> Self {
        let mut plain = Vec::from_iter(pieces(text).1.map(|(name, _)| name).collect::<BTreeSet<_>>());
        match naming {
            Naming::Plain => return Self(plain.into_iter().map(|name| (name.into(), name.into())).collect()),
            Naming::Reversed => plain.reverse(),
            Naming::Shuffled => (1..plain.len()).for_each(|last| plain.swap(last, dice.below(last + 1))),
        }
        // The plain name stays at the end, so that a failing world can still be read.
        let letter = |nth: usize| char::from(b'a' + nth as u8);
        let renamed =
            |(rank, name): (usize, &str)| (name.into(), format!("{}{}_{name}", letter(rank / 26), letter(rank % 26)));
        Self(plain.into_iter().enumerate().map(renamed).collect())
    }

    pub fn fill_in(&self, text: &str) -> String {
        let (start, pieces) = pieces(text);
        pieces.fold(start.into(), |text: String, (name, rest)| text + &self.0[name] + rest)
    }

    pub fn plain(&self, told: &str) -> String {
        self.0.iter().find(|(_, name)| *name == told).unwrap().0.clone()
    }
}
