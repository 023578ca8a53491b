//! The extractor of the light tier. It finds symbols and the names that are used, and keeps no
//! scopes and no types, so no use is ever resolved.

use rustc_hash::FxHashSet;

use super::query::Query;
use super::tree::Tree;
use super::{Match, Part, Role};
use crate::base::model::{EdgeKind, SymbolFlags, SymbolKind};
use crate::lang::comments::Comments;
use crate::lang::facts::builder::{Builder, SymbolDraft};
use crate::lang::facts::*;

/// A declaration with one of these words before its name is not exported.
const PRIVATE_WORDS: [&str; 5] = ["local", "private", "static", "defp", "defmacrop"];

struct Outliner<'t> {
    out: Builder<'t>,
    comments: Comments<'t>,
    query: &'t Query,
    /// The symbols around the current node, each with the offset at which it ends.
    open: Vec<(MaybeSymbol, usize)>,
    /// Where the names start that a declaration or a call has already accounted for.
    taken: FxHashSet<usize>,
    /// The owner, the receiver and the name of each variable that has been given a value.
    assigned: FxHashSet<(MaybeSymbol, &'t str, &'t str)>,
}

pub(super) fn read(tree: &Tree<'_>, query: &Query) -> Facts {
    let mut outliner = Outliner {
        out: Builder::new(tree.source),
        comments: Comments::new(tree.source, tree.comments.iter().cloned()),
        query,
        open: Vec::new(),
        taken: FxHashSet::default(),
        assigned: FxHashSet::default(),
    };
    if let Some(error) = tree.errors.first().filter(|_| !tree.source.trim().is_empty()) {
        let line = outliner.out.line(error.offset);
        outliner.out.mark_partial(|| format!("syntax error on line {line}"));
    }
    let code_start = tree.root().children().next().map_or(usize::MAX, |first| first.start());
    // In a block of their own, the declarations are offered to no importer.
    outliner.out.scope = outliner.out.declare("", Shape::Block);
    for node in tree.root().descendants() {
        outliner.visit(&query.classify(node));
    }
    let first_line = outliner.out.facts.symbols.first().map(|symbol| symbol.lines.start);
    let opens_with_symbol = first_line == Some(outliner.out.line(code_start));
    outliner.out.facts.doc = outliner.comments.file_doc(code_start, opens_with_symbol);
    outliner.out.finish()
}

impl<'t> Outliner<'t> {
    fn visit(&mut self, found: &Match<'t>) {
        while self.open.pop_if(|(_, end)| *end <= found.node.start()).is_some() {}
        self.out.owner = self.open.last().and_then(|open| open.0);
        let kind = match found.role {
            Role::Declares(kind) => return self.declare(kind, found),
            Role::Call => EdgeKind::Call,
            Role::Identifier => EdgeKind::Reference,
            _ => return,
        };
        let name = found.get(Part::Name).unwrap_or(found.node);
        if self.taken.insert(name.start()) {
            let term = self.out.member(TermId::UNKNOWN, name.text());
            self.out.site(kind, term, name.start());
        }
    }

    fn declare(&mut self, mut kind: SymbolKind, found: &Match<'t>) {
        let node = found.node;
        let Some(name) = found.get(Part::Name).filter(|name| !name.text().is_empty()) else {
            return;
        };
        let holder = self.out.symbol(self.out.owner).map(|owner| owner.kind);
        let in_type = holder.is_some_and(SymbolKind::is_type);
        let is_local = holder.is_some_and(|kind| !kind.is_type() && kind != SymbolKind::Namespace);
        let in_call = node.parent().is_some_and(|it| self.query.classify(it).role == Role::Call);
        // A type that is no class or the like has no variables of its own.
        let is_setting = kind == SymbolKind::Variable && holder == Some(SymbolKind::Type);
        if !kind.is_callable() && !kind.is_type() && (is_local || in_call || is_setting) {
            return;
        }
        let receiver = found.get(Part::Receiver).map_or("", |receiver| receiver.text());
        // To assign to a variable again is to use it.
        if kind == SymbolKind::Variable
            && found.get(Part::Value).is_some()
            && !self.assigned.insert((self.out.owner, receiver, name.text()))
        {
            return;
        }
        if kind == SymbolKind::Function && (in_type || !receiver.is_empty()) {
            kind = SymbolKind::Method;
        }
        self.taken.insert(name.start());
        self.taken.extend(found.get(Part::Text).map(|keyword| keyword.start()));
        let symbol = self.continued(kind, name.text(), receiver, found).or_else(|| {
            let before = self.out.source.get(node.start()..name.start()).unwrap_or_default();
            let is_private = before.split_whitespace().any(|word| PRIVATE_WORDS.contains(&word));
            let mut flags = if is_private { SymbolFlags::PRIVATE } else { SymbolFlags::EXPORTED };
            flags.set(SymbolFlags::LOCAL, is_local);
            let draft = SymbolDraft {
                kind,
                flags,
                range: node.range(),
                name_at: name.start(),
                signature: self.signature(found),
                doc: self.comments.doc(node.start()),
                decorators: String::new(),
            };
            let decl = self.out.declare(name.text(), Shape::Variable);
            let symbol = self.out.publish(decl, draft);
            self.out.symbol(symbol)?.receiver = receiver.into();
            symbol
        });
        self.open.push((symbol, node.end()));
    }

    /// The clauses of one function follow each other, and are one symbol. A language whose
    /// functions have clauses marks them with the part `also`.
    fn continued(
        &mut self,
        kind: SymbolKind,
        name: &str,
        receiver: &str,
        found: &Match<'t>,
    ) -> MaybeSymbol {
        found.get(Part::Also)?;
        let owner = symbol_index(self.out.owner);
        let end = self.out.lines(found.node.range()).end;
        let symbols = &mut self.out.facts.symbols;
        let index = symbols.iter().rposition(|symbol| symbol.owner == owner)?;
        let previous = &mut symbols[index];
        if (previous.kind, &*previous.name, &*previous.receiver) != (kind, name, receiver) {
            return None;
        }
        previous.lines.end = end;
        std::num::NonZeroU32::new(index as u32 + 1)
    }

    /// All before the body or the value, or else the first line. Default values are left out.
    fn signature(&self, found: &Match<'t>) -> String {
        let node = found.node;
        let first_line = node.start() + node.text().find('\n').unwrap_or(node.text().len());
        let rest = found.get(Part::Body).or(found.get(Part::Value));
        let end = rest.map_or(first_line, |rest| rest.start());
        let head = node.descendants().take_while(|it| it.start() < end);
        let parameters =
            head.map(|it| self.query.classify(it)).filter(|it| it.role == Role::Parameter);
        let defaults = parameters.filter_map(|it| Some((it.get(Part::Value)?.range(), "…")));
        self.comments.signature(node.start()..end, defaults.collect())
    }
}
