//! The library of Genius Loci. Depend on `genius-loci`, which exports all of this and has the guides.
//!
//! Load a [`World`] from a [`Source`] and start a [`Simulation`]. Then advance it, submit each [`Command`], drain each
//! [`Event`], and read any [`Thing`].

#![warn(missing_docs)]

mod command;
mod described;
mod error;
mod events;
pub mod files;
pub mod inspect;
mod measure;
mod names;
mod pending;
mod place;
mod read;
mod runner;
mod simulation;
mod source;
mod threads;
mod time;
mod viewpoints;
mod world;

pub use command::{Command, Detail, NewValue, Spawn};
pub use error::{Error, Mistake};
pub use events::brief::Brief;
pub use events::event::{Attempt, Cancellation, Event, EventKind, Lesson, Outcome};
pub use events::filter::{Filter, Subscription};
pub use loci_engine::events::interest::Topic;
pub use loci_lod::space::{Handedness, Space, Up};
pub use loci_rules::extension::{Alternative, Glimpse, Motivation, Primitive, Sensor};
pub use loci_rules::specialist::{Member, Orders, Specialist};
pub use loci_save::Amended;
pub use measure::audit::{Audit, AuditPlan, Finding, Measure, Mode, Uncertain};
pub use measure::spread::Spread;
pub use names::{Id, Ref, is_name};
pub use pending::Pending;
pub use place::{Place, Position};
pub use read::instance::PlotInstance;
pub use read::listing::Listing;
pub use read::motion::{Journey, Motion, Waypoint};
pub use read::plot::{PlotEvent, PlotState, TransitionState};
pub use read::query::Query;
pub use read::recall::history::{Annal, History};
pub use read::recall::{Episode, Experience, Fact, LastSeen, Meeting, Recall, Recollection, Routine};
pub use read::state::{Action, AreaState, Prop, RoleHeld, State, ThingState};
pub use read::summary::{ActivityCounts, GoodCounts, Stall, Summary};
pub use read::thing::{Intent, Offer, Thing};
pub use read::value::Value;
pub use read::why::{Belief, Explanation, GoalStanding, GraphNode, ScoredAlternative};
pub use runner::{Notice, Runner};
pub use simulation::costs::{Cost, Costing, Costs};
pub use simulation::migration::{Amendment, Migration};
pub use simulation::script::Script;
pub use simulation::{Progress, Simulation};
pub use source::Source;
pub use time::{format_duration, parse_duration};
pub use viewpoints::{Viewpoint, Viewpoints};
pub use world::{World, WorldCounts, WorldFiles};
