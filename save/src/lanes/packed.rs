//! Records that are put by in memory, each on its own, in a small part of the room that they take in use.

use std::marker::PhantomData;

use super::{Decode, Decoder, Encode, Encoder};

pub struct Packed<T> {
    /// The three lanes, one after another.
    bytes: Box<[u8]>,
    lengths: [u32; 2],
    home: u32,
    record: PhantomData<T>,
}

impl<T: Encode + Decode> Packed<T> {
    /// `out` is room to work in, and knows the record's shard.
    pub fn new(record: &T, out: &mut Encoder) -> Self {
        out.start_afresh();
        record.encode(out);
        let lanes @ [forms, values, _] = out.lanes();
        let lengths = [forms, values].map(|lane| lane.len() as u32);
        Self { bytes: lanes.concat().into(), lengths, home: out.home, record: PhantomData }
    }

    pub fn unpack(&self) -> T {
        let (forms, rest) = self.bytes.split_at(self.lengths[0] as usize);
        let (values, noise) = rest.split_at(self.lengths[1] as usize);
        let mut input = Decoder::new([forms, values, noise]);
        input.home = self.home;
        T::decode(&mut input)
    }
}
