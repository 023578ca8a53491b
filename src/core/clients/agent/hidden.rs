//! Ways of hiding files that several clients share.

use std::path::Path;

use crate::base::state;
use crate::clients::deny::through_links;
use crate::workspace::{DenyRules, Pattern};

/// The rules of a file in the syntax of `.gitignore`, which start at `folder`.
pub fn ignore_file(folder: &Path, name: &str) -> Vec<Pattern> {
    ignore_rules(folder, &state::read_text(&folder.join(name)).unwrap_or_default())
}

fn ignore_rules(folder: &Path, text: &str) -> Vec<Pattern> {
    let mut patterns: Vec<Pattern> = Vec::new();
    let lines = text.lines().map(str::trim_end);
    for line in lines.filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let exception = line.strip_prefix('!');
        let rule = exception.unwrap_or(line);
        let glob = rule.trim_end_matches('/');
        let depth = if glob.contains('/') { "" } else { "**/" };
        // A final `**` is what lies in a folder, and not the folder.
        let inside = if glob.ends_with("**") { "/*" } else { "" };
        let pattern = Pattern::new(folder, &format!("{depth}{glob}{inside}"));
        match exception {
            _ if glob.is_empty() => {}
            Some(_) => patterns.iter_mut().for_each(|it| it.except(&pattern, rule.ends_with('/'))),
            None => patterns.push(pattern),
        }
    }
    patterns
}

/// A path or a glob that is absolute, starts with `~` or else starts at `folder`.
pub fn path_from(folder: &Path, path: &str) -> Vec<Pattern> {
    let path = state::expand_home(Path::new(path));
    let top = path.ancestors().last().unwrap_or(Path::new(""));
    let glob = path.strip_prefix(top).unwrap_or(&path).to_string_lossy();
    let glob = glob.replace(std::path::MAIN_SEPARATOR, "/");
    through_links(&folder.join(top), &glob)
}

/// A sandbox often hides the whole home folder and opens the project again.
pub fn narrower_than(root: &Path, mut patterns: Vec<Pattern>) -> Vec<Pattern> {
    patterns.retain(|pattern| !DenyRules::new(root, vec![pattern.clone()]).denies(""));
    patterns
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_ignore_file_reads_as_git_reads_it() {
        let root = Path::new("/nowhere/shop");
        for (text, hidden, visible) in [
            ("# a.ts\n\nvault/\n", "web/vault/a.ts", "a.ts"),
            ("/keys.ts", "keys.ts", "src/keys.ts"),
            ("src/*.key.ts \r\n", "src/a.key.ts", "web/src/a.key.ts"),
            ("/*\n!/src", "lib/a.ts", "src/deep/a.ts"),
            ("*\n!*/\n!*.ts", "src/a.py", "src/deep/a.ts"),
            ("*.key.ts\n!src/", "src/a.key.ts", "src/a.ts"),
            ("vault/**\n!vault/open.ts", "vault/a.ts", "vault/open.ts"),
            ("vault\n!vault/open.ts", "vault/open.ts", "open.ts"),
            ("!a.ts\na.ts", "a.ts", "b.ts"),
        ] {
            let rules = DenyRules::new(root, ignore_rules(root, text));
            assert!(rules.denies(hidden), "{text:?} shows {hidden}");
            for path in Path::new(visible).ancestors().filter_map(Path::to_str) {
                assert!(!rules.denies(path), "{text:?} hides {path:?}");
            }
        }
    }

    #[test]
    fn a_path_starts_at_the_top_or_at_the_folder() {
        let root = Path::new("/nowhere/shop");
        for path in ["/nowhere/*/vault", "vault", "./vault/**"] {
            let rules = DenyRules::new(root, path_from(root, path));
            assert!(rules.denies("vault/a.ts") && !rules.denies("a.ts"), "{path}");
        }
    }
}
