//! The vocabulary of a world: ids, time, dice, expressions, effects, and the rulebook that holds them.
//!
//! Internal to `genius-loci`. It knows nothing of maps, minds or shards, and reads state only through [`Facts`].

pub mod attempt;
mod behaviour;
pub mod dice;
pub mod effect;
pub mod expr;
pub mod extension;
pub mod facts;
pub mod habit;
pub mod hearsay;
pub mod horizon;
pub mod ids;
mod kind;
pub mod ledger;
pub mod plot;
pub mod reason;
pub mod reckoning;
mod references;
pub mod roles;
mod rulebook;
pub mod sensor;
mod short;
pub mod specialist;
pub mod spelling;
pub mod state;
pub mod step;
pub mod syntax;
pub mod temperament;
pub mod time;
mod void;
mod watchfulness;

pub use attempt::{Attempt, Obstacle};
pub use behaviour::*;
pub use dice::Dice;
pub use effect::{Change, Changes, Effect, Need};
pub use expr::{Bindings, Condition, Expr};
pub use facts::{Afar, Fact, Facts, Geography, Key, Location, Place, Reserve};
pub use ids::*;
pub use kind::*;
pub use ledger::Ledger;
pub use reason::Reason;
pub use roles::{Role, Specialist};
pub use rulebook::*;
pub use short::Short;
pub use state::{Drift, Reading, State};
pub use step::{Outcome, Step, Target, Test};
pub use temperament::Temperament;
pub use time::{Duration, DurationRange, Time, Window};
pub use void::Void;
