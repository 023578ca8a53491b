//! Splits a command line as the shell would, for the small part of its syntax that can neither
//! write nor substitute.

use std::mem;
use std::str::Chars;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Word {
    /// Without its quotes.
    pub text: String,
    /// Holds an unquoted `*`, `{`, `~` or the like, so the program may be given something else.
    pub expands: bool,
}

#[derive(Debug, Default, PartialEq)]
pub struct Pipeline {
    /// No stage is empty.
    pub stages: Vec<Vec<Word>>,
    /// When the pipeline after it runs.
    pub next_runs: Condition,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Condition {
    #[default]
    Always,
    OnSuccess,
    OnFailure,
}

const HARMLESS_REDIRECTS: [&str; 3] = ["2>/dev/null", "2> /dev/null", "2>&1"];

/// `None` for any syntax that is not on the allow-list.
pub fn split(line: &str) -> Option<Vec<Pipeline>> {
    let mut script = Script::default();
    let mut rest = line;
    loop {
        rest = rest.trim_start_matches([' ', '\t']);
        if let Some(after) = rest.strip_prefix("\\\n").or_else(|| after_harmless_redirect(rest)) {
            rest = after;
        } else if let Some(after) = rest.strip_prefix("&&").or_else(|| rest.strip_prefix("||")) {
            script.end_pipeline(if rest.starts_with('&') {
                Condition::OnSuccess
            } else {
                Condition::OnFailure
            })?;
            script.needs_more = true;
            rest = after;
        } else if let Some(after) = rest.strip_prefix('|') {
            script.end_stage()?;
            script.needs_more = true;
            rest = after;
        } else if let Some(after) = rest.strip_prefix([';', '\n']) {
            if rest.starts_with(';') || !script.words.is_empty() {
                script.end_pipeline(Condition::Always)?;
            }
            rest = after;
        } else if rest.is_empty() {
            return script.finish();
        } else {
            let mut chars = rest.chars();
            script.words.push(word(&mut chars)?);
            script.needs_more = false;
            rest = chars.as_str();
        }
    }
}

#[derive(Default)]
struct Script {
    pipelines: Vec<Pipeline>,
    stages: Vec<Vec<Word>>,
    words: Vec<Word>,
    needs_more: bool,
}

impl Script {
    fn end_stage(&mut self) -> Option<()> {
        (!self.words.is_empty()).then(|| self.stages.push(mem::take(&mut self.words)))
    }

    fn end_pipeline(&mut self, next_runs: Condition) -> Option<()> {
        self.end_stage()?;
        self.pipelines.push(Pipeline { stages: mem::take(&mut self.stages), next_runs });
        Some(())
    }

    fn finish(mut self) -> Option<Vec<Pipeline>> {
        if self.needs_more || !self.words.is_empty() {
            self.end_pipeline(Condition::Always)?;
        }
        Some(self.pipelines)
    }
}

fn after_harmless_redirect(rest: &str) -> Option<&str> {
    HARMLESS_REDIRECTS
        .iter()
        .find_map(|redirect| rest.strip_prefix(redirect))
        .filter(|after| ends_word(after))
}

fn ends_word(rest: &str) -> bool {
    rest.is_empty() || rest.starts_with([' ', '\t', '\n', ';', '|']) || rest.starts_with("&&")
}

fn word(chars: &mut Chars<'_>) -> Option<Word> {
    let mut word = Word::default();
    while !ends_word(chars.as_str()) {
        match chars.next()? {
            '\'' => {
                let (quoted, after) = chars.as_str().split_once('\'')?;
                word.text.push_str(quoted);
                *chars = after.chars();
            }
            '"' => double_quoted(chars, &mut word.text)?,
            '\\' => word.text.extend(Some(chars.next()?).filter(|&c| c != '\n')),
            c @ ('*' | '?' | '[' | ']' | '{' | '}' | '~') => {
                word.text.push(c);
                word.expands = true;
            }
            c if c.is_alphanumeric() || "_-./:=,+@%^".contains(c) => word.text.push(c),
            _ => return None,
        }
    }
    (!word.text.contains('\0')).then_some(word)
}

fn double_quoted(chars: &mut Chars<'_>, text: &mut String) -> Option<()> {
    loop {
        match chars.next()? {
            '"' => return Some(()),
            '`' => return None,
            // A `$` that ends a pattern or one of its alternatives is no substitution.
            '$' if !["\"", "|", "\\|"].iter().any(|end| chars.as_str().starts_with(end)) => {
                return None;
            }
            '\\' => match chars.next()? {
                '\n' => {}
                c @ ('"' | '\\' | '$' | '`') => text.push(c),
                c => text.extend(['\\', c]),
            },
            c => text.push(c),
        }
    }
}
