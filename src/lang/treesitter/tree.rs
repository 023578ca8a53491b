//! A syntax tree copied into one flat vector, where moving to a child or a parent is an index and
//! no call into C.

use std::cell::RefCell;
use std::ops::{ControlFlow, Range};
use std::time::Duration;

use rustc_hash::FxHashMap;
use tree_sitter::{Language, ParseOptions, ParseState, Parser, TreeCursor};

const DEEPEST: usize = 10_000;

/// A grammar's names by id, since tree-sitter measures and validates one each time that it is
/// asked.
pub struct Vocabulary {
    kinds: Vec<Kind>,
    fields: FxHashMap<Box<str>, u16>,
}

struct Kind {
    name: Box<str>,
    is_named: bool,
    is_comment: bool,
}

impl Vocabulary {
    pub fn of(language: &Language) -> Self {
        let kind = |id| {
            let name = language.node_kind_for_id(id).unwrap_or_default();
            Kind {
                name: name.into(),
                is_named: language.node_kind_is_named(id),
                is_comment: name.ends_with("comment"),
            }
        };
        let field = |id| (language.field_name_for_id(id).unwrap_or_default().into(), id);
        Self {
            kinds: (0..language.node_kind_count() as u16).map(kind).collect(),
            fields: (0..=language.field_count() as u16).map(field).collect(),
        }
    }

    /// The id of an error node is in no grammar.
    fn kind(&self, id: u16) -> Option<&Kind> {
        self.kinds.get(usize::from(id))
    }
}

pub struct Tree<'s> {
    pub source: &'s str,
    vocabulary: &'s Vocabulary,
    /// In source order, each parent before its children. Comments are not among them.
    rows: Vec<Row>,
    pub comments: Vec<Range<usize>>,
    pub errors: Vec<SyntaxError>,
}

pub struct SyntaxError {
    pub offset: usize,
    pub length: usize,
    pub is_missing_semicolon: bool,
}

struct Row {
    kind: u16,
    field: u16,
    is_named: bool,
    start: u32,
    end: u32,
    parent: u32,
    /// The index after its last descendant.
    after: u32,
}

#[derive(Clone, Copy)]
pub struct Node<'t> {
    tree: &'t Tree<'t>,
    pub(super) index: u32,
}

impl<'s> Tree<'s> {
    pub fn parse(
        language: &Language,
        vocabulary: &'s Vocabulary,
        source: &'s str,
    ) -> Result<Self, String> {
        Self::parse_as(language, vocabulary, source, source.as_bytes())
    }

    /// The parser sees `text`, which has the length of the source.
    pub fn parse_as(
        language: &Language,
        vocabulary: &'s Vocabulary,
        source: &'s str,
        text: &[u8],
    ) -> Result<Self, String> {
        let mut tree = Self::empty(vocabulary, source, source.len() / 3);
        tree.copy(run_parser(language, text)?.walk())?;
        Ok(tree)
    }

    fn empty(vocabulary: &'s Vocabulary, source: &'s str, capacity: usize) -> Self {
        let rows = Vec::with_capacity(capacity);
        Self { source, vocabulary, rows, comments: Vec::new(), errors: Vec::new() }
    }

    fn copy(&mut self, mut cursor: TreeCursor<'_>) -> Result<(), String> {
        let has_error = cursor.node().has_error();
        let mut open: Vec<u32> = Vec::new();
        loop {
            let node = cursor.node();
            let index = self.rows.len() as u32;
            let start = node.start_byte();
            let end = node.end_byte();
            if has_error && (node.is_error() || node.is_missing()) {
                self.errors.push(SyntaxError {
                    offset: start,
                    length: end - start,
                    is_missing_semicolon: node.kind() == ";",
                });
            }
            let kind = node.kind_id();
            let known = self.vocabulary.kind(kind);
            if known.is_some_and(|kind| kind.is_comment) && node.is_extra() {
                self.comments.push(start..end);
            } else {
                let is_named = known.is_none_or(|kind| kind.is_named);
                let field = cursor.field_id().map_or(0, u16::from);
                let start = start as u32;
                let end = end as u32;
                let parent = open.last().copied().unwrap_or(0);
                self.rows.push(Row { kind, field, is_named, start, end, parent, after: index + 1 });
                if node.child_count() > 0 && cursor.goto_first_child() {
                    open.push(index);
                    if open.len() > DEEPEST {
                        return Err(format!("nested more than {DEEPEST} deep"));
                    }
                    continue;
                }
            }
            while !cursor.goto_next_sibling() {
                let Some(finished) = open.pop() else { return Ok(()) };
                cursor.goto_parent();
                // Comments at the end of an indented block belong to what follows it.
                let after = self.rows.len() as u32;
                let end = self.rows.last().map_or(0, |last| last.end);
                let row = &mut self.rows[finished as usize];
                if self.comments.last().is_some_and(|comment| {
                    comment.start >= end as usize && comment.end + 1 >= row.end as usize
                }) {
                    row.end = end.clamp(row.start, row.end);
                }
                row.after = after;
            }
        }
    }

    /// How many bytes of the text were not understood.
    pub fn misread(&self) -> usize {
        self.errors.iter().map(|error| error.length.max(1)).sum()
    }

    pub fn root(&self) -> Node<'_> {
        Node { tree: self, index: 0 }
    }
}

/// A tree that a parser other than tree-sitter writes, each parent before its children.
pub struct Transcript<'s> {
    tree: Tree<'s>,
    open: Vec<u32>,
    is_too_deep: bool,
}

impl<'s> Transcript<'s> {
    pub(super) fn new(vocabulary: &'s Vocabulary, source: &'s str) -> Self {
        let tree = Tree::empty(vocabulary, source, source.len() / 6);
        Self { tree, open: Vec::new(), is_too_deep: false }
    }

    /// Starts a node, unless it lies too deep. A `true` must be followed by [`Self::close`].
    pub fn open(&mut self, kind: u16, field: u16, range: Range<usize>) -> bool {
        if self.open.len() > DEEPEST {
            self.is_too_deep = true;
            return false;
        }
        let index = self.tree.rows.len() as u32;
        self.tree.rows.push(Row {
            kind,
            field,
            is_named: self.tree.vocabulary.kind(kind).is_none_or(|kind| kind.is_named),
            start: range.start as u32,
            end: range.end as u32,
            parent: self.open.last().copied().unwrap_or(0),
            after: index + 1,
        });
        self.open.push(index);
        true
    }

    pub fn close(&mut self) {
        if let Some(index) = self.open.pop() {
            self.tree.rows[index as usize].after = self.tree.rows.len() as u32;
        }
    }

    /// In source order.
    pub fn comment(&mut self, range: Range<usize>) {
        self.tree.comments.push(range);
    }

    pub(super) fn finish(self) -> Option<Tree<'s>> {
        (!self.is_too_deep).then_some(self.tree)
    }
}

fn run_parser(language: &Language, text: &[u8]) -> Result<tree_sitter::Tree, String> {
    thread_local!(static PARSER: RefCell<Parser> = RefCell::new(Parser::new()));
    // Twenty times what valid code takes. Error recovery can take for ever.
    let allowed = Duration::from_secs(3) + Duration::from_micros(4 * text.len() as u64);
    let start = processor_time();
    let mut checks = 0_u32;
    let mut is_in_time = |_: &ParseState| {
        checks += 1;
        if checks.is_multiple_of(16) && processor_time().saturating_sub(start) > allowed {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    let parsed = PARSER.with_borrow_mut(|parser| {
        parser.reset();
        parser.set_language(language).ok()?;
        let options = ParseOptions::new().progress_callback(&mut is_in_time);
        parser.parse_with_options(
            &mut |at, _| text.get(at..).unwrap_or_default(),
            None,
            Some(options),
        )
    });
    parsed.ok_or_else(|| format!("parsing was cut off after {} s", allowed.as_secs()))
}

/// What this thread has used. A busy machine or a sleeping laptop must not cut a parse off, since
/// the outcome is kept until the file changes.
#[cfg(unix)]
fn processor_time() -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the call only writes to `time`, which outlives it.
    unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

/// Elsewhere the clock stands in, less any long pause between two readings.
#[cfg(not(unix))]
fn processor_time() -> Duration {
    use std::time::Instant;
    thread_local! {
        static LAST: RefCell<(Instant, Duration)> = RefCell::new((Instant::now(), Duration::ZERO));
    }
    LAST.with_borrow_mut(|(read_at, total)| {
        *total += read_at.elapsed().min(Duration::from_millis(250));
        *read_at = Instant::now();
        *total
    })
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl<'t> Node<'t> {
    fn row(self) -> &'t Row {
        &self.tree.rows[self.index as usize]
    }

    pub(super) fn at(self, index: u32) -> Self {
        Self { index, ..self }
    }

    pub fn kind(self) -> &'t str {
        self.tree.vocabulary.kind(self.kind_id()).map_or("ERROR", |kind| &kind.name)
    }

    pub(super) fn kind_id(self) -> u16 {
        self.row().kind
    }

    pub(super) fn field_id(self) -> u16 {
        self.row().field
    }

    pub fn is_named(self) -> bool {
        self.row().is_named
    }

    pub fn is_leaf(self) -> bool {
        self.row().after == self.index + 1
    }

    pub fn start(self) -> usize {
        self.row().start as usize
    }

    pub fn end(self) -> usize {
        self.row().end as usize
    }

    pub fn range(self) -> Range<usize> {
        self.start()..self.end()
    }

    pub fn text(self) -> &'t str {
        self.tree.source.get(self.range()).unwrap_or_default()
    }

    /// What stands between the quotes of a string literal.
    pub fn string(self) -> Option<&'t str> {
        let text = self.text().trim_start_matches(char::is_alphabetic);
        (self.kind().contains("string") && text.starts_with(['"', '\'', '`']))
            .then(|| text.trim_matches(['"', '\'', '`']))
    }

    /// With the keywords and the punctuation.
    pub fn tokens(self) -> impl Iterator<Item = Self> + Clone {
        let inside = move |index: u32| (index < self.row().after).then(|| self.at(index));
        std::iter::successors(inside(self.index + 1), move |child| inside(child.row().after))
    }

    pub fn children(self) -> impl Iterator<Item = Self> + Clone {
        self.tokens().filter(|child| child.is_named())
    }

    pub fn child(self, kind: &str) -> Option<Self> {
        self.children().find(|child| child.kind() == kind)
    }

    pub fn field(self, name: &str) -> Option<Self> {
        self.fields(name).next()
    }

    pub fn fields(self, name: &str) -> impl Iterator<Item = Self> + use<'t> {
        let id = self.tree.vocabulary.fields.get(name).copied();
        self.tokens().filter(move |child| Some(child.field_id()) == id)
    }

    /// Itself and all below it, in source order.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        (self.index..self.row().after).map(move |index| self.at(index))
    }

    pub fn parent(self) -> Option<Self> {
        (self.index > 0).then(|| self.at(self.row().parent))
    }

    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |node| node.parent())
    }

    /// The first named child behind a token with this text.
    pub fn after(self, token: &str) -> Option<Self> {
        self.tokens().skip_while(|it| it.is_named() || it.text() != token).find(|it| it.is_named())
    }

    pub fn has_token(self, token: &str) -> bool {
        self.tokens().any(|it| !it.is_named() && it.text() == token)
    }

    pub fn next(self) -> Option<Self> {
        let after = self.row().after;
        (after < self.parent()?.row().after).then(|| self.at(after))
    }

    pub fn previous(self) -> Option<Self> {
        let before =
            self.at(self.index.checked_sub(1).filter(|&index| index != self.row().parent)?);
        std::iter::once(before)
            .chain(before.ancestors())
            .find(|node| node.row().parent == self.row().parent)
    }
}
