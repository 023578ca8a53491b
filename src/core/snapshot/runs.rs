//! A map from one numbering to another, in which long stretches move together.

use rkyv::{Archive, Serialize};

/// Sorted by where they start, with no overlap.
#[derive(Archive, Serialize, Default, Clone, Debug, PartialEq, Eq)]
pub struct Runs(Vec<Run>);

#[derive(Archive, Serialize, Clone, Copy, Debug, PartialEq, Eq)]
struct Run {
    from: u32,
    to: u32,
    len: u32,
}

impl Run {
    fn get(self, id: u32) -> Option<u32> {
        self.to.checked_add(id.checked_sub(self.from).filter(|&offset| offset < self.len)?)
    }
}

impl Runs {
    /// Maps `len` ids from `from` on, which must lie behind all that are mapped already.
    pub fn push(&mut self, from: u32, to: u32, len: u32) {
        match self.0.last_mut() {
            _ if len == 0 => {}
            Some(last) if (last.from + last.len, last.to + last.len) == (from, to) => {
                last.len += len;
            }
            _ => self.0.push(Run { from, to, len }),
        }
    }

    pub fn get(&self, id: u32) -> Option<u32> {
        self.0[..self.0.partition_point(|run| run.from <= id)].last()?.get(id)
    }

    /// No two ids may lead to the same one.
    pub fn inverse(&self) -> Self {
        let turned = |run: &Run| Run { from: run.to, to: run.from, len: run.len };
        let mut runs: Vec<Run> = self.0.iter().map(turned).collect();
        runs.sort_unstable_by_key(|run| run.from);
        Self(runs)
    }

    /// This map, followed by another.
    pub fn then(&self, next: &Self) -> Self {
        let mut both = Self::default();
        for run in &self.0 {
            let end = run.to.saturating_add(run.len);
            let first = next.0.partition_point(|other| other.from + other.len <= run.to);
            for other in next.0[first..].iter().take_while(|other| other.from < end) {
                let start = run.to.max(other.from);
                let len = end.min(other.from + other.len) - start;
                both.push(run.from + (start - run.to), other.to + (start - other.from), len);
            }
        }
        both
    }
}

impl ArchivedRun {
    fn native(&self) -> Run {
        Run { from: self.from.into(), to: self.to.into(), len: self.len.into() }
    }
}

impl ArchivedRuns {
    pub fn get(&self, id: u32) -> Option<u32> {
        self.0[..self.0.partition_point(|run| run.from <= id)].last()?.native().get(id)
    }

    pub fn native(&self) -> Runs {
        Runs(self.0.iter().map(ArchivedRun::native).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn runs(all: &[(u32, u32, u32)]) -> Runs {
        let mut runs = Runs::default();
        all.iter().for_each(|&(from, to, len)| runs.push(from, to, len));
        runs
    }

    #[test]
    fn neighbours_that_move_together_are_one_run() {
        assert_eq!(runs(&[(0, 5, 2), (2, 7, 3), (9, 9, 0)]), runs(&[(0, 5, 5)]));
    }

    #[test]
    fn inverting_and_chaining_agree_with_looking_up_each_id() {
        let first = runs(&[(0, 4, 3), (5, 0, 4), (9, 10, 2)]);
        let second = runs(&[(1, 20, 4), (6, 2, 5)]);
        let (both, back) = (first.then(&second), first.inverse());
        for id in 0..14 {
            assert_eq!(both.get(id), first.get(id).and_then(|it| second.get(it)), "{id}");
            assert_eq!(back.get(id), (0..14).find(|&it| first.get(it) == Some(id)), "{id}");
        }
    }
}
