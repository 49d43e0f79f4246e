//! Taking turns with other commands that are at work in the same folder.

use std::fs::File;
use std::path::Path;
use std::time::Duration;

use fs4::{FileExt, TryLockError};
use loci_api::Error;

/// How often a lock that another command has is asked after.
pub const LOCK_PERIOD: Duration = Duration::from_millis(20);

/// The right to write some files. The system frees it when the process dies.
///
/// It is on an empty file of its own, since on Windows nobody else could read a file that is locked.
pub struct Lock {
    file: File,
}

impl Lock {
    /// `None` if another has it. Some shared file systems have no locks, and there everybody gets it.
    pub fn try_take(path: &Path) -> Result<Option<Self>, Error> {
        let file = open_in_place(path)?;
        Ok((!matches!(FileExt::try_lock(&file), Err(TryLockError::WouldBlock))).then(|| Self { file }))
    }
}

/// Opens or makes a file that others may have open too.
pub fn open_in_place(path: &Path) -> Result<File, Error> {
    File::options().read(true).write(true).create(true).truncate(false).open(path).map_err(Error::writing(path))
}

impl Drop for Lock {
    /// Closing is not enough while a forked child has the file too.
    fn drop(&mut self) {
        _ = FileExt::unlock(&self.file);
    }
}
