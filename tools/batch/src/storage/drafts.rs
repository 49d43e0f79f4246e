//! Clearing away the drafts of writers that were killed.
//!
//! A lock does not prove that a draft's writer is dead, since NFS and Lustre can grant one on every machine at once. So
//! a command clears only what is its own to write, and a writer whose draft has gone all the same writes it again.

use std::fs::DirEntry;
use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use loci_api::Error;
use loci_api::files::Draft;

use super::remove_if_there;

/// Nobody is still writing a draft that has not changed for this long.
const ABANDONED_AFTER: Duration = Duration::from_secs(24 * 3600);
/// Each further command that is given the same runs can cost a writer one draft.
const ATTEMPTS_MAX: usize = 64;

/// Removes the drafts that carry `tag`, and any that have long been abandoned.
pub fn clear(folder: &Path, tag: &str) -> Result<(), Error> {
    let is_abandoned = |draft: &DirEntry| {
        let age = draft.metadata().and_then(|file| file.modified()).ok().and_then(|time| time.elapsed().ok());
        age.is_some_and(|age| age > ABANDONED_AFTER)
    };
    let is_waste = |entry: &DirEntry| {
        let name = entry.file_name();
        name.to_string_lossy()
            .strip_prefix(Draft::PREFIX)
            .is_some_and(|rest| rest.starts_with(tag) || is_abandoned(entry))
    };
    let entries = folder.read_dir().map_err(Error::reading(folder))?.flatten();
    entries.filter(is_waste).try_for_each(|draft| remove_if_there(&draft.path()))
}

/// Writes until no draft is taken away meanwhile.
pub fn insisting<T>(write: impl Fn() -> Result<T, Error>) -> Result<T, Error> {
    let is_lost = |written: &Result<T, Error>| {
        let Err(Error::File { source, .. }) = written else { return false };
        matches!(source.kind(), ErrorKind::NotFound | ErrorKind::StaleNetworkFileHandle)
    };
    (1..ATTEMPTS_MAX).map(|_| write()).find(|written| !is_lost(written)).unwrap_or_else(write)
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn a_draft_that_a_twin_clears_away_is_written_again() {
        let (folder, twins) = (tempfile::tempdir().unwrap(), Cell::new(3));
        let file = folder.path().join("runs.csv");
        let written = insisting(|| {
            let draft = Draft::new(&file, "1of2-").unwrap();
            if twins.get() > 0 {
                twins.set(twins.get() - 1);
                clear(folder.path(), "1of2-")?;
            }
            draft.replace().map_err(Error::writing(&file))
        });
        assert!(written.is_ok() && file.exists() && twins.get() == 0);
    }
}
