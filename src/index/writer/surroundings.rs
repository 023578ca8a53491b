//! Writes all that belongs to no source file.

use super::append_text;
use crate::lang::layout::PackageFacts;
use crate::lang::{LANGUAGES, prose};
use crate::snapshot::Input;
use crate::snapshot::format::*;

/// Lists are sorted by path.
#[derive(Default)]
pub struct Surroundings<'a> {
    pub root: &'a str,
    pub swept_at: u64,
    pub deny_fingerprint: u64,
    pub sweep_fingerprint: u64,
    pub facts_length: u64,
    pub packages: Vec<PackageFacts>,
    /// A folder and the first sentence of its README.
    pub folders: Vec<(&'a str, String)>,
    pub inputs: Vec<Input<'a>>,
    pub skipped: Vec<(&'a str, &'a str)>,
    pub unindexed: Vec<(&'a str, u32)>,
}

impl Surroundings<'_> {
    pub(super) fn write(&self, columns: &mut Columns) {
        let pool = &mut columns.pool;
        let mut text = |text: &str| append_text(pool, text);
        (columns.swept_at, columns.facts_length) = (self.swept_at, self.facts_length);
        columns.deny_fingerprint = self.deny_fingerprint;
        columns.sweep_fingerprint = self.sweep_fingerprint;
        columns.root = text(self.root);
        for language in LANGUAGES.iter() {
            let row = LanguageRow {
                name: text(language.name),
                family: text(language.family.name),
                definition_keywords: text(language.definition_keywords),
                api_is_what_entries_export: language.family.api_is_what_entries_export.into(),
                imports_run: language.family.imports_run.into(),
                is_outlined: language.family.is_outlined.into(),
            };
            columns.languages.push(row);
        }
        for (package, id) in self.packages.iter().zip(0..) {
            let description = prose::first_sentence(&package.description);
            let [folder, name, version, description] =
                [&package.folder, &package.name, &package.version, &description].map(|it| text(it));
            columns.packages.push(PackageRow { folder, name, version, description });
            for (file, role, label) in &package.entries {
                let label = text(label);
                columns.entries.push(EntryRow {
                    file: *file,
                    package: id,
                    role: *role as u32,
                    label,
                });
            }
        }
        columns.folders = self
            .folders
            .iter()
            .map(|it| FolderRow { path: text(it.0), doc: text(&it.1) })
            .collect();
        columns.skipped = self
            .skipped
            .iter()
            .map(|it| SkippedRow { path: text(it.0), reason: text(it.1) })
            .collect();
        columns.unindexed = self
            .unindexed
            .iter()
            .map(|it| ExtensionRow { extension: text(it.0), count: it.1 })
            .collect();
        for input in &self.inputs {
            let path = text(input.path);
            let reason = text(input.reason);
            columns.inputs.push(InputRow {
                stamp: input.stamp.into(),
                hash: input.hash,
                path,
                reason,
            });
        }
    }
}
