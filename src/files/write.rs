//! Output files, written whole or not at all.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;
use tempfile::NamedTempFile;

use super::FileError;

/// The most symbolic links to follow. A longer chain is taken to be a loop.
const MOST_LINKS: usize = 40;

/// Replaces the file at `path` with `bytes` in one step, so that a failure leaves the old one.
/// A link stays a link: it is its target that is replaced.
pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<(), FileError> {
    let written = if is_stream(path) { write_stream(path, bytes) } else { replace(path, bytes) };
    written.map_err(failure(path))
}

/// Fails if [`write_whole`] would be refused, and changes nothing.
pub fn check_writable(path: &Path) -> Result<(), FileError> {
    if is_stream(path) { Ok(()) } else { draft(path).map(drop).map_err(failure(path)) }
}

/// Replaces a file, which need not exist, with the result of `change` on its bytes. Concurrent
/// processes take turns, so each sees what the others wrote.
pub fn update<E: From<FileError>>(
    path: &Path,
    change: impl FnOnce(&[u8]) -> Result<String, E>,
) -> Result<(), E> {
    if is_stream(path) {
        return Ok(write_whole(path, change(&[])?.as_bytes())?);
    }
    let mut lock = lock(path).map_err(failure(path))?;
    let mut old = Vec::new();
    lock.as_file_mut().read_to_end(&mut old).map_err(failure(path))?;
    Ok(write_whole(path, change(&old)?.as_bytes())?)
}

/// Adds a paragraph to a text file. It takes the place of `earlier`, if the file ends with that.
pub fn append(path: &Path, earlier: &str, paragraph: &str) -> Result<(), FileError> {
    let in_place = || {
        let mut lock = lock(path)?;
        let file = lock.as_file_mut();
        let mut tail = Vec::new();
        let length = file.metadata()?.len();
        file.seek(SeekFrom::Start(length.saturating_sub(earlier.len() as u64 + 2)))?;
        file.read_to_end(&mut tail)?;
        let kept = tail.strip_suffix(earlier.as_bytes()).unwrap_or(&tail);
        let gap = match kept {
            [] | [.., b'\n', b'\n'] => "",
            [.., b'\n'] => "\n",
            _ => "\n\n",
        };
        let end = length - (tail.len() - kept.len()) as u64;
        file.set_len(end)?;
        file.seek(SeekFrom::Start(end))?;
        file.write_all([gap, paragraph].concat().as_bytes())
    };
    let written =
        if is_stream(path) { write_stream(path, paragraph.as_bytes()) } else { in_place() };
    written.map_err(failure(path))
}

/// Whether a path leads to a pipe, a device or our own output, which can only be written in place.
pub fn is_stream(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir())
        || is_handle(path, Handle::stdout())
        || is_handle(path, Handle::stderr())
}

/// Whether two paths lead to one file, which need not exist yet.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    let place = |path| {
        let path = Path::new(".").join(target(path));
        Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
    };
    if a.exists() {
        a.is_file() && is_handle(b, Handle::from_path(a))
    } else {
        place(a).is_some_and(|a| Some(a) == place(b))
    }
}

fn is_handle(path: &Path, handle: io::Result<Handle>) -> bool {
    path.is_file() && matches!((Handle::from_path(path), handle), (Ok(a), Ok(b)) if a == b)
}

fn failure(path: &Path) -> impl Fn(io::Error) -> FileError {
    |cause| FileError::Write { path: path.display().to_string(), cause }
}

fn write_stream(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // If the shell has redirected our output to this file, reopening it would overwrite that
    // output.
    if is_handle(path, Handle::stdout()) {
        io::stdout().write_all(bytes).and_then(|()| io::stdout().flush())
    } else if is_handle(path, Handle::stderr()) {
        io::stderr().write_all(bytes)
    } else {
        fs::write(path, bytes)
    }
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut draft = draft(path)?;
    draft.write_all(bytes)?;
    draft.persist(target(path)).map(drop).map_err(|failure| failure.error)
}

/// The end of a chain of symbolic links, which need not exist.
fn target(path: &Path) -> PathBuf {
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    let chain = std::iter::successors(Some(path.to_owned()), follow);
    chain.take(MOST_LINKS).last().unwrap_or_default()
}

/// Creates an empty temporary file that can later replace the one at `path`.
fn draft(path: &Path) -> io::Result<NamedTempFile> {
    let target = target(path);
    let folder =
        target.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(".".as_ref());
    if !folder.is_dir() {
        return Err(io::Error::other(format!("there is no folder {}", folder.display())));
    }
    let old = match fs::metadata(&target) {
        Ok(old) if old.is_dir() => return Err(io::Error::other("it is a folder")),
        Ok(old) if old.permissions().readonly() => return Err(io::Error::other("it is read-only")),
        Ok(old) => OpenOptions::new().write(true).open(&target).map(|_| Some(old))?,
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    let draft = tempfile::Builder::new().make_in(folder, |draft| File::create_new(draft))?;
    if let Some(old) = old {
        draft.as_file().set_permissions(old.permissions())?;
    }
    Ok(draft)
}

/// Opens or creates a file, and waits until no other process holds it.
fn lock(path: &Path) -> io::Result<Handle> {
    loop {
        let mut options = OpenOptions::new();
        let file = options.read(true).write(true).create(true).truncate(false).open(path)?;
        file.lock()?;
        // While we waited, the lock's holder may have replaced the file.
        let held = Handle::from_file(file)?;
        if held == Handle::from_path(path)? {
            return Ok(held);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::{FileError, append, update, write_whole};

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

    #[test]
    fn no_update_is_lost_to_another_at_the_same_time() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out");
        let add = |old: &[u8]| Ok::<_, FileError>("x".repeat(old.len() + 1));
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| (0..25).for_each(|_| update(&path, add).unwrap()));
            }
        });
        assert_eq!(fs::read(&path).unwrap().len(), 100);
    }

    #[test]
    fn an_appended_paragraph_replaces_only_its_earlier_form() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out");
        fs::write(&path, "theirs").unwrap();
        append(&path, "", "1. e4 *\n").unwrap();
        append(&path, "1. e4 *\n", "1. d4 *\n").unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "theirs\n\n1. d4 *\n");
    }
}
