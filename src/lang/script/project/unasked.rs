//! What a build tool imports into a file without being asked: Nuxt's composables, utilities and
//! components, and the components that a committed `components.d.ts` registers.

use crate::base::paths::{folders_above, is_within, join, parent, stem};
use crate::lang::layout::{FileFinder, Manifests};
use crate::lang::script::component::pascal_case;

/// The name of the file that unplugin-vue-components writes.
pub const REGISTRY: &str = "components.d.ts";
/// Where Nuxt's sources lie below its config, in its various versions.
const SOURCE_FOLDERS: [&str; 3] = ["", "app", "src"];
const SHARED_FOLDERS: [&str; 2] = ["shared/utils", "shared/types"];

#[derive(Default)]
pub struct Unasked {
    /// The folders that hold a Nuxt config.
    nuxt: Vec<String>,
    registered: Vec<Registered>,
}

struct Registered {
    /// The package that the registry serves.
    folder: String,
    tag: String,
    path: String,
}

impl Unasked {
    pub fn read(manifests: &dyn Manifests) -> Self {
        let is_nuxt =
            |path: &&&str| stem(path).starts_with("nuxt") && path.contains("nuxt.config.");
        let nuxt = manifests.paths().iter().filter(is_nuxt).map(|it| parent(it).into()).collect();
        let mut registered = Vec::new();
        for (folder, text) in manifests.named(REGISTRY) {
            let is_package = |folder: &&str| {
                join(folder, "package.json").is_some_and(|it| manifests.paths().contains(&&*it))
            };
            let own = format!("{folder}/{REGISTRY}");
            let package = folders_above(&own).find(is_package).unwrap_or_default();
            let entry = |line: &str| {
                let (tag, rest) = line.trim().split_once(": typeof import(")?;
                let path = rest.split(['\'', '"']).nth(1).filter(|it| it.starts_with('.'))?;
                Some(Registered {
                    folder: package.into(),
                    tag: tag.into(),
                    path: join(folder, path)?,
                })
            };
            registered.extend(text.lines().filter_map(entry));
        }
        Self { nuxt, registered }
    }

    /// The files that may export a name, each with what it would be called there.
    pub fn providers<'n>(
        &self,
        finder: &FileFinder<'_>,
        importer: &str,
        name: &'n str,
    ) -> Vec<(u32, &'n str)> {
        let covers = |folder: &str| folder.is_empty() || is_within(importer, folder);
        let registered = self.registered.iter().filter(|it| it.tag == name && covers(&it.folder));
        let mut all: Vec<_> =
            registered.filter_map(|it| Some((finder.file(&it.path)?, "default"))).collect();
        let Some(root) = self.nuxt.iter().filter(|it| covers(it)).max_by_key(|it| it.len()) else {
            return all;
        };
        let below = |source: &str, folder: &str| join(&join(root, source)?, folder);
        let is_server = below("", "server").is_some_and(|it| is_within(importer, &it));
        let mut folders: Vec<_> = SHARED_FOLDERS.iter().map(|it| below("", it)).collect();
        folders.push(below("", "server/utils").filter(|_| is_server));
        for source in SOURCE_FOLDERS.iter().filter(|_| !is_server) {
            folders.extend(["composables", "utils", "stores"].map(|it| below(source, it)));
            let components =
                below(source, "components").filter(|_| name.starts_with(char::is_uppercase));
            if let Some(folder) = components {
                let is_named = |it: &(u32, &str)| is_component(name, &it.1[folder.len() + 1..]);
                all.extend(
                    finder.files_below(&folder).filter(is_named).map(|it| (it.0, "default")),
                );
            }
        }
        for folder in folders.iter().flatten() {
            for (file, path) in finder.files_in(folder) {
                all.push((file, name));
                all.extend((stem(path) == name).then_some((file, "default")));
            }
        }
        all
    }
}

/// `base/Button.vue` is `BaseButton`, and so is `base/BaseButton.vue`. `Lazy` may stand in front.
fn is_component(tag: &str, path: &str) -> bool {
    if !path.ends_with(".vue") {
        return false;
    }
    let folders: Vec<String> = parent(path).split_terminator('/').map(pascal_case).collect();
    let own = Some(pascal_case(stem(path))).filter(|it| it != "Index").unwrap_or_default();
    let repeated = (0..folders.len()).find(|&at| own.starts_with(&folders[at..].concat()));
    let name = folders[..repeated.unwrap_or(folders.len())].concat() + &own;
    tag == name || tag.strip_prefix("Lazy") == Some(&name)
}
