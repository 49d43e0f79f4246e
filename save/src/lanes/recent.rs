//! The times and fractions that have come lately. Writer and reader each keep one of these, and keep them alike.

/// A code below this is one byte long.
pub const SLOTS: usize = 128;
/// The slot of the time that never comes.
const NEVER: usize = 0;
/// No time has this slot. As a code, it is followed by a difference that is too large to be one.
pub const FAR: usize = 1;
/// A number's code is the number itself below this, and a slot above it.
pub const NEW_NUMBER: u8 = 127;

pub struct Recent {
    pub times: [i64; SLOTS],
    /// The last time that was in no slot. The next such is given by how it differs.
    pub latest: i64,
    /// As bits.
    pub numbers: [u64; SLOTS],
}

impl Recent {
    pub fn new() -> Self {
        let mut times = [0; SLOTS];
        times[NEVER] = i64::MAX;
        Self { times, latest: 0, numbers: [0; SLOTS] }
    }
}

#[inline(always)]
pub fn slot_of_number(bits: u64) -> usize {
    (bits.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - SLOTS.ilog2())) as usize
}

#[inline(always)]
pub fn slot_of_time(time: i64) -> usize {
    if time == i64::MAX { NEVER } else { slot_of_number(time as u64).max(FAR + 1) }
}
