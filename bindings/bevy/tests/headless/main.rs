//! The plugin in an app with no window, a frame at a time.

mod actors;
mod clock;
mod driving;
mod game;
mod loading;
mod messages;
mod motion;
mod observers;
