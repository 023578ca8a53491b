use expect_test::expect;

use super::*;
use crate::testing::Repo;

/// Replaces the first `old` in a file, and gives what the guard says.
fn guard(files: &str, path: &str, old: &str, new: &str) -> String {
    let mut repo = Repo::new(files);
    let before = std::fs::read_to_string(repo.workspace.root.join(path)).unwrap();
    repo.write(path, before.replacen(old, new, 1));
    let edit = Edit::examine(&repo.workspace, path, &before);
    repo.refresh();
    match edit.and_then(|edit| report(&repo.workspace, repo.graph(), &edit)) {
        Ok(output) => output.text,
        Err(rule) => rule.name().into(),
    }
}

#[test]
fn a_rename_lists_the_edited_file_and_what_only_text_knows() {
    let files = "
//- till.rb
class Till
  def float_left; end
  def report
    float_left
  end
end
//- views/till.html.erb
<%= @till.float_left %>
//- notes.md
Call float_left.
";
    expect![[r#"
        codegraph: this edit to till.rb affects other code.
        Till.float_left is now Till.change_left. Still to fix, 1 use of the old name:
         till.rb:4: float_left
        Check 1 possible use:
         views/till.html.erb:1 [template]: <%= @till.float_left %>
    "#]]
    .assert_eq(&guard(files, "till.rb", "float_left", "change_left"));
}

#[test]
fn callers_that_fall_through_to_an_inherited_namesake_are_told() {
    let files = "
//- till.py
class Base:
    def close(self): ...
class Till(Base):
    def close(self): ...
//- day.py
from till import Till
def end(till: Till):
    till.close()
";
    let said = guard(files, "till.py", "(Base):\n    def close", "(Base):\n    def shut");
    expect![[r#"
        codegraph: this edit to till.py affects other code.
        Till.close is now Till.shut.
        Now reaching Base.close (till.py:2) instead, 1 use:
         day.py:3: till.close()
    "#]]
    .assert_eq(&said);
}

#[test]
fn a_new_signature_spares_the_calls_that_the_edit_wrote_and_mere_strings() {
    let files = "
//- a.ts
export function pay(a: number) {}
pay(1);
pay(2);
log('pay');
";
    let said = guard(files, "a.ts", "number) {}\npay(1)", "number, b: number) {}\npay(1, 0)");
    expect![[r#"
        codegraph: this edit to a.ts affects other code.
        pay changed from `function pay(a: number)` to `function pay(a: number, b: number)`. Check 1 use:
         a.ts:3: pay(2);
    "#]].assert_eq(&said);
}

#[test]
fn a_namesake_elsewhere_and_a_comment_leave_it_silent() {
    let files = "
//- a.ts
export function tidy() {}
//- b.ts
// tidy comes first.
function tidy() {}
tidy();
";
    assert_eq!(guard(files, "a.ts", "tidy", "clean"), "no-other-uses");
}

#[test]
fn uses_under_a_name_that_a_framework_derives_are_told() {
    let files = r"
//- Pony.java
@lombok.Getter
class Pony {
  int age;
}
//- Zoo.java
class Zoo { int oldest(Pony pony) { return pony.getAge(); } }
//- Pen.php
<?php
use Illuminate\Database\Eloquent\Model;
class Pen extends Model {
  function scopeEmpty($query) {}
}
//- tour.php
<?php
Pen::empty()->get();
";
    let said = guard(files, "Pony.java", "age", "years");
    assert!(said.contains("Zoo.java:1"), "{said}");
    let said = guard(files, "Pen.php", "scopeEmpty", "scopeVacant");
    assert!(said.contains("tour.php:2"), "{said}");
}
