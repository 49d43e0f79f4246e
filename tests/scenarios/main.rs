//! Whole-world scenarios, through the public API and the command. They share one binary, which links once.

mod game;
mod story;
mod yard;

mod anchors;
mod arena;
#[cfg(feature = "cli")]
mod audit;
mod bakes;
mod beliefs;
mod bodies;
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
mod host_commands;
mod host_reading;
mod interactions;
mod journeys;
mod membrane;
mod mistakes;
mod observers;
mod one_history;
mod pacing;
mod pack_specialists;
mod patches;
mod planner_faults;
mod player;
mod plug_ins;
mod prefabs;
mod role_faults;
mod roles;
mod runner;
mod seam;
mod seam_property;
mod senses;
mod shipped;
mod snapshots;
mod steps;
mod storm;
mod temperament;
mod timing;
mod town;
mod tutorial;
mod tyrrell;
mod valley;
mod valley_files;
mod valley_patches;
mod work;
mod working_life;
