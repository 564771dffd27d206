//! Where results go. A file is replaced in one step, when the result is whole.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use atomic_write_file::AtomicWriteFile;

use super::Failure;

#[derive(Default)]
pub(super) struct Destination {
    /// Unset for standard output.
    target: OnceLock<Target>,
}

enum Target {
    /// A device or a pipe, which cannot be replaced.
    Stream(File),
    /// `None` once it is committed or discarded.
    File(Mutex<Option<AtomicWriteFile>>),
}

impl Destination {
    /// Opens `path` before the work starts, so that a bad one costs no time.
    pub fn open(&self, path: Option<&Path>) -> Result<(), Failure> {
        #[cfg(unix)]
        survive_size_limit()?;
        let Some(path) = path else { return Ok(()) };
        // The shell may have opened these on a file, and then it is not ours to replace.
        let inherited =
            ["/dev/stdout", "/dev/stderr", "/dev/fd"].iter().any(|p| path.starts_with(p));
        let target = if inherited || fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
            File::options().append(true).open(path).map(Target::Stream)
        } else {
            let file = replaceable(path).and_then(AtomicWriteFile::open);
            file.map(|file| Target::File(Mutex::new(Some(file))))
        };
        let cannot = |error| Failure::Usage(format!("cannot write {}: {error}", path.display()));
        let target = target.map_err(cannot)?;
        self.target.get_or_init(|| target);
        Ok(())
    }

    /// Writes the end of the result, and waits until the disk has all of it.
    pub fn finish(mut self: &Self, rest: &str) -> io::Result<()> {
        self.write_all(rest.as_bytes())?;
        // With a handle of its own, so that the file can be discarded meanwhile.
        let handle = self.file().and_then(|file| Some(file.as_ref()?.as_file().try_clone()));
        handle.map_or(Ok(()), |handle| handle?.sync_all())
    }

    /// Puts the file in place, unless it was discarded.
    pub fn commit(&self) -> io::Result<()> {
        self.file().and_then(|mut file| file.take()).map_or(Ok(()), AtomicWriteFile::commit)
    }

    /// Removes the unfinished file, and keeps the old one.
    pub fn discard(&self) {
        drop(self.file().map(|mut file| file.take()));
    }

    fn file(&self) -> Option<MutexGuard<'_, Option<AtomicWriteFile>>> {
        let Target::File(file) = self.target.get()? else { return None };
        Some(file.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// With a handler, a write past `ulimit -f` fails as on a full disk, and does not kill the process.
#[cfg(unix)]
fn survive_size_limit() -> io::Result<()> {
    let unread = std::sync::Arc::new(std::sync::atomic::AtomicBool::new(false));
    signal_hook::flag::register(signal_hook::consts::SIGXFSZ, unread).map(drop)
}

/// The file behind any links, so that they stay links. A rename would ignore that it is read-only.
fn replaceable(path: &Path) -> io::Result<PathBuf> {
    match File::options().write(true).open(path) {
        Ok(_) => fs::canonicalize(path),
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            Ok(fs::read_link(path).map_or(path.into(), |target| path.with_file_name(target)))
        }
        Err(error) => Err(error),
    }
}

fn discarded() -> io::Error {
    io::Error::other("the file was given up")
}

impl Write for &Destination {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match (self.target.get(), self.file()) {
            (Some(Target::Stream(stream)), _) => (&*stream).write(bytes),
            (_, Some(mut file)) => file.as_mut().ok_or_else(discarded)?.write(bytes),
            _ => super::write_stdout(bytes).map(|()| bytes.len()),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
