//! The root, its config, the rules that hide files, the file list, git facts, and where state lives.

pub mod text;
