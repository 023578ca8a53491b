//! Files that are not code: the headings of Markdown, and the keys of JSON, YAML and TOML.
//!
//! They are read when somebody asks, and never indexed. No value leaves this module, not even in
//! the words of a parser's error.

mod json;
mod markdown;
mod toml;
mod yaml;

use serde::Serialize;

use super::extension;
use crate::base::model::Lines;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Markdown,
    Json,
    Yaml,
    Toml,
}

/// A heading with its section, or a key with its value.
pub struct Section {
    /// An item of a list is named after its place, as in `[0]`.
    pub name: String,
    /// How many sections it lies in.
    pub depth: usize,
    pub lines: Lines,
}

#[derive(Default)]
pub struct Contents {
    /// In the order of the text, each before those inside it.
    pub sections: Vec<Section>,
    /// The line of the first syntax error.
    pub faulty_line: Option<u32>,
    /// The places of the sections that have not ended yet.
    open: Vec<usize>,
}

impl Format {
    pub fn of(path: &str) -> Option<Self> {
        match &*extension(path)?.to_ascii_lowercase() {
            "md" | "markdown" | "mdx" => Some(Self::Markdown),
            "json" | "jsonc" | "json5" => Some(Self::Json),
            "yaml" | "yml" => Some(Self::Yaml),
            "toml" => Some(Self::Toml),
            _ => None,
        }
    }

    /// Keeps what parsed of a text with a syntax error.
    pub fn read(self, text: &str) -> Contents {
        let text = Text::new(text);
        let mut contents = Contents::default();
        match self {
            Self::Markdown => markdown::read(&text, &mut contents),
            Self::Json => json::read(&text, &mut contents),
            Self::Yaml => yaml::read(&text, &mut contents),
            Self::Toml => toml::read(&text, &mut contents),
        }
        contents.close_to(0, text.last_line_before(text.source.len()));
        contents
    }
}

impl Contents {
    fn open(&mut self, name: String, line: u32) {
        let lines = Lines { start: line, end: line };
        self.sections.push(Section { name, depth: self.open.len(), lines });
        self.open.push(self.sections.len() - 1);
    }

    /// Ends sections on this line, until `depth` of them are left open.
    fn close_to(&mut self, depth: usize, line: u32) {
        for at in self.open.drain(depth.min(self.open.len())..) {
            let lines = &mut self.sections[at].lines;
            lines.end = line.max(lines.start);
        }
    }

    fn depth(&self) -> usize {
        self.open.len()
    }
}

/// A text, with the offsets at which its lines start.
struct Text<'t> {
    source: &'t str,
    starts: Vec<usize>,
}

impl<'t> Text<'t> {
    fn new(source: &'t str) -> Self {
        let breaks = memchr::memchr_iter(b'\n', source.as_bytes());
        Self { source, starts: [0].into_iter().chain(breaks.map(|at| at + 1)).collect() }
    }

    fn line_at(&self, offset: usize) -> u32 {
        self.starts.partition_point(|&start| start <= offset) as u32
    }

    /// The line of the last character before an offset that is no blank.
    fn last_line_before(&self, offset: usize) -> u32 {
        let before = self.source.as_bytes().get(..offset).unwrap_or_default();
        self.line_at(before.trim_ascii_end().len().saturating_sub(1))
    }
}

#[cfg(test)]
mod tests;
