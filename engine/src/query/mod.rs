//! Reading the whole world from outside. Nothing here changes it.

pub mod actors;
pub mod compile;
pub mod explain;
pub mod offers;
pub mod places;
pub mod probe;
pub mod recall;
mod spelling;
pub mod survey;
pub mod totals;
