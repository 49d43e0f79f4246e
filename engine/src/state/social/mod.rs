//! What actors share, and what they remember of each other.

pub mod companies;
pub mod diary;
pub mod memories;
pub mod specialists;
mod watches;
