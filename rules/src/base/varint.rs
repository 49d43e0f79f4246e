//! Whole numbers in as few bytes as they need. The first byte tells how many, so neither way loops or guesses.
//!
//! A number of `n` bytes, up to 8, is little-endian, and has 7 × `n` bits above a one and `n` − 1 zeros. A larger one
//! is a zero byte and then all of its 8.

/// The most room that writing one takes, even for a moment.
pub const BYTES_MAX: usize = 9;

#[inline(always)]
pub fn write(bytes: &mut Vec<u8>, number: u64) {
    if number >> 56 != 0 {
        return write_in_full(bytes, number);
    }
    let extra = (number | 1).ilog2() / 7;
    let end = bytes.len() + extra as usize + 1;
    bytes.extend_from_slice(&((number << 1 | 1) << extra).to_le_bytes());
    bytes.truncate(end);
}

/// The same, and quicker where nearly all take one byte.
#[inline(always)]
pub fn write_small(bytes: &mut Vec<u8>, number: u64) {
    if number < 0x80 { bytes.push((number << 1 | 1) as u8) } else { write_large(bytes, number) }
}

#[inline(never)]
fn write_large(bytes: &mut Vec<u8>, number: u64) {
    write(bytes, number);
}

#[cold]
fn write_in_full(bytes: &mut Vec<u8>, number: u64) {
    bytes.push(0);
    bytes.extend_from_slice(&number.to_le_bytes());
}

/// Takes one off the front. `None` if it is cut short.
#[inline(always)]
pub fn read(bytes: &mut &[u8]) -> Option<u64> {
    match bytes.first_chunk() {
        Some(word) if word[0] != 0 => {
            let (number, length) = from_word(*word);
            *bytes = &bytes[length..];
            Some(number)
        }
        _ => take(bytes, read_with_care(bytes)),
    }
}

/// The same, and quicker where nearly all take one byte.
#[inline(always)]
pub fn read_small(bytes: &mut &[u8]) -> Option<u64> {
    match bytes.split_first() {
        Some((&first, rest)) if first & 1 == 1 => {
            *bytes = rest;
            Some((first >> 1).into())
        }
        _ => take(bytes, read_large(bytes)),
    }
}

#[inline(never)]
fn read_large(bytes: &[u8]) -> (u64, usize) {
    bytes.first_chunk().filter(|word| word[0] != 0).map_or_else(|| read_with_care(bytes), |word| from_word(*word))
}

/// The slow ways only look, so that the quick ones can keep their place in a register.
#[inline(always)]
fn take(bytes: &mut &[u8], (number, length): (u64, usize)) -> Option<u64> {
    bytes.split_off(..length).map(|_| number)
}

/// The number that starts a word, and its length.
#[inline(always)]
fn from_word(word: [u8; 8]) -> (u64, usize) {
    let length = word[0].trailing_zeros() + 1;
    (u64::from_le_bytes(word) << (64 - 8 * length) >> (64 - 7 * length), length as usize)
}

/// Its length may be more than there is.
#[cold]
fn read_with_care(bytes: &[u8]) -> (u64, usize) {
    let word = |start: usize| std::array::from_fn::<u8, 8, _>(|nth| bytes.get(start + nth).copied().unwrap_or(0));
    match word(0) {
        [0, ..] => (u64::from_le_bytes(word(1)), BYTES_MAX),
        word => from_word(word),
    }
}

/// 0, −1, 1, −2 and so on as 0, 1, 2, 3, so that a small difference is short whichever its sign.
#[inline(always)]
pub fn zigzag(number: i64) -> u64 {
    (number << 1 ^ number >> 63) as u64
}

#[inline(always)]
pub fn unzigzag(number: u64) -> i64 {
    (number >> 1) as i64 ^ -((number & 1) as i64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_of_any_length_comes_back_unless_it_is_cut_short() {
        for number in (0..64).flat_map(|bit| [(1 << bit) - 1, 1 << bit, u64::MAX >> bit]) {
            let mut bytes = Vec::new();
            write(&mut bytes, number);
            assert_eq!(bytes.len(), ((number | 1).ilog2() as usize / 7 + 1).min(BYTES_MAX));
            assert_eq!(read(&mut &bytes[..bytes.len() - 1]), None);
            let mut same = Vec::new();
            write_small(&mut same, number);
            assert_eq!((read_small(&mut &same[..]), &same), (Some(number), &bytes));
            for more in [&[][..], &[0xff; 9]] {
                let mut rest = &[&bytes, more].concat()[..];
                assert_eq!((read(&mut rest), rest), (Some(number), more));
            }
            assert_eq!(zigzag(unzigzag(number)), number);
        }
        assert_eq!([0, -1, 1, -2].map(zigzag), [0, 1, 2, 3]);
    }
}
