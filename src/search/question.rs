//! A question as the terms to look for. People and code seldom use the very same word for a thing.

use rustc_hash::FxHashMap;

use super::terms::{Term, Vocabulary, words};

/// A bit of a `u32` stands for each.
const MOST_CONCEPTS: usize = 32;
/// Each line is a group of words that programmers use for one another.
const THESAURUS: &str = include_str!("thesaurus.txt");
/// Words by which one asks about code, whatever the code does.
const ASKING: &str = "code work works happen happens decide decides end ends turn turned become \
                      becomes way thing make makes made sure lead leads reach reaches go goes \
                      come comes cope deal implemented implementation logic place different kind \
                      kinds use uses used call calls called one only other still already once out \
                      off explain show find";
const ASKING_WEIGHT: f32 = 0.25;
/// How surely these stand for a word.
const RELATIVE: f32 = 0.7;
const SYNONYM: f32 = 0.65;

pub struct Question {
    pub text: String,
    pub(super) concepts: Vec<Concept>,
}

/// One word of a question.
pub(super) struct Concept {
    pub word: String,
    pub weight: f32,
    /// The word itself first, and then what may stand for it, each with how surely it does.
    pub terms: Vec<(Term, f32)>,
}

impl Question {
    pub fn new(text: &str) -> Self {
        let mut vocabulary = Vocabulary::default();
        let synonyms = synonyms(&mut vocabulary);
        let all: Vec<String> = words(text).map(str::to_lowercase).collect();
        let mut concepts: Vec<Concept> = Vec::new();
        for (at, word) in all.iter().enumerate() {
            let Some(term) = vocabulary.term(word) else { continue };
            if concepts.len() == MOST_CONCEPTS
                || concepts.iter().any(|concept| concept.terms[0].0 == term)
            {
                continue;
            }
            let mut terms = vec![(term, 1.0)];
            // `file name` may be written `filename`.
            let pairs =
                [all.get(at.wrapping_sub(1)..=at), all.get(at..=at + 1)].into_iter().flatten();
            terms.extend(pairs.filter_map(|pair| Some((vocabulary.term(&pair.concat())?, 1.0))));
            terms.extend(relatives(word).filter_map(|it| Some((vocabulary.term(&it)?, RELATIVE))));
            terms.extend(
                synonyms.get(&term).into_iter().flatten().map(|&synonym| (synonym, SYNONYM)),
            );
            let is_asking = ASKING.split_whitespace().any(|asking| asking == word);
            concepts.push(Concept {
                word: word.clone(),
                weight: if is_asking { ASKING_WEIGHT } else { 1.0 },
                terms,
            });
        }
        Self { text: text.into(), concepts }
    }

    /// Whether it holds one of these words, which are in lower case.
    pub fn says(&self, any_of: &[&str]) -> bool {
        words(&self.text).any(|word| any_of.iter().any(|other| word.eq_ignore_ascii_case(other)))
    }
}

/// What a stemmer keeps apart: `handle` and `handler`, `compile` and `compiler`, `load` and
/// `reload`.
fn relatives(word: &str) -> impl Iterator<Item = String> {
    let base = ["ing", "ed", "ers", "er", "ors", "or", "es", "e", "s"]
        .iter()
        .find_map(|end| word.strip_suffix(end));
    let base = base.filter(|base| base.len() >= 4).unwrap_or(word);
    [String::new(), "e".into(), "er".into(), "or".into()]
        .into_iter()
        .map(move |end| format!("{base}{end}"))
}

fn synonyms(vocabulary: &mut Vocabulary) -> FxHashMap<Term, Vec<Term>> {
    let mut synonyms: FxHashMap<Term, Vec<Term>> = FxHashMap::default();
    for line in THESAURUS.lines() {
        let group: Vec<Term> = vocabulary.terms(line).collect();
        group.iter().for_each(|&term| synonyms.entry(term).or_default().extend(&group));
    }
    synonyms
}
