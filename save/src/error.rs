//! Why a snapshot cannot be opened.

use crate::container::FORMAT;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SnapshotError {
    #[error("this is not a loci snapshot")]
    NotASnapshot,
    #[error("this snapshot has format {0}, and this version of loci reads formats 1 to {FORMAT}; use a newer loci")]
    Format(u32),
    #[error("this snapshot is damaged: {0}")]
    Damaged(String),
    #[error("this snapshot does not fit the world: {0}")]
    Misfit(String),
}

pub type Restored<T> = Result<T, SnapshotError>;
