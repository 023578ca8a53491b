//! Which language a file is in, by its path, by its `#!` line or by a name that somebody gave.

use std::borrow::Cow;

use super::{LANGUAGES, Language, declarative};
use crate::base::paths::{file_name, parent};

/// What GitHub's Linguist and the interpreters call a language, where that is neither its name here
/// nor one of its extensions.
const OTHER_NAMES: &[(&str, &str)] = &[
    ("cpp", "c++ cuda"),
    ("csharp", "c#"),
    ("go", "golang"),
    ("haskell", "runghc runhaskell"),
    ("javascript", "node nodejs"),
    ("lua", "luajit"),
    ("objc", "objective-c"),
    ("protobuf", "protocol-buffer"),
    ("python", "pypy starlark uv"),
    ("r", "rscript"),
    ("ruby", "jruby"),
    ("shell", "ash dash ksh zsh"),
    ("terraform", "hcl"),
    ("typescript", "bun deno ts-node"),
];

/// A longer name without an extension is a hash, as in a store of objects or a fuzzer's corpus.
const LONGEST_COMMAND: usize = 30;

impl Language {
    /// By the path alone.
    pub fn of(path: &str) -> Option<&'static Self> {
        let extension = extension(path)?;
        if extension == "html" {
            // Elsewhere it is a page, or the output of a build.
            let is_template = parent(path).split('/').any(|it| it == "templates")
                || path.ends_with(".component.html")
                || ["src/app/", "webapp/app/"].iter().any(|angular| path.contains(angular));
            return is_template.then_some(&declarative::TEMPLATE);
        }
        LANGUAGES.iter().copied().find(|language| language.extensions.contains(&extension))
    }

    /// By the path, or where that has no extension by the `#!` line.
    pub fn of_file(path: &str, text: &str) -> Option<&'static Self> {
        Self::of(path).or_else(|| Self::of_shebang(text).filter(|_| may_be_command(path)))
    }

    /// By its own name, another that it is known by, or one of its extensions. Case does not count.
    pub fn named(name: &str) -> Option<&'static Self> {
        let name = name.to_ascii_lowercase();
        let other = OTHER_NAMES.iter().find(|row| row.1.split(' ').any(|it| it == name));
        let name = other.map_or(&*name, |row| row.0);
        LANGUAGES.iter().copied().find(|it| it.name == name || it.extensions.contains(&name))
    }

    fn of_shebang(text: &str) -> Option<&'static Self> {
        let words = text.lines().next()?.strip_prefix("#!")?.split_whitespace();
        let is_program =
            |word: &&str| !word.starts_with('-') && !word.contains('=') && file_name(word) != "env";
        let mut programs = words.filter(is_program).map(file_name);
        // A runner such as `poetry run` names the interpreter behind its own words.
        programs.find_map(|it| Self::named(it.trim_end_matches(|c| matches!(c, '0'..='9' | '.'))))
    }

    /// The path under which a file is read. One that was told its language passes for a file with
    /// an extension of that language.
    pub fn reading_path<'p>(&self, path: &'p str) -> Cow<'p, str> {
        let own = extension(path).unwrap_or_default();
        if self.extensions.contains(&own) {
            return path.into();
        }
        // What a header declares is shared with other files, so a header stays one.
        let header = self.extensions.iter().find(|it| it.starts_with('h') && own.contains('h'));
        format!(".{}", header.unwrap_or(&self.extensions[0])).into()
    }
}

/// Whether only its first line can say what a file is in. Every such file costs each query a look
/// at its stamp, so names such as `Makefile` and `LICENSE` are left out.
pub fn may_be_command(path: &str) -> bool {
    let name = file_name(path);
    let looks_like_one = name.len() <= LONGEST_COMMAND
        && name.starts_with(|first: char| first.is_lowercase() || first == '_');
    !name.contains('.') && (looks_like_one || matches!(file_name(parent(path)), "bin" | "scripts"))
}

pub fn extension(path: &str) -> Option<&str> {
    let name = file_name(path);
    name.bytes().rposition(|it| it == b'.').map(|dot| &name[dot + 1..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shebang_names_the_interpreter_behind_any_runner() {
        for (line, language) in [
            ("#!/bin/sh -e", Some("shell")),
            ("#! /usr/bin/python3.12\r", Some("python")),
            ("#!/usr/bin/env -S LANG=C node --no-warnings", Some("javascript")),
            ("#!/usr/bin/env -S poetry run python", Some("python")),
            ("#!/usr/bin/env Rscript", Some("r")),
            ("#!/usr/bin/perl -w", None),
            ("# python", None),
        ] {
            let found = Language::of_file("tools/release", &format!("{line}\n"));
            assert_eq!(found.map(|it| it.name), language, "{line}");
        }
    }

    #[test]
    fn every_other_name_leads_to_its_language() {
        for (name, others) in OTHER_NAMES {
            for other in others.split(' ') {
                assert_eq!(Language::named(other).map(|it| it.name), Some(*name));
            }
        }
    }
}
