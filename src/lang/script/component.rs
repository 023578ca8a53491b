//! Vue and Svelte components: their script blocks are TypeScript, and their markup uses the
//! scripts' names.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::reader::Reader;
use crate::base::model::{EdgeKind, ImportFlags, SymbolFlags, SymbolKind};
use crate::lang::Facts;
use crate::lang::blanking::{blanked, words};
use crate::lang::facts::builder::SymbolDraft;
use crate::lang::facts::*;

pub fn read(_: &str, source: &str) -> Result<Facts, String> {
    let comments = between(source, "<!--", "-->");
    let markup = blanked(source, comments.into_iter().chain(between(source, "<style", "</style")));
    let scripts: Vec<Range<usize>> = between(&markup, "<script", "</script")
        .into_iter()
        .filter_map(|block| content(source, block))
        .collect();
    let starts = std::iter::once(0).chain(scripts.iter().map(|script| script.end));
    let gaps = starts
        .zip(scripts.iter().map(|script| script.start).chain([source.len()]))
        .map(|(start, end)| start..end);
    let suffix = if source.contains("lang=\"tsx\"") || source.contains("lang=\"jsx\"") {
        ".tsx"
    } else {
        ".ts"
    };
    super::read_script(suffix, &blanked(source, gaps), Some(&blanked(&markup, scripts.clone())))
}

fn between(text: &str, opening: &str, closing: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut at = 0;
    while let Some(start) = text[at..].find(opening).map(|start| at + start) {
        let Some(end) = text[start..].find(closing).map(|length| start + length) else { break };
        found.push(start..end);
        at = end;
    }
    found
}

/// What follows the opening tag, whose attributes may hold a `>` in quotes.
fn content(source: &str, block: Range<usize>) -> Option<Range<usize>> {
    let mut in_quotes = false;
    let tag_end = source[block.clone()].find(|c| {
        in_quotes ^= c == '"';
        c == '>' && !in_quotes
    })?;
    Some(block.start + tag_end + 1..block.end)
}

impl<'a> Reader<'a> {
    /// Records each word of the markup that is a name of the script, and makes the component the
    /// default export.
    pub fn template(&mut self, markup: &'a str) {
        let facts = &self.out.facts;
        let top_level = facts
            .decls
            .iter()
            .filter(|decl| decl.parent == DeclId::FILE && decl.name != Name::default());
        let names: FxHashSet<String> =
            top_level.map(|decl| facts.name(decl.name).to_owned()).collect();
        let has_default = facts
            .decls
            .iter()
            .any(|decl| decl.parent == facts.exports && facts.name(decl.name) == "default");
        let methods = facts.decls.iter().filter(|decl| Some(decl.parent) == self.component_methods);
        let methods: FxHashSet<String> =
            methods.map(|decl| facts.name(decl.name).to_owned()).collect();
        for word in words(markup) {
            let before = &markup[..word.start];
            let after = &markup[word.end..];
            let is_tag = before.ends_with('<');
            let name = if is_tag && after.starts_with('-') {
                pascal_case(&markup[word.start..])
            } else {
                markup[word.clone()].to_owned()
            };
            let is_element = is_tag && name.starts_with(char::is_lowercase);
            // A build tool may import a component or a function that the script never names.
            let opens_code = ["{{", "{{ ", "=\""].iter().any(|it| before.ends_with(it));
            let is_used = names.contains(&name) || is_tag || opens_code && after.starts_with('(');
            if let Some(object) = self.component_methods.filter(|_| methods.contains(&name))
                && (after.starts_with('(') && !before.ends_with('.') || opens_handler(before))
            {
                let object = self.out.term(Term::Decl(object));
                let method = self.out.member(object, name);
                self.out.site(EdgeKind::Call, method, word.start);
            } else if is_used && !is_element && !before.ends_with(['.', '/', '-']) {
                self.used_as_values.insert(self.out.name(name.clone()));
                let term = self.out.lookup(name);
                self.out.site(
                    if is_tag || after.starts_with('(') {
                        EdgeKind::Call
                    } else {
                        EdgeKind::Reference
                    },
                    term,
                    word.start,
                );
                self.method_in_markup(term, after, word.end);
            }
        }
        for (at, opening) in markup.match_indices("{#await import(") {
            let rest = &markup[at + opening.len()..];
            let quoted = rest.strip_prefix(['"', '\'']).and_then(|it| it.split_once(['"', '\'']));
            if let Some((specifier, _)) = quoted.filter(|(_, after)| after.starts_with(')')) {
                self.out.import(specifier, at, ImportFlags::LAZY);
            }
        }
        if !has_default && !markup.is_empty() {
            let decl = self.out.declare_in(self.out.facts.exports, "default", Shape::Variable);
            let kind = SymbolKind::Function;
            let flags = SymbolFlags::EXPORTED;
            let signature = "default component".into();
            let last = markup.len() - 1;
            let draft = SymbolDraft {
                kind,
                flags,
                range: last..last,
                name_at: last,
                signature,
                doc: String::new(),
                decorators: String::new(),
            };
            self.out.publish(decl, draft);
        }
    }

    /// Records the call in `.a.b(`, when that is what follows a name of the script.
    fn method_in_markup(&mut self, receiver: TermId, after: &'a str, at: usize) {
        let is_in_path = |c: char| c.is_alphanumeric() || "_$.".contains(c);
        let (path, rest) = after.split_at(after.find(|c| !is_in_path(c)).unwrap_or(after.len()));
        if let Some(path) = path.strip_prefix('.').filter(|_| rest.starts_with('('))
            && !path.split('.').any(str::is_empty)
        {
            let method = path.split('.').fold(receiver, |of, name| self.out.member(of, name));
            self.out.site(EdgeKind::Call, method, at);
        }
    }
}

/// Whether the markup ends where the value of `@click="` starts.
fn opens_handler(markup: &str) -> bool {
    let attribute = markup.strip_suffix("=\"").and_then(|it| it.rsplit(char::is_whitespace).next());
    attribute.is_some_and(|name| name.starts_with('@') || name.starts_with("v-on:"))
}

/// The name that a tag such as `till-roll` stands for.
pub fn pascal_case(tag: &str) -> String {
    let name = tag.split(|c: char| !c.is_alphanumeric() && c != '-').next().unwrap_or_default();
    name.split('-')
        .flat_map(|part| {
            part.chars().take(1).flat_map(char::to_uppercase).chain(part.chars().skip(1))
        })
        .collect()
}
