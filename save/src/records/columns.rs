//! Notes are saved a column at a time. Neighbours know of much the same things, so that packs a quarter smaller.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::NoteRecord;
use super::{Id, KeyRecord, Value};

struct Column<'a, T>(&'a [NoteRecord], fn(&NoteRecord) -> T);

impl<T: Serialize> Serialize for Column<'_, T> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(self.0.iter().map(self.1))
    }
}

pub fn serialize<S: Serializer>(notes: &[NoteRecord], out: S) -> Result<S::Ok, S::Error> {
    let facts = Column(notes, |&(thing, key, ..)| (thing, key));
    let columns = (facts, Column(notes, |&(.., value, _)| value), Column(notes, |&(.., seen)| seen));
    (!notes.is_empty()).then_some(columns).serialize(out)
}

pub fn deserialize<'de, D: Deserializer<'de>>(source: D) -> Result<Vec<NoteRecord>, D::Error> {
    let (facts, values, times): (Vec<(Id, KeyRecord)>, Vec<Value>, Vec<i64>) =
        Option::deserialize(source)?.unwrap_or_default();
    if facts.len() != values.len() || facts.len() != times.len() {
        return Err(D::Error::custom("the columns differ in length"));
    }
    Ok(facts
        .into_iter()
        .zip(values)
        .zip(times)
        .map(|(((thing, key), value), seen)| (thing, key, value, seen))
        .collect())
}
