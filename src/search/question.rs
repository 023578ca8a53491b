//! A question as the terms to look for. People and code seldom use the very same word for a thing.

use rustc_hash::FxHashMap;

use super::terms::{Term, Vocabulary, phrase, words};
use super::weights;
use crate::base::mentions::{Form, mentions};

/// A bit of a `u64` stands for each.
const MOST_CONCEPTS: usize = 64;
/// Words by which one asks about code or asks for a change, whatever the code does.
const ASKING: &str = "code work works happen happens decide decides end ends turn turned become becomes way thing \
     make makes made sure lead leads reach reaches go goes come comes implemented implementation \
     logic place different kind kinds use uses used call calls called one only other still \
     already once out off explain show find fix fixes fixed bug issue feat feature add adds added \
     support improve allow instead now previously correctly properly ensure avoid change commit";
/// Each line is a group of words that programmers use for one another.
const THESAURUS: &str = include_str!("thesaurus.txt");

pub struct Question {
    pub text: String,
    pub(super) concepts: Vec<Concept>,
    /// Each pair of words that follow each other.
    pub(super) phrases: Vec<Concept>,
}

/// One word of a question.
pub(super) struct Concept {
    /// As written, if it is worth telling the caller that nothing holds it.
    pub word: Option<String>,
    pub weight: f32,
    /// The word itself first, and then what may stand for it, each with how surely it does.
    pub terms: Vec<(Term, f32)>,
}

impl Question {
    pub fn new(text: &str) -> Self {
        let mut vocabulary = Vocabulary::default();
        let synonyms = synonyms(&mut vocabulary);
        let all: Vec<String> = words(text).map(str::to_lowercase).collect();
        let in_code: Vec<Term> = mentions(text)
            .iter()
            .filter(|mention| mention.form == Form::Code)
            .flat_map(|mention| words(mention.text))
            .filter_map(|word| vocabulary.term(word))
            .collect();
        let mut concepts: Vec<Concept> = Vec::new();
        let mut sequence: Vec<(Term, f32)> = Vec::new();
        for (at, word) in all.iter().enumerate() {
            let Some(term) = vocabulary.term(word) else { continue };
            let is_code = in_code.contains(&term);
            let is_asking = !is_code && ASKING.split_whitespace().any(|asking| asking == word);
            let role = match (is_code, is_asking) {
                (true, _) => weights::CODE_WORD,
                (_, true) => weights::ASKING_WORD,
                _ => 1.0,
            };
            // A report or a task says first what it is about, and then goes into detail.
            let weight = role / (1.0 + weights::LATER_WORD * sequence.len() as f32);
            sequence.push((term, weight));
            if let Some(known) = concepts.iter_mut().find(|concept| concept.terms[0].0 == term) {
                known.weight += weights::REPEATED_WORD * weight;
            } else if concepts.len() < MOST_CONCEPTS {
                let mut terms = vec![(term, 1.0)];
                // `file name` may be written `filename`.
                let pairs =
                    [all.get(at.wrapping_sub(1)..=at), all.get(at..=at + 1)].into_iter().flatten();
                terms
                    .extend(pairs.filter_map(|pair| Some((vocabulary.term(&pair.concat())?, 1.0))));
                terms.extend(
                    relatives(word)
                        .filter_map(|it| Some((vocabulary.term(&it)?, weights::RELATIVE))),
                );
                terms.extend(
                    synonyms.get(&term).into_iter().flatten().map(|&it| (it, weights::SYNONYM)),
                );
                concepts.push(Concept { word: (!is_asking).then(|| word.clone()), weight, terms });
            }
        }
        let mut phrases: Vec<Concept> = Vec::new();
        for pair in sequence.windows(2).take(MOST_CONCEPTS) {
            let terms = vec![(phrase(pair[0].0, pair[1].0), 1.0)];
            if phrases.iter().all(|known| known.terms != terms) {
                phrases.push(Concept {
                    word: None,
                    weight: weights::PHRASE * pair[0].1.min(pair[1].1),
                    terms,
                });
            }
        }
        Self { text: text.into(), concepts, phrases }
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
