use expect_test::expect;

use crate::testing::Repo;

/// The edges that only a convention gives, without those to tables.
fn conventions(files: &str) -> String {
    let repo = Repo::new(files);
    let sites = repo.graph().files().flat_map(|file| file.sites()).filter(|it| it.via().is_some());
    let row = |site: crate::snapshot::Site<'_>| {
        let to = site.to().filter(|it| it.kind() != crate::base::model::SymbolKind::Table)?;
        Some(format!("{}:{} → {}\n", site.file().path(), site.line(), to.qualified_name()))
    };
    sites.filter_map(row).collect()
}

#[test]
fn a_variable_has_the_members_of_the_class_that_it_is_named_after() {
    let files = r#"
//- Gemfile
gem "rails"
//- app/models/book.rb
class Book
  def overdue?; end
  def title; end
end
//- app/views/a.html.erb
<%= @book&.overdue? %> book.title <%= loan.title %>
//- Loan.php
<?php
class Loan { function getDue() {} function renew() {} }
//- resources/views/b.blade.php
{{ $loan->renew() }} {{-- $loan->getDue() --}}
//- templates/c.html.twig
{{ loan.due }} {# loan.renew #}
//- shelf.py
class Shelf:
    def label(self): ...
//- templates/d.html
{% if book.shelf.label %}{% endif %}
//- Fine.java
class Fine { int getSum() { return 1; } boolean isPaid() { return true; } }
//- templates/e.html
<form th:object="${fine}" th:if="${fine.paid}">
<input th:field="*{sum}">
//- Card.cs
class Card { public string Holder { get; } public int Number { get; } }
//- Views/f.cshtml
@model Library.Card
<b>@Model.Holder</b> Model.Number @* @Model.Number *@
"#;
    expect![[r#"
        Views/f.cshtml:2 → Card.Holder
        app/views/a.html.erb:1 → Book.overdue?
        resources/views/b.blade.php:1 → Loan.renew
        templates/c.html.twig:1 → Loan.getDue
        templates/d.html:1 → Shelf.label
        templates/e.html:1 → Fine.isPaid
        templates/e.html:2 → Fine.getSum
    "#]]
    .assert_eq(&conventions(files));
}

#[test]
fn an_angular_template_uses_its_component() {
    let files = r#"
//- desk.component.ts
import { Component } from "@angular/core";
@Component({ templateUrl: "./desk.component.html" })
export class Desk { lend() {} busy = false; title = ""; }
//- desk.component.html
<button (click)="lend()" title="title">
@if (busy) { title }
"#;
    expect![[r#"
        desk.component.html:1 → Desk.lend
        desk.component.html:2 → Desk.busy
        desk.component.ts:2 → desk.component.html
    "#]]
    .assert_eq(&conventions(files));
}

#[test]
fn a_signal_leads_to_its_receivers() {
    let files = r#"
//- models.py
from django.dispatch import Signal
returned = Signal()
class Book:
    def give_back(self):
        returned.send(Book)
//- handlers.py
from django.db.models.signals import post_save
from models import Book, returned
@receiver(post_save, sender=Book)
def index(): ...
def thank(): ...
returned.connect(thank)
"#;
    expect![[r#"
        models.py:3 → index
        models.py:5 → thank
    "#]]
    .assert_eq(&conventions(files));
}
