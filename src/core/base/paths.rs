//! Paths: as text from a root, with `/` between their parts, and as the file system resolves them.

use std::path::{Component, Path, PathBuf};

pub fn file_name(path: &str) -> &str {
    // Names are short, so a plain loop beats the set-up of a search.
    &path[path.bytes().rposition(|byte| byte == b'/').map_or(0, |slash| slash + 1)..]
}

pub fn parent(path: &str) -> &str {
    &path[..path.bytes().rposition(|byte| byte == b'/').unwrap_or(0)]
}

/// The folder of a file, then its parent, and so on up to the root, which is `""`.
pub fn folders_above(path: &str) -> impl Iterator<Item = &str> + Clone {
    std::iter::successors(Some(parent(path)), |folder| (!folder.is_empty()).then(|| parent(folder)))
}

pub fn shared_folders(one: &str, other: &str) -> usize {
    parent(one).split('/').zip(parent(other).split('/')).take_while(|(a, b)| a == b).count()
}

/// A path relative to a folder, without `.` and `..`. `None` when it leaves the root.
pub fn join(folder: &str, relative: &str) -> Option<String> {
    let mut path = String::with_capacity(folder.len() + relative.len() + 8);
    path.push_str(folder);
    for part in relative.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if path.is_empty() => return None,
            ".." => path.truncate(parent(&path).len()),
            _ => path.extend([if path.is_empty() { "" } else { "/" }, part]),
        }
    }
    Some(path)
}

/// An HTTP path below a prefix. A path with no name in it adds nothing, not even a slash.
pub fn joined_route(prefix: &str, path: &str) -> String {
    if path.trim_matches('/').is_empty() { prefix.to_owned() } else { format!("{prefix}/{path}") }
}

/// A file's name without its folder and its extensions.
pub fn stem(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.split('.').find(|part| !part.is_empty()).unwrap_or(name)
}

/// Whether a path is the folder, or lies in it. The root is `""`.
pub fn is_within(path: &str, folder: &str) -> bool {
    folder.is_empty()
        || path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// A path that an agent wrote, as this system spells it. Git Bash has `/c/a` for `C:/a`.
pub fn native(written: &str) -> PathBuf {
    with_drive(written).filter(|_| cfg!(windows)).map_or_else(|| written.into(), PathBuf::from)
}

fn with_drive(path: &str) -> Option<String> {
    let rest = path.strip_prefix("/cygdrive/").or(path.strip_prefix('/'))?;
    let (drive, below) = rest.split_once('/').unwrap_or((rest, ""));
    matches!(drive.as_bytes(), [b'a'..=b'z' | b'A'..=b'Z']).then(|| format!("{drive}:/{below}"))
}

/// Follows the symlinks in as much of a path as exists.
pub fn resolve(path: &Path) -> PathBuf {
    let existing = path.ancestors().find_map(|head| Some((dunce::canonicalize(head).ok()?, head)));
    let Some((mut real, head)) = existing else { return path.to_owned() };
    for part in path.components().skip(head.components().count()) {
        match part {
            Component::ParentDir => drop(real.pop()),
            part => real.push(part),
        }
    }
    real
}

/// The same, given a folder with no symlink in it. Of a path below that, only the rest is looked at.
pub fn resolve_below(real_folder: &Path, path: &Path) -> PathBuf {
    // Elsewhere, resolving also puts the case of each name right.
    let rest = path.strip_prefix(real_folder).ok().filter(|_| cfg!(target_os = "linux"));
    let descend = |mut real: PathBuf, part| {
        real.push(part);
        (matches!(part, Component::Normal(_)) && real.read_link().is_err()).then_some(real)
    };
    let plain = rest.and_then(|rest| rest.components().try_fold(real_folder.to_owned(), descend));
    plain.unwrap_or_else(|| resolve(path))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_single_letter_is_a_drive() {
        assert_eq!(with_drive("/c/shop/a.ts").as_deref(), Some("c:/shop/a.ts"));
        assert_eq!(with_drive("/cygdrive/D").as_deref(), Some("D:/"));
        assert_eq!(["/tmp/a", "c/a", "//c/a", "/"].map(with_drive), [None, None, None, None]);
    }

    #[cfg(unix)]
    #[test]
    fn resolving_below_a_real_folder_equals_resolving_from_the_top() {
        let scratch = tempfile::tempdir().unwrap();
        let top = resolve(scratch.path());
        let root = top.join("root");
        std::fs::create_dir_all(root.join("src")).unwrap();
        std::fs::write(root.join("src/a.ts"), "").unwrap();
        for (target, link) in [(&*top, "out"), ("src".as_ref(), "alias"), ("gone".as_ref(), "dead")]
        {
            std::os::unix::fs::symlink(target, root.join(link)).unwrap();
        }
        for rest in ["", "src/a.ts", "src/new/b.ts", "alias/a.ts", "out/x", "dead", "src/../../x"] {
            assert_eq!(resolve_below(&root, &root.join(rest)), resolve(&root.join(rest)), "{rest}");
        }
        assert_eq!(resolve_below(&root, &root.join("alias/a.ts")), root.join("src/a.ts"));
    }
}
