//! From lanes to records. A read that makes no sense gives zero and marks the decoder, so only the end need be checked.

use loci_rules::varint::{self, unzigzag};

use super::recent::{FAR, NEW_NUMBER, Recent, SLOTS, slot_of_number, slot_of_time};

/// A count is not trusted with more room than this before its items have been read.
const ROOM_MAX: u64 = 4096;

pub trait Decode: Sized {
    fn decode(input: &mut Decoder) -> Self;

    /// The same in place of another, whose lists' room is used again.
    #[inline(always)]
    fn decode_over(&mut self, input: &mut Decoder) {
        *self = Self::decode(input);
    }
}

pub struct Decoder<'a> {
    /// The shard that is being read.
    pub home: u32,
    forms: &'a [u8],
    values: &'a [u8],
    noise: &'a [u8],
    recent: Recent,
    has_failed: bool,
}

impl<'a> Decoder<'a> {
    pub(crate) fn new([forms, values, noise]: [&'a [u8]; 3]) -> Self {
        Self { home: 0, forms, values, noise, recent: Recent::new(), has_failed: false }
    }

    /// Whether anything so far has made no sense.
    pub(crate) fn has_failed(&self) -> bool {
        self.has_failed
    }

    pub(crate) fn is_at_the_end(&self) -> bool {
        [self.forms, self.values, self.noise].iter().all(|lane| lane.is_empty())
    }

    #[inline(always)]
    pub fn or_fail<T: Default>(&mut self, read: Option<T>) -> T {
        read.unwrap_or_else(|| {
            self.has_failed = true;
            T::default()
        })
    }

    #[inline(always)]
    pub fn narrow<T: TryFrom<u64> + Default>(&mut self, number: u64) -> T {
        self.or_fail(number.try_into().ok())
    }

    #[inline(always)]
    pub fn byte(&mut self) -> u8 {
        let byte = self.forms.split_off_first().copied();
        self.or_fail(byte)
    }

    /// Always less than `count`.
    #[inline(always)]
    pub fn case(&mut self, count: usize) -> u8 {
        let case = self.forms.split_off_first().copied().filter(|&case| usize::from(case) < count);
        self.or_fail(case)
    }

    #[inline(always)]
    pub fn form(&mut self) -> u64 {
        let number = varint::read_small(&mut self.forms);
        self.or_fail(number)
    }

    #[inline(always)]
    pub fn value(&mut self) -> u64 {
        let number = varint::read(&mut self.values);
        self.or_fail(number)
    }

    #[inline(always)]
    pub fn noise(&mut self) -> u64 {
        let number = varint::read(&mut self.noise);
        self.or_fail(number)
    }

    #[inline(always)]
    pub fn small_noise(&mut self) -> u64 {
        let number = varint::read_small(&mut self.noise);
        self.or_fail(number)
    }

    #[inline(always)]
    pub fn raw<const N: usize>(&mut self) -> [u8; N]
    where
        [u8; N]: Default,
    {
        let bytes = self.noise.split_off(..N).and_then(|bytes| bytes.try_into().ok());
        self.or_fail(bytes)
    }

    /// Adds `count` items to a list, or fewer if they make no sense.
    #[inline(always)]
    pub fn extend<T>(&mut self, list: &mut Vec<T>, mut count: u64, mut item: impl FnMut(&mut Self) -> T) {
        while count > 0 && !self.has_failed {
            let some = count.min(ROOM_MAX);
            list.extend((0..some as usize).map(|_| item(self)));
            count -= some;
        }
    }

    #[inline(always)]
    pub fn time(&mut self) -> i64 {
        let difference = match self.noise() {
            code if code >= SLOTS as u64 => code - SLOTS as u64,
            code if code == FAR as u64 => self.noise(),
            slot => return self.recent.times[slot as usize],
        };
        let time = self.recent.latest.wrapping_add(unzigzag(difference));
        (self.recent.latest, self.recent.times[slot_of_time(time)]) = (time, time);
        time
    }

    #[inline(always)]
    pub fn number(&mut self) -> f64 {
        let code = self.values.split_off_first().copied();
        match self.or_fail(code) {
            whole @ ..NEW_NUMBER => whole.into(),
            NEW_NUMBER => {
                let bits = u64::from_le_bytes(self.raw());
                self.recent.numbers[slot_of_number(bits)] = bits;
                f64::from_bits(bits)
            }
            code => f64::from_bits(self.recent.numbers[usize::from(code - NEW_NUMBER - 1)]),
        }
    }
}
