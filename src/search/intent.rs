//! What kind of answer a text asks for.

use super::relevance::Relevance;

/// Whole words, so that `user` and `release` are not taken for them.
const USING: [&str; 24] = [
    "call",
    "calls",
    "calling",
    "use",
    "uses",
    "using",
    "invoke",
    "invokes",
    "invoking",
    "depend",
    "depends",
    "depending",
    "reference",
    "references",
    "rely",
    "relies",
    "relying",
    "need",
    "needs",
    "import",
    "imports",
    "trigger",
    "triggers",
    "needing",
];
const USED: [&str; 5] = ["called", "used", "invoked", "referenced", "imported"];
const QUESTION_WORDS: [&str; 14] = [
    "how", "what", "why", "when", "which", "who", "where", "does", "do", "is", "are", "can",
    "explain", "trace",
];
/// A text with fewer words that asks nothing names an area.
const SHORTEST_TASK: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Intent {
    /// `What calls X?`
    Users,
    /// `Where is X done?`
    Place,
    /// `How does X work?`, or the name of an area.
    Flow,
    /// A bug report, or a change to make.
    Task,
}

impl Intent {
    pub fn of(relevance: &Relevance<'_>) -> Self {
        let names: Vec<String> =
            relevance.named.iter().flatten().map(|symbol| symbol.name().to_lowercase()).collect();
        Self::of_text(&relevance.question.text, &names)
    }

    /// `names` are those of the symbols that the text spells out, in lower case.
    fn of_text(text: &str, names: &[String]) -> Self {
        let plain = |word: &str| word.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
        let words: Vec<String> = text.split_whitespace().map(plain).collect();
        let place_of =
            |any_of: &[&str]| words.iter().position(|word| any_of.contains(&word.as_str()));
        let first = words.first().map_or("", String::as_str);
        let name = words
            .iter()
            .position(|word| names.iter().any(|name| word.contains(name.trim_matches('_'))));
        let asks_for_users = name.is_some_and(|name| {
            let asks_who = ["what", "who", "which", "where", "everything"].contains(&first);
            asks_who
                && (place_of(&USING).is_some_and(|verb| verb < name)
                    || place_of(&USED).is_some_and(|verb| verb > name))
                || place_of(&["callers", "usages"]).is_some()
        });
        match first {
            _ if asks_for_users => Self::Users,
            "where" => Self::Place,
            _ if QUESTION_WORDS.contains(&first) || words.len() < SHORTEST_TASK => Self::Flow,
            _ => Self::Task,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Intent::{self, *};

    #[test]
    fn only_the_verbs_themselves_ask_for_users() {
        for (text, intent) in [
            ("What uses payOut?", Users),
            ("Where is payOut called?", Users),
            ("callers of payOut", Users),
            ("What does payOut call?", Flow),
            ("Which user does payOut charge?", Flow),
            ("What release changed payOut?", Flow),
            ("Where is a refund rounded?", Place),
            ("Refunds that use payOut lose a cent on leap days", Task),
        ] {
            assert_eq!(Intent::of_text(text, &["payout".into()]), intent, "{text}");
        }
    }
}
