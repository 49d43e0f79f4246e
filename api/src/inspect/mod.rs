//! Looking into a running world, for a debug view, a map or an editor. `loci view` is built on this.
//!
//! Nothing here changes the history, or counts as observing. Nearly all of it reads the simulation in place, so that a
//! picture costs what is in it and not what is in the world.
//!
//! | to show | use |
//! |---|---|
//! | a map | [`Settlement`], [`Floor`], [`Link`], and in the game's space, [`Outline`] |
//! | who is where, and going where | [`Sighting`] |
//! | the tree of areas | [`Area`], [`Search`] |
//! | what a world declares | [`Kind`], [`Vocabulary`] |
//! | the people, goods, roles and rumours of a place | [`Census`], [`GoodFlow`], [`Counters`] |
//! | a table of people | [`Occupation`], [`Sieve`] |
//! | a history, and plots with many instances | [`Rumour`], [`Plot`] |
//! | a mind, beyond [`why`](crate::Simulation::why) | [`GoalFrame`], [`BeliefCheck`] |
//! | where a player may step, and what it may do | [`Move`], [`Choice`] |
//! | a breakpoint | [`Watch`] |

mod area;
mod census;
mod choice;
mod counters;
mod kind;
mod mind;
mod moves;
mod occupation;
mod outline;
mod plot;
mod rumour;
mod search;
mod settlement;
mod sieve;
mod sighting;
mod vocabulary;
mod watch;

pub use area::Area;
pub use census::{Blockage, Census, GoodFlow, Post, Roster};
pub use choice::Choice;
pub use counters::Counters;
pub use kind::{Kind, PropSpec};
pub use mind::{BeliefCheck, GoalFrame};
pub use moves::Move;
pub use occupation::Occupation;
pub use outline::Outline;
pub use plot::{Plot, PlotRun};
pub use rumour::{Knower, Rumour};
pub use search::Search;
pub use settlement::{Floor, Link, Settlement};
pub use sieve::Sieve;
pub use sighting::{Location, Sighting};
pub use vocabulary::Vocabulary;
pub use watch::Watch;
