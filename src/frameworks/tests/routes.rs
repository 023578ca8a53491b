use expect_test::expect;

use super::findings_however_saved;

#[test]
fn go_routers_take_constants_variables_and_lists_of_methods() {
    let files = r#"
//- go.mod
module library
//- chi.go
package main
import "github.com/go-chi/chi/v5"
const Root = "/api"
const Second = Root + "/v2"
func list() {}
func loans(r chi.Router) { r.Get("/loans", list) }
func serve(r chi.Router) {
	api := chi.NewRouter()
	api.Get("/books", list)
	api.Route("/desk", func(r chi.Router) {
		loans(r)
	})
	r.Mount(Second, api)
}
//- echo.go
package main
import "github.com/labstack/echo/v4"
func guard() {}
func others(e *echo.Echo) {
	e.GET("fines", list, guard)
	e.GET(path.Join(Root, "due"), signed(logged(list), "admin"))
	e.Match([]string{"PUT", "POST"}, Root+"/pay", list)
}
//- mux.go
package main
import "github.com/gorilla/mux"
func old(r *mux.Router) {
	admin := r.PathPrefix("/admin").Subrouter()
	admin.HandleFunc("/keys", list).Methods(http.MethodDelete)
}
"#;
    expect![[r#"
        GET /api/v2/desk/loans list
        GET /api/v2/books list
        GET /fines list
        GET /api/due list
        PUT /api/pay list
        POST /api/pay list
        DELETE /admin/keys list
    "#]]
    .assert_eq(&findings_however_saved(files));
}

#[test]
fn a_router_that_the_application_mounts_by_itself_has_an_unknown_prefix() {
    let files = r#"
//- go.mod
module library
//- main.go
package main
import "github.com/go-chi/chi/v5"
func list() {}
func attach(r chi.Router, at string, part http.Handler) { r.Mount(at, part) }
func desk() http.Handler {
	r := chi.NewRouter()
	r.Get("/loans", list)
	return r
}
func site(parts map[string]http.Handler) http.Handler {
	r := chi.NewRouter()
	r.Get("/health", list)
	for at, part := range parts { attach(r, at, part) }
	return r
}
"#;
    expect![[r#"
        GET /${attach}/loans list
        GET /health list
    "#]]
    .assert_eq(&findings_however_saved(files));
}

#[test]
fn python_keeps_the_prefixes_of_nested_lists_and_own_routers() {
    let files = r#"
//- site/urls.py
from django.urls import include, path, re_path
from rest_framework import mixins, routers
class Books(mixins.ListModelMixin): ...
def search(): ...
router = routers.SimpleRouter()
router.register("books", Books)
urlpatterns = [
    re_path("^api/", include([
        path("find/", include([path("all/", search)])),
        *router.urls,
    ])),
]
//- fines/__init__.py
from fastapi import APIRouter
prefix = "/fines"
class GuardedRouter(APIRouter): ...
router = GuardedRouter(prefix=prefix)
@router.get("/due")
def due(): ...
//- loans/__init__.py
prefix = "/loans"
"#;
    expect![[r#"
        GET /fines/due due
        GET /api/books/ Books
        ANY /api/find/all/ search
    "#]]
    .assert_eq(&findings_however_saved(files));
}

#[test]
fn constants_in_annotations_and_mounts_are_filled_in() {
    let files = r#"
//- Books.java
import org.springframework.web.bind.annotation.*;
class Paths { static final String API = "/api"; }
@RequestMapping(Paths.API + "/books")
class Books {
  @RequestMapping(method = {RequestMethod.PUT, RequestMethod.POST})
  void save() {}
}
//- fines.ts
import { Controller } from "@nestjs/core";
enum Key { Fine = "fines" }
enum Label { Fine = "A fine" }
@Controller(Key.Fine)
export class Fines {
  @Get() all() {}
}
//- app.ts
import express from "express";
const API_PREFIX = "/v1";
const loans = express.Router();
loans.get("/loans", () => 1);
express().use(API_PREFIX, loans);
"#;
    expect![[r#"
        PUT /api/books Books.save
        POST /api/books Books.save
        GET /v1/loans -
        GET /fines Fines.all
    "#]]
    .assert_eq(&findings_however_saved(files));
}

#[test]
fn settings_outside_the_routes_change_them() {
    let files = r#"
//- Gemfile
gem "rails"
//- config/application.rb
config.api_only = true
//- config/routes.rb
resource :card, except: %i[update destroy]
namespace :hooks do
  post "paid"
end
//- app/controllers/hooks_controller.rb
class HooksController
  def paid; end
end
//- config/routes.yaml
admin:
    resource:
        path: ../src/Admin/
    prefix: /admin
//- src/Admin/Keys.php
<?php
use Symfony\Component\Routing\Attribute\Route;
class Keys {
  #[Route('/keys')]
  function all() {}
}
//- routes/web.php
<?php
Route::apiResources(['fines' => Fines::class])->only('index');
Route::resource('members.loans', Loans::class)->only('show')->shallow();
"#;
    expect![[r#"
        POST /card -
        GET /card -
        POST /hooks/paid HooksController.paid
        GET /fines -
        GET /loans/{loan} -
        ANY /admin/keys Keys.all
    "#]]
    .assert_eq(&findings_however_saved(files));
}

#[test]
fn records_components_and_resources_are_routes() {
    let files = r#"
//- package.json
{"dependencies": {"nuxt": "2", "@trpc/server": "11"}}
//- pages/books/_id.vue
<template><b /></template>
//- rpc.ts
const books = { list: procedure.query(() => []) } satisfies TRPCRouterRecord;
export const app = router({ books });
//- Program.cs
using Microsoft.AspNetCore.Builder;
app.MapRazorComponents<App>();
class Fines {
  static void Map(RouteGroupBuilder group) { group.MapPut(Pay, "{id}"); }
  static void Pay() {}
}
//- Desk.razor
@page "/desk"
//- src/main.rs
use actix_web::web;
fn ping() {}
fn main() { App::new().service(web::resource("/ping").to(ping)); }
"#;
    expect![[r#"
        GET /desk -
        PUT /${group}/{id} Fines.Pay
        GET /books/[id] default
        GET /${trpc}/books.list books.list
        ANY /ping ping
    "#]]
    .assert_eq(&findings_however_saved(files));
}

#[test]
fn a_route_file_or_a_template_that_does_not_parse_is_owned_up_to() {
    let repo = crate::testing::Repo::new(
        "
//- requirements.txt
django
//- site/urls.py
urlpatterns = [ path(( ]
//- templates/book.html
<b>
{% if book
//- book.blade.php
{{ $book
",
    );
    let skipped: Vec<_> = repo.graph().skipped().collect();
    assert_eq!(skipped, [("site/urls.py", "no route could be read from it")]);
    let template = repo.graph().file_at("templates/book.html").unwrap();
    assert_eq!(template.fault(), Some("`{%` is not closed on line 2"));
    assert!(repo.graph().file_at("book.blade.php").unwrap().fault().is_some());
}
