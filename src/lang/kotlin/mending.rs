//! The places where the grammar misreads valid code, and a change of a character puts it right.

use crate::base::text::is_listed;
use crate::lang::treesitter::Node;

const SOFT_KEYWORDS: &str = "abstract actual annotation const data enum expect external final \
                             infix inline inner internal open operator override sealed suspend";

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
        // It takes the `inline` of `inline = true` for a modifier. Only the parser sees the capital.
        let code = line.trim_start();
        if code.split_once(" = ").is_some_and(|(name, _)| is_listed(SOFT_KEYWORDS, name)) {
            changes.push((start + line.len() - code.len(), b'A'));
        }
        start += line.len();
    }
    changes.extend(breaks_before_constructors(source).map(|offset| (offset, b' ')));
    changes
}

/// Inside another class, a class ends at the line break before its primary `constructor`.
fn breaks_before_constructors(source: &str) -> impl Iterator<Item = usize> {
    let heads = source.match_indices("constructor(").filter_map(|(at, _)| {
        let mut lines = source[..at].rsplit('\n');
        let mut start = at - lines.next()?.len();
        loop {
            let line = lines.next().filter(|it| !it.contains("//"))?;
            let line_break = start - 1;
            if !line.trim_start().starts_with('@') || line.contains("class ") {
                let (before, rest) = line.split_once("class ")?;
                let is_head = !rest.contains(['(', '{']) && !before.contains('*');
                return (is_head && before.starts_with([' ', '\t'])).then_some(line_break..at);
            }
            start = line_break - line.len();
        }
    });
    heads.flatten().filter(|&offset| matches!(source.as_bytes()[offset], b'\r' | b'\n'))
}
