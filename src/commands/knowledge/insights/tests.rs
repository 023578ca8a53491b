use expect_test::expect;

use super::*;
use crate::commands::navigate::show::Shown;
use crate::testing::{Repo, answer};

fn insight(files: &str, kind: Kind) -> String {
    answer(&Repo::new(files), |cx| Insights::of(cx, Some(kind), None, false))
}

const SHOP: &str = r#"
//- package.json
{"name": "shop", "main": "web/index.ts"}
//- web/index.ts
export { serve, Basket } from './serve';
//- web/serve.ts
import { order } from '../orders/order';
import { round } from '../base/round';
export class Basket { add() {} private tidy() {} }
export function serve() { order(); round(); }
//- orders/order.ts
import { pay } from './pay';
import { round } from '../base/round';
export function order() { pay(); round(); }
//- orders/pay.ts
import { book } from '../base/book';
export function pay() { book(); }
//- base/book.ts
import { pay } from '../orders/pay';
export function book() {}
export const retry = () => pay();
//- base/round.ts
export function round() { return even(); }
function even() { return odd(); }
function odd() { return even(); }
"#;

#[test]
fn the_design_of_a_small_shop() {
    let kinds = [Kind::Hubs, Kind::Pipelines, Kind::Bridges, Kind::Cycles, Kind::Layers, Kind::Api];
    expect![[r#"
        Hubs, with the number of other source files that use them:
          2 base/round.ts, which imports 0 files
          2 orders/pay.ts, which imports 1 file
          2 round (function, base/round.ts:1)
          2 pay (function, orders/pay.ts:2)
        Pipelines, the main chains of 3 or more calls across files: 2
          serve web/serve.ts:4 → order orders/order.ts:3 → pay orders/pay.ts:2 → book base/book.ts:2
          order orders/order.ts:3 → round base/round.ts:1 → even :2 → odd :3
        Bridges between packages or modules, with what crosses them: 4
          orders/ → base/, 2 uses: book 1, round 1
          base/ → orders/, 1 use: pay 1
          web/ → base/, 1 use: round 1
          web/ → orders/, 1 use: order 1
        Cycles: 1 of modules, 1 of files at run time, 1 of functions
          2 modules: base/, orders/
          2 files: base/book.ts:1 → orders/pay.ts:1 → base/book.ts
          2 functions: even base/round.ts:2, odd :3
        Layers, the foundation first; each imports only from those before it:
          0: base/
          1: orders/
          2: web/
          but base/ → orders/, 1 import, as at base/book.ts:1
        Public API: 2 symbols (+members) in 1 file, imported as shop
          web/serve.ts: Basket (+1), serve
    "#]]
    .assert_eq(&kinds.map(|kind| insight(SHOP, kind)).concat());
}

#[test]
fn every_doubt_keeps_a_symbol_from_being_called_dead() {
    let files = r#"
//- package.json
{"name": "shop", "main": "src/lib.ts"}
//- src/lib.ts
export * from './open';
import './inner';
//- src/open.ts
export function published() {}
//- src/inner.ts
import { Component, Injectable } from 'library';
// forgotten is only named in this comment.
function forgotten() { forgotten(); }
function main() {}
function inTemplate() {}
function onSave() {}
const started = setInterval(() => {}, 1);
@Injectable() class Wired {}
class Gate { private swing() {} private rusty() {} }
class View extends Component { private render() {} }
new View();
(globalThis as any).swing(new Gate(), `on${name}`);
//- page.html
<a onclick="inTemplate()">
"#;
    expect![[r#"
        Possibly dead, the longest first: 2 symbols, 2 lines
          forgotten (function, src/inner.ts:3)
          Gate.rusty (method, src/inner.ts:9)
        Left out, though no use is known: 1 entry points, 1 public API, 0 routes, 1 decorated, 1 overriding, 1 with an unresolved use of their name, 1 named in other text, 2 reachable without their name. Not seen: 0 files skipped, reflection and other repositories. If nothing outside imports this code, --application judges its public names too.
    "#]].assert_eq(&insight(files, Kind::Dead));
}

#[test]
fn a_public_name_is_dead_only_in_an_application() {
    let repo = Repo::new("//- shop/price.py\ndef public(): ...\ndef _hidden(): ...\n");
    let dead = |is_application| {
        answer(&repo, |cx| Insights::of(cx, Some(Kind::Dead), None, is_application))
    };
    assert!(
        dead(false).contains("_hidden (") && !dead(false).contains("public ("),
        "{}",
        dead(false)
    );
    assert!(dead(true).contains("public ("), "{}", dead(true));
}

#[test]
fn show_marks_a_hub_and_what_may_be_dead() {
    let user = |n| format!("//- user{n}.ts\nimport {{ round }} from './price';\nround();\n");
    let users: String = (0..10).map(user).collect();
    let repo = Repo::new(&format!(
        "//- price.ts\nexport function round() {{}}\nfunction spare() {{}}\n{users}"
    ));
    let heading = |name| answer(&repo, |cx| Shown::of(cx, name)).lines().next().unwrap().to_owned();
    expect![[r#"
        round (function, price.ts:1) [hub: 10 files use it]
        spare (function, price.ts:2) [possibly dead]"#]]
    .assert_eq(&["round", "spare"].map(heading).join("\n"));
}

/// The names that `dead` lists, with no flag.
fn dead(files: &str) -> String {
    let text = insight(files, Kind::Dead);
    let rows = text.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let mut names: Vec<&str> = rows.collect();
    names.sort_unstable();
    names.join(" ")
}

#[test]
fn a_manifest_tells_an_application_from_a_library() {
    for (code, application, library) in [
        ("a.py\ndef spare(): ...", "manage.py\n", "setup.py\n"),
        ("a.rb\ndef spare; end", "Gemfile\n", "Gemfile\n//- a.gemspec\n"),
        (
            "a.php\n<?php function spare() {}",
            "composer.json\n{\"type\": \"project\"}",
            "composer.json\n{}",
        ),
        (
            "src/a.rs\npub fn spare() {}",
            "Cargo.toml\n//- src/main.rs\nmod a;",
            "Cargo.toml\n[package]\nname = \"a\"\n//- src/lib.rs\npub mod a;",
        ),
    ] {
        assert_eq!(dead(&format!("//- {code}\n//- {application}")), "spare", "{code}");
        assert_eq!(dead(&format!("//- {code}\n//- {library}")), "", "{code}");
    }
}

#[test]
fn a_go_method_that_a_library_could_call_is_alive() {
    let files = "
//- go.mod
module shop
//- retry.go
package main
type retrier struct{}
type Order struct{}
func (retrier) Unwrap() error { return nil }
func (retrier) Refund(order Order) {}
func (retrier) spare() {}
//- main.go
package main
func main() { println(retrier{}) }
";
    assert_eq!(dead(files), "retrier.Refund retrier.spare");
}

#[test]
fn what_a_framework_holds_assembles_or_is_patched_with_is_alive() {
    let files = r#"
//- composer.json
{"type": "project"}
//- Search.php
<?php
class Composer { public function compose() {} }
class Search {
    public function run($key) { $this->{camel('filter_' . $key)}(); }
    protected function filterOwner() {}
    protected function spare() {}
}
View::composer('page', Composer::class);
(new Search())->run('owner');
//- Gemfile
//- sponge.rb
module Net
  class HTTP
    def conn_address; end
    def peek; end
  end
end
Net::HTTP.new.peek
//- Web.csproj
<Project Sdk="Microsoft.NET.Sdk.Web" />
//- Setup.cs
public static class Setup { public static void AddShop(this IServices services) {} }
public class PayHandler : IHandler<int> {}
//- Page.cshtml
@Model.Services.AddShop()
"#;
    assert_eq!(dead(files), "Search.spare");
}
