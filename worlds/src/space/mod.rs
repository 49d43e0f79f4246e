//! Areas, things and paths: from their tables, through prefabs and scopes, to the settlements of the atlas.

mod anchors;
pub mod declarations;
mod division;
mod entities;
mod gates;
mod origins;
mod paths;
mod placement;
mod points;
pub mod prefabs;
mod roads;
pub mod scopes;
pub mod settlements;
mod sketches;
