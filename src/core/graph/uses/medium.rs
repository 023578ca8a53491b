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

/// A row lists extensions, and the names of the indexed languages that are written in the same way.
const TABLE: &[(Medium, Syntax, &str)] = &[
    (Medium::Code, Syntax::SCRIPT, "ts tsx mts cts js jsx mjs cjs typescript javascript"),
    (Medium::Code, Syntax::PYTHON, "py pyi pyw pyx gd python gdscript"),
    (Medium::Code, Syntax::RUST, "rs rust"),
    (Medium::Code, Syntax::PHP, "php module install inc"),
    (
        Medium::Code,
        Syntax::C,
        "c h cc cpp cxx hh hpp hxx tpp ipp inl def cu m mm java cs go kt kts swift scala dart \
         groovy gradle zig proto csharp kotlin objc solidity",
    ),
    (
        Medium::Code,
        Syntax::HASH,
        "rb rake ru gemspec sh bash zsh pl ex exs r jl cmake graphql gql ruby shell elixir",
    ),
    (Medium::Code, Syntax::DASHES, "sql lua hs haskell"),
    (Medium::Template, Syntax::COMPONENT, "vue svelte astro"),
    (
        Medium::Template,
        Syntax::MARKUP,
        "blade.php html htm xhtml erb haml slim jbuilder builder ejs hbs handlebars mustache njk \
         pug twig liquid j2 jinja jinja2 tmpl tpl gohtml templ cshtml razor xaml jsp ftl vm heex \
         mdx qml ui",
    ),
    (Medium::Config, Syntax::MARKUP, "xml csproj props targets config plist resx"),
    (Medium::Config, Syntax::HASH, "yaml yml toml ini cfg conf properties env tf neon terraform"),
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

/// An indexed file goes by its language, which it may have been told against its name. A template
/// stays one, whichever language its code is in.
pub fn of_indexed(path: &str, language: &str) -> (Medium, Syntax) {
    let by_path = of(path);
    let row = row_of(language).filter(|_| by_path.0 != Medium::Template);
    row.map_or(by_path, |row| (row.0, row.1))
}

fn row_of(ending: &str) -> Option<&'static (Medium, Syntax, &'static str)> {
    TABLE.iter().find(|row| row.2.split(' ').any(|known| known.eq_ignore_ascii_case(ending)))
}

/// The longest ending that the table knows decides, so that `a.blade.php` is a template.
pub fn of(path: &str) -> (Medium, Syntax) {
    let name = file_name(path);
    let whole = name.contains('.').then_some(name);
    let mut endings = whole.into_iter().chain(name.match_indices('.').map(|it| &name[it.0 + 1..]));
    match endings.find_map(row_of) {
        Some(&(medium, syntax, _)) => (medium, syntax),
        None if DOCUMENT_NAMES.contains(&name) => (Medium::Document, Syntax::PLAIN),
        None if name.starts_with('.') => (Medium::Config, Syntax::HASH),
        // A Makefile, a Dockerfile or a script.
        None if whole.is_none() => (Medium::Code, Syntax::HASH),
        None => (Medium::Code, Syntax::UNKNOWN),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_indexed_file_goes_by_its_language_unless_it_is_a_template() {
        assert_eq!(of("till.conf").0, Medium::Config);
        assert_eq!(of_indexed("till.conf", "javascript").0, Medium::Code);
        assert_eq!(of_indexed("till.blade.php", "php").0, Medium::Template);
    }
}
