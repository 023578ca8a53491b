//! The repository's own values, as frameworks hand them back.

use super::check;

#[test]
fn django_and_sqlalchemy_give_their_models() {
    check(
        r#"
//- zoo.py
from django.db import models
from sqlalchemy import select
from sqlalchemy.orm import Mapped, Session
class Keeper(models.Model):
    def wave(self): pass
class Pen(models.Model):
    keeper = models.ForeignKey("Keeper", on_delete=models.CASCADE)
    guards = models.ManyToManyField(Keeper)
    chief: Mapped["Keeper"]
    def wave(self): pass
def tour(session: Session):
    pen = Pen.objects.exclude(a=1).first()
    pen.wave() ==> Pen.wave
    pen.keeper.wave() ==> Keeper.wave
    pen.chief.wave() ==> Keeper.wave
    pen.guards.last().wave() ==> Keeper.wave
    Pen.objects.all().wave() ==> nothing
    session.scalars(select(Keeper).where(1)).one().wave() ==> Keeper.wave
"#,
    );
}

#[test]
fn a_parameter_has_the_type_of_its_alias_or_its_fixture() {
    check(
        r#"
//- conftest.py
import pytest
from typing import Annotated
class Gate:
    def lift(self): pass
Wired = Annotated[Gate, "wired"]
Injected = Annotated[Gate, Depends()]
def leave(it: Injected): pass ==> reference=Injected
def enter(it: Wired):
    it.lift() ==> Gate.lift
@pytest.fixture
def gate():
    yield Gate()
def plain():
    return Gate()
//- unit/test_gate.py
import pytest
def test_lifts(gate, plain):
    gate.lift() ==> Gate.lift
    plain.lift() ==> nothing
@pytest.mark.parametrize("gate", [1])
def test_given(gate):
    gate.lift() ==> nothing
"#,
    );
}

#[test]
fn active_record_and_rspec_give_their_models() {
    check(
        r#"
//- zoo.rb
class Record < ActiveRecord::Base; end
module Counted
  class_methods do
    def tally; end
  end
end
class Pony < Record
  include Counted
  scope :tame, -> { where(wild: false) }
  def feed; end
end
class Pen < Record
  has_many :ponies
  has_one :star, class_name: "Pony"
  belongs_to :pony, polymorphic: true
  def tour
    ponies.each { |one| one.feed } ==> Pony.feed
    star.feed ==> Pony.feed
    pony.feed ==> nothing
    Pony.where(a: 1).tame.first.feed ==> Pony.tame Pony.feed
    Pony.tally ==> Counted.tally
  end
end
//- zoo_spec.rb
describe Pen do
  subject { Pony.take }
  let(:pen) { described_class.take }
  it "runs" do
    subject.feed ==> Pony.feed
    pen.tour ==> Pen.tour
  end
end
"#,
    );
}

#[test]
fn an_eloquent_query_gives_its_model_and_is_not_one() {
    check(
        r#"
//- zoo.php
<?php
use Illuminate\Database\Eloquent\Model;
class Pony extends Model {
  function delete() {}
  function scopeTame($query) {}
}
function tour() {
  Pony::tame()->latest()->first()->delete(); ==> Pony.scopeTame Pony.delete
  Pony::where('a', 1)->delete(); ==> nothing
  foreach (Pony::all() as $pony) { $pony->delete(); } ==> Pony.delete
}
"#,
    );
}

#[test]
fn spring_data_and_lombok_give_their_entities() {
    check(
        r#"
//- Zoo.java
import org.springframework.data.repository.CrudRepository;
@lombok.Builder @lombok.Setter
class Pony { int age; void feed() {} }
interface Ponies extends CrudRepository<Pony, Long> {}
class Zoo {
  void tour(Ponies ponies, Pony pony) {
    ponies.save(pony).feed(); ==> Pony.feed
    pony.setAge(1); ==> Pony.age
    Pony.builder().age(2).build().feed(); ==> Pony.age Pony.feed
  }
}
"#,
    );
}

#[test]
fn a_service_container_and_a_table_give_what_they_are_asked_for() {
    check(
        r#"
//- Zoo.cs
class Pony { public void Feed() {} }
class Zoo {
  async Task Tour(WebApplication app, DbSet<Pony> ponies) {
    app.Services.GetService<Pony>().Feed(); ==> Pony.Feed
    (await ponies.AsNoTracking().SingleAsync()).Feed(); ==> Pony.Feed
  }
}
"#,
    );
}

#[test]
fn an_extractor_gives_what_it_holds() {
    check(
        r#"
//- src/lib.rs
use axum::{Extension, Json};
struct Pony;
impl Pony { fn feed(&self) {} }
fn tour(Json(sent): Json<Pony>, kept: Extension<Pony>) {
    sent.feed(); ==> Pony.feed
    kept.feed(); ==> Pony.feed
}
"#,
    );
}

#[test]
fn markup_and_stores_reach_methods() {
    check(
        r#"
//- nuxt.config.ts
export default defineNuxtConfig({});
//- zoo.ts
import { create } from "zustand";
export class Pony { feed() {} }
const usePen = create<{ pony: Pony }>()(() => load());
usePen((pen) => pen.pony).feed(); ==> usePen Pony.feed
usePen.getState().pony.feed(); ==> Pony.feed
//- app/Pen.vue
<script setup>
import { Pony } from "~~/zoo";
const pony = new Pony();
</script>
<template><a @click="pony.feed()" /></template> ==> Pony.feed
"#,
    );
}

#[test]
fn options_and_routers_have_their_members() {
    let repo = check(
        r#"
//- Pen.vue
<template>
  <a @click="feed" /> ==> default.feed
  <a class="feed" /> ==> nothing
</template>
<script>
export default {
  created() { this.feed(); }, ==> default.feed
  methods: { feed() {} },
};
</script>
//- zoo.ts
function count() {}
export const zoo = router({ ponies: procedure.query(() => count()) });
"#,
    );
    let router = repo.graph().file_at("zoo.ts").unwrap();
    assert!(router.symbols().any(|symbol| symbol.qualified_name() == "zoo.ponies"));
}

#[test]
fn nuxt_and_a_registry_import_unasked() {
    let repo = check(
        r#"
//- shop/nuxt.config.ts
export default defineNuxtConfig({});
//- shop/app/composables/pen.ts
export function usePen() {}
//- shop/server/utils/gate.ts
export function lift() {}
//- shop/server/api/open.ts
lift(); usePen(); ==> lift
//- shop/app/components/pony/PonyCard.vue
<template><b /></template>
//- shop/app/pages/index.vue
<script setup>
usePen(); lift(); ==> usePen
</script>
<template><lazy-pony-card /></template> ==> shop/app/components/pony/PonyCard.vue:default
//- other/package.json
{}
//- other/components.d.ts
declare module 'vue' { export interface GlobalComponents {
  Sign: typeof import('./Board.vue')['default']
} }
//- other/Board.vue
<template><b /></template>
//- other/App.vue
<template><Sign />{{ usePen() }}</template> ==> other/Board.vue:default
"#,
    );
    let board = repo.graph().file_at("other/Board.vue").unwrap();
    assert!(board.importers().any(|import| import.from.path() == "other/App.vue"));
}

#[test]
fn a_store_gives_its_actions() {
    check(
        r#"
//- zoo.ts
import { create } from "zustand";
import { defineStore } from "pinia";
const usePen = create(() => ({ sweep: () => {} }));
const useBarn = defineStore("barn", { state: () => ({ hay: 1 }), actions: { stack() {} } });
function mow() {}
const useField = defineStore("field", () => ({ mow }));
function work() {
  const sweep = usePen((pen) => pen.sweep);
  sweep(); ==> usePen.sweep
  useBarn().stack(); ==> useBarn useBarn.stack
  useField().mow(); ==> useField mow
}
"#,
    );
}

#[test]
fn an_own_class_is_not_the_librarys_of_that_name() {
    check(
        r#"
//- own.py
class Pony:
    def feed(self): pass
class Session:
    def open(self): pass
class Model: pass
class Pen(Model):
    def feed(self): pass
//- zoo.py
from own import Pen, Pony, Session
def tour(session: Session):
    session.open() ==> Session.open
    session.get(Pony, 1).feed() ==> nothing
    Pen.objects.first().feed() ==> nothing
//- Model.php
<?php
namespace Zoo;
class Model {}
//- zoo.php
<?php
use Zoo\Model;
class Foal extends Model { function feed() {} }
Foal::query()->first()->feed(); ==> nothing
"#,
    );
}
