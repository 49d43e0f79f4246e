//! The floor: a hard-coded event loop of villagers with eight needs, and no rules, places or neighbours.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hint::black_box;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use tempfile::TempDir;

use crate::measure::{medians, refuse, time};
use crate::villager::{Dice, NEEDS};

const VILLAGES: u32 = 100;
const VILLAGERS: u32 = 100;
const DAYS: u32 = 10;

pub enum Floor {
    Own,
    /// A folder with a program that prints the nanoseconds of one event.
    Other(TempDir),
}

impl Floor {
    /// Builds a floor from one Rust file, and says how it compares with ours.
    pub fn compile(source: &Path) -> Self {
        let folder = tempfile::tempdir().expect("there is a temporary folder");
        let mut rustc = Command::new("rustc");
        rustc.args(["--edition", "2021", "-O", "-o"]).arg(folder.path().join("floor")).arg(source);
        if !rustc.status().is_ok_and(|status| status.success()) {
            refuse(format!("cannot compile the floor {}", source.display()));
        }
        let other = Self::Other(folder);
        let [theirs, own] = medians(9, [&mut || other.event_nanos(), &mut || Self::Own.event_nanos()]).map(time);
        eprintln!("An event costs {theirs} on the floor that was given, and {own} on the built-in one.");
        other
    }

    /// Measures one event now.
    pub fn event_nanos(&self) -> f64 {
        let Self::Other(folder) = self else { return own_event_nanos() };
        let output = Command::new(folder.path().join("floor")).output().expect("the floor runs");
        let nanos = String::from_utf8_lossy(&output.stdout).trim().parse().ok().filter(|&nanos: &f64| nanos > 0.0);
        nanos.unwrap_or_else(|| refuse("a floor must print one number, the nanoseconds of an event"))
    }
}

struct Villager {
    levels: [f32; NEEDS],
    per_second: [f32; NEEDS],
    weights: [f32; NEEDS],
    dice: Dice,
    woke_at: u32,
}

impl Villager {
    fn new(mut dice: Dice) -> Self {
        let mut draw = |low: f32, high: f32| std::array::from_fn(|_| low + (high - low) * dice.share());
        let (levels, per_second, weights) = (draw(0.0, 1.0), draw(2.5e-5, 7.5e-5), draw(0.5, 1.5));
        Self { levels, per_second, weights, dice, woke_at: 0 }
    }

    /// Sees to the most urgent need, and returns how many seconds that takes.
    fn wake(&mut self, now: u32) -> u32 {
        let slept = (now - std::mem::replace(&mut self.woke_at, now)) as f32;
        self.levels = std::array::from_fn(|need| (self.levels[need] + self.per_second[need] * slept).min(1.0));
        // A float's last bits give way to the need's number, so that one integer maximum finds it without a branch.
        let ranked = |need: usize| {
            let urgency = self.levels[need] * self.levels[need] * self.weights[need];
            urgency.to_bits() / NEEDS as u32 * NEEDS as u32 + need as u32
        };
        let most_urgent = (0..NEEDS).map(ranked).fold(0, u32::max) as usize % NEEDS;
        self.levels[most_urgent] = 0.0;
        self.dice.activity_seconds()
    }
}

/// A second and a villager in one word, which compares faster than a pair.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Alarm(u64);

impl Alarm {
    fn new(second: u32, villager: u32) -> Self {
        Self(u64::from(second) << u32::BITS | u64::from(villager))
    }

    fn parts(self) -> (u32, u32) {
        ((self.0 >> u32::BITS) as u32, self.0 as u32)
    }
}

fn own_event_nanos() -> f64 {
    let village = |village: u32| {
        let dice = |villager: u32| Dice::of(village * VILLAGERS + villager);
        let first_alarm = |villager| Reverse(Alarm::new(dice(villager).activity_seconds() / 2, villager));
        ((0..VILLAGERS).map(dice).map(Villager::new).collect(), (0..VILLAGERS).map(first_alarm).collect())
    };
    let mut villages: Vec<(Vec<Villager>, BinaryHeap<Reverse<Alarm>>)> = (0..VILLAGES).map(village).collect();
    let (started, mut events) = (Instant::now(), 0_u32);
    for end in (1..=DAYS * 24).map(|hour| hour * 3600) {
        for (villagers, alarms) in &mut villages {
            loop {
                let mut first = alarms.peek_mut().expect("every villager has an alarm");
                let (now, villager) = first.0.parts();
                if now >= end {
                    break;
                }
                first.0 = Alarm::new(now + villagers[villager as usize].wake(now), villager);
                events += 1;
            }
        }
    }
    black_box(&villages);
    started.elapsed().as_nanos() as f64 / f64::from(events)
}
