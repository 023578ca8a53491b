//! `codegraph note`: notes that outlive a conversation.

use crate::graph::Context;
use crate::memory::note_view::Notes;
use crate::search::{self, Question};

/// The notes that hold some words, the best first. The very phrase counts for more than its words.
pub fn search(cx: &Context<'_>, text: &str) -> Notes {
    let all = Notes::those(cx, |_, _| true);
    let texts = all.texts();
    let mut scores = search::by_keywords(&Question::new(text), &texts);
    let wanted = text.trim().to_lowercase();
    for (score, text) in scores.iter_mut().zip(texts) {
        *score += f32::from(text.to_lowercase().contains(&wanted));
    }
    all.best(&scores, 0.0, usize::MAX)
}
