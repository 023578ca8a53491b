//! Who imports whom, as a picture for Graphviz or Mermaid.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::printable;
use crate::commands::knowledge::insights::parts::Parts;
use crate::graph::{Context, select};
use crate::render::page::count;
use crate::snapshot::File;

/// More files are drawn as their modules.
const MOST_FILES: usize = 40;
/// A picture of modules with more arrows than this keeps only the heaviest few of each module.
const MOST_ARROWS: usize = 60;
const KEPT_ARROWS: usize = 3;
/// Mermaid refuses to draw more.
const MOST_MERMAID_ARROWS: usize = 500;

pub struct Picture {
    /// A path, and for a module its number of files.
    boxes: Vec<(String, Option<usize>)>,
    /// From one box to another. Between modules, with the number of importing files.
    arrows: BTreeMap<(usize, usize), Option<usize>>,
    /// What was left out. The picture says so too, in a comment.
    pub warnings: Vec<String>,
}

impl Picture {
    /// `within` is a folder, a file or a glob.
    pub fn of(cx: &Context<'_>, within: Option<&str>, by_file: bool) -> Result<Self> {
        let files = select::files(cx, within)?;
        let parts = (!by_file && files.len() > MOST_FILES).then(|| Parts::of(cx.graph, &files));
        Ok(parts
            .filter(|it| it.modules.len() > 1)
            .map_or_else(|| Self::of_files(&files), |it| Self::of_modules(&it)))
    }

    fn of_files(files: &[File<'_>]) -> Self {
        let targets = |from: usize| {
            files[from].imports().filter_map(|import| files.binary_search(&import.to?).ok())
        };
        let arrows =
            (0..files.len()).flat_map(|from| targets(from).map(move |to| ((from, to), None)));
        Self {
            boxes: files.iter().map(|file| (file.path().into(), None)).collect(),
            arrows: arrows.filter(|((from, to), _)| from != to).collect(),
            warnings: Vec::new(),
        }
    }

    fn of_modules(parts: &Parts<'_>) -> Self {
        let boxes = parts
            .modules
            .iter()
            .enumerate()
            .map(|(at, module)| (parts.name(at), Some(module.files.len())));
        let arrows = parts.imports.iter().map(|(&ends, imports)| {
            (ends, Some(BTreeSet::from_iter(imports.iter().map(|import| import.from)).len()))
        });
        Self { boxes: boxes.collect(), arrows: arrows.collect(), warnings: Vec::new() }
    }

    /// Thins a tangle of modules out.
    pub fn legible(mut self) -> Self {
        if self.arrows.len() > MOST_ARROWS && self.arrows.values().all(Option::is_some) {
            let mut kept = vec![0; self.boxes.len()];
            self.keep_heaviest("--all-arrows draws all", |from| {
                kept[from] += 1;
                kept[from] <= KEPT_ARROWS
            });
        }
        self
    }

    pub fn within_mermaids_limit(mut self) -> Self {
        let mut room = 0..MOST_MERMAID_ARROWS;
        self.keep_heaviest("Mermaid takes no more, and --in PATH narrows the picture", |_| {
            room.next().is_some()
        });
        self
    }

    /// `has_room` is asked for each arrow's start, the heaviest arrow first.
    fn keep_heaviest(&mut self, advice: &str, mut has_room: impl FnMut(usize) -> bool) {
        let mut arrows = Vec::from_iter(std::mem::take(&mut self.arrows));
        arrows.sort_by_key(|&(_, files)| Reverse(files));
        self.arrows = arrows.iter().copied().filter(|&((from, _), _)| has_room(from)).collect();
        if self.arrows.len() < arrows.len() {
            self.warnings.push(format!(
                "{} of {} arrows are drawn; {advice}",
                self.arrows.len(),
                arrows.len()
            ));
        }
    }

    pub fn dot(&self) -> String {
        let escape = |c: char| match c {
            '"' | '\\' => format!("\\{c}"),
            '&' => "&amp;".into(),
            _ => c.into(),
        };
        let mut text =
            "digraph imports {\n  rankdir=LR;\n  node [shape=box, style=rounded];\n".to_owned();
        for (at, label) in self.labels(|path| printable(path).map(escape).collect()).enumerate() {
            text += &format!("  n{at} [label=\"{label}\"];\n");
        }
        for ((from, to), files) in &self.arrows {
            let style =
                |files: usize| format!(" [label={files}, penwidth={}]", 1 + files.max(1).ilog(4));
            text += &format!("  n{from} -> n{to}{};\n", files.map(style).unwrap_or_default());
        }
        text.extend(self.warnings.iter().map(|warning| format!("  // {warning}\n")));
        text + "}\n"
    }

    pub fn mermaid(&self) -> String {
        let mut text = "flowchart LR\n".to_owned();
        for (at, label) in self.labels(without_markup).enumerate() {
            text += &format!("  n{at}[\"{label}\"]\n");
        }
        for ((from, to), files) in &self.arrows {
            text += &format!(
                "  n{from} -->{} n{to}\n",
                files.map(|files| format!("|{files}|")).unwrap_or_default()
            );
        }
        text.extend(self.warnings.iter().map(|warning| format!("  %% {warning}\n")));
        text
    }

    fn labels(&self, escape: impl Fn(&str) -> String) -> impl Iterator<Item = String> {
        self.boxes.iter().map(move |(path, files)| match files {
            Some(files) => format!("{} ({})", escape(path), count(*files, "file")),
            None => escape(path),
        })
    }
}

/// Mermaid reads HTML, Markdown and its own directives in a label, so all but plain characters go
/// by their numbers.
fn without_markup(path: &str) -> String {
    let chars = Vec::from_iter(printable(path));
    let is_letter = |at: usize| chars.get(at).is_some_and(|c| c.is_alphanumeric());
    let escape = |(at, &c): (usize, &char)| match c {
        '_' if is_letter(at.wrapping_sub(1)) && is_letter(at + 1) => c.into(),
        _ if is_letter(at) || "/.-".contains(c) => c.into(),
        _ => format!("#{};", u32::from(c)),
    };
    chars.iter().enumerate().map(escape).collect()
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::*;
    use crate::testing::Repo;

    #[test]
    fn a_hostile_path_stays_text() {
        let boxes = vec![
            ("a\"];<b>&amp;\\N\n%%{init}.ts".into(), None),
            ("my_app/__init__.py".into(), None),
        ];
        let picture = Picture { boxes, arrows: [((0, 1), None)].into(), warnings: Vec::new() };
        expect![[r#"
            digraph imports {
              rankdir=LR;
              node [shape=box, style=rounded];
              n0 [label="a\"];<b>&amp;amp;\\N %%{init}.ts"];
              n1 [label="my_app/__init__.py"];
              n0 -> n1;
            }
            flowchart LR
              n0["a#34;#93;#59;#60;b#62;#38;amp#59;#92;N#32;#37;#37;#123;init#125;.ts"]
              n1["my_app/#95;#95;init#95;#95;.py"]
              n0 --> n1
        "#]]
        .assert_eq(&(picture.dot() + &picture.mermaid()));
    }

    #[test]
    fn many_files_are_drawn_as_modules_unless_files_are_asked_for() {
        let pair = |n| {
            format!("//- base/b{n}.ts\nexport {{}};\n//- web/w{n}.ts\nimport '../base/b{n}';\n")
        };
        let repo = Repo::new(&(0..501).map(pair).collect::<String>());
        let cx = Context { graph: repo.graph(), workspace: &repo.workspace };
        let mermaid = |within, by_file| {
            Picture::of(&cx, within, by_file).unwrap().legible().within_mermaids_limit().mermaid()
        };
        expect![[r#"
            flowchart LR
              n0["base/ (501 files)"]
              n1["web/ (501 files)"]
              n1 -->|501| n0
            flowchart LR
              n0["base/b7.ts"]
              n1["web/w7.ts"]
              n1 --> n0
        "#]]
        .assert_eq(&(mermaid(None, false) + &mermaid(Some("[bw]7.*"), false)));
        let text = mermaid(None, true);
        assert!(text.matches("-->").count() == 500 && text.contains("%% 500 of 501 arrows"));
    }

    #[test]
    fn a_tangle_keeps_the_heaviest_arrows_of_each_module() {
        let arrows = (0..9).flat_map(|from| (0..9).map(move |to| ((from, to), Some(to)))).collect();
        let picture =
            Picture { boxes: vec![("a/".into(), Some(9)); 9], arrows, warnings: Vec::new() }
                .legible();
        assert!(
            picture.arrows.keys().all(|&(_, to)| to >= 6)
                && picture.dot().contains("// 27 of 81 arrows")
        );
    }
}
