//! Writing a file so that a failure loses nothing.

use std::io::Write;
use std::path::Path;

pub(crate) fn replace_file(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    // A link is followed, and a device or a pipe is written to, so that neither is replaced by a file.
    let path = path.canonicalize().unwrap_or_else(|_| path.into());
    let earlier = path.metadata().ok();
    if earlier.as_ref().is_some_and(|earlier| !earlier.is_file()) {
        return std::fs::write(path, bytes);
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut draft =
        tempfile::Builder::new().prefix(".loci-").make_in(folder, |name| std::fs::File::create_new(name))?;
    draft.as_file_mut().write_all(bytes)?;
    earlier.map_or(Ok(()), |earlier| draft.as_file().set_permissions(earlier.permissions()))?;
    draft.as_file().sync_all()?;
    draft.persist(path).map(drop).map_err(|failure| failure.error)
}
