//! Ruby's calls without brackets, and their `do` blocks, as a tree.

use crate::base::model::Lines;
use crate::frameworks::syntax::{Token, arguments, option, string};

const BLOCK_OPENERS: [&str; 8] =
    ["if", "unless", "case", "def", "class", "module", "begin", "while"];
/// Deeper blocks are flattened, so that no input can exhaust the stack.
const DEEPEST: usize = 50;

pub struct Statement<'t, 's> {
    /// The method that it calls, without its receiver.
    pub verb: &'s str,
    pub arguments: &'t [Token<'s>],
    pub lines: Lines,
    pub block: Vec<Statement<'t, 's>>,
}

impl<'t, 's> Statement<'t, 's> {
    pub fn option(&self, key: &str) -> Option<&'t [Token<'s>]> {
        option(self.arguments, key)
    }

    pub fn text(&self, key: &str) -> Option<&'s str> {
        self.option(key)?.first()?.string()
    }

    /// The strings and symbols before the options.
    pub fn names(&self) -> Vec<&'s str> {
        arguments(self.arguments).map_while(string).collect()
    }
}

pub fn statements<'t, 's>(tokens: &'t [Token<'s>]) -> Vec<Statement<'t, 's>> {
    let goes_on = |a: &Token<'_>, b: &Token<'_>| {
        !a.is(";") && (a.end_line == b.line || [",", "=>", ":", "\\"].iter().any(|it| a.is(it)))
    };
    block(&mut tokens.chunk_by(goes_on), 0)
}

fn block<'t, 's: 't>(
    lines: &mut dyn Iterator<Item = &'t [Token<'s>]>,
    depth: usize,
) -> Vec<Statement<'t, 's>> {
    let mut all = Vec::new();
    while let Some(line) = lines.next().filter(|line| !line[0].is("end") || depth == 0) {
        let opening = line.iter().position(|token| token.is("do"));
        let is_open = opening.is_some() || BLOCK_OPENERS.iter().any(|word| line[0].is(word));
        let mut call = &line[..opening.unwrap_or(line.len())];
        while let [_, dot, rest @ ..] = call
            && dot.is(".")
        {
            call = rest;
        }
        let (arguments, mut inner) = match call {
            [_, group] if group.is("(") => (&group.inner[..], Vec::new()),
            [_, body] if body.is("{") => (&[][..], statements(&body.inner)),
            [_, group, body] if group.is("(") && body.is("{") => {
                (&group.inner[..], statements(&body.inner))
            }
            _ => (call.get(1..).unwrap_or_default(), Vec::new()),
        };
        if is_open && depth < DEEPEST && !line[line.len() - 1].is("end") {
            inner = block(lines, depth + 1);
        }
        let verb = call.first().and_then(Token::word).unwrap_or_default();
        let lines = Lines { start: line[0].line, end: line[line.len() - 1].end_line };
        all.push(Statement { verb, arguments, lines, block: inner });
    }
    all
}
