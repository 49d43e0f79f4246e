//! Suggestions for names that do not exist, their accents, and the order in which they are listed.

use std::borrow::Cow;
use std::cmp::Ordering;

use unicode_normalization::{UnicodeNormalization, is_nfc};

/// How many valid names are worth listing when none is close.
const LISTED_MAX: usize = 12;

/// With each accent joined to its letter (NFC). Some systems save the two apart, and nobody can see the difference.
pub fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc(text) { text.into() } else { text.nfc().collect::<String>().into() }
}

/// With each accent apart from its letter (NFD), as in the name of a file that has come from a Mac.
pub fn decomposed(text: &str) -> String {
    text.nfd().collect()
}

/// A character that takes no room on the screen, and so can be in a text unnoticed.
pub fn is_invisible(letter: char) -> bool {
    matches!(letter, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}' | '\u{feff}')
}

/// Says why `name` is not a valid one that looks just like it.
fn look_alike(name: &str, valid: &[&str]) -> Option<String> {
    let visible = |text: &str| composed(text).replace(is_invisible, "");
    let seen = visible(name);
    let other = valid.iter().find(|other| !(name.is_ascii() && other.is_ascii()) && visible(other) == seen)?;
    Some(match name.chars().chain(other.chars()).find(|&letter| is_invisible(letter)) {
        Some(letter) => format!("this and `{other}` differ by the invisible character U+{:04X}", u32::from(letter)),
        None => format!("write `{other}` with each accent and its letter as one character (Unicode NFC)"),
    })
}

/// A hint for an unknown `name`: the nearest valid one, and all of them if it is not near and they are few.
pub fn suggest<S: AsRef<str>>(name: &str, valid: impl IntoIterator<Item = S>) -> Option<String> {
    let valid: Vec<S> = valid.into_iter().collect();
    let mut valid: Vec<&str> = valid.iter().map(AsRef::as_ref).collect();
    if let Some(cause) = look_alike(name, &valid).filter(|_| !valid.contains(&name)) {
        return Some(cause);
    }
    let typed: String = name.chars().take(100).flat_map(char::to_lowercase).collect();
    let distance = |other: &str| strsim::osa_distance(&typed, &other.to_lowercase());
    let scored = valid.iter().map(|&other| (distance(other), other));
    let (slips, nearest) = scored.min_by(|a, b| a.0.cmp(&b.0).then_with(|| natural_order(a.1, b.1)))?;
    if slips <= (typed.chars().count() / 3).max(1) {
        return Some(format!("did you mean `{nearest}`?"));
    }
    valid.sort_unstable_by(|a, b| natural_order(a, b));
    valid.dedup();
    Some(if valid.len() <= LISTED_MAX {
        format!("expected one of: {}", valid.join(", "))
    } else {
        format!("the nearest is `{nearest}`")
    })
}

/// Whether one name is a single slip of the finger away from another.
pub fn is_near(one: &str, other: &str) -> bool {
    strsim::osa_distance(one, other) == 1
}

/// Alphabetical, but with `bed-2` before `bed-10`.
pub fn natural_order(left: &str, right: &str) -> Ordering {
    fn pieces(name: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
        let runs = name.chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
        runs.map(|run| (if run[0].is_ascii_digit() { run.len() } else { usize::MAX }, run))
    }
    let (left, right) = (left.as_bytes(), right.as_bytes());
    let shared = left.iter().zip(right).take_while(|(a, b)| a == b).count();
    let start = shared - left[..shared].iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    pieces(&left[start..]).cmp(pieces(&right[start..]))
}

/// Finds a name by halving, in a table that is in the natural order of its names.
pub fn position<T>(name: &str, table: &[T], name_of: impl Fn(&T) -> &String) -> Option<usize> {
    table.binary_search_by(|other| natural_order(name_of(other), name)).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearest_name_is_offered() {
        assert_eq!(suggest("fil", ["take", "fill"]).unwrap(), "did you mean `fill`?");
        assert_eq!(suggest("pour", ["take", "fill"]).unwrap(), "expected one of: fill, take");
        assert_eq!(suggest::<&str>("pour", []), None);
    }

    #[test]
    fn numbers_sort_by_size() {
        let mut names = ["bed-10", "bed-2", "bed", "barrel"];
        names.sort_by(|a, b| natural_order(a, b));
        assert_eq!(names, ["barrel", "bed", "bed-2", "bed-10"]);
    }
}
