//! The ways in. They translate, and hold no logic of their own.

pub mod cli;
pub mod mcp;
pub mod proxy;
