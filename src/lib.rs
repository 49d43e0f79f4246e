#![doc = include_str!("../README.md")]

#[doc(inline)]
pub use loci_api::*;

#[cfg(doctest)]
#[doc = include_str!("../docs/roles.md")]
struct RolesManual;

#[cfg(doctest)]
#[doc = include_str!("../docs/embedding.md")]
struct EmbeddingGuide;

#[cfg(doctest)]
#[doc = include_str!("../docs/coordinates.md")]
struct CoordinatesGuide;
