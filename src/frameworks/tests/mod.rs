mod brief;
mod requests;
mod routes;
mod tables;
mod templates;

use expect_test::expect;

use crate::base::model::{SymbolKind, Topic};
use crate::snapshot::{Route, Symbol};
use crate::testing::Repo;

/// Every route, request, table and joined edge, a line each.
fn findings(repo: &Repo) -> String {
    let mut lines = Vec::new();
    let row = |it: Route<'_>| {
        let handler = it.handler.map_or("-".into(), Symbol::qualified_name);
        format!("{} {} {handler}\n", it.method, it.path)
    };
    for file in repo.graph().files() {
        lines.extend(file.routes().map(row));
        lines.extend(
            file.requests()
                .map(|it| format!("{}:{} asks {}", file.path(), it.lines.start, row(it.clone()))),
        );
        let tables = file.symbols().filter(|symbol| symbol.kind() == SymbolKind::Table);
        lines.extend(tables.map(|table| format!("{}\n", table.signature())));
        for site in file.sites().filter(|site| site.via().is_some()) {
            let is_told = |it: &Symbol<'_>| {
                !it.kind().is_callable()
                    || !file.path().contains("routes") && !site.name().contains(' ')
            };
            lines.extend(
                site.to()
                    .filter(is_told)
                    .map(|to| format!("{}:{} → {}\n", file.path(), site.line(), to.name())),
            );
        }
    }
    lines.concat()
}

/// The findings, which Windows' line ends must not change, and which a cut in every line must not
/// crash.
fn findings_however_saved(files: &str) -> String {
    let rewritten = |change: &dyn Fn(&str) -> String| {
        let lines = files
            .lines()
            .map(|it| if it.is_empty() || it.starts_with("//- ") { it.into() } else { change(it) });
        Repo::new(&(lines.collect::<Vec<String>>().join("\n") + "\n"))
    };
    for tenths in [3, 6, 9] {
        let cut = rewritten(&|line| line[..line.len() * tenths / 10].into());
        assert!(cut.graph().skipped().all(|(path, _)| !path.contains("frameworks")));
    }
    let found = findings(&Repo::new(files));
    assert_eq!(findings(&rewritten(&|line| format!("{line}\r"))), found);
    found
}

#[test]
fn rails_nests_resources_and_joins_views_models_and_specs() {
    let files = r#"
//- Gemfile
gem "rails"
//- config/routes.rb
Rails.application.routes.draw do
  root "shelves#index"
  resources :shelves, only: %i[index] do
    resources :books, only: [:create, :show], shallow: true do
      post :lend, on: :member
    end
  end
  scope "/v2", module: :api do
    match "ping" => "status#ping", via: [:get, :post]
  end
end
//- app/controllers/books_controller.rb
class BooksController
  def show; end
  def lend; end
end
//- app/helpers/books_helper.rb
module BooksHelper
  def spine(book); end
end
//- app/models/book.rb
class Book < ApplicationRecord
end
//- app/views/books/show.html.erb
<%= spine @book %> <%# spine %>
<%= render "cover", to: lend_book_path(@book) %>
//- app/views/books/_cover.html.erb
<img>
//- db/schema.rb
ActiveRecord::Schema[8.0].define(version: 1) do
  create_table "books", force: :cascade do |t|
    t.string "title"
    t.index ["title"]
  end
end
//- spec/books_spec.rb
post "/books/#{book.id}/lend"
"#;
    expect![[r#"
        app/controllers/books_controller.rb:2 → books/show.html.erb
        app/models/book.rb:1 → books
        app/views/books/show.html.erb:2 asks POST /books/:id/lend BooksController.lend
        app/views/books/show.html.erb:1 → spine
        app/views/books/show.html.erb:2 → books/_cover.html.erb
        GET / -
        GET /shelves -
        POST /shelves/:shelf_id/books -
        GET /books/:id BooksController.show
        POST /books/:id/lend BooksController.lend
        GET /v2/ping -
        POST /v2/ping -
        table books(title)
        spec/books_spec.rb:1 asks POST /books/:id/lend BooksController.lend
    "#]]
    .assert_eq(&findings_however_saved(files));
}

#[test]
fn laravel_follows_groups_into_files_and_migrations_in_order() {
    let files = r#"
//- composer.json
{"require": {"laravel/framework": "^12"}}
//- app/Provider.php
<?php
Route::prefix('v1')->name('v1.')->group(base_path('routes/api.php'));
//- app/Loans.php
<?php
class Loans { function store() { return view('loans.done'); } function renew() {} }
//- resources/views/loans/done.blade.php
<a href="{{ route('v1.renew') }}">
//- routes/api.php
<?php
Route::apiResource('members.loans', Loans::class)->only('store');
Route::controller(Loans::class)->group(function () { Route::put('renew', 'renew')->name('renew'); });
//- database/migrations/1_start.php
<?php
return new class { function up() {
  Schema::create($names['rentals'], function ($t) { $t->id(); $t->date('due')->index(); $t->string('memo'); });
  Schema::create('drafts', function ($t) {});
}
function down() { Schema::drop('rentals'); } };
//- database/migrations/2_tidy.php
<?php
Schema::rename('rentals', 'loans'); Schema::dropIfExists('drafts');
Schema::table('loans', function ($t) { $t->dropColumn(['memo']); });
"#;
    expect![[r#"
        app/Loans.php:2 → loans/done.blade.php
        table loans(id, due)
        resources/views/loans/done.blade.php:1 asks PUT /v1/renew Loans.renew
        POST /v1/members/{member}/loans Loans.store
        PUT /v1/renew Loans.renew
    "#]]
    .assert_eq(&findings_however_saved(files));
}

#[test]
fn django_mounts_view_sets_through_includes() {
    let files = r#"
//- site/urls.py
from django.urls import include, path
urlpatterns = [path("api/", include("library.urls"))]
//- library/urls.py
from rest_framework import routers, viewsets
class Books(viewsets.ReadOnlyModelViewSet):
    @action(detail=True, methods=["post"], url_path="check-out")
    def lend(self): ...
router = routers.SimpleRouter()
router.register("books", Books, basename="book")
urlpatterns = router.urls
//- library/models.py
from django.db import models
class Dated(models.Model):
    class Meta:
        abstract = True
class Book(Dated):
    shelf = models.ForeignKey("Shelf")
    authors = models.ManyToManyField("Author")
//- tests/test_books.py
client.post(reverse("book-lend", args=[1]))
"#;
    expect![[r#"
        table library_book(shelf_id)
        table library_book_authors()
        library/models.py:5 → library_book
        POST /api/books/<pk>/check-out/ Books.lend
        GET /api/books/ Books
        GET /api/books/<pk>/ Books
        library/urls.py:6 → lend
        tests/test_books.py:1 asks POST /api/books/<pk>/check-out/ Books.lend
    "#]]
    .assert_eq(&findings_however_saved(files));
}

#[test]
fn a_prefix_comes_from_its_setting_or_is_shown_as_unknown() {
    let files = r#"
//- api.py
from fastapi import APIRouter, FastAPI
ROOT = "/v3"
app, known, unknown = FastAPI(), None, None
books = APIRouter(prefix=ROOT)
loans = APIRouter(prefix=tenant)
@books.get("/books")
def all_books(): ...
@loans.get("/loans")
def all_loans(): ...
//- web/books.ts
fetch(`${host}/v3/books?page=1`);
fetch("https://example.com/v3/books");
fetch("/v3/books", { method: "DELETE" });
//- src/main.ts
import { NestFactory } from "@nestjs/core";
app.setGlobalPrefix("api"); app.enableVersioning({ defaultVersion: "2" });
//- src/fines.ts
@Controller("fines")
export class Fines {
  @Get(":id") one() {}
}
"#;
    expect![[r#"
        GET /v3/books all_books
        GET /${tenant}/loans all_loans
        GET /api/v2/fines/:id Fines.one
        web/books.ts:1 asks GET /v3/books all_books
    "#]]
    .assert_eq(&findings_however_saved(files));
}

#[test]
fn attributes_give_routes_in_csharp_and_php() {
    let files = r#"
//- Books.cs
using Microsoft.AspNetCore.Mvc;
[Route("api/[controller]")]
public abstract class Base : ControllerBase {}
public class BooksController : Base {
  [HttpGet("{id}")]
  public int One() => 1;
  [HttpPost, Route("~/lend")]
  public int Lend() => 1;
}
//- Program.cs
var admin = app.MapGroup("/admin");
admin.MapGroup("fines").MapDelete("{id}", () => 1);
//- src/Loans.php
<?php
use Symfony\Component\Routing\Attribute\Route;
#[Route('/loans')]
class Loans {
  #[Route('/{id}', name: 'loan', methods: ['GET', 'PUT'])]
  public function one() {}
}
"#;
    expect![[r#"
        GET /api/Books/{id} BooksController.One
        POST /lend BooksController.Lend
        DELETE /admin/fines/{id} -
        GET /loans/{id} Loans.one
        PUT /loans/{id} Loans.one
    "#]]
    .assert_eq(&findings_however_saved(files));
}

#[test]
fn mounted_routers_keep_their_prefixes_in_go_and_rust() {
    let files = r#"
//- go.mod
module library
//- main.go
package main
import "github.com/gin-gonic/gin"
func list(c *gin.Context) {}
func books(g *gin.RouterGroup) { g.GET("/books", list) }
func main() {
	v1 := gin.Default().Group("/v1")
	books(v1)
}
//- src/main.rs
use axum::{Router, routing::get};
fn all() {}
fn add() {}
fn loans() -> Router { Router::new().route("/", get(all).post(add)) }
fn main() {
    let api = Router::new().nest("/loans", loans());
    Router::new().nest("/api", api);
}
"#;
    expect![[r#"
        GET /v1/books list
        GET /api/loans all
        POST /api/loans add
    "#]]
    .assert_eq(&findings_however_saved(files));
}

#[test]
fn files_and_procedures_are_routes() {
    let files = r#"
//- package.json
{"dependencies": {"@sveltejs/kit": "2", "nuxt": "4", "@trpc/server": "11"}}
//- src/routes/(shop)/books/[id]/+server.ts
export function DELETE() {}
//- server/api/loans/index.post.ts
export default function lend() {}
//- rpc.ts
const books = router({ list: procedure.query(() => []) });
export const app = router({
  books,
  fines: router({ pay: procedure.input(sum).mutation(() => 1) }),
});
//- page.ts
api.books.list.useQuery();
"#;
    expect![[r#"
        page.ts:1 asks GET /${trpc}/books.list books.list
        GET /${trpc}/books.list books.list
        POST /${trpc}/fines.pay app.pay
        POST /api/loans lend
        DELETE /books/[id] DELETE
    "#]]
    .assert_eq(&findings_however_saved(files));
}

const SERVICE: &str = r#"
//- library.proto
package lib.v1;
service Desk {
  rpc Lend(LendRequest) returns (Loan) { option (google.api.http) = { post: "/v1/{name=books/*}:lend" }; }
}
//- db/V9__loans.sql
CREATE TABLE IF NOT EXISTS public."loans" (id int, memo text, PRIMARY KEY (id));
//- db/V10__due.sql
ALTER TABLE loans ADD COLUMN due date, DROP COLUMN memo;
-- +goose Down
DROP TABLE loans;
//- desk.go
package desk
type Server struct{}
func (s Server) Lend(r *LendRequest) { run("INSERT INTO loans VALUES (1)"); say("Take it from loans") }
//- web/lend.ts
export function lend() { deskClient.lend({}); mailClient.lend(); }
"#;

#[test]
fn a_click_leads_through_an_rpc_to_a_table() {
    expect![[r#"
        table loans(id, due)
        desk.go:3 → loans
        POST /lib.v1.Desk/Lend Server.Lend
        POST /v1/{name=books/*}:lend Server.Lend
        library.proto:3 → Lend
        web/lend.ts:1 asks POST /lib.v1.Desk/Lend Server.Lend
    "#]]
    .assert_eq(&findings(&Repo::new(SERVICE)));
}

#[test]
fn a_refresh_finds_what_a_first_index_finds() {
    let mut repo = Repo::new(SERVICE);
    let (renaming, asking) = ("ALTER TABLE loans RENAME TO rentals;\n", "deskClient.lend({});\n");
    let before = findings(&repo);
    repo.write("db/V11__rename.sql", renaming);
    repo.write("a.ts", asking);
    repo.refresh();
    let fresh =
        Repo::new(&format!("{SERVICE}//- db/V11__rename.sql\n{renaming}//- a.ts\n{asking}"));
    assert_ne!(findings(&repo), before);
    assert_eq!(findings(&repo), findings(&fresh));
    assert_eq!(repo.graph().symbol_count(), fresh.graph().symbol_count());
}

#[test]
fn the_brief_holds_only_what_the_manifests_say() {
    let repo = Repo::new(
        r#"
//- Gemfile
gem "sinatra"
# gem "rails"
//- Makefile
lint := 1
test: build
//- web/package.json
{"packageManager": "pnpm@10", "scripts": {"dev": "vite", "test": "no test specified"}, "dependencies": {"vue": "3"}}
//- web/main.js
//- examples/old/package.json
{"dependencies": {"react": "18"}}
//- spec/a_spec.rb
"#,
    );
    let facts = Topic::ALL
        .iter()
        .map(|&topic| format!("{topic}: {:?}\n", Vec::from_iter(repo.graph().brief(topic))));
    expect![[r#"
        stack: ["Sinatra", "Vue"]
        command: ["make test", "in web/: pnpm dev"]
        place: ["tests spec/"]
        unread-router: ["Sinatra"]
    "#]]
    .assert_eq(&facts.collect::<String>());
}

#[test]
fn models_name_their_tables() {
    let files = r#"
//- package.json
{"dependencies": {"drizzle-orm": "1"}}
//- schema.prisma
model Book {
  id Int @id
  title String @map("name")
  @@map("books")
}
//- fines.ts
export const fines = pgTable("fines", {});
//- loans.py
from sqlalchemy import Column
class Loan(Base):
    __tablename__ = "loans"
"#;
    expect![[r#"
        table fines()
        fines.ts:1 → fines
        table loans()
        loans.py:2 → loans
        table books(id, title)
    "#]]
    .assert_eq(&findings_however_saved(files));
}
