//! The compiled rules, the state that they read, and their evaluation. These refer to each other, and so share a folder.

pub mod behaviour;
pub mod calendar;
pub mod compiled;
pub mod compound;
pub mod effect;
pub mod expr;
pub mod facts;
pub mod habit;
pub mod implied;
pub mod kind;
pub mod newborn;
pub mod obstacle;
mod operators;
pub mod plot;
pub mod position;
pub mod roles;
pub mod rulebook;
pub mod rumours;
pub mod sensor;
mod set;
pub mod state;
pub mod step;
pub mod temperament;
pub mod thing;
pub mod ties;
pub mod void;
