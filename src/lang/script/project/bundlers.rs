//! The import aliases in a bundler's config file, as far as they are written out.

use oxc_allocator::Allocator;
use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_parser::Parser;
use oxc_span::SourceType;

use crate::base::paths::join;
use crate::lang::script::nesting;

const TOOLS: [&str; 11] = [
    "vite", "vitest", "webpack", "rollup", "rspack", "rsbuild", "astro", "nuxt", "svelte", "vue",
    "craco",
];
/// A longer file is no config, and could nest deeply enough to overflow the stack.
const LONGEST: usize = 64 << 10;

pub fn is_config(file_name: &str) -> bool {
    let (tool, rest) = file_name.split_once('.').unwrap_or_default();
    TOOLS.contains(&tool) && rest.starts_with("config.") && rest.ends_with(['s'])
}

/// What the start of a specifier stands for.
pub struct Alias {
    prefix: String,
    /// From the root of the repository.
    path: String,
}

impl Alias {
    pub fn apply(&self, specifier: &str) -> Option<String> {
        let rest = specifier.strip_prefix(self.prefix.trim_end_matches(['/', '$']))?;
        join(&self.path, Some(rest).filter(|rest| rest.is_empty() || rest.starts_with('/'))?)
    }
}

/// Those of `alias: { "@app": resolve("src") }` and `alias: [{ find, replacement }]`.
pub fn aliases(folder: &str, source: &str) -> Vec<Alias> {
    let mut collector = Collector { folder, aliases: Vec::new() };
    if source.len() <= LONGEST && nesting::check(source).is_ok() {
        let allocator = Allocator::default();
        collector.visit_program(&Parser::new(&allocator, source, SourceType::ts()).parse().program);
    }
    // Nuxt only writes these into a generated file, which a fresh clone lacks.
    if source.contains("defineNuxtConfig") {
        let root = |prefix: &str| Alias { prefix: prefix.to_owned(), path: folder.to_owned() };
        collector.aliases.extend(["~~", "@@"].map(root));
    }
    collector.aliases
}

struct Collector<'f> {
    folder: &'f str,
    aliases: Vec<Alias>,
}

impl Collector<'_> {
    /// The path is taken to be the strings in the value, joined, whatever call wraps them.
    fn add(&mut self, prefix: &str, value: &Expression<'_>) {
        let mut strings = Strings::default();
        strings.visit_expression(value);
        let path = join(self.folder, &strings.0.join("/")).filter(|_| !strings.0.is_empty());
        self.aliases.extend(path.map(|path| Alias { prefix: prefix.to_owned(), path }));
    }
}

impl<'a> Visit<'a> for Collector<'_> {
    fn visit_object_expression(&mut self, object: &ObjectExpression<'a>) {
        let field = |name| properties(object).find(|it| it.key.is_specific_static_name(name));
        if let Some(Expression::ObjectExpression(table)) = field("alias").map(|it| &it.value) {
            for entry in properties(table) {
                if let Some(prefix) = entry.key.static_name() {
                    self.add(&prefix, &entry.value);
                }
            }
        }
        if let Some(Expression::StringLiteral(prefix)) = field("find").map(|it| &it.value)
            && let Some(replacement) = field("replacement")
        {
            self.add(&prefix.value, &replacement.value);
        }
        walk::walk_object_expression(self, object);
    }
}

fn properties<'p, 'a>(
    object: &'p ObjectExpression<'a>,
) -> impl Iterator<Item = &'p ObjectProperty<'a>> {
    object.properties.iter().filter_map(ObjectPropertyKind::as_property)
}

#[derive(Default)]
struct Strings(Vec<String>);

impl<'a> Visit<'a> for Strings {
    fn visit_string_literal(&mut self, literal: &StringLiteral<'a>) {
        self.0.push(literal.value.to_string());
    }

    fn visit_template_element(&mut self, element: &TemplateElement<'a>) {
        self.0.push(element.value.raw.to_string());
    }
}
