//! From records to lanes.

use loci_rules::varint::{self, zigzag};

use super::recent::{FAR, NEW_NUMBER, Recent, SLOTS, slot_of_number, slot_of_time};

pub trait Encode {
    fn encode(&self, out: &mut Encoder);
}

pub struct Encoder {
    /// The shard that is being written.
    pub home: u32,
    forms: Vec<u8>,
    values: Vec<u8>,
    noise: Vec<u8>,
    recent: Recent,
}

impl Encoder {
    /// `room` is how many bytes to expect in each lane.
    pub(crate) fn new(room: usize) -> Self {
        let [forms, values, noise] = [room; 3].map(Vec::with_capacity);
        Self { home: 0, forms, values, noise, recent: Recent::new() }
    }

    pub(crate) fn lanes(&self) -> [&[u8]; 3] {
        [&self.forms, &self.values, &self.noise]
    }

    /// As if it had written nothing yet.
    pub(crate) fn start_afresh(&mut self) {
        [&mut self.forms, &mut self.values, &mut self.noise].into_iter().for_each(Vec::clear);
        self.recent = Recent::new();
    }

    #[inline(always)]
    pub fn byte(&mut self, byte: u8) {
        self.forms.push(byte);
    }

    #[inline(always)]
    pub fn form(&mut self, number: u64) {
        varint::write_small(&mut self.forms, number);
    }

    #[inline(always)]
    pub fn value(&mut self, number: u64) {
        varint::write(&mut self.values, number);
    }

    #[inline(always)]
    pub fn noise(&mut self, number: u64) {
        varint::write(&mut self.noise, number);
    }

    #[inline(always)]
    pub fn small_noise(&mut self, number: u64) {
        varint::write_small(&mut self.noise, number);
    }

    #[inline(always)]
    pub fn raw<const N: usize>(&mut self, bytes: [u8; N]) {
        self.noise.extend_from_slice(&bytes);
    }

    #[inline]
    pub fn time(&mut self, time: i64) {
        let slot = slot_of_time(time);
        if std::mem::replace(&mut self.recent.times[slot], time) == time {
            return self.small_noise(slot as u64);
        }
        let difference = zigzag(time.wrapping_sub(std::mem::replace(&mut self.recent.latest, time)));
        match difference.checked_add(SLOTS as u64) {
            Some(code) => self.noise(code),
            None => [FAR as u64, difference].into_iter().for_each(|number| self.noise(number)),
        }
    }

    #[inline]
    pub fn number(&mut self, number: f64) {
        let (whole, bits) = (number as u8, number.to_bits());
        if whole < NEW_NUMBER && f64::from(whole).to_bits() == bits {
            return self.values.push(whole);
        }
        let slot = slot_of_number(bits);
        if std::mem::replace(&mut self.recent.numbers[slot], bits) == bits {
            return self.values.push(NEW_NUMBER + 1 + slot as u8);
        }
        self.values.push(NEW_NUMBER);
        self.raw(bits.to_le_bytes());
    }
}
