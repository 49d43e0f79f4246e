//! What crosses the border: arguments, errors, handles, texts and memory.

// The header follows the order of the modules, and the gaps keep rustfmt from sorting them.
pub mod arguments;
pub mod handle;
pub mod status;

pub mod buffer;
pub mod reading;
pub mod symbol;
