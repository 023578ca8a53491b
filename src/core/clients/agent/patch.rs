//! The patches of `apply_patch`, which Codex defined and other clients give to the same models.

/// The files that a patch changes, makes or deletes. The lines of a hunk start with a mark, so
/// none of them can pass for a header.
pub fn files_of(patch: &str) -> Vec<String> {
    let mut paths: Vec<String> = Vec::new();
    for header in patch.lines().filter_map(|line| line.strip_prefix("*** ")) {
        if let Some(("Update File" | "Add File" | "Delete File" | "Move to", path)) =
            header.split_once(": ")
            && !paths.iter().any(|known| known == path.trim())
        {
            paths.push(path.trim().into());
        }
    }
    paths
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_file_is_named_once() {
        let patch = "*** Begin Patch\r\n*** Update File: a b.ts\r\n*** Move to: c.ts\n@@\n\
                     +*** Add File: quoted.ts\n*** Delete File: d.ts\n*** Add File: e.ts\n+x\n\
                     *** Update File: e.ts\n*** End Patch\n";
        assert_eq!(files_of(patch), ["a b.ts", "c.ts", "d.ts", "e.ts"]);
    }
}
