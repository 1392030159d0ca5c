//! Output files, written whole or not at all.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use super::FileError;

/// Replaces the file at `path` with `bytes` in one step, so that a failure leaves the old one.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<(), FileError> {
    replace(path, bytes)
        .map_err(|cause| FileError::Write { path: path.display().to_string(), cause })
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        // A pipe or device, such as /dev/stdout, can only be written in place.
        return fs::write(path, bytes);
    }
    // A link stays a link: it is its target that is replaced.
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty());
    let create = |draft: &Path| fs::File::create_new(draft);
    let mut draft = tempfile::Builder::new().make_in(folder.unwrap_or(Path::new(".")), create)?;
    draft.write_all(bytes)?;
    if let Some(old) = old {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.persist(target).map(drop).map_err(|failure| failure.error)
}

/// Whether two paths lead to one existing file, so that writing one would destroy the other.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    matches!((fs::canonicalize(a), fs::canonicalize(b)), (Ok(a), Ok(b)) if a == b && a.is_file())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::write_whole;

    #[test]
    fn a_file_is_replaced_and_no_draft_is_left() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out");
        write_whole(&path, b"old").unwrap();
        write_whole(&path, b"new").unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"new");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn a_missing_folder_is_named() {
        let error = write_whole("no-such-folder/out".as_ref(), b"").unwrap_err().to_string();
        assert!(error.starts_with("cannot write no-such-folder/out: "), "{error}");
    }
}
