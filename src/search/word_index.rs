//! Which symbols hold each term, and where: an inverted index over some files.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rkyv::{Archive, Serialize};

use super::segments::{Content, SegmentStore};
use super::terms::{Term, Vocabulary, phrases};
use crate::base::model::SymbolFlags;
use crate::base::text;
use crate::snapshot::{File, Graph, Symbol};
use crate::workspace::Workspace;

/// A shorter nested function is only a part of the function around it.
const SHORTEST_LOCAL: u32 = 6;

/// A document is a symbol. Documents are numbered through the files in their order.
#[derive(Archive, Serialize, Default)]
pub struct WordIndex {
    pub documents: Vec<Document>,
    /// Sorted.
    terms: Vec<Term>,
    /// Where the postings of each term end.
    ends: Vec<u32>,
    postings: Vec<Posting>,
}

impl Content for WordIndex {}

#[derive(Archive, Serialize, Clone, Copy, Default)]
pub struct Document {
    /// Its file's place in the segment, and its own in the file.
    pub file: u32,
    pub symbol: u32,
    /// In terms.
    pub name_length: u16,
    pub prose_length: u16,
    pub code_length: u16,
}

#[derive(Archive, Serialize, Clone, Copy, Default)]
pub struct Posting {
    pub document: u32,
    /// Bits of [`Places`].
    pub places: u8,
    /// How often the term stands in its comments, and in its code.
    pub prose: u8,
    pub code: u8,
}

bitflags::bitflags! {
    #[derive(Clone, Copy)]
    pub struct Places: u8 {
        const NAME = 1;
        /// The first sentence of its doc comment.
        const SUMMARY = 1 << 1;
        const OWNER = 1 << 2;
        const FILE_NAME = 1 << 3;
        const FOLDER = 1 << 4;
    }
}

impl ArchivedWordIndex {
    pub fn postings(&self, term: Term) -> &[ArchivedPosting] {
        let end = |at: usize| self.ends.get(at).map_or(0, |end| end.to_native() as usize);
        let found = self.terms.binary_search_by_key(&term, |term| term.to_native()).ok();
        found.and_then(|at| self.postings.get(end(at.wrapping_sub(1))..end(at))).unwrap_or_default()
    }
}

pub fn folder(workspace: &Workspace) -> PathBuf {
    workspace.cache_dir().join("words")
}

/// Brought up to date with the graph, on disk if it can be.
pub fn open<'a>(workspace: &Workspace, graph: Graph<'a>) -> SegmentStore<'a, WordIndex> {
    let mut store = SegmentStore::open(folder(workspace), graph);
    if !store.missing().is_empty() {
        let _ = store.add(store.missing().to_vec(), |files| derive(&workspace.root, files));
    }
    store
}

fn derive<'a>(root: &Path, files: &[File<'a>]) -> (WordIndex, Vec<File<'a>>) {
    let read = |vocabulary: &mut Vocabulary, &file: &File<'a>| {
        Some((file, Bags::of(file, &file.read(root)?, vocabulary)))
    };
    let bags: Vec<(File<'a>, Bags)> =
        files.par_iter().map_init(Vocabulary::default, read).flatten().collect();
    let (mut index, mut covered) = (WordIndex::default(), Vec::new());
    let mut postings = Vec::with_capacity(bags.iter().map(|(_, bags)| bags.postings.len()).sum());
    for (file, bags) in bags {
        let first = index.documents.len() as u32;
        postings.extend(
            bags.postings
                .iter()
                .map(|&(term, it)| (term, Posting { document: first + it.document, ..it })),
        );
        index
            .documents
            .extend(bags.documents.iter().map(|&it| Document { file: covered.len() as u32, ..it }));
        covered.push(file);
    }
    postings.par_sort_unstable_by_key(|(term, posting)| (*term, posting.document));
    for run in postings.chunk_by(|a, b| a.0 == b.0) {
        index.postings.extend(run.iter().map(|&(_, posting)| posting));
        index.terms.push(run[0].0);
        index.ends.push(index.postings.len() as u32);
    }
    (index, covered)
}

/// The terms of each symbol of one file.
struct Bags {
    documents: Vec<Document>,
    postings: Vec<(Term, Posting)>,
}

impl Bags {
    fn of(file: File<'_>, source: &str, vocabulary: &mut Vocabulary) -> Self {
        let lines = Text::of(source);
        let (folder, name) = file.path().rsplit_once('/').unwrap_or(("", file.path()));
        let mut path =
            marked(vocabulary, name.rsplit_once('.').map_or(name, |it| it.0), Places::FILE_NAME);
        folder
            .rsplit('/')
            .take(3)
            .for_each(|part| path.extend(marked(vocabulary, part, Places::FOLDER)));
        let mut bags = Self { documents: Vec::new(), postings: Vec::new() };
        for (at, (symbol, own_lines)) in file.symbols().zip(lines.by_symbol(file)).enumerate() {
            if is_local(symbol)
                && !(symbol.kind().is_callable() && symbol.lines().count() >= SHORTEST_LOCAL)
            {
                continue;
            }
            let mut bag = marked(vocabulary, symbol.name(), Places::NAME);
            let mut document = Document {
                symbol: at as u32,
                name_length: vocabulary.terms(symbol.name()).count() as u16,
                ..Document::default()
            };
            let owner = symbol.receiver().or(symbol.owner().map(Symbol::name));
            bag.extend(marked(vocabulary, owner.unwrap_or_default(), Places::OWNER));
            bag.extend(marked(vocabulary, symbol.doc(), Places::SUMMARY));
            bag.extend(&path);
            for (line, is_prose) in own_lines.into_iter().map(|at| lines.lines[at]) {
                let length =
                    if is_prose { &mut document.prose_length } else { &mut document.code_length };
                let terms: Vec<Term> = vocabulary.terms(line).collect();
                *length = length.saturating_add(terms.len().try_into().unwrap_or(u16::MAX));
                let posting = Posting {
                    prose: is_prose.into(),
                    code: (!is_prose).into(),
                    ..Posting::default()
                };
                bag.extend(
                    terms.iter().copied().chain(phrases(&terms)).map(|term| (term, posting)),
                );
            }
            bags.add(document, bag);
        }
        bags
    }

    fn add(&mut self, document: Document, mut bag: Vec<(Term, Posting)>) {
        bag.sort_unstable_by_key(|&(term, _)| term);
        for run in bag.chunk_by(|a, b| a.0 == b.0) {
            let mut sum = Posting { document: self.documents.len() as u32, ..Posting::default() };
            for (_, posting) in run {
                sum.places |= posting.places;
                sum.prose = sum.prose.saturating_add(posting.prose);
                sum.code = sum.code.saturating_add(posting.code);
            }
            self.postings.push((run[0].0, sum));
        }
        self.documents.push(document);
    }
}

fn marked(vocabulary: &mut Vocabulary, text: &str, place: Places) -> Vec<(Term, Posting)> {
    let terms: Vec<Term> = vocabulary.terms(text).collect();
    let posting = Posting { places: place.bits(), ..Posting::default() };
    terms.iter().copied().chain(phrases(&terms)).map(|term| (term, posting)).collect()
}

fn is_local(symbol: Symbol<'_>) -> bool {
    symbol.flags().contains(SymbolFlags::LOCAL)
}

/// The lines of a file, each with whether it is prose: a comment or a docstring.
pub struct Text<'a> {
    pub lines: Vec<(&'a str, bool)>,
}

impl<'a> Text<'a> {
    pub fn of(source: &'a str) -> Self {
        Self { lines: text::mark_prose(source.lines()).collect() }
    }

    /// For each symbol of the file, the indexes of the comment above it and of its lines, less
    /// those of its members. A function keeps the lines of the functions that are nested in it.
    pub fn by_symbol(&self, file: File<'_>) -> Vec<Vec<usize>> {
        let span = |symbol: Symbol<'_>| {
            let end = (symbol.lines().end as usize).min(self.lines.len());
            let start = (symbol.lines().start.saturating_sub(1) as usize).min(end);
            start
                - self.lines[..start]
                    .iter()
                    .rev()
                    .take_while(|(line, _)| text::is_comment(line))
                    .count()..end
        };
        let mut innermost = vec![None; self.lines.len()];
        file.symbols()
            .filter(|&symbol| !is_local(symbol))
            .for_each(|symbol| innermost[span(symbol)].fill(Some(symbol)));
        let own = |symbol| {
            span(symbol).filter(|&at| is_local(symbol) || innermost[at] == Some(symbol)).collect()
        };
        file.symbols().map(own).collect()
    }
}
