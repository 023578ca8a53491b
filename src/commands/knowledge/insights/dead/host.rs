//! What a file says about all of its symbols, worked out once for them.

use std::cell::OnceCell;
use std::path::Path;

use rustc_hash::FxHashSet;

use crate::snapshot::{File, Symbol};

pub struct Host<'a> {
    pub file: File<'a>,
    pub default_exports: Vec<Symbol<'a>>,
    pub handlers: FxHashSet<Symbol<'a>>,
    text: OnceCell<Option<String>>,
}

impl<'a> Host<'a> {
    pub fn of(file: File<'a>) -> Self {
        let defaults = file.exports().filter(|export| export.name == "default");
        Self {
            file,
            default_exports: defaults.filter_map(|export| export.symbol).collect(),
            handlers: file.routes().filter_map(|route| route.handler).collect(),
            text: OnceCell::new(),
        }
    }

    pub fn text(&self, root: &Path) -> Option<&str> {
        self.text.get_or_init(|| self.file.read(root)).as_deref()
    }
}
