//! A change to one of the user's files: shown as a diff, or backed up and made by a rename.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, iter};

use anyhow::{Context, Result, bail, ensure};

use crate::base::model::nanoseconds;
use crate::base::paths::resolve;
use crate::base::{state, text};

const MOST_LINKS: usize = 40;

/// `None` stands for no file.
pub struct FileChange {
    pub path: PathBuf,
    pub before: Option<Vec<u8>>,
    pub after: Option<Vec<u8>>,
    /// Whether we wrote all of the file and made its folder. Then it needs no backup, and takes its
    /// folder with it.
    pub is_ours: bool,
}

impl FileChange {
    pub fn is_needed(&self) -> bool {
        self.before != self.after
    }

    /// It has one line of context, since the lines around ours may hold keys.
    pub fn diff(&self) -> String {
        let [before, after] = [&self.before, &self.after]
            .map(|bytes| bytes.as_deref().and_then(text::decode).unwrap_or_default());
        let name = self.path.display().to_string();
        let diff = similar::TextDiff::from_lines(&*before, &*after);
        diff.unified_diff().context_radius(1).header(&name, &name).to_string()
    }

    pub fn ensure_writable(&self) -> Result<()> {
        if fs::metadata(&self.path).is_ok_and(|metadata| metadata.permissions().readonly()) {
            bail!(
                "{} is read-only; make it writable, or apply the diff from --dry-run by hand",
                self.path.display()
            );
        }
        Ok(())
    }

    /// Works through any symlink. Gives the path of the backup, if one was made.
    pub fn make(&self) -> Result<Option<PathBuf>> {
        let path = self.path.display();
        let target = link_target(&self.path);
        let backup = self
            .before
            .as_deref()
            .filter(|_| !self.is_ours)
            .map(|bytes| back_up(&self.path, bytes))
            .transpose()?;
        let draft = self
            .after
            .as_ref()
            .map(|bytes| draft(&target, bytes, fs::metadata(&target).ok().as_ref()));
        let draft = draft
            .transpose()
            .with_context(|| format!("cannot write beside {}", target.display()))?;
        ensure!(
            read(&self.path)? == self.before,
            "another program has just changed {path}; run the command again"
        );
        let made = match draft {
            Some(draft) => state::put_in_place(draft, &target),
            None => fs::remove_file(&self.path),
        };
        made.with_context(|| format!("cannot change {path}"))?;
        if let (true, None, Some(folder)) = (self.is_ours, &self.after, self.path.parent()) {
            // This fails, as it should, when the user keeps something else there.
            let _ = fs::remove_dir(folder);
        }
        Ok(backup)
    }
}

pub fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    let bytes = match fs::metadata(path) {
        Ok(metadata) if metadata.is_file() => fs::read(path).map(Some),
        Ok(_) => Err(io::Error::other("it is not a regular file")),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
    };
    bytes.with_context(|| format!("cannot read {}", path.display()))
}

/// Where a chain of symlinks ends, even if nothing is there yet.
fn link_target(path: &Path) -> PathBuf {
    let next = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    resolve(
        &iter::successors(Some(path.to_owned()), next).take(MOST_LINKS).last().unwrap_or_default(),
    )
}

/// Backups stay out of the repository, and private: settings may hold keys.
fn back_up(path: &Path, bytes: &[u8]) -> Result<PathBuf> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let moment = nanoseconds(SystemTime::now()) / 1_000;
    let backup = state::data_home()
        .join("backups")
        .join(format!("{moment}-{}", name.trim_start_matches('.')));
    state::replace_private(&backup, bytes).with_context(|| {
        format!(
            "cannot write the backup {}; set CODEGRAPH_HOME to a writable folder",
            backup.display()
        )
    })?;
    Ok(backup)
}

fn draft(
    target: &Path,
    bytes: &[u8],
    like: Option<&fs::Metadata>,
) -> io::Result<tempfile::NamedTempFile> {
    let folder = target.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(bytes)?;
    if let Some(like) = like {
        // Under sudo the file must stay the user's. Anyone else may not give it away, and need not.
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            let _ = fchown(draft.as_file(), Some(like.uid()), Some(like.gid()));
        }
        draft.as_file().set_permissions(like.permissions())?;
    }
    draft.as_file().sync_all()?;
    Ok(draft)
}
