//! What the user stores: notes, labels and the usage log.
