//! Genius Loci as a Bevy plugin.
//!
//! Add [`LociPlugin`], insert a [`Loci`], and put a [`LociObserver`] on the camera. Each actor in an expanded area is
//! then an entity with an [`Actor`]. Give one a [`Driven`] to move it yourself. `docs/bevy.md` is the manual.
#![warn(missing_docs)]

mod actors;
mod clock;
mod components;
mod driving;
mod frames;
mod landing;
mod loci;
mod messages;
mod observers;
mod plugin;

pub use actors::Actors;
pub use clock::LociClock;
pub use components::{
    ActionProgress, Activity, Actor, ActorAction, ActorJourney, ActorMotion, ActorPosition, ActorRoles, HostData,
    Player,
};
pub use driving::{Answer, Driven, InArea, IntentCancelled, OpenIntent};
pub use frames::AreaFrames;
pub use genius_loci;
pub use loci::Loci;
pub use messages::{LociCommand, LociEvent, Refused};
pub use observers::LociObserver;
pub use plugin::{LociPlugin, LociSystems};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/bevy.md")]
struct Manual;
