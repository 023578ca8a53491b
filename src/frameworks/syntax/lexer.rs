//! Splits source into words, strings, marks and brackets, and drops the comments.

/// Deeper brackets are plain marks, so that no input can exhaust the stack.
const DEEPEST: usize = 100;
const LONG_MARKS: [&str; 9] = ["=>", "->", "::", "?.", "||", "??", ":=", "+=", "=="];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    /// A string, or one of Ruby's symbols.
    Text,
    /// A string in which braces hold code, as after Python's `f`.
    Format,
    Mark,
    Group,
}

#[derive(Debug)]
pub struct Token<'s> {
    pub kind: Kind,
    /// A string is without its quotes, and a group is its opening bracket.
    pub text: &'s str,
    pub line: u32,
    pub end_line: u32,
    pub inner: Vec<Token<'s>>,
}

impl<'s> Token<'s> {
    /// Whether it is this word, mark or opening bracket.
    #[inline]
    pub fn is(&self, text: &str) -> bool {
        self.text == text && self.string().is_none()
    }

    /// The same in any case, for SQL.
    pub fn is_keyword(&self, text: &str) -> bool {
        self.kind == Kind::Word && self.text.eq_ignore_ascii_case(text)
    }

    pub fn word(&self) -> Option<&'s str> {
        (self.kind == Kind::Word).then_some(self.text)
    }

    pub fn string(&self) -> Option<&'s str> {
        matches!(self.kind, Kind::Text | Kind::Format).then_some(self.text)
    }
}

/// Never fails: a quote or a bracket that is not closed costs its own line, or the nesting.
pub fn tokens<'s>(source: &'s str, family: &str) -> Vec<Token<'s>> {
    Lexer::new(source, 1, family).until(0)
}

pub(super) struct Lexer<'s, 'f> {
    pub rest: &'s str,
    line: u32,
    family: &'f str,
    /// The letters that may stand before a quote.
    pub string_prefixes: &'f str,
    /// The tokens of every list that is still open, the outermost first.
    list: Vec<Token<'s>>,
    /// Where each open group stands among them.
    open: Vec<usize>,
}

pub(super) fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

/// By a table, which spares the branches between letters, digits and underscores.
#[inline]
pub(super) fn is_ascii_word_byte(byte: u8) -> bool {
    static TABLE: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0_u8);
        while byte.is_ascii() {
            table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$');
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

fn word_length(text: &str) -> usize {
    let plain = text.bytes().take_while(|&byte| is_ascii_word_byte(byte)).count();
    match text.as_bytes().get(plain) {
        Some(0x80..) => text.find(|c| !is_word_char(c)).unwrap_or(text.len()),
        _ => plain,
    }
}

/// The lengths of what opens a string, of its text, and of what closes it.
pub(super) struct Quoted {
    pub kind: Kind,
    pub opening: usize,
    pub length: usize,
    pub closing: usize,
}

impl<'s, 'f> Lexer<'s, 'f> {
    pub fn new(rest: &'s str, line: u32, family: &'f str) -> Self {
        let string_prefixes = match family {
            "python" => "fFrRbu",
            "csharp" => "$@",
            _ => "",
        };
        Self { rest, line, family, string_prefixes, list: Vec::new(), open: Vec::new() }
    }

    /// Reads until every bracket is closed and fewer than so many bytes are left, or to the end.
    pub fn until(&mut self, left: usize) -> Vec<Token<'s>> {
        while self.step().is_some() && (self.rest.len() >= left || !self.open.is_empty()) {}
        while !self.open.is_empty() {
            self.close();
        }
        std::mem::take(&mut self.list)
    }

    /// Reads blanks, words and simple marks, which are most of a text and the same in every family.
    fn plain_run(&mut self) {
        let (text, bytes, mut at) = (self.rest, self.rest.as_bytes(), 0);
        while let Some(&byte) = bytes.get(at) {
            let (kind, length) = match byte {
                b' ' | b'\n' | b'\t' | b'\r' => {
                    self.line += u32::from(byte == b'\n');
                    at += 1;
                    continue;
                }
                b'.' | b',' | b';' | b'*' | b'<' | b'>' | b'!' | b'&' => (Kind::Mark, 1),
                b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' => {
                    (Kind::Word, word_length(&text[at..]))
                }
                _ => break,
            };
            // A word before a quote may be the prefix of a string.
            if kind == Kind::Word && matches!(bytes.get(at + length), Some(b'"' | b'\'' | b'`')) {
                break;
            }
            let (text, line) = (&text[at..at + length], self.line);
            self.list.push(Token { kind, text, line, end_line: line, inner: Vec::new() });
            at += length;
        }
        self.rest = &text[at..];
    }

    fn step(&mut self) -> Option<()> {
        self.plain_run();
        let first = self.rest.chars().next()?;
        if first.is_whitespace() {
            self.take(first.len_utf8());
            return Some(());
        }
        let may_be_skipped = matches!(first, '/' | '#' | '-');
        let may_be_literal = matches!(first, '"' | '\'' | '`' | ':' | '%')
            || !matches!(first, '(' | ')' | '=') && self.string_prefixes.contains(first);
        if let Some(length) =
            may_be_skipped.then(|| self.comment().or_else(|| self.regex())).flatten()
        {
            self.take(length);
        } else if may_be_literal && self.quoted().or_else(|| self.ruby_literal()).is_some() {
            return Some(());
        } else if is_word_char(first) {
            self.push(Kind::Word, 0, word_length(self.rest), 0);
        } else if matches!(first, '(' | '[' | '{') && self.open.len() < DEEPEST {
            self.push(Kind::Group, 0, 1, 0);
            self.open.push(self.list.len() - 1);
        } else if self.is_closed_by(first) {
            self.take(1);
            self.close();
        } else {
            let pair = self.rest.as_bytes().first_chunk::<2>();
            let long = LONG_MARKS.iter().find(|mark| mark.as_bytes().first_chunk() == pair);
            self.push(Kind::Mark, 0, long.map_or(first.len_utf8(), |mark| mark.len()), 0);
        }
        Some(())
    }

    fn take(&mut self, length: usize) -> &'s str {
        let (taken, rest) = self.rest.split_at(length);
        self.line += match taken.as_bytes() {
            [byte] => u32::from(*byte == b'\n'),
            bytes => memchr::memchr_iter(b'\n', bytes).count() as u32,
        };
        self.rest = rest;
        taken
    }

    /// The lengths are those of what opens the token, of its text, and of what closes it.
    fn push(&mut self, kind: Kind, opening: usize, length: usize, closing: usize) {
        let line = self.line;
        let text = &self.take(opening + length + closing)[opening..opening + length];
        self.list.push(Token { kind, text, line, end_line: self.line, inner: Vec::new() });
    }

    fn is_closed_by(&self, bracket: char) -> bool {
        let opening = self.open.last().map(|&at| self.list[at].text);
        matches!((opening, bracket), (Some("("), ')') | (Some("["), ']') | (Some("{"), '}'))
    }

    fn close(&mut self) {
        if let Some(at) = self.open.pop() {
            let inner = self.list.split_off(at + 1);
            (self.list[at].inner, self.list[at].end_line) = (inner, self.line);
        }
    }

    pub fn comment(&self) -> Option<usize> {
        let (rest, has_slashes) = (self.rest, !matches!(self.family, "python" | "ruby"));
        let is_line_comment = match rest.as_bytes() {
            [b'#', b'[', ..] if has_slashes => false,
            [b'#', ..] => !has_slashes || self.family == "php",
            [b'/', b'/', ..] => has_slashes,
            [b'-', b'-', ..] => self.family == "sql",
            [b'/', b'*', ..] if has_slashes => {
                let mut slashes = memchr::memchr_iter(b'/', rest.as_bytes());
                let last = slashes.find(|&at| rest.as_bytes()[..at].ends_with(b"*"));
                return Some(last.map_or(rest.len(), |at| at + 1));
            }
            _ => false,
        };
        is_line_comment.then(|| memchr::memchr(b'\n', rest.as_bytes()).unwrap_or(rest.len()))
    }

    /// A slash opens one where no operand precedes it.
    fn regex(&self) -> Option<usize> {
        let last = self.list[self.open.last().map_or(0, |at| at + 1)..].last();
        last.is_none_or(|last| last.kind == Kind::Mark && !last.is("<"))
            .then(|| self.regex_length())?
    }

    pub fn regex_length(&self) -> Option<usize> {
        let body =
            self.rest.strip_prefix('/').filter(|_| matches!(self.family, "ruby" | "script"))?;
        closing(body, "/", false, false).map(|length| length + 2)
    }

    fn quoted(&mut self) -> Option<()> {
        let Quoted { kind, opening, length, closing } = self.string()?;
        self.push(kind, opening, length, closing);
        Some(())
    }

    pub fn string(&self) -> Option<Quoted> {
        let is_prefix = |byte: &u8| self.string_prefixes.bytes().any(|it| it == *byte);
        let (prefix, body) = self.rest.split_at(self.rest.bytes().take_while(is_prefix).count());
        let quote = match body.as_bytes() {
            [b'"', b'"', b'"', ..] | [b'\'', b'\'', b'\'', ..] if self.family != "sql" => {
                &body[..3]
            }
            [b'"' | b'\'' | b'`', ..] => &body[..1],
            _ => return None,
        };
        let is_lifetime =
            self.family == "rust" && quote == "'" && body.chars().nth(2) != Some('\'');
        let spans_lines = quote.len() == 3
            || quote == "`"
            || prefix.contains('@')
            || matches!(self.family, "php" | "rust" | "sql");
        let is_raw =
            prefix.contains('@') || self.family == "sql" || quote == "`" && self.family == "go";
        let length = closing(&body[quote.len()..], quote, spans_lines, is_raw);
        let kind = if prefix.contains(['f', 'F', '$']) { Kind::Format } else { Kind::Text };
        let (length, closing) = (length.filter(|_| !is_lifetime)?, quote.len());
        Some(Quoted { kind, opening: prefix.len() + closing, length, closing })
    }

    /// `:name`, or a list such as `%i[a b]`.
    fn ruby_literal(&mut self) -> Option<()> {
        if self.family != "ruby" {
            return None;
        }
        if let Some(name) = self.rest.strip_prefix(':') {
            name.chars().next().filter(|&first| first.is_alphabetic() || first == '_')?;
            self.push(Kind::Text, 1, word_length(name), 0);
            return Some(());
        }
        let list = ["%i[", "%w[", "%i(", "%w("].iter().find_map(|it| self.rest.strip_prefix(it))?;
        let (line, length) = (self.line, list.find([']', ')'])?);
        let item = |text| Token { kind: Kind::Text, text, line, end_line: line, inner: Vec::new() };
        let inner = list[..length].split_whitespace().map(item).collect();
        self.take(length + 4);
        self.list.push(Token { kind: Kind::Group, text: "[", line, end_line: self.line, inner });
        Some(())
    }
}

/// Where the quote that ends a string stands.
fn closing(text: &str, quote: &str, spans_lines: bool, is_raw: bool) -> Option<usize> {
    let (bytes, mut at) = (text.as_bytes(), 0);
    let line_end = if spans_lines { b'\\' } else { b'\n' };
    loop {
        at += memchr::memchr3(quote.as_bytes()[0], b'\\', line_end, bytes.get(at..)?)?;
        match *bytes.get(at)? {
            b'\\' if !is_raw => at += 1,
            b'\n' if !spans_lines => return None,
            _ if bytes[at..].starts_with(quote.as_bytes()) => return Some(at),
            _ => {}
        }
        at += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spelled(tokens: &[Token<'_>]) -> String {
        let spell = |token: &Token<'_>| match token.kind {
            Kind::Group => format!("{}{}⟩", token.text, spelled(&token.inner)),
            Kind::Text | Kind::Format => format!("«{}»", token.text),
            _ => token.text.to_owned(),
        };
        tokens.iter().map(spell).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn each_language_has_its_own_strings_and_comments() {
        for (family, source, expected) in [
            ("ruby", "get :a, only: %i[b c], x: /it's/ # d", "get «a» , only : [«b» «c»⟩ , x :"),
            ("python", "f(f'{a}', b // 2) # c", "f («{a}» , b / / 2⟩"),
            ("rust", "fn f<'a>(c: &'a str) {'}'}", "fn f < ' a > (c : & ' a str⟩ {«}»⟩"),
            ("php", "#[A('b')] # c", "# [A («b»⟩⟩"),
            ("script", "<p>it's</p>\n{a]", "< p > it ' s < / p > {a ]⟩"),
        ] {
            assert_eq!(spelled(&tokens(source, family)), expected);
        }
    }

    #[test]
    fn no_nesting_and_no_cut_is_a_fault() {
        assert_eq!(tokens(&"(".repeat(100_000), "go").len(), 1);
        let source = "é'\\é' /*/ `\"\"\" %w[ :é @\"";
        for family in ["ruby", "csharp", "sql", "script"] {
            for (at, _) in source.char_indices() {
                assert!(tokens(&source[..at], family).len() <= at);
            }
        }
    }
}
