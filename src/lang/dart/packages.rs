//! Where an import leads: <https://dart.dev/tools/pub/package-layout>.

use crate::base::model::EntryRole;
use crate::base::paths::{join, parent, shared_folders};
use crate::lang::facts::ImportFacts;
use crate::lang::layout::*;

pub const MANIFEST: &str = "pubspec.yaml";

/// The folder and the text of each manifest.
struct Packages(Vec<(String, String)>);

pub fn project(manifests: &dyn Manifests) -> Box<dyn Project> {
    let owned = |(folder, text): (&str, String)| (folder.to_owned(), text);
    Box::new(Packages(manifests.named(MANIFEST).map(owned).collect()))
}

/// The value of a top-level key, where it is written on the key's own line.
fn scalar<'a>(manifest: &'a str, key: &str) -> &'a str {
    let value = manifest.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(':'));
    let value = value.and_then(|it| it.split(" #").next()).unwrap_or_default().trim();
    if value.starts_with(['>', '|']) { "" } else { value.trim_matches(['"', '\'']) }
}

impl Project for Packages {
    fn resolve(
        &self,
        finder: &FileFinder<'_>,
        importer: &str,
        import: &ImportFacts,
    ) -> ImportTarget {
        let path = match import.specifier.split_once(':') {
            None => join(parent(importer), &import.specifier),
            Some(("package", rest)) => {
                let (name, file) = rest.split_once('/').unwrap_or((rest, ""));
                let named = self.0.iter().filter(|package| scalar(&package.1, "name") == name);
                let nearest =
                    named.max_by_key(|it| shared_folders(&format!("{}/", it.0), importer));
                let Some((folder, _)) = nearest else { return ImportTarget::Outside };
                join(folder, &format!("lib/{file}"))
            }
            Some(_) => return ImportTarget::Outside,
        };
        path.and_then(|path| finder.file(&path)).map_or(ImportTarget::Missing, ImportTarget::File)
    }

    fn packages(&self, finder: &FileFinder<'_>) -> Vec<PackageFacts> {
        let facts = |(folder, manifest): &(String, String)| {
            let [name, version, description] =
                ["name", "version", "description"].map(|key| scalar(manifest, key).to_owned());
            let library = join(folder, &format!("lib/{name}.dart")).and_then(|it| finder.file(&it));
            let entries =
                Vec::from_iter(library.map(|file| (file, EntryRole::Library, name.clone())));
            PackageFacts { folder: folder.clone(), name, version, description, entries }
        };
        self.0.iter().map(facts).collect()
    }
}
