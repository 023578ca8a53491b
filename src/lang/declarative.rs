//! Schemas and templates. They are indexed as text, and the frameworks' pass gives them symbols.

use super::facts::builder::Builder;
use super::{Family, Language};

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
pub static TEMPLATE: Language = declarative(
    &Family { name: "template", prelude: ("prelude.erb", ""), ..Family::PLAIN },
    &["erb", "twig", "jinja", "jinja2", "cshtml", "razor"],
);
