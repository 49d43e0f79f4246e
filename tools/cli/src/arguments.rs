//! The command line's grammar. Scripts rely on these spellings: add to them, and rename nothing.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand, ValueEnum};
use loci_api::{AuditPlan, Detail, Mode, parse_duration};
use loci_batch::{Part, Seeds, Track, Vary};

/// A level-of-detail world simulator.
#[derive(Debug, Parser)]
#[command(name = "loci", version, after_help = "To begin: loci run valley --for 7d --observe village-1/pub")]
pub struct Loci {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Simulate a world from its start
    Run {
        #[command(flatten)]
        world: WorldArguments,
        /// Decides all that is left to chance
        #[arg(long, default_value_t = 1)]
        seed: u64,
        #[command(flatten)]
        flags: RunFlags,
    },
    /// Go on from a snapshot, with its detail and observers unless told otherwise
    Resume {
        /// A file written by --save
        snapshot: PathBuf,
        /// Go on in this patched world instead of the snapshot's own
        #[arg(long, value_name = "PATCHED-WORLD")]
        world: Option<PathBuf>,
        /// Override a key of the patched world; may repeat
        #[arg(long, value_name = "KEY=VALUE", value_parser = setting, requires = "world")]
        set: Vec<String>,
        #[command(flatten)]
        flags: RunFlags,
    },
    /// Report all of a world's mistakes, without running it
    Check {
        #[command(flatten)]
        world: WorldArguments,
        /// Also report what this world would change in a snapshot of an earlier version of it
        #[arg(long, value_name = "SNAPSHOT")]
        against: Option<PathBuf>,
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Print the state in a snapshot
    Show(ShowFlags),
    /// Tell how two snapshots differ
    Diff(DiffFlags),
    /// Explain what an actor in a snapshot is doing, and why
    Why {
        /// A file written by --save
        snapshot: PathBuf,
        /// The actor's name, such as village-1/anna
        actor: String,
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Ask an actor in a snapshot what it remembers
    Recall(RecallFlags),
    /// Tell the story of a snapshot's world, or of one area or thing, from what its people remember
    History {
        /// A file written by --save
        snapshot: PathBuf,
        /// An area or a thing, such as village-1/anna
        id: Option<String>,
        /// Only the notable events of this name; it can be given several times
        #[arg(long, value_name = "EVENT")]
        only: Vec<String>,
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Open the inspector in a browser, on a world or a snapshot
    View(ViewFlags),
    /// Measure how far life off-screen strays from life in full detail
    Audit {
        #[command(flatten)]
        world: WorldArguments,
        #[command(flatten)]
        flags: AuditFlags,
    },
    /// Measure each settlement's daily flows, for it to follow while dormant
    Bake {
        #[command(flatten)]
        world: WorldArguments,
        /// Write the bake here instead of beside the world
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
    },
    /// Run a world over many seeds and settings, into a folder of snapshots, CSV files and a report
    Batch(BatchFlags),
    /// Measure a world's throughput, frames, memory and gain from threads
    Bench(BenchFlags),
    /// Write a small world to start from
    New {
        /// The folder to write world.toml and its schema in
        dir: PathBuf,
    },
    /// Print the JSON Schema of a world's files, for editors
    Schema,
}

#[derive(Debug, Args)]
pub struct WorldArguments {
    /// A file, a folder, or a built-in world such as `valley`
    pub world: PathBuf,
    /// Override a key of the world with a TOML value, as in area.village.count=16; may repeat
    #[arg(long, value_name = "KEY=VALUE", value_parser = setting)]
    pub set: Vec<String>,
}

#[derive(Debug, Args)]
pub struct RunFlags {
    /// How much world time to simulate, as in 30s, 1h30m or 7d
    #[arg(long = "for", value_name = "DURATION", default_value = "1d", value_parser = parse_duration)]
    pub span: Duration,
    /// How much to simulate tile by tile [default: auto]
    #[arg(long, value_enum)]
    pub detail: Option<DetailFlag>,
    /// Watch this area from the start; may repeat
    #[arg(long, value_name = "AREA")]
    pub observe: Vec<String>,
    /// A file of timed commands
    #[arg(long, value_name = "FILE")]
    pub script: Option<PathBuf>,
    /// [default: all cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// Advance in slices of this much world time, as a game would, and time them
    #[arg(long, value_name = "DURATION", value_parser = slice)]
    pub step: Option<Duration>,
    /// With --step and no --events, how far the unwatched settlements may trail
    #[arg(long, value_name = "DURATION", default_value = "30m", value_parser = parse_duration, requires = "step")]
    pub trail: Duration,
    /// Write a snapshot at the end
    #[arg(long, value_name = "FILE")]
    pub save: Option<PathBuf>,
    /// Write the event log, as JSON Lines
    #[arg(long, value_name = "FILE")]
    pub events: Option<PathBuf>,
    /// Add to the event log all that any actor learns
    #[arg(long, requires = "events")]
    pub learning: bool,
    /// Time each activity, goal, specialist and settlement, and list the dearest
    #[arg(long)]
    pub profile: bool,
    /// Print the summary as one JSON object
    #[arg(long)]
    pub json: bool,
}

#[derive(Debug, Args)]
#[command(mut_arg("world", |world| world.value_name("WORLD|SNAPSHOT").help("A file, a folder, a built-in world or a snapshot")))]
pub struct ViewFlags {
    #[command(flatten)]
    pub world: WorldArguments,
    /// Decides all that is left to chance [default: 1]
    #[arg(long)]
    pub seed: Option<u64>,
    /// 0 is any that is free [default: 7140, or any if that is taken]
    #[arg(long, value_name = "N")]
    pub port: Option<u16>,
    /// Listen on this address or name, and not only on loopback. There is no password
    #[arg(long, value_name = "ADDRESS")]
    pub host: Option<String>,
    /// Only print the address
    #[arg(long)]
    pub no_open: bool,
}

#[derive(Debug, Args)]
pub struct RecallFlags {
    /// A file written by --save
    pub snapshot: PathBuf,
    /// The actor's name, such as village-1/anna
    pub actor: String,
    /// Only one day: today, yesterday, or its number
    #[arg(long, value_parser = day)]
    pub day: Option<Day>,
    /// Only one time of day, as in 22:00; without --day, the latest such
    #[arg(long, value_name = "TIME", value_parser = time_of_day)]
    pub at: Option<Duration>,
    /// Only what took place in this area
    #[arg(long = "in", value_name = "AREA")]
    pub area: Option<String>,
    /// Only what an actor or a thing had a part in, and where it was last seen
    #[arg(long, value_name = "THING")]
    pub about: Option<String>,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
}

#[derive(Debug, Args)]
pub struct AuditFlags {
    /// How much world time each run covers
    #[arg(long = "for", value_name = "DURATION", default_value = "7d", value_parser = slice)]
    pub span: Duration,
    /// Which seeds to run in each mode, as in 11-18 or 3,7,20-29; a lone 8 is 1-8
    #[arg(long, default_value = "8", value_parser = audit_seeds)]
    pub seeds: Seeds,
    /// Audit only this mode: atomic, default, flickered or dormant; may repeat
    #[arg(long, value_parser = audit_mode)]
    pub mode: Vec<Mode>,
    /// A file of timed commands, for every run
    #[arg(long, value_name = "FILE")]
    pub script: Option<PathBuf>,
    /// Exit with 1 if a whole confidence interval strays by more than this share
    #[arg(long, value_name = "SHARE", default_value_t = 0.05, value_parser = share)]
    pub tolerance: f64,
    /// Write a self-contained page with charts
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
}

#[derive(Debug, Args)]
pub struct BenchFlags {
    /// A file, a folder, or a built-in world
    #[arg(default_value = "valley")]
    pub world: PathBuf,
    /// Override a key of the world with a TOML value, as in area.village.count=16; may repeat
    #[arg(long, value_name = "KEY=VALUE", value_parser = setting)]
    pub set: Vec<String>,
    /// Decides all that is left to chance
    #[arg(long, default_value_t = 1)]
    pub seed: u64,
    /// How much world time each run covers
    #[arg(long = "for", value_name = "DURATION", default_value = "1d", value_parser = slice)]
    pub span: Duration,
    /// How much to simulate tile by tile [default: auto]
    #[arg(long, value_enum)]
    pub detail: Option<DetailFlag>,
    /// Watch this area from the start; may repeat
    #[arg(long, value_name = "AREA")]
    pub observe: Vec<String>,
    /// The most threads to try, after 1, 2, 4 and so on [default: all cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// The world time of one frame
    #[arg(long, value_name = "DURATION", default_value = "500ms", value_parser = slice)]
    pub step: Duration,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
}

#[derive(Debug, Args)]
pub struct ShowFlags {
    /// A file written by --save
    pub snapshot: PathBuf,
    /// Only this area or thing, and what is in it
    pub id: Option<String>,
    /// Only things of this kind, or of one that descends from it
    #[arg(long)]
    pub kind: Option<String>,
    /// Only actors
    #[arg(long)]
    pub actors: bool,
    /// Only actors that are in the middle of this activity
    #[arg(long, value_name = "ACTIVITY")]
    pub doing: Option<String>,
    /// Only things for which this holds, as in 'self.hunger > 50'
    #[arg(long = "where", value_name = "CONDITION", allow_hyphen_values = true)]
    pub condition: Option<String>,
    /// Print CSV, with a row for each thing and area
    #[arg(long, conflicts_with = "json")]
    pub csv: bool,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
}

#[derive(Debug, Args)]
pub struct DiffFlags {
    /// A snapshot
    pub a: PathBuf,
    /// Another
    pub b: PathBuf,
    /// Only this area or thing, and what is in it; for an actor, its plan and beliefs too
    pub id: Option<String>,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
}

#[derive(Debug, Args)]
#[command(after_help = "If it is stopped or killed, the same command finishes what is missing.")]
pub struct BatchFlags {
    #[command(flatten)]
    pub world: WorldArguments,
    /// Which seeds, as in 1-100 or 3,7,20-29; a lone number is that one seed
    #[arg(long)]
    pub seeds: Seeds,
    /// Try each of these values, or of a range such as 1..8; may repeat, for every combination
    #[arg(long, value_name = "KEY=V1,V2")]
    pub vary: Vec<Vary>,
    /// The folder for the results
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// How much world time each run covers
    #[arg(long = "for", value_name = "DURATION", default_value = "1d", value_parser = slice)]
    pub span: Duration,
    /// The world time between snapshots; there is always one at the end
    #[arg(long, value_name = "DURATION", default_value = "1d", value_parser = slice)]
    pub every: Duration,
    /// The world time between the rows of a time series [default: as --every]
    #[arg(long, value_name = "DURATION", value_parser = slice)]
    pub sample: Option<Duration>,
    /// Keep only the time series
    #[arg(long)]
    pub no_snapshots: bool,
    /// Add an expression to the time series, as in 'hungry=count(person p where p.hunger > 80)'; may repeat
    #[arg(long, value_name = "[NAME=]EXPRESSION")]
    pub track: Vec<Track>,
    /// How much to simulate tile by tile [default: auto]
    #[arg(long, value_enum)]
    pub detail: Option<DetailFlag>,
    /// Watch this area from the start; may repeat
    #[arg(long, value_name = "AREA")]
    pub observe: Vec<String>,
    /// A file of timed commands, for every run
    #[arg(long, value_name = "FILE")]
    pub script: Option<PathBuf>,
    /// Do only this share of the runs, as in 3/16; the other parts may be at work in the same folder
    #[arg(long, value_name = "I/N")]
    pub part: Option<Part>,
    /// [default: all cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum DetailFlag {
    /// Follow the observers
    Auto,
    /// Everything
    Full,
    /// Nothing: every activity is atomic
    Abstract,
}

impl From<DetailFlag> for Detail {
    fn from(flag: DetailFlag) -> Self {
        match flag {
            DetailFlag::Auto => Self::Auto,
            DetailFlag::Full => Self::Full,
            DetailFlag::Abstract => Self::Abstract,
        }
    }
}

fn setting(text: &str) -> Result<String, &'static str> {
    let complete = text.split_once('=').is_some_and(|(key, value)| !key.trim().is_empty() && !value.trim().is_empty());
    complete.then(|| text.into()).ok_or("expected KEY=VALUE, as in membrane.keep=0")
}

#[derive(Clone, Copy, Debug)]
pub enum Day {
    Ago(u32),
    /// Counted from 0.
    Numbered(u32),
}

fn day(text: &str) -> Result<Day, &'static str> {
    match text {
        "today" => Ok(Day::Ago(0)),
        "yesterday" => Ok(Day::Ago(1)),
        _ => text
            .parse::<u32>()
            .ok()
            .and_then(|day| day.checked_sub(1))
            .map(Day::Numbered)
            .ok_or("expected `today`, `yesterday` or a number from 1"),
    }
}

fn time_of_day(text: &str) -> Result<Duration, &'static str> {
    match text.split_once(':').map(|(hour, minute)| (hour.parse::<u64>(), minute.parse::<u64>())) {
        Some((Ok(hour @ 0..24), Ok(minute @ 0..60))) => Ok(Duration::from_secs(hour * 3600 + minute * 60)),
        _ => Err("expected a time of day, such as 22:00"),
    }
}

fn audit_seeds(text: &str) -> Result<Seeds, String> {
    let seeds: Seeds = text.parse::<u64>().map_or(text.into(), |count| format!("1-{}", count.max(1))).parse()?;
    let ([least, most], count) = ([AuditPlan::SEEDS_MIN, AuditPlan::SEEDS_MAX].map(|end| end as u64), seeds.count());
    let is_allowed = (least..=most).contains(&count);
    is_allowed.then_some(seeds).ok_or(format!("expected from {least} to {most} seeds, as in 8 or 11-18"))
}

fn audit_mode(text: &str) -> Result<Mode, &'static str> {
    let mut modes = [Mode::Atomic, Mode::Default, Mode::Flickered, Mode::Dormant].into_iter();
    modes.find(|mode| mode.to_string() == text).ok_or("expected atomic, default, flickered or dormant")
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|share: &f64| share.is_finite() && *share >= 0.0).ok_or("expected a share such as 0.05")
}

fn slice(text: &str) -> Result<Duration, String> {
    let span = parse_duration(text).map_err(|error| error.to_string())?;
    if span.is_zero() { Err("it must be at least 1ms".into()) } else { Ok(span) }
}
