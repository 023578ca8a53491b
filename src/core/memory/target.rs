//! An argument that may be a symbol, a file or a folder.

use super::anchor::Place;
use crate::graph::miss::Miss;
use crate::graph::{Context, select};
use crate::snapshot::Symbol;

pub enum SymbolOrPath<'a> {
    Symbol(Symbol<'a>),
    /// From the root. It need not be indexed.
    Path(String),
}

impl<'a> SymbolOrPath<'a> {
    /// A path that exists wins over a symbol of its name, which `path:name` still reaches.
    pub fn of(cx: &Context<'a>, argument: &str) -> Result<Self, Miss> {
        match select::readings(cx, argument)
            .find(|path| !argument.is_empty() && select::is_visible(cx, path))
        {
            Some(path) => Ok(Self::Path(path)),
            None if select::is_file(cx, argument) => {
                Ok(Self::Path(select::file(cx, argument)?.path().into()))
            }
            None => Ok(Self::Symbol(select::symbol(cx, argument)?.first)),
        }
    }

    pub fn place(&self) -> Place<'_> {
        match self {
            Self::Symbol(symbol) => Place::Symbol(*symbol),
            Self::Path(path) => Place::Path(path),
        }
    }
}
