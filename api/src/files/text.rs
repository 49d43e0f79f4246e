//! Text files in the encodings that editors save.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

use super::replace_file;
use crate::Error;

const MARK: char = '\u{feff}';

/// A file that is read as a world's files are, and is written back in the encoding that it had.
#[derive(Clone, Debug)]
pub struct TextFile {
    path: PathBuf,
    text: String,
    /// As its byte-order mark tells, if it has one.
    encoding: Option<&'static Encoding>,
}

impl TextFile {
    /// Reads UTF-8, or UTF-16 that has a byte-order mark.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let text = loci_worlds::read_text(path).map_err(io::Error::other).map_err(Error::reading(path))?;
        let encoding = Encoding::for_bom(&start_of(path).map_err(Error::reading(path))?).map(|(encoding, _)| encoding);
        Ok(Self { path: path.into(), text, encoding })
    }

    /// Its text as it was read, without the mark.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Puts another text in its place, in one step.
    pub fn replace(self, text: &str) -> Result<(), Error> {
        let text = if self.encoding.is_some() { format!("{MARK}{text}") } else { text.into() };
        // `encoding_rs` follows the web's standard, which writes no UTF-16.
        let bytes = match self.encoding {
            Some(wide) if wide == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Some(wide) if wide == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            _ => text.into_bytes(),
        };
        replace_file(&self.path, &bytes).map_err(Error::writing(&self.path))
    }
}

/// Enough of a file to tell what sort it is.
pub(super) fn start_of(path: &Path) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    File::open(path)?.take(8).read_to_end(&mut start)?;
    Ok(start)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_keeps_its_encoding() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("world.toml");
        let encodings: [(&[u8], &[u8]); 4] = [
            (b"a", b"\xc3\xa9"),
            (b"\xef\xbb\xbfa", b"\xef\xbb\xbf\xc3\xa9"),
            (b"\xff\xfea\0", b"\xff\xfe\xe9\0"),
            (b"\xfe\xff\0a", b"\xfe\xff\0\xe9"),
        ];
        for (before, after) in encodings {
            std::fs::write(&path, before).unwrap();
            let file = TextFile::read(&path).unwrap();
            assert_eq!(file.text(), "a");
            file.replace("é").unwrap();
            assert_eq!(std::fs::read(&path).unwrap(), after);
        }
    }
}
