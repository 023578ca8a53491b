use expect_test::{Expect, expect};

use super::*;
use crate::render::{Answer, Page};
use crate::testing::Repo;

const TILL: &str = "
//- src/pay.ts
export function pay(cents: number) {
  return cents;
}
//- src/till.ts
import { pay } from './pay';
export class Till {
  last = pay(0);
  close(sum: number) {
    pay(sum);
    // pay again
    pay(1);
  }
}
//- docs/notes.md
pay first, pay later
and repay
";

fn query(pattern: &str) -> Query {
    Query { pattern: pattern.into(), paths: vec![String::new()], ..Query::default() }
}

fn check(files: &str, query: Query, room: usize, expected: Expect) {
    let repo = Repo::new(files);
    let hits = search(&repo.workspace, repo.graph(), &query).unwrap();
    expected.assert_eq(&Page::render(room, |page| hits.write(page)));
}

#[test]
fn hits_stand_under_their_symbols_and_other_files_are_only_counted() {
    check(
        TILL,
        query("pay"),
        8000,
        expect![[r#"
            8 matching lines in 3 files:
            src/pay.ts
             1-3: export function pay(cents: number) {
            src/till.ts
             1: import { pay } from './pay';
             2-9 class Till
               3: last = pay(0);
             4-8 Till.close(sum: number)
               5: pay(sum);
               6: // pay again
               7: pay(1);
            In other files, which are not quoted:
             docs/notes.md 2
            Ignored files were not scanned.
        "#]],
    );
}

#[test]
fn quotes_go_before_names_do() {
    check(
        TILL,
        query("pay"),
        350,
        expect![[r#"
            8 matching lines in 3 files:
            src/pay.ts
             1-3: export function pay(cents: number) {
            src/till.ts
             at 1
             2-9 Till at 3
             4-8 Till.close at 5, 6, 7
            In other files, which are not quoted:
             docs/notes.md 2
            Ignored files were not scanned.
        "#]],
    );
}

#[test]
fn a_long_line_is_cut_around_its_match() {
    let files = format!("//- a.ts\nconst a = '{}needle{}';\n", "é".repeat(150), "x".repeat(200));
    let repo = Repo::new(&files);
    let hits = search(&repo.workspace, repo.graph(), &query("needle")).unwrap();
    let text = &hits.files[0].hits().next().unwrap().text;
    assert!(text.starts_with("…é") && text.contains("needle") && text.ends_with("x…"), "{text}");
}

#[test]
fn every_encoding_and_line_end_gives_the_same_hits() {
    let repo = Repo::new(TILL);
    let text = "\u{feff}café\r\nno\r\ncafé\r\n";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (name, bytes) in
        [("8.txt", text.as_bytes()), ("16.txt", &utf16), ("1.txt", b"caf\xe9\nno\ncaf\xe9")]
    {
        fs::write(repo.workspace.root.join(name), bytes).unwrap();
    }
    let hits = search(&repo.workspace, repo.graph(), &query("^café$")).unwrap();
    assert_eq!(hits.files.iter().map(|file| file.count).collect::<Vec<_>>(), [2, 2, 2]);
}

#[test]
fn a_glob_with_a_slash_starts_at_the_callers_folder() {
    let repo = Repo::new("//- a/b/x.txt\nhit\n//- a/c/x.txt\nhit\n//- b/x.txt\nhit\n//- z.ts\n");
    let found = |folder: &str, glob: &str| {
        let query = Query {
            paths: vec![folder.into()],
            folder: folder.into(),
            globs: vec![glob.into()],
            ..query("hit")
        };
        let hits = search(&repo.workspace, repo.graph(), &query).unwrap();
        hits.files.into_iter().map(|file| file.path).collect::<Vec<_>>()
    };
    assert_eq!(found("", "b/**"), ["b/x.txt"]);
    assert_eq!(found("a", "b/**"), ["a/b/x.txt"]);
    assert_eq!(found("", "!b/"), ["a/c/x.txt"]);
    assert_eq!(found("b", "!b/"), ["b/x.txt"]);
}
