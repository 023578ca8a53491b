//! TypeScript and JavaScript. oxc reads a file first, and tree-sitter takes the ones that oxc
//! cannot finish.

mod assignments;
mod calls;
mod classes;
mod component;
mod declarations;
mod expressions;
mod fallback;
mod functions;
mod jsdoc;
mod modules;
mod narrowing;
mod nesting;
mod objects;
mod project;
mod reader;
mod routes;
mod types;

use std::cell::Cell;

use oxc_allocator::Allocator;
use oxc_parser::{ParseOptions, Parser};
use oxc_span::SourceType;
use reader::Reader;

use super::{Facts, Family, Language, Routers, STACK_BYTES, Semantics, suffix, with_stack};

const TEST_NAMES: &[&str] =
    &["*.test", "*.spec", "*.test-d", "*.e2e", "*.e2e-spec", "*.cy", "*_test", "*-spec"];
const CONFIG_NAMES: &[&str] =
    &["*.config", "*.conf", ".*rc", "gulpfile", "Gruntfile", "jest.setup", "vitest.setup"];
const KEYWORDS: &str = "function class interface type enum namespace const let var";

/// The platform's globals whose members are its own.
const GLOBALS: &str = "console document navigator location history localStorage sessionStorage \
                       performance crypto process Buffer Math JSON Date Number String Boolean \
                       Symbol BigInt RegExp Error Reflect Intl URL ArrayBuffer Uint8Array Deno Bun";

pub static TYPESCRIPT: Language = Language {
    name: "typescript",
    extensions: &["ts", "tsx", "mts", "cts"],
    family: &FAMILY,
    definition_keywords: KEYWORDS,
    test_names: TEST_NAMES,
    config_names: CONFIG_NAMES,
    read,
};

pub static JAVASCRIPT: Language =
    Language { name: "javascript", extensions: &["js", "jsx", "mjs", "cjs"], ..TYPESCRIPT };

pub static VUE: Language =
    Language { name: "vue", extensions: &["vue"], read: component::read, ..TYPESCRIPT };
pub static SVELTE: Language = Language { name: "svelte", extensions: &["svelte"], ..VUE };

static FAMILY: Family = Family {
    name: "script",
    semantics: Semantics {
        ambient_globals: true,
        known_globals: Some(GLOBALS),
        default_exports: true,
        separate_types: true,
        namespaces_are_objects: true,
        variables_hold_types: false,
        separate_statics: true,
        prototypes: true,
        index_signatures: true,
        bases_include_interfaces: false,
        calls_prefer_functions: false,
        constructs_values: true,
        inherited_constructor: Some("constructor"),
        ..Semantics::MODULAR
    },
    prelude: ("prelude.d.ts", include_str!("prelude.txt")),
    // A tsconfig may extend a JSON file of any name.
    is_manifest: |name| {
        name.ends_with(".json")
            || name.ends_with(".jsonc")
            || project::bundlers::is_config(name)
            || name == project::unasked::REGISTRY
    },
    project: project::project,
    api_is_what_entries_export: true,
    imports_run: true,
    is_outlined: false,
    routers: Routers {
        packages: &[
            "express",
            "fastify",
            "fastify-plugin",
            "hono",
            "@hono",
            "koa-router",
            "@koa/router",
        ],
        parameter_names: Routers::USUAL_NAMES,
        handler_adapters: &["bind", "routes"],
    },
};

/// More than the deepest recursion that one byte of source can cause in oxc.
const STACK_PER_BYTE: usize = 2048;

fn read(path: &str, source: &str) -> Result<Facts, String> {
    let suffix = suffix(path);
    if !suffix.contains("ts") && is_minified(source) {
        return Err("minified".into());
    }
    read_script(suffix, source, None)
}

fn read_script(suffix: &str, source: &str, markup: Option<&str>) -> Result<Facts, String> {
    nesting::check(source)?;
    // A stack overflow cannot be caught, so a long file gets a stack that nothing in it could fill.
    let parsed = match source.len().saturating_mul(STACK_PER_BYTE) {
        needed if needed <= STACK_BYTES => parse(suffix, source, markup),
        needed => with_stack(needed.min(u32::MAX as usize), || parse(suffix, source, markup))
            .unwrap_or_else(|| Err("too long for the fast parser".into())),
    };
    parsed.or_else(|fault| Ok(Facts { fault, ..fallback::read(source)? }))
}

fn is_minified(source: &str) -> bool {
    const LONG_LINE: usize = 2000;
    // A long line covers one of these stretches whole, and few texts have a stretch without a break.
    let mut stretches = source.as_bytes().chunks_exact(LONG_LINE / 2);
    if stretches.all(|stretch| memchr::memchr(b'\n', stretch).is_some()) {
        return false;
    }
    let statements_on_long_lines: usize = source
        .lines()
        .filter(|line| line.len() > LONG_LINE)
        .map(|line| line.matches([';', '{']).count())
        .sum();
    statements_on_long_lines > 200 && statements_on_long_lines > source.lines().count()
}

fn parse(suffix: &str, source: &str, markup: Option<&str>) -> Result<Facts, String> {
    // The arena of the last file is still in the processor's cache.
    thread_local!(static SPARE: Cell<Option<Allocator>> = const { Cell::new(None) });
    let mut allocator = SPARE.take().unwrap_or_else(|| Allocator::with_capacity(source.len() * 8));
    let facts = parse_in(&allocator, suffix, source, markup);
    allocator.reset();
    SPARE.set(Some(allocator));
    facts
}

fn parse_in(
    allocator: &Allocator,
    suffix: &str,
    source: &str,
    markup: Option<&str>,
) -> Result<Facts, String> {
    let source_type = match suffix {
        _ if suffix.starts_with(".d.") && suffix.ends_with("ts") => SourceType::d_ts(),
        ".ts" | ".mts" | ".cts" => SourceType::ts(),
        ".tsx" => SourceType::tsx(),
        _ => SourceType::unambiguous().with_jsx(true),
    };
    let options = ParseOptions {
        allow_return_outside_function: true,
        preserve_parens: false,
        ..Default::default()
    };
    let parsed = Parser::new(allocator, source, source_type).with_options(options).parse();
    if parsed.panicked {
        let labels = parsed.diagnostics.iter().flat_map(|error| error.labels.iter());
        let offset = labels.map(|label| label.offset() as usize).max().unwrap_or(0);
        let line =
            memchr::memchr_iter(b'\n', &source.as_bytes()[..offset.min(source.len())]).count() + 1;
        return Err(format!("syntax error on line {line}"));
    }
    Ok(Reader::read(&parsed.program, markup))
}
