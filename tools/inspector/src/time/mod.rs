//! Time under the designer's hand: letting it pass, stopping it, and going back.

mod breakpoints;
mod log;
mod moment;
mod record;
mod timeline;
mod transport;

pub use timeline::Entry;
pub use transport::Transport;
