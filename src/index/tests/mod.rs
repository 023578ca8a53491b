mod assignments;
mod edits;

use std::collections::BTreeMap;
use std::fs;

use fastrand::Rng;

use crate::base::state;
use crate::snapshot::Snapshot;
use crate::testing::{Repo, described, fixture_files, language_fixture, parsed_languages};

type Files = BTreeMap<String, String>;

fn files_of(language: &str) -> Files {
    fixture_files(&language_fixture(language))
        .map(|(path, text)| (path.into(), text.into()))
        .collect()
}

/// The files that hold the snapshot, the largest first.
fn layers(repo: &Repo) -> Vec<std::path::PathBuf> {
    let files = fs::read_dir(repo.workspace.cache_dir()).unwrap().map(|it| it.unwrap().path());
    let mut layers = Vec::from_iter(files.filter(|it| it.to_string_lossy().contains("layer-")));
    layers.sort_by_key(|path| std::cmp::Reverse(fs::metadata(path).unwrap().len()));
    layers
}

fn repo_of(files: &Files) -> Repo {
    Repo::new(&files.iter().map(|(path, text)| format!("//- {path}\n{text}")).collect::<String>())
}

#[test]
fn a_manifest_in_conflict_is_read_as_ours_and_a_broken_one_is_owned_up_to() {
    let mut repo = Repo::new("//- a.ts\nimport '@/b';\n//- lib/b.ts\n");
    let paths =
        |folder| format!(r#""compilerOptions": {{ "paths": {{ "@/*": ["./{folder}/*"] }} }}"#);
    let ours = paths("lib");
    let theirs = paths("src");
    repo.write(
        "tsconfig.json",
        format!("{{\n<<<<<<< HEAD\n{ours}\n=======\n{theirs}\n>>>>>>> topic\n}}\n"),
    );
    repo.refresh();
    let import = repo.graph().file_at("a.ts").unwrap().imports().next().unwrap();
    assert_eq!(import.to.map(|file| file.path()), Some("lib/b.ts"));
    assert_eq!(repo.graph().skipped().len(), 0);

    repo.write("tsconfig.json", format!("{{ {ours}"));
    repo.refresh();
    assert_eq!(Vec::from_iter(repo.graph().skipped().map(|(path, _)| path)), ["tsconfig.json"]);
}

#[test]
fn only_changed_content_is_parsed() {
    let mut repo = Repo::new(
        "//- a.ts\nexport function one() {}\n//- b.ts\nimport { one } from './a';\none();\n",
    );
    assert_eq!(repo.refresh(), 0);
    // The same size, within the same tick of the clock.
    repo.write("a.ts", "export function two() {}\n");
    assert_eq!(repo.refresh(), 1);
    assert_eq!(repo.graph().symbol_names().collect::<Vec<_>>(), ["two"]);
    repo.write("a.ts", "export function one() {}\n");
    fs::rename(repo.workspace.root.join("b.ts"), repo.workspace.root.join("c.ts")).unwrap();
    assert_eq!(repo.refresh(), 0);
    assert_eq!(repo.graph().symbols_named("one").next().unwrap().incoming_count(), 2);
}

#[test]
fn files_give_the_same_graph_however_they_are_saved() {
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
    };
    type Encoder<'a> = &'a dyn Fn(&str) -> Vec<u8>;
    let ways: [(&str, Encoder<'_>); 4] = [
        ("a BOM", &|text| format!("\u{feff}{text}").into()),
        ("CRLF", &|text| text.replace('\n', "\r\n").into()),
        ("UTF-16LE", &|text| utf16(text, u16::to_le_bytes)),
        ("UTF-16BE", &|text| utf16(text, u16::to_be_bytes)),
    ];
    for language in parsed_languages() {
        let files = files_of(language.name);
        let mut repo = repo_of(&files);
        let clean = described(repo.graph());
        for (way, save) in ways {
            for (path, text) in files.iter() {
                repo.write(path, save(text));
            }
            repo.refresh();
            assert_eq!(described(repo.graph()), clean, "{} with {way}", language.name);
        }
    }
}

#[test]
fn latin_1_and_names_in_any_script_are_read() {
    let mut repo = Repo::new("//- 店/main file.ts\nimport { café } from '../menü';\ncafé();\n");
    repo.write("menü.ts", b"export function caf\xe9() {}\n");
    repo.refresh();
    assert_eq!(repo.graph().symbols_named("café").next().unwrap().incoming_count(), 2);
}

#[test]
fn a_snapshot_is_published_while_a_reader_has_the_old_one_mapped() {
    let repo = Repo::new("//- a.ts\nexport function one() {}\n");
    let old = Snapshot::of(&repo.workspace).unwrap();
    repo.write("a.ts", "export function other() {}\n");
    let options = crate::index::Options { force: true, ..Default::default() };
    assert_eq!(crate::index::refresh(&repo.workspace, options).unwrap().caveat, None);
    let new = Snapshot::of(&repo.workspace).unwrap();
    let names = [&old, &new].map(|it| Vec::from_iter(it.graph().unwrap().symbol_names()));
    assert_eq!(names, [["one"], ["other"]]);
}

#[test]
fn a_damaged_snapshot_never_crashes_a_reader_and_is_rebuilt() {
    let mut repo = repo_of(&files_of("cpp"));
    let head = repo.workspace.snapshot_path();
    // With an overlay, so that the maps between the layers are damaged too.
    repo.write("a.ts", "export function added() {}\n");
    repo.refresh();
    let layers = layers(&repo).into_iter().map(|path| (fs::read(&path).unwrap(), path));
    let layers: Vec<_> = layers.collect();
    assert_eq!(layers.len(), 2);
    let clean = described(repo.graph());
    // `repo` has them mapped, and Windows lets such a file be moved but not replaced.
    for (whole, path) in &layers {
        fs::rename(path, path.with_extension("mapped")).unwrap();
        fs::write(path, whole).unwrap();
    }

    let mut random = Rng::with_seed(7);
    let mut were_read = 0;
    for round in 0..600 {
        let (whole, path) = &layers[round % 3 % 2];
        let mut bytes = whole.clone();
        for _ in 0..random.usize(1..12) {
            bytes[random.usize(64..whole.len())] ^= 1 << random.u8(..8);
        }
        match round % 20 {
            0 => bytes.truncate(random.usize(..whole.len())),
            1 => random.fill(&mut bytes[64..]),
            _ => {}
        }
        let replace = |bytes: &[u8]| state::replace_private(path, bytes).unwrap();
        replace(&bytes);
        if let Ok(snapshot) = Snapshot::open(&head, crate::index::EXTRACTOR_VERSION)
            && let Ok(graph) = snapshot.graph()
        {
            were_read += usize::from(described(graph) != clean);
        }
        if round < 599 {
            replace(whole);
        }
    }
    assert!(were_read > 100, "only {were_read} damaged snapshots got as far as a reader");
    let options = crate::index::Options { verify: true, ..Default::default() };
    crate::index::refresh(&repo.workspace, options).unwrap();
    repo.refresh();
    assert_eq!(described(repo.graph()), clean);
}

#[test]
fn damaged_cached_facts_are_parsed_again() {
    let mut repo = repo_of(&files_of("typescript"));
    let facts = repo.workspace.cache_dir().join("facts");
    let clean = described(repo.graph());
    let mut bytes = fs::read(&facts).unwrap();
    for byte in bytes.iter_mut().skip(50).step_by(97) {
        *byte ^= 4;
    }
    fs::write(&facts, bytes).unwrap();
    fs::remove_file(repo.workspace.snapshot_path()).unwrap();
    assert!(repo.refresh() > 0);
    assert_eq!(described(repo.graph()), clean);
}

#[test]
fn a_record_that_a_killed_writer_left_half_written_hides_no_later_one() {
    let mut repo = Repo::new("//- a.ts\nexport function one() {}\n");
    let facts = repo.workspace.cache_dir().join("facts");
    let whole = fs::read(&facts).unwrap();
    fs::write(&facts, [&whole[..], &whole[8..whole.len() - 9]].concat()).unwrap();
    for (name, parsed) in [("two", 1), ("three", 1), ("two", 0), ("one", 0)] {
        repo.write("a.ts", format!("export function {name}() {{}}\n"));
        assert_eq!(repo.refresh(), parsed, "{name}");
    }
}
