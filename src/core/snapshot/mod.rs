//! The snapshot: its format and its mapped reader.
//!
//! A [`Snapshot`] owns the bytes, and a [`Graph`] is the view that answers questions. Its handles
//! ([`File`], [`Symbol`], [`Site`] and the rest) are cheap to copy and never panic, whatever the
//! bytes hold.

mod application;
mod directory;
mod file;
pub mod format;
mod graph;
mod head;
pub mod integrity;
mod layer;
mod reads;
mod route;
mod runs;
mod site;
mod storage;
mod symbol;
pub mod word_filter;

pub use application::Lead;
pub use directory::Directory;
pub use file::{File, FileId, Import};
pub use graph::{Graph, Input, Language, rows};
pub use layer::Layer;
pub use reads::Reads;
pub use route::Route;
pub use runs::Runs;
pub use site::Site;
pub use storage::{Checked, Preview, Snapshot, Unreadable};
pub use symbol::{Symbol, SymbolId};

/// A handle is the same as another when its id is, and they sort in the order of the snapshot.
macro_rules! identified_by_id {
    ($handle:ident) => {
        impl PartialEq for $handle<'_> {
            fn eq(&self, other: &Self) -> bool {
                self.id == other.id
            }
        }

        impl Eq for $handle<'_> {}

        impl PartialOrd for $handle<'_> {
            fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
                Some(self.cmp(other))
            }
        }

        impl Ord for $handle<'_> {
            fn cmp(&self, other: &Self) -> std::cmp::Ordering {
                self.id.cmp(&other.id)
            }
        }

        impl std::hash::Hash for $handle<'_> {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                self.id.hash(state);
            }
        }
    };
}
use identified_by_id;
