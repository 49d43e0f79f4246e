//! The choice between the levels of detail.

use serde::{Deserialize, Serialize};

/// How much of a world is simulated tile by tile.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Detail {
    /// Whatever is observed, and what lingers from having been.
    #[default]
    Auto,
    /// Everything.
    Full,
    /// Nothing: every activity is atomic, whoever looks. Nothing folds or falls dormant either.
    Abstract,
}

impl Detail {
    pub(crate) fn inner(self) -> loci_lod::Detail {
        match self {
            Self::Auto => loci_lod::Detail::Auto,
            Self::Full => loci_lod::Detail::Full,
            Self::Abstract => loci_lod::Detail::Abstract,
        }
    }
}
