//! A result that another thread is working out.

use crossbeam_channel::{Receiver, bounded};

use crate::Error;

/// The result of a [`Runner::call`](crate::Runner::call), or of work [`in_background`](crate::Simulation::in_background).
#[derive(Debug)]
pub struct Pending<T>(Receiver<T>);

impl<T> Pending<T> {
    /// With what hands it its result.
    pub(crate) fn new() -> (Self, impl FnOnce(T)) {
        let (reply, result) = bounded(1);
        (Self(result), move |value| _ = reply.send(value))
    }

    /// The result, if it has come since this was last asked.
    pub fn take(&self) -> Option<T> {
        self.0.try_recv().ok()
    }

    /// Waits for the result. It fails if that has been taken, or if the thread has panicked.
    pub fn wait(self) -> Result<T, Error> {
        self.0.recv().map_err(|_| Error::Command("the thread has stopped, or its result has been taken".into()))
    }
}
