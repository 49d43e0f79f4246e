//! Taking turns with other commands that are at work in the same folder.

use std::fs::File;
use std::path::Path;
use std::time::Duration;

use fs4::{FileExt, TryLockError};

use super::{failure_to, remove_if_there};
use crate::Error;
use crate::files::DRAFT_PREFIX;

/// How often a lock that another command has is asked after.
pub const LOCK_PERIOD: Duration = Duration::from_millis(20);

/// A file whose lock stands for the right to write in its folder. The system frees it when the process dies.
pub struct Lock {
    pub file: File,
}

impl Lock {
    /// `None` if another has it. What a killed writer has left half written is cleared away.
    pub fn try_take(folder: &Path, name: &str) -> Result<Option<Self>, Error> {
        let path = folder.join(name);
        let file = File::options().read(true).write(true).create(true).truncate(false).open(&path);
        let file = file.map_err(failure_to("write", &path))?;
        match FileExt::try_lock(&file) {
            Ok(()) => remove_drafts(folder)?,
            Err(TryLockError::WouldBlock) => return Ok(None),
            // Some shared file systems have no locks, and there a draft may be that of a writer who is alive.
            Err(TryLockError::Error(_)) => {}
        }
        Ok(Some(Self { file }))
    }
}

impl Drop for Lock {
    /// Closing is not enough while a forked child has the file too.
    fn drop(&mut self) {
        _ = FileExt::unlock(&self.file);
    }
}

fn remove_drafts(folder: &Path) -> Result<(), Error> {
    let entries = folder.read_dir().map_err(failure_to("read", folder))?.flatten();
    let mut drafts = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(DRAFT_PREFIX));
    drafts.try_for_each(|draft| remove_if_there(&draft.path()))
}
