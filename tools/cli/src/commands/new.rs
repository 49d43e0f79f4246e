//! `loci new`.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::Path;

use loci_api::Source;

use crate::failure::{Failure, Printed};

const SCHEMA_FILE: &str = "world.schema.json";

pub fn new(folder: &Path) -> Printed {
    let (world, schema) = (folder.join("world.toml"), folder.join(SCHEMA_FILE));
    std::fs::create_dir_all(folder).map_err(Failure::writing(folder))?;
    if !create(&world, &format!("#:schema ./{SCHEMA_FILE}\n\n{}", Source::starter()))? {
        return Err(Failure::Other(format!("{} exists already, and is left as it is", world.display())));
    }
    let also = if create(&schema, &Source::schema())? { ", and beside it a schema for your editor" } else { "" };
    Ok(format!("Wrote {}{also}. Its first lines say what to try.", world.display()))
}

/// False if the file is there already.
fn create(path: &Path, text: &str) -> Result<bool, Failure> {
    match File::create_new(path).and_then(|mut file| file.write_all(text.as_bytes())) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(false),
        written => written.map(|()| true).map_err(Failure::writing(path)),
    }
}
