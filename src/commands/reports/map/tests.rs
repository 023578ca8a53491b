//! What is on each level. `tests/node/pages.test.js` looks at how it is drawn.

use expect_test::expect;

use super::geometry::{Link, Size, Tie};
use super::views::{Role, Subject, View};
use super::{Atlas, layout, symbols};
use crate::testing::Repo;

const SHOP: &str = "
//- package.json
{\"description\": \"Sells hats.\", \"main\": \"src/index.ts\"}
//- src/index.ts
export * from './web/pay';
//- src/web/pay.ts
import { Ledger } from '../books/ledger';
import { Ledger as Again } from '../books/ledger';
import { audit } from '../books/audit';
export const pay = () => audit(new Ledger(), new Again());
//- src/books/README.md
Double-entry accounts.
//- src/books/ledger.ts
import { audit } from './audit';
export class Ledger {
  total = 0;
  post() { this.check(); }
  /** Throws if it is off. */
  check() { audit(); }
}
//- src/books/audit.ts
export const audit = (...all: unknown[]) => all;
//- src/books/ledger.test.ts
import { pay } from '../web/pay';
";

fn describe(repo: &Repo, view: &View<'_>) -> String {
    let name = |card: usize| match &view.cards[card].subject {
        Subject::File(id) => repo.graph().files().nth(*id as usize).unwrap().path().to_owned(),
        Subject::Group(group) => format!("{}/", group.folder),
    };
    let cards =
        view.cards.iter().enumerate().map(|(at, card)| format!("{:?} {}\n", card.role, name(at)));
    let links = view.links.iter().map(|&Link(from, to, weight, tie)| {
        let arrow = if tie == Tie::Request { "requests" } else { "->" };
        format!("{} {arrow} {} {weight}\n", name(from), name(to))
    });
    [format!("{}\n", view.about.purpose)].into_iter().chain(cards).chain(links).collect()
}

fn atlas(repo: &Repo) -> Atlas<'_> {
    Atlas::of(repo.graph(), &repo.graph().files().collect::<Vec<_>>())
}

#[test]
fn the_overview_weighs_imports_between_subsystems_and_leaves_out_tests() {
    let repo = Repo::new(SHOP);
    let atlas = atlas(&repo);
    expect![[r#"
        Sells hats.
        Code src/books/
        Code src/web/
        Code src/
        src/web/ -> src/books/ 2
        src/ -> src/web/ 1
    "#]]
    .assert_eq(&describe(&repo, &atlas.overview));
    let starts: Vec<String> =
        atlas.starts.iter().map(|it| format!("{}: {}", it.title, it.path)).collect();
    assert_eq!(
        starts,
        ["Entry point: src/index.ts", "Hub: src/books/audit.ts", "Largest module: src/books"]
    );
}

#[test]
fn a_folder_shows_its_files_and_collapses_its_neighbours() {
    let repo = Repo::new(SHOP);
    let atlas = atlas(&repo);
    let books = atlas.folders.iter().find(|view| view.about.folder == "src/books").unwrap();
    expect![[r#"
        Double-entry accounts.
        Code src/books/audit.ts
        Aside src/books/ledger.test.ts
        Code src/books/ledger.ts
        Neighbour src/web/
        src/books/ledger.test.ts -> src/web/ 1
        src/books/ledger.ts -> src/books/audit.ts 1
        src/web/ -> src/books/audit.ts 1
        src/web/ -> src/books/ledger.ts 1
    "#]]
    .assert_eq(&describe(&repo, books));
}

#[test]
fn a_file_has_its_symbols_with_their_calls_and_no_plain_fields() {
    let repo = Repo::new(SHOP);
    let index = symbols::RowIndex::of(&Vec::from_iter(repo.graph().files()));
    let rows = symbols::of(repo.graph().file_at("src/books/ledger.ts").unwrap(), &index);
    let lines: String = rows.iter().map(|row| serde_json::to_string(row).unwrap() + "\n").collect();
    expect![[r#"
        ["Ledger","class",2,7,null,"class Ledger","",[],[],[4],[[4,0]],[]]
        ["post","method",4,4,0,"post()","",[2],[],[],[],[[2,2]]]
        ["check","method",6,6,0,"check()","Throws if it is off.",[],[0],[],[[2,1]],[[0,0]]]
    "#]]
    .assert_eq(&lines);
}

#[test]
fn in_any_picture_no_cards_overlap_and_each_has_a_link() {
    let card = Size { width: 200, height: 60 };
    for seed in 0..25 {
        let mut random = fastrand::Rng::with_seed(seed);
        let cards = random.usize(2..40);
        let odds = random.u8(1..12);
        let pairs = (0..cards).flat_map(|from| (0..cards).map(move |to| (from, to)));
        let pairs: Vec<_> =
            pairs.filter(|&(from, to)| from != to && (to == 0 || random.u8(..odds) == 0)).collect();
        let mut links: Vec<Link> = pairs
            .into_iter()
            .map(|(from, to)| Link(from, to, random.u32(1..300), Tie::Import))
            .collect();
        links.sort_by_key(|link| std::cmp::Reverse(link.2));

        let layout = layout::of(&links, |_| true, card, layout::WHOLE_WIDTH).unwrap();
        for (&a, &(x, y)) in &layout.centres {
            let touches = |(&b, &(u, v)): (&usize, &(i32, i32))| {
                a != b && (x - u).abs() < 200 && (y - v).abs() < 60
            };
            assert!(!layout.centres.iter().any(touches), "seed {seed}");
            assert!(
                layout.routes.keys().any(|&at| links[at].0 == a || links[at].1 == a),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn a_subsystem_has_the_same_figures_inside_as_in_the_overview() {
    let repo = Repo::new(&format!(
        "{SHOP}//- src/books/deep/tax.ts\nimport '../../index';\nimport '../ledger.test';\n\
         //- src/web/pay.test.ts\nimport '../books/audit';\n"
    ));
    let atlas = atlas(&repo);
    let folder = |view: &View<'_>, card: usize| match &view.cards[card].subject {
        Subject::Group(group) => group.folder.to_owned(),
        Subject::File(id) => id.to_string(),
    };
    assert!(!atlas.partial_subsystems.is_empty());
    for (at, card) in atlas.overview.cards.iter().enumerate() {
        let Subject::Group(group) = &card.subject else { panic!("a file in the overview") };
        let views = if group.is_partial { &atlas.partial_subsystems } else { &atlas.folders };
        let inside = views.iter().find(|view| view.about.folder == group.folder).unwrap();
        assert_eq!(inside.about.files, group.files, "{}", group.folder);

        // Each neighbour, with whether the link leads to it.
        let totals = |view: &View<'_>, is_own: &dyn Fn(usize) -> bool| {
            let mut totals = std::collections::BTreeMap::<_, u32>::new();
            for &Link(from, to, weight, _) in &view.links {
                let other = if is_own(from) { to } else { from };
                if is_own(from) != is_own(to) && view.cards[other].role != Role::Aside {
                    *totals.entry((folder(view, other), is_own(from))).or_default() += weight;
                }
            }
            totals
        };
        let outer = totals(&atlas.overview, &|card| card == at);
        assert!(!outer.is_empty());
        assert_eq!(totals(inside, &|card| inside.cards[card].role == Role::Code), outer);
    }
}
