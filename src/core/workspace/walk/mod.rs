//! The one walk of a root. The index, the live text search and the watcher all see the files that
//! it admits.
//!
//! `ignore`'s own walker cannot ask git what it tracks, and its matchers are all that is needed
//! here.

pub mod sweep;

use std::fs::{self, DirEntry};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::git::excludes::Excludes;
use super::git::tracked::Tracked;
use super::{DenyRules, Globs, Workspace, git, has_manifest, is_installed};
use crate::base::paths::is_within;
use crate::base::state;
use crate::base::text::is_listed;

const GIT_IGNORE: &str = ".gitignore";
const OWN_IGNORE: &str = ".codegraphignore";
const NEVER_ENTERED: &[&str] = &[".git", ".hg", ".svn", ".jj", "node_modules", "__pycache__"];
/// Skipped unless git tracks something in them.
const OUTPUT_FOLDERS: &str = "dist build out coverage target obj bower_components .next .nuxt \
                              .output .svelte-kit .angular .turbo .cache .parcel-cache .vercel \
                              .yarn .gradle .godot .venv venv .tox .mypy_cache site-packages";
const MINIFIED: &[&str] = &[".min.js", ".min.mjs", ".min.cjs", "-min.js"];
/// `include` does not narrow these, since imports resolve through manifests.
const MANIFEST_ENDINGS: &[&str] =
    &[".json", ".toml", ".yaml", ".xml", ".mod", ".work", ".godot", "README.md", ".gitattributes"];
/// Far beyond any real tree, and within the stack of a worker thread.
const DEEPEST: usize = 100;

/// Something that the walk met. Paths start at the root, which is `""`, and have `/` between their
/// parts. What is ignored or denied is never met.
pub enum WalkEntry<'a> {
    Folder(&'a str),
    File {
        path: &'a str,
        entry: &'a DirEntry,
    },
    /// Left out for a reason that the user did not choose. The path of a folder ends in `/`.
    Skipped {
        path: &'a str,
        reason: &'a str,
    },
}

/// Walks the file or folder at `under` on all cores, and gives what `pick` made of each find, in no
/// fixed order.
pub fn walk<T: Send>(
    workspace: &Workspace,
    deny: &DenyRules,
    under: &str,
    pick: impl Fn(WalkEntry<'_>) -> Option<T> + Sync,
) -> Vec<T> {
    let include = Globs::new(&workspace.config.include);
    let exclude = Globs::new(&workspace.config.exclude);
    let walker = Walker { root: &workspace.root, deny, under, include, exclude, pick };
    walker.folder("", IgnoreStack::above(&workspace.root))
}

struct Walker<'a, Pick> {
    root: &'a Path,
    deny: &'a DenyRules,
    under: &'a str,
    include: Globs,
    exclude: Globs,
    pick: Pick,
}

impl<T: Send, Pick: Fn(WalkEntry<'_>) -> Option<T> + Sync> Walker<'_, Pick> {
    fn folder(&self, path: &str, mut rules: IgnoreStack) -> Vec<T> {
        let dir = self.root.join(path);
        let entries: Vec<_> = match fs::read_dir(&dir) {
            Ok(entries) => entries.flatten().map(|entry| (entry.file_name(), entry)).collect(),
            Err(error) => {
                return self.skip_folder(path, &format!("cannot be read: {}", error.kind()));
            }
        };
        let holds = |wanted: &str| entries.iter().any(|(name, _)| name == wanted);
        if holds(".git") {
            if !path.is_empty() && git::is_linked_worktree(&dir) {
                return Vec::new();
            }
            rules.enter_repository(&dir, Place::at(path));
        }
        rules.read_ignore_files(&dir, &Place::at(path), holds);

        let mut picked: Vec<T> = self.offer(path, WalkEntry::Folder(path)).into_iter().collect();
        let mut folders = Vec::new();
        let mut child = if path.is_empty() { String::new() } else { format!("{path}/") };
        let name_start = child.len();
        for (name, entry) in &entries {
            child.truncate(name_start);
            child.push_str(&name.to_string_lossy());
            let Ok(kind) = entry.file_type() else { continue };
            let Some(standing) = self.standing(&child, &child[name_start..], kind.is_dir(), &rules)
            else {
                continue;
            };
            if name.to_str().is_none() {
                picked.extend(self.skip(&child, "its name is not valid Unicode"));
            } else if child[name_start..].contains(char::is_control) {
                // Printed anywhere, such a name could pass for a line of ours.
                let mut shown = child.replace(char::is_control, "\u{FFFD}");
                shown.extend(kind.is_dir().then_some('/'));
                picked.extend(self.skip(&shown, "its name holds a control character"));
            } else if kind.is_symlink() {
                picked.extend(self.link(&child));
            } else if kind.is_file() {
                picked.extend(self.file(&child, entry));
            } else if kind.is_dir() {
                let name = &child[name_start..];
                if standing == Standing::Plain && rules.is_output(&dir, name, &child) {
                    picked.extend(self.skip_folder(
                        &child,
                        "build output or installed code that git does not track",
                    ));
                } else if child.matches('/').count() >= DEEPEST {
                    picked.extend(self.skip_folder(&child, "nested too deep"));
                } else {
                    folders.push((
                        child.clone(),
                        IgnoreStack {
                            only_tracked: standing == Standing::Tracked,
                            ..rules.clone()
                        },
                    ));
                }
            }
        }
        // Frees the folder's descriptor before going deeper.
        drop(entries);
        let below: Vec<Vec<T>> =
            folders.into_par_iter().map(|(path, rules)| self.folder(&path, rules)).collect();
        picked.extend(below.into_iter().flatten());
        picked
    }

    /// `None` for what the walk must not see.
    fn standing(
        &self,
        path: &str,
        name: &str,
        is_dir: bool,
        rules: &IgnoreStack,
    ) -> Option<Standing> {
        let is_hidden = !(is_within(path, self.under) || is_within(self.under, path))
            || NEVER_ENTERED.contains(&name)
            || self.deny.denies(path)
            || self.exclude.verdict(path, is_dir) == Some(true);
        if is_hidden { None } else { rules.standing(path, is_dir) }
    }

    fn file(&self, path: &str, entry: &DirEntry) -> Option<T> {
        let is_included = self.include.is_empty()
            || self.include.covers(path)
            || MANIFEST_ENDINGS.iter().any(|ending| path.ends_with(ending));
        if !is_included {
            None
        } else if MINIFIED.iter().any(|ending| path.ends_with(ending)) {
            self.skip(path, "minified")
        } else {
            self.offer(path, WalkEntry::File { path, entry })
        }
    }

    /// No link is followed. One that stays inside the root leads to something that is walked under
    /// its own name.
    fn link(&self, path: &str) -> Option<T> {
        let target = dunce::canonicalize(self.root.join(path))
            .ok()
            .filter(|target| !target.starts_with(self.root))?;
        let reason = "a link that leads out of the root";
        if target.is_dir() { self.skip_folder(path, reason).pop() } else { self.skip(path, reason) }
    }

    fn skip(&self, path: &str, reason: &str) -> Option<T> {
        self.offer(path, WalkEntry::Skipped { path, reason })
    }

    fn skip_folder(&self, path: &str, reason: &str) -> Vec<T> {
        self.skip(&format!("{path}/"), reason).into_iter().collect()
    }

    fn offer(&self, path: &str, found: WalkEntry<'_>) -> Option<T> {
        is_within(path, self.under).then(|| (self.pick)(found))?
    }
}

/// Why something is admitted.
#[derive(Clone, Copy, PartialEq)]
enum Standing {
    Plain,
    /// A `!` line of `.codegraphignore` asks for it.
    Wanted,
    /// `.gitignore` covers it, yet git tracks it or something in it.
    Tracked,
}

/// The ignore rules in force in one folder.
#[derive(Clone, Default)]
struct IgnoreStack {
    git_ignores: Layers,
    own_ignores: Layers,
    repository: Option<Arc<Repository>>,
    only_tracked: bool,
    ignores_case: bool,
}

/// The innermost comes last.
type Layers = Vec<Arc<(Place, Globs)>>;

struct Repository {
    top: PathBuf,
    place: Place,
    tracked: OnceLock<Tracked>,
}

/// Where a folder stands, so that a path from the root can be read from that folder.
#[derive(Clone)]
enum Place {
    /// At or below the root: this many bytes are dropped from the front.
    Inside(usize),
    /// Above the root: this way down to the root is put in front.
    Above(String),
}

impl Place {
    fn at(path: &str) -> Self {
        Self::Inside(if path.is_empty() { 0 } else { path.len() + 1 })
    }

    fn read<R>(&self, path: &str, reader: impl FnOnce(&str) -> R) -> R {
        match self {
            Self::Inside(length) => reader(path.get(*length..).unwrap_or_default()),
            Self::Above(way_down) => reader(format!("{way_down}/{path}").trim_end_matches('/')),
        }
    }
}

impl IgnoreStack {
    /// What the repository around a root says, unless the root is no part of it, as a package in
    /// node_modules is not.
    fn above(root: &Path) -> Self {
        let mut rules = Self::default();
        let Some(top) = git::worktree_top(root).filter(|&top| top != root) else { return rules };
        let place = |dir: &Path| {
            Place::Above(
                root.strip_prefix(dir).unwrap_or(root).to_string_lossy().replace('\\', "/"),
            )
        };
        rules.enter_repository(top, place(top));
        let folders: Vec<&Path> =
            root.ancestors().skip(1).take_while(|dir| dir.starts_with(top)).collect();
        for dir in folders.into_iter().rev() {
            rules.read_ignore_files(dir, &place(dir), |_| true);
        }
        rules.own_ignores.clear();
        if rules.is_tracked("", true) && !is_installed(root) { rules } else { Self::default() }
    }

    fn enter_repository(&mut self, top: &Path, place: Place) {
        let Excludes { files, ignores_case } = Excludes::of(top);
        self.git_ignores =
            files.iter().filter_map(|file| layer(file, &place, ignores_case)).collect();
        self.ignores_case = ignores_case;
        self.repository =
            Some(Arc::new(Repository { top: top.to_owned(), place, tracked: OnceLock::new() }));
        self.only_tracked = false;
    }

    fn read_ignore_files(&mut self, dir: &Path, place: &Place, holds: impl Fn(&str) -> bool) {
        for (name, layers) in
            [(GIT_IGNORE, &mut self.git_ignores), (OWN_IGNORE, &mut self.own_ignores)]
        {
            if holds(name) && !dir.join(name).is_symlink() {
                layers.extend(layer(&dir.join(name), place, self.ignores_case));
            }
        }
    }

    fn standing(&self, path: &str, is_dir: bool) -> Option<Standing> {
        match verdict(&self.own_ignores, path, is_dir) {
            Some(true) => None,
            Some(false) => Some(Standing::Wanted),
            None if self.only_tracked || verdict(&self.git_ignores, path, is_dir) == Some(true) => {
                self.is_tracked(path, is_dir).then_some(Standing::Tracked)
            }
            None => Some(Standing::Plain),
        }
    }

    fn is_tracked(&self, path: &str, is_dir: bool) -> bool {
        self.repository.as_ref().is_some_and(|repository| {
            let tracked = repository.tracked.get_or_init(|| Tracked::of(&repository.top));
            repository.place.read(path, |path| {
                if is_dir { tracked.has_folder(path) } else { tracked.has_file(path) }
            })
        })
    }

    fn is_output(&self, parent: &Path, name: &str, path: &str) -> bool {
        if !is_listed(OUTPUT_FOLDERS, name) {
            false
        } else if self.repository.is_some() {
            !self.is_tracked(path, true)
        } else if is_installed(parent) {
            // Many packages ship nothing but their build.
            parent.join("src").is_dir()
        } else {
            // With no git to ask, `src/build` is taken for source and a `build` beside a manifest
            // is not.
            name.starts_with('.') || name == path || has_manifest(parent)
        }
    }
}

fn layer(file: &Path, place: &Place, ignores_case: bool) -> Option<Arc<(Place, Globs)>> {
    let rules = Globs::of_lines(state::read_text(file)?.lines(), ignores_case);
    (!rules.is_empty()).then(|| Arc::new((place.clone(), rules)))
}

/// Whether a path is ignored, by the innermost file that says anything of it.
fn verdict(layers: &Layers, path: &str, is_dir: bool) -> Option<bool> {
    layers.iter().rev().find_map(|layer| layer.0.read(path, |path| layer.1.verdict(path, is_dir)))
}
