//! The fixtures in `fixtures/languages/cases/`. Each file is a tiny repository about one kind of
//! use, overload or import.

use std::fs;

use expect_test::expect;

use super::check;
use crate::base::model::Resolution;
use crate::testing::{Repo, fixture_path};

#[test]
fn every_case_keeps_to_its_marks() {
    let mut failed = Vec::new();
    for entry in fs::read_dir(fixture_path("languages/cases")).unwrap() {
        let path = entry.unwrap().path();
        let fixture = fs::read_to_string(&path).unwrap();
        if std::panic::catch_unwind(|| check(&fixture)).is_err() {
            failed.push(path);
        }
    }
    assert!(failed.is_empty(), "{failed:?}");
}

/// What became of each use of a name that led to no symbol.
fn unlinked(repo: &Repo, name: &str) -> String {
    let sites = repo.graph().files().flat_map(|file| file.sites());
    let describe = |site: crate::snapshot::Site<'_>| {
        let verdict = site.doubt().map_or(Resolution::Outside.name(), |doubt| doubt.name());
        format!("{}:{} {} {verdict}\n", site.file().path(), site.line(), site.kind())
    };
    sites.filter(|site| site.name() == name && site.to().is_none()).map(describe).collect()
}

#[test]
fn only_a_proof_makes_a_use_anothers() {
    let repo = Repo::new(
        r#"
//- package.json
{"dependencies": {"declared": "1"}}
//- till.ts
export function pay() {}
export class Till { pay() {} }
export class Desk { pay() {} }
//- uses.ts
import * as declared from "declared";
import * as undeclared from "undeclared";
import { pay } from "./gone";
import type { Desk, Till } from "./till";
declared.pay();
declared.connect().pay();
undeclared.pay();
"text".pay();
export const a = (anything) => anything.pay;
export const b = (either: Desk | Till) => either.pay();
export const c = { pay: a };
//- local.ts
export function run(pay: () => void) { return pay; }
"#,
    );
    expect![[r#"
        uses.ts:3 import import
        uses.ts:5 call outside
        uses.ts:6 call library
        uses.ts:7 call package
        uses.ts:8 call outside
        uses.ts:9 reference receiver
        uses.ts:10 call ambiguous
        uses.ts:11 write key
    "#]]
    .assert_eq(&unlinked(&repo, "pay"));
    let has_other_pay = |path| repo.graph().file_at(path).unwrap().has_other_meaning("pay");
    assert_eq!(["local.ts", "till.ts"].map(has_other_pay), [true, false]);
}

#[test]
fn an_undeclared_name_is_a_built_in_unless_a_symbol_could_be_meant() {
    let uses = "//- uses.py\nopen('a')\n//- door.py\nclass Door:\n    def open(self): ...\n";
    assert_eq!(unlinked(&Repo::new(uses), "open"), "uses.py:1 call outside\n");
    let with_function = Repo::new(&format!("{uses}def open(): ...\n"));
    assert_eq!(unlinked(&with_function, "open"), "uses.py:1 call undeclared\n");
}

#[test]
fn a_name_with_too_many_declarations_is_unknown_and_never_the_nearest() {
    let header = |n| format!("//- t{n}.hpp\nstruct T{n} {{}};\nint show(T{n} value);\n");
    let call = "//- z.cpp\nint run(T0 value) { return show(value); }";
    let repo = |count| (0..count).map(header).collect::<String>() + call;
    check(&format!("{} ==> t0.hpp:show\n", repo(20)));
    assert_eq!(unlinked(&Repo::new(&repo(600)), "show"), "z.cpp:1 call limit\n");
}

#[test]
fn many_ways_to_one_variable_leave_steps_for_the_rest_of_a_site() {
    let from = |n, others: std::ops::Range<u32>| -> String {
        others.map(|other| format!("        v{n} = v{other}\n")).collect()
    };
    let ladder: String = (1..=13).map(|n| from(n, 0..n)).collect();
    let knot: String = (6..=13).map(|n| from(n, 6..14)).collect();
    for body in [ladder, knot] {
        check(&format!(
            "//- a.py
class Row:
    def save(self): ...
class Table:
    def pick(self, flag):
        v0 = v6 = self
{body}        return v13, Row()
class View(Table): ...
def run(table: View):
    table.pick(1)[1].save() ==> Table.pick Row.save
"
        ));
    }
}

/// The files that one imports, whether or not a statement says so.
fn imported(repo: &Repo, path: &str) -> Vec<String> {
    let imports = repo.graph().file_at(path).unwrap().imports();
    imports.filter_map(|import| Some(import.to?.path().to_owned())).collect()
}

#[test]
fn only_a_real_dependency_is_an_import() {
    let repo = Repo::new(
        "
//- go.mod
module shop
//- db/db.go
package db
type Conn struct{}
func (Conn) Open() {}
//- web/web.go
package web
type opener interface{ Open() }
//- lib/shop.rb
module Shop; class Till; end; end
//- lib/shop/desk.rb
module Shop; class Desk; end; end
//- main.rb
Shop::Desk.new
",
    );
    assert_eq!(imported(&repo, "db/db.go"), [""; 0]);
    assert_eq!(imported(&repo, "main.rb"), ["lib/shop/desk.rb"]);
}

#[test]
fn patterns_workers_and_aliases_follow_later_changes() {
    let mut repo = Repo::new(
        r#"
//- steps/a.ts
//- steps/deep/b.ts
//- sum.worker.ts
//- lib/tax.ts
//- main.ts
import.meta.glob("./steps/*.ts");
new Worker(new URL("./sum.worker.ts", import.meta.url));
import "@lib/tax";
"#,
    );
    assert_eq!(imported(&repo, "main.ts"), ["steps/a.ts", "sum.worker.ts"]);
    repo.write("steps/c.ts", "");
    repo.refresh();
    assert_eq!(imported(&repo, "main.ts"), ["steps/a.ts", "steps/c.ts", "sum.worker.ts"]);
    repo.write("vite.config.ts", "export default { resolve: { alias: { '@lib': '/lib' } } };");
    repo.refresh();
    assert_eq!(imported(&repo, "main.ts").last().unwrap(), "lib/tax.ts");
    repo.write("vite.config.ts", "export default {};");
    repo.refresh();
    assert_eq!(imported(&repo, "main.ts").last().unwrap(), "sum.worker.ts");
}

#[test]
fn a_path_that_only_suggests_a_language_is_no_fault() {
    let repo = Repo::new(
        "//- bin/close\n#!/usr/bin/env python3\ndef main(): ...\n//- bin/deploy\n#!/bin/sh\n\
         //- rows.inc\n<?php function rows() {}\n//- table.inc\n1, 2, 3\n",
    );
    let paths: Vec<&str> = repo.graph().files().map(|file| file.path()).collect();
    assert_eq!(paths, ["bin/close", "bin/deploy", "rows.inc"]);
    assert_eq!(repo.graph().skipped().count(), 0);
}
