//! Whole-world scenarios, through the public API and the command. They share one binary, which links once.

mod story;
mod yard;

mod arena;
#[cfg(feature = "cli")]
mod audit;
mod bakes;
mod beliefs;
mod casts;
mod claims;
mod clean_up;
#[cfg(feature = "cli")]
mod command;
mod dormancy;
mod extensions;
mod folding;
mod format;
mod goals;
mod interactions;
mod journeys;
mod membrane;
mod mistakes;
mod observers;
mod one_history;
mod pack_specialists;
mod patches;
mod planner_faults;
mod plug_ins;
mod prefabs;
mod role_faults;
mod roles;
mod seam;
mod seam_property;
mod senses;
mod shipped;
mod snapshots;
mod steps;
mod temperament;
mod timing;
mod tutorial;
mod tyrrell;
mod valley;
mod valley_patches;
mod work;
mod working_life;
