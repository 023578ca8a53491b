//! Small repositories for unit tests.

use std::fs;

use tempfile::TempDir;

use crate::index::{Options, refresh};
use crate::snapshot::{Graph, Snapshot};
use crate::workspace::Workspace;

/// An indexed folder whose state lies beside it, far from the real home.
pub struct Repo {
    pub workspace: Workspace,
    snapshot: Snapshot,
    _removed_on_drop: TempDir,
}

impl Repo {
    /// Each file opens with a line such as `//- src/a.ts`.
    pub fn new(files: &str) -> Self {
        let scratch = tempfile::Builder::new().prefix("codegraph-test-").tempdir().unwrap();
        let folder = dunce::canonicalize(scratch.path()).unwrap();
        let root = folder.join("repo");
        fs::create_dir(&root).unwrap();
        let mut workspace = Workspace::at(root.clone(), root).unwrap();
        workspace.state_home = Some(folder.join("state"));
        for file in files.split("//- ").skip(1) {
            let (path, content) = file.split_once('\n').unwrap();
            write(&workspace, path, content);
        }
        let snapshot = refresh(&workspace, Options::default()).unwrap().snapshot;
        Self { workspace, snapshot, _removed_on_drop: scratch }
    }

    pub fn graph(&self) -> Graph<'_> {
        self.snapshot.graph().unwrap()
    }

    /// Leaves the graph stale until [`Self::refresh`].
    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        write(&self.workspace, path, content);
    }

    /// Gives the number of files that were parsed.
    pub fn refresh(&mut self) -> usize {
        let refreshed = refresh(&self.workspace, Options::default()).unwrap();
        assert_eq!(refreshed.caveat, None);
        self.snapshot = refreshed.snapshot;
        refreshed.parsed
    }
}

fn write(workspace: &Workspace, path: &str, content: impl AsRef<[u8]>) {
    let path = workspace.root.join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}
