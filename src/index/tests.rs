use std::collections::BTreeMap;
use std::fs;

use fastrand::Rng;

use crate::snapshot::Snapshot;
use crate::testing::{Repo, described, fixture_files, language_fixture, parsed_languages};

type Files = BTreeMap<String, String>;

fn files_of(language: &str) -> Files {
    fixture_files(&language_fixture(language))
        .map(|(path, text)| (path.into(), text.into()))
        .collect()
}

fn repo_of(files: &Files) -> Repo {
    Repo::new(&files.iter().map(|(path, text)| format!("//- {path}\n{text}")).collect::<String>())
}

#[test]
fn a_refresh_after_any_edits_equals_a_cold_build() {
    for (language, seed) in parsed_languages().zip(0..) {
        let original = files_of(language.name);
        let mut random = Rng::with_seed(seed);
        let mut files = original.clone();
        let mut repo = repo_of(&original);
        for round in 0..12 {
            let before = files.clone();
            for _ in 0..random.usize(1..3) {
                edit(&mut files, &original, &mut random);
            }
            for gone in before.keys().filter(|path| !files.contains_key(*path)) {
                fs::remove_file(repo.workspace.root.join(gone)).unwrap();
            }
            for (path, text) in files.iter().filter(|it| before.get(it.0) != Some(it.1)) {
                repo.write(path, text);
            }
            repo.refresh();
            let cold = repo_of(&files);
            assert_eq!(
                described(repo.graph()),
                described(cold.graph()),
                "{}, round {round}",
                language.name
            );
        }
    }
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

/// Manifests are files like any other here, so they come, go and change too.
fn edit(files: &mut Files, original: &Files, random: &mut Rng) {
    let (path, text) = random.choice(original).unwrap();
    let (other, _) = random.choice(original).unwrap();
    let beside_other =
        format!("{}{}", other.trim_end_matches(|c| c != '/'), path.rsplit('/').next().unwrap());
    let words: Vec<&str> =
        text.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() > 2).collect();
    match random.u8(..7) {
        0 => _ = files.remove(path),
        1 => {
            files.remove(path);
            files.insert(beside_other, text.clone());
        }
        2 => _ = files.insert(format!("copy/{path}"), text.clone()),
        3 => {
            let dropped = random.usize(..text.lines().count());
            let kept = text.split_inclusive('\n').enumerate().filter(|line| line.0 != dropped);
            files.insert(path.clone(), kept.map(|line| line.1).collect());
        }
        4 => _ = files.insert(path.clone(), text.replace(random.choice(words).unwrap(), "renamed")),
        5 => _ = files.insert(path.clone(), format!("\n\n{text}")),
        _ => files.clone_from(original),
    }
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
fn a_damaged_snapshot_never_crashes_a_reader_and_is_rebuilt() {
    let mut repo = repo_of(&files_of("typescript"));
    let path = repo.workspace.snapshot_path();
    let clean = described(repo.graph());
    let whole = fs::read(&path).unwrap();
    let mut random = Rng::with_seed(7);
    let mut were_read = 0;
    for round in 0..600 {
        let mut bytes = whole.clone();
        for _ in 0..random.usize(1..12) {
            bytes[random.usize(64..whole.len())] ^= 1 << random.u8(..8);
        }
        match round % 20 {
            0 => bytes.truncate(random.usize(..whole.len())),
            1 => random.fill(&mut bytes[64..]),
            _ => {}
        }
        // The old file may still be mapped.
        fs::remove_file(&path).unwrap();
        fs::write(&path, bytes).unwrap();
        if let Ok(snapshot) = Snapshot::open(&path, super::EXTRACTOR_VERSION)
            && let Ok(graph) = snapshot.graph()
        {
            were_read += usize::from(described(graph) != clean);
        }
    }
    assert!(were_read > 100, "only {were_read} damaged snapshots got as far as a reader");
    let options = super::Options { verify: true, ..Default::default() };
    super::refresh(&repo.workspace, options).unwrap();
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
