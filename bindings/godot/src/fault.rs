//! What goes wrong, as Godot tells it: a code for the script, and a message for the debugger.

use godot::global::Error as Code;
use godot::prelude::godot_error;

#[derive(Clone)]
pub struct Fault {
    pub code: Code,
    pub message: String,
}

impl Fault {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(Code::ERR_INVALID_PARAMETER, message)
    }

    pub fn push(&self) -> Code {
        godot_error!("Genius Loci: {}", self.message);
        self.code
    }
}

impl From<genius_loci::Error> for Fault {
    fn from(error: genius_loci::Error) -> Self {
        let code = match error {
            genius_loci::Error::Mistakes(_) => Code::ERR_PARSE_ERROR,
            genius_loci::Error::Snapshot(_) => Code::ERR_FILE_CORRUPT,
            genius_loci::Error::File { action: "read", .. } => Code::ERR_FILE_CANT_READ,
            genius_loci::Error::File { .. } => Code::ERR_FILE_CANT_WRITE,
            _ => Code::ERR_INVALID_PARAMETER,
        };
        Self::new(code, error.to_string())
    }
}
