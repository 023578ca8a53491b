use expect_test::expect;

use super::findings_however_saved;

#[test]
fn a_url_is_followed_through_the_variables_of_its_file() {
    let files = r#"
//- api.py
from fastapi import FastAPI
app = FastAPI()
@app.get("/api/books", name="shelf:all")
def books(): ...
@app.delete("/api/books/{id}")
def burn(): ...
//- tests/test_books.py
class Books:
    def setUp(self):
        self.url = "/api/books/%d" % 1
    def test_burn(self):
        url = "/api/books"
        self.client.get(url)
        self.client.delete(self.url)
    def test_other(self, url):
        self.client.get(url)
        self.client.get(app.url_path_for("shelf:all"))
//- web/books.ts
const base = "/api";
const paths = { one: (id: string) => `${base}/books/${id}` };
class Books {
  all = endpoint("api/books");
  list() { return this.http.get<Book[]>(this.all); }
  burn(id) { return del(paths.one(id)); }
}
useAPI("/api/books");
http.get("books");
cache.get("books");
$.ajax({ url: "/api/books/1", type: "delete" });
//- templates/books.html
<a href="/api/books">All</a> <a href="//elsewhere/api/books">
<b hx-delete="/api/books/{{ book.id }}">
<form method="post" action="/api/books">
<a th:href="@{/api/books(page=1)}">
//- client.go
package client
func list() { c.Get(ctx, "/api/books") }
"#;
    expect![[r#"
        GET /api/books books
        DELETE /api/books/{id} burn
        client.go:2 asks GET /api/books books
        templates/books.html:1 asks GET /api/books books
        templates/books.html:2 asks DELETE /api/books/{id} burn
        templates/books.html:4 asks GET /api/books books
        tests/test_books.py:6 asks GET /api/books books
        tests/test_books.py:7 asks DELETE /api/books/{id} burn
        tests/test_books.py:10 asks GET /api/books books
        web/books.ts:5 asks GET /api/books books
        web/books.ts:6 asks DELETE /api/books/{id} burn
        web/books.ts:8 asks GET /api/books books
        web/books.ts:9 asks GET /api/books books
        web/books.ts:11 asks DELETE /api/books/{id} burn
    "#]]
    .assert_eq(&findings_however_saved(files));
}
