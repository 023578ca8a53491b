//! Source text in, one file's facts out. No IO.
//!
//! A [`Language`] says how to read a file. Its [`Family`] says how names and imports resolve.

mod blanking;
mod comments;
pub mod conversions;
mod detection;
pub mod documents;
pub mod facts;
mod file_kind;
pub mod layout;
mod platforms;
pub mod prose;
mod semantics;
#[cfg(test)]
mod tests;
// Parts of it serve only the languages that a build may leave out.
#[cfg_attr(not(feature = "all-languages"), allow(dead_code, unused_imports))]
mod treesitter;

mod c;
mod csharp;
#[cfg(feature = "dart")]
mod dart;
mod declarative;
mod gdscript;
mod go;
mod java;
#[cfg(feature = "kotlin")]
mod kotlin;
#[cfg_attr(not(feature = "all-languages"), allow(unused_imports, unused_macros))]
mod outlined;
mod php;
mod python;
mod ruby;
mod rust;
#[cfg(feature = "scala")]
mod scala;
mod script;
#[cfg(feature = "swift")]
mod swift;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread;

pub use detection::{extension, may_be_command};
pub use facts::{Facts, SymbolFacts};
pub use file_kind::{file_kind, is_generated};
use layout::{Manifests, Project};
pub use semantics::{Reach, Semantics};

use crate::base::paths::file_name;

/// Those that are read in depth, and then those of the light tier.
pub static LANGUAGES: &[&Language] = &joined::<{ IN_DEPTH.len() + outlined::LANGUAGES.len() }>();

const fn joined<const COUNT: usize>() -> [&'static Language; COUNT] {
    let mut all = [IN_DEPTH[0]; COUNT];
    let (first, second) = all.split_at_mut(IN_DEPTH.len());
    first.copy_from_slice(IN_DEPTH);
    second.copy_from_slice(outlined::LANGUAGES);
    all
}

const IN_DEPTH: &[&Language] = &[
    &script::TYPESCRIPT,
    &script::JAVASCRIPT,
    &script::VUE,
    &script::SVELTE,
    &python::LANGUAGE,
    &go::LANGUAGE,
    &rust::LANGUAGE,
    &java::LANGUAGE,
    &csharp::LANGUAGE,
    &php::LANGUAGE,
    &ruby::LANGUAGE,
    &c::C,
    &c::CPP,
    &gdscript::LANGUAGE,
    #[cfg(feature = "kotlin")]
    &kotlin::LANGUAGE,
    #[cfg(feature = "scala")]
    &scala::LANGUAGE,
    #[cfg(feature = "swift")]
    &swift::LANGUAGE,
    #[cfg(feature = "dart")]
    &dart::LANGUAGE,
    &declarative::SQL,
    &declarative::PROTOBUF,
    &declarative::PRISMA,
    &declarative::TEMPLATE,
];

/// Why a file has no facts whose path only suggested a language, as `.inc` does. That is no fault.
pub const OTHER_LANGUAGE: &str = "in another language";

/// The stack that a thread needs to call [`Language::extract`]. Only what is used of it costs
/// memory.
pub const STACK_BYTES: usize = 256 << 20;

pub struct Language {
    pub name: &'static str,
    pub extensions: &'static [&'static str],
    pub family: &'static Family,
    /// The words that open a definition, for the hooks to recognise in a search.
    pub definition_keywords: &'static str,
    /// File names without their extension. A `*` stands for any text.
    test_names: &'static [&'static str],
    config_names: &'static [&'static str],
    /// Given the path and the text. Only the path's [`suffix`] may affect the result.
    read: fn(&str, &str) -> Result<Facts, String>,
}

/// Languages whose files can use each other's names.
pub struct Family {
    pub name: &'static str,
    pub semantics: Semantics,
    /// A file name and declarations of the built-in types whose contents are worth following.
    pub prelude: (&'static str, &'static str),
    /// Given a file name.
    pub is_manifest: fn(&str) -> bool,
    pub project: fn(&dyn Manifests) -> Box<dyn Project>,
    /// Whether a name is public only when a package's entry point exports it.
    pub api_is_what_entries_export: bool,
    /// Whether importing a file runs it, so that a cycle of imports can do harm.
    pub imports_run: bool,
    pub routers: Routers,
    /// Whether it is in the light tier, where symbols are known and no use is resolved.
    pub is_outlined: bool,
}

/// How the linker tells a web framework's router from any other value with a `get` method.
pub struct Routers {
    /// The imports that a router may come from.
    pub packages: &'static [&'static str],
    /// An untyped parameter with one of these names is a router, if it is given a function.
    pub parameter_names: &'static [&'static str],
    /// The methods that turn their receiver into a handler, as in `View.as_view()`.
    pub handler_adapters: &'static [&'static str],
}

impl Routers {
    const NONE: Self = Self { packages: &[], parameter_names: &[], handler_adapters: &[] };
    const USUAL_NAMES: &[&str] = &["app", "router", "fastify", "server"];
}

impl Family {
    /// No manifests, no imports by path and no routers.
    const PLAIN: Self = Self {
        name: "",
        semantics: Semantics::MODULAR,
        prelude: ("", ""),
        is_manifest: |_| false,
        project: |_| Box::new(layout::NoPaths),
        api_is_what_entries_export: false,
        imports_run: false,
        routers: Routers::NONE,
        is_outlined: false,
    };

    pub fn prelude(&self) -> Facts {
        let (path, source) = self.prelude;
        let language = Language::of(path).expect("a prelude is in a known language");
        language.extract(path, source).expect("a prelude parses")
    }
}

impl Language {
    /// The facts of a file, or why it has none. A parser that panics costs one file, not the run.
    pub fn extract(&self, path: &str, source: &str) -> Result<Facts, String> {
        let ours = blanking::our_side(source);
        let path = self.reading_path(path);
        let read = catch_unwind(AssertUnwindSafe(|| (self.read)(&path, &ours)));
        let mut facts = read.map_err(|_| "the parser failed on it")??;
        if matches!(ours, std::borrow::Cow::Owned(_)) {
            facts.fault = "merge conflict: only our side is indexed".into();
        }
        facts.is_generated = file_kind::is_generated(source);
        facts.word_filter = crate::snapshot::word_filter::of(source);
        Ok(facts)
    }
}

/// The extension with its dot, and with the `.d` of a declaration file. It is all that a path
/// contributes to a file's facts, so the same text under the same suffix gives the same facts.
pub fn suffix(path: &str) -> &str {
    let name = file_name(path);
    let declares = name.as_bytes().windows(3).position(|three| three == b".d.");
    declares.or_else(|| name.rfind('.')).map_or("", |dot| &name[dot..])
}

/// The symbols of one text, from any thread. `None` when it cannot be parsed whole.
pub fn symbols(language: &Language, path: &str, source: &str) -> Option<Vec<SymbolFacts>> {
    let facts = with_stack(STACK_BYTES, || language.extract(path, source))?.ok()?;
    facts.fault.is_empty().then_some(facts.symbols)
}

/// Runs a job on a new thread with a stack of this size. `None` when there is no room for one, or
/// the job panics.
fn with_stack<T: Send>(bytes: usize, job: impl FnOnce() -> T + Send) -> Option<T> {
    thread::scope(|scope| {
        thread::Builder::new().stack_size(bytes).spawn_scoped(scope, job).ok()?.join().ok()
    })
}
