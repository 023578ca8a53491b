//! What reading a file costs: whole, as its outline, and as its outline and then one symbol.

use std::cmp::Reverse;

use anyhow::Result;
use rayon::prelude::*;
use serde::Serialize;

use crate::base::model::{Lines, SymbolFlags};
use crate::commands::arguments::{Budget, Run};
use crate::commands::ask::{Reply, Request};
use crate::graph::{Context, select};
use crate::render::outline::Outline;
use crate::render::page::{CHARS_PER_TOKEN, count};
use crate::render::{Answer, Page};
use crate::snapshot::{File, Symbol};

const MOST_FILES: usize = 10;

#[derive(Serialize)]
pub struct Bench {
    /// A whole read of a longer file is answered with its outline.
    min_lines: u32,
    all_files: Cost,
    over_threshold: Cost,
    largest: Vec<FileCost>,
}

/// In tokens.
#[derive(Serialize, Clone, Copy)]
struct Cost {
    files: usize,
    whole: usize,
    outline: usize,
    outline_and_symbol: usize,
}

#[derive(Serialize)]
struct FileCost {
    file: String,
    lines: u32,
    #[serde(flatten)]
    cost: Cost,
}

impl Bench {
    pub fn of(cx: &Context<'_>, within: Option<&str>) -> Result<Self> {
        let measure = |file: File<'_>| Some(FileCost::of(file, &file.read(&cx.workspace.root)?));
        let mut files: Vec<FileCost> =
            select::files(cx, within)?.into_par_iter().filter_map(measure).collect();
        files.sort_by_key(|file| Reverse(file.cost.whole));
        let min_lines = cx.workspace.config.min_lines;
        let all_files = Cost::total(files.iter());
        let over_threshold = Cost::total(files.iter().filter(|file| file.lines > min_lines));
        files.truncate(MOST_FILES);
        Ok(Self { min_lines, all_files, over_threshold, largest: files })
    }
}

impl FileCost {
    fn of(file: File<'_>, text: &str) -> Self {
        let outline = Outline::of(file).text(usize::MAX).len();
        let [whole, outline, outline_and_symbol] =
            [text.len(), outline, outline + symbol_size(file, text)]
                .map(|bytes| bytes.div_ceil(CHARS_PER_TOKEN));
        let cost = Cost { files: 1, whole, outline, outline_and_symbol };
        Self { file: file.path().into(), lines: file.line_count(), cost }
    }
}

/// The mean of its functions and methods; without any, of its top-level symbols; without any, the
/// whole file.
fn symbol_size(file: File<'_>, text: &str) -> usize {
    let lengths: Vec<usize> = text.split_inclusive('\n').map(str::len).collect();
    let size = |lines: Lines| {
        lengths.iter().skip(lines.start.saturating_sub(1) as usize).take(lines.count() as usize)
    };
    let mean = |is_counted: fn(&Symbol<'_>) -> bool| {
        let symbols = || file.symbols().filter(is_counted);
        symbols()
            .flat_map(|symbol| size(symbol.lines()))
            .sum::<usize>()
            .checked_div(symbols().count())
    };
    mean(|it| it.kind().is_callable() && !it.flags().contains(SymbolFlags::LOCAL))
        .or_else(|| mean(|it| it.owner().is_none()))
        .unwrap_or(text.len())
}

impl Cost {
    fn total<'a>(files: impl Iterator<Item = &'a FileCost> + Clone) -> Self {
        let sum = |part: fn(&Self) -> usize| files.clone().map(|file| part(&file.cost)).sum();
        Self {
            files: sum(|it| it.files),
            whole: sum(|it| it.whole),
            outline: sum(|it| it.outline),
            outline_and_symbol: sum(|it| it.outline_and_symbol),
        }
    }

    fn row(self, what: &str) -> String {
        let beside_whole = |tokens: usize| match self.whole {
            0 => String::new(),
            whole => {
                format!("{tokens:>10} {:>+6.1}%", 100.0 * tokens as f64 / whole as f64 - 100.0)
            }
        };
        columns(
            &self.whole.to_string(),
            &beside_whole(self.outline),
            &beside_whole(self.outline_and_symbol),
            what,
        )
    }
}

fn columns(whole: &str, outline: &str, both: &str, what: &str) -> String {
    format!("{whole:>10}{outline:>18}{both:>18}  {what}").trim_end().into()
}

impl Answer for Bench {
    fn write(&self, page: &mut Page) {
        let Self { min_lines, all_files, over_threshold, largest } = self;
        if self.is_empty() {
            return page.keep(
                "No source files are indexed here; `codegraph status` says what was passed over.",
            );
        }
        page.keep(format_args!("Estimated tokens, at {CHARS_PER_TOKEN} bytes each"));
        page.keep(columns("whole", "outline", "+ one symbol", ""));
        page.keep(all_files.row(&format!("all: {}", count(all_files.files, "file"))));
        page.keep(
            over_threshold
                .row(&format!("over {min_lines} lines: {}", count(over_threshold.files, "file"))),
        );
        page.line("The largest:");
        largest.iter().for_each(|it| {
            page.line(it.cost.row(&format!("{}, {}", it.file, count(it.lines as usize, "line"))))
        });
        page.keep(
            "Each outline gives every symbol's range. One symbol is the mean of the file's \
             functions and methods.",
        );
        page.keep(
            "This compares the sizes of reads; `codegraph stats` also counts the extra requests.",
        );
    }

    fn is_empty(&self) -> bool {
        self.all_files.files == 0
    }
}

/// How many tokens outlines save on this repository, against whole files
#[derive(clap::Args)]
pub struct Arguments {
    /// Only this folder, file or glob
    path: Option<String>,
    #[command(flatten)]
    budget: Budget,
}

impl Run for Arguments {
    fn run(self, request: Request<'_>) -> Result<Reply> {
        let request = request.within(self.budget);
        request.ask(|cx| Bench::of(cx, self.path.as_deref()))
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::*;
    use crate::testing::{Repo, answer};

    #[test]
    fn a_long_file_gains_and_one_without_symbols_loses() {
        let step = |n| format!("function step{n}() {{\n{}}}\n", "  work(1234567890);\n".repeat(99));
        let repo = Repo::new(&format!(
            "//- long.ts\n{}//- run.ts\nstart();\n",
            (0..4).map(step).collect::<String>()
        ));
        expect![[r#"
            Estimated tokens, at 4 bytes each
                 whole           outline      + one symbol
                  2004        30  -98.5%       533  -73.4%  all: 2 files
                  2001        23  -98.9%       524  -73.8%  over 300 lines: 1 file
            The largest:
                  2001        23  -98.9%       524  -73.8%  long.ts, 404 lines
                     3         7 +133.3%         9 +200.0%  run.ts, 1 line
            Each outline gives every symbol's range. One symbol is the mean of the file's functions and methods.
            This compares the sizes of reads; `codegraph stats` also counts the extra requests.
        "#]]
        .assert_eq(&answer(&repo, |cx| Bench::of(cx, None)));
    }
}
