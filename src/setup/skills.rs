//! The skills. A placed one ends in a checksum of its text, so any later version can tell whether
//! it was edited.

use std::fs;
use std::path::{Path, PathBuf};

use super::change::{FileChange, read};
use crate::base::{state, text};

const SKILLS: &[(&str, &str)] = &[
    ("graph", include_str!("../../install/skills/graph/SKILL.md")),
    ("graph-classify", include_str!("../../install/skills/graph-classify/SKILL.md")),
    ("graph-insights", include_str!("../../install/skills/graph-insights/SKILL.md")),
    ("graph-sync", include_str!("../../install/skills/graph-sync/SKILL.md")),
];
const SEAL: &str = "\n<!-- Placed by `codegraph install`, and yours once you edit it. ";

#[derive(Default)]
pub struct Plan {
    pub changes: Vec<FileChange>,
    /// Files under our names that are not as we wrote them.
    pub left: Vec<PathBuf>,
}

/// `folder` is the one that holds the settings.
pub fn place(folder: &Path) -> Plan {
    plan(folder, SKILLS)
}

pub fn remove(folder: &Path) -> Plan {
    plan(folder, &[])
}

/// Leaves the wanted skills, and none of the others that any version has placed.
fn plan(folder: &Path, wanted: &[(&str, &str)]) -> Plan {
    let folder = folder.join("skills");
    let present = fs::read_dir(&folder)
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|it| it.file_name().into_string().ok());
    let mut names: Vec<String> =
        present.chain(wanted.iter().map(|&(name, _)| name.into())).collect();
    names.sort_unstable();
    names.dedup();

    let mut plan = Plan::default();
    for name in names {
        let path = folder.join(&name).join("SKILL.md");
        let after = wanted
            .iter()
            .find(|skill| skill.0 == name)
            .map(|(_, text)| sealed(&text.replace("\r\n", "\n")));
        match read(&path)
            .map(|bytes| (bytes.as_deref().and_then(|bytes| unedited(&name, bytes)), bytes))
        {
            Ok((text, _)) if text.is_some() && text == after => {}
            Ok((Some(_), before) | (_, before @ None)) => {
                plan.changes.push(FileChange {
                    path,
                    before,
                    after: after.map(String::into_bytes),
                    is_ours: true,
                });
            }
            _ => plan.left.extend(SKILLS.iter().any(|skill| skill.0 == name).then_some(path)),
        }
    }
    plan
}

fn sealed(text: &str) -> String {
    format!("{text}{SEAL}{:016x} -->\n", state::stable_hash(text.as_bytes()))
}

/// The text of a skill that we placed under this name, whatever git has done to its line ends. A
/// copy is the user's.
fn unedited(name: &str, bytes: &[u8]) -> Option<String> {
    let text = text::decode(bytes)?.replace("\r\n", "\n");
    let (body, _) = text.rsplit_once(SEAL)?;
    (sealed(body) == text && body.contains(&format!("\nname: {name}\n"))).then_some(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn carry_out(plan: Plan) -> Vec<PathBuf> {
        for change in plan.changes.iter().filter(|change| change.is_needed()) {
            change.make().unwrap();
        }
        plan.left
    }

    #[test]
    fn an_upgrade_renews_and_retires_only_what_nobody_edited() {
        let scratch = tempfile::tempdir().unwrap();
        let folder = scratch.path();
        let file = |name: &str| scratch.path().join("skills").join(name).join("SKILL.md");
        let old = [
            ("graph", "\nname: graph\n"),
            ("graph-sync", "\nname: graph-sync\n"),
            ("gone", "\nname: gone\n"),
        ];
        carry_out(plan(folder, &old));
        let edited = fs::read_to_string(file("graph-sync")).unwrap() + "My own step.\n";
        fs::write(file("graph-sync"), &edited).unwrap();
        fs::create_dir(folder.join("skills/copy")).unwrap();
        fs::copy(file("graph"), file("copy")).unwrap();
        fs::write(file("graph"), fs::read_to_string(file("graph")).unwrap().replace('\n', "\r\n"))
            .unwrap();

        assert_eq!(carry_out(place(folder)), [file("graph-sync")]);
        assert!(fs::read_to_string(file("graph")).unwrap().contains("codegraph summary"));
        assert!(
            !folder.join("skills/gone").exists()
                && !place(folder).changes.iter().any(FileChange::is_needed)
        );

        carry_out(remove(folder));
        assert_eq!(fs::read_dir(folder.join("skills")).unwrap().count(), 2);
        assert!(file("copy").exists() && fs::read_to_string(file("graph-sync")).unwrap() == edited);
    }
}
