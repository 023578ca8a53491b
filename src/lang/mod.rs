//! Source text in, one file's facts out. No IO.
//!
//! A [`Language`] says how to read a file. Its [`Family`] says how names and imports resolve.

mod builder;
mod comments;
pub mod facts;
mod file_kind;
pub mod layout;
mod masking;
pub mod prose;
pub mod scopes;
mod syntax;
#[cfg(test)]
mod tests;

mod c;
mod csharp;
mod gdscript;
mod go;
mod java;
mod php;
mod python;
mod ruby;
mod rust;
mod script;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread;

pub use facts::{Facts, SymbolFacts};
pub use file_kind::file_kind;
use layout::{Manifests, Project};

use crate::base::paths::file_name;

pub static LANGUAGES: &[&Language] = &[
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
];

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
    /// Given the path and the text. Only the path's [`dialect`] may affect the result.
    read: fn(&str, &str) -> Result<Facts, String>,
}

/// Languages whose files can use each other's names.
pub struct Family {
    pub name: &'static str,
    pub rules: Rules,
    /// A file name and declarations of the built-in types whose contents are worth following.
    pub prelude: (&'static str, &'static str),
    /// Given a file name.
    pub is_manifest: fn(&str) -> bool,
    pub project: fn(&dyn Manifests) -> Box<dyn Project>,
    /// Whether a name is public only when a package's entry point exports it.
    pub api_is_what_entries_export: bool,
    /// Whether importing a file runs it, so that a cycle of imports can do harm.
    pub imports_run: bool,
    /// The imports that a router must come from for its calls to be routes.
    pub web_frameworks: &'static [&'static str],
}

/// The few ways in which the linker's rules differ between families.
#[derive(Clone, Copy)]
pub struct Rules {
    pub reach: Reach,
    /// A method may name the members of its type without a receiver.
    pub implicit_receiver: bool,
    /// A type and its instances have no members in common.
    pub separate_statics: bool,
    /// A type and a value may share a name, and each hides only its own kind.
    pub separate_types: bool,
    /// Any file may add members to a type.
    pub remote_extensions: bool,
    /// Methods may be given to a library's types too.
    pub extenders: bool,
    /// A type implements every interface whose methods it has.
    pub structural_interfaces: bool,
    /// Functions of one name are told apart by their parameters.
    pub overloads: bool,
    /// A function is also sought in the namespaces of its arguments' types.
    pub argument_lookup: bool,
    /// A library's generic type may lend out the members of what it holds, as a smart pointer does.
    pub wrappers_lend: bool,
    /// Naming a method calls it.
    pub bare_calls: bool,
}

/// Who sees a file's top-level names without importing the file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Nobody,
    Folder,
    Everybody,
}

impl Rules {
    /// Each file is a module, and nothing is implicit.
    const MODULAR: Self = Self {
        reach: Reach::Nobody,
        implicit_receiver: false,
        separate_statics: false,
        separate_types: false,
        remote_extensions: false,
        extenders: false,
        structural_interfaces: false,
        overloads: false,
        argument_lookup: false,
        wrappers_lend: false,
        bare_calls: false,
    };

    /// Names live in namespaces that span files, and a class's members are in scope inside it.
    const NAMESPACED: Self =
        Self { reach: Reach::Everybody, implicit_receiver: true, overloads: true, ..Self::MODULAR };
}

impl Family {
    /// No manifests, no imports by path and no routers.
    const PLAIN: Self = Self {
        name: "",
        rules: Rules::MODULAR,
        prelude: ("", ""),
        is_manifest: |_| false,
        project: |_| Box::new(layout::NoPaths),
        api_is_what_entries_export: false,
        imports_run: false,
        web_frameworks: &[],
    };

    pub fn prelude(&self) -> Facts {
        let (path, source) = self.prelude;
        let language = Language::of(path).expect("a prelude is in a known language");
        language.extract(path, source).expect("a prelude parses")
    }
}

impl Language {
    pub fn of(path: &str) -> Option<&'static Self> {
        let (_, extension) = file_name(path).rsplit_once('.')?;
        LANGUAGES.iter().copied().find(|language| language.extensions.contains(&extension))
    }

    /// The facts of a file, or why it has none. A parser that panics costs one file, not the run.
    pub fn extract(&self, path: &str, source: &str) -> Result<Facts, String> {
        let ours = masking::our_side(source);
        let read = catch_unwind(AssertUnwindSafe(|| (self.read)(path, &ours)));
        let mut facts = read.map_err(|_| "the parser failed on it")??;
        if matches!(ours, std::borrow::Cow::Owned(_)) {
            facts.fault = "merge conflict: only our side is indexed".into();
        }
        facts.is_generated = file_kind::is_generated(source);
        Ok(facts)
    }
}

/// All that a path contributes to a file's facts: the same text under the same dialect gives the
/// same facts.
pub fn dialect(path: &str) -> &str {
    let name = file_name(path);
    name.find(".d.").or_else(|| name.rfind('.')).map_or("", |dot| &name[dot..])
}

/// The symbols of one text, from any thread. `None` when it is in no known language or cannot be
/// parsed whole.
pub fn symbols(path: &str, source: &str) -> Option<Vec<SymbolFacts>> {
    let language = Language::of(path)?;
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
