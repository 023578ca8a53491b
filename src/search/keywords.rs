//! BM25 over the fields of each symbol: its name, its doc, its comments, its code, its owner and
//! its path.

use super::question::{Concept, Question};
use super::segments::SegmentStore;
use super::terms::{Term, Vocabulary};
use super::weights;
use super::word_index::{self, ArchivedDocument, ArchivedPosting, Places, WordIndex};
use crate::snapshot::{File, Graph, Symbol};
use crate::workspace::Workspace;

/// In terms.
const USUAL_PROSE_LENGTH: f32 = 30.0;
const USUAL_CODE_LENGTH: f32 = 80.0;

/// Each vector is indexed by symbol id.
pub struct Matches {
    pub scores: Vec<f32>,
    /// A bit for each concept of the question that the symbol holds.
    pub words: Vec<u64>,
    /// The words of the question that are nowhere, in any form.
    pub unknown_words: Vec<String>,
}

/// A symbol that holds a term.
struct Hit<'a> {
    file: File<'a>,
    symbol: usize,
    /// From 0 to 1.
    strength: f32,
    /// The share of its name that the term is.
    of_name: f32,
    /// Whether the term is more than a part of its surroundings.
    is_own: bool,
}

pub fn matches(workspace: &Workspace, graph: Graph<'_>, question: &Question) -> Matches {
    let store = word_index::open(workspace, graph);
    let total = graph.symbol_count();
    let (mut scores, mut words, mut of_name) =
        (vec![0.0; total], vec![0u64; total], vec![0.0; total]);
    let (mut best, mut touched) = (vec![(0.0, 0.0); total], Vec::new());
    let (mut file_scores, mut in_file) =
        (vec![0.0; graph.file_count()], vec![0.0; graph.file_count()]);
    let mut unknown_words = Vec::new();
    let single = question.concepts.iter().enumerate().map(|(at, concept)| (1 << at, concept));
    for (bit, concept) in single.chain(question.phrases.iter().map(|phrase| (0, phrase))) {
        let mut own_idf = None;
        for (term, confidence) in distinct(concept) {
            let hits = hits(&store, term);
            let idf = idf(hits.iter().filter(|hit| hit.is_own).count(), total);
            // A rare stand-in says no more than the word that was asked for.
            let worth = concept.weight * confidence * idf.min(*own_idf.get_or_insert(idf));
            for hit in hits {
                let Some(best) = best.get_mut(hit.symbol) else { continue };
                if best.0 == 0.0 {
                    touched.push((hit.symbol, hit.file));
                }
                *best = (
                    f32::max(best.0, worth * hit.strength),
                    f32::max(best.1, confidence * hit.of_name),
                );
                words[hit.symbol] |= if hit.is_own { bit } else { 0 };
            }
        }
        if touched.is_empty() {
            unknown_words.extend(concept.word.clone());
        }
        for &(symbol, file) in &touched {
            let (score, name) = std::mem::take(&mut best[symbol]);
            scores[symbol] += score;
            of_name[symbol] += if bit == 0 { 0.0 } else { name };
            in_file[file.id().index()] = f32::max(in_file[file.id().index()], score);
        }
        touched.drain(..).for_each(|(_, file)| {
            file_scores[file.id().index()] += std::mem::take(&mut in_file[file.id().index()])
        });
    }
    for file in graph.files().filter(|file| file_scores[file.id().index()] > 0.0) {
        // What the neighbours hold counts too, though less in a file that holds some of everything.
        let context = weights::REST_OF_FILE * file_scores[file.id().index()]
            / (1.0 + file.symbols().len() as f32 / 20.0).powf(0.1);
        for at in file.symbols().map(|symbol| symbol.id().index()).filter(|&at| at < total) {
            scores[at] = scores[at] * (1.0 + weights::WHOLE_NAME * f32::min(of_name[at], 1.0))
                + context.min(scores[at]);
        }
    }
    Matches { scores, words, unknown_words }
}

/// Each term once, the surest first.
fn distinct(concept: &Concept) -> impl Iterator<Item = (Term, f32)> {
    let terms = concept.terms.iter().enumerate();
    terms
        .filter(|&(at, (term, _))| concept.terms[..at].iter().all(|(other, _)| other != term))
        .map(|(_, &it)| it)
}

/// BM25's inverse document frequency.
pub fn idf(holders: usize, total: usize) -> f32 {
    (1.0 + (total.saturating_sub(holders) as f32 + 0.5) / (holders as f32 + 0.5)).ln()
}

fn hits<'a>(store: &SegmentStore<'a, WordIndex>, term: Term) -> Vec<Hit<'a>> {
    let mut hits = Vec::new();
    for (index, files) in store.segments() {
        hits.extend(index.postings(term).iter().filter_map(|posting| {
            let document = index.documents.get(posting.document.to_native() as usize)?;
            let file = (*files.get(document.file.to_native() as usize)?)?;
            let first = file.symbols().next().map(Symbol::id)?;
            let places = Places::from_bits_truncate(posting.places);
            let name_length = f32::from(document.name_length.to_native());
            Some(Hit {
                file,
                symbol: first.index() + document.symbol.to_native() as usize,
                strength: strength(posting, document),
                of_name: if places.contains(Places::NAME) {
                    1.0 / name_length.max(1.0)
                } else {
                    0.0
                },
                is_own: places.intersects(Places::NAME | Places::SUMMARY)
                    || posting.prose > 0
                    || posting.code > 0,
            })
        }));
    }
    hits
}

fn strength(posting: &ArchivedPosting, document: &ArchivedDocument) -> f32 {
    let places = Places::from_bits_truncate(posting.places);
    let worths = [
        (Places::NAME, weights::IN_NAME),
        (Places::SUMMARY, weights::IN_SUMMARY),
        (Places::OWNER, weights::IN_OWNER),
        (Places::FILE_NAME, weights::IN_FILE_NAME),
        (Places::FOLDER, weights::IN_FOLDER),
    ];
    let placed: f32 =
        worths.iter().filter(|(place, _)| places.contains(*place)).map(|(_, worth)| worth).sum();
    let counted = |count: u8, length: u16, (worth, usual): (f32, f32)| {
        worth * f32::from(count)
            / (1.0 - weights::BM25_B + weights::BM25_B * f32::from(length) / usual)
    };
    let frequency = placed
        + counted(
            posting.prose,
            document.prose_length.into(),
            (weights::IN_PROSE, USUAL_PROSE_LENGTH),
        )
        + counted(posting.code, document.code_length.into(), (weights::IN_CODE, USUAL_CODE_LENGTH));
    frequency / (frequency + weights::BM25_K1)
}

/// The share of the question that each text holds, with rare words counting for more.
pub fn of_texts(question: &Question, texts: &[String]) -> Vec<f32> {
    let mut vocabulary = Vocabulary::default();
    let bags: Vec<Vec<Term>> = texts.iter().map(|text| vocabulary.terms(text).collect()).collect();
    let (mut scores, mut whole) = (vec![0.0; texts.len()], f32::MIN_POSITIVE);
    for concept in &question.concepts {
        let confidence = |bag: &Vec<Term>| {
            distinct(concept).find(|(term, _)| bag.contains(term)).map_or(0.0, |it| it.1)
        };
        let held: Vec<f32> = bags.iter().map(confidence).collect();
        let holders = held.iter().filter(|&&confidence| confidence > 0.0).count();
        let worth = concept.weight * (1.0 + idf(holders.max(1), texts.len()));
        scores.iter_mut().zip(held).for_each(|(score, confidence)| *score += worth * confidence);
        whole += worth;
    }
    scores.into_iter().map(|score| score / whole).collect()
}
