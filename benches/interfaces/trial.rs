//! What `run.py` asks of an interface, and how a feature is timed. Each other language has the same in its own file.

use std::hint::black_box;
use std::time::Duration;

use genius_loci::Simulation;
use rustix::time::{ClockId, clock_gettime};

pub const HOUR: Duration = Duration::from_secs(3600);
pub const FRAME: Duration = Duration::from_millis(500);
pub const FRAMES: u32 = 600;
const ROUNDS: usize = 3;
const ROUND_SECONDS: f64 = 0.05;

/// The arguments, in their order.
#[allow(dead_code, reason = "Bevy needs only some")]
pub struct Trial {
    pub world: String,
    pub size: String,
    pub patch: String,
    pub snapshot: Vec<u8>,
    pub area: String,
    pub actor: String,
    pub good: String,
}

impl Trial {
    pub fn from_arguments() -> Self {
        let arguments: Vec<String> = std::env::args().skip(1).collect();
        let [world, size, patch, snapshot, area, actor, good] = arguments.try_into().expect("run.py gives these");
        Self { world, size, patch, snapshot: std::fs::read(snapshot).unwrap(), area, actor, good }
    }

    pub fn resume(&self) -> Simulation {
        let mut simulation = Simulation::from_bytes(&self.snapshot).unwrap();
        simulation.set_threads(1).unwrap();
        simulation
    }

    pub fn effect(&self) -> String {
        format!("make 1 {} in {}", self.good, self.actor)
    }
}

fn cpu_seconds() -> f64 {
    let time = clock_gettime(ClockId::ProcessCPUTime);
    time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
}

/// For work that uses its subject up, and is `count` of the feature.
pub fn once<S, T>(feature: &str, count: u32, subject: impl Fn() -> S, work: impl Fn(&mut S) -> T) {
    for _ in 0..ROUNDS {
        let (mut subject, began) = (subject(), cpu_seconds());
        let _made = black_box(work(&mut subject));
        println!("{feature} {}", (cpu_seconds() - began) / f64::from(count));
    }
}

/// For work that can be repeated.
#[allow(dead_code, reason = "Bevy has none of its own")]
pub fn often<T>(feature: &str, mut work: impl FnMut() -> T) {
    let (mut count, mut rounds) = (1_u32, 0);
    while rounds < ROUNDS {
        let began = cpu_seconds();
        (0..count).for_each(|_| drop(black_box(work())));
        match cpu_seconds() - began {
            ..ROUND_SECONDS => count *= 4,
            took => {
                println!("{feature} {}", took / f64::from(count));
                rounds += 1;
            }
        }
    }
}
