//! What git's config says about ignoring: the user's file of excludes, and whether case counts.
//!
//! Every query walks the tree, so git is only started for a config that cannot be read simply.

use std::path::{Path, PathBuf};

use ignore::gitignore::gitconfig_excludes_path;

use crate::base::state;
use crate::workspace::git;

pub struct Excludes {
    /// The one that counts most comes last.
    pub files: Vec<PathBuf>,
    pub ignores_case: bool,
}

impl Excludes {
    pub fn of(top: &Path) -> Self {
        let common = git::git_dir(top).map(|dir| git::common_dir(&dir));
        let lines_of = |file: PathBuf| -> Vec<String> {
            let text = state::read_text(&file).unwrap_or_default().to_ascii_lowercase();
            text.lines().map(|line| line.replace([' ', '\t'], "")).collect()
        };
        let shared: Vec<String> = shared_configs().flat_map(lines_of).collect();
        let local = common.as_ref().map(|dir| lines_of(dir.join("config"))).unwrap_or_default();

        // This is the line that `git init` writes on macOS and Windows.
        let is_usual = |line: &String| line == "ignorecase=true";
        let is_about_case = |line: &String| line.contains("ignorecase");
        let needs_git = shared.iter().chain(&local).any(|line| line.starts_with("[include"))
            || shared.iter().any(is_about_case)
            || local.iter().any(|line| {
                line.contains("excludesfile") || is_about_case(line) && !is_usual(line)
            });
        let mut excludes = Self {
            files: Vec::from_iter(gitconfig_excludes_path()),
            ignores_case: local.iter().any(is_usual),
        };
        if needs_git {
            excludes.ask_git(top);
        }
        excludes.files.extend(common.map(|dir| dir.join("info/exclude")));
        excludes
    }

    fn ask_git(&mut self, top: &Path) {
        let names = r"^core\.(excludesfile|ignorecase)$";
        let rows = git::run(top, ["config", "-z", "--get-regexp", names]).unwrap_or_default();
        for row in rows.split_terminator('\0') {
            // A key without a value means true.
            match row.split_once('\n').unwrap_or((row, "true")) {
                ("core.excludesfile", path) => {
                    self.files = vec![top.join(state::expand_home(Path::new(path)))];
                }
                (_, value) => {
                    let spellings = ["true", "yes", "on", "1"];
                    self.ignores_case = spellings.iter().any(|it| it.eq_ignore_ascii_case(value));
                }
            }
        }
    }
}

/// The system's and the user's.
fn shared_configs() -> impl Iterator<Item = PathBuf> {
    let named = |name| state::variable(name).map(PathBuf::from);
    let in_home = |path| Some(state::home()?.join(path));
    let xdg = named("XDG_CONFIG_HOME").or_else(|| in_home(".config"));
    [
        named("GIT_CONFIG_SYSTEM").or_else(|| Some("/etc/gitconfig".into())),
        xdg.map(|folder| folder.join("git/config")),
        named("GIT_CONFIG_GLOBAL").or_else(|| in_home(".gitconfig")),
    ]
    .into_iter()
    .flatten()
}
