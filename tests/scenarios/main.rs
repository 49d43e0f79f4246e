//! Whole-world scenarios, through the public API and the command. They share one binary, which links once.

mod story;

mod beliefs;
mod claims;
#[cfg(feature = "cli")]
mod command;
mod format;
mod interactions;
mod journeys;
mod membrane;
mod mistakes;
mod one_history;
mod prefabs;
mod snapshots;
mod timing;
mod valley;
mod work;
