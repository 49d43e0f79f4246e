#![doc = include_str!("../README.md")]
#![warn(missing_docs)]

mod audit;
mod bake;
mod error;
mod event;
mod script;
mod simulation;
mod specialist;
mod state;
mod summary;
mod why;
mod world;

pub use audit::{Audit, Finding, Measure, Mode};
pub use error::{Error, Mistake};
pub use event::{Attempt, Event, EventKind, Lesson, Outcome};
pub use loci_rules::extension::{Alternative, Glimpse, Motivation, Primitive, Sensor};
pub use loci_rules::specialist::{Member, Orders, Specialist};
pub use script::{Script, format_duration, parse_duration};
pub use simulation::{Detail, Simulation};
pub use state::{Action, AreaState, Prop, RoleHeld, State, ThingState};
pub use summary::{ActivityCounts, GoodCounts, Stall, Summary};
pub use why::{Belief, Explanation, GoalStanding, GraphNode, ScoredAlternative};
pub use world::{Source, World, WorldCounts};

#[cfg(doctest)]
#[doc = include_str!("../docs/roles.md")]
struct RolesManual;
