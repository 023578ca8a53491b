//! Two places where the grammar misreads valid code, and a change of one blank puts it right.

use crate::lang::treesitter::Node;

pub fn changes(root: Node<'_>, source: &str, has_errors: bool) -> Vec<(usize, u8)> {
    let mut changes = Vec::new();
    // `@Name("a")` above a declaration is taken for the annotated expression `("a")`, unless the
    // declaration follows on the same line.
    for node in root.descendants().filter(|it| it.kind() == "annotated_expression") {
        let is_bracketed = node.children().last().is_some_and(|it| it.text().starts_with('('));
        if is_bracketed && let Some(rest) = source.get(node.end()..) {
            let gap = rest.len() - rest.trim_ascii_start().len();
            changes.extend((node.end()..node.end() + gap).map(|offset| (offset, b' ')));
        }
    }
    // The grammar wants a line break or a `;` behind the last member of a class.
    let mut start = 0;
    for line in source.split_inclusive('\n').filter(|_| has_errors) {
        let opens_type = ["class ", "object ", "interface "].iter().any(|it| line.contains(it));
        let blank = line.rfind(" }").filter(|&at| opens_type && !line[..at].ends_with(['{', ';']));
        changes.extend(blank.map(|at| (start + at, b';')));
        start += line.len();
    }
    changes
}
