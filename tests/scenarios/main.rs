//! Whole-world scenarios, through the public API and the command. They share one binary, which links once.

mod story;

mod beliefs;
mod claims;
mod interactions;
mod journeys;
mod membrane;
mod one_history;
mod snapshots;
mod timing;
mod valley;
mod work;
