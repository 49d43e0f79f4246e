//! What actors do together: roles, companies and talk. Nothing here depends on the level of detail.

pub mod companies;
pub mod roles;
pub mod rumours;
mod witnesses;
