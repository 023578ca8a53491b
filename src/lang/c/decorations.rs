//! Hides the macros that derail the grammars, which do not run the preprocessor.
//!
//! A macro is told by its capitals and by standing where no name can, such as between a type and
//! the name that it declares. It is blanked, so every offset stays where it was.

use std::ops::Range;

use crate::base::text::is_listed;
use crate::lang::blanking::blanked;

/// How the names of macros end that stand for an attribute wherever they are.
const ATTRIBUTE_ENDINGS: &str = "_API _EXPORT _EXTERN _PUBLIC _INLINE _CALL _DEPRECATED _NOEXCEPT \
                                 _NODISCARD _UNUSED _BEGIN_DECLS _END_DECLS _ATTRIBUTE";
/// The words after which a name in capitals is a type or a value, and no decoration.
const NO_TYPES: &str = "static extern inline const constexpr virtual explicit friend typedef \
                        volatile register mutable return case else do new delete throw goto \
                        sizeof struct class union enum typename using namespace public private \
                        protected operator signed unsigned";
const QUALIFIERS: &str = "const volatile final override noexcept operator and or";

struct Tokens<'s> {
    source: &'s str,
    /// The words and the punctuation, without comments, directives and the insides of literals.
    ranges: Vec<Range<usize>>,
}

/// Which macros to hide.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hide {
    Decorations,
    /// Also those that take up whole lines with no `;`, at the price of the uses in their
    /// arguments.
    Statements,
}

pub fn hidden(source: &str, hide: Hide) -> String {
    let tokens = Tokens::of(source);
    let mut hidden = extern_c_guards(source);
    let mut signals = Vec::new();
    // The last token that is not hidden.
    let mut before = "";
    let mut at = 0;
    while at < tokens.ranges.len() {
        let start = tokens.ranges[at].start;
        if matches!(tokens.text(at), "signals" | "Q_SIGNALS")
            && tokens.text(at + 1) == ":"
            && starts_statement(before)
        {
            signals.push(tokens.ranges[at].clone());
        }
        if let Some(close) = tokens.wrapped_head(at, before) {
            hidden.extend([start..tokens.ranges[at + 1].end, tokens.ranges[close].clone()]);
            at += 2;
        } else if let Some(last) = tokens
            .decoration(at, before)
            .or_else(|| tokens.statement(at, before).filter(|_| hide == Hide::Statements))
        {
            hidden.push(start..tokens.ranges[last].end);
            at = last + 1;
        } else {
            before = tokens.text(at);
            at += 1;
        }
    }
    let mut text = blanked(source, hidden);
    for range in signals {
        text.replace_range(range.clone(), &format!("{:1$}", "public", range.len()));
    }
    text
}

/// The brace of `extern "C" {` opens in one `#ifdef __cplusplus` and closes in another.
fn extern_c_guards(source: &str) -> Vec<Range<usize>> {
    let mut hidden = Vec::new();
    let mut start = 0;
    let mut in_guard = false;
    for line in source.split_inclusive('\n') {
        let code = line.split('/').next().unwrap_or(line).trim();
        if code.starts_with('#') {
            in_guard = code.contains("__cplusplus");
        } else if in_guard && matches!(code, "extern \"C\" {" | "}") {
            hidden.push(start..start + line.len());
        }
        start += line.len();
    }
    hidden
}

impl<'s> Tokens<'s> {
    fn of(source: &'s str) -> Self {
        let mut ranges = Vec::new();
        let mut at = 0;
        while let Some(first) = source[at..].chars().next() {
            let rest = &source[at..];
            let (length, is_kept) = match first {
                _ if first.is_whitespace() => (first.len_utf8(), false),
                '/' if rest.starts_with("/*") => {
                    (rest.find("*/").map_or(rest.len(), |end| end + 2), false)
                }
                '/' if rest.starts_with("//") => (length_up_to(rest, b'\n'), false),
                '#' => (length_up_to(rest, b'\n'), false),
                '"' | '\'' => (length_up_to(rest, first as u8), true),
                ':' if rest.starts_with("::") => (2, true),
                '-' if rest.starts_with("->") => (2, true),
                _ if is_word_part(first) => {
                    (rest.find(|c| !is_word_part(c)).unwrap_or(rest.len()), true)
                }
                _ => (first.len_utf8(), true),
            };
            ranges.extend(is_kept.then_some(at..at + length));
            at += length;
        }
        Self { source, ranges }
    }

    fn text(&self, at: usize) -> &'s str {
        self.ranges.get(at).map_or("", |range| &self.source[range.clone()])
    }

    fn is_word(&self, at: usize) -> bool {
        self.text(at).starts_with(|c: char| c.is_alphabetic() || c == '_')
    }

    fn is_macro(&self, at: usize) -> bool {
        let text = self.text(at);
        text.len() > 2 && self.is_word(at) && !text.contains(char::is_lowercase)
    }

    fn ends_its_line(&self, at: usize) -> bool {
        let next = self.ranges.get(at + 1).map_or(self.source.len(), |next| next.start);
        self.source[self.ranges[at].end..next].contains('\n')
    }

    /// The bracket that closes the one at `open`, unless a statement ends first.
    fn closing(&self, open: usize) -> Option<usize> {
        const LONGEST: usize = 200;
        let mut depth = 0;
        for at in (open..open + LONGEST).take_while(|_| self.text(open) == "(") {
            match self.text(at) {
                "(" => depth += 1,
                ")" if depth == 1 => return Some(at),
                ")" => depth -= 1,
                ";" | "{" | "}" => return None,
                _ => {}
            }
        }
        None
    }

    /// The last bracket of `UNUSED(static int add(int a))`, where a macro wraps a function's head.
    fn wrapped_head(&self, at: usize, before: &str) -> Option<usize> {
        let close =
            self.closing(at + 1).filter(|_| self.is_macro(at) && starts_statement(before))?;
        let inner = (at + 2..close).find(|&it| !self.is_word(it) && self.text(it) != "*")?;
        let starts_with_type = self.is_word(at + 2)
            && (self.is_word(at + 3) || is_listed("struct void char int", self.text(at + 2)));
        let is_head = starts_with_type
            && !is_listed("new sizeof return", self.text(at + 2))
            && self.closing(inner) == Some(close - 1);
        (is_head && matches!(self.text(close + 1), "{" | ";")).then_some(close)
    }

    /// The last token of the decoration that starts here, if one does.
    fn decoration(&self, at: usize, before: &str) -> Option<usize> {
        let text = self.text(at);
        let is_qt_keyword = text == "emit" && self.is_word(at + 1) && !is_type(before)
            || matches!(text, "slots" | "Q_SLOTS") && is_listed("public protected private", before);
        let is_format =
            before.starts_with('"') && (text.starts_with("PRI") || text.starts_with("SCN"));
        // Only a macro takes a type as an argument, as in `container_of(node, struct till, link)`.
        let is_tag_in_argument = text == "struct" && before == "," && self.text(at + 2) == ",";
        if is_qt_keyword || is_format || is_tag_in_argument {
            return Some(at);
        }
        if !self.is_macro(at) {
            return None;
        }
        let arguments = self.closing(at + 1);
        let last = arguments.unwrap_or(at);
        let next = self.text(last + 1);
        let precedes_name = self.is_word(last + 1) && !is_listed(QUALIFIERS, next);
        let after_name = self.text(last + 2);
        let ends_head = matches!(before, ")" | "override" | "noexcept")
            || before == "const" && self.text(at.wrapping_sub(2)) == ")";
        let is_decoration = if matches!(before, "class" | "struct") {
            precedes_name && matches!(after_name, "{" | ":" | "final")
        } else if ends_head && matches!(next, ";" | "{" | "=") || text.ends_with("GUARDED_BY") {
            // After a condition, a macro is a statement.
            text.ends_with("GUARDED_BY") || self.follows_parameters(at)
        } else if is_type(before) || matches!(before, "*" | "&" | ">") {
            precedes_name && matches!(after_name, "(" | "::" | "<")
        } else if starts_statement(before) || is_listed("static extern inline virtual", before) {
            let precedes_declaration = precedes_name
                && !self.is_macro(last + 1)
                && (self.is_word(last + 2) || matches!(after_name, "*" | "&" | "<"));
            let stands_alone = self.ends_its_line(last)
                && (text.starts_with("Q_")
                    || arguments.is_none()
                        && (next == "}" && before != "{"
                            || precedes_name && !matches!(after_name, "(" | "::")));
            let is_attribute = ATTRIBUTE_ENDINGS.split(' ').any(|ending| text.ends_with(ending))
                && (precedes_name || next.is_empty());
            stands_alone
                || text == "Q_EMIT"
                || arguments.is_none() && (precedes_declaration || is_attribute)
        } else {
            false
        };
        is_decoration.then_some(last)
    }

    /// The last bracket of a macro that stands for whole declarations, as `COMPARE(less, <)` does.
    fn statement(&self, at: usize, before: &str) -> Option<usize> {
        let close =
            self.closing(at + 1).filter(|_| self.is_macro(at) && starts_statement(before))?;
        let is_followed = self.is_word(close + 1) || matches!(self.text(close + 1), "}" | "");
        (is_followed && self.ends_its_line(close)).then_some(close)
    }

    /// Whether the brackets before a token are those of a function's head, and not of `if` or a
    /// cast.
    fn follows_parameters(&self, at: usize) -> bool {
        let mut statement =
            (0..at).rev().take_while(|&it| !matches!(self.text(it), ";" | "{" | "}"));
        statement.all(|it| !is_listed("if while for return else case =", self.text(it)))
    }
}

/// The length of a literal or a line that starts `text`, where a backslash escapes. An unclosed
/// literal ends with its line.
fn length_up_to(text: &str, end: u8) -> usize {
    let mut bytes = text.bytes().enumerate().skip(1).filter(|&(_, byte)| byte != b'\r');
    while let Some((at, byte)) = bytes.next() {
        if byte == b'\\' {
            bytes.next();
        } else if byte == end || byte == b'\n' {
            return at + 1;
        }
    }
    text.len()
}

fn is_word_part(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn is_type(word: &str) -> bool {
    word.starts_with(|c: char| c.is_alphabetic() || c == '_') && !is_listed(NO_TYPES, word)
}

fn starts_statement(before: &str) -> bool {
    matches!(before, "" | ";" | "{" | "}" | ":")
}
