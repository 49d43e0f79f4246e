#![doc = include_str!("../README.md")]
#![warn(missing_docs)]

mod audit;
mod bake;
#[cfg(feature = "_batch")]
#[doc(hidden)]
pub mod batch;
mod command;
mod costs;
mod error;
mod event;
mod files;
mod filter;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod inspector;
mod migration;
mod names;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod outputs;
mod place;
mod plot;
mod protected;
mod query;
mod recall;
mod runner;
mod script;
mod simulation;
mod specialist;
mod state;
mod summary;
mod thing;
mod threads;
mod why;
mod world;

pub use audit::{Audit, AuditPlan, Finding, Measure, Mode, Uncertain};
pub use command::Command;
pub use costs::{Cost, Costing, Costs};
pub use error::{Error, Mistake};
pub use event::{Attempt, Cancellation, Event, EventKind, Lesson, Outcome};
pub use filter::{Filter, Subscription};
pub use loci_engine::interest::Topic;
pub use loci_engine::snapshot::Amended;
pub use loci_rules::extension::{Alternative, Glimpse, Motivation, Primitive, Sensor};
pub use loci_rules::specialist::{Member, Orders, Specialist};
pub use migration::{Amendment, Migration};
pub use names::{Id, Ref};
pub use place::{Place, Position};
pub use plot::{PlotEvent, PlotState, TransitionState};
pub use query::Query;
pub use recall::{Episode, Experience, Fact, LastSeen, Meeting, Recall, Recollection, Routine};
pub use runner::{Notice, Pending, Runner};
pub use script::{Script, format_duration, parse_duration};
pub use simulation::{Detail, Progress, Simulation};
pub use state::{Action, AreaState, Prop, RoleHeld, State, ThingState};
pub use summary::{ActivityCounts, GoodCounts, Stall, Summary};
pub use thing::{Intent, Offer, Thing};
pub use why::{Belief, Explanation, GoalStanding, GraphNode, ScoredAlternative};
pub use world::{Source, World, WorldCounts};

#[cfg(doctest)]
#[doc = include_str!("../docs/roles.md")]
struct RolesManual;

#[cfg(doctest)]
#[doc = include_str!("../docs/embedding.md")]
struct EmbeddingGuide;
