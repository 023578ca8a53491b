//! Tests of `graph::edges`.

use expect_test::expect;

use crate::commands::relations::callers::Callers;
use crate::graph::edges::*;
use crate::snapshot::Symbol;
use crate::testing::{Repo, answer};

#[test]
fn cpp_constructors_and_methods_have_their_callers_where_declared_and_where_defined() {
    let repo = Repo::new(
        r#"
//- till.h
class Till {
 public:
  explicit Till(int coins);
  void open();
};
//- till.cc
#include "till.h"
Till::Till(int coins) {}
void Till::open() {}
//- shop.cc
#include "till.h"
void on_heap() { auto* till = new Till(1); }
void on_stack() { Till till(2); till.open(); }
void as_value() { use(Till(3)); }
"#,
    );
    let callers = ["Till.Till", "till.h:3", "Till.open", "till.h:4"]
        .map(|it| answer(&repo, |cx| Callers::of(cx, it, 1)));
    expect![[r#"
        Callers of Till.Till (constructor, till.cc:2): 3 sites in 1 file
        Others of that name: till.h:Till.Till
        shop.cc:2 on_heap | void on_heap() { auto* till = new Till(1); }
          :3 on_stack | void on_stack() { Till till(2); till.open(); }
          :4 as_value | void as_value() { use(Till(3)); }
        Possible uses: none
        Callers of Till.Till (constructor, till.h:3): 3 sites in 1 file
        shop.cc:2 on_heap | void on_heap() { auto* till = new Till(1); }
          :3 on_stack | void on_stack() { Till till(2); till.open(); }
          :4 as_value | void as_value() { use(Till(3)); }
        Possible uses: none
        Callers of Till.open (method, till.cc:3): 1 site in 1 file
        Others of that name: till.h:Till.open
        shop.cc:3 on_stack | void on_stack() { Till till(2); till.open(); }
        Possible uses: none
        Callers of Till.open (method, till.h:4): 1 site in 1 file
        shop.cc:3 on_stack | void on_stack() { Till till(2); till.open(); }
        Possible uses: none
    "#]]
    .assert_eq(&callers.concat());
}

#[test]
fn detached_methods_belong_to_their_own_type_and_not_to_its_namesake() {
    let repo = Repo::new(
        "
//- go.mod
module shop
//- till/till.go
package till
type Till struct{}
func (t *Till) Open() {}
//- till/close.go
package till
func (t Till) Close() {}
//- toy/toy.go
package toy
import \"shop/till\"
type Till struct{ real till.Till }
func (t Till) Ring() {}
",
    );
    let methods = |path| {
        let owner = repo.graph().file_at(path).unwrap().symbols().next().unwrap();
        Vec::from_iter(detached_methods(repo.graph(), owner).into_iter().map(Symbol::name))
    };
    assert_eq!(
        [methods("till/till.go"), methods("toy/toy.go")],
        [vec!["Close", "Open"], vec!["Ring"]]
    );
}
