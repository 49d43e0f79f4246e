//! The compiled rules, the state that they read, and their evaluation. These refer to each other, and so share a folder.

pub mod behaviour;
pub mod compiled;
pub mod effect;
pub mod expr;
pub mod facts;
pub mod habit;
pub mod kind;
pub mod obstacle;
pub mod plot;
pub mod position;
pub mod roles;
pub mod rulebook;
pub mod rumours;
pub mod sensor;
pub mod state;
pub mod step;
pub mod temperament;
pub mod thing;
pub mod void;
