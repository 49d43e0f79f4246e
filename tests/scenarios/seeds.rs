//! What the tests that go by seeds share: their dice, the choice of seeds, and how to replay one that fails.

use std::ops::{Range, RangeInclusive};
use std::panic::{AssertUnwindSafe, catch_unwind};

pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }

    pub fn within(&mut self, range: RangeInclusive<usize>) -> usize {
        range.start() + self.below(range.end() + 1 - range.start())
    }

    pub fn one_in(&mut self, chances: usize) -> bool {
        self.below(chances) == 0
    }

    pub fn one_of<T: Clone>(&mut self, all: &[T]) -> T {
        all[self.below(all.len())].clone()
    }

    pub fn pick<T: Clone>(&mut self, all: &[T]) -> Option<T> {
        (!all.is_empty()).then(|| self.one_of(all))
    }
}

/// The environment variable that chooses a test's seeds, as `100..300` or as a count.
pub struct Seeds(pub &'static str);

impl Seeds {
    pub fn or(&self, usual: Range<u64>) -> Range<u64> {
        let Ok(range) = std::env::var(self.0) else { return usual };
        let (first, end) = range.split_once("..").unwrap_or(("0", &range));
        first.parse().unwrap()..end.parse().unwrap()
    }

    /// Tries every seed, and says how to replay those that fail. `settings` are other variables that this takes.
    pub fn try_each(&self, usual: Range<u64>, settings: &str, trial: impl Fn(u64)) {
        let test = std::thread::current().name().unwrap_or_default().to_owned();
        let failed = self.or(usual).filter(|&seed| catch_unwind(AssertUnwindSafe(|| trial(seed))).is_err());
        let replay = |seed| format!("{settings}{}={seed}..{} cargo test --test scenarios {test}", self.0, seed + 1);
        let replays: Vec<_> = failed.map(replay).collect();
        assert!(replays.is_empty(), "to replay what failed:\n{}", replays.join("\n"));
    }
}
