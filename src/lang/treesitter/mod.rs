//! The extractor for every language that is read through tree-sitter.
//!
//! A language's query file gives each kind of node a [`Role`] and names its [`Part`]s. The
//! [`Walker`] turns roles into facts, the same way for all. What a query cannot say, such as how
//! imports bind names, is the language's [`Dialect`].

mod closures;
mod declarations;
mod expressions;
mod functions;
mod members;
mod outline;
mod query;
mod roles;
mod tree;
mod types;
mod variables;
mod walker;

use std::sync::OnceLock;

pub use closures::Closure;
pub use declarations::{Declaration, Visibility};
pub use expressions::Invocation;
pub use query::Match;
use query::Query;
pub use roles::{Part, Role};
pub use tree::{Node, Transcript};
use tree::{Tree, Vocabulary};
pub use walker::{Walker, names_in};

use super::Facts;
use super::facts::{DeclId, TermId};

pub struct Grammar {
    language: fn() -> tree_sitter::Language,
    query_text: &'static str,
    compiled: OnceLock<(Query, Vocabulary)>,
}

impl Grammar {
    pub const fn new(language: fn() -> tree_sitter::Language, query_text: &'static str) -> Self {
        Self { language, query_text, compiled: OnceLock::new() }
    }

    /// Keeps what parsed of a text with syntax errors, and says where the first one is.
    pub fn read(&self, dialect: &dyn Dialect, source: &str) -> Result<Facts, String> {
        self.read_counting_errors(dialect, source).map(|(facts, _)| facts)
    }

    /// The same, with how many bytes of the text were not understood.
    pub fn read_counting_errors(
        &self,
        dialect: &dyn Dialect,
        source: &str,
    ) -> Result<(Facts, usize), String> {
        let (query, vocabulary) = self.compiled();
        let tree = Tree::parse(&(self.language)(), vocabulary, source)?;
        Ok((Walker::read(&tree, query, dialect), tree.misread()))
    }

    /// For a grammar that misreads some valid code. Given the tree and whether it has errors,
    /// `mend` names the bytes to put another character in, for a second try.
    pub fn read_mended(
        &self,
        dialect: &dyn Dialect,
        source: &str,
        mend: fn(Node<'_>, &str, bool) -> Vec<(usize, u8)>,
    ) -> Result<Facts, String> {
        let (query, vocabulary) = self.compiled();
        let language = (self.language)();
        let mut tree = Tree::parse(&language, vocabulary, source)?;
        let mut text = source.as_bytes().to_vec();
        // An error may hide what else is misread, so there is a second round.
        for _ in 0..2 {
            let changes = mend(tree.root(), source, !tree.errors.is_empty());
            if changes.is_empty() {
                break;
            }
            changes.into_iter().for_each(|(offset, byte)| text[offset] = byte);
            match Tree::parse_as(&language, vocabulary, source, &text) {
                Ok(mended) if mended.errors.is_empty() || mended.misread() < tree.misread() => {
                    tree = mended
                }
                _ => break,
            }
        }
        Ok(Walker::read(&tree, query, dialect))
    }

    /// Reads only the symbols and the names that are used.
    pub fn outline(&self, source: &str) -> Result<Facts, String> {
        let (query, vocabulary) = self.compiled();
        Ok(outline::read(&Tree::parse(&(self.language)(), vocabulary, source)?, query))
    }

    /// Reads the tree that another parser writes in this grammar's terms. `None` when that gives
    /// up.
    pub fn read_transcript<'s>(
        &'s self,
        dialect: &dyn Dialect,
        source: &'s str,
        write: impl FnOnce(&mut Transcript<'s>, &'s str) -> Option<()>,
    ) -> Option<Facts> {
        let (query, vocabulary) = self.compiled();
        let mut transcript = Transcript::new(vocabulary, source);
        write(&mut transcript, source)?;
        Some(Walker::read(&transcript.finish()?, query, dialect))
    }

    fn compiled(&self) -> &(Query, Vocabulary) {
        self.compiled.get_or_init(|| {
            let language = (self.language)();
            let query = Query::new(&language, self.query_text);
            (query.expect("a test compiles every query"), Vocabulary::of(&language))
        })
    }
}

/// What sets a language apart, beyond its query. Every method has a default that suits most.
pub trait Dialect {
    fn visibility(&self, walker: &Walker<'_>, declaration: &Declaration<'_>) -> Visibility;

    /// Reads a node whose role is [`Role::Special`], and gives its value or type.
    fn special<'t>(&self, walker: &mut Walker<'t>, node: &Match<'t>) -> TermId;

    /// Declares the names in a pattern whose role is [`Role::Special`].
    fn bind<'t>(&self, walker: &mut Walker<'t>, pattern: Node<'t>, _value: TermId) {
        walker.value(pattern);
    }

    /// Whether a name in a pattern is compared with, and not declared.
    fn is_constant_pattern(&self, _name: Node<'_>) -> bool {
        false
    }

    /// Whether what looks like a call may be a macro that needs no `;` behind it.
    fn has_macros(&self) -> bool {
        false
    }

    /// Whether assigning to a name declares it for the whole function, as in Python.
    fn assignment_declares(&self) -> bool {
        false
    }

    /// The ordinary names that stand for the enclosing type, as `Self` does in Rust.
    fn names_for_own_type(&self) -> &[&str] {
        &[]
    }

    /// The names of the types that say nothing of a value.
    fn untyped_names(&self) -> &[&str] {
        &[]
    }

    /// Whether a node with the role of a member is a path, whose start is never a variable.
    fn is_path(&self, _member: Node<'_>) -> bool {
        false
    }

    /// The variable that a name stands for, where a sigil makes another name of it.
    fn without_sigil<'t>(&self, name: &'t str) -> &'t str {
        name
    }

    /// The label by which an argument finds its parameter.
    fn label<'t>(&self, _argument: Node<'t>) -> Option<&'t str> {
        None
    }

    /// Reads an argument that means something else there than anywhere else. `place` is the call,
    /// and its index in it.
    fn argument<'t>(
        &self,
        _walker: &mut Walker<'t>,
        _node: Node<'t>,
        _place: (TermId, u32),
    ) -> Option<TermId> {
        None
    }

    /// Called after a parameter or a loop has declared its variables, from `first` on.
    fn variables_bound<'t>(&self, _walker: &mut Walker<'t>, _first: DeclId, _holder: Node<'t>) {}

    /// Reads the whole file.
    fn file<'t>(&self, walker: &mut Walker<'t>, root: Node<'t>) {
        walker.children(root);
    }

    /// Puts a declaration right before it is declared.
    fn adjust<'t>(&self, _walker: &mut Walker<'t>, _declaration: &mut Declaration<'t>) {}

    /// Called after a declaration and all that is in it were read.
    fn declared<'t>(
        &self,
        _walker: &mut Walker<'t>,
        _decl: DeclId,
        _declaration: &Declaration<'t>,
    ) {
    }

    /// The type that a comment gives to the variable that a statement assigns to.
    fn documented_type<'t>(&self, _walker: &mut Walker<'t>, _assignment: Node<'t>) -> TermId {
        TermId::UNKNOWN
    }

    /// Called after a call was read. It may note a route, or give a better term for the result.
    fn called<'t>(&self, _walker: &mut Walker<'t>, _call: &Invocation<'t>) -> Option<TermId> {
        None
    }
}
