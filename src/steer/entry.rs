//! The entry points of the hook binaries. Each reads one event from standard input, and never
//! fails.

use super::call::parse;
use super::hook::{rule_of, run};
use super::{after_search, greeting, grounding, job, pre_tool};

/// SessionStart and SubagentStart.
pub fn session_start() {
    run(&["SessionStart", "SubagentStart"], greeting::decide);
}

pub fn pre_tool_use() {
    run(&["PreToolUse"], pre_tool::decide);
}

pub fn post_tool_use() {
    run(&["PostToolUse"], |event| match event.tool_name.as_str() {
        "Edit" | "MultiEdit" | "Write" => job::after_edit(event),
        _ => after_search::decide(event),
    });
}

pub fn user_prompt() {
    run(&["UserPromptSubmit"], grounding::decide);
}

/// The rule that a PreToolUse event gets, in this process: for the benchmark.
pub fn pre_tool_use_rule(event: &str) -> &'static str {
    rule_of(&parse(event).and_then(|event| pre_tool::decide(&event))).name()
}
