//! Why a command has failed.

use std::path::Path;

#[derive(Clone, Copy, Debug)]
pub struct Signal(pub u8);

impl Signal {
    pub fn exit_status(self) -> u8 {
        128 + self.0
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Library(#[from] loci_api::Error),
    #[error("{0}")]
    Usage(String),
    #[error("{0}")]
    Other(String),
    /// It was asked to stop, and has. The text says how to go on.
    #[error("{0}")]
    Stopped(String, Signal),
}

impl Failure {
    pub fn writing(path: &Path) -> impl Fn(std::io::Error) -> Self {
        move |error| loci_api::Error::writing(path)(error).into()
    }
}

/// What a command prints on standard output.
pub type Printed = Result<String, Failure>;
