//! Time under the designer's hand: letting it pass, stopping it, and going back.

mod breakpoints;
mod log;
mod moment;
mod playback;
mod recording;
mod timeline;

pub use playback::Playback;
pub use timeline::Entry;
