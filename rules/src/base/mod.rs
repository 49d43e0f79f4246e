//! What everything else is counted in: ids, time, chance and numbers.

pub mod dice;
pub mod ids;
pub mod number;
pub mod prefetch;
pub mod short;
pub mod spelling;
pub mod time;
pub mod varint;
