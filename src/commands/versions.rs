//! The symbols of a version of a file that is not the indexed one.

use crate::graph::diff::Declaration;
use crate::graph::uses::has_members;
use crate::index::assignments::Assignments;
use crate::lang::{self, Language};
use crate::snapshot::File;
use crate::workspace::Workspace;

/// Gives `None` for a half-typed text, where symbols only seem to be gone.
pub fn declarations(file: File<'_>, text: &str) -> Option<Vec<Declaration>> {
    read(Language::named(file.language().name)?, file.path(), text)
}

/// The same for a file that the index may lack. It also gives `None` in no known language.
pub fn declarations_at(workspace: &Workspace, path: &str, text: &str) -> Option<Vec<Declaration>> {
    read(Assignments::above(workspace, path).language_of_file(path, text)?, path, text)
}

fn read(language: &Language, path: &str, text: &str) -> Option<Vec<Declaration>> {
    let mut declarations: Vec<Declaration> = Vec::new();
    for symbol in lang::symbols(language, path, text.trim_start_matches('\u{feff}'))? {
        let owner = symbol.owner.and_then(|owner| declarations.get(owner as usize));
        let parts = [owner.map_or("", |it| &it.qualified_name), &symbol.receiver, &symbol.name];
        let parts: Vec<&str> = parts.into_iter().filter(|part| !part.is_empty()).collect();
        let is_member = !symbol.receiver.is_empty() || owner.is_some_and(|it| has_members(it.kind));
        declarations.push(Declaration {
            qualified_name: parts.join("."),
            name: symbol.name,
            kind: symbol.kind,
            is_member,
            flags: symbol.flags,
            lines: symbol.lines,
            signature: symbol.signature,
        });
    }
    Some(declarations)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::diff::{Fate, changes};

    fn fates(path: &str, before: &str, after: &str) -> Vec<(String, Fate)> {
        let language = Language::of(path).unwrap();
        let [before, after] = [before, after].map(|text| read(language, path, text).unwrap());
        changes(&before, &after).into_iter().map(|it| (it.old.qualified_name, it.fate)).collect()
    }

    #[test]
    fn bodies_layout_and_additions_change_nothing() {
        let before = "export function pay(a: number, b: string) { function inner() {} }\nexport \
                      class Till {}";
        let after = "export const fee = 1\nexport function pay(\n  a: number,\n  b: string,\n) \
                     {}\nexport class Till extends Error {}";
        assert_eq!(fates("a.ts", before, after), []);
    }

    #[test]
    fn a_class_that_goes_takes_its_members_along() {
        let fates = fates("a.ts", "export class Till { open() {} }", "");
        assert_eq!(fates, [("Till".into(), Fate::Removed)]);
    }

    #[test]
    fn a_new_name_in_the_same_place_is_a_rename() {
        let fates =
            fates("a.ts", "export class Till { open() {} }", "export class Till { start() {} }");
        assert_eq!(fates, [("Till.open".into(), Fate::Renamed("Till.start".into()))]);
    }

    #[test]
    fn the_name_of_a_go_receiver_is_no_part_of_the_signature_but_its_type_is() {
        let method = |receiver| format!("package a\nfunc ({receiver}) Open(n int) {{}}\n");
        let changes = |before, after| fates("a.go", &method(before), &method(after)).len();
        assert_eq!(changes("*Till", "t *Till"), 0);
        assert_eq!(changes("Till", "till Till"), 0);
        assert_eq!(changes("t Till", "_ Till"), 0);
        assert_eq!(changes("t Till", "t *Till"), 1);
    }
}
