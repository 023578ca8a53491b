//! The arguments of `grep`, `git grep` and `rg`. Any flag that is not listed here lets the call
//! through.

use super::words::Word;
use crate::steer::call::{Dialect, Search};

#[derive(Clone, Copy, PartialEq)]
pub enum Program {
    Grep(Dialect),
    GitGrep,
    Ripgrep,
}

impl Program {
    /// The search program that a command runs, and its arguments.
    pub fn run_by(command: &[Word]) -> Option<(Self, &[Word])> {
        let (name, arguments) = command.split_first()?;
        let program = match name.text.as_str() {
            "grep" => Self::Grep(Dialect::Basic),
            "egrep" => Self::Grep(Dialect::Extended),
            "fgrep" => Self::Grep(Dialect::Fixed),
            "rg" => Self::Ripgrep,
            "git" if arguments.first()?.text == "grep" => {
                return Some((Self::GitGrep, &arguments[1..]));
            }
            _ => return None,
        };
        Some((program, arguments))
    }

    fn takes_value(self, flag: &str) -> bool {
        matches!(
            flag,
            "A" | "B" | "C" | "e" | "after-context" | "before-context" | "context" | "regexp"
        ) || match self {
            Self::Grep(_) => matches!(flag, "include" | "exclude" | "exclude-dir"),
            Self::GitGrep => false,
            Self::Ripgrep => matches!(flag, "g" | "glob" | "t" | "type"),
        }
    }
}

struct Reader {
    program: Program,
    search: Search,
    pattern: Option<String>,
}

pub fn read(program: Program, arguments: &[Word]) -> Option<Search> {
    let search = match program {
        Program::Grep(dialect) => Search { dialect, ..Search::default() },
        Program::GitGrep => Search { recursive: true, ..Search::default() },
        Program::Ripgrep => {
            Search { dialect: Dialect::Extended, recursive: true, ..Search::default() }
        }
    };
    let mut reader = Reader { program, search, pattern: None };
    let mut operands = Vec::new();
    let mut words = arguments.iter();
    while let Some(word) = words.next() {
        let mut next_value =
            || words.next().filter(|value| !value.expands).map(|value| value.text.as_str());
        if word.text == "--" {
            operands.extend(words.by_ref());
        } else if let Some(long) = word.text.strip_prefix("--") {
            // `--include=*.ts` matches no file, so the shell hands it over as it stands.
            match long.split_once('=') {
                Some((flag, value)) if flag.len() > 1 => reader.set(flag, value)?,
                None if long.len() > 1 && program.takes_value(long) => {
                    reader.set(long, next_value()?)?
                }
                None if long.len() > 1 => reader.switch(long)?,
                _ => return None,
            }
        } else if let Some(cluster) = word.text.strip_prefix('-') {
            (!word.expands && !cluster.is_empty()).then_some(())?;
            reader.cluster(cluster, next_value)?;
        } else {
            operands.push(word);
        }
    }
    reader.finish(&operands)
}

impl Reader {
    /// Short flags written together, as in `-rnA20`.
    fn cluster<'a>(
        &mut self,
        mut flags: &'a str,
        next_value: impl FnOnce() -> Option<&'a str>,
    ) -> Option<()> {
        while !flags.is_empty() {
            let (flag, rest) = flags.split_at_checked(1)?;
            if self.program.takes_value(flag) {
                return self.set(flag, if rest.is_empty() { next_value()? } else { rest });
            }
            self.switch(flag)?;
            flags = rest;
        }
        Some(())
    }

    fn switch(&mut self, flag: &str) -> Option<()> {
        let (search, is_grep) = (&mut self.search, self.program != Program::Ripgrep);
        match flag {
            "n" | "line-number" => search.numbered = true,
            "H" | "with-filename" => {}
            "i" | "ignore-case" => search.ignore_case = true,
            "w" | "word-regexp" => search.whole_word = true,
            "l" | "files-with-matches" => search.names_only = true,
            "F" | "fixed-strings" => search.dialect = Dialect::Fixed,
            "r" | "R" | "recursive" if is_grep => search.recursive = true,
            "E" | "extended-regexp" if is_grep => search.dialect = Dialect::Extended,
            "I" | "s" | "no-messages" if is_grep => {}
            "no-heading" | "hidden" if !is_grep => {}
            _ => return None,
        }
        Some(())
    }

    fn set(&mut self, flag: &str, value: &str) -> Option<()> {
        let (search, is_grep) = (&mut self.search, self.program != Program::Ripgrep);
        // grep matches its filters against a base name, and so does a glob without a slash.
        let is_base_name = matches!(self.program, Program::Grep(_))
            && !value.contains('/')
            && !value.starts_with(['!', '#']);
        match flag {
            "A" | "after-context" => search.lines_after = value.parse().ok()?,
            "B" | "before-context" => search.lines_before = value.parse().ok()?,
            "C" | "context" => {
                (search.lines_before, search.lines_after) =
                    (value.parse().ok()?, value.parse().ok()?)
            }
            "e" | "regexp" if self.pattern.is_none() => self.pattern = Some(value.into()),
            "color" | "colour" if matches!(value, "never" | "auto") => {}
            "include" if is_base_name => search.globs.insert(0, value.into()),
            "exclude" if is_base_name => search.globs.push(format!("!{value}")),
            "exclude-dir" if is_base_name => search.globs.push(format!("!{value}/")),
            "g" | "glob" if !is_grep => search.globs.push(value.into()),
            "t" | "type" if !is_grep => search.types.push(value.into()),
            _ => return None,
        }
        Some(())
    }

    fn finish(mut self, operands: &[&Word]) -> Option<Search> {
        if operands.iter().any(|word| word.expands || word.text.is_empty() || word.text == "-") {
            return None;
        }
        let mut operands = operands.iter().map(|word| word.text.clone());
        let pattern = self.pattern.or_else(|| operands.next())?;
        let mut paths: Vec<String> = operands.collect();
        if self.program == Program::GitGrep
            && paths.iter().any(|path| path.contains(['*', '?', '[', ':']))
        {
            // Pathspecs add up where filters narrow, so only patterns of names alone mean the same.
            paths.iter().all(|path| path.starts_with("*.") && !path.contains('/')).then_some(())?;
            self.search.globs = std::mem::take(&mut paths);
        }
        if paths.is_empty() {
            // Without `-r` it would read its standard input.
            paths.push(self.search.recursive.then(|| ".".into())?);
        }
        Some(Search { pattern, paths, ..self.search })
    }
}
