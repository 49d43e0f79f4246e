//! The villager of the `needs` world in plain Rust, for the peers to drive.

use std::time::Duration;

pub const NEEDS: usize = 8;
/// For each need, as that world has them: the activity that meets it, its growth in percent an hour, and its weight.
pub const RULES: [(&str, f32, f32); NEEDS] = [
    ("eat", 10.0, 1.4),
    ("drink", 12.0, 1.3),
    ("nap", 14.0, 1.2),
    ("wash", 16.0, 1.1),
    ("chat", 18.0, 1.0),
    ("play", 20.0, 0.9),
    ("warm_up", 22.0, 0.8),
    ("pray", 24.0, 0.7),
];
/// What brings any urgency below 1.
const URGENCY_SCALE: f32 = 1.0 / 15_000.0;
/// The peers are ticked once in this much world time.
pub const TICK: Duration = Duration::from_secs(60);

/// How many activities have been finished, by need.
pub type Finished = [u64; NEEDS];

/// A village that is run by a library that must be ticked.
pub trait Peer {
    fn new(villagers: u32) -> Self;
    fn tick(&mut self);
    fn finished(&self) -> Finished;

    fn advance(&mut self, span: Duration) {
        (0..span.as_secs() / TICK.as_secs()).for_each(|_| self.tick());
    }
}

/// SplitMix64.
pub struct Dice(u64);

impl Dice {
    pub fn of(villager: u32) -> Self {
        Self(u64::from(villager))
    }

    fn roll(&mut self) -> u32 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let rounds = [(30, 0xBF58_476D_1CE4_E5B9), (27, 0x94D0_49BB_1331_11EB)];
        let mixed = rounds.iter().fold(self.0, |bits, &(shift, factor)| (bits ^ bits >> shift).wrapping_mul(factor));
        (mixed >> u32::BITS) as u32
    }

    pub fn share(&mut self) -> f32 {
        self.roll() as f32 / u32::MAX as f32
    }

    /// From 1 to 59 minutes.
    pub fn activity_seconds(&mut self) -> u32 {
        60 + ((u64::from(self.roll()) * 58 * 60) >> u32::BITS) as u32
    }
}

pub struct Villager {
    levels: [f32; NEEDS],
    /// The need that is being seen to, and the seconds that are left of that.
    busy: Option<(usize, f32)>,
    dice: Dice,
}

impl Villager {
    pub fn new(number: u32) -> Self {
        let mut dice = Dice::of(number);
        Self { levels: std::array::from_fn(|_| 100.0 * dice.share()), busy: None, dice }
    }

    pub fn drift(&mut self) {
        for (level, (_, per_hour, _)) in self.levels.iter_mut().zip(RULES) {
            *level = (*level + per_hour * (TICK.as_secs_f32() / 3600.0)).min(100.0);
        }
    }

    /// From 0 to 1. The activity in hand has the top score, since ours too is finished once it is begun.
    pub fn score(&self, need: usize) -> f32 {
        let in_hand = self.busy.is_some_and(|(busy_with, _)| busy_with == need);
        if in_hand { 1.0 } else { self.levels[need] * self.levels[need] * RULES[need].2 * URGENCY_SCALE }
    }

    /// Spends time on a need. If that meets it, returns the seconds that were not needed.
    pub fn see_to(&mut self, need: usize, seconds: f32) -> Option<f32> {
        let (_, left) = self.busy.get_or_insert_with(|| (need, self.dice.activity_seconds() as f32));
        *left -= seconds;
        let spare = Some(-*left).filter(|&spare| spare >= 0.0)?;
        (self.levels[need], self.busy) = (0.0, None);
        Some(spare)
    }

    pub fn give_up(&mut self) {
        self.busy = None;
    }
}
