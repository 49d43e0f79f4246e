//! What has happened, and choosing which of it to hear of.

pub mod brief;
pub mod event;
pub mod filter;
