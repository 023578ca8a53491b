//! After an edit: the architecture rules that it has just broken.

use rustc_hash::FxHashSet;

use crate::commands::knowledge::rules::{Rulebook, Violation};
use crate::graph::Context;
use crate::render::Page;
use crate::steer::rule::{Decision, HookOutput, Rule, require};

const MOST_CHARS: usize = 1200;

/// `before` is what the file held before the edit. What was wrong already is for `codegraph check`
/// to say.
pub fn report(cx: &Context<'_>, book: &Rulebook<'_>, path: &str, before: &str) -> Decision {
    let file = cx.graph.file_at(path).ok_or(Rule::NotIndexed)?;
    let after = file.read(&cx.workspace.root).ok_or(Rule::Stale)?;
    let old_lines: FxHashSet<&str> = before.lines().map(str::trim).collect();
    let is_new = |Violation { line, specifier, .. }: &Violation| {
        let text = after.lines().nth((*line as usize).saturating_sub(1)).unwrap_or_default();
        // A name that is added to an old import changes its line, and no more.
        let was_imported = !specifier.is_empty()
            && (1..=before.matches(specifier).count()).contains(&after.matches(specifier).count());
        !old_lines.contains(text.trim()) && !was_imported
    };
    let added: Vec<Violation> = book.violations(cx, &[file]).into_iter().filter(is_new).collect();
    require(!added.is_empty(), Rule::NoNewViolation)?;
    let text = Page::render(MOST_CHARS, |page| {
        page.line(
            "codegraph: this edit breaks the project's architecture rules, so `codegraph check` \
             will fail.",
        );
        added.iter().for_each(|violation| page.line(format_args!(" {violation}")));
    });
    Ok(HookOutput::new(Rule::NewViolation, text))
}
