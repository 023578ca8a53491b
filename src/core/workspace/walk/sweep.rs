//! The list of files to index, each with what the file system says of it.

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Context, Result};

use crate::base::model::Stamp;
use crate::workspace::{DenyRules, WalkEntry, Workspace, walk};

/// Longer ones are dates, hashes and the like.
const LONGEST_EXTENSION: usize = 10;

/// Every list is sorted. Ignored and denied files appear in none.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Listing {
    pub files: Vec<(String, Stamp)>,
    /// A path and the reason. The path of a folder ends in `/`.
    pub skipped: Vec<(String, String)>,
    /// How many unwanted files have each extension.
    pub unindexed: Vec<(String, u32)>,
}

enum Item {
    File(String, Stamp),
    Skipped(String, String),
    Unindexed(String),
}

/// Lists the files that are `wanted`, which is asked with a path from the root.
pub fn sweep(
    workspace: &Workspace,
    deny: &DenyRules,
    wanted: impl Fn(&str) -> bool + Sync,
) -> Result<Listing> {
    let Workspace { root, config, .. } = workspace;
    fs::read_dir(root).with_context(|| format!("cannot read the folder {}", root.display()))?;
    let mut listing = Listing::default();
    let mut unindexed = BTreeMap::new();
    for item in walk(workspace, deny, "", |found| item(found, &wanted, config.max_file_bytes)) {
        match item {
            Item::File(path, stamp) => listing.files.push((path, stamp)),
            Item::Skipped(path, reason) => listing.skipped.push((path, reason)),
            Item::Unindexed(extension) => *unindexed.entry(extension).or_default() += 1,
        }
    }
    listing.files.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    let excess = listing.files.split_off(config.max_files.min(listing.files.len()));
    let reason = || format!("beyond the first {} files (max_files)", config.max_files);
    listing.skipped.extend(excess.into_iter().map(|(path, _)| (path, reason())));
    listing.skipped.sort_unstable();
    listing.unindexed = unindexed.into_iter().collect();
    Ok(listing)
}

fn item(found: WalkEntry<'_>, wanted: impl Fn(&str) -> bool, max_bytes: u64) -> Option<Item> {
    match found {
        WalkEntry::Folder(_) => None,
        WalkEntry::Skipped { path, reason } => {
            (path.ends_with('/') || wanted(path)).then(|| Item::Skipped(path.into(), reason.into()))
        }
        WalkEntry::File { path, .. } if !wanted(path) => extension(path).map(Item::Unindexed),
        WalkEntry::File { path, entry } => match entry.metadata() {
            Ok(metadata) if metadata.len() > max_bytes => Some(Item::Skipped(
                path.into(),
                format!("larger than {max_bytes} bytes (max_file_bytes)"),
            )),
            Ok(metadata) => Some(Item::File(path.into(), Stamp::of(&metadata))),
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => None,
            Err(error) => {
                Some(Item::Skipped(path.into(), format!("cannot be read: {}", error.kind())))
            }
        },
    }
}

fn extension(path: &str) -> Option<String> {
    let (stem, extension) = path.rsplit('/').next()?.rsplit_once('.')?;
    let is_plain = extension.len() <= LONGEST_EXTENSION
        && extension.bytes().all(|byte| byte.is_ascii_alphanumeric());
    (is_plain && !stem.is_empty() && !extension.is_empty()).then(|| extension.to_ascii_lowercase())
}
