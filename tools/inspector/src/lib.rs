//! The inspector behind `loci view`: a page, and the simulation that it looks at.
//!
//! One thread owns the simulation, and answers the page's questions between slices of time. The page only ever asks,
//! so a tab that is slow or closed holds nothing up. This is part of the command, and no part of the library's API.

mod ask;
mod files;
mod gaze;
mod http;
mod inspection;
mod map;
mod page;
mod panels;
mod player;
mod time;

use std::net::{SocketAddr, TcpListener};

use crate::{Error, Simulation, Source};
use files::Authoring;
use inspection::Inspection;

/// Why something that the page asked for was not done.
#[derive(Debug, thiserror::Error)]
enum Refusal {
    #[error(transparent)]
    Library(#[from] Error),
    #[error("{0}")]
    Other(String),
}

fn refuse<T>(cause: impl Into<String>) -> Result<T, Refusal> {
    Err(Refusal::Other(cause.into()))
}

/// Serves until the process ends. With a `source` that is on disk, its files are watched and can be edited.
///
/// `host` is a name that requests may call the server by, besides those of loopback.
pub fn serve(
    simulation: Simulation,
    source: Option<Source>,
    listener: TcpListener,
    host: Option<String>,
) -> std::io::Result<()> {
    let (jobs, inbox) = crossbeam_channel::unbounded();
    let authoring = Authoring::start(simulation.world(), source, jobs.clone())?;
    let address: SocketAddr = listener.local_addr()?;
    let door = http::Door { jobs, is_open_to_others: !address.ip().is_loopback(), host };
    let server = http::start(listener, door)?;
    Inspection::new(simulation, authoring).serve(&inbox, || server.is_finished());
    server.join().unwrap_or_else(|_| Err(std::io::Error::other("the server has stopped")))
}
