//! Assembles one file's facts. Every extractor writes through this.

use std::borrow::Cow;
use std::cell::Cell;
use std::hash::{BuildHasher, Hash, Hasher};
use std::num::NonZeroU32;
use std::ops::Range;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHasher};

use super::scopes::{Scopes, Word};
use super::*;
use crate::base::blocks;
use crate::base::model::{EdgeKind, ImportFlags, Lines, SymbolFlags, SymbolKind};

/// Extractors recurse. Past this depth they stop, and the file counts as partly parsed.
const DEEPEST: u32 = 1000;

pub struct Builder<'s> {
    pub source: &'s str,
    pub facts: Facts,
    /// Where new declarations go, and where names are looked up from.
    pub scope: DeclId,
    /// The innermost symbol around the code being read.
    pub owner: MaybeSymbol,
    line_starts: Vec<u32>,
    last_line: Cell<usize>,
    /// These two hold only ids, so that they stay in the processor's cache.
    names: HashTable<Name>,
    shared_terms: HashTable<TermId>,
    depth: u32,
}

/// A symbol as an extractor sees it, with byte offsets for lines.
pub struct SymbolDraft {
    pub kind: SymbolKind,
    pub flags: SymbolFlags,
    pub range: Range<usize>,
    pub name_at: usize,
    pub signature: String,
    pub doc: String,
    pub decorators: String,
}

impl<'s> Builder<'s> {
    pub fn new(source: &'s str) -> Self {
        let line_starts = line_starts(source.as_bytes());
        let has_open_line = !source.is_empty() && !source.ends_with('\n');
        let mut facts = Facts {
            line_count: line_starts.len() as u32 - 1 + u32::from(has_open_line),
            has_main: source.starts_with("#!") && !source.starts_with("#!["),
            decls: vec![Decl::default()],
            terms: vec![Term::Unknown, Term::Primitive, Term::Nothing],
            lists: vec![0],
            name_ends: vec![0],
            ..Facts::default()
        };
        // Room for what most files of this size need spares copying as they grow.
        let lines = facts.line_count as usize;
        facts.terms.reserve(lines * 3);
        facts.sites.reserve(lines * 2);
        facts.decls.reserve(lines / 2);
        facts.lists.reserve(lines * 2);
        let names = HashTable::with_capacity(source.len() / 64);
        let shared_terms = HashTable::with_capacity(source.len() / 24);
        Self {
            source,
            facts,
            scope: DeclId::FILE,
            owner: None,
            line_starts,
            last_line: Cell::new(1),
            names,
            shared_terms,
            depth: 0,
        }
    }

    pub fn line(&self, offset: usize) -> u32 {
        // Extractors move on through the text, so the line is mostly the last one or the next.
        let is_past =
            |line: usize| self.line_starts.get(line).is_some_and(|&it| it as usize <= offset);
        let last = self.last_line.get();
        let near = (last..last + 3).find(|&line| !is_past(line)).filter(|_| is_past(last - 1));
        let line =
            near.unwrap_or_else(|| self.line_starts.partition_point(|&it| it as usize <= offset));
        self.last_line.set(line);
        line as u32
    }

    pub fn lines(&self, range: Range<usize>) -> Lines {
        let text = self.source.get(range.clone()).unwrap_or_default();
        let last = range.start + text.trim_ascii_end().len().saturating_sub(1);
        Lines { start: self.line(range.start), end: self.line(last) }
    }

    /// Goes one level deeper, unless that is too deep. A `true` must be followed by
    /// [`Self::ascend`].
    pub fn descend(&mut self) -> bool {
        if self.depth >= DEEPEST {
            self.mark_partial(|| format!("nested more than {DEEPEST} deep"));
            return false;
        }
        self.depth += 1;
        true
    }

    pub fn ascend(&mut self) {
        self.depth -= 1;
    }

    pub fn mark_partial(&mut self, reason: impl FnOnce() -> String) {
        if self.facts.fault.is_empty() {
            self.facts.fault = reason();
        }
    }

    pub fn name(&mut self, text: impl Into<Cow<'s, str>>) -> Name {
        self.intern(&text.into())
    }

    fn intern(&mut self, text: &str) -> Name {
        if text.is_empty() {
            return Name::default();
        }
        let (facts, hash) = (&mut self.facts, Word::new(text).hash);
        if let Some(&known) = self.names.find(hash, |&known| facts.name(known) == text) {
            return known;
        }
        facts.name_text.push_str(text);
        facts.name_ends.push(facts.name_text.len() as u32);
        let name = Name(facts.name_ends.len() as u32 - 1);
        self.names.insert_unique(hash, name, |&it| Word::new(facts.name(it)).hash);
        name
    }

    /// Equal terms are stored once, which also lets the linker evaluate them once.
    pub fn term(&mut self, term: Term) -> TermId {
        self.shared(term)
    }

    /// Where the kind of the term is known, hashing and comparing it take no branch.
    #[inline(always)]
    fn shared(&mut self, term: Term) -> TermId {
        let mut hasher = FxHasher::default();
        term.hash(&mut hasher);
        let hash = hasher.finish();
        if let Some(&known) = self.shared_terms.find(hash, |&it| self.facts.term(it) == term) {
            return known;
        }
        let id = self.unshared(term);
        self.shared_terms
            .insert_unique(hash, id, |&it| FxBuildHasher.hash_one(self.facts.term(it)));
        id
    }

    fn unshared(&mut self, term: Term) -> TermId {
        self.facts.terms.push(term);
        TermId(self.facts.terms.len() as u32 - 1)
    }

    /// A term to be filled in later, for a call whose arguments refer back to it.
    pub fn reserve(&mut self) -> TermId {
        self.unshared(Term::Unknown)
    }

    pub fn fill(&mut self, reserved: TermId, term: Term) {
        self.facts.terms[reserved.0 as usize] = term;
    }

    pub fn terms(&mut self, items: &[TermId]) -> List {
        self.list(items.iter().map(|item| item.0))
    }

    pub fn decls(&mut self, items: &[DeclId]) -> List {
        self.list(items.iter().map(|item| item.0))
    }

    fn list(&mut self, items: impl ExactSizeIterator<Item = u32>) -> List {
        if items.len() == 0 {
            return List::default();
        }
        let list = List(self.facts.lists.len() as u32);
        self.facts.lists.push(items.len() as u32);
        self.facts.lists.extend(items);
        list
    }

    pub fn lookup(&mut self, name: impl Into<Cow<'s, str>>) -> TermId {
        let name = self.name(name);
        self.shared(Term::Name { scope: self.scope, name })
    }

    pub fn member(&mut self, of: TermId, name: impl Into<Cow<'s, str>>) -> TermId {
        let name = self.name(name);
        self.shared(Term::Member { of, name })
    }

    /// A member that the linker knows by name. Of an unknown value it is unknown, and needs no
    /// term.
    pub fn project(&mut self, of: TermId, name: &'s str) -> TermId {
        of.known().map_or(of, |of| self.member(of, name))
    }

    pub fn awaited(&mut self, of: TermId) -> TermId {
        let name = self.name(protocol::AWAITED);
        of.known().map_or(of, |of| self.term(Term::Unwrap { of, name }))
    }

    pub fn instance(&mut self, of: TermId, arguments: &[TermId]) -> TermId {
        let arguments = self.terms(arguments);
        self.term(Term::Instance { of, arguments })
    }

    /// An instance of a type of the prelude.
    pub fn builtin(&mut self, name: &'s str, arguments: &[TermId]) -> TermId {
        let name = self.name(name);
        let of = self.term(Term::Builtin(name));
        self.instance(of, arguments)
    }

    /// What calling a value with no arguments gives.
    pub fn result_of(&mut self, callee: TermId) -> TermId {
        let (arguments, type_arguments) = Default::default();
        callee
            .known()
            .map_or(callee, |callee| self.term(Term::Call { callee, arguments, type_arguments }))
    }

    /// Any one of the terms. With too many it is unknown, since one that was left out might
    /// disagree with the rest.
    pub fn union(&mut self, terms: &[TermId]) -> TermId {
        const MOST: usize = 64;
        let mut distinct = smallvec::SmallVec::<[TermId; 8]>::new();
        for &term in terms {
            if term != TermId::NOTHING && !distinct.contains(&term) {
                distinct.push(term);
            }
            if distinct.len() > MOST {
                return TermId::UNKNOWN;
            }
        }
        match distinct[..] {
            [] => TermId::NOTHING,
            [only] => only,
            _ => {
                let list = self.terms(&distinct);
                self.unshared(Term::Union(list))
            }
        }
    }

    pub fn intersection(&mut self, parts: &[TermId]) -> TermId {
        let parts = self.terms(parts);
        self.term(Term::Intersection(parts))
    }

    pub fn prefixed(&mut self, router: TermId, path: impl Into<Cow<'s, str>>) -> TermId {
        let path = self.name(path);
        self.term(Term::Prefixed { of: router, path })
    }

    pub fn labelled(&mut self, of: TermId, label: &'s str) -> TermId {
        let label = self.name(label);
        self.term(Term::Labelled { of, label })
    }

    /// What a wildcard opens when it leaves out some names.
    #[cfg(any(feature = "dart", feature = "scala"))]
    pub fn without(&mut self, of: TermId, names: &[&str]) -> TermId {
        if names.is_empty() {
            return of;
        }
        let names = self.name(names.join(" "));
        self.term(Term::Without { of, names })
    }

    pub fn tuple(&mut self, items: &[TermId]) -> TermId {
        let items = self.terms(items);
        self.term(Term::Tuple(items))
    }

    pub fn declare(&mut self, name: impl Into<Cow<'s, str>>, shape: Shape) -> DeclId {
        self.declare_in(self.scope, name, shape)
    }

    pub fn declare_in(
        &mut self,
        parent: DeclId,
        name: impl Into<Cow<'s, str>>,
        shape: Shape,
    ) -> DeclId {
        let name = self.name(name);
        self.facts.decls.push(Decl { name, parent, shape, ..Decl::default() });
        DeclId(self.facts.decls.len() as u32 - 1)
    }

    pub fn alias(
        &mut self,
        parent: DeclId,
        name: impl Into<Cow<'s, str>>,
        target: TermId,
    ) -> DeclId {
        let id = self.declare_in(parent, name, Shape::Alias);
        self.decl(id).value = target;
        id
    }

    pub fn decl(&mut self, id: DeclId) -> &mut Decl {
        &mut self.facts.decls[id.0 as usize]
    }

    pub fn enclosing(&self, is_wanted: impl Fn(&Decl) -> bool) -> Option<DeclId> {
        self.facts.scopes_from(self.scope).find(|&id| is_wanted(self.facts.decl(id)))
    }

    /// Makes a declaration a symbol, owned by the current one.
    pub fn publish(&mut self, id: DeclId, draft: SymbolDraft) -> MaybeSymbol {
        let mut flags = draft.flags;
        if let Some(owner) = self.symbol(self.owner) {
            flags |= owner.flags & (SymbolFlags::LOCAL | SymbolFlags::TEST);
        }
        let lines = self.lines(draft.range);
        self.facts.symbols.push(SymbolFacts {
            name: self.facts.name(self.facts.decl(id).name).to_owned(),
            owner: symbol_index(self.owner),
            receiver: Box::default(),
            kind: draft.kind,
            flags,
            lines,
            line: self.line(draft.name_at).clamp(lines.start, lines.end),
            signature: draft.signature,
            doc: draft.doc.into(),
            decorators: draft.decorators.into(),
        });
        self.decl(id).symbol = NonZeroU32::new(self.facts.symbols.len() as u32);
        self.decl(id).symbol
    }

    pub fn symbol(&mut self, symbol: MaybeSymbol) -> Option<&mut SymbolFacts> {
        self.facts.symbols.get_mut(symbol_index(symbol)? as usize)
    }

    /// Records a use of the name that a term ends in. A term that ends in none is no site.
    pub fn site(&mut self, kind: EdgeKind, term: TermId, offset: usize) {
        if let Some(name) = self.last_name(term) {
            self.named_site(kind, term, name, offset);
        }
    }

    /// Records a key of a literal or the name of an argument, which sets what the term names.
    pub fn key_site(&mut self, term: TermId, offset: usize) {
        if let Some(name) = self.last_name(term) {
            let line = self.line(offset);
            let site = SiteFacts {
                kind: EdgeKind::Write,
                term,
                name,
                line,
                from: self.owner,
                is_key: true,
            };
            self.facts.sites.push(site);
        }
    }

    /// A call of a constructor whose type is only written as that of a variable or a result.
    pub fn construction_site(&mut self, ty: TermId, offset: usize) {
        if let Term::Instance { of: callee, arguments: type_arguments } = self.facts.term(ty) {
            let construction =
                self.term(Term::New { callee, arguments: List::default(), type_arguments });
            self.site(EdgeKind::Call, construction, offset);
        }
    }

    /// Records a name that the latest import lists.
    pub fn import_site(&mut self, term: TermId, offset: usize) {
        let Some(name) = self.last_name(term) else { return };
        let listed = [self.facts.name(name), " "].concat();
        if let Some(import) = self.facts.imports.last_mut() {
            import.names.push_str(&listed);
        }
        self.named_site(EdgeKind::Import, term, name, offset);
    }

    pub fn named_site(&mut self, kind: EdgeKind, term: TermId, name: Name, offset: usize) {
        self.facts.sites.push(SiteFacts {
            kind,
            term,
            name,
            line: self.line(offset),
            from: self.owner,
            is_key: false,
        });
    }

    /// The `c` of `a.b.c`, `a.b.c()` or `a.b.c<T>`.
    pub fn last_name(&self, term: TermId) -> Option<Name> {
        let named = match self.facts.term(term) {
            Term::Call { callee, .. } | Term::New { callee, .. } => callee,
            _ => term,
        };
        match self.facts.term(named) {
            Term::Name { name, .. } | Term::Member { name, .. } | Term::Keyword { name, .. } => {
                Some(name)
            }
            Term::Instance { of, .. } | Term::Qualifier(of) => self.last_name(of),
            _ => None,
        }
    }

    pub fn import(&mut self, specifier: &str, offset: usize, flags: ImportFlags) -> TermId {
        let specifier = specifier.to_owned();
        let line = self.line(offset);
        self.facts.imports.push(ImportFacts {
            specifier,
            item: String::new(),
            named: TermId::UNKNOWN,
            names: String::new(),
            line,
            flags,
            is_silent: false,
        });
        self.term(Term::Import(self.facts.imports.len() as u32 - 1))
    }

    /// An import that names are resolved through, although no statement of the file makes it.
    pub fn silent_import(&mut self, specifier: &str) -> TermId {
        let term = self.import(specifier, 0, ImportFlags::empty());
        if let Some(import) = self.facts.imports.last_mut() {
            import.is_silent = true;
        }
        term
    }

    pub fn route(
        &mut self,
        router: TermId,
        method: &str,
        path: &str,
        handler: TermId,
        range: Range<usize>,
    ) -> &mut RouteFacts {
        let method = method.to_ascii_uppercase();
        let path = crate::base::secrets::masked(path.to_owned());
        let lines = self.lines(range);
        let from = self.owner;
        self.facts.routes.push_mut(RouteFacts {
            router,
            is_certain: false,
            method,
            path,
            handler,
            lines,
            from,
        })
    }

    /// Drops the sites that can lead to no symbol: most uses of a name are uses of a local.
    pub fn finish(self) -> Facts {
        let mut facts = self.facts;
        limit_exports_to_owners(&mut facts.symbols);
        let scopes = Scopes::of(&facts);
        let mut sites = std::mem::take(&mut facts.sites);
        let mut is_local = vec![None; facts.terms.len()];
        sites.retain(|site| {
            let known = &mut is_local[site.term.0 as usize];
            site.kind == EdgeKind::Call
                || !*known.get_or_insert_with(|| names_a_local(&facts, &scopes, site.term))
        });
        sites.sort_by_key(|site| site.line);
        facts.sites = sites;
        facts
    }
}

/// Lines are too short for a search to pay, so the breaks of a block are found together.
fn line_starts(text: &[u8]) -> Vec<u32> {
    let mut starts = Vec::with_capacity(1 + text.len() / 24);
    starts.push(0);
    for (offset, block) in blocks::of(text) {
        let breaks = blocks::mask(&block, |byte| byte == b'\n');
        starts.extend(blocks::places(breaks).map(|at| (offset + at + 1) as u32));
    }
    starts
}

/// A public member is exported only when its owner is.
fn limit_exports_to_owners(symbols: &mut [SymbolFacts]) {
    for index in 0..symbols.len() {
        let owner = symbols[index].owner.map(|owner| symbols[owner as usize].flags);
        let is_hidden = owner.is_some_and(|flags| !flags.contains(SymbolFlags::EXPORTED));
        if is_hidden || symbols[index].flags.contains(SymbolFlags::LOCAL) {
            symbols[index].flags.remove(SymbolFlags::EXPORTED);
        }
    }
}

fn names_a_local(facts: &Facts, scopes: &Scopes, term: TermId) -> bool {
    let term = match facts.term(term) {
        Term::Instance { of, .. } => of,
        _ => term,
    };
    let Term::Name { scope, name } = facts.term(term) else { return false };
    let word = scopes.word(facts, name);
    for scope in scopes.outwards(facts, scope, word) {
        let mut decls = scopes.named(facts, scope, word).map(|id| facts.decl(id)).peekable();
        if decls.peek().is_some() {
            let is_member = facts.decl(scope).shape.has_members();
            return decls.all(|decl| {
                decl.shape == Shape::TypeParameter
                    || !is_member && decl.shape == Shape::Variable && decl.symbol.is_none()
            });
        }
    }
    false
}
