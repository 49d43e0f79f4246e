//! The encoding of shards. What they hold is dealt into three lanes, by how well it packs:
//!
//! - *forms* are cases, counts and words, which neighbours have much alike;
//! - *values* are ids, amounts and round numbers, which they have partly alike;
//! - *noise* is times and fractions. Packing it would take long and gain nothing.
//!
//! A time or a fraction that has come lately takes one byte. `docs/snapshot-format.md` has every rule.

mod decoder;
mod encoder;
mod packed;
mod plain;
mod recent;

pub use decoder::{Decode, Decoder};
pub use encoder::{Encode, Encoder};
pub use packed::Packed;

#[cfg(test)]
mod tests;
