//! What every layer shares: kinds and ranges, paths, text, state folders and starting programs.

pub mod blocks;
pub mod bytes;
pub mod mentions;
pub mod model;
pub mod order;
pub mod paths;
pub mod programs;
pub mod secrets;
pub mod state;
pub mod text;
pub mod threads;
