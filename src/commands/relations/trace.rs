//! The call paths between two symbols, with the source of each step.

use anyhow::Result;
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::commands::arguments::{Budget, Run, SYMBOL};
use crate::commands::ask::{Reply, Request};
use crate::graph::{Context, edges, select};
use crate::render::cite::Definition;
use crate::render::excerpt::{self, Excerpt};
use crate::render::page::quoted;
use crate::render::{Answer, Page};
use crate::search::neighbours::{Neighbours, Step};
use crate::search::path::Chain;
use crate::snapshot::Symbol;

const MOST_PATHS: usize = 3;
/// In calls.
const LONGEST_PATH: usize = 15;
/// In calls. A path that is longer than the shortest by more than this is a detour.
const DETOUR: usize = 2;
/// In tokens.
const BUDGET: usize = 5000;

#[derive(Serialize)]
pub struct Trace {
    from: String,
    to: String,
    /// Whether the paths lead from `to` to `from`, because none leads the other way.
    reversed: bool,
    /// The shortest first.
    paths: Vec<Vec<Hop>>,
    /// Of each step once, in the order of the paths.
    source: Vec<Excerpt>,
}

#[derive(Serialize)]
struct Hop {
    #[serde(flatten)]
    definition: Definition,
    /// The line of the step before on which it is called.
    called_at: Option<u32>,
    /// What that call names, when it arrives here by dispatch.
    through: Option<String>,
    /// Whether that call is matched by name alone.
    guess: bool,
}

impl Trace {
    pub fn of<'a>(cx: &Context<'a>, from: &str, to: &str) -> Result<Self> {
        let (starts, ends) = (meanings(cx, from)?, meanings(cx, to)?);
        let mut neighbours = Neighbours::new(cx.graph);
        let mut chains = surest_paths(&starts, &ends, &mut neighbours);
        let mut reversed = false;
        if chains.is_empty() {
            chains = surest_paths(&ends, &starts, &mut neighbours);
            reversed = !chains.is_empty();
        }
        let mut shown: Vec<Symbol<'a>> = Vec::new();
        for symbol in chains.iter().flat_map(Chain::symbols) {
            if !shown.contains(&symbol) {
                shown.push(symbol);
            }
        }
        let excerpt = |symbol: Symbol<'a>| {
            let mut excerpt = Excerpt::read(symbol, &cx.workspace.root)?;
            for step in chains
                .iter()
                .flat_map(|chain| &chain.steps)
                .filter(|step| step.site.file() == symbol.file())
            {
                excerpt.highlight(step.site.line(), 1.0);
            }
            Some(excerpt)
        };
        let source = shown.into_iter().filter_map(excerpt).collect();
        Ok(Self {
            from: from.into(),
            to: to.into(),
            reversed,
            paths: chains.iter().map(hops).collect(),
            source,
        })
    }
}

/// Each namesake of a tie is tried, since a path itself tells which was meant. A type stands for
/// its methods too.
fn meanings<'a>(cx: &Context<'a>, argument: &str) -> Result<Vec<Symbol<'a>>> {
    let mut symbols = match select::symbol(cx, argument) {
        Ok(selection) => selection.all,
        Err(tie) if tie.is_ambiguous() => {
            let selections = tie.candidates.iter().flat_map(|it| select::symbol(cx, &it.argument));
            Some(Vec::from_iter(selections.flat_map(|selection| selection.all)))
                .filter(|all| !all.is_empty())
                .ok_or(tie)?
        }
        Err(miss) => return Err(miss.into()),
    };
    for owner in symbols.clone().into_iter().filter(|symbol| !symbol.kind().is_callable()) {
        symbols.extend(owner.members().chain(edges::detached_methods(cx.graph, owner)));
    }
    Ok(symbols.into_iter().filter_map(edges::outside_bodies).collect())
}

/// Calls that are matched by name alone are followed only when no path does without them.
fn surest_paths<'a>(
    starts: &[Symbol<'a>],
    ends: &[Symbol<'a>],
    neighbours: &mut Neighbours<'a>,
) -> Vec<Chain<'a>> {
    let sure = paths(starts, ends, neighbours, |step| !step.is_guess());
    if sure.is_empty() { paths(starts, ends, neighbours, |_| true) } else { sure }
}

/// A breadth-first search that lets each symbol be reached a few times, and so finds the few
/// shortest paths.
fn paths<'a>(
    starts: &[Symbol<'a>],
    ends: &[Symbol<'a>],
    neighbours: &mut Neighbours<'a>,
    may_take: fn(&Step<'a>) -> bool,
) -> Vec<Chain<'a>> {
    let mut frontier: Vec<Chain<'a>> =
        starts.iter().map(|&start| Chain { start, steps: Vec::new() }).collect();
    let mut arrivals: FxHashMap<Symbol<'a>, usize> = FxHashMap::default();
    let mut found: Vec<Chain<'a>> = Vec::new();
    for length in 1..=LONGEST_PATH {
        let mut next = Vec::new();
        for chain in &frontier {
            for &step in neighbours.callees(chain.end()).iter().filter(|step| may_take(step)) {
                let is_end = ends.contains(&step.symbol);
                let is_detour = starts.contains(&step.symbol)
                    || edges::is_test(step.symbol)
                    || chain.symbols().any(|it| it == step.symbol);
                let times = arrivals.entry(step.symbol).or_default();
                if (is_end || !is_detour) && *times < MOST_PATHS {
                    *times += 1;
                    let longer =
                        Chain { start: chain.start, steps: [&chain.steps[..], &[step]].concat() };
                    if is_end { found.push(longer) } else { next.push(longer) }
                }
            }
        }
        if found.len() >= MOST_PATHS
            || found.first().is_some_and(|shortest| length >= shortest.steps.len() + DETOUR)
        {
            break;
        }
        frontier = next;
    }
    found.truncate(MOST_PATHS);
    found
}

fn hops(chain: &Chain<'_>) -> Vec<Hop> {
    let start = Hop {
        definition: Definition::of(chain.start),
        called_at: None,
        through: None,
        guess: false,
    };
    let hop = |step: &Step<'_>| Hop {
        definition: Definition::of(step.symbol),
        called_at: Some(step.site.line()),
        through: step.site.to().filter(|&named| named != step.symbol).map(Symbol::qualified_name),
        guess: step.is_guess(),
    };
    [start].into_iter().chain(chain.steps.iter().map(hop)).collect()
}

impl Hop {
    fn text(&self) -> String {
        let arrow = self.called_at.map_or_else(String::new, |line| format!(" :{line} → "));
        let mark = match &self.through {
            Some(base) => format!(" [through {base}]"),
            None if self.guess => " [guess]".into(),
            None => String::new(),
        };
        format!("{arrow}{}{mark}", self.definition.name)
    }
}

impl Answer for Trace {
    fn write(&self, page: &mut Page) {
        let Self { from, to, .. } = self;
        if self.is_empty() {
            page.keep(format_args!(
                "No path of up to {LONGEST_PATH} calls joins {from} and {to}, in either direction."
            ));
            return page.keep(format_args!(
                "A call through a stored callback, an event or reflection is not followed. \
                 `codegraph callers {} --depth 3` shows what leads there.",
                quoted(to)
            ));
        }
        if self.reversed {
            page.keep(format_args!("No path leads from {from} to {to}. These lead the other way."));
        }
        for path in &self.paths {
            page.line(format_args!("Path: {}", String::from_iter(path.iter().map(Hop::text))));
        }
        excerpt::write_all(page, &Vec::from_iter(&self.source));
    }

    fn usual_budget(&self) -> usize {
        BUDGET
    }

    fn is_empty(&self) -> bool {
        self.paths.is_empty()
    }
}

/// The call paths between two symbols, with the source of each step
#[derive(clap::Args)]
pub struct Arguments {
    #[arg(help = SYMBOL)]
    from: String,
    #[arg(help = SYMBOL)]
    to: String,
    #[command(flatten)]
    budget: Budget,
}

impl Run for Arguments {
    fn run(self, request: Request<'_>) -> Result<Reply> {
        request.within(self.budget).ask(|cx| Trace::of(cx, &self.from, &self.to))
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::*;
    use crate::testing::{Repo, answer};

    const FILES: &str = "
//- a.ts
interface Sender { send(): void }
class Mail implements Sender { send() { [1].forEach(post); } }
function post() {}
function notify(to: Sender) { to.send(); }
function alone() {}
";

    #[test]
    fn a_path_leads_through_an_interface_and_a_callback() {
        expect![[r#"
            Path: notify :4 → Mail.send [through Sender.send] :2 → post
            notify a.ts:4
            4	function notify(to: Sender) { to.send(); }
            Mail.send a.ts:2
            2	class Mail implements Sender { send() { [1].forEach(post); } }
            post a.ts:3
            3	function post() {}
        "#]]
        .assert_eq(&answer(&Repo::new(FILES), |cx| Trace::of(cx, "notify", "post")));
    }

    #[test]
    fn without_a_path_it_tries_the_other_way_and_then_says_what_it_cannot_see() {
        let repo = Repo::new(FILES);
        let trace = |from, to| answer(&repo, |cx| Trace::of(cx, from, to));
        assert!(trace("post", "Mail").contains("the other way.\nPath: Mail.send :2 → post\n"));
        assert!(trace("alone", "post").contains("stored callback"));
    }
}
