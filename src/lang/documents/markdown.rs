//! The headings of Markdown.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::{Contents, Text};

pub fn read(text: &Text<'_>, contents: &mut Contents) {
    // Without these, the last line of front matter would be a heading, values and all.
    let options = Options::ENABLE_YAML_STYLE_METADATA_BLOCKS
        | Options::ENABLE_PLUSES_DELIMITED_METADATA_BLOCKS;
    let mut open_levels = Vec::new();
    let mut title: Option<String> = None;
    for (event, range) in Parser::new_ext(text.source, options).into_offset_iter() {
        match (event, &mut title) {
            (Event::Start(Tag::Heading { .. }), _) => title = Some(String::new()),
            (Event::Text(words) | Event::Code(words), Some(title)) => title.push_str(&words),
            (Event::SoftBreak, Some(title)) => title.push(' '),
            (Event::End(TagEnd::Heading(level)), _) => {
                open_levels.retain(|&outer| outer < level);
                contents.close_to(open_levels.len(), text.last_line_before(range.start));
                open_levels.push(level);
                let name = title.take().unwrap_or_default();
                contents.open(name.trim().into(), text.line_at(range.start));
            }
            _ => {}
        }
    }
}
