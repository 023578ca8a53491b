//! What a project file says: where a package starts, and which namespaces all its files import.

use crate::base::paths::{folders_above, parent};
use crate::lang::facts::ImportFacts;
use crate::lang::layout::*;

pub fn is_manifest(name: &str) -> bool {
    name.ends_with(".csproj") || name == SHARED_SETTINGS
}

/// It applies to every project below it.
const SHARED_SETTINGS: &str = "Directory.Build.props";

/// The folder of each project, with the namespaces of its `<Using Include="…">` items.
struct Projects(Vec<(String, Vec<String>)>);

pub fn project(manifests: &dyn Manifests) -> Box<dyn Project> {
    let shared: Vec<(&str, String)> = manifests.named(SHARED_SETTINGS).collect();
    let read = |path: &&str| {
        let own = manifests.read(path).unwrap_or_default();
        let above = shared.iter().filter(|it| folders_above(path).any(|folder| folder == it.0));
        let texts = above.map(|it| &it.1).chain([&own]);
        (parent(path).to_owned(), texts.flat_map(|text| usings(text)).collect())
    };
    Box::new(Projects(
        manifests.paths().iter().filter(|path| path.ends_with(".csproj")).map(read).collect(),
    ))
}

fn usings(text: &str) -> impl Iterator<Item = String> {
    let items = text.split("<Using ").skip(1).filter_map(|rest| rest.split('>').next());
    let plain = items.filter(|item| !item.contains("Alias=") && !item.contains("Static="));
    plain.filter_map(|item| Some(item.split_once("Include=\"")?.1.split('"').next()?.to_owned()))
}

impl Projects {
    fn of(&self, path: &str) -> Option<&(String, Vec<String>)> {
        folders_above(path).find_map(|folder| self.0.iter().find(|project| project.0 == folder))
    }
}

impl Project for Projects {
    fn resolve(&self, _: &FileFinder<'_>, _: &str, _: &ImportFacts) -> ImportTarget {
        ImportTarget::Outside
    }

    fn package_of(&self, path: &str) -> &str {
        self.of(path).map_or("", |project| &project.0)
    }

    fn implicit_namespaces(&self, path: &str) -> &[String] {
        self.of(path).map_or(&[], |project| &project.1)
    }
}
