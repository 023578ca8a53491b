//! The keys of JSON, with or without comments. It is read as tokens, so that a text with a syntax
//! error still gives the keys before it.

use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};

use super::{Contents, Text};

/// An object or an array that is still open.
struct Container {
    /// How many sections were open when it began.
    depth: usize,
    /// For an array, the place of the item being read.
    item: Option<usize>,
}

pub fn read(text: &Text<'_>, contents: &mut Contents) {
    let mut scanner = Scanner::new(text.source, &ScannerOptions::default());
    let mut containers: Vec<Container> = Vec::new();
    let mut expects_key = false;
    let mut key = None;
    let mut last_line = 1;
    loop {
        let token = match scanner.scan() {
            Ok(Some(Token::CommentLine(_) | Token::CommentBlock(_))) => continue,
            Ok(Some(token)) => token,
            Ok(None) => return contents.faulty_line = containers.last().map(|_| last_line),
            Err(error) => return contents.faulty_line = Some(text.line_at(error.range().start)),
        };
        let line = text.line_at(scanner.token_start());
        let is_key = std::mem::take(&mut expects_key);
        match (token, key.take(), containers.last_mut()) {
            (Token::Colon, Some(name), _) => contents.open(name, last_line),
            (Token::String(name), None, _) if is_key => key = Some(name.into_owned()),
            (Token::Word(name), None, _) if is_key => key = Some(name.into()),
            (opening @ (Token::OpenBrace | Token::OpenBracket), None, outer) => {
                if let Some(item) = outer.and_then(|outer| outer.item) {
                    contents.open(format!("[{item}]"), line);
                }
                expects_key = opening == Token::OpenBrace;
                let item = (!expects_key).then_some(0);
                containers.push(Container { depth: contents.depth(), item });
            }
            (Token::Comma, None, Some(container)) => {
                contents.close_to(container.depth, last_line);
                container.item = container.item.map(|item| item + 1);
                expects_key = container.item.is_none();
            }
            (Token::CloseBrace | Token::CloseBracket, None, Some(container)) => {
                contents.close_to(container.depth, last_line);
                containers.pop();
            }
            (Token::Colon | Token::Comma | Token::CloseBrace | Token::CloseBracket, ..)
            | (_, Some(_), _) => return contents.faulty_line = Some(line),
            _ => {}
        }
        last_line = line;
    }
}
