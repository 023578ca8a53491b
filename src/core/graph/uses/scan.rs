//! Finds every place where some names stand as words, and says how each is written.

use std::fs;
use std::io::Read;

use aho_corasick::{AhoCorasick, MatchKind};

use super::lexer::{Lexer, Region};
use super::medium::{self, Medium};
use crate::base::text::{self, is_name_char};
use crate::graph::Context;
use crate::snapshot::File;
use crate::snapshot::word_filter::Probe;
use crate::workspace::{WalkEntry, walk};

/// Source that is too large to parse is still searched, up to so many times that limit.
const OVERSIZE_FACTOR: u64 = 16;
/// So much of a long line, on each side of a name, tells how the name is written.
const SURROUNDINGS: usize = 200;
/// A string with one of these is a query, where a word may well be a column.
const SQL_MARKS: &[&str] = &["SELECT ", "select ", "WHERE ", "FROM ", "ORDER BY", "SET ", "INTO "];

/// After these, a name and a colon are no key.
const BINDERS: &[&str] = &["const", "let", "var", "mut", "case"];
/// Words that are keywords only before a name, and may be names themselves.
const MODIFIERS: &[&str] =
    &["get", "set", "type", "async", "readonly", "declare", "abstract", "namespace", "module"];

/// How a name is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// After `.`, `->` or `::`.
    Member,
    /// Before the `:` of a key or a named argument, or the `=` of a keyword or a prop.
    Key,
    /// Alone in braces, as in `{ a, b }`, where it may be a key as well as a variable.
    Shorthand,
    Bare,
    /// A word of the language, as `get` is in `get total()`.
    Keyword,
    /// In a string or a Ruby symbol, or anywhere in a template or a config file.
    Text,
    /// In a comment that a tool reads, such as `@type {Cart}` or `//go:linkname`.
    Directive,
    /// In a comment, a document, or as an ordinary word of a sentence.
    Prose,
}

/// A line that holds one of the names.
pub struct Mention {
    /// An index among the names that were sought.
    pub name: usize,
    pub line: u32,
    /// One for each time that the name stands there.
    pub forms: Vec<Form>,
    /// Whether a `(` follows the name.
    pub is_called: bool,
    /// The line, or of a long one the part around the name.
    pub text: String,
}

pub struct ScannedFile<'a> {
    pub path: String,
    /// `None` for a file that is not indexed, or has changed since.
    pub file: Option<File<'a>>,
    pub medium: Medium,
    pub mentions: Vec<Mention>,
}

/// Gives the files that hold any of the names, by path. Ignored and denied files are never opened.
pub fn scan<'a>(cx: &Context<'a>, names: &[&str]) -> Vec<ScannedFile<'a>> {
    let finder = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(names);
    let Some(finder) = finder.ok().filter(|_| !names.is_empty()) else { return Vec::new() };
    let limit = cx.workspace.config.max_file_bytes;
    let probes: Vec<Probe> = names.iter().copied().map(Probe::new).collect();
    let scan_entry = |found: WalkEntry<'_>| {
        let WalkEntry::File { path, entry } = found else { return None };
        let file = cx.graph.file_at(path);
        let size = match file {
            Some(file) if probes.iter().any(|name| file.may_hold(name)) => file.size(),
            Some(_) => return None,
            None => {
                let limit = match medium::of(path).0 {
                    Medium::Opaque => return None,
                    Medium::Code => limit.saturating_mul(OVERSIZE_FACTOR),
                    _ => limit,
                };
                Some(entry.metadata().ok()?.len()).filter(|&size| size <= limit)?
            }
        };
        let mut bytes = Vec::with_capacity(size as usize + 1);
        fs::File::open(entry.path()).ok()?.take(size + 1).read_to_end(&mut bytes).ok()?;
        let file = file.filter(|_| bytes.len() as u64 == size);
        scan_text(path, file, &text::decode(&bytes)?, &finder)
    };
    let mut files = walk(cx.workspace, &cx.workspace.deny_rules(), "", scan_entry);
    files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    files
}

fn scan_text<'a>(
    path: &str,
    file: Option<File<'a>>,
    text: &str,
    finder: &AhoCorasick,
) -> Option<ScannedFile<'a>> {
    let is_word = |found: &aho_corasick::Match| {
        let word = &text[found.range()];
        !(word.starts_with(is_name_char) && text[..found.start()].ends_with(is_name_char)
            || word.ends_with(is_name_char) && text[found.end()..].starts_with(is_name_char))
    };
    let mut words = finder.find_iter(text).filter(is_word).peekable();
    words.peek()?;
    let (medium, syntax) =
        file.map_or_else(|| medium::of(path), |it| medium::of_indexed(path, it.language().name));
    let mut lexer = Lexer::new(text, syntax);
    let mut mentions: Vec<Mention> = Vec::new();
    let mut line = 1;
    let mut counted = 0;
    for found in words {
        line += memchr::memchr_iter(b'\n', &text.as_bytes()[counted..found.start()]).count() as u32;
        counted = found.start();
        let word = Word::in_text(text, found.start(), found.end());
        let form = word.form(medium, lexer.region_at(found.start()));
        let is_called = word.after.starts_with('(');
        let name = found.pattern().as_usize();
        let mut on_line = mentions.iter_mut().rev().take_while(|mention| mention.line == line);
        match on_line.find(|mention| mention.name == name) {
            Some(mention) => {
                mention.forms.push(form);
                mention.is_called |= is_called;
            }
            None => {
                let text = [word.before, word.name, word.after].concat();
                mentions.push(Mention { name, line, forms: vec![form], is_called, text });
            }
        }
    }
    Some(ScannedFile { path: path.into(), file, medium, mentions })
}

/// Whether a name could be a word of any text, as `open` can and `openTill` cannot.
pub fn is_ordinary(name: &str) -> bool {
    name.chars().all(char::is_alphabetic) && !name.chars().skip(1).any(char::is_uppercase)
}

/// A name with the rest of its line.
struct Word<'t> {
    before: &'t str,
    name: &'t str,
    after: &'t str,
}

impl<'t> Word<'t> {
    fn in_text(text: &'t str, start: usize, end: usize) -> Self {
        let before = &text[text.floor_char_boundary(start.saturating_sub(SURROUNDINGS))..start];
        let after = &text[end..text.floor_char_boundary(end + SURROUNDINGS)];
        Self {
            before: before.rsplit('\n').next().unwrap_or_default(),
            name: &text[start..end],
            after: after.lines().next().unwrap_or_default(),
        }
    }

    fn form(&self, medium: Medium, region: Region) -> Form {
        match (medium, region) {
            (Medium::Document | Medium::Opaque, _) => Form::Prose,
            (_, Region::Comment) if self.is_in_directive() => Form::Directive,
            (_, Region::Comment) => Form::Prose,
            (Medium::Code, Region::Code(bracket)) => self.form_in_code(bracket),
            // A template's attributes hold code: `v-for="item in items"`.
            (Medium::Template, _) if self.before.contains(['{', '%', '=', '@']) => Form::Text,
            _ if self.is_in_sentence() || self.is_in_compound() => Form::Prose,
            _ => Form::Text,
        }
    }

    fn form_in_code(&self, bracket: Option<u8>) -> Form {
        let before = self.before.trim_end();
        let after = self.after.trim_start();
        let is_spread = before.ends_with("..");
        if before.ends_with('.') && !is_spread || ["->", "::"].iter().any(|it| before.ends_with(it))
        {
            return Form::Member;
        }
        let is_symbol = self
            .before
            .strip_suffix(':')
            .is_some_and(|rest| rest.is_empty() || rest.ends_with([' ', '(', '[', '&', ',']));
        if is_symbol {
            return Form::Text;
        }
        let modifies = self.after.strip_prefix(' ').is_some_and(|it| it.starts_with(is_name_char));
        if modifies && MODIFIERS.contains(&self.name) && !before.ends_with(['=', '(', ',']) {
            return Form::Keyword;
        }
        let opens_item = before.is_empty() || before.ends_with(['{', '(', ',']);
        let last_word = before.rsplit(|c| !is_name_char(c)).next().unwrap_or_default();
        let has_colon = self.after.starts_with(':')
            && !self.after.starts_with("::")
            && !BINDERS.contains(&last_word);
        let is_assigned = |rest: &str| rest.starts_with('=') && !rest[1..].starts_with(['=', '>']);
        let is_prop = self.after.starts_with("={") || self.after.starts_with("=\"");
        let is_keyword = is_assigned(after) && opens_item && matches!(bracket, Some(b'('));
        if has_colon && !before.ends_with('?') || is_prop || is_keyword {
            return Form::Key;
        }
        let closes_item = after.is_empty() || after.starts_with([',', '}']);
        if bracket == Some(b'{') && opens_item && closes_item && !before.ends_with("={") {
            Form::Shorthand
        } else {
            Form::Bare
        }
    }

    /// A type in a tag of JSDoc or PHPDoc is checked by tools, and a pragma by the compiler.
    fn is_in_directive(&self) -> bool {
        const TAGS: &[&str] = &["@type", "@param", "@return", "@var", "@property", "@throws"];
        let is_type = || {
            let is_braced = self.before.matches('{').count() > self.before.matches('}').count();
            let words_after_tag = self.before.rsplit('@').next().unwrap_or_default().split(' ');
            is_braced && !self.before.contains("{@")
                || self.name.starts_with(char::is_uppercase) && words_after_tag.count() == 2
        };
        ["//go:", "//export "].iter().any(|mark| self.before.starts_with(mark))
            || TAGS.iter().any(|tag| self.before.contains(tag)) && is_type()
    }

    /// Whether it is a part of a longer word, such as `form-data`, which no language takes for a
    /// name.
    fn is_in_compound(&self) -> bool {
        self.before.strip_suffix('-').is_some_and(|it| it.ends_with(char::is_alphabetic))
            || self.after.strip_prefix('-').is_some_and(|it| it.starts_with(char::is_alphabetic))
    }

    /// Whether it is an ordinary word among others, as `open` is in "Cannot open the till".
    fn is_in_sentence(&self) -> bool {
        const MARKS: [char; 9] = ['"', '\'', '`', '.', ',', ':', '!', '?', '<'];

        let rest = self.after.trim_start_matches(MARKS);
        let ends_softly =
            !rest.starts_with(is_name_char) && !self.after.starts_with(['(', '=', '-']);
        let follows_word =
            self.before.strip_suffix(' ').is_some_and(|rest| rest.ends_with(char::is_alphabetic));
        let precedes_word = self.before.ends_with([' ', '"', '\'', '`', '>'])
            && self
                .after
                .strip_prefix(' ')
                .is_some_and(|rest| rest.starts_with(char::is_alphabetic));
        let is_interpolated = self.before.rfind('{') > self.before.rfind('}');
        let is_query = SQL_MARKS.iter().any(|mark| self.before.contains(mark));
        is_ordinary(self.name)
            && (follows_word && ends_softly || precedes_word)
            && !is_interpolated
            && !is_query
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_told_by_what_stands_around_it() {
        use Form::*;
        let finder = AhoCorasick::new(["open"]).unwrap();
        for (path, text, expected) in [
            ("a.ts", "a?.open(open, ...open, reopen, open_at)", &[Member, Bare, Bare][..]),
            (
                "a.tsx",
                "f({ open: 1, open }, a ? open: 2, <A open={1} />)",
                &[Key, Shorthand, Bare, Key],
            ),
            ("a.py", "f(open=1, b=open == 2)", &[Key, Bare]),
            ("a.rb", "before_action :open, 'tills#open' # open", &[Text, Text, Prose]),
            ("a.py", "f('Cannot open it', f'is {a or open} now', 'open')", &[Prose, Text, Text]),
            ("a.go", "q(\"SELECT id FROM tills WHERE open\")", &[Text]),
            ("a.js", "/** @type {open} is open */", &[Directive, Prose]),
            ("a.html", "<p>We are open today</p>\n{% if a and open %}", &[Prose, Text]),
            ("README", "open()", &[Prose]),
            ("a.ts", "const open: T = 'half-open'", &[Bare, Prose]),
        ] {
            let mentions = scan_text(path, None, text, &finder).unwrap().mentions;
            let forms: Vec<Form> = mentions.into_iter().flat_map(|it| it.forms).collect();
            assert_eq!(forms, expected, "{text}");
        }
    }
}
