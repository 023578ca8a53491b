//! Tells code from comments and strings, without a grammar.
//!
//! It serves files in languages that are not indexed too, and it may err. An error hides no use
//! that the linker has seen, since a site on a line counts for more than anything said here.

use crate::base::text::is_name_char;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Region {
    /// With the innermost bracket that is open there.
    Code(Option<u8>),
    String,
    Comment,
}

/// How a language writes its comments and strings.
#[derive(Clone, Copy)]
pub struct Syntax {
    line_comments: &'static [&'static str],
    block_comments: &'static [(&'static str, &'static str)],
    /// Strings that may span lines, as their opening and closing marks. Longer marks come first.
    long_strings: &'static [(&'static str, &'static str)],
    /// The quotes of strings that end with their line at the latest.
    quotes: &'static [u8],
    /// Whether `'"'` is a character, while `'a` may be a lifetime or a label.
    has_characters: bool,
    /// Whether it has JavaScript's template literals and regular expressions.
    has_script_literals: bool,
    /// Whether a long string that stands as a statement is documentation.
    has_docstrings: bool,
}

const TRIPLE_QUOTES: (&str, &str) = ("\"\"\"", "\"\"\"");
const MARKUP_COMMENT: (&str, &str) = ("<!--", "-->");

impl Syntax {
    pub const PLAIN: Self = Self {
        line_comments: &[],
        block_comments: &[],
        long_strings: &[],
        quotes: b"",
        has_characters: false,
        has_script_literals: false,
        has_docstrings: false,
    };
    /// Nearly every language and data format quotes its strings so.
    pub const UNKNOWN: Self = Self { quotes: b"\"", ..Self::PLAIN };
    pub const MARKUP: Self = Self {
        block_comments: &[MARKUP_COMMENT, ("{#-", "#}"), ("{# ", "#}"), ("{{--", "--}}")],
        ..Self::PLAIN
    };
    pub const HASH: Self = Self { line_comments: &["#"], quotes: b"\"'", ..Self::PLAIN };
    pub const DASHES: Self = Self { line_comments: &["--"], quotes: b"\"'", ..Self::PLAIN };
    pub const C: Self = Self {
        line_comments: &["//"],
        block_comments: &[("/*", "*/")],
        long_strings: &[TRIPLE_QUOTES, ("`", "`")],
        quotes: b"\"",
        has_characters: true,
        ..Self::PLAIN
    };
    pub const RUST: Self =
        Self { long_strings: &[("r##\"", "\"##"), ("r#\"", "\"#"), ("\"", "\"")], ..Self::C };
    pub const PHP: Self =
        Self { line_comments: &["//", "#"], long_strings: &[], quotes: b"\"'", ..Self::C };
    pub const SCRIPT: Self =
        Self { long_strings: &[], quotes: b"\"'", has_script_literals: true, ..Self::C };
    pub const COMPONENT: Self =
        Self { block_comments: &[("/*", "*/"), MARKUP_COMMENT], ..Self::SCRIPT };
    pub const PYTHON: Self =
        Self { long_strings: &[TRIPLE_QUOTES, ("'''", "'''")], has_docstrings: true, ..Self::HASH };
}

/// Walks a text once, and is asked about offsets in rising order.
pub struct Lexer<'t> {
    text: &'t [u8],
    syntax: Syntax,
    /// Where the current token ends.
    end: usize,
    region: Region,
    /// The open brackets. A backtick stands for the `${` of a template literal.
    brackets: Vec<u8>,
    /// The last byte of code that was no space.
    previous: u8,
}

impl<'t> Lexer<'t> {
    pub fn new(text: &'t str, syntax: Syntax) -> Self {
        let region = Region::Code(None);
        Self { text: text.as_bytes(), syntax, end: 0, region, brackets: Vec::new(), previous: b';' }
    }

    pub fn region_at(&mut self, offset: usize) -> Region {
        while self.end <= offset && self.end < self.text.len() {
            self.advance();
        }
        self.region
    }

    fn advance(&mut self) {
        let start = self.end;
        let byte = self.text[start];
        let is_plain = byte.is_ascii_whitespace() || byte.is_ascii_alphanumeric() && byte != b'r';
        if !is_plain && let Some((region, end)) = self.literal_at(start) {
            self.region = region;
            self.end = end;
            if region == Region::String {
                self.previous = b'"';
            }
            return;
        }
        match byte {
            b'(' | b'[' | b'{' => self.brackets.push(byte),
            b')' | b']' | b'}' => {
                self.brackets.pop();
            }
            _ => {}
        }
        if !byte.is_ascii_whitespace() {
            self.previous = byte;
        }
        self.region = Region::Code(self.brackets.last().copied());
        self.end = start + 1;
    }

    /// Gives the comment or string that starts here, with its end.
    fn literal_at(&mut self, start: usize) -> Option<(Region, usize)> {
        let Self { text, syntax, .. } = *self;
        let rest = &text[start..];
        let opens = |mark: &str| rest.starts_with(mark.as_bytes());
        let before = start.checked_sub(1).map_or(b'\n', |at| text[at]);
        // Neither `https://`, `src/*`, `#[attribute]` nor `#{value}` opens a comment.
        let is_glued = is_name_char(before.into()) || matches!(before, b':' | b'$' | b'\\');
        if !is_glued && !opens("#[") && !opens("#{") {
            if let Some((open, close)) = syntax.block_comments.iter().find(|it| opens(it.0)) {
                return Some((Region::Comment, self.past(start + open.len(), close)));
            }
            if syntax.line_comments.iter().any(|mark| opens(mark)) {
                return Some((Region::Comment, self.past(start, "\n")));
            }
        }
        if let Some(&(open, close)) = syntax.long_strings.iter().find(|it| opens(it.0)) {
            let inside = start + open.len();
            let end = if open == "\"" {
                self.past_quote(inside, b"\"")
            } else {
                self.past(inside, close)
            };
            let is_docstring = syntax.has_docstrings && self.starts_statement(start);
            return Some((if is_docstring { Region::Comment } else { Region::String }, end));
        }
        let end = match rest[0] {
            quote if syntax.quotes.contains(&quote) => self.past_quote(start + 1, &[quote, b'\n']),
            b'\'' if syntax.has_characters => match rest {
                [_, b'\\', _, b'\'', ..] => start + 4,
                [_, _, b'\'', ..] => start + 3,
                _ => return None,
            },
            b'`' if syntax.has_script_literals => self.past_template_text(start + 1),
            b'}' if self.brackets.last() == Some(&b'`') => {
                self.brackets.pop();
                self.past_template_text(start + 1)
            }
            b'/' if syntax.has_script_literals && b"(,=:[!&|?".contains(&self.previous) => {
                self.past_quote(start + 1, b"/\n")
            }
            _ => return None,
        };
        Some((Region::String, end))
    }

    fn starts_statement(&self, start: usize) -> bool {
        let line_start = memchr::memrchr(b'\n', &self.text[..start]).map_or(0, |at| at + 1);
        let indent = self.text[line_start..start].trim_ascii();
        self.brackets.is_empty() && matches!(indent, b"" | b"r" | b"u") && self.previous != b'\\'
    }

    fn past(&self, from: usize, mark: &str) -> usize {
        memchr::memmem::find(&self.text[from..], mark.as_bytes())
            .map_or(self.text.len(), |at| from + at + mark.len())
    }

    /// Gives the offset after the first of some bytes that no backslash escapes.
    fn past_quote(&self, from: usize, ends: &[u8]) -> usize {
        let mut at = from;
        while let Some(byte) = self.text.get(at) {
            at += if *byte == b'\\' { 2 } else { 1 };
            if ends.contains(byte) {
                break;
            }
        }
        at.min(self.text.len())
    }

    /// The text of a template literal ends at its backtick, or at a `${` that opens code.
    fn past_template_text(&mut self, from: usize) -> usize {
        let mut at = from;
        loop {
            at = self.past_quote(at, b"`$");
            match (self.text[at - 1], self.text.get(at)) {
                (b'$', Some(b'{')) => {
                    self.brackets.push(b'`');
                    return at + 1;
                }
                (b'$', Some(_)) => {}
                _ => return at,
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Gives a letter for the region of each `X`: code, string or comment (`#`).
    fn regions(syntax: Syntax, text: &str) -> String {
        let mut lexer = Lexer::new(text, syntax);
        let letter = |(at, _)| match lexer.region_at(at) {
            Region::Code(_) => 'c',
            Region::String => 's',
            Region::Comment => '#',
        };
        text.match_indices('X').map(letter).collect()
    }

    #[test]
    fn comments_and_strings_end_where_their_language_says() {
        for (syntax, text, expected) in [
            (Syntax::SCRIPT, "X('X // X') // X\nX /* X\nX */ X", "css#c##c"),
            (Syntax::SCRIPT, "`X ${X({a: `X`})} $X\nX` X", "scsssc"),
            (Syntax::SCRIPT, "a(/X'\\/*/, X); <p>src/* it's\nX</p>", "scc"),
            (Syntax::RUST, "fn f<'a>(X: &'a u8) { '\"'; X; \"\\\"\nX\"; r#\"\"X\"# X }", "ccssc"),
            (Syntax::C, "`\\` X \"X", "cs"),
            (Syntax::PHP, "#[X] # X\n'X'", "c#s"),
            (Syntax::PYTHON, "def f():\n  '''X\n  X'''\n  g(\n  '''X''') # X\n  X", "##s#c"),
            (Syntax::MARKUP, "<a href='http://X'>it's <!-- X --> X", "c#c"),
        ] {
            assert_eq!(regions(syntax, text), expected, "{text}");
        }
    }

    #[test]
    fn any_text_is_walked_to_its_end() {
        let mut random = fastrand::Rng::with_seed(1);
        let pieces = ["`", "${", "}", "\\", "'", "\"", "/", "*", "#", "r", "\n", "é", "(", "$"];
        for syntax in [Syntax::COMPONENT, Syntax::RUST, Syntax::PYTHON, Syntax::C] {
            for _ in 0..2000 {
                let text: String = (0..8).map(|_| pieces[random.usize(..pieces.len())]).collect();
                let mut lexer = Lexer::new(&text, syntax);
                lexer.region_at(text.len());
                assert_eq!(lexer.end, text.len(), "{text}");
            }
        }
    }
}
