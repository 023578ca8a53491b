//! A refresh after an edit does little work, and gives what a cold build gives.

use std::fs;

use fastrand::Rng;

use super::{Files, files_of, layers, repo_of};
use crate::lang::Language;
use crate::testing::{Repo, described, parsed_languages};

/// More rounds find rarer faults: `CODEGRAPH_TEST_ROUNDS=1000 cargo test equals_a_cold_build`.
fn rounds(usual: usize) -> usize {
    std::env::var("CODEGRAPH_TEST_ROUNDS").map_or(usual, |rounds| rounds.parse().unwrap())
}

/// Gives how many of the refreshes wrote an overlay.
fn compare_with_cold_builds(what: &str, original: &Files, seed: u64, rounds: usize) -> usize {
    let mut random = Rng::with_seed(seed);
    let mut files = original.clone();
    let mut repo = repo_of(original);
    let mut overlays = 0;
    for round in 0..rounds {
        let before = files.clone();
        for _ in 0..random.usize(1..3) {
            edit(&mut files, original, &mut random);
        }
        for gone in before.keys().filter(|path| !files.contains_key(*path)) {
            fs::remove_file(repo.workspace.root.join(gone)).unwrap();
        }
        for (path, text) in files.iter().filter(|it| before.get(it.0) != Some(it.1)) {
            repo.write(path, text);
        }
        repo.refresh();
        overlays += usize::from(repo.graph().below().is_some());
        let (ours, cold) = (described(repo.graph()), described(repo_of(&files).graph()));
        let differing = ours.lines().zip(cold.lines()).find(|(ours, cold)| ours != cold);
        assert!(ours == cold, "{what}, round {round}: {differing:#?}");
    }
    overlays
}

#[test]
fn a_refresh_after_any_edits_equals_a_cold_build() {
    let compare = |(language, seed): (&Language, u64)| {
        compare_with_cold_builds(language.name, &files_of(language.name), seed, rounds(16))
    };
    assert!(parsed_languages().zip(0..).map(compare).sum::<usize>() > rounds(16));
}

/// It has a barrel long enough to be indexed, and more files that reopen one class than the linker
/// looks at.
#[test]
fn a_refresh_at_the_linkers_limits_equals_a_cold_build() {
    let mut files = Files::new();
    for n in 0..20 {
        let next = (n + 1) % 20;
        let mut add =
            |path: &str, text: String| files.entry(path.into()).or_default().push_str(&text);
        add("index.ts", format!("export * from './m{n}';\n"));
        add(
            &format!("m{n}.ts"),
            format!(
                "import {{ f{next}, C{next} }} from './index';\nexport class C{n} {{\n  go() {{ \
                 return f{next}(); }}\n}}\nexport function f{n}() {{ return new C{next}(); \
                 }}\nf{next}().go();\n"
            ),
        );
        add(&format!("part{n}.rb"), format!("class Shop\n  def m{n}\n    m{next}\n  end\nend\n"));
    }
    let overlays = compare_with_cold_builds("limits", &files, 1, rounds(40));
    assert!((1..rounds(40)).contains(&overlays), "both overlays and merges are to be tried");
}

const APPLICATION: &str = "
//- requirements.txt
fastapi
sqlalchemy
//- app/models.py
from sqlalchemy import Column
class Order(Base):
    __tablename__ = 'orders'
    total = Column()
//- app/api.py
from fastapi import APIRouter
from app.store import load
router = APIRouter(prefix=PREFIX)
@router.get('/orders')
def orders():
    return load()
//- app/settings.py
PREFIX = '/v1'
OTHER = '/v2'
//- app/store.py
def load():
    return run('SELECT total FROM orders')
//- app/maths.py
def double(n):
    return n * 2  # PREFIX_NOT, fetch, orders
//- web/list.ts
import { label } from './label';
export const list = () => fetch('/v1/orders').then(label);
//- web/label.ts
export function label(order) { return show('/v1/orders'); } // fetch
";

fn application() -> Files {
    let files = crate::testing::fixture_files(APPLICATION);
    files.map(|(path, text)| (path.into(), text.into())).collect()
}

#[test]
fn a_refresh_of_an_application_equals_a_cold_build() {
    assert!(compare_with_cold_builds("application", &application(), 2, rounds(60)) > 0);
}

#[test]
fn an_edit_that_concerns_the_frameworks_rewrites_only_the_files_whose_findings_change() {
    let mut repo = repo_of(&application());
    let base = layers(&repo);
    for (path, text, requests, overlaid) in [
        ("app/maths.py", "def half(n):\n    return n / 2\n", 1, 1),
        ("app/maths.py", "def half(n):\n    return client.get('/v1/orders')\n", 2, 1),
        ("web/new.ts", "fetch('/v1/orders');\n", 3, 2),
        // The route moves, so `api.py` and `list.ts` change with it.
        ("app/settings.py", "PREFIX = '/v3'\n", 0, 5),
    ] {
        repo.write(path, text);
        repo.refresh();
        let graph = repo.graph();
        assert_eq!(graph.files().flat_map(|it| it.requests()).count(), requests, "{text}");
        assert_eq!(graph.top().columns.files.len(), overlaid, "{text}");
        assert!(layers(&repo).contains(&base[0]), "{text}");
    }
}

#[test]
fn an_edit_relinks_only_the_files_that_used_what_changed() {
    let text = |first: &str, body: &str, result: &str| {
        format!(
            "{first}export function pay(): {result} {{ {body} }}\nexport function refund() \
             {{}}\nexport class Receipt {{ print() {{}} }}\n"
        )
    };
    let mut repo = Repo::new(&format!(
        "//- till.ts\n{}//- payer.ts\nimport {{ pay }} from './till';\npay().print();\n//- \
         refunder.ts\nimport {{ refund, later }} from './till';\nrefund();\nlater();\n",
        text("", "", "void")
    ));
    let base = layers(&repo);
    for (what, text, linked) in [
        ("a body", text("", "const a = refund(); a.b();", "void"), 1),
        ("an unused name above", text("export function unused() {}\n", "", "void"), 1),
        ("a result", text("", "", "Receipt"), 2),
        ("a name that was missed", text("export function later() {}\n", "", "Receipt"), 2),
    ] {
        repo.write("till.ts", text);
        assert_eq!(repo.refresh_counting(), (1, linked), "{what}");
        assert_eq!(layers(&repo)[..].iter().filter(|it| base.contains(it)).count(), 1, "{what}");
    }
    for name in ["refund", "later", "print"] {
        let uses = repo.graph().symbols_named(name).flat_map(|symbol| symbol.incoming());
        assert!(uses.map(|site| site.file().path()).any(|path| path != "till.ts"), "{name}");
    }
}

#[test]
fn a_new_file_relinks_only_the_files_that_sought_it() {
    let mut repo = Repo::new(
        "//- app/till.py\ndef pay(): ...\n//- app/payer.py\nfrom app.till import pay\n\
         //- app/taxed.py\nimport app.tax\n//- app/shipped.py\nimport post\n",
    );
    for (path, linked) in [("app/other.py", 1), ("app/tax.py", 2), ("post/parcel.py", 2)] {
        repo.write(path, format!("PATH = '{path}'\n"));
        assert_eq!(repo.refresh_counting(), (1, linked), "{path}");
    }
}

#[test]
fn a_file_that_is_no_source_leaves_the_base_alone() {
    let mut repo = repo_of(&files_of("typescript"));
    let base = layers(&repo);
    repo.write("x.png", "");
    assert_eq!(repo.refresh_counting(), (0, 0));
    assert_eq!(layers(&repo)[0], base[0]);
    assert_eq!(repo.graph().top().columns.files.len(), 0);
    assert!(repo.graph().unindexed().any(|it| it == ("png", 1)));
}

/// Manifests are files like any other here, so they come, go and change too.
fn edit(files: &mut Files, original: &Files, random: &mut Rng) {
    let has_words = |file: &(&String, &String)| file.1.contains(char::is_alphabetic);
    let (path, text) = random.choice(Vec::from_iter(original.iter().filter(has_words))).unwrap();
    let (other, _) = random.choice(original).unwrap();
    let beside_other =
        format!("{}{}", other.trim_end_matches(|c| c != '/'), path.rsplit('/').next().unwrap());
    let words: Vec<&str> =
        text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    match random.u8(..12) {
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
        4 => {
            _ = files.insert(path.clone(), text.replace(random.choice(&words).unwrap(), "renamed"))
        }
        5 => _ = files.insert(path.clone(), format!("\n\n{text}")),
        6 | 7 => {
            let mut lines: Vec<&str> = text.split_inclusive('\n').collect();
            let moved = lines.remove(random.usize(..lines.len()));
            lines.insert(random.usize(..=lines.len()), moved);
            files.insert(path.clone(), lines.concat());
        }
        8..=10 => {
            // Another of the file's own words, so that names come to mean something else.
            let [old, new] = [(); 2].map(|()| *random.choice(&words).unwrap());
            let at = random.choice(Vec::from_iter(text.match_indices(old))).unwrap().0;
            files.insert(path.clone(), format!("{}{new}{}", &text[..at], &text[at + old.len()..]));
        }
        _ => files.clone_from(original),
    }
}
