//! The architecture rules of `.codegraph.toml`: which bind a path, and which imports break them.

use std::fmt;

use anyhow::{Context as _, Result};
use serde::Serialize;

use crate::base::model::FileKind;
use crate::commands::arguments::{Budget, Run};
use crate::commands::ask::{Reply, Request};
use crate::graph::{Context, cycles, select};
use crate::memory::target::SymbolOrPath;
use crate::render::page::{count, some_of};
use crate::render::{Answer, Page};
use crate::snapshot::{File, Import};
use crate::workspace::config::PROJECT_FILE;
use crate::workspace::config::rules::ArchitectureRule;
use crate::workspace::{Config, Globs};

/// The rules of a config, ready to match paths.
pub struct Rulebook<'a>(Vec<CompiledRule<'a>>);

struct CompiledRule<'a> {
    written: &'a ArchitectureRule,
    paths: Globs,
    forbidden: Globs,
    known_cycles: Globs,
    layers: Vec<Globs>,
}

/// A rule as it applies to one path.
#[derive(Serialize, PartialEq)]
pub struct Binding {
    /// Of the config.
    line: usize,
    demands: Vec<String>,
    invariant: String,
}

#[derive(Serialize)]
pub struct Violation {
    pub file: String,
    pub line: u32,
    /// As written. Empty where the language needs no import.
    pub specifier: String,
    problem: String,
    /// Of the config.
    rule_line: usize,
    invariant: String,
}

impl<'a> Rulebook<'a> {
    pub fn of(config: &'a Config) -> Self {
        let rule = |written: &'a ArchitectureRule| CompiledRule {
            written,
            paths: Globs::new(&written.paths),
            forbidden: Globs::new(&written.forbid_imports),
            known_cycles: Globs::new(&written.known_cycles),
            layers: written.layers.iter().map(|layer| Globs::new([layer])).collect(),
        };
        Self(config.rules.iter().map(rule).collect())
    }

    pub fn binding(&self, path: &str) -> Vec<Binding> {
        self.0.iter().filter(|rule| rule.binds(path)).map(|rule| rule.as_it_binds(path)).collect()
    }

    /// Whether an import in this file could break a rule.
    pub fn checks(&self, path: &str) -> bool {
        self.0.iter().any(|rule| rule.written.is_checkable() && rule.binds(path))
    }

    /// Those in some files, by path and line.
    pub fn violations<'g>(&self, cx: &Context<'g>, files: &[File<'g>]) -> Vec<Violation> {
        let has_cycle_rule = self.0.iter().any(|rule| rule.written.no_new_cycles);
        let components = if has_cycle_rule {
            cycles::cyclic_groups(cx.graph, can_close_a_cycle)
        } else {
            Vec::new()
        };
        let mut violations = Vec::new();
        for &file in files {
            let rules: Vec<&CompiledRule<'_>> =
                self.0.iter().filter(|rule| rule.binds(file.path())).collect();
            let component = components
                .iter()
                .find(|component| component.binary_search(&file).is_ok())
                .map_or(&[][..], Vec::as_slice);
            for (import, rule) in
                file.imports().flat_map(|import| rules.iter().map(move |rule| (import, rule)))
            {
                violations.extend(rule.problem_with(import, component).map(|problem| Violation {
                    file: file.path().into(),
                    line: import.line,
                    specifier: import.specifier.into(),
                    problem,
                    rule_line: rule.written.line,
                    invariant: rule.written.invariant.clone(),
                }));
            }
        }
        violations
            .sort_by(|a, b| (&a.file, a.line, &a.problem).cmp(&(&b.file, b.line, &b.problem)));
        violations.dedup_by(|a, b| (&a.file, a.line, &a.problem) == (&b.file, b.line, &b.problem));
        violations
    }
}

impl CompiledRule<'_> {
    fn binds(&self, path: &str) -> bool {
        let ArchitectureRule { paths, forbid_imports, forbid_packages, no_new_cycles, .. } =
            self.written;
        let is_all_layers = !self.layers.is_empty()
            && forbid_imports.is_empty()
            && forbid_packages.is_empty()
            && !no_new_cycles;
        (paths.is_empty() || self.paths.covers(path))
            && (!is_all_layers || self.layer_of(path).is_some())
    }

    fn layer_of(&self, path: &str) -> Option<usize> {
        self.layers.iter().position(|layer| layer.covers(path))
    }

    fn as_it_binds(&self, path: &str) -> Binding {
        let rule = self.written;
        let later = self.layer_of(path).map_or(&[][..], |layer| &rule.layers[layer + 1..]);
        let forbidden = [&rule.forbid_imports[..], &rule.forbid_packages, later].concat();
        let (allowed, forbidden): (Vec<String>, _) =
            forbidden.into_iter().partition(|glob| glob.starts_with('!'));
        let allowed: String =
            allowed.iter().map(|glob| format!(" (but may {})", &glob[1..])).collect();
        let imports = (!forbidden.is_empty())
            .then(|| format!("must not import {}{allowed}", forbidden.join(", ")));
        let cycles = rule.no_new_cycles.then(|| "must join no new import cycle".into());
        Binding {
            line: rule.line,
            demands: imports.into_iter().chain(cycles).collect(),
            invariant: rule.invariant.clone(),
        }
    }

    /// `component` holds the files that are in a cycle with the importer.
    fn problem_with<'g>(&self, import: Import<'g>, component: &[File<'g>]) -> Option<String> {
        let is_package = |package: &&String| {
            let rest = import.specifier.strip_prefix(package.as_str());
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '.', ':', '\\']))
        };
        if let Some(package) = self.written.forbid_packages.iter().find(is_package) {
            return Some(format!("imports {package}, which is forbidden here"));
        }
        let target = import.to.filter(|&to| to != import.from)?;
        let (from, to) = (import.from.path(), target.path());
        if self.forbidden.covers(to) {
            return Some(format!("imports {to}, which is forbidden here"));
        }
        // Tests put the layers together.
        if let Some((own, other)) = self.layer_of(from).zip(self.layer_of(to))
            && other > own
            && import.from.kind() != FileKind::Test
        {
            let layers = &self.written.layers;
            return Some(format!(
                "imports {to}, but {} comes after {} in the layers",
                layers[other], layers[own]
            ));
        }
        let is_known = self.known_cycles.covers(from) && self.known_cycles.covers(to);
        let is_new_cycle = self.written.no_new_cycles
            && can_close_a_cycle(&import)
            && component.binary_search(&target).is_ok()
            && !is_known;
        is_new_cycle.then(|| {
            let back = cycles::shortest_way(component, target, import.from, can_close_a_cycle)
                .unwrap_or_default();
            let back: String = back.iter().map(|step| format!(" → {}", step.file)).collect();
            format!("is part of an import cycle: {from}{back} → {from}")
        })
    }
}

/// Where imports do not run, the files of a package and its subpackages use each other freely, so
/// only the rest counts.
fn can_close_a_cycle(import: &Import<'_>) -> bool {
    let folder = |file: File<'_>| {
        file.path().rsplit_once('/').map_or(String::new(), |(folder, _)| format!("{folder}/"))
    };
    let are_apart = |from: String, to: String| !from.starts_with(&to) && !to.starts_with(&from);
    match import.from.language().imports_run {
        true => import.is_eager(),
        false => import.to.is_some_and(|to| are_apart(folder(import.from), folder(to))),
    }
}

impl fmt::Display for Binding {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = self
            .demands
            .iter()
            .chain([&self.invariant])
            .filter(|part| !part.is_empty())
            .map(String::as_str);
        write!(out, "Rule ({PROJECT_FILE}:{}): {}", self.line, Vec::from_iter(parts).join("; "))
    }
}

impl fmt::Display for Violation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { file, line, problem, rule_line, invariant, .. } = self;
        let colon = if invariant.is_empty() { "" } else { ": " };
        write!(out, "{file}:{line}: {problem} ({PROJECT_FILE}:{rule_line}{colon}{invariant})")
    }
}

#[derive(Serialize)]
pub struct Check {
    /// How many could be checked.
    rules: usize,
    violations: Vec<Violation>,
    /// A misspelt rule checks nothing, so a fault in the config fails the check.
    problems: Vec<String>,
    /// Globs that match no indexed file.
    idle_globs: Vec<String>,
    skipped_files: usize,
}

impl Check {
    pub fn of(cx: &Context<'_>) -> Self {
        let (config, files) = (&cx.workspace.config, Vec::from_iter(cx.graph.files()));
        let checkable = || config.rules.iter().filter(|rule| rule.is_checkable());
        let is_idle = |glob: &&String| {
            let matcher = Globs::new([*glob]);
            !glob.starts_with('!') && !files.iter().any(|file| matcher.covers(file.path()))
        };
        let idle = |rule: &ArchitectureRule| -> Vec<String> {
            let globs = rule.paths.iter().chain(&rule.forbid_imports).chain(&rule.layers);
            globs
                .filter(is_idle)
                .map(|glob| format!("{glob} ({PROJECT_FILE}:{})", rule.line))
                .collect()
        };
        Self {
            rules: checkable().count(),
            violations: Rulebook::of(config).violations(cx, &files),
            problems: config
                .problems
                .iter()
                .filter(|problem| problem.contains(PROJECT_FILE))
                .cloned()
                .collect(),
            idle_globs: checkable().flat_map(idle).collect(),
            skipped_files: cx.graph.skipped().len(),
        }
    }
}

impl Answer for Check {
    fn write(&self, page: &mut Page) {
        self.violations.iter().for_each(|violation| page.line(violation));
        self.problems.iter().for_each(|problem| page.keep(problem));
        if !self.idle_globs.is_empty() {
            page.keep(format_args!(
                "These globs match no indexed file: {}",
                some_of(&self.idle_globs, 8)
            ));
        }
        let (violations, skipped) =
            (count(self.violations.len(), "violation"), count(self.skipped_files, "file"));
        match self.rules {
            0 => page.keep(format_args!("{PROJECT_FILE} has no [[rules]] that can be checked.")),
            rules => page
                .keep(format_args!("{violations} of {}; {skipped} skipped.", count(rules, "rule"))),
        }
    }

    /// Nothing is cut from a CI log.
    fn usual_budget(&self) -> usize {
        0
    }

    fn is_negative(&self) -> bool {
        !(self.violations.is_empty() && self.problems.is_empty())
    }
}

#[derive(Serialize)]
pub struct Bindings {
    path: String,
    rules: Vec<Binding>,
}

impl Bindings {
    /// The file need not exist yet. A folder is bound by whatever binds a file in it.
    pub fn of(cx: &Context<'_>, argument: &str) -> Result<Self> {
        let existing =
            SymbolOrPath::of(cx, argument).ok().map(|target| target.place().path().to_owned());
        let path = existing.or_else(|| select::readings(cx, argument).next());
        let path =
            path.with_context(|| format!("{argument} is outside {}", cx.workspace.root.display()))?;
        let book = Rulebook::of(&cx.workspace.config);
        let mut rules = if path.is_empty() { Vec::new() } else { book.binding(&path) };
        for binding in cx.graph.files_under(&path).flat_map(|file| book.binding(file.path())) {
            if !rules.contains(&binding) {
                rules.push(binding);
            }
        }
        Ok(Self { path, rules })
    }
}

impl Answer for Bindings {
    fn write(&self, page: &mut Page) {
        let path = if self.path.is_empty() { "." } else { &self.path };
        page.keep(format_args!("{path} is bound by {}.", count(self.rules.len(), "rule")));
        self.rules.iter().for_each(|rule| page.line(rule));
    }
}

/// Check the architecture rules of .codegraph.toml; exits 1 on a violation
#[derive(clap::Args)]
pub struct Arguments {
    /// List instead the rules that bind this path, which need not exist
    #[arg(long = "for", value_name = "PATH")]
    path: Option<String>,
    #[command(flatten)]
    budget: Budget,
}

impl Run for Arguments {
    fn run(self, request: Request<'_>) -> Result<Reply> {
        let request = request.within(self.budget);
        match self.path {
            Some(path) => request.ask(|cx| Bindings::of(cx, &path)),
            None => request.ask(|cx| Ok(Check::of(cx))),
        }
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::*;
    use crate::testing::{Repo, answer};

    fn repo(files: &str) -> Repo {
        let mut repo = Repo::new(files);
        repo.workspace.reload_config();
        repo
    }

    const SHOP: &str = r#"
//- .codegraph.toml
[[rules]]
paths = "core"
forbid_imports = ["web", "!web/types.ts", "gone"]
forbid_packages = ["react"]
invariant = "The core runs without a browser."

[[rules]]
no_new_cycles = true
known_cycles = ["old"]

[[rules]]
paths = "core/money.ts"
invariant = "Sums are whole cents."
//- core/money.ts
import { draw } from '../web/page';
import type { Colour } from '../web/types';
import 'react/jsx-runtime';
import 'reactive';
export const pay = (colour: Colour) => draw();
//- web/page.ts
import { pay } from '../core/money';
export const draw = () => pay('red');
//- web/types.ts
export type Colour = string;
//- old/ping.ts
import './pong';
//- old/pong.ts
import './ping';
"#;

    #[test]
    fn each_violation_has_its_line_and_its_rule() {
        expect![[r#"
            core/money.ts:1: imports web/page.ts, which is forbidden here (.codegraph.toml:1: The core runs without a browser.)
            core/money.ts:1: is part of an import cycle: core/money.ts → web/page.ts → core/money.ts (.codegraph.toml:7)
            core/money.ts:3: imports react, which is forbidden here (.codegraph.toml:1: The core runs without a browser.)
            web/page.ts:1: is part of an import cycle: web/page.ts → core/money.ts → web/page.ts (.codegraph.toml:7)
            These globs match no indexed file: gone (.codegraph.toml:1)
            4 violations of 2 rules; 0 files skipped.
        "#]].assert_eq(&answer(&repo(SHOP), |cx| Ok(Check::of(cx))));
    }

    #[test]
    fn rules_bind_files_folders_and_paths_that_do_not_exist_yet() {
        let repo = repo(SHOP);
        let bound = ["core", "core/new.ts", "web/page.ts"]
            .map(|path| answer(&repo, |cx| Bindings::of(cx, path)));
        expect![[r#"
            core is bound by 3 rules.
            Rule (.codegraph.toml:1): must not import web, gone, react (but may web/types.ts); The core runs without a browser.
            Rule (.codegraph.toml:7): must join no new import cycle
            Rule (.codegraph.toml:11): Sums are whole cents.
            core/new.ts is bound by 2 rules.
            Rule (.codegraph.toml:1): must not import web, gone, react (but may web/types.ts); The core runs without a browser.
            Rule (.codegraph.toml:7): must join no new import cycle
            web/page.ts is bound by 1 rule.
            Rule (.codegraph.toml:7): must join no new import cycle
        "#]]
        .assert_eq(&bound.concat());
    }

    #[test]
    fn layers_and_cycles_hold_where_imports_do_not_run() {
        let repo = repo(
            r#"
//- .codegraph.toml
[[rules]]
layers = ["src/store", "src/web"]
no_new_cycles = true
//- Cargo.toml
[package]
name = "shop"
//- src/lib.rs
mod store;
mod web;
//- src/store/mod.rs
mod rows;
pub fn save() {
    crate::web::serve();
    rows::add();
}
//- src/store/rows.rs
use super::save;
pub fn add() { save() }
//- src/web/mod.rs
use crate::store::save;
pub fn serve() { save() }
"#,
        );
        expect![[r#"
            src/store/mod.rs:3: imports src/web/mod.rs, but src/web comes after src/store in the layers (.codegraph.toml:1)
            src/web/mod.rs:1: is part of an import cycle: src/web/mod.rs → src/store/mod.rs → src/web/mod.rs (.codegraph.toml:1)
            2 violations of 1 rule; 0 files skipped.
        "#]].assert_eq(&answer(&repo, |cx| Ok(Check::of(cx))));
    }
}
