//! A file's comments, and the docs and signatures that depend on where they are.

use std::ops::Range;

use super::prose;

pub struct Comments<'s> {
    source: &'s str,
    /// In source order.
    ranges: Vec<Range<usize>>,
}

impl<'s> Comments<'s> {
    pub fn new(source: &'s str, ranges: impl Iterator<Item = Range<usize>>) -> Self {
        // Some grammars count the line break as part of a comment.
        let trimmed = |range: Range<usize>| {
            let text = source.get(range.clone())?.trim_ascii_end();
            Some(range.start..range.start + text.len())
        };
        Self { source, ranges: ranges.filter_map(trimmed).collect() }
    }

    /// A stretch of source on one line, without its comments and with each hole replaced by its
    /// text.
    pub fn signature(&self, head: Range<usize>, mut holes: Vec<(Range<usize>, &str)>) -> String {
        let first = self.ranges.partition_point(|comment| comment.start < head.start);
        let inside = self.ranges[first..].iter().take_while(|comment| comment.start < head.end);
        holes.extend(inside.map(|comment| (comment.clone(), "")));
        prose::signature(self.source, head, &mut holes)
    }

    /// The block comment, or run of line comments, that ends on the line before `offset` or on its
    /// own.
    pub fn before(&self, offset: usize) -> Option<&'s str> {
        let earlier = &self.ranges[..self.ranges.partition_point(|comment| comment.end <= offset)];
        let mut run = offset..earlier.last()?.end;
        for comment in earlier.iter().rev() {
            if !self.is_adjacent(comment.end, run.start) || self.trails_code(comment) {
                break;
            }
            // Line comments below a block comment are mostly directives to a linter.
            if self.source[comment.clone()].starts_with("/*") {
                return Some(&self.source[comment.clone()]);
            }
            run.start = comment.start;
        }
        self.source.get(run).filter(|text| !text.is_empty())
    }

    pub fn doc(&self, offset: usize) -> String {
        self.before(offset).map(prose::first_sentence).unwrap_or_default()
    }

    /// The first comment above the code that is no licence, and not the doc of a declaration that
    /// opens the code.
    pub fn file_doc(&self, code_start: usize, opens_with_declaration: bool) -> String {
        let header =
            &self.ranges[..self.ranges.partition_point(|comment| comment.end <= code_start)];
        let ends_a_run = |at: usize| {
            let is_block = |comment: &Range<usize>| self.source[comment.clone()].starts_with("/*");
            header.get(at + 1).is_none_or(|next| {
                is_block(&header[at])
                    || is_block(next)
                    || !self.is_adjacent(header[at].end, next.start)
            })
        };
        let own_doc = self
            .before(code_start)
            .filter(|text| opens_with_declaration && !text.starts_with("//!"));
        let texts = (0..header.len())
            .filter(|&at| ends_a_run(at))
            .filter_map(|at| self.before(header[at].end));
        let texts = texts.filter(|text| {
            Some(*text) != own_doc && !prose::is_legal(text) && !text.starts_with("#!")
        });
        texts.map(prose::first_sentence).find(|sentence| !sentence.is_empty()).unwrap_or_default()
    }

    fn is_adjacent(&self, end: usize, start: usize) -> bool {
        let gap = self.source.get(end..start).filter(|gap| gap.len() < 200);
        gap.is_some_and(|gap| gap.trim_ascii().is_empty() && gap.matches('\n').count() <= 1)
    }

    fn trails_code(&self, comment: &Range<usize>) -> bool {
        let ends_its_line =
            self.source[comment.end..].trim_start_matches([' ', '\r']).starts_with('\n');
        let before = self.source[..comment.start].trim_end_matches([' ', '\t']);
        ends_its_line && !before.is_empty() && !before.ends_with('\n')
    }
}
