//! Writing a file so that a failure loses nothing.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// Puts a new file in the place of the earlier one in one step, with the same permissions.
pub fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A link is followed, and a device or a pipe is written to, so that neither is replaced by a file.
    let path = path.canonicalize().unwrap_or_else(|_| path.into());
    let earlier = path.metadata().ok();
    if earlier.as_ref().is_some_and(|earlier| !earlier.is_file()) {
        return std::fs::write(path, bytes);
    }
    let mut draft = Draft::new(&path, "")?;
    draft.write_all(bytes)?;
    earlier.map_or(Ok(()), |earlier| draft.file.as_file().set_permissions(earlier.permissions()))?;
    draft.replace()
}

/// A file that appears whole or not at all. It is written under a hidden name, and removed if it is dropped.
#[derive(Debug)]
pub struct Draft {
    file: NamedTempFile,
    path: PathBuf,
}

impl Draft {
    /// How the hidden names begin. A process that is killed leaves such a file behind.
    pub const PREFIX: &str = ".loci-";

    /// Begins the file for `path`, in the same folder. `tag` follows the prefix in its name, to tell whose it is.
    pub fn new(path: &Path, tag: &str) -> io::Result<Self> {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let prefix = format!("{}{tag}", Self::PREFIX);
        let file = tempfile::Builder::new().prefix(&prefix).make_in(folder, |name| std::fs::File::create_new(name))?;
        Ok(Self { file, path: path.into() })
    }

    /// Gives it its name, in the place of any file that has that.
    pub fn replace(self) -> io::Result<()> {
        self.file.as_file().sync_all()?;
        self.file.persist(self.path).map(drop).map_err(|failure| failure.error)
    }

    /// Gives it its name, unless a file has that already.
    pub fn create(self) -> io::Result<()> {
        self.file.as_file().sync_all()?;
        self.file.persist_noclobber(self.path).map(drop).map_err(|failure| failure.error)
    }
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.as_file_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.as_file_mut().flush()
    }
}
