//! From the patterns of `grep` to the syntax of our own search.

use super::call::Dialect;

const OPERATORS: &str = "|(){}+?";

/// `None` for what the two would read differently, such as a back-reference.
pub fn to_regex(pattern: &str, dialect: Dialect) -> Option<String> {
    let mut regex = String::new();
    let mut chars = pattern.chars();
    while let Some(c) = chars.next() {
        match (dialect, c) {
            (_, '\n') => return None,
            (Dialect::Fixed, _) if r"\.*[]^$".contains(c) || OPERATORS.contains(c) => {
                regex.extend(['\\', c])
            }
            (Dialect::Fixed, _) => regex.push(c),
            (_, '[') => {
                let (class, rest) = chars.as_str().split_once(']')?;
                // Inside a class, the two disagree on backslashes, nesting and doubled marks.
                if class.trim_start_matches('^').is_empty()
                    || class.contains(['\\', '[', '&', '~'])
                    || class.contains("--")
                {
                    return None;
                }
                regex.extend(["[", class, "]"]);
                chars = rest.chars();
            }
            (_, '\\') => match chars.next()? {
                '<' | '>' => regex.push_str(r"\b"),
                c if dialect == Dialect::Basic && OPERATORS.contains(c) => regex.push(c),
                c if "bBsSwW".contains(c) || c.is_ascii_punctuation() && !"`'".contains(c) => {
                    regex.extend(['\\', c])
                }
                _ => return None,
            },
            (Dialect::Basic, _) if OPERATORS.contains(c) => regex.extend(['\\', c]),
            // Plain grep takes these for themselves anywhere but at the ends of an alternative.
            (Dialect::Basic, '^') if !(regex.is_empty() || regex.ends_with(['|', '('])) => {
                return None;
            }
            (Dialect::Basic, '$')
                if !["", r"\|", r"\)"]
                    .contains(&chars.as_str().get(..2).unwrap_or(chars.as_str())) =>
            {
                regex.push_str(r"\$")
            }
            _ => regex.push(c),
        }
    }
    Some(regex)
}

/// The alternatives of a pattern that has no group, each in the same dialect.
pub fn alternatives(pattern: &str, dialect: Dialect) -> Vec<&str> {
    match dialect {
        Dialect::Basic => pattern.split(r"\|").collect(),
        Dialect::Extended => pattern.split('|').collect(),
        Dialect::Fixed => vec![pattern],
    }
}

#[cfg(test)]
mod tests {
    use super::Dialect::*;
    use super::*;

    #[test]
    fn each_dialect_keeps_its_meaning() {
        for (pattern, dialect, regex) in [
            (r"pay(\|a\+ b+$", Basic, Some(r"pay\(|a+ b\+$")),
            (r"^\<[a-z(]*$x", Basic, Some(r"^\b[a-z(]*\$x")),
            (r"a|b\(\.", Extended, Some(r"a|b\(\.")),
            ("a.b(|", Fixed, Some(r"a\.b\(\|")),
            (r"\(a\)\1", Basic, None),
            (r"[\s]", Extended, None),
            (r"\d", Extended, None),
        ] {
            assert_eq!(to_regex(pattern, dialect).as_deref(), regex, "{pattern}");
        }
    }
}
