//! The short texts that a snapshot keeps: signatures and first sentences, with secrets masked.

use std::ops::Range;

use crate::base::secrets::masked;

const LONGEST_SIGNATURE: usize = 400;
const LONGEST_DOC: usize = 160;
/// A README's paragraph that opens so speaks to its reader, and the purpose comes later.
const NEWS: [&str; 6] = ["Check out", "Join ", "Note", "NOTE", "Warning", "Looking for"];

/// A stretch of source on one line. Each hole (a comment, a default value) is replaced by its text.
pub fn signature(source: &str, range: Range<usize>, holes: &mut [(Range<usize>, &str)]) -> String {
    holes.sort_by_key(|(hole, _)| hole.start);
    let mut line = String::with_capacity(range.len().min(LONGEST_SIGNATURE));
    let mut at = range.start;
    for (hole, filler) in holes.iter() {
        if hole.start >= at && hole.start < range.end {
            append_collapsed(&mut line, source.get(at..hole.start).unwrap_or_default());
            line.push_str(filler);
            at = hole.end;
        }
    }
    append_collapsed(&mut line, source.get(at..range.end).unwrap_or_default());
    let trimmed = line.trim_end_matches([' ', ';', ',', ':', '{', '=']).len();
    line.truncate(trimmed);
    shortened(masked(line), LONGEST_SIGNATURE)
}

/// Joins lines as if they had been written on one: no space inside parentheses, no trailing comma.
fn append_collapsed(line: &mut String, text: &str) {
    for (index, word) in text.split(|c: char| c.is_ascii_whitespace()).enumerate() {
        if line.len() > LONGEST_SIGNATURE * 2 {
            return;
        }
        if index > 0 && !line.is_empty() && !line.ends_with([' ', '(', '[']) && !line.ends_with('<')
        {
            line.push(' ');
        }
        if word.starts_with([')', ']']) || word.starts_with('>') && line.ends_with(", ") {
            line.truncate(line.trim_end_matches([' ', ',']).len());
        } else if word.starts_with('}') && line.ends_with(", ") {
            line.remove(line.len() - 2);
        }
        line.push_str(word);
    }
}

/// The first sentence of a comment or a docstring, without its markers. Tags and tool directives
/// give nothing.
pub fn first_sentence(comment: &str) -> String {
    let lines =
        comment.lines().map(without_markers).skip_while(|line| line.is_empty() || is_rule(line));
    let mut sentence = String::new();
    for line in lines.skip_while(|line| is_marker_tag(line)).take(4) {
        if line.is_empty() || line.starts_with(['@', '\\']) || is_directive(line) || is_rule(line) {
            break;
        }
        // A line that opens with a capital or a bullet is more often a new thought than a wrapped
        // one.
        if !sentence.is_empty()
            && !line.starts_with(|c: char| c.is_lowercase() || c == '`' || c == '{')
        {
            break;
        }
        sentence.extend([if sentence.is_empty() { "" } else { " " }, line]);
        if let Some(end) = sentence_end(&sentence) {
            sentence.truncate(end);
            break;
        }
    }
    if looks_like_code(&sentence) {
        return String::new();
    }
    if memchr::memchr3(b'[', b'{', b'<', sentence.as_bytes()).is_some() {
        sentence = without_inline_tags(&sentence);
    }
    if sentence.contains(char::is_control) {
        sentence = sentence.replace(char::is_control, " ");
    }
    shortened(masked(sentence), LONGEST_DOC)
}

/// A comment above a declaration may be code that was switched off.
fn looks_like_code(text: &str) -> bool {
    // The value of an assignment may be a secret.
    let assigns = text.split_once(['=', ':']).is_some_and(|(target, value)| {
        let is_literal = value.trim_start_matches(['=', '>', ' ']).starts_with(['"', '\'']);
        let is_constant =
            !target.contains(char::is_lowercase) && text[target.len()..].starts_with('=');
        let is_one_word = value.split_whitespace().count() == 1;
        let is_quoted_to_end = value.trim_end_matches([',', ';']).ends_with(['"', '\'', '`']);
        let may_be_typed = value.contains("= \"") || value.contains("= '");
        target.split_whitespace().count() <= 5
            && (is_literal && (is_quoted_to_end || is_constant)
                || is_constant && is_one_word
                || may_be_typed && is_quoted_to_end)
    });
    assigns
        || text.ends_with([';', '{']) && text.contains(['(', '='])
        || text.starts_with("import ") && text.contains(['"', '\''])
}

/// `{@link Till}`, `<see cref="Till"/>` and a Markdown link read as `Till`.
fn without_inline_tags(sentence: &str) -> String {
    let mut text = without_links(sentence);
    for (opening, closing) in
        [("{@link ", "}"), ("{@code ", "}"), ("<see cref=\"", ">"), ("<paramref name=\"", ">")]
    {
        while let Some((before, rest)) = text.split_once(opening)
            && let Some((name, after)) = rest.split_once(closing)
        {
            text = [before, name.trim_end_matches(['"', '/', ' ']), after].concat();
        }
    }
    text
}

fn sentence_end(text: &str) -> Option<usize> {
    let is_abbreviation =
        |before: &str| ["e.g", "i.e", "etc", " vs"].iter().any(|short| before.ends_with(short));
    let is_stop = |at: usize| text[at..].starts_with(". ") && !is_abbreviation(&text[..at]);
    let stop = text.match_indices('.').find(|&(at, _)| is_stop(at));
    stop.map(|(at, _)| at + 1).or(text.ends_with('.').then_some(text.len()))
}

/// As `trim_start_matches` and `trim_end_matches` would give, which prepare a search each time.
fn without_ends<'t>(mut text: &'t str, starts: &[&str], ends: &[&str]) -> &'t str {
    for start in starts {
        while let Some(rest) = text.strip_prefix(start) {
            text = rest;
        }
    }
    for end in ends {
        while let Some(rest) = text.strip_suffix(end) {
            text = rest;
        }
    }
    text
}

fn without_markers(line: &str) -> &str {
    let line = without_ends(line.trim(), &[], &["*/", "\"\"\"", "'''"]);
    let line = without_ends(line.trim_start_matches(['/', '*', '#', '!']), &["\"\"\"", "'''"], &[]);
    let line = without_ends(line.trim(), &["<summary>"], &["</summary>"]).trim();
    let leading_tags =
        ["@fileoverview", "@file ", "@description", "@classdesc", "@summary", "@brief", "\\brief"];
    leading_tags.iter().find_map(|tag| line.strip_prefix(tag)).unwrap_or(line).trim()
}

fn is_rule(line: &str) -> bool {
    !line.chars().any(char::is_alphanumeric)
}

fn is_marker_tag(line: &str) -> bool {
    ["@public", "@internal", "@private", "@packageDocumentation", "@module", ""].contains(&line)
}

fn is_directive(line: &str) -> bool {
    const OPENINGS: [&str; 17] = [
        "eslint",
        "prettier-",
        "biome-",
        "tslint",
        "istanbul ",
        "<reference",
        "-*-",
        "coding",
        "type:",
        "noqa",
        "pylint",
        "go:",
        "+build",
        "frozen_string",
        "rubocop",
        "region",
        "endregion",
    ];
    OPENINGS.iter().any(|opening| line.starts_with(opening))
}

/// Whether a header comment is a licence, which says nothing of what the file is for.
pub fn is_legal(comment: &str) -> bool {
    let lower = comment.to_ascii_lowercase();
    ["copyright", "license", "licence", "(c) "].iter().any(|word| lower.contains(word))
}

/// The first sentence of a README's first paragraph of prose.
pub fn readme_sentence(markdown: &str) -> String {
    let text = markdown.replace("\r\n", "\n");
    let is_prose = |paragraph: &str| {
        let is_underlined = paragraph
            .lines()
            .nth(1)
            .is_some_and(|line| line.starts_with("==") || line.starts_with("--"));
        // A sentence may open with a link to its subject, but a row of links is no sentence.
        let opens_with_subject = paragraph
            .strip_prefix('[')
            .is_some_and(|it| it.starts_with(char::is_alphanumeric))
            && paragraph.split_once(") ").is_some_and(|it| it.1.starts_with(char::is_lowercase));
        (opens_with_subject
            || paragraph.starts_with(|c: char| c.is_alphanumeric() || "*`_".contains(c)))
            && !paragraph.starts_with("```")
            && !is_underlined
            && !NEWS.iter().any(|it| paragraph.trim_start_matches(['*', '_']).starts_with(it))
            && paragraph.split_whitespace().count() >= 2
    };
    let without_heading = |paragraph: &str| -> String {
        paragraph
            .lines()
            .skip_while(|line| line.starts_with('#'))
            .collect::<Vec<_>>()
            .join("\n")
            .trim()
            .into()
    };
    let paragraph =
        text.split("\n\n").take(12).map(without_heading).find(|paragraph| is_prose(paragraph));
    first_sentence(&without_links(
        &paragraph.unwrap_or_default().replace('\n', " ").replace("**", ""),
    ))
}

/// A link starts a word, which tells `[a][b]` from `grid[a][b]`.
fn without_links(markdown: &str) -> String {
    let mut text = String::new();
    let mut rest = markdown;
    while let Some((before, inside)) = rest.split_once('[') {
        text.push_str(before);
        let link = inside.split_once(']').and_then(|(label, after)| match after.chars().next() {
            Some('(') => Some((label, after.split_once(')')?.1)),
            Some('[') => Some((label, after.split_once(']')?.1)),
            _ => (label.starts_with('`') && !label.contains(' ')).then_some((label, after)),
        });
        let (kept, after) =
            link.filter(|_| text.is_empty() || text.ends_with([' ', '('])).unwrap_or(("[", inside));
        text.push_str(kept);
        rest = after;
    }
    text + rest
}

fn shortened(mut text: String, longest: usize) -> String {
    if text.len() > longest {
        text.truncate(text.floor_char_boundary(longest));
        text.push('…');
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_signature_reads_as_one_line_without_values() {
        let source = "function pay(\n  sum: number, // cents\n  key = \"hunter2\",\n): void {";
        let hole = |text: &str| source.find(text).map(|at| at..at + text.len()).unwrap();
        let mut holes = [(hole("\"hunter2\""), "…"), (hole("// cents"), "")];
        assert_eq!(
            signature(source, 0..source.len(), &mut holes),
            "function pay(sum: number, key = …): void"
        );
    }

    #[test]
    fn a_doc_is_its_first_sentence() {
        assert_eq!(
            first_sentence("/**\n * Rounds a sum, e.g. a tip,\n * to cents. More.\n */"),
            "Rounds a sum, e.g. a tip, to cents."
        );
        assert_eq!(first_sentence("/// <summary>\n/// Pays.\n/// </summary>"), "Pays.");
        assert_eq!(first_sentence("/** @param a The sum. */"), "");
        assert_eq!(
            first_sentence(r#"/** Opens a {@link Till} or a <see cref="Safe" />. */"#),
            "Opens a Till or a Safe."
        );
        let linked =
            "/// A [`Till`][crate::Till], [`Safe`] or [box](a.md) at grid[x][y] in [`a`, `b`].";
        assert_eq!(first_sentence(linked), "A `Till`, `Safe` or box at grid[x][y] in [`a`, `b`].");
        assert_eq!(first_sentence("// const old = pay(1);"), "");
        assert_eq!(first_sentence("// eslint-disable-next-line"), "");
    }

    #[test]
    fn a_readme_gives_its_first_prose() {
        let readme = "# Till\r\n\r\n[![ci](a.svg)](b)\r\n\r\nA **fast** [till](c) for\r\nShops. \
                      It adds up.\r\n";
        assert_eq!(readme_sentence(readme), "A fast till for Shops.");
        assert_eq!(readme_sentence("**Check out the news**\n\nA slow till."), "A slow till.");
    }

    #[test]
    fn secrets_are_masked_and_long_names_are_not() {
        let key = ["AKIA", "ABCDEFGHIJKLMNOP"].concat();
        assert_eq!(
            masked(format!("Use {key} at pg://app:s3cret@db/x")),
            "Use [masked] at pg://app:[masked]@db/x"
        );
        let name = "createEs2015CompatibleModuleLoaderForNode18";
        assert_eq!(masked(name.into()), name);
    }
}
