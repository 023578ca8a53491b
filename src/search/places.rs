//! How likely each file is to hold the answer, by all that its own words do not say: the paths that
//! the question names, the repository's history, and the side of the repository that it is about.

use rustc_hash::FxHashMap;

use super::history::History;
use super::question::Question;
use super::{Ranking, weights};
use crate::base::mentions::mentions;
use crate::base::model::FileKind;
use crate::base::paths::stem;
use crate::graph::Context;
use crate::snapshot::{File, Graph};

/// So many of the best files draw their companions, and vote for their side.
const LEADERS: usize = 3;
const VOTERS: usize = 8;
/// A path that ends this many files' paths names none of them.
const MOST_NAMED_FILES: usize = 3;

/// A factor for each file, indexed by its id. `history_weight` is how much the commits count.
pub fn factors(
    cx: &Context<'_>,
    question: &Question,
    ranking: &Ranking,
    history_weight: f32,
) -> Vec<f32> {
    let graph = cx.graph;
    let history = History::of(cx.workspace, graph);
    let by_history = |(churn, resemblance): (f32, f32)| {
        (1.0 + history_weight * weights::CHURN * churn)
            * (1.0 + history_weight * weights::RESEMBLANCE * resemblance)
    };
    let mut factors: Vec<f32> =
        history.churn().into_iter().zip(history.resemblance(question)).map(by_history).collect();
    for file in named_files(graph, &question.text) {
        factors[file.id().index()] *= weights::NAMED_FILE;
    }
    if let Some(scope) = scope(&question.text) {
        for file in graph.files().filter(|file| is_in_scope(file.path(), &scope)) {
            factors[file.id().index()] *= weights::SCOPE;
        }
    }

    let mut best = vec![0.0; graph.file_count()];
    for (symbol, score) in
        ranking.matches(graph).filter(|it| it.0.file().kind() == FileKind::Source)
    {
        let at = symbol.file().id().index();
        best[at] = f32::max(best[at], score * factors[at]);
    }
    let mut leaders: Vec<(File<'_>, f32)> =
        graph.files().zip(best).filter(|it| it.1 > 0.0).collect();
    leaders.sort_by(|a, b| b.1.total_cmp(&a.1));
    let top = leaders.first().map_or(1.0, |it| it.1);
    for &(leader, score) in leaders.iter().take(LEADERS) {
        for (factor, share) in factors.iter_mut().zip(history.companions(leader)) {
            *factor *= 1.0 + history_weight * weights::COMPANION * share * score / top;
        }
    }

    let mut votes: FxHashMap<&str, f32> = FxHashMap::default();
    for (file, score) in leaders.into_iter().take(VOTERS) {
        *votes.entry(file.language().family).or_default() += (score / top).powi(3);
    }
    let most = votes.values().copied().fold(f32::MIN_POSITIVE, f32::max);
    for (file, factor) in graph.files().zip(&mut factors) {
        let share = votes.get(file.language().family).map_or(0.0, |votes| votes / most);
        *factor *= 1.0 - weights::OTHER_SIDE * (1.0 - share);
    }
    factors
}

/// A path in a trace may be absolute or of another checkout, so it is matched by its end.
pub fn files_ending_in<'a>(graph: Graph<'a>, path: &str) -> Vec<File<'a>> {
    let tails = [path].into_iter().chain(path.match_indices('/').map(|(at, _)| &path[at + 1..]));
    if let Some(file) = tails.into_iter().find_map(|tail| graph.file_at(tail)) {
        return vec![file];
    }
    let ending = format!("/{path}");
    let files: Vec<File<'a>> =
        graph.files().filter(|file| file.path().ends_with(&ending)).collect();
    if files.len() <= MOST_NAMED_FILES { files } else { Vec::new() }
}

fn named_files<'a>(graph: Graph<'a>, text: &str) -> Vec<File<'a>> {
    let paths =
        mentions(text).into_iter().filter_map(|mention| mention.text.split([':', '#']).next());
    let mut files: Vec<File<'a>> = paths
        .filter(|path| path.contains('.'))
        .flat_map(|path| files_ending_in(graph, path))
        .collect();
    files.sort_unstable();
    files.dedup();
    files
}

/// The area that a title opens with, as in `parser: …` and `fix(parser): …`.
fn scope(text: &str) -> Option<Vec<String>> {
    let (opening, _) = text.split_once(": ").filter(|(opening, _)| !opening.contains(' '))?;
    let area =
        opening.split_once('(').map_or(opening, |(_, inner)| inner.trim_end_matches([')', '!']));
    Some(area.split('/').map(squashed).collect())
}

fn is_in_scope(path: &str, scope: &[String]) -> bool {
    scope.iter().all(|area| path.split('/').any(|part| squashed(stem(part)) == *area))
}

fn squashed(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_titles_area_is_a_folder_or_a_file() {
        let covers = |text, path| scope(text).is_some_and(|scope| is_in_scope(path, &scope));
        assert!(covers("fix(rate-limit): count retries", "src/rate_limit/mod.rs"));
        assert!(covers("web/Till: open late", "web/src/till.ts"));
        assert!(!covers("till: open late", "web/tiller.ts"));
        assert!(!covers("The till: it opens late", "web/till.ts"));
    }
}
