//! Work that is done in a process of its own, so that the peak of memory is its alone.

use std::process::{Command, Stdio};
use std::time::Duration;

use genius_loci::{Detail, Simulation};
use serde::{Deserialize, Serialize};

use crate::measure::{medians, refuse};
use crate::ours::{DAY, HOUR, Land, load, nanos_to_advance, start};
use crate::tree::Bonsai;
use crate::utility::BigBrain;
use crate::villager::Peer;

pub const FLAG: &str = "--child";
/// A day is run in this many slices, and the small world is timed between them.
const SLICES: u32 = 6;
pub const FEW_VILLAGERS: u32 = 1000;

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub enum Job {
    /// A world's first day, on one thread and with every actor simulated.
    Day {
        land: Land,
        villages: u32,
    },
    /// The valley with dormancy on, and one village watched.
    Dormant {
        villages: u32,
        span: Duration,
    },
    BigBrain {
        villagers: u32,
    },
    Bonsai {
        villagers: u32,
    },
}

#[derive(Debug, Default, Deserialize, Serialize)]
pub struct Findings {
    pub actors: u64,
    /// For us, that of the whole process. For a peer, what its villagers added to it.
    pub peak_bytes: u64,
    pub nanos: f64,
    /// The same day among about `FEW_VILLAGERS`, for each of them.
    pub nanos_each_among_few: f64,
}

impl Findings {
    pub fn bytes_each(&self) -> f64 {
        self.peak_bytes as f64 / self.actors as f64
    }
}

impl Job {
    /// The error says how the process ended, as when it was killed for want of memory.
    pub fn spawn(self) -> Result<Findings, String> {
        let mut child = Command::new(std::env::current_exe().expect("this program has a path"));
        child.args([FLAG, &serde_json::to_string(&self).expect("a job is plain data")]).stderr(Stdio::inherit());
        let output = child.output().map_err(|error| error.to_string())?;
        serde_json::from_slice(&output.stdout).map_err(|_| output.status.to_string())
    }

    /// The child's whole life.
    pub fn serve(job: &str) {
        let findings = match serde_json::from_str(job).unwrap_or_else(|error| refuse(error)) {
            Self::Day { land, villages } => day(land, villages),
            Self::Dormant { villages, span } => dormant(villages, span),
            Self::BigBrain { villagers } => peer::<BigBrain>(villagers),
            Self::Bonsai { villagers } => peer::<Bonsai>(villagers),
        };
        println!("{}", serde_json::to_string(&findings).expect("findings are plain data"));
    }
}

fn day(land: Land, villages: u32) -> Findings {
    let few = land.of(land.villages_for(FEW_VILLAGERS));
    let mut day_among_few = || {
        let mut simulation = start(&few, Detail::Abstract, 1);
        (0..SLICES).map(|_| nanos_to_advance(&mut simulation, DAY / SLICES)).sum()
    };
    // Route tables are built once for a world, which would weigh on the small one alone.
    day_among_few();
    let world = land.of(villages);
    let (mut simulation, mut nanos) = (start(&world, Detail::Abstract, 1), 0.0);
    let mut slice = || {
        let took = nanos_to_advance(&mut simulation, DAY / SLICES);
        nanos += took;
        took
    };
    let [among_few, _] = medians(SLICES as usize, [&mut day_among_few, &mut slice]);
    let (peak_bytes, summary) = (peak_bytes(), simulation.summary());
    assert_eq!((summary.time, summary.dormant, summary.actors), (DAY, 0, world.counts().actors));
    let nanos_each_among_few = among_few / few.counts().actors as f64;
    Findings { actors: summary.actors as u64, peak_bytes, nanos, nanos_each_among_few }
}

fn dormant(villages: u32, span: Duration) -> Findings {
    let world = load(Land::Valley.source(villages).set("membrane.dormancy=true"));
    let mut simulation = Simulation::new(&world, 1);
    simulation.observe("village-1").expect("the valley has a first village");
    let nanos = nanos_to_advance(&mut simulation, span);
    let (peak_bytes, summary) = (peak_bytes(), simulation.summary());
    assert!(summary.dormant > villages as usize / 2 && summary.dormant < villages as usize, "{}", summary.dormant);
    Findings { actors: world.counts().actors as u64, peak_bytes, nanos, ..Findings::default() }
}

fn peer<P: Peer>(villagers: u32) -> Findings {
    let before = peak_bytes();
    let mut village = P::new(villagers);
    village.advance(HOUR);
    assert!(village.finished().iter().sum::<u64>() > u64::from(villagers) / 2, "the peer's villagers are idle");
    Findings { actors: villagers.into(), peak_bytes: peak_bytes() - before, ..Findings::default() }
}

fn peak_bytes() -> u64 {
    kernel_figure("/proc/self/status", "VmHWM:")
}

pub fn available_bytes() -> u64 {
    kernel_figure("/proc/meminfo", "MemAvailable:")
}

fn kernel_figure(file: &str, label: &str) -> u64 {
    let text = std::fs::read_to_string(file).unwrap_or_default();
    let kibibytes =
        text.lines().find_map(|line| line.strip_prefix(label)?.split_whitespace().next()?.parse::<u64>().ok());
    kibibytes.unwrap_or_else(|| refuse(format!("the rows on memory need Linux's {file}"))) * 1024
}
