//! Import cycles as text.

use std::fmt;

use super::page::{count, some_of};
use super::{Answer, Page};
use crate::graph::cycles::{Cycle, Cycles};

const MOST_MEMBERS_SHOWN: usize = 12;

impl fmt::Display for Cycle {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} files: ", self.files.len())?;
        self.example.iter().try_for_each(|step| write!(out, "{}:{} → ", step.file, step.line))?;
        out.write_str(self.example.first().map_or("", |step| &step.file))
    }
}

impl Answer for Cycles {
    fn write(&self, page: &mut Page) {
        let (noun, scope) = match self.all_imports {
            true => ("import cycle", ""),
            false => ("run-time import cycle", " (--all counts type-only and lazy imports too)"),
        };
        page.keep(format_args!("{}{scope}", count(self.cycles.len(), noun)));
        for cycle @ Cycle { files, example } in &self.cycles {
            page.line(cycle);
            if files.len() > example.len() {
                let others =
                    files.iter().filter(|&file| example.iter().all(|step| step.file != *file));
                page.line(format_args!("  with {}", some_of(others, MOST_MEMBERS_SHOWN)));
            }
        }
    }
}
