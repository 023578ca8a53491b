//! Shortens a long function by whole blocks, so that what is left still reads as code.
//!
//! Blocks are told by indentation, which every language's formatter keeps and which needs no
//! parser.

use std::ops::Range;

/// In lines. A statement up to this long is shown whole or not at all.
const LONGEST_WHOLE: usize = 10;
/// A fold of this many lines or fewer would save less than its mark costs.
const SHORTEST_FOLD: usize = 2;
/// How many lines away a line's interest still counts.
const REACH: usize = 8;
/// About the size of the line that marks a fold.
pub const MARK_BYTES: usize = 24;

/// A short statement, or the lines that open and close a long one.
struct Unit {
    lines: Vec<usize>,
    /// The unit of the long statement that it stands in.
    parent: Option<usize>,
}

/// Which lines to keep, within about `room`. `sizes` gives what each line costs, and `interest` how
/// much it bears on the question. The opening of the first statement is kept whatever the room.
pub fn kept_lines(lines: &[String], sizes: &[usize], interest: &[f32], room: usize) -> Vec<bool> {
    let units = units(lines);
    let nearness = |at: usize| -> f32 {
        let near = at.saturating_sub(REACH)..lines.len().min(at + REACH + 1);
        near.map(|other| interest.get(other).unwrap_or(&0.0) / (1 + at.abs_diff(other)) as f32)
            .sum()
    };
    let worth = |unit: &Unit| unit.lines.iter().map(|&at| nearness(at)).fold(0.0, f32::max);
    let mut order: Vec<(usize, f32)> = units.iter().map(worth).enumerate().collect();
    // The sort is stable, so where nothing stands out the function is read from its top.
    order.sort_by(|a, b| b.1.total_cmp(&a.1));
    let opening = units.iter().position(|unit| unit.parent.is_some()).map(|first| first - 1);

    let mut is_kept = vec![false; lines.len()];
    let mut used = 0;
    for (rank, unit) in
        [opening.unwrap_or(0)].into_iter().chain(order.iter().map(|it| it.0)).enumerate()
    {
        let with_parents = std::iter::successors(units.get(unit), |unit| units.get(unit.parent?));
        let added: Vec<usize> =
            with_parents.flat_map(|unit| &unit.lines).copied().filter(|&at| !is_kept[at]).collect();
        let folds_before = folds_around(&is_kept, &added);
        added.iter().for_each(|&at| is_kept[at] = true);
        let bytes: usize = added.iter().map(|&at| sizes[at]).sum();
        let total = (used + bytes + MARK_BYTES * folds_around(&is_kept, &added))
            .saturating_sub(MARK_BYTES * folds_before);
        if rank == 0 || total + MARK_BYTES <= room {
            used = total;
        } else {
            added.iter().for_each(|&at| is_kept[at] = false);
        }
    }
    for fold in folds(&is_kept) {
        if fold.len() <= SHORTEST_FOLD && sizes[fold.clone()].iter().sum::<usize>() <= MARK_BYTES {
            is_kept[fold].fill(true);
        }
    }
    is_kept
}

/// The runs of lines that are not kept.
pub fn folds(is_kept: &[bool]) -> Vec<Range<usize>> {
    let mut folds = Vec::new();
    let mut start = 0;
    for run in is_kept.chunk_by(|a, b| a == b) {
        if !run[0] {
            folds.push(start..start + run.len());
        }
        start += run.len();
    }
    folds
}

/// How many folds start on one of these lines or right after one. Keeping them changes no other.
fn folds_around(is_kept: &[bool], lines: &[usize]) -> usize {
    let mut places: Vec<usize> = lines.iter().flat_map(|&at| [at, at + 1]).collect();
    places.sort_unstable();
    places.dedup();
    let starts_fold = |&at: &usize| is_kept.get(at) == Some(&false) && (at == 0 || is_kept[at - 1]);
    places.into_iter().filter(starts_fold).count()
}

/// In source order, each after the unit that it stands in.
fn units(lines: &[String]) -> Vec<Unit> {
    let mut units: Vec<Unit> = Vec::new();
    // The long statements that are open here: each one's unit, indentation and end.
    let mut open: Vec<(usize, usize, usize)> = Vec::new();
    let mut at = 0;
    while at < lines.len() {
        while open.pop_if(|&mut (_, _, end)| end <= at).is_some() {}
        let depth = indentation(&lines[at]);
        if let (None, Some(last)) = (depth, units.last_mut()) {
            // A blank line goes with what it follows.
            last.lines.push(at);
            at += 1;
            continue;
        }
        if let Some(&(unit, own_depth, _)) = open.last()
            && depth == Some(own_depth)
        {
            // It closes the long statement, or goes on with it as `} else {` does.
            units[unit].lines.push(at);
            at += 1;
            continue;
        }
        let end = statement_end(lines, at);
        let parent = open.last().map(|&(unit, ..)| unit);
        match depth.filter(|_| end - at > LONGEST_WHOLE) {
            Some(depth) => {
                open.push((units.len(), depth, end));
                units.push(Unit { lines: vec![at], parent });
                at += 1;
            }
            None => {
                units.push(Unit { lines: (at..end).collect(), parent });
                at = end;
            }
        }
    }
    units
}

/// Past the deeper lines that follow a line, and the lines at its own depth that close them.
fn statement_end(lines: &[String], start: usize) -> usize {
    let Some(own) = indentation(&lines[start]) else { return start + 1 };
    let mut end = start + 1;
    for (at, line) in lines.iter().enumerate().skip(start + 1) {
        match indentation(line) {
            None => {}
            Some(depth) if depth > own || depth == own && continues(line) => end = at + 1,
            Some(_) => break,
        }
    }
    end
}

fn continues(line: &str) -> bool {
    let line = line.trim();
    line.starts_with(['}', ')', ']', '{']) || line.starts_with("</") || line == "end"
}

/// `None` for a blank line.
fn indentation(line: &str) -> Option<usize> {
    line.find(|c: char| !c.is_whitespace())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kept(text: &str, wanted: &str, room: usize) -> Vec<String> {
        let lines: Vec<String> = text.lines().map(String::from).collect();
        let sizes: Vec<usize> = lines.iter().map(|line| line.len() + 1).collect();
        let interest: Vec<f32> =
            lines.iter().map(|line| f32::from(line.contains(wanted))).collect();
        let is_kept = kept_lines(&lines, &sizes, &interest, room);
        lines.into_iter().zip(is_kept).filter(|it| it.1).map(|it| it.0).collect()
    }

    #[test]
    fn a_line_comes_with_its_whole_statement_and_the_blocks_around_it() {
        let filler = "    step(with_a_long_list, of_arguments, that_take_room);\n".repeat(30);
        let text = format!(
            "fn settle() {{\n  for day in days {{\n{filler}    if late {{\n      refund();\n    \
             }}\n{filler}  }}\n}}"
        );
        assert_eq!(
            kept(&text, "refund", 150),
            [
                "fn settle() {",
                "  for day in days {",
                "    if late {",
                "      refund();",
                "    }",
                "  }",
                "}"
            ]
        );
    }

    #[test]
    fn brackets_stay_balanced_and_the_room_holds_at_any_size() {
        let block = |n: usize| {
            format!("  if a{n} {{\n{}  }} else {{\n    no();\n  }}\n\n", "    go();\n".repeat(n))
        };
        let text = format!("fn long() {{\n{}}}", String::from_iter((1..25).map(block)));
        for room in (100..3000).step_by(97) {
            let kept = kept(&text, "a17", room).join("\n");
            assert_eq!(kept.matches('{').count(), kept.matches('}').count(), "{kept}");
            assert!(kept.len() <= room, "{room}: {kept}");
        }
    }
}
