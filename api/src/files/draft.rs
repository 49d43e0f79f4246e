//! Writing a file so that a failure loses nothing.

use std::io::Write;
use std::path::Path;

use tempfile::NamedTempFile;

pub(crate) const DRAFT_PREFIX: &str = ".loci-";

/// Puts a new file in the place of the earlier one in one step.
pub fn replace_file(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    // A link is followed, and a device or a pipe is written to, so that neither is replaced by a file.
    let path = path.canonicalize().unwrap_or_else(|_| path.into());
    let earlier = path.metadata().ok();
    if earlier.as_ref().is_some_and(|earlier| !earlier.is_file()) {
        return std::fs::write(path, bytes);
    }
    let mut draft = draft_in(folder_of(&path), "")?;
    draft.as_file_mut().write_all(bytes)?;
    earlier.map_or(Ok(()), |earlier| draft.as_file().set_permissions(earlier.permissions()))?;
    publish(draft, &path)
}

/// Writes a file whole, unless there is one by that name.
#[cfg(feature = "_batch")]
pub(crate) fn create_file(path: &Path, tag: &str, bytes: &[u8]) -> std::io::Result<()> {
    let mut draft = draft_in(folder_of(path), tag)?;
    draft.as_file_mut().write_all(bytes)?;
    draft.as_file().sync_all()?;
    draft.persist_noclobber(path).map(drop).map_err(|failure| failure.error)
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A hidden file, which is removed unless it is published. `tag` goes into its name, to tell whose it is.
pub(crate) fn draft_in(folder: &Path, tag: &str) -> std::io::Result<NamedTempFile> {
    let prefix = format!("{DRAFT_PREFIX}{tag}");
    tempfile::Builder::new().prefix(&prefix).make_in(folder, |name| std::fs::File::create_new(name))
}

pub(crate) fn publish(draft: NamedTempFile, path: &Path) -> std::io::Result<()> {
    draft.as_file().sync_all()?;
    draft.persist(path).map(drop).map_err(|failure| failure.error)
}
