//! From TOML text to values that know where they were written, and the report that collects what is wrong with them.

mod fields;
pub mod lookup;
mod node;
mod problem;
mod report;
mod toml_text;

pub use fields::Fields;
pub use node::{Entry, Node, Span, Value};
pub use problem::Problem;
pub use report::{FINDINGS_MAX, NAME_BYTES_MAX, Report};
pub use toml_text::parse_toml;
