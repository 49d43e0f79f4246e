//! The inspector behind `loci view`: a page, and the simulation that it looks at.
//!
//! One thread owns the simulation, and answers the page's questions between slices of time. The page only ever asks,
//! so a tab that is slow or closed holds nothing up. It is internal, and is not kept compatible.

mod editor;
mod map;
mod panels;
mod player;
mod prices;
mod protocol;
mod refusal;
mod script_line;
mod server;
mod session;
mod sifter;
mod tabs;
mod time;

use std::net::{SocketAddr, TcpListener};

use loci_api::{Simulation, Source};

use editor::Editor;
use script_line::Shelves;
use server::{Access, Job};
use session::Session;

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
    let reloads = jobs.clone();
    let editor = Editor::start(simulation.world(), source, move |reload| reloads.send(Job::Reload(reload)).is_ok())?;
    let address: SocketAddr = listener.local_addr()?;
    let is_open_to_others = !address.ip().is_loopback();
    let server = server::start(listener, Access { jobs, is_open_to_others, host })?;
    let shelves = Shelves::new(editor.folder(), is_open_to_others);
    Session::new(simulation, editor, shelves).serve(&inbox, || server.is_finished());
    server.join().unwrap_or_else(|_| Err(std::io::Error::other("the server has stopped")))
}
