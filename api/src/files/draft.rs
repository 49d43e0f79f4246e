//! Writing a file so that a failure loses nothing.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::NamedTempFile;

const PAUSES: u32 = 10;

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

/// Whether Windows refuses because a scanner, an indexer or a spreadsheet has the file open: with its errors for access,
/// sharing or a lock.
fn is_held(error: &io::Error) -> bool {
    cfg!(windows) && matches!(error.raw_os_error(), Some(5 | 32 | 33))
}

/// Tries again after longer and longer pauses, for about a second in all.
fn patiently(may_pass: impl Fn(&io::Error) -> bool, mut attempt: impl FnMut() -> io::Result<()>) -> io::Result<()> {
    for pause in 0..PAUSES {
        match attempt() {
            Err(error) if may_pass(&error) => std::thread::sleep(Duration::from_millis(1 << pause)),
            result => return result,
        }
    }
    attempt()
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
        let mut file = Some(self.file);
        patiently(is_held, || {
            let Some(Err(failure)) = file.take().map(|file| file.persist(&self.path)) else { return Ok(()) };
            file = Some(failure.file);
            Err(failure.error)
        })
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

#[cfg(test)]
mod tests {
    use io::ErrorKind::{NotFound, ResourceBusy};

    use super::*;

    #[test]
    fn a_file_that_is_held_is_tried_again_but_not_for_ever() {
        for (fault, lasts, wanted) in
            [(ResourceBusy, 3, (true, 4)), (ResourceBusy, 99, (false, 11)), (NotFound, 3, (false, 1))]
        {
            let mut tries = 0;
            let attempt = || {
                tries += 1;
                if tries > lasts { Ok(()) } else { Err(fault.into()) }
            };
            let is_done = patiently(|error| error.kind() == ResourceBusy, attempt).is_ok();
            assert_eq!((is_done, tries), wanted);
        }
    }
}
