//! Finds a text's strings and some of its calls, at a fraction of the cost of making every token.

use super::lexer::{Lexer, Quoted, Token, is_ascii_word_byte, is_word_char};

/// In bytes. Type arguments that are longer are taken for comparisons.
const LONGEST_GENERICS: usize = 200;

/// The bytes that may open a string, a comment or the arguments of a call.
static STOPS: [bool; 256] = {
    let (mut all, stops, mut at) = ([false; 256], b"\"'`#/(", 0);
    while at < stops.len() {
        all[stops[at] as usize] = true;
        at += 1;
    }
    all
};

pub enum Excerpt<'s> {
    /// A string outside the wanted calls.
    Text {
        text: &'s str,
        line: u32,
        /// The code before it.
        before: &'s str,
    },
    /// A wanted call with the names that it is called on, and all that its brackets hold.
    Call(Vec<Token<'s>>),
}

struct Skimmer<'s, 'f> {
    source: &'s str,
    family: &'f str,
    /// Where the latest comment ends, and the code before it.
    comment: (usize, &'s str),
    /// An offset and its line.
    counted: (usize, u32),
    /// Where the latest excerpt ends.
    taken: usize,
}

/// `is_wanted` is given a call's name and the name that it is called on, which may be empty. Ruby's
/// calls need no brackets, so it cannot be skimmed.
pub fn skim<'s>(
    source: &'s str,
    family: &str,
    mut is_wanted: impl FnMut(&'s str, &'s str) -> bool,
    mut visit: impl FnMut(Excerpt<'s>),
) {
    let mut skimmer = Skimmer { source, family, comment: (0, ""), counted: (0, 1), taken: 0 };
    let (bytes, mut at) = (source.as_bytes(), 0);
    let mut lexer = Lexer::new(source, 1, family);
    while let Some(skipped) = bytes[at..].iter().position(|&byte| STOPS[usize::from(byte)]) {
        at += skipped;
        let excerpt = match bytes[at] {
            b'(' => skimmer.call(at, &mut is_wanted),
            b'#' | b'/' => {
                lexer.rest = &source[at..];
                at += skimmer.skipped(at, &lexer).unwrap_or(1);
                continue;
            }
            _ => skimmer.text(at, &mut lexer),
        };
        at = if excerpt.is_some() { skimmer.taken } else { at + 1 };
        excerpt.into_iter().for_each(&mut visit);
    }
}

impl<'s> Skimmer<'s, '_> {
    /// The code before an offset, less the blanks and the comments at its end.
    fn before(&self, at: usize) -> &'s str {
        let code = self.source[..at].trim_ascii_end();
        let (comment_end, before_comment) = self.comment;
        if (code.len()..=at).contains(&comment_end) { before_comment } else { code }
    }

    /// Offsets must come in order.
    fn line(&mut self, at: usize) -> u32 {
        let (from, line) = self.counted;
        let breaks = memchr::memchr_iter(b'\n', &self.source.as_bytes()[from..at]).count();
        self.counted = (at, line + breaks as u32);
        self.counted.1
    }

    /// The length of a comment or a regular expression.
    fn skipped(&mut self, at: usize, lexer: &Lexer<'s, '_>) -> Option<usize> {
        let before = self.before(at);
        if let Some(length) = lexer.comment() {
            self.comment = (at + length, before);
            return Some(length);
        }
        let follows_operand = before.ends_with(|c| is_word_char(c) || ")]}<\"'`".contains(c));
        (!follows_operand).then(|| lexer.regex_length())?
    }

    fn text(&mut self, quote: usize, lexer: &mut Lexer<'s, '_>) -> Option<Excerpt<'s>> {
        let is_prefix = |byte: &u8| lexer.string_prefixes.bytes().any(|it| it == *byte);
        let start =
            quote - self.source[self.taken..quote].bytes().rev().take_while(is_prefix).count();
        let start = if self.source[..start].ends_with(is_word_char) { quote } else { start };
        lexer.rest = &self.source[start..];
        let Quoted { opening, length, closing, .. } = lexer.string()?;
        self.taken = start + opening + length + closing;
        let text = &lexer.rest[opening..opening + length];
        Some(Excerpt::Text { text, line: self.line(start), before: self.before(start) })
    }

    fn call(
        &mut self,
        bracket: usize,
        mut is_wanted: impl FnMut(&'s str, &'s str) -> bool,
    ) -> Option<Excerpt<'s>> {
        let (mut start, name) = last_word(without_generics(self.before(bracket))?)?;
        let is_annotation = self.source[..start].ends_with('@');
        let receiver = self.receiver(start).map_or("", |it| it.1);
        (!is_annotation && start >= self.taken && is_wanted(name, receiver)).then_some(())?;
        while let Some((earlier, _)) = self.receiver(start).filter(|it| it.0 >= self.taken) {
            start = earlier;
        }
        let mut lexer = Lexer::new(&self.source[start..], self.line(start), self.family);
        let tokens = lexer.until(self.source.len() - bracket);
        self.taken = self.source.len() - lexer.rest.len();
        Some(Excerpt::Call(tokens))
    }

    /// The word before the dot that precedes an offset, and where it starts.
    fn receiver(&self, at: usize) -> Option<(usize, &'s str)> {
        let before = self.before(at);
        let dot = match before.as_bytes() {
            [.., b'?', b'.'] | [.., b'-', b'>'] | [.., b':', b':'] => 2,
            [.., b'.'] => 1,
            _ => return None,
        };
        last_word(self.before(before.len() - dot))
    }
}

/// The word that a text ends in, and where it starts.
fn last_word(text: &str) -> Option<(usize, &str)> {
    let start = match text.bytes().rposition(|byte| !is_ascii_word_byte(byte)) {
        Some(at) if text.as_bytes()[at].is_ascii() => at + 1,
        _ => text.trim_end_matches(is_word_char).len(),
    };
    (start < text.len()).then(|| (start, &text[start..]))
}

fn without_generics(text: &str) -> Option<&str> {
    if !text.ends_with('>') || text.ends_with("=>") {
        return Some(text);
    }
    let mut depth = 0;
    let mut bytes = text.bytes().enumerate().rev().take(LONGEST_GENERICS);
    let (opening, _) = bytes.find(|&(_, byte)| {
        depth += i32::from(byte == b'>') - i32::from(byte == b'<');
        depth == 0
    })?;
    Some(&text[..opening])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn skimmed(source: &str, family: &str) -> Vec<String> {
        let mut all = Vec::new();
        let show = |excerpt| match excerpt {
            Excerpt::Text { text, line, .. } => format!("{line} «{text}»"),
            Excerpt::Call(tokens) => {
                format!("{} {}", tokens[0].line, String::from_iter(tokens.iter().map(|it| it.text)))
            }
        };
        skim(source, family, |name, _| name == "get", |excerpt| all.push(show(excerpt)));
        all
    }

    #[test]
    fn only_strings_and_wanted_calls_are_taken() {
        let script = "// get('no')\nf('a', /it's/, b / 2, 'c');\nthis.api // one\n  .get<Map<A, B>>(g('in')).get(x)";
        assert_eq!(
            skimmed(script, "script"),
            ["2 «a»", "2 «c»", "3 this.api.get<Map<A,B>>(", "4 get("]
        );
        let python = "@get('a')\ndef f(): # it's\n    \"\"\"get(b)\n\"\"\"\n    return f'{c}', forget(1), d.get(2)";
        assert_eq!(skimmed(python, "python"), ["1 «a»", "3 «get(b)\n»", "5 «{c}»", "5 d.get("]);
    }

    #[test]
    fn no_nesting_and_no_cut_is_a_fault() {
        assert_eq!(skimmed(&"get(".repeat(100_000), "go").len(), 1);
        let source = "é.get<'é'>(é /*/ `\"\"\" é// a\n.get(@$\"é\") #é\nr'é";
        for family in ["python", "csharp", "script"] {
            for (at, _) in source.char_indices() {
                assert!(skimmed(&source[..at], family).len() <= at);
                assert!(skimmed(&source[at..], family).len() <= source.len());
            }
        }
    }
}
