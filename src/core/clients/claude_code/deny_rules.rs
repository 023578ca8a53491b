//! The `deny` and `ask` Read rules of Claude Code's settings and the paths that its sandbox hides,
//! as absolute patterns.
//!
//! Where the client's reading depends on something that we cannot see, such as the folder it was
//! started in, the reading that hides more wins.

use std::path::{Path, PathBuf};

use super::policy::{self, Settings};
use crate::base::paths::resolve;
use crate::base::state;
use crate::clients::deny::{project_folders, strings_in, through_links};
use crate::workspace::git::tracked::Tracked;
use crate::workspace::{DenyRules, Pattern, Workspace, git};

const SHARED: &str = ".claude/settings.json";
const LOCAL: &str = ".claude/settings.local.json";
const RESTRICTIONS: &[&str] = &["deny", "ask"];

/// What the paths in a settings file start from.
#[derive(Clone, Copy)]
enum Scope<'a> {
    Project(&'a Path),
    /// Local settings lie at the top, and are read from whichever folder the client was started in.
    Local(&'a Path),
    /// User and managed settings bind every project, and the client may start in any folder of it.
    Everywhere {
        settings_folder: &'a Path,
        project: &'a Path,
    },
}

pub(super) fn read_rules(workspace: &Workspace) -> Vec<Pattern> {
    let root = &workspace.root;
    let mut rules = Rules::default();
    let projects = project_folders(workspace);
    for project in &projects {
        rules.read(&project.join(SHARED), Scope::Project(project));
        rules.read(&project.join(LOCAL), Scope::Local(project));
    }
    // Another worktree holds the same secrets, though its branch may be older than the rule.
    if let Some(main) = git::main_worktree(root) {
        let is_sibling = |project: &&PathBuf| {
            *project != root && git::main_worktree(project).as_ref() == Some(&main)
        };
        let siblings =
            projects.iter().filter(is_sibling).chain(Some(&main).filter(|&it| it != root));
        for sibling in siblings {
            rules.read(&sibling.join(SHARED), Scope::Project(root));
            rules.read(&sibling.join(LOCAL), Scope::Local(root));
        }
    }
    let holders = projects.iter().filter(|project| root.starts_with(project));
    let project = holders.min_by_key(|project| project.as_os_str().len()).unwrap_or(root);
    for Settings { place, text } in global_settings() {
        let settings_folder = place.parent().filter(|it| it.is_absolute()).unwrap_or(project);
        rules.add(&text, Scope::Everywhere { settings_folder, project });
    }
    rules.binding(root)
}

/// The folders that the user or their organisation has added to the session. Settings that came
/// with the repository do not count, since it must not widen what an agent may ask about.
pub(super) fn additional_folders(launched_in: Option<&Path>) -> Vec<PathBuf> {
    let local = launched_in.and_then(untracked_local_settings);
    let all = global_settings().into_iter().chain(local);
    let named = all.flat_map(|settings| strings_in(&settings.text, &["additionalDirectories"]));
    let start = launched_in.unwrap_or(Path::new(""));
    let folders = named.map(|folder| start.join(state::expand_home(Path::new(&folder))));
    folders.filter(|folder| folder.is_absolute()).collect()
}

/// `/add-dir` remembers a folder there. A link, or a name in another case, could smuggle in a file
/// that the repository brought.
fn untracked_local_settings(launched_in: &Path) -> Option<Settings> {
    let launched_in = resolve(launched_in);
    let top = git::worktree_top(&launched_in)?;
    let file = top.join(LOCAL);
    let settings = Settings::in_file(file.clone()).filter(|_| resolve(&file) == file)?;
    (!Tracked::of(top).may_cover(LOCAL)).then_some(settings)
}

fn global_settings() -> Vec<Settings> {
    let user = super::config_dir().and_then(|dir| Settings::in_file(dir.join("settings.json")));
    user.into_iter().chain(policy::managed_settings()).collect()
}

#[derive(Default)]
struct Rules {
    denied: Vec<Pattern>,
    sandbox_denied: Vec<Pattern>,
    sandbox_allowed: Vec<Pattern>,
}

impl Rules {
    fn read(&mut self, file: &Path, scope: Scope<'_>) {
        if let Some(text) = state::read_text(file) {
            self.add(&text, scope);
        }
    }

    fn add(&mut self, text: &str, scope: Scope<'_>) {
        for rule in strings_in(text, RESTRICTIONS) {
            self.denied.extend(read_path(&rule).into_iter().flat_map(|path| scope.read(path)));
        }
        for path in strings_in(text, &["denyRead"]) {
            self.sandbox_denied.extend(scope.read_in_sandbox(&path));
        }
        for path in strings_in(text, &["allowRead"]) {
            self.sandbox_allowed.extend(scope.read_in_sandbox(&path));
        }
    }

    /// A sandbox often hides the whole home folder and opens the project again. Nothing narrower
    /// than the root is ever uncovered.
    fn binding(mut self, root: &Path) -> Vec<Pattern> {
        let covers_root =
            |pattern: &Pattern| DenyRules::new(root, vec![pattern.clone()]).denies("");
        if self.sandbox_allowed.iter().any(covers_root) {
            self.sandbox_denied.retain(|pattern| !covers_root(pattern));
        }
        [self.denied, self.sandbox_denied].concat()
    }
}

/// The path of a Read rule. A rule without one covers every file.
fn read_path(rule: &str) -> Option<&str> {
    match rule.trim() {
        "Read" | "Read()" | "Read(*)" | "*" => Some("//"),
        rule => rule
            .strip_prefix("Read(")?
            .strip_suffix(')')
            .map(str::trim)
            .filter(|path| !path.starts_with('!')),
    }
}

/// The drive of an absolute path, and the rest. The client documents `//c/keys`, and whoever writes
/// `C:/keys` means the same.
fn on_drive(path: &str) -> Option<(&str, &str)> {
    let (first, rest) = path.strip_prefix("//").unwrap_or(path).split_once('/')?;
    let drive = first.strip_suffix(':').or(path.starts_with("//").then_some(first))?;
    matches!(drive.as_bytes(), [b'a'..=b'z' | b'A'..=b'Z']).then_some((drive, rest))
}

impl Scope<'_> {
    /// The sandbox takes `/tmp` for an absolute path, where a Read rule needs `//tmp`.
    fn read_in_sandbox(self, path: &str) -> Vec<Pattern> {
        match (self, path) {
            (_, "~") => self.read("~/"),
            (_, path) if path.starts_with('/') => self.read(&format!("/{path}")),
            (_, path) if path.starts_with("~/") => self.read(path),
            (Self::Project(folder) | Self::Local(folder), _) => through_links(folder, path),
            (Self::Everywhere { settings_folder, project }, _) => {
                [through_links(settings_folder, path), through_links(project, path)].concat()
            }
        }
    }

    fn read(self, path: &str) -> Vec<Pattern> {
        let path = if cfg!(windows) { &path.replace('\\', "/") } else { path };
        if let Some((drive, glob)) = on_drive(path).filter(|_| cfg!(windows)) {
            return through_links(Path::new(&format!("{drive}:/")), glob);
        }
        if let Some(glob) = path.strip_prefix("//") {
            return through_links(Path::new("/"), glob);
        }
        if let Some(glob) = path.strip_prefix("~/") {
            return state::real_home().map_or_else(Vec::new, |home| through_links(home, glob));
        }
        let relative = path.strip_prefix("./").unwrap_or(path);
        let at_any_depth = |folder| {
            let mut patterns = through_links(folder, relative);
            // Where it leads through no link and does not leave the folder, the last pattern covers
            // it.
            patterns
                .retain(|it| relative.starts_with("..") || *it != Pattern::new(folder, relative));
            patterns.push(Pattern::new(folder, &format!("**/{relative}")));
            patterns
        };
        match self {
            Self::Everywhere { settings_folder, project } if path.starts_with('/') => {
                [through_links(settings_folder, path), through_links(project, path)].concat()
            }
            Self::Everywhere { project, .. } => at_any_depth(project),
            Self::Local(folder) => at_any_depth(folder),
            // As in .gitignore, a single name matches at any depth. The client drops a final `/**`
            // first.
            Self::Project(folder)
                if !relative.trim_end_matches("/**").trim_end_matches('/').contains('/') =>
            {
                at_any_depth(folder)
            }
            Self::Project(folder) => through_links(folder, path),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ROOT: &str = "/nowhere/shop";

    fn rules(scope: Scope<'_>, rules: &[&str]) -> DenyRules {
        let paths = rules.iter().filter_map(|rule| read_path(rule));
        DenyRules::new(Path::new(ROOT), paths.flat_map(|path| scope.read(path)).collect())
    }

    fn restrictions(text: &str) -> Vec<String> {
        strings_in(text, RESTRICTIONS)
    }

    fn project() -> Scope<'static> {
        Scope::Project(Path::new(ROOT))
    }

    fn user() -> Scope<'static> {
        Scope::Everywhere {
            settings_folder: Path::new("/nowhere/.claude"),
            project: Path::new(ROOT),
        }
    }

    #[test]
    fn each_form_of_path_starts_where_the_client_starts_it() {
        let web = Scope::Project(Path::new("/nowhere/shop/web"));
        for (scope, rule, hidden, visible) in [
            (project(), "Read(./src/vault/**)", "src/vault/a.ts", "lib/src/vault/a.ts"),
            (project(), "Read(src/vault)", "src/Vault/deep/a.ts", "src/vaults/a.ts"),
            (project(), "Read(./.env)", "deep/.env", ".envoy"),
            (project(), "Read(secrets/**)", "deep/secrets/a.ts", "secrets.ts"),
            (project(), "Read(/keys.ts)", "keys.ts", "src/keys.ts"),
            (project(), "Read(//nowhere/*/src/*.key.ts)", "src/a.key.ts", "a.key.ts"),
            (project(), "Read(//**/prod.ts)", "a/prod.ts", "a/dev.ts"),
            (project(), "Read(../shop/a (old).ts)", "a (old).ts", "a.ts"),
            (web, "Read(./src/keys.ts)", "web/src/keys.ts", "src/keys.ts"),
            (user(), "Read(./src/keys.ts)", "web/src/keys.ts", "web/keys.ts"),
            (user(), "Read(/src/keys.ts)", "src/keys.ts", "web/src/keys.ts"),
        ] {
            let rules = rules(scope, &[rule]);
            assert!(rules.denies(hidden) && !rules.denies(visible), "{rule}: {rules:?}");
        }
    }

    #[test]
    fn a_rule_without_a_path_or_above_the_root_hides_everything() {
        for rule in ["Read", "Read(*)", "Read(**)", "Read(//nowhere/**)"] {
            assert!(rules(project(), &[rule]).denies("src/a.ts"), "{rule}");
        }
    }

    #[test]
    fn the_fingerprint_follows_only_what_is_hidden_here() {
        let print = |list: &[&str]| rules(project(), list).fingerprint();
        assert_eq!(print(&["Edit(./a/b)", "Bash(cat *)", "Read(//elsewhere/**)", "ReadMore"]), 0);
        assert_eq!(
            print(&["Read(./a/b/**)", "Read(.env)"]),
            print(&["Read(**/.env)", "Read(//nowhere/shop/a/b)"])
        );
        assert_ne!(print(&["Read(./a/b)"]), print(&["Read(./a/c)"]));
    }

    #[test]
    fn only_deny_and_ask_lists_count() {
        let text = r#"{"permissions": {"allow": ["Read(a)"], "deny": ["Read(b[1])", "Bash(echo \"]\")"],
            "ask": ["Read(\u0063)"], "defaultMode": "ask"}, "other": ["Read(d)"]}"#;
        assert_eq!(restrictions(text), ["Read(b[1])", "Bash(echo \"]\")", "Read(c)"]);
    }

    #[test]
    fn a_broken_file_uncovers_nothing() {
        let text = "{ // it's \"mine\n \"x\": \"open\n \"permissions\": {\"deny\": [/* ] */ \
                    \"Read(//a)\", \"Read(b)\",";
        assert_eq!(restrictions(text), ["Read(//a)", "Read(b)"]);
        for end in 0..text.len() {
            assert!(restrictions(&text[..end]).len() <= 2);
        }
    }
}
