//! Reads shell commands by a strict allow-list: what is not fully understood is never denied.

pub mod powershell;
mod search;
#[cfg(test)]
mod tests;
mod words;

use std::path::{Path, PathBuf};

use self::search::Program;
use self::words::{Condition, Pipeline, Word};
use super::call::{Call, Part, Placed};
use super::rule::{Rule, require};
use crate::base::model::Lines;

const HEAD_DEFAULT: u32 = 10;

/// The reads and searches that a command line consists of, or the rule by which it passes.
pub fn understand(line: &str) -> Result<Placed, Rule> {
    let pipelines = words::split(line).ok_or(Rule::ShellSyntax)?;
    let (folder, pipeline) = match pipelines.as_slice() {
        [] => return Err(Rule::OtherProgram),
        [only] => ("", only),
        [first, second]
            if first.next_runs == Condition::OnSuccess
                && let Some(folder) = cd_target(first) =>
        {
            (folder, second)
        }
        several => return chain(several).ok_or(Rule::SeveralCommands),
    };
    let mut parts = parts_of(pipeline)?;
    let call = match parts.pop() {
        Some(last) if !parts.is_empty() => Call::Chain([parts, vec![last]].concat()),
        Some(Part::Read { path, lines }) => Call::Read { path, lines },
        Some(Part::Search(search)) => Call::Search(search),
        Some(Part::Echo(_)) | None => return Err(Rule::OtherProgram),
    };
    Ok(Placed { folder: folder.into(), call })
}

/// Only a whole read can make a chain worth answering. Each path gets the folder that it ran in.
fn chain(pipelines: &[Pipeline]) -> Option<Placed> {
    let mut folder = PathBuf::new();
    let mut parts = Vec::new();
    for pipeline in pipelines {
        if pipeline.next_runs == Condition::OnFailure {
            return None;
        }
        if let Some(target) = cd_target(pipeline) {
            folder.push(target);
            continue;
        }
        for mut part in parts_of(pipeline).ok()? {
            // A glob with a slash starts at the folder, which a part does not keep.
            if matches!(&part, Part::Search(search) if search.globs.iter().any(|glob| glob.trim_end_matches('/').contains('/')))
            {
                return None;
            }
            for path in part.paths_mut() {
                *path = folder.join(&path).to_str()?.into();
            }
            parts.push(part);
        }
    }
    let has_whole_read = parts.iter().any(|part| matches!(part, Part::Read { lines: None, .. }));
    has_whole_read.then(|| Placed { folder: String::new(), call: Call::Chain(parts) })
}

/// One part as a rule, and one for each file of a `cat`.
fn parts_of(pipeline: &Pipeline) -> Result<Vec<Part>, Rule> {
    let (command, filters) = pipeline.stages.split_first().ok_or(Rule::ShellSyntax)?;
    let mut parts = simple_command(command)?;
    match (&mut parts[..], filters) {
        (_, []) => {}
        ([Part::Search(search)], [filter]) => {
            search.head = Some(head_count(filter).ok_or(Rule::Piped)?)
        }
        ([Part::Read { lines: lines @ None, .. }], [filter]) => {
            *lines = Some(sed_filter(filter).ok_or(Rule::Piped)?)
        }
        _ => return Err(Rule::Piped),
    }
    Ok(parts)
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
        let command = pipeline.stages.first().and_then(|command| Program::run_by(command));
        let Some((_, arguments)) = command else { continue };
        let operands = arguments
            .iter()
            .filter(|word| !word.text.starts_with('-'))
            .map(|word| word.text.clone());
        searches.push(RanSearch { folder: folder.clone(), operands: operands.collect() });
    }
    require(!searches.is_empty(), Rule::OtherProgram)?;
    Ok(searches)
}

/// Whether a command line does nothing but read, search and list. It is for counting, and so is
/// lenient about flags.
pub fn only_looks(line: &str) -> bool {
    let looks = |command: &Vec<Word>| {
        let has = |flags: &[&str]| {
            command.iter().any(|word| flags.iter().any(|flag| word.text.starts_with(flag)))
        };
        Program::run_by(command).is_some()
            || match command[0].text.as_str() {
                "cat" | "nl" | "head" | "tail" | "ls" | "tree" | "wc" | "sort" | "uniq" | "cut"
                | "cd" | "echo" | "codegraph" => true,
                "sed" => has(&["-n"]) && !has(&["-i"]),
                "find" => !has(&["-exec", "-delete", "-ok"]),
                _ => false,
            }
    };
    words::split(line)
        .is_some_and(|pipelines| pipelines.iter().flat_map(|it| &it.stages).all(looks))
}

fn cd_target(pipeline: &Pipeline) -> Option<&str> {
    let [command] = pipeline.stages.as_slice() else { return None };
    match literal(command)?.as_slice() {
        ["cd", folder] if is_path(folder) => Some(folder),
        _ => None,
    }
}

fn simple_command(command: &[Word]) -> Result<Vec<Part>, Rule> {
    if let Some((program, arguments)) = Program::run_by(command) {
        return Ok(vec![Part::Search(
            search::read(program, arguments).ok_or(Rule::UnknownArgument)?,
        )]);
    }
    let (program, arguments) = command.split_first().ok_or(Rule::ShellSyntax)?;
    let words = literal(arguments);
    let parts = match program.text.as_str() {
        "cat" => words.and_then(|words| whole_reads(&words, &["-n", "--"])),
        "nl" => words.and_then(|words| whole_reads(&words, &["-ba"])),
        "sed" => words.and_then(|words| sed(&words)),
        "head" => return words.and_then(|words| head(&words)).ok_or(Rule::RangedRead),
        "tail" => return Err(Rule::RangedRead),
        "echo" => return words.and_then(|words| echo(&words)).ok_or(Rule::OtherProgram),
        _ => return Err(Rule::OtherProgram),
    };
    parts.ok_or(Rule::UnknownArgument)
}

/// Of the files after at most one of some flags, which only number the lines.
fn whole_reads(words: &[&str], flags: &[&str]) -> Option<Vec<Part>> {
    let paths = if flags.contains(words.first()?) { &words[1..] } else { words };
    let read = |&path: &&str| is_path(path).then(|| Part::Read { path: path.into(), lines: None });
    paths.iter().map(read).collect::<Option<Vec<Part>>>().filter(|parts| !parts.is_empty())
}

fn sed(words: &[&str]) -> Option<Vec<Part>> {
    let ["-n", script, path] = *words else { return None };
    ranged_read(path, sed_range(script)?)
}

fn sed_filter(command: &[Word]) -> Option<Lines> {
    let ["sed", "-n", script] = literal(command)?[..] else { return None };
    sed_range(script)
}

fn sed_range(script: &str) -> Option<Lines> {
    let range = script.strip_suffix('p')?;
    let (start, end) = range.split_once(',').unwrap_or((range, range));
    Some(Lines { start: number(start)?, end: number(end)? })
}

fn head(words: &[&str]) -> Option<Vec<Part>> {
    let (path, flags) = words.split_last()?;
    ranged_read(path, Lines { start: 1, end: head_lines(flags)? })
}

fn ranged_read(path: &str, lines: Lines) -> Option<Vec<Part>> {
    is_path(path).then(|| vec![Part::Read { path: path.into(), lines: Some(lines) }])
}

/// Shells differ on flags and backslashes. A row of dashes is no flag to any.
fn echo(words: &[&str]) -> Option<Vec<Part>> {
    let has_flag =
        words.first().is_some_and(|word| word.starts_with('-') && !word.starts_with("--"));
    let text = words.join(" ");
    (!has_flag && !text.contains('\\')).then(|| vec![Part::Echo(text)])
}

fn head_count(command: &[Word]) -> Option<u32> {
    match literal(command)?.as_slice() {
        ["head", flags @ ..] => head_lines(flags),
        _ => None,
    }
}

fn head_lines(flags: &[&str]) -> Option<u32> {
    match flags {
        [] => Some(HEAD_DEFAULT),
        ["-n", count] => number(count),
        [flag] => number(flag.strip_prefix("-n").or_else(|| flag.strip_prefix('-'))?),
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
