#![doc = include_str!("../README.md")]
#![warn(missing_docs)]

mod error;
mod event;
mod script;
mod simulation;
mod state;
mod summary;
mod world;

pub use error::{Error, Mistake};
pub use event::{Attempt, Event, EventKind, Outcome};
pub use script::{Script, format_duration, parse_duration};
pub use simulation::{Detail, Simulation};
pub use state::{AreaState, Prop, State, ThingState};
pub use summary::{ActivityCounts, GoodCounts, Stall, Summary};
pub use world::{Source, World, WorldCounts};
