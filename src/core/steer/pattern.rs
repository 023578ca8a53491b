//! What a search pattern asks for: a name, the definition of one, or just text.

use super::call::Dialect;
use super::dialect::alternatives;
use crate::base::text::{around_word, is_name_char};
use crate::snapshot::Symbol;

/// They may stand before a definition without being part of its signature.
const MODIFIERS: [&str; 9] =
    ["export", "default", "declare", "async", "abstract", "pub", "public", "private", "protected"];

/// A pattern that is plain enough to be read as a name.
#[derive(Debug, PartialEq)]
pub struct Named {
    /// For an alternation of names, all of them with `|` between.
    pub name: String,
    /// The words before the name, as in `export class`. Empty for a bare identifier.
    lead: Vec<String>,
    /// Whether a receiver may stand before the name, as in `func (s *Server) Start` or
    /// `func.*Start`.
    has_receiver: bool,
    /// The word after the name, as in `type Server struct`.
    trail: Option<String>,
    /// The same pattern for our own search.
    pub regex: String,
}

#[derive(Clone, Debug, PartialEq)]
enum Piece {
    Word(String),
    Mark(char),
    Space(&'static str),
    Boundary,
    LineStart,
    Anything,
}

impl Named {
    pub fn read(pattern: &str, dialect: Dialect) -> Option<Self> {
        let all =
            alternatives(pattern, dialect).into_iter().map(|one| Self::read_one(one, dialect));
        let all: Vec<Self> = all.collect::<Option<_>>()?;
        (all.len() == 1 || all.iter().all(Self::is_identifier)).then_some(())?;
        all.into_iter().reduce(|first, next| Self {
            name: format!("{}|{}", first.name, next.name),
            regex: format!("{}|{}", first.regex, next.regex),
            ..first
        })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.name.split('|')
    }

    fn read_one(pattern: &str, dialect: Dialect) -> Option<Self> {
        use Piece::*;
        let pieces = pieces(pattern, dialect)?;
        let regex = pieces.iter().map(Piece::regex).collect();
        let mut rest: Vec<&Piece> = pieces.iter().filter(|piece| **piece != Boundary).collect();
        if let [Word(name)] = rest[..] {
            return Some(Self {
                name: name.clone(),
                lead: Vec::new(),
                has_receiver: false,
                trail: None,
                regex,
            });
        }
        rest.retain(|piece| !matches!(piece, Space(_) | LineStart));
        while let Some(Mark('(' | '<' | '{' | '=' | ':' | '[')) = rest.last() {
            rest.pop();
        }
        let (lead, name, trail, has_receiver) = match rest[..] {
            [ref lead @ .., Mark(':'), Mark(':'), name] => (lead.to_vec(), name, None, false),
            [keyword, Anything, name] | [keyword, Mark('('), .., Mark(')'), name] => {
                (vec![keyword], name, None, true)
            }
            [keyword, name, trail @ Word(word)] if is_trail(word) => {
                (vec![keyword], name, Some(trail), false)
            }
            [ref lead @ .., name] if !lead.is_empty() => (lead.to_vec(), name, None, false),
            _ => return None,
        };
        let lead = lead
            .into_iter()
            .filter(|piece| **piece != Mark('*'))
            .map(Piece::word)
            .collect::<Option<Vec<_>>>()?;
        let trail = trail.and_then(Piece::word);
        (!lead.is_empty()).then_some(Self { name: name.word()?, lead, has_receiver, trail, regex })
    }

    pub fn is_identifier(&self) -> bool {
        self.lead.is_empty()
    }

    /// Whether the words around the name are those of this symbol's definition. In Java or C that
    /// is its return type.
    pub fn describes(&self, symbol: Symbol<'_>) -> bool {
        let signature = symbol.signature();
        let (before, after) = around_word(signature, &self.name).unwrap_or(("", signature));
        let is_written = |word: &str| around_word(before, word).is_some();
        let is_keyword = |word: &str| {
            symbol.file().language().definition_keywords().any(|keyword| keyword == word)
        };
        // `function x` finds `const x = () =>` too, but `class x` asks for something else than a
        // method.
        let fits_keyword = |word: &str| {
            is_keyword(word) && symbol.owner().is_none() && symbol.receiver().is_none()
        };
        let defines = |word: &String| is_written(word) || fits_keyword(word);
        self.lead.iter().any(defines)
            && self.lead.iter().all(|word| defines(word) || MODIFIERS.contains(&word.as_str()))
            && (!self.has_receiver || before.trim_end().ends_with(')'))
            && self.trail.as_ref().is_none_or(|word| around_word(after, word).is_some())
    }
}

fn is_trail(word: &str) -> bool {
    matches!(word, "struct" | "interface" | "extends" | "implements")
}

impl Piece {
    fn word(&self) -> Option<String> {
        if let Self::Word(word) = self { Some(word.clone()) } else { None }
    }

    fn regex(&self) -> String {
        match self {
            Self::Word(word) => word.replace('$', "\\$"),
            Self::Mark(mark @ ('<' | '=' | ':')) => mark.to_string(),
            Self::Mark(mark) => format!("\\{mark}"),
            Self::Space(regex) => (*regex).into(),
            Self::Boundary => "\\b".into(),
            Self::LineStart => "^".into(),
            Self::Anything => ".*".into(),
        }
    }
}

/// `None` for a pattern with any other operator, such as an alternation or a class.
fn pieces(pattern: &str, dialect: Dialect) -> Option<Vec<Piece>> {
    let mut pieces = Vec::new();
    let mut rest = pattern;
    while !rest.is_empty() {
        let (piece, after) = match operator(rest, dialect) {
            Some((Piece::LineStart, _)) if !pieces.is_empty() => return None,
            Some(found) => found,
            None => {
                dot_after_def_self(&pieces, rest, dialect).or_else(|| literal(rest, dialect))?
            }
        };
        match (pieces.last_mut(), piece) {
            (Some(Piece::Word(word)), Piece::Word(more)) => word.push_str(&more),
            (_, piece) => pieces.push(piece),
        }
        rest = after;
    }
    Some(pieces)
}

/// Ruby defines a class method as `def self.name`. Any other dot makes the pattern text.
fn dot_after_def_self<'a>(
    before: &[Piece],
    text: &'a str,
    dialect: Dialect,
) -> Option<(Piece, &'a str)> {
    let [.., Piece::Word(keyword), Piece::Space(_), Piece::Word(receiver)] = before else {
        return None;
    };
    let spellings: &[_] =
        if dialect == Dialect::Fixed { &[(".", "\\.")] } else { &[(".", "."), ("\\.", "\\.")] };
    let dot = spellings
        .iter()
        .find_map(|(spelling, regex)| Some((Piece::Space(regex), text.strip_prefix(spelling)?)));
    dot.filter(|_| keyword == "def" && receiver == "self")
}

fn operator(text: &str, dialect: Dialect) -> Option<(Piece, &str)> {
    let (many_blanks, many_spaces) = match dialect {
        Dialect::Basic => ("\\s\\+", " \\+"),
        Dialect::Extended => ("\\s+", " +"),
        Dialect::Fixed => return None,
    };
    let operators = [
        (many_blanks, Piece::Space("\\s+")),
        (many_spaces, Piece::Space(" +")),
        ("\\s*", Piece::Space("\\s*")),
        ("\\s", Piece::Space("\\s")),
        (" *", Piece::Space(" *")),
        ("\\b", Piece::Boundary),
        ("\\<", Piece::Boundary),
        ("\\>", Piece::Boundary),
        ("^", Piece::LineStart),
        (".*", Piece::Anything),
    ];
    operators.into_iter().find_map(|(spelling, piece)| Some((piece, text.strip_prefix(spelling)?)))
}

fn literal(text: &str, dialect: Dialect) -> Option<(Piece, &str)> {
    let special = match dialect {
        Dialect::Basic => "$*[",
        Dialect::Extended => "$*[(){",
        Dialect::Fixed => "",
    };
    let mut chars = text.chars();
    let c = match chars.next()? {
        '\\' => chars.next().filter(|&c| special.contains(c))?,
        c if special.contains(c) => return None,
        c => c,
    };
    let piece = match c {
        ' ' => Piece::Space(" "),
        '(' | ')' | '<' | '{' | '[' | '=' | ':' | '*' => Piece::Mark(c),
        _ if is_name_char(c) => Piece::Word(c.into()),
        _ => return None,
    };
    Some((piece, chars.as_str()))
}

#[cfg(test)]
mod tests {
    use super::Dialect::*;
    use super::*;

    #[test]
    fn a_pattern_is_read_in_its_own_dialect() {
        for (pattern, dialect, lead, name, regex) in [
            ("pay", Basic, "", "pay", "pay"),
            (r"\<pay\>", Basic, "", "pay", r"\bpay\b"),
            (r"pay\|\brefund", Basic, "", "pay|refund", r"pay|\brefund"),
            ("user$", Fixed, "", "user$", r"user\$"),
            ("^export function pay(", Basic, "export function", "pay", r"^export function pay\("),
            (r"def\s+pay\(", Extended, "def", "pay", r"def\s+pay\("),
            (r"func (s \*Till) Pay", Basic, "func", "Pay", r"func \(s \*Till\) Pay"),
            ("func.*Pay", Extended, "func", "Pay", "func.*Pay"),
            ("type Till struct {", Basic, "type", "Till", r"type Till struct \{"),
            ("def self.pay", Basic, "def self", "pay", "def self.pay"),
            ("int Till::Pay(", Fixed, "int Till", "Pay", r"int Till::Pay\("),
            ("char *pay(", Fixed, "char", "pay", r"char \*pay\("),
        ] {
            let named = Named::read(pattern, dialect).unwrap_or_else(|| panic!("{pattern}"));
            assert_eq!((&*named.lead.join(" "), &*named.name, &*named.regex), (lead, name, regex));
        }
    }

    #[test]
    fn any_other_operator_makes_it_text() {
        for pattern in [
            "",
            r"a\|b.c",
            r"a\|",
            r"a\|def b",
            "a.b",
            "pay$",
            "^pay",
            "pay(",
            r"def \(a\)",
            "[Pp]ay",
            "a*",
            "def a.*b",
            "a ^b",
            "a\nb",
        ] {
            assert_eq!(Named::read(pattern, Basic), None, "{pattern}");
        }
        for pattern in ["(a|b)", "def (a)", "a+", "a?", r"def \w"] {
            assert_eq!(Named::read(pattern, Extended), None, "{pattern}");
        }
    }
}
