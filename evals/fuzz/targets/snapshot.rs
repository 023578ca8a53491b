//! A damaged snapshot. Hooks do not verify its checksum, so whatever passes the check of its
//! structure must be safe to walk.
#![no_main]

use std::hint::black_box;
use std::sync::LazyLock;

use codegraph_core::graph::edges;
use codegraph_core::snapshot::{Graph, Site, Snapshot};
use tempfile::TempDir;

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());
/// That of the binary which wrote the seed.
static EXTRACTOR: LazyLock<u32> = LazyLock::new(|| {
    let version = std::env::var("FUZZ_EXTRACTOR").expect("start this through evals/fuzz/run.sh");
    u32::from_str_radix(&version, 16).unwrap()
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // The input is a layer. Its head repeats its versions, and names it by its checksum.
    let Some(header) = bytes.first_chunk::<40>() else { return };
    let name = String::from_iter(header[32..].iter().map(|byte| format!("{byte:02x}")));
    let (head, layer) = (FOLDER.path().join("head"), FOLDER.path().join(format!("layer-{name}")));
    std::fs::write(&head, [&header[..16], &header[32..]].concat()).unwrap();
    std::fs::write(&layer, bytes).unwrap();
    if let Ok(snapshot) = Snapshot::open(&head, *EXTRACTOR)
        && let Ok(graph) = snapshot.graph()
    {
        walk(graph);
    }
    std::fs::remove_file(layer).unwrap();
});

fn walk(graph: Graph<'_>) {
    black_box((graph.packages().count(), graph.entries().count(), graph.public_api()));
    for file in graph.files() {
        black_box((graph.file_at(file.path()), file.language(), file.doc(), file.symbol_at(2)));
        black_box((file.imports().count(), file.importers().count(), file.exports().count()));
        black_box((file.routes().count(), file.requests().count(), file.symbols().count()));
        file.sites().for_each(look_at);
    }
    for symbol in graph.symbols() {
        black_box((symbol.qualified_name(), symbol.signature(), symbol.doc(), symbol.file()));
        black_box((symbol.lines().count(), symbol.members().count(), symbol.namesakes().count()));
        black_box((edges::calls_to(symbol), graph.unresolved_named(symbol.name()).count()));
        symbol.incoming().chain(symbol.outgoing()).for_each(look_at);
    }
}

fn look_at(site: Site<'_>) {
    black_box((site.file(), site.line(), site.kind(), site.name(), site.doubt()));
    black_box((site.from(), site.to(), site.guess()));
}
