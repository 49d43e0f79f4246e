//! The one error of the inspector.

use loci_api::Error;

/// Why something that the page asked for was not done.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error(transparent)]
    Library(#[from] Error),
    #[error("{0}")]
    Other(String),
}

pub fn refuse<T>(cause: impl Into<String>) -> Result<T, Refusal> {
    Err(Refusal::Other(cause.into()))
}
