//! The graph in the formats of other programs. A repository's text stays text in each of them.

mod lines;
mod neo4j;
mod picture;

pub use lines::write_json_lines;
pub use neo4j::Tables;
pub use picture::Picture;

/// No format here needs a control character, and each would have its own way to misread one.
fn printable(text: &str) -> impl Iterator<Item = char> {
    text.chars().map(|c| if c.is_control() { ' ' } else { c })
}
