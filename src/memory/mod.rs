//! What the user stores: notes, labels and the usage log.

pub mod traffic;
pub mod usage;
