//! `loci view`: opens a world or a snapshot, and serves the inspector.

use std::io::{ErrorKind, Read};
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::path::Path;

use loci_api::Simulation;

use crate::arguments::ViewFlags;
use crate::failure::{Failure, Printed};
use crate::inputs::source;
use crate::terminal::print;

const DEFAULT_PORT: u16 = 7140;

pub fn view(flags: &ViewFlags) -> Printed {
    let (path, settings) = (&flags.world.world, &flags.world.set);
    let (simulation, source) = if is_snapshot(path) {
        if flags.seed.is_some() || !settings.is_empty() {
            return Err(Failure::Usage("a snapshot has its own seed and settings".into()));
        }
        (Simulation::load(path)?, None)
    } else {
        let source = source(path, settings);
        (Simulation::new(&source.clone().load()?, flags.seed.unwrap_or(1)), Some(source))
    };
    let listener = listen(flags)?;
    let failed = |error| Failure::Other(format!("cannot serve the page: {error}"));
    let mut address = listener.local_addr().map_err(failed)?;
    let warning =
        if address.ip().is_loopback() { "" } else { "\nAnybody who can reach it can change the world's files." };
    if address.ip().is_unspecified() {
        address = SocketAddr::new(Ipv4Addr::LOCALHOST.into(), address.port());
    }
    let page = format!("http://{address}/");
    print(&format!("The inspector is at {page} until Ctrl-C.{warning}"))?;
    if !flags.no_open {
        // With no browser to start, the address has been printed.
        _ = open::that_detached(&page);
    }
    loci_inspector::serve(simulation, source, listener, flags.host.clone()).map_err(failed)?;
    Ok(String::new())
}

fn is_snapshot(path: &Path) -> bool {
    let mut start = [0; 8];
    let is_marked =
        std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && &start == b"LOCISNAP";
    is_marked || path.extension().is_some_and(|extension| extension == "loci") && !path.is_dir()
}

/// The usual port gives way to any free one, so that two inspectors can run at once.
fn listen(flags: &ViewFlags) -> Result<TcpListener, Failure> {
    let (host, port) = (flags.host.as_deref().unwrap_or("127.0.0.1"), flags.port.unwrap_or(DEFAULT_PORT));
    match TcpListener::bind((host, port)) {
        Err(error) if error.kind() == ErrorKind::AddrInUse && flags.port.is_none() => TcpListener::bind((host, 0)),
        bound => bound,
    }
    .map_err(|error| Failure::Other(format!("cannot listen on {host}, port {port}: {error}")))
}
