//! The vocabulary of a world: ids, time, dice, expressions, effects, and the rulebook that holds them.
//!
//! Internal to `genius-loci`. It knows nothing of maps, minds or shards, and reads state only through [`Facts`].

mod analysis;
pub mod attempt;
mod base;
pub mod forecast;
mod model;
mod native;
pub mod syntax;

pub use analysis::cross_reference;
pub use attempt::Attempt;
pub use attempt::ledger::{self, Ledger};
pub use attempt::reason::Reason;
pub use base::dice::Dice;
pub use base::ids::*;
pub use base::prefetch::prefetch;
pub use base::short::{Lasting, Short, all_or_none, kept, trim};
pub use base::time::{self, Duration, DurationRange, Time, Window};
pub use base::{number, spelling, varint};
pub use forecast::Forecast;
pub use model::behaviour::*;
pub use model::calendar::{Calendar, Season};
pub use model::compound::{Compound, Luck};
pub use model::effect::{Change, Changes, Effect, Need};
pub use model::expr::{self, Bindings, Condition, Expr};
pub use model::facts::{self, Afar, Fact, Facts, Geography, Key, Location, Place, Reserve};
pub use model::kind::*;
pub use model::newborn::{Birth, Nursery};
pub use model::obstacle::Obstacle;
pub use model::position::Position;
pub use model::roles::{self, Role, SpecialistRule};
pub use model::rulebook::*;
pub use model::state::{self, Drift, Reading, State};
pub use model::step::{Outcome, Step, Target, Test};
pub use model::temperament::{self, Temperament};
pub use model::thing::{self, Thing};
pub use model::ties::{self, Tie, Ties};
pub use model::void::{Void, why_void};
pub use model::{compiled, habit, plot, rumours, sensor};
pub use native::{extension, specialist};
