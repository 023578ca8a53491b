//! What frameworks share to read source: a tree of tokens, and the calls and values in it.
//!
//! A framework's declarations are calls and annotations with literal arguments, which look much
//! the same in every language. The linker has settled what the names mean, so no grammar is needed.

mod calls;
mod lexer;
mod skim;
mod values;

use std::path::Path;

pub use calls::{Call, annotations, calls, chain};
pub use lexer::{Kind, Token, tokens};
pub use skim::{Excerpt, skim};
pub use values::{HOLE, arguments, filled, is_true, last_word, option, string, strings, template};

use crate::snapshot::{File, Site, Symbol};

pub struct Source<'a> {
    pub file: File<'a>,
    pub text: String,
}

impl<'a> Source<'a> {
    pub fn of(file: File<'a>, root: &Path) -> Option<Self> {
        Some(Self { file, text: file.read(root)? })
    }

    pub fn tokens(&self) -> Vec<Token<'_>> {
        tokens(&self.text, self.file.language().family)
    }

    /// What a name in the file means: the linker's word, else the only symbol that it could be.
    pub fn symbol(&self, name: &Token<'_>) -> Option<Symbol<'a>> {
        let line = crate::base::model::Lines { start: name.line, end: name.line };
        let mut sites = Site::within(self.file, line).filter(|site| site.name() == name.text);
        sites.find_map(Site::to).or_else(|| {
            let family = self.file.language().family;
            let mut namesakes = self.file.graph.symbols_named(name.text).filter(|symbol| {
                symbol.file().language().family == family
                    && (symbol.kind().is_type() || symbol.owner().is_none())
            });
            namesakes.next().filter(|_| namesakes.next().is_none())
        })
    }
}

/// Every place in the tree, in source order: the tokens before it and those from it on, within
/// its brackets.
pub fn places<'t, 's>(
    tokens: &'t [Token<'s>],
) -> impl Iterator<Item = (&'t [Token<'s>], &'t [Token<'s>])> {
    let (mut outer, (mut list, mut at)) = (Vec::new(), (tokens, 0));
    std::iter::from_fn(move || {
        while at == list.len() {
            (list, at) = outer.pop()?;
        }
        let place = list.split_at(at);
        at += 1;
        if !place.1[0].inner.is_empty() {
            outer.push((list, at));
            (list, at) = (&place.1[0].inner[..], 0);
        }
        Some(place)
    })
}
