//! Derives the extractor version from the code that shapes a snapshot, so that nobody has to
//! remember to raise it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{fs, io};

const SHAPING: [&str; 9] = [
    // A new version of a parser or a grammar may give other facts.
    "Cargo.lock",
    "src/core/base",
    "src/lang",
    "src/link",
    "src/frameworks",
    "src/core/snapshot",
    "src/index",
    "src/search/terms.rs",
    "src/search/word_index.rs",
];

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    env!("CARGO_PKG_VERSION").hash(&mut hasher);
    // A build with other grammars indexes other files.
    let features = std::env::var("CARGO_CFG_FEATURE").unwrap_or_default();
    features
        .split(',')
        .filter(|it| !["default", "embeddings"].contains(it))
        .for_each(|it| it.hash(&mut hasher));
    // A packaged crate has the core as a dependency, whose checksum is in `Cargo.lock`.
    let has_core = Path::new("src/core").is_dir();
    for path in SHAPING.into_iter().filter(|path| has_core || !path.starts_with("src/core/")) {
        println!("cargo::rerun-if-changed={path}");
        absorb(Path::new(path), &mut hasher)?;
    }
    println!("cargo::rustc-env=EXTRACTOR_VERSION={}", hasher.finish() as u32);
    Ok(())
}

fn absorb(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_file() {
        fs::read(path)?.hash(hasher);
        return Ok(());
    }
    let mut children =
        fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    children.sort();
    children.iter().try_for_each(|child| absorb(child, hasher))
}
