//! Barrels: files that pass on the names of others, as an `index.ts` or an `__init__.py` does.

use super::edges::closure;
use crate::base::model::ImportFlags;
use crate::snapshot::{File, Import};

/// The imports of a file, and of every file that re-exports it, however far away.
pub fn imports_reaching(file: File<'_>) -> impl Iterator<Item = Import<'_>> {
    let barrels = closure(file, |file| {
        let reexports = file.importers().filter(|it| it.flags.contains(ImportFlags::REEXPORT));
        reexports.map(|import| import.from)
    });
    [file].into_iter().chain(barrels).flat_map(File::importers)
}
