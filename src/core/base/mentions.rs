//! The words of a prompt or a question that look like code.

use super::text::is_name_char;

/// A pasted log must not hold up the prompt.
const MOST_MENTIONS: usize = 300;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mention<'a> {
    pub text: &'a str,
    pub form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    /// Nobody writes prose this way: `payOut`, `pay_out`, `Till.pay`, `pay()`, or in backticks.
    Code,
    /// Capitalised in mid-sentence. That may be a type, and is no evidence for anything else.
    ProperNoun,
}

/// Each once, in the order of the text.
pub fn mentions(prompt: &str) -> Vec<Mention<'_>> {
    // Scripts without spaces put a name right against a word, so only alphabets with a case can
    // join one.
    let is_inner = |c: char| {
        is_name_char(c) && (c.is_ascii() || c.is_lowercase() || c.is_uppercase())
            || "./-:#".contains(c)
    };
    let (mut mentions, mut offset) = (Vec::new(), 0);
    for piece in prompt.split_inclusive(|c| !is_inner(c)) {
        let text = piece.trim_end_matches(|c| !is_inner(c) || !is_name_char(c));
        let (before, after) = (&prompt[..offset], &prompt[offset + text.len()..]);
        offset += piece.len();
        let mention = form(text, before, after).map(|form| Mention { text, form });
        mentions.extend(mention.filter(|mention| !mentions.contains(mention)));
        if mentions.len() == MOST_MENTIONS {
            break;
        }
    }
    mentions
}

fn form(text: &str, before: &str, after: &str) -> Option<Form> {
    let mut rest = text.chars();
    let first = rest.next()?;
    let has_hump = rest.as_str().contains(char::is_uppercase) && text.contains(char::is_lowercase);
    let is_marked =
        before.ends_with('`') && after.starts_with(['`', '(', '<']) || after.starts_with("()");
    let is_mid_sentence =
        before.trim_end_matches([' ', '(']).ends_with(|c: char| c.is_alphanumeric() || c == ',');
    if has_hump || is_marked || text.contains(['_', '$', '.', '/', '#']) || text.contains("::") {
        Some(Form::Code)
    } else {
        (first.is_uppercase() && rest.any(char::is_lowercase) && is_mid_sentence)
            .then_some(Form::ProperNoun)
    }
}

#[cfg(test)]
mod tests {
    use super::mentions;

    fn named(prompt: &str) -> Vec<&str> {
        mentions(prompt).into_iter().map(|mention| mention.text).collect()
    }

    #[test]
    fn prose_names_nothing() {
        for prompt in [
            "commit and push, then run the tests",
            "Stop. Run it again: Fix the API, a follow-up",
            "",
        ] {
            assert_eq!(named(prompt), [""; 0], "{prompt}");
        }
    }

    #[test]
    fn code_is_told_by_its_shape_or_its_marks() {
        let prompt = "Why do payOut, MAX_SUM, `run` and push() fail in the Till? See src/a.ts:12 \
                      and Till::open.";
        assert_eq!(
            named(prompt),
            ["payOut", "MAX_SUM", "run", "push", "Till", "src/a.ts:12", "Till::open"]
        );
        assert_eq!(named("修复payOut的问题"), ["payOut"]);
    }
}
