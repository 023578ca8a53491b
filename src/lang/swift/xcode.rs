//! The targets of an Xcode project, and the files that each compiles.

use rustc_hash::{FxHashMap, FxHashSet};

use super::plist::Plist;
use crate::base::paths::{is_within, join};

pub const MANIFEST: &str = "project.pbxproj";

#[derive(Default)]
pub struct Target {
    files: FxHashSet<String>,
    /// The folders that it is kept in step with.
    folders: Vec<String>,
    /// The files in those that it leaves out.
    excluded: FxHashSet<String>,
}

impl Target {
    pub fn compiles(&self, path: &str) -> bool {
        self.files.contains(path)
            || self.folders.iter().any(|it| is_within(path, it)) && !self.excluded.contains(path)
    }
}

/// `root` is the folder that holds the `.xcodeproj`. `None` when the text is no project.
pub fn targets(root: &str, text: &str) -> Option<Vec<Target>> {
    let plist = Plist::parse(text)?;
    let objects = plist.get("objects")?;
    let project = objects.get(plist.text("rootObject")?)?;
    let paths = paths_below(project.text("mainGroup")?, root, objects);
    let mut targets: Vec<(&str, Target)> = Vec::new();
    for id in project.texts("targets") {
        let target = objects.get(id)?;
        let phases = target.texts("buildPhases").filter_map(|id| objects.get(id));
        let compiling = phases.filter(|phase| phase.text("isa") == Some("PBXSourcesBuildPhase"));
        let built = compiling.flat_map(|phase| phase.texts("files"));
        let files = built.filter_map(|id| paths.get(objects.get(id)?.text("fileRef")?));
        let folders = target.texts("fileSystemSynchronizedGroups").filter_map(|id| paths.get(id));
        let files = files.cloned().collect();
        let folders = folders.cloned().collect();
        targets.push((id, Target { files, folders, ..Target::default() }));
    }
    // An exception takes files from a target that has the folder, and gives them to any other.
    for (id, folder) in &paths {
        let listed = objects.get(id).into_iter().flat_map(|group| group.texts("exceptions"));
        for exception in listed.filter_map(|id| objects.get(id)) {
            let meant = targets.iter_mut().find(|it| Some(it.0) == exception.text("target"));
            let Some((_, target)) = meant else { continue };
            let files = exception.texts("membershipExceptions").filter_map(|it| join(folder, it));
            match target.folders.contains(folder) {
                true => target.excluded.extend(files),
                false => target.files.extend(files),
            }
        }
    }
    Some(targets.into_iter().map(|(_, target)| target).collect())
}

/// The path of each file and group, by its id. As a rule one starts from that of its group.
fn paths_below<'t>(top: &'t str, root: &str, objects: &Plist<'t>) -> FxHashMap<&'t str, String> {
    let mut paths = FxHashMap::default();
    let mut pending = vec![(top, root.to_owned())];
    while let Some((id, outer)) = pending.pop() {
        let Some(object) = objects.get(id).filter(|_| !paths.contains_key(id)) else { continue };
        let start = if object.text("sourceTree") == Some("SOURCE_ROOT") { root } else { &outer };
        let Some(path) = join(start, object.text("path").unwrap_or_default()) else { continue };
        pending.extend(object.texts("children").map(|child| (child, path.clone())));
        paths.insert(id, path);
    }
    paths
}
