//! Where state lives, and how it is written: folders are 0700 and files 0600.

use std::ffi::OsString;
use std::fs::{DirBuilder, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;
use std::{env, fs, thread};

use tempfile::NamedTempFile;

/// The folder of the cache that holds one folder for each root.
pub const INDEXES: &str = "indexes";
/// The folder of the data that holds one folder for each repository.
pub const REPOSITORIES: &str = "repositories";
pub const SNAPSHOT: &str = "snapshot";

const RENAME_RETRIES: u32 = if cfg!(windows) { 100 } else { 0 };
const RENAME_PAUSE: Duration = Duration::from_millis(10);

/// A variable that is set to something.
pub fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

pub fn home() -> Option<PathBuf> {
    env::home_dir().filter(|home| home.is_absolute())
}

/// The home folder with its symlinks followed, to compare with roots.
pub fn real_home() -> Option<&'static Path> {
    static HOME: OnceLock<Option<PathBuf>> = OnceLock::new();
    HOME.get_or_init(|| home().map(|home| crate::base::paths::resolve(&home))).as_deref()
}

/// Reads a leading `~` as a shell would.
pub fn expand_home(path: &Path) -> PathBuf {
    path.strip_prefix("~")
        .ok()
        .zip(home())
        .map_or_else(|| path.to_owned(), |(rest, home)| home.join(rest))
}

pub fn cache_home() -> PathBuf {
    own_home().map_or_else(
        || platform_folder("XDG_CACHE_HOME", ".cache", "Library/Caches", "LOCALAPPDATA"),
        |home| home.join("cache"),
    )
}

pub fn data_home() -> PathBuf {
    own_home().map_or_else(
        || {
            platform_folder(
                "XDG_DATA_HOME",
                ".local/share",
                "Library/Application Support",
                "APPDATA",
            )
        },
        |home| home.join("data"),
    )
}

pub fn config_home() -> PathBuf {
    own_home()
        .unwrap_or_else(|| platform_folder("XDG_CONFIG_HOME", ".config", ".config", "APPDATA"))
}

fn own_home() -> Option<PathBuf> {
    std::path::absolute(expand_home(Path::new(&variable("CODEGRAPH_HOME")?))).ok()
}

fn platform_folder(xdg: &str, linux: &str, macos: &str, windows: &str) -> PathBuf {
    let named = variable(if cfg!(windows) { windows } else { xdg })
        .map(PathBuf::from)
        .filter(|dir| dir.is_absolute());
    let usual = || Some(home()?.join(if cfg!(target_os = "macos") { macos } else { linux }));
    // With no home, a shared temporary folder would let another user plant state. Nothing can be
    // created below this one.
    let nowhere = || PathBuf::from(if cfg!(windows) { "NUL" } else { "/dev/null" });
    named.or_else(usual).unwrap_or_else(nowhere).join("codegraph")
}

/// A name for the state of one folder: readable first, then unique.
pub fn folder_name(folder: &Path) -> String {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let readable: String =
        name.chars().filter(|c| c.is_ascii_alphanumeric() || "-_".contains(*c)).take(32).collect();
    format!("{readable}-{:016x}", stable_hash(folder.as_os_str().as_encoded_bytes()))
}

/// The same in every release and on every platform.
pub fn stable_hash(bytes: &[u8]) -> u64 {
    blake3::hash(bytes).as_bytes().first_chunk().map_or(0, |head| u64::from_le_bytes(*head))
}

/// Creates a folder and its missing parents.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Opens a file to read and write, as it is. A missing file or folder is created.
pub fn open_private(path: &Path) -> io::Result<File> {
    open(OpenOptions::new().read(true).write(true).truncate(false), path)
}

/// Adds bytes to the end of a file in one write, so that concurrent writers do not interleave.
pub fn append_private(path: &Path, bytes: &[u8]) -> io::Result<()> {
    open(OpenOptions::new().append(true), path)?.write_all(bytes)
}

/// Replaces a file by a rename, so that a reader sees the old content or the new.
pub fn replace_private(path: &Path, bytes: &[u8]) -> io::Result<()> {
    put_in_place(draft_of(path, bytes)?, path)
}

/// The same for what cannot be made again: after a power cut too, the file is the old one or the
/// new.
pub fn replace_durably(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let draft = draft_of(path, bytes)?;
    draft.as_file().sync_all()?;
    put_in_place(draft, path)
}

/// Renames a draft over a file. Windows refuses that while a reader or a virus scanner has the file
/// open, so there it is tried for a second.
pub fn put_in_place(mut draft: NamedTempFile, path: &Path) -> io::Result<()> {
    let mut retries = RENAME_RETRIES;
    while let Err(refusal) = draft.persist(path) {
        if retries == 0 {
            return Err(refusal.error);
        }
        retries -= 1;
        draft = refusal.file;
        thread::sleep(RENAME_PAUSE);
    }
    Ok(())
}

fn draft_of(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(Path::new("."));
    create_private_dir(folder)?;
    let mut draft = NamedTempFile::new_in(folder)?;
    draft.write_all(bytes)?;
    Ok(draft)
}

/// Removes the files of a folder that have not been written for this long.
pub fn remove_older_than(folder: &Path, limit: Duration) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let age =
            entry.metadata().and_then(|metadata| metadata.modified()).map(|time| time.elapsed());
        if matches!(age, Ok(Ok(age)) if age > limit) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

fn open(options: &mut OpenOptions, path: &Path) -> io::Result<File> {
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(options, 0o600);
    match (options.create(true).open(path), path.parent()) {
        (Err(error), Some(folder)) if error.kind() == io::ErrorKind::NotFound => {
            create_private_dir(folder)?;
            options.open(path)
        }
        (opened, _) => opened,
    }
}

/// Maps a file of the cache.
pub fn map(path: &Path) -> io::Result<memmap2::Mmap> {
    // SAFETY: such a file is only ever replaced by a rename, in a private folder, so the mapped
    // bytes do not change.
    unsafe { memmap2::Mmap::map(&File::open(path)?) }
}

/// The decoded text of a regular file. A pipe or a device in its place would block the reader for
/// ever.
pub fn read_text(path: &Path) -> Option<String> {
    fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
    Some(super::text::decode(&fs::read(path).ok()?)?.into_owned())
}

/// The one place for a worker that waits to refresh the index in a folder, unless it is taken. It
/// is held until the file is closed.
pub fn take_refresh_queue(folder: &Path) -> Option<fs::File> {
    open_private(&folder.join("queue")).ok().filter(|file| file.try_lock().is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_replaced_though_a_reader_has_it_open_for_a_moment() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("notes");
        replace_private(&path, b"old").unwrap();
        let reader = File::open(&path).unwrap();
        let reading = thread::spawn(move || {
            thread::sleep(Duration::from_millis(100));
            io::read_to_string(reader).unwrap()
        });
        replace_private(&path, b"new").unwrap();
        assert_eq!([reading.join().unwrap(), read_text(&path).unwrap()], ["old", "new"]);
    }
}
