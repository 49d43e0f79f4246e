//! Ctrl-C, and a scheduler's SIGTERM, as a request to save and stop.

use std::io::{IsTerminal, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use crate::failure::{Failure, Signal};

/// A signal that is repeated sooner than this is one request, since `timeout` and shells send to a process and its group.
const PATIENCE: Duration = Duration::from_millis(500);
const WATCH_PERIOD: Duration = Duration::from_millis(100);

#[derive(Clone)]
pub struct Interrupt(Arc<AtomicUsize>);

impl Interrupt {
    /// Until this is called, a signal ends the process at once.
    pub fn listen() -> Result<Self, Failure> {
        let interrupt = Self(Arc::default());
        for signal in [SIGINT, SIGTERM] {
            flag::register_usize(signal, interrupt.0.clone(), signal as usize)
                .map_err(|error| Failure::Other(format!("cannot listen for Ctrl-C: {error}")))?;
        }
        if std::io::stderr().is_terminal() {
            let watched = interrupt.clone();
            _ = std::thread::Builder::new().spawn(move || watched.offer_to_quit());
        }
        Ok(interrupt)
    }

    pub fn signal(&self) -> Option<Signal> {
        Some(self.0.load(Ordering::Relaxed) as u8).filter(|&signal| signal != 0).map(Signal)
    }

    /// A large world takes a while to reach an instant at which it can be saved.
    fn offer_to_quit(&self) {
        while self.signal().is_none() {
            std::thread::sleep(WATCH_PERIOD);
        }
        std::thread::sleep(PATIENCE);
        if flag::register_conditional_default(SIGINT, Arc::new(true.into())).is_ok() {
            _ = writeln!(std::io::stderr(), "\nSaving before stopping. Ctrl-C again quits at once.");
        }
    }
}
