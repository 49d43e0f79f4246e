//! All that a shard knows of what lies outside it.

use loci_lod::Blueprint;
use loci_rules::Time;

use super::bulletin::Bulletin;

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub world: &'a Blueprint,
    pub seed: u64,
    pub bulletin: &'a Bulletin,
    pub now: Time,
}

impl<'a> Context<'a> {
    /// At the world's start, and for work on a shard in which no rule is read.
    pub fn apart(world: &'a Blueprint, seed: u64) -> Self {
        static BLANK: Bulletin = Bulletin::BLANK;
        Self { world, seed, bulletin: &BLANK, now: Time(0) }
    }

    #[inline]
    pub fn at(self, now: Time) -> Self {
        Self { now, ..self }
    }
}
