//! Changing a config file. Its comments, its order, its line ends and its mode are kept.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use toml_edit::{Array, DocumentMut, InlineTable};

use super::{Key, TRUSTED_ROOTS, Value};
use crate::base::paths::resolve;
use crate::base::{state, text};
use crate::workspace::trust::Caller;
use crate::workspace::{config, existing_folder, is_too_wide};

const BOM: &str = "\u{FEFF}";

/// Sets an option to the words that were typed, or with `None` removes it.
pub fn set(file: &Path, name: &str, words: Option<Vec<String>>) -> Result<()> {
    let key = Key::named(name).map_err(|problem| anyhow!(problem))?;
    ensure!(key.name != TRUSTED_ROOTS, "trust is granted with `codegraph trust PATH`");
    let typed = |mut words: Vec<String>| {
        if words.len() == 1 { Value::Text(words.remove(0)) } else { Value::List(words) }
    };
    let value = words
        .map(|words| key.check(typed(words)))
        .transpose()
        .map_err(|problem| anyhow!(problem))?;
    edit(file, |document| put(document, key.name, value))
}

/// Lets agents query everything below a folder, or takes that back. Gives the folder as it is
/// stored.
pub fn set_trust(folder: &Path, is_trusted: bool, caller: Caller) -> Result<PathBuf> {
    if caller == Caller::Agent {
        bail!(
            "only the user can change what is trusted; ask them to run `codegraph trust` in their \
             own terminal"
        );
    }
    let folder = std::path::absolute(state::expand_home(folder))?;
    let folder = if is_trusted { existing_folder(&folder)? } else { resolve(&folder) };
    ensure!(
        !is_trusted || !is_too_wide(&folder),
        "{} is too wide to trust; name a folder in it",
        folder.display()
    );
    let name =
        folder.to_str().with_context(|| format!("{} is not valid Unicode", folder.display()))?;
    edit(&config::user_file(), |document| {
        let stored = document.get(TRUSTED_ROOTS);
        let listed = stored
            .and_then(|item| item.as_array())
            .into_iter()
            .flatten()
            .filter_map(|root| root.as_str());
        let roots = listed.chain(stored.and_then(|item| item.as_str()));
        let others = roots.filter(|root| resolve(&state::expand_home(Path::new(root))) != folder);
        let roots = others.chain(is_trusted.then_some(name)).map(str::to_owned).collect();
        put(document, TRUSTED_ROOTS, Some(Value::List(roots)))
    })?;
    Ok(folder)
}

fn put(document: &mut DocumentMut, name: &str, value: Option<Value>) -> Result<()> {
    let mut new: toml_edit::Value = match value {
        None => {
            document.remove(name);
            return Ok(());
        }
        Some(Value::Text(text)) => text.into(),
        Some(Value::Number(number)) => {
            i64::try_from(number).context("that number is too large")?.into()
        }
        Some(Value::Switch(on)) => on.into(),
        Some(Value::List(items)) => Array::from_iter(items).into(),
        Some(Value::Table(pairs)) => InlineTable::from_iter(pairs).into(),
    };
    if let Some(old) = document.get(name).and_then(|item| item.as_value()) {
        *new.decor_mut() = old.decor().clone();
    }
    document[name] = new.into();
    Ok(())
}

fn edit(file: &Path, change: impl FnOnce(&mut DocumentMut) -> Result<()>) -> Result<()> {
    let untouched = || format!("{} was left as it is", file.display());
    // The file itself is replaced by a rename, so the lock must be another. Where none can be had,
    // as with a read-only state folder, a project's file can still be edited.
    let lock = state::open_private(&state::data_home().join("config.lock"));
    let _held = lock.and_then(|lock| lock.lock().map(|()| lock));
    let bytes = match fs::read(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        read => read.with_context(untouched)?,
    };
    let old = text::decode(&bytes).context("it is not text").with_context(untouched)?;
    let mut document: DocumentMut = old.parse().with_context(untouched)?;
    change(&mut document)?;
    let mut new = document.to_string();
    if old.contains("\r\n") {
        new = new.replace("\r\n", "\n").replace('\n', "\r\n");
    }
    if bytes.starts_with(BOM.as_bytes()) {
        new.insert_str(0, BOM);
    }
    write_through(file, new.as_bytes()).with_context(|| format!("cannot write {}", file.display()))
}

/// By a rename onto what a symlink leads to.
fn write_through(file: &Path, bytes: &[u8]) -> std::io::Result<()> {
    let target = resolve(file);
    let (Ok(old), Some(folder)) = (fs::metadata(&target), target.parent()) else {
        return if file.ends_with(config::PROJECT_FILE) {
            fs::write(file, bytes)
        } else {
            state::replace_private(file, bytes)
        };
    };
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(bytes)?;
    draft.as_file().set_permissions(old.permissions())?;
    draft.as_file().sync_all()?;
    state::put_in_place(draft, &target)
}
