//! A list that is written as its items are made, so that saving or hashing never holds a large settlement twice.

use serde::ser::SerializeSeq;
use serde::{Serialize, Serializer};

type Items<'a, T> = Box<dyn Iterator<Item = T> + 'a>;

/// It is encoded just as a vector of its items would be.
pub struct Stream<'a, T> {
    length: usize,
    items: Box<dyn Fn() -> Items<'a, T> + 'a>,
}

impl<'a, T> Stream<'a, T> {
    /// Of what `make` makes of each item that `source` gives.
    pub fn new<I: Iterator + 'a>(source: impl Fn() -> I + 'a, make: impl Fn(I::Item) -> T + Copy + 'a) -> Self {
        Self { length: source().count(), items: Box::new(move || Box::new(source().map(make))) }
    }
}

impl<T: Serialize> Serialize for Stream<'_, T> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut list = out.serialize_seq(Some(self.length))?;
        (self.items)().try_for_each(|item| list.serialize_element(&item))?;
        list.end()
    }
}
