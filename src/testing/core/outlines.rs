//! Tests of `render::outline`.

use expect_test::expect;

use crate::render::outline::*;
use crate::testing::Repo;

#[test]
fn like_headings_share_a_row_and_the_most_used_members_stay_longest() {
    let methods: String = (0..40).map(|n| format!("  method{n}() {{}}\n")).collect();
    let actions = "export const actions = [\n  { run(from) {} },\n  { run(from) {} },\n];\n";
    let repo = Repo::new(&format!(
        "//- a.ts\n{actions}//- b.ts\nclass Big {{\n{methods}}}\nnew Big().method30();\n"
    ));
    let outline = |path| Outline::of(repo.graph().file_at(path).unwrap()).text(180);
    expect![[r#"
            a.ts: 4 lines, 3 symbols
            1-4 const actions
             run(from) 2 & 3
            b.ts: 43 lines, 41 symbols
            1-42 class Big
             method0 2, method1 3, method2 4, method30 32
            … and 36 less used; `codegraph find --in FILE NAME` finds one
        "#]]
    .assert_eq(&(outline("a.ts") + &outline("b.ts")));
}

#[test]
fn a_go_method_names_its_type_once() {
    let repo =
        Repo::new("//- a.go\npackage a\nfunc (t *Till) Open(coins int) error { return nil }\n");
    let text = Outline::of(repo.graph().file_at("a.go").unwrap()).text(999);
    assert!(text.ends_with("\n2 Till.Open(coins int) error\n"), "{text}");
}

#[test]
fn detail_is_dropped_before_any_symbol_is() {
    let repo = Repo::new(
        "
//- a.ts
export const LOW = 1, HIGH = 2;
export async function settle(invoice: Invoice, options: SettlementOptions): Promise<Receipt> {
  return 1;
}
export class Ledger {
  entries = [];
  public append(entry: LedgerEntry, position: number, notify: boolean): void {}
}
//- b.ts
import './a';
",
    );
    let outline = Outline::of(repo.graph().file_at("a.ts").unwrap());
    expect![[r#"
            a.ts: 8 lines, 6 symbols
            Imported by b.ts
            LOW 1, HIGH 1
            2-4 async settle(invoice: Invoice, options: SettlementOptions): Promise<Receipt>
            5-8 class Ledger
             entries 6
             7 append(entry: LedgerEntry, position: number, notify: boolean): void
            a.ts: 8 lines, 6 symbols
            Imported by b.ts
            LOW 1, HIGH 1, settle 2-4
            5-8 class Ledger
             entries 6, append 7
        "#]]
    .assert_eq(&(outline.text(1000) + &outline.text(180)));
    assert!((30..400).all(|limit| outline.text(limit).len() <= limit));
}
