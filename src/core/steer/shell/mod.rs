//! Reads shell commands by a strict allow-list: what is not fully understood is never denied.

mod search;
#[cfg(test)]
mod tests;
mod words;

use std::path::{Path, PathBuf};

use self::search::Program;
use self::words::{Pipeline, Word};
use super::call::{Call, Placed};
use super::rule::{Rule, require};
use crate::base::model::Lines;

const HEAD_DEFAULT: u32 = 10;

/// The one read or search that a command line consists of, or the rule by which it passes.
pub fn understand(line: &str) -> Result<Placed, Rule> {
    let pipelines = words::split(line).ok_or(Rule::ShellSyntax)?;
    let (folder, pipeline) = match pipelines.as_slice() {
        [] => return Err(Rule::OtherProgram),
        [only] => ("", only),
        [first, second] if first.guards_next => {
            (cd_target(first).ok_or(Rule::SeveralCommands)?, second)
        }
        _ => return Err(Rule::SeveralCommands),
    };
    let (command, filters) = pipeline.stages.split_first().ok_or(Rule::ShellSyntax)?;
    let mut call = simple_command(command)?;
    match (&mut call, filters) {
        (_, []) => {}
        (Call::Search(search), [filter]) => {
            search.head = Some(head_count(filter).ok_or(Rule::Piped)?)
        }
        _ => return Err(Rule::Piped),
    }
    Ok(Placed { folder: folder.into(), call })
}

/// A search among whatever else a command line ran.
#[derive(Debug, PartialEq)]
pub struct RanSearch {
    /// Where it ran, relative to where the command line began.
    pub folder: PathBuf,
    /// Every argument that is no flag. A search of one file prints no path, and that file is among
    /// these.
    pub operands: Vec<String>,
}

/// The searches of a command line that has already run. This may be lenient, as their output is
/// checked against the files before anything is said of it.
pub fn searches_in(line: &str) -> Result<Vec<RanSearch>, Rule> {
    let (mut folder, mut searches) = (PathBuf::new(), Vec::new());
    for pipeline in words::split(line).ok_or(Rule::ShellSyntax)? {
        if let Some(target) = cd_target(&pipeline) {
            folder.push(Path::new(target));
        }
        let arguments = match pipeline.stages.first().map(Vec::as_slice) {
            Some([git, grep, rest @ ..]) if git.text == "git" && grep.text == "grep" => rest,
            Some([program, rest @ ..]) if Program::named(&program.text).is_some() => rest,
            _ => continue,
        };
        let operands = arguments
            .iter()
            .filter(|word| !word.text.starts_with('-'))
            .map(|word| word.text.clone());
        searches.push(RanSearch { folder: folder.clone(), operands: operands.collect() });
    }
    require(!searches.is_empty(), Rule::OtherProgram)?;
    Ok(searches)
}

fn cd_target(pipeline: &Pipeline) -> Option<&str> {
    let [command] = pipeline.stages.as_slice() else { return None };
    match literal(command)?.as_slice() {
        ["cd", folder] if is_path(folder) => Some(folder),
        _ => None,
    }
}

fn simple_command(command: &[Word]) -> Result<Call, Rule> {
    let (program, arguments) = command.split_first().ok_or(Rule::ShellSyntax)?;
    let call = match program.text.as_str() {
        "cat" => cat(arguments),
        "sed" => sed(arguments),
        "head" | "tail" => return Err(Rule::RangedRead),
        name => search::read(Program::named(name).ok_or(Rule::OtherProgram)?, arguments)
            .map(Call::Search),
    };
    call.ok_or(Rule::UnknownArgument)
}

fn cat(arguments: &[Word]) -> Option<Call> {
    match literal(arguments)?.as_slice() {
        [path] | ["-n" | "--", path] if is_path(path) => {
            Some(Call::Read { path: (*path).into(), lines: None })
        }
        _ => None,
    }
}

fn sed(arguments: &[Word]) -> Option<Call> {
    let ["-n", script, path] = literal(arguments)?[..] else { return None };
    let range = script.strip_suffix('p').filter(|_| is_path(path))?;
    let (start, end) = range.split_once(',').unwrap_or((range, range));
    Some(Call::Read {
        path: path.into(),
        lines: Some(Lines { start: number(start)?, end: number(end)? }),
    })
}

fn head_count(command: &[Word]) -> Option<u32> {
    match literal(command)?.as_slice() {
        ["head"] => Some(HEAD_DEFAULT),
        ["head", "-n", count] => number(count),
        ["head", flag] => number(flag.strip_prefix("-n").or_else(|| flag.strip_prefix('-'))?),
        _ => None,
    }
}

/// Digits alone: to `sed`, the `+5` that `parse` accepts means something else.
fn number(text: &str) -> Option<u32> {
    text.parse().ok().filter(|_| !text.starts_with('+'))
}

fn is_path(word: &str) -> bool {
    !word.is_empty() && !word.starts_with('-')
}

fn literal(words: &[Word]) -> Option<Vec<&str>> {
    words.iter().map(|word| (!word.expands).then_some(word.text.as_str())).collect()
}
