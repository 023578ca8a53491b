//! The words for an argument that means nothing, or several things.

use std::fmt;

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::page::{count, quoted};
use super::{Answer, Page};
use crate::graph::miss::{Candidate, Cause, Extent, Miss};

impl fmt::Display for Miss {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let argument = &self.argument;
        let several = self.candidates.len();
        match &self.cause {
            Cause::NoSymbol => write!(out, "No symbol `{argument}` in the index."),
            Cause::NoSymbolOnLine => write!(out, "No symbol is at {argument}."),
            Cause::NoFile => write!(out, "No file `{argument}` in the index."),
            Cause::Skipped { reason } => write!(out, "`{argument}` was skipped: {reason}."),
            Cause::Folder => write!(
                out,
                "`{argument}` is a folder; `codegraph files {}` lists it.",
                quoted(argument)
            ),
            Cause::NotIndexed => write!(
                out,
                "`{argument}` is not indexed: it is ignored, or in no language that codegraph \
                 reads."
            ),
            Cause::SeveralSymbols => {
                write!(out, "`{argument}` could be {several} symbols; pass one of these:")
            }
            Cause::SeveralFiles => {
                write!(out, "`{argument}` could be {several} files; pass one of these:")
            }
            Cause::Other(message) => out.write_str(message),
        }?;
        if several > 0 && !self.is_ambiguous() {
            out.write_str(" Did you mean:")?;
        }
        Ok(())
    }
}

impl std::error::Error for Miss {}

impl fmt::Display for Extent {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Symbol { kind, lines, uses } => {
                write!(out, "{kind} at {lines}, {}", count(uses, "use"))
            }
            Self::File { lines } => out.write_str(&count(lines as usize, "line")),
        }
    }
}

impl Serialize for Miss {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_map(None)?;
        fields.serialize_entry("message", &self.to_string())?;
        fields.serialize_entry("candidates", &self.candidates)?;
        fields.serialize_entry("ambiguous", &self.is_ambiguous())?;
        fields.end()
    }
}

impl Serialize for Candidate {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_map(None)?;
        fields.serialize_entry("argument", &self.argument)?;
        fields.serialize_entry("detail", &self.extent.to_string())?;
        fields.end()
    }
}

impl Answer for Miss {
    fn write(&self, page: &mut Page) {
        page.keep(self);
        for Candidate { argument, extent } in &self.candidates {
            page.line(format_args!("  {}  {extent}", quoted(argument)));
        }
    }

    fn is_empty(&self) -> bool {
        true
    }
}
