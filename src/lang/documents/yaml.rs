//! The keys of YAML. Those of a file's several documents follow each other.

use saphyr_parser::{Event, Marker, Parser};

use super::{Contents, Text};

/// A mapping or a sequence that is still open.
struct Container {
    /// How many sections were open when it began.
    depth: usize,
    is_mapping: bool,
    /// How many nodes it has had. In a mapping, keys and values take turns.
    nodes: usize,
}

impl Container {
    fn is_at_key(&self) -> bool {
        self.is_mapping && self.nodes.is_multiple_of(2)
    }
}

pub fn read(text: &Text<'_>, contents: &mut Contents) {
    let mut containers: Vec<Container> = Vec::new();
    for event in Parser::new_from_str(text.source) {
        let (event, span) = match event {
            Ok(event) => event,
            Err(error) => return contents.faulty_line = Some(error.marker().line() as u32),
        };
        let line = span.start.line() as u32;
        let outer = containers.last();
        match event {
            Event::MappingStart(..) | Event::SequenceStart(..) => {
                if let Some(list) = outer.filter(|it| !it.is_mapping) {
                    contents.open(format!("[{}]", list.nodes), line);
                }
                let is_mapping = matches!(event, Event::MappingStart(..));
                containers.push(Container { depth: contents.depth(), is_mapping, nodes: 0 });
                continue;
            }
            Event::Scalar(name, ..) if outer.is_some_and(Container::is_at_key) => {
                contents.open(name.into_owned(), line);
            }
            Event::MappingEnd | Event::SequenceEnd => _ = containers.pop(),
            Event::Scalar(..) | Event::Alias(_) => {}
            _ => continue,
        }
        if let Some(container) = containers.last_mut() {
            if !container.is_at_key() {
                contents.close_to(container.depth, last_line(text, span.end));
            }
            container.nodes += 1;
        }
    }
}

/// A block ends where the next token starts, which may be behind blank lines and comments.
fn last_line(text: &Text<'_>, end: Marker) -> u32 {
    let has_content = |&line: &usize| {
        let start = text.starts.get(line - 1).copied().unwrap_or(text.source.len());
        let width = if line == end.line() { end.col() } else { usize::MAX };
        let mut written = text.source[start..].chars().take(width).take_while(|&it| it != '\n');
        written.find(|it| !it.is_whitespace()).is_some_and(|first| first != '#')
    };
    (1..=end.line()).rev().find(has_content).unwrap_or(1) as u32
}
