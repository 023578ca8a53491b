//! What the code does not say: notes, labels, history, insights, rules and logs.

pub mod history;
pub mod insights;
pub mod labels;
pub mod logs;
pub mod notes;
pub mod remarks;
pub mod rules;
