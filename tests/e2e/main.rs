//! The real binaries, each test in a scratch home with a cleared environment. One test program, so
//! that it links once.

mod agents;
mod client;
mod faults;
mod history;
mod hooks;
mod install;
mod mcp;
#[cfg(feature = "embeddings")]
mod meaning;
mod memory;
mod one_call;
mod pages;
mod proxy;
mod queries;
mod review;
mod safety;
mod sandbox;
mod upkeep;
mod workspace;
