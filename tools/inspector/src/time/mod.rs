//! Time under the designer's hand: letting it pass, stopping it, and going back.

mod breakpoints;
mod line;
mod log;
mod moment;
mod playback;
mod recording;
mod timeline;

pub use line::Entry;
pub use playback::Playback;
