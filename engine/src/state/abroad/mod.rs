//! What lies beyond a settlement: the roads, what is published of other settlements, and the letters written to them.

pub mod bulletin;
pub mod context;
pub mod letters;
pub mod roads;
pub mod trails;
