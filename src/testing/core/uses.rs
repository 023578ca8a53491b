use expect_test::expect;

use crate::commands::relations::refs::References;
use crate::testing::{Repo, answer};

fn refs(files: &str, symbol: &str) -> String {
    answer(&Repo::new(files), |cx| References::of(cx, symbol, &[]))
}

#[test]
fn every_line_with_the_name_is_confirmed_possible_prose_or_anothers() {
    let files = "
//- till.ts
export class Till {
  // settle is called at night.
  settle() {}
}
export function night(till: Till, thing: any) {
  till.settle();
  thing.settle();
  thing['settle']();
  throw new Error('Cannot settle the till');
}
//- bank.ts
class Bank { settle() {} }
new Bank().settle();
function day(settle: () => void) { return settle; }
//- settle.py
def settle(): ...
//- page.html
<button (click)=\"till.settle()\">
//- jobs.yaml
run: settle
//- Night.zz
till.settle()
//- README.md
Call `settle`.
";
    expect![[r#"
        Till.settle (method, till.ts:3): 1 use in 1 file (1 call)
        till.ts:6 night [call] | till.settle();
        Possible uses: 5 in 4 files; named in 3 lines of prose
        till.ts:7 night [unknown receiver] | thing.settle();
          :8 night [unknown receiver] | thing['settle']();
        Night.zz:1 [not indexed] | till.settle()
        page.html:1 [template] | <button (click)="till.settle()">
        jobs.yaml:1 [config file] | run: settle
    "#]]
    .assert_eq(&refs(files, "Till.settle"));
}

#[test]
fn a_rename_of_a_member_takes_in_its_bases_overrides_and_siblings() {
    let files = "
//- a.ts
interface Sender {
  send(): void
}
class Smtp implements Sender {
  send() {}
}
class Secure extends Smtp {
  send() {}
}
class Fax implements Sender {
  send() {}
}
function any(to: Sender) { to.send(); }
function secure(to: Secure) { to.send(); }
function fax(to: Fax) { to.send(); }
";
    expect![[r#"
        Smtp.send (method, a.ts:5): 5 uses in 1 file (3 call, 2 overrides)
        a.ts:8 Secure.send [overrides] | send() {}
          :11 Fax.send [overrides, through Sender.send] | send() {}
          :13 any [call, through Sender.send] | function any(to: Sender) { to.send(); }
          :14 secure [call, through Secure.send] | function secure(to: Secure) { to.send(); }
          :15 fax [call, through Fax.send] | function fax(to: Fax) { to.send(); }
        Possible uses: 1 in 1 file
        a.ts:2 Sender.send [base declaration] | send(): void
    "#]]
    .assert_eq(&refs(files, "Smtp.send"));
}

#[test]
fn a_common_name_is_ranked_cut_and_still_counted() {
    let far: String = (0..60).map(|n| format!("//- far/{n}.js\nx => x.get();\n")).collect();
    let files = format!(
        "//- shop/a.js\nexport class Cart {{ get() {{}} }}\n//- shop/z.js\nimport './a';\nx => \
         x.get();\n{far}"
    );
    let text = refs(&files, "Cart.get");
    let lines: Vec<&str> = text.lines().collect();
    assert_eq!(lines[1], "Possible uses: 61 in 61 files");
    assert!(lines[2].starts_with("shop/z.js:2 "), "{text}");
    assert_eq!(lines.last(), Some(&"… and 16 more; --json lists them"));
}

#[test]
fn a_line_that_declares_no_symbol_or_several_says_so() {
    let files = "
//- a.ts
function round() {}
function close() {
  round();
}
class Till { open() {} }
function pay(a: string): void;
function pay(a: number): void;
function pay(a: any) {}
";
    let second_line = |line| refs(files, line).lines().nth(1).unwrap().to_owned() + "\n";
    expect![[r#"
        Possible uses: none
        Line 3 declares no symbol; this is the one around it. The line uses a.ts:round
        Line 5 also declares a.ts:Till.open
        Possible uses: none
    "#]]
    .assert_eq(&["a.ts:2", "a.ts:3", "a.ts:5", "a.ts:7"].map(second_line).concat());
}

#[test]
fn a_word_that_many_types_use_is_listed_only_near_its_own() {
    let files = "
//- cart.ts
export class Cart { size = 1 }
class Box { size = 1 }
class Bag { size = 1 }
class Bin { size = 1 }
//- near.ts
import { Cart } from './cart';
watch(new Cart(), 'size');
//- far.ts
watch(window, 'size');
export const read = (thing: any) => thing.size;
";
    expect![[r#"
        No confirmed uses of Cart.size (property, cart.ts:1) were found.
        Possible uses: 2 in 2 files
        far.ts:2 read [unknown receiver] | export const read = (thing: any) => thing.size;
        near.ts:2 [string] | watch(new Cart(), 'size');
        Not listed: 1 line with it as a string or a key, in files that do not touch its type; `codegraph grep -w size` finds them.
    "#]].assert_eq(&refs(files, "Cart.size"));
}
