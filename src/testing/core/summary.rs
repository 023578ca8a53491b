//! Tests of `summary`.

use expect_test::expect;

use crate::summary::*;
use crate::testing::{Repo, answer};

#[test]
fn it_names_entry_points_modules_abstractions_and_cycles() {
    let repo = Repo::new(
        r#"
//- package.json
{"name": "shop", "version": "1.0.0", "description": "Sells hats.", "main": "src/index.ts"}
//- src/index.ts
export * from './web/pay';
//- src/web/pay.ts
import { Ledger, round } from '../books/ledger';
export const pay = () => round(new Ledger());
//- src/books/README.md
Double-entry accounts.
//- src/books/ledger.ts
import { audit } from './audit';
/** Keeps entries in order. */
export class Ledger {}
export const round = (it: unknown) => audit();
//- src/books/audit.ts
import { Ledger } from './ledger';
export const audit = () => new Ledger();
//- test/pay.test.ts
"#,
    );
    expect![[r#"
        shop 1.0.0: Sells hats.
        Indexed: 5 files (typescript), 9 lines, 1 test file
        Where: tests test/
        Entry points: src/index.ts (shop)
        Modules (files), the most imported first:
          src/books/ (2) Double-entry accounts
          src/web/ (1)
          src/ (1)
        Key abstractions (files that use them):
          class Ledger (2) src/books/ledger.ts:3 Keeps entries in order
          function audit (1) src/books/audit.ts:2
          function round (1) src/books/ledger.ts:4
        Run-time import cycles: 1; the largest has 2 files around src/books/audit.ts
    "#]]
    .assert_eq(&answer(&repo, |cx| Ok(Summary::of(cx))));
}

#[test]
fn the_briefing_fits_however_long_the_names() {
    let file = |n| {
        format!(
            "//- {}{n}/index.ts\nexport class {} {{}}\n",
            "folder".repeat(30),
            "Name".repeat(99)
        )
    };
    let repo = Repo::new(&(0..40).map(file).collect::<String>());
    let text = briefing(repo.graph(), &repo.workspace);
    assert!(
        text.len() <= BRIEFING && text.contains("40 files") && text.contains(GUIDANCE),
        "{text}"
    );
}
