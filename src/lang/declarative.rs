//! Schemas and templates. They are indexed as text, and the frameworks' pass gives them symbols.

use super::facts::builder::Builder;
use super::{Facts, Family, Language};

const fn declarative(family: &'static Family, extensions: &'static [&'static str]) -> Language {
    Language {
        name: family.name,
        extensions,
        family,
        definition_keywords: "",
        test_names: &[],
        config_names: &[],
        read: |_, source| Ok(Builder::new(source).finish()),
    }
}

pub static SQL: Language =
    declarative(&Family { name: "sql", prelude: ("prelude.sql", ""), ..Family::PLAIN }, &["sql"]);
pub static PROTOBUF: Language = declarative(
    &Family { name: "protobuf", prelude: ("prelude.proto", ""), ..Family::PLAIN },
    &["proto"],
);
pub static PRISMA: Language = declarative(
    &Family { name: "prisma", prelude: ("prelude.prisma", ""), ..Family::PLAIN },
    &["prisma"],
);
pub static TEMPLATE: Language = Language {
    read: |_, source| Ok(Facts { fault: unclosed_tag(source), ..Builder::new(source).finish() }),
    ..declarative(
        &Family { name: "template", prelude: ("prelude.erb", ""), ..Family::PLAIN },
        &["erb", "twig", "jinja", "jinja2", "cshtml", "razor"],
    )
};

/// The fault of a template whose last tag of some kind is never closed. It is empty otherwise.
pub fn unclosed_tag(source: &str) -> String {
    let fault = |(opening, closing): (&str, &str)| {
        let at = source.rfind(opening).filter(|&at| !source[at..].contains(closing))?;
        let line = source[..at].matches('\n').count() + 1;
        Some(format!("`{opening}` is not closed on line {line}"))
    };
    [("<%", "%>"), ("{%", "%}"), ("{{", "}}")].into_iter().find_map(fault).unwrap_or_default()
}
