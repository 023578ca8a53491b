//! What kind of text a file holds, by its name.

use super::lexer::Syntax;
use crate::base::paths::file_name;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Medium {
    Code,
    Template,
    Config,
    /// Documents, translations, style sheets and recorded data. Nothing runs a name in them.
    Document,
    /// Images, archives, lock files and source maps, which are not worth opening.
    Opaque,
}

const TABLE: &[(Medium, Syntax, &str)] = &[
    (Medium::Code, Syntax::SCRIPT, "ts tsx mts cts js jsx mjs cjs"),
    (Medium::Code, Syntax::PYTHON, "py pyi pyw pyx gd"),
    (Medium::Code, Syntax::RUST, "rs"),
    (Medium::Code, Syntax::PHP, "php module install inc"),
    (
        Medium::Code,
        Syntax::C,
        "c h cc cpp cxx hh hpp hxx tpp ipp inl def cu m mm java cs go kt kts swift scala dart \
         groovy gradle zig proto",
    ),
    (Medium::Code, Syntax::HASH, "rb rake ru gemspec sh bash zsh pl ex exs r jl cmake graphql gql"),
    (Medium::Code, Syntax::DASHES, "sql lua hs"),
    (Medium::Template, Syntax::COMPONENT, "vue svelte astro"),
    (
        Medium::Template,
        Syntax::MARKUP,
        "blade.php html htm xhtml erb haml slim jbuilder builder ejs hbs handlebars mustache njk \
         pug twig liquid j2 jinja jinja2 tmpl tpl gohtml templ cshtml razor xaml jsp ftl vm heex \
         mdx qml ui",
    ),
    (Medium::Config, Syntax::MARKUP, "xml csproj props targets config plist resx"),
    (Medium::Config, Syntax::HASH, "yaml yml toml ini cfg conf properties env tf neon"),
    (Medium::Config, Syntax::PLAIN, "json jsonc json5 tscn tres godot"),
    (
        Medium::Document,
        Syntax::PLAIN,
        "md markdown rst txt adoc org tex rdoc po pot css scss sass less csv tsv snap log patch \
         diff",
    ),
    (
        Medium::Opaque,
        Syntax::PLAIN,
        "png jpg jpeg gif webp avif ico svg pdf woff woff2 ttf otf eot mp3 mp4 webm wav ogg zip gz \
         xz zst tar jar wasm so dll exe a o class pyc mo bin db sqlite map lock sum \
         package-lock.json pnpm-lock.yaml",
    ),
];
const DOCUMENT_NAMES: &[&str] = &["README", "LICENSE", "CHANGELOG", "CHANGES", "NOTICE", "AUTHORS"];

/// The longest ending that the table knows decides, so that `a.blade.php` is a template.
pub fn of(path: &str) -> (Medium, Syntax) {
    let name = file_name(path);
    let whole = name.contains('.').then_some(name);
    let mut endings = whole.into_iter().chain(name.match_indices('.').map(|it| &name[it.0 + 1..]));
    let row = endings.find_map(|ending| {
        TABLE.iter().find(|row| row.2.split(' ').any(|known| known.eq_ignore_ascii_case(ending)))
    });
    match row {
        Some(&(medium, syntax, _)) => (medium, syntax),
        None if DOCUMENT_NAMES.contains(&name) => (Medium::Document, Syntax::PLAIN),
        None if name.starts_with('.') => (Medium::Config, Syntax::HASH),
        // A Makefile, a Dockerfile or a script.
        None if whole.is_none() => (Medium::Code, Syntax::HASH),
        None => (Medium::Code, Syntax::UNKNOWN),
    }
}
