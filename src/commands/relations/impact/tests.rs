use expect_test::expect;

use super::*;
use crate::testing::{Repo, answer};

fn impact(files: &str, symbol: &str) -> String {
    answer(&Repo::new(files), |cx| Impact::of(cx, Some(symbol), None))
}

#[test]
fn it_reaches_callers_routes_tests_and_the_public_api() {
    let files = r#"
//- package.json
{"name": "shop", "main": "src/till.ts"}
//- src/price.ts
export function round() {}
//- src/till.ts
import { round } from './price';
export function close() { round(); }
export function open() {}
//- src/web.ts
import express from 'express';
import { close, open } from './till';
const app = express();
function endDay() { close(); }
app.post('/end', endDay);
app.get('/inline', () => {
  close();
});
app.get('/open', open);
//- test/till.test.ts
import { close, open } from '../src/till';
test('closes', () => close());
test('opens', () => open());
//- test/price.test.ts
//- test/other.test.ts
"#;
    expect![[r#"
        Impact of round (function, src/price.ts:1)
        Reaches 2 symbols in 2 files, 2 test files, 2 routes
        Public API: no; it reaches 1 public symbol
        Direct: 1 use in 1 file
        src/till.ts:2 close | export function close() { round(); }
        Routes:
          POST /end → endDay src/web.ts:4
          GET /inline → src/web.ts:6
        Tests:
          test/till.test.ts [2 hops] ("closes")
          test/price.test.ts [by file name]
        Transitive:
          src/web.ts:4 endDay, (top level) [hop 2, via close]
        Possible uses: none
    "#]]
    .assert_eq(&impact(files, "round"));
}

#[test]
fn a_type_reaches_the_types_made_of_it_and_the_users_of_its_members() {
    let files = "
//- a.ts
interface Money { cents: number }
type Price = { net: Money };
function format(price: Price) {}
function print() { format(JSON.parse('')); }
function unrelated() {}
";
    expect![[r#"
        Impact of Money (interface, a.ts:1)
        Reaches 3 symbols in 1 file, 0 test files, 0 routes
        Public API: no
        Direct: 1 use in 1 file
        a.ts:2 Price.net [uses-type] | type Price = { net: Money };
        Transitive:
          a.ts:3 format [hop 2, via Price]
          a.ts:4 print [hop 3, via format]
        Possible uses: none
    "#]]
    .assert_eq(&impact(files, "Money"));
}

/// Gives the list of tests, and then the warnings.
fn tests_of(files: &str, symbol: &str) -> String {
    let repo = Repo::new(files);
    let cx = Context { graph: repo.graph(), workspace: &repo.workspace };
    let TestFiles { tests, warnings } =
        Impact::of(&cx, Some(symbol), None).unwrap().into_test_files();
    Vec::from_iter(tests.into_iter().chain(warnings)).join(" ")
}

#[test]
fn fixtures_lead_to_the_tests_that_ask_for_them_and_helpers_are_not_listed() {
    let files = "
//- shop.py
def fill(): ...
def sweep(): ...
//- tests/stock/conftest.py
import pytest
from shop import fill, sweep
@pytest.fixture(name='shelves')
def make_shelves(): return fill()
@pytest.fixture
def till(shelves): ...
@pytest.fixture(autouse=True)
def tidy(): sweep()
//- tests/stock/test_a.py
def test_a(till): ...
//- tests/stock/test_b.py
@pytest.mark.usefixtures('shelves')
def test_b(): ...
//- tests/stock/test_c.py
def test_c(): ...
//- tests/test_far.py
def test_far(shelves): ...
";
    assert_eq!(tests_of(files, "fill"), "tests/stock/test_a.py tests/stock/test_b.py");
    let all = "tests/stock/test_a.py tests/stock/test_b.py tests/stock/test_c.py";
    assert_eq!(tests_of(files, "sweep"), all);
}

#[test]
fn members_that_run_unnamed_lead_to_the_tests_that_hold_their_class() {
    let files = "
//- shop.py
class Cart:
    def __len__(self): ...
    def weigh(self): ...
class Walker:
    def walk(self, node): getattr(self, 'visit_' + node.kind)()
    def visit_item(self): ...
    def first(self): self.visit_item()
//- tests/test_a.py
from shop import Cart
def test_a(): assert not len(build(Cart))
//- tests/test_b.py
from shop import Walker
def test_b(): Walker().walk(None)
//- tests/test_c.py
def test_c(thing): thing.weigh()
";
    assert_eq!(tests_of(files, "__len__"), "tests/test_a.py");
    assert_eq!(tests_of(files, "visit_item"), "tests/test_b.py");
    assert_eq!(tests_of(files, "weigh"), "tests/test_c.py");
}

#[test]
fn a_request_from_a_test_client_reaches_its_handler() {
    let files = "
//- web.ts
import express from 'express';
const app = express();
function refund() {}
app.post('/orders/:id/refund', refund);
//- test/a.test.ts
test('refunds', () => client.post(`/orders/${id}/refund`));
//- test/b.test.ts
import 'bank/refund';
test('a refund is no order', () => client.get('/orders'));
";
    assert_eq!(tests_of(files, "refund"), "test/a.test.ts");
}

#[test]
fn untested_code_falls_back_on_importers_and_is_named() {
    let files = "
//- price.ts
export function round() {}
export function floor() {}
//- lone.ts
export function lone() {}
//- test/a.test.ts
import { floor } from '../price';
test('floors', () => floor());
";
    assert_eq!(tests_of(files, "round"), "test/a.test.ts No test is known to run round.");
    assert_eq!(tests_of(files, "lone"), "No test is known to run lone.");
}

#[test]
fn a_file_stands_for_all_that_is_in_it() {
    let files = "
//- price.ts
export function round() {}
export const RATE = 2;
//- till.ts
import { round, RATE } from './price';
export function close() { round(); }
export function tax() { return RATE; }
//- page.html
<b>{{ RATE }}</b>
";
    expect![[r#"
        Impact of price.ts
        Reaches 2 symbols in 1 file, 0 test files, 0 routes
        No test is known to run round, RATE
        Public API: no
        Direct: 2 uses in 1 file
        till.ts:2 close [call round] | export function close() { round(); }
          :3 tax [reference RATE] | export function tax() { return RATE; }
        Possible uses: 1 in 1 file
        page.html:1 [template] | <b>{{ RATE }}</b>
    "#]]
    .assert_eq(&impact(files, "price.ts"));
}

#[test]
fn an_application_has_no_public_api() {
    let shop =
        |manifest| impact(&format!("//- price.py\ndef round(): ...\n//- {manifest}\n"), "round");
    assert!(shop("setup.py").contains("Public API: yes"));
    assert!(shop("manage.py").contains("Public API: no"));
}
