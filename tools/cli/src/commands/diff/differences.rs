//! What differs between the facts of two snapshots, found as it is asked for.

use std::cmp::Ordering;

use serde::ser::Error as _;
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use super::facts::{Facts, Sort};
use super::marked::{self, INNER, OUTER};

/// The tables in which what is not listed is 0.
const COUNTS: [&str; 5] = ["emitted", "goods", "folded", "inbound", "opinions"];

#[derive(Debug, Serialize)]
pub struct Difference<'a> {
    pub what: Sort,
    pub name: &'a str,
    /// Such as `in` or `goods.coal`.
    pub about: String,
    /// As JSON.
    #[serde(serialize_with = "as_it_is")]
    pub a: &'a str,
    #[serde(serialize_with = "as_it_is")]
    pub b: &'a str,
}

fn as_it_is<S: Serializer>(json: &&str, out: S) -> Result<S::Ok, S::Error> {
    serde_json::from_str::<&RawValue>(json).map_err(S::Error::custom)?.serialize(out)
}

#[derive(Debug)]
pub struct Differences(pub [Facts; 2]);

impl Differences {
    /// In order of name, and then of what they are about.
    pub fn of(&self, what: Sort) -> impl Iterator<Item = Difference<'_>> {
        let [a, b] = self.0.each_ref().map(|facts| facts.subjects(what));
        side_by_side(a, b).filter(|(_, [a, b])| a != b).flat_map(move |(name, sides)| {
            let exists = sides.map(|side| if side.is_some() { "true" } else { "false" });
            let found = sides[0].zip(sides[1]).map_or_else(|| vec![("exists".into(), exists)], between);
            found.into_iter().map(move |(about, [a, b])| Difference { what, name, about, a, b })
        })
    }

    pub fn all(&self) -> impl Iterator<Item = Difference<'_>> {
        Sort::ALL.into_iter().flat_map(|what| self.of(what))
    }
}

impl Serialize for Differences {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(self.all())
    }
}

/// Each key of two sorted lists, with what either has for it.
fn side_by_side<K: Ord, V>(
    a: impl Iterator<Item = (K, V)>,
    b: impl Iterator<Item = (K, V)>,
) -> impl Iterator<Item = (K, [Option<V>; 2])> {
    let (mut a, mut b) = (a.peekable(), b.peekable());
    std::iter::from_fn(move || {
        let order = a.peek().zip(b.peek()).map_or(Ordering::Equal, |(a, b)| a.0.cmp(&b.0));
        let (in_a, in_b) = (a.next_if(|_| order.is_le()), b.next_if(|_| order.is_ge()));
        let ((key_a, in_a), (key_b, in_b)) = (in_a.unzip(), in_b.unzip());
        Some((key_a.or(key_b)?, [in_a, in_b]))
    })
}

/// The entries in which two tables differ. One that is missing has none.
fn unlike_entries(tables: [Option<&str>; 2], mark: u8) -> impl Iterator<Item = (String, [Option<&str>; 2])> {
    let [a, b] = tables.map(|table| marked::entries(table.unwrap_or_default(), mark).into_iter());
    let unlike = side_by_side(a, b).filter(|(_, [a, b])| a != b);
    unlike.map(|(key, sides)| (serde_json::from_str(key).unwrap_or_default(), sides))
}

/// A table among a subject's fields has a fact for each of its entries.
fn between<'a>((a, b): (&'a str, &'a str)) -> Vec<(String, [&'a str; 2])> {
    let mut found = Vec::new();
    for (field, sides) in unlike_entries([Some(a), Some(b)], OUTER) {
        if sides.into_iter().flatten().any(marked::is_table) {
            let unlisted = if COUNTS.contains(&&*field) { "0" } else { "null" };
            for (key, sides) in unlike_entries(sides, INNER) {
                found.push(([&*field, &*key].join("."), sides.map(|side| side.unwrap_or(unlisted))));
            }
        } else {
            found.push((field, sides.map(|side| side.filter(|&it| it != "[]").unwrap_or("null"))));
        }
    }
    found.retain(|(_, [a, b])| a != b);
    found.sort_by(|a, b| a.0.cmp(&b.0));
    found
}
