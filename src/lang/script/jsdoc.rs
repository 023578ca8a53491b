//! The types that JavaScript gives in doc comments: `@type`, `@param` and `@returns`.

use super::reader::Reader;
use crate::lang::facts::*;

impl<'a> Reader<'a> {
    /// The doc comment that ends at `offset`, in JavaScript. TypeScript ignores the types in one.
    pub fn jsdoc(&self, offset: u32) -> &'a str {
        if self.is_typescript {
            ""
        } else {
            self.comments.before(offset as usize).unwrap_or_default()
        }
    }

    pub fn documented_type(&mut self, offset: u32) -> TermId {
        self.tagged_type(self.jsdoc(offset), "@type", |_| true)
    }

    pub fn documented_return(&mut self, doc: &'a str) -> TermId {
        self.tagged_type(doc, "@return", |_| true)
    }

    pub fn documented_parameter(&mut self, doc: &'a str, name: &str) -> TermId {
        let is_named = |rest: &str| {
            let rest =
                rest.trim_start_matches([' ', '[']).strip_prefix(name).filter(|_| !name.is_empty());
            rest.is_some_and(|rest| {
                !rest.starts_with(|c: char| c.is_alphanumeric() || "._$".contains(c))
            })
        };
        self.tagged_type(doc, "@param", is_named)
    }

    fn tagged_type(&mut self, doc: &'a str, tag: &str, fits: impl Fn(&str) -> bool) -> TermId {
        // A search for one byte needs no setting up, and most declarations have no doc at all.
        let mut starts = memchr::memchr_iter(b'@', doc.as_bytes())
            .filter(|&at| doc[at..].starts_with(tag))
            .peekable();
        let parts = std::iter::from_fn(|| {
            Some(&doc[starts.next()? + tag.len()..starts.peek().copied().unwrap_or(doc.len())])
        });
        let mut tagged = parts.filter_map(|rest| {
            rest.trim_start_matches('s').trim_start().strip_prefix('{')?.split_once('}')
        });
        tagged
            .find(|(_, rest)| fits(rest))
            .map_or(TermId::UNKNOWN, |(text, _)| self.type_in_words(text))
    }

    fn type_in_words(&mut self, text: &'a str) -> TermId {
        const LONGEST: usize = 200;
        let text = text.trim_matches([' ', '?', '!', '=']);
        if text.len() > LONGEST {
            return TermId::UNKNOWN;
        }
        if let alternatives @ [_, _, ..] = &split_outside_brackets(text, '|')[..] {
            let parts: Vec<TermId> =
                alternatives.iter().map(|part| self.type_in_words(part)).collect();
            return self.out.union(&parts);
        }
        if let Some(element) = text.strip_suffix("[]") {
            let element = self.type_in_words(element);
            return self.out.builtin("Array", &[element]);
        }
        let (name, arguments) =
            text.strip_suffix('>').and_then(|text| text.split_once('<')).unwrap_or((text, ""));
        let arguments = split_outside_brackets(arguments, ',')
            .into_iter()
            .filter(|argument| !argument.is_empty());
        let arguments: Vec<TermId> =
            arguments.map(|argument| self.type_in_words(argument)).collect();
        match name {
            "null" | "undefined" | "void" => TermId::NOTHING,
            "string" | "number" | "boolean" | "String" | "Number" | "Boolean" => TermId::PRIMITIVE,
            "any" | "object" | "Object" | "Function" => TermId::UNKNOWN,
            _ => self
                .name_in_words(name)
                .map_or(TermId::UNKNOWN, |named| self.out.instance(named, &arguments)),
        }
    }

    fn name_in_words(&mut self, text: &'a str) -> Option<TermId> {
        let imported = text.strip_prefix("import(").and_then(|rest| rest.split_once(")."));
        let path = imported.map_or(text, |(_, path)| path).trim_end_matches('.');
        let mut names = path.split('.');
        if !names.clone().all(super::expressions::is_identifier) {
            return None;
        }
        let root = match imported {
            Some((specifier, _)) => self.out.silent_import(specifier.trim_matches(['"', '\''])),
            None => self.out.lookup(names.next()?),
        };
        Some(names.fold(root, |of, name| self.out.member(of, name)))
    }
}

fn split_outside_brackets(text: &str, separator: char) -> Vec<&str> {
    let mut depth = 0;
    let is_split = |c: char| {
        depth += i32::from("<([".contains(c)) - i32::from(">)]".contains(c));
        c == separator && depth == 0
    };
    text.split(is_split).collect()
}
