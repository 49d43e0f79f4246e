//! Chance without state. A draw is a hash of what it is for, so nothing can consume another's dice or re-roll them.

use xxhash_rust::xxh3::xxh3_64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Dice(pub u64);

impl Dice {
    /// Dice that depend on a name alone, and so survive the renumbering that new content brings.
    pub fn named(name: &str) -> Self {
        Self(xxh3_64(name.as_bytes()))
    }

    /// Independent dice for one case among many. The mixer is SplitMix64's (Steele, Lea and Flood).
    #[inline]
    #[must_use]
    pub fn with(self, case: u64) -> Self {
        let mut bits = self.0.rotate_left(23).wrapping_add(case).wrapping_add(0x9e37_79b9_7f4a_7c15);
        for (shift, factor) in [(30, 0xbf58_476d_1ce4_e5b9), (27, 0x94d0_49bb_1331_11eb)] {
            bits = (bits ^ bits >> shift).wrapping_mul(factor);
        }
        Self(bits ^ bits >> 31)
    }

    /// A whole number in `0..limit`.
    #[inline]
    pub fn below(self, limit: u64) -> u64 {
        ((u128::from(self.0) * u128::from(limit)) >> 64) as u64
    }

    /// A number in `0.0..1.0`.
    pub fn fraction(self) -> f64 {
        (self.0 >> 11) as f64 / (1u64 << 53) as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbouring_cases_fall_evenly() {
        let mut faces = [0; 6];
        for round in 0..60_000 {
            faces[Dice(1).with(round / 100).with(round % 100).below(6) as usize] += 1;
        }
        assert!(faces.iter().all(|count| (9_600..10_400).contains(count)), "{faces:?}");
    }
}
