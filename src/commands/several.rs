//! One call for many things: several arguments, or one that means a few namesakes.

use anyhow::Result;
use serde::{Serialize, Serializer};

use crate::graph::Context;
use crate::graph::miss::Miss;
use crate::render::excerpt::fair_shares;
use crate::render::{Answer, Page};

/// With more namesakes, their list is a better answer than a share of each.
const MOST_NAMESAKES: usize = 4;
/// In tokens: what each answer after the first adds to the budget, and the most that it comes to,
/// which is within what Claude Code shows of a command's output.
const BUDGET_PER_ANSWER: usize = 1500;
const LARGEST_BUDGET: usize = 7000;

/// As JSON, a single answer stands for itself, and several are the list `answers`.
pub struct Several<A> {
    parts: Vec<Part<A>>,
    /// Set when the only argument meant several symbols.
    tie: Option<Miss>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Part<A> {
    Found(A),
    Missed(Miss),
}

impl<A: Answer> Several<A> {
    /// An argument that means nothing does not spoil the rest. If it is the only one, it is the
    /// error.
    pub fn of(
        cx: &Context<'_>,
        arguments: &[String],
        question: impl Fn(&Context<'_>, &str) -> Result<A>,
    ) -> Result<Self> {
        let ask = |argument: &str| match question(cx, argument) {
            Ok(answer) => Ok(Part::Found(answer)),
            Err(error) => error.downcast().map(Part::Missed),
        };
        let mut several = Self { parts: Vec::new(), tie: None };
        for (at, argument) in arguments.iter().enumerate() {
            if arguments[..at].contains(argument) {
                continue;
            }
            match ask(argument)? {
                Part::Missed(tie)
                    if tie.is_ambiguous() && tie.candidates.len() <= MOST_NAMESAKES =>
                {
                    for candidate in &tie.candidates {
                        several.parts.push(ask(&candidate.argument)?);
                    }
                    several.tie = Some(tie).filter(|_| arguments.len() == 1);
                }
                Part::Missed(miss) if arguments.len() == 1 => return Err(miss.into()),
                part => several.parts.push(part),
            }
        }
        Ok(several)
    }

    fn found(&self) -> impl Iterator<Item = &A> {
        self.parts.iter().filter_map(|part| match part {
            Part::Found(answer) => Some(answer),
            Part::Missed(_) => None,
        })
    }
}

impl<A: Answer> Part<A> {
    fn write(&self, page: &mut Page) {
        match self {
            Self::Found(answer) => answer.write_among_others(page),
            Self::Missed(miss) => miss.write(page),
        }
    }
}

impl<A: Serialize> Serialize for Several<A> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct List<'a, A> {
            #[serde(flatten)]
            tie: &'a Option<Miss>,
            answers: &'a [Part<A>],
        }
        match &self.parts[..] {
            [only] => only.serialize(serializer),
            answers => List { tie: &self.tie, answers }.serialize(serializer),
        }
    }
}

impl<A: Answer> Answer for Several<A> {
    fn write(&self, page: &mut Page) {
        if let [Part::Found(only)] = &self.parts[..] {
            return only.write(page);
        }
        if let Some(tie) = self.tie.as_ref().filter(|_| !self.is_for_pipe()) {
            page.keep(format_args!(
                "`{}` has {} meanings. Each in turn:",
                tie.argument,
                self.parts.len()
            ));
        }
        let whole: Vec<String> = self
            .parts
            .iter()
            .map(|part| Page::render(usize::MAX, |page| part.write(page)))
            .collect();
        if self.is_for_pipe() {
            let found = self.parts.iter().zip(&whole).filter(|it| matches!(it.0, Part::Found(_)));
            let lines = std::collections::BTreeSet::from_iter(found.flat_map(|it| it.1.lines()));
            return lines.into_iter().for_each(|line| page.line(line));
        }
        let sizes: Vec<usize> = whole.iter().map(String::len).collect();
        for ((part, size), room) in
            self.parts.iter().zip(&sizes).zip(fair_shares(&sizes, page.room()))
        {
            // One that fits as a whole is not held to the shares of its own parts.
            page.section(if room == *size { usize::MAX } else { room }, |page| part.write(page));
        }
    }

    fn usual_budget(&self) -> usize {
        let first = self.found().next().map_or(crate::render::USUAL_BUDGET, Answer::usual_budget);
        (first + BUDGET_PER_ANSWER * self.parts.len().saturating_sub(1)).min(LARGEST_BUDGET)
    }

    fn is_empty(&self) -> bool {
        self.found().all(Answer::is_empty)
    }

    fn is_negative(&self) -> bool {
        self.found().all(Answer::is_negative)
    }

    fn is_for_pipe(&self) -> bool {
        self.found().any(Answer::is_for_pipe)
    }

    fn warnings(&self) -> Vec<String> {
        let missed = self.parts.iter().filter_map(|part| match part {
            Part::Missed(miss) if self.is_for_pipe() => Some(miss.to_string()),
            _ => None,
        });
        missed.chain(self.found().flat_map(Answer::warnings)).collect()
    }
}
