//! The ways in which a symbol is alive though no line names it.

use super::host::Host;
use crate::base::model::{EdgeKind, ImportFlags, SymbolFlags, SymbolKind};
use crate::base::paths::stem;
use crate::graph::{Context, barrels, conventions, edges};
use crate::snapshot::{File, Site, Symbol};

/// Called or read by a runtime or a common framework, by this name alone.
const CONVENTIONAL: &str = "main Main init default serialVersionUID handler middleware loader \
                            action urlpatterns app_name application register Invoke InvokeAsync \
                            Configure ConfigureServices handle boot perform";
/// Frameworks load the files of such folders by their paths.
const LOADED_BY_PATH: &[&str] = &[
    "app",
    "pages",
    "routes",
    "api",
    "functions",
    "layouts",
    "plugins",
    "middleware",
    "migrations",
    "commands",
    "bin",
    "scripts",
    "workers",
];
/// A framework reads the variables of such a file or folder by their names.
const SETTINGS: &[&str] = &["settings", "config", "conf", "initializers"];

pub fn is_conventional<'a>(symbol: Symbol<'a>, host: &Host<'a>) -> bool {
    let name = symbol.name();
    let file = symbol.file();
    let is_setting = || {
        matches!(symbol.kind(), SymbolKind::Constant | SymbolKind::Variable)
            && file.path().split('/').any(|part| SETTINGS.contains(&stem(part)))
    };
    CONVENTIONAL.split_whitespace().any(|known| known == name)
        || conventions::is_protocol(symbol)
        || name.trim_matches('_').is_empty()
        || is_setting()
        || host.default_exports.contains(&symbol)
        || symbol.members().any(|member| matches!(member.name(), "main" | "Main"))
}

pub fn is_loaded_by_path(file: File<'_>) -> bool {
    let is_special = || {
        let name = stem(file.path());
        file.path().split('/').any(|folder| LOADED_BY_PATH.contains(&folder))
            || name.starts_with('+')
            || name == "index"
    };
    file.has_main() || file.importers().next().is_none() && is_special()
}

pub fn is_reached<'a>(cx: &Context<'a>, symbol: Symbol<'a>, host: &Host<'a>) -> bool {
    let is_assembled = || {
        // A base class may build the names of its heirs' members.
        let holders = edges::holders(cx.graph, symbol);
        let bases = holders.iter().flat_map(|&holder| edges::supertypes(holder));
        let assembles =
            |text: Option<&str>| text.is_none_or(|it| conventions::assembles(it, symbol.name()));
        let mut others = bases.map(Symbol::file).filter(|&file| file != host.file);
        assembles(host.text(&cx.workspace.root))
            || others.any(|file| assembles(file.read(&cx.workspace.root).as_deref()))
    };
    has_effect(symbol)
        || is_accessor(symbol)
        || is_in_managed_class(symbol)
        || patches_library(symbol)
        || symbol.is_exported() && escapes_whole(symbol.file())
        || is_assembled()
}

/// Computing a value may be its whole purpose, and a class with a base may be found by a framework
/// that looks for that base's heirs.
fn has_effect(symbol: Symbol<'_>) -> bool {
    let sites = || Site::within(symbol.file(), symbol.lines());
    match symbol.kind() {
        SymbolKind::Class => {
            let head = symbol.signature().split_once(symbol.name()).unwrap_or_default().1;
            [" extends ", " implements ", ":", "(", " < "].iter().any(|mark| head.contains(mark))
                || symbol.members().any(|it| it.flags().contains(SymbolFlags::CALLED_FROM_OUTSIDE))
        }
        // `const timer = setInterval(…)` counts as a function, as a wrapped component does.
        SymbolKind::Function => {
            symbol.signature().ends_with("(…)") && !symbol.name().starts_with(char::is_uppercase)
        }
        kind if kind.is_callable() || kind.is_type() => false,
        _ => sites().any(|site| site.kind() == EdgeKind::Call && site.from() == Some(symbol)),
    }
}

/// A class that is named, though nothing outside it uses any of its members, is handed to a
/// framework that does.
fn is_in_managed_class(method: Symbol<'_>) -> bool {
    let Some(class) = method.owner() else { return false };
    let is_outside = |site: Site<'_>| {
        site.file().id() != class.file().id() || !class.lines().contains(site.line())
    };
    !method.flags().contains(SymbolFlags::PRIVATE)
        && class.incoming().any(|site| is_outside(site) && site.kind() != EdgeKind::Call)
        && !class
            .members()
            .any(|it| it.kind() != SymbolKind::Constructor && it.incoming().any(is_outside))
}

/// Ruby lets any file reopen a class. One of the repository's own lies in a file of its name.
fn patches_library(method: Symbol<'_>) -> bool {
    let file = method.file();
    let path = file.path().replace('_', "").to_lowercase();
    file.language().family == "ruby"
        && method
            .with_owners()
            .skip(1)
            .last()
            .is_some_and(|it| !path.contains(&it.receiver().unwrap_or(it.name()).to_lowercase()))
}

/// Serialisers and templates reach `getTotal` under the name `total`, where a field has that name
/// or the language has no properties of its own.
fn is_accessor(symbol: Symbol<'_>) -> bool {
    let property = ["get", "set", "is"].iter().find_map(|verb| symbol.name().strip_prefix(verb));
    let property = property.filter(|rest| rest.starts_with(char::is_uppercase));
    symbol.owner().zip(property).is_some_and(|(owner, property)| {
        symbol.file().language().family == "java"
            || owner.members().any(|it| it.name().eq_ignore_ascii_case(property))
    })
}

/// Whether a module is loaded late, or handed on as one value, so that any of its exports may be
/// read.
fn escapes_whole(file: File<'_>) -> bool {
    barrels::imports_reaching(file)
        .any(|import| import.flags.intersects(ImportFlags::LAZY | ImportFlags::WHOLE))
}
