//! Minds: beliefs, the planner and its graph, motivations, and the genius that chooses among an actor's goals.
//!
//! Internal to `genius-loci`. A genius changes only its own mind. It answers with an [`Intent`], and does not know
//! at what level of detail that is carried out.

mod activities;
pub mod beliefs;
mod goals;
pub mod graph;
mod mind;
pub mod planner;
mod thought;

pub use beliefs::memory::{Learned, Memory};
pub use beliefs::stopwatch;
pub use beliefs::view::{Race, Surroundings, View};
pub use goals::GoalState;
pub use goals::means::Means;
pub use mind::messages::{CompanyNews, Message};
pub use mind::status::{BlockedGoal, Status, Turnout};
pub use mind::{Mind, Scratch, explain};
pub use planner::motivation;
pub use planner::plan::{self, Act, Look, Op};
pub use thought::{Cue, Intent, Membership, Report, Request, Why};
