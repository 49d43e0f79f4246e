//! A list that is written as its items are made, so that saving or hashing never holds a large settlement twice.

use serde::ser::SerializeSeq;
use serde::{Serialize, Serializer};

use crate::lanes::{Encode, Encoder};

type Visit<'a, T> = Box<dyn Fn(&mut dyn FnMut(&T)) + 'a>;

/// It is encoded just as a vector of its items would be.
pub struct Stream<'a, T> {
    length: usize,
    visit: Visit<'a, T>,
}

impl<'a, T> Stream<'a, T> {
    /// Of what `make` makes of each item that `source` gives.
    pub fn new<I: Iterator + 'a>(source: impl Fn() -> I + 'a, make: impl Fn(I::Item) -> T + 'a) -> Self {
        Self { length: source().count(), visit: Box::new(move |take| source().for_each(|item| take(&make(item)))) }
    }
}

impl<T: Serialize> Serialize for Stream<'_, T> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let (mut list, mut error) = (out.serialize_seq(Some(self.length))?, None);
        (self.visit)(&mut |item| error = error.take().or_else(|| list.serialize_element(item).err()));
        error.map_or_else(|| list.end(), Err)
    }
}

impl<T: Encode> Encode for Stream<'_, T> {
    fn encode(&self, out: &mut Encoder) {
        out.form(self.length as u64);
        (self.visit)(&mut |item| item.encode(out));
    }
}
