//! `#[cfg(…)]`: <https://doc.rust-lang.org/reference/conditional-compilation.html>.

use crate::lang::platforms;
use crate::lang::treesitter::Node;

/// Whether one of these attributes rules the assumed platform out.
pub fn is_for_other_platform(attributes: &[Node<'_>]) -> bool {
    attributes.iter().any(|attribute| {
        let condition =
            attribute.text().strip_prefix("#[cfg(").and_then(|it| it.strip_suffix(")]"));
        condition.filter(|it| it.len() <= LONGEST).and_then(holds) == Some(false)
    })
}

/// Each bracket costs a level of recursion and a scan.
const LONGEST: usize = 1000;

fn holds(condition: &str) -> Option<bool> {
    let condition = condition.trim();
    let Some((operator, rest)) = condition.split_once('(') else {
        let value = match condition.split_once('=') {
            Some((key, value)) if key.starts_with("target_") => value.trim().trim_matches('"'),
            _ => condition,
        };
        return platforms::holds(value);
    };
    let operands = platforms::split_outside_brackets(rest.strip_suffix(')')?, ",");
    let mut values = operands.into_iter().filter(|it| !it.trim().is_empty()).map(holds);
    match operator {
        "not" => values.next()?.map(|value| !value),
        "any" => platforms::combine(values, true),
        "all" => platforms::combine(values, false),
        _ => None,
    }
}
