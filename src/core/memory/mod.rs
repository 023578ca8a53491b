//! What the user stores: notes, labels and the usage log.

pub mod anchor;
mod journal;
pub mod labels;
pub mod note_view;
pub mod notes;
pub mod target;
pub mod traffic;
pub mod usage;
