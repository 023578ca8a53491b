use expect_test::expect;

use super::findings_however_saved;

#[test]
fn models_and_joins_give_tables_where_there_is_no_schema() {
    let files = r#"
//- go.mod
module library
require gorm.io/gorm v1
//- store.go
package store
type LoanRule struct{}
type Fine struct{}
func (Fine) TableName() string { return "penalties" }
func open() { db.AutoMigrate(&LoanRule{}, new(Fine)) }
//- models.py
from flask_sqlalchemy import SQLAlchemy
class Member(db.Model, Searchable):
    name: Mapped[str] = mapped_column()
friends = db.Table("friends", db.Column("member_id"))
//- Book.java
@Entity
class Book {
  @JoinTable(name = "book_tag") Set<Tag> tags;
}
"#;
    expect![[r#"
        table book()
        table book_tag()
        Book.java:2 → book
        table friends(member_id)
        table member(name)
        models.py:2 → member
        table loan_rules()
        table penalties()
        store.go:2 → loan_rules
        store.go:3 → penalties
    "#]]
    .assert_eq(&findings_however_saved(files));
}

#[test]
fn a_context_gives_its_sets() {
    let files = r#"
//- Desk.cs
using Microsoft.EntityFrameworkCore;
class Card {}
class Desk { public DbSet<Card> Cards { get; } }
"#;
    expect![[r#"
        table Cards()
        Desk.cs:2 → Cards
    "#]]
    .assert_eq(&findings_however_saved(files));
}

#[test]
fn migrations_may_be_strings_in_go() {
    let files = r#"
//- migrations/1.go
package migrations
import "database/sql"
func up(tx *sql.Tx) { tx.Exec(`CREATE TABLE loans (id int)`) }
func down(tx *sql.Tx) { tx.Exec(`DROP TABLE loans`) }
"#;
    expect![[r#"
        table loans(id)
    "#]]
    .assert_eq(&findings_however_saved(files));
}

#[test]
fn only_a_librarys_model_makes_a_table() {
    let files = r#"
//- shop/models.py
from django.db import models
from softdelete import SoftDeleteModel
class Book(SoftDeleteModel): ...
class Genre(TagBase):
    color = models.CharField()
class Model: ...
class Forecast(Model): ...
"#;
    expect![[r#"
        table shop_book()
        table shop_genre(color)
        shop/models.py:3 → shop_book
        shop/models.py:4 → shop_genre
    "#]]
    .assert_eq(&findings_however_saved(files));
}

#[test]
fn alembic_gives_tables_without_models() {
    let files = r#"
//- versions/b.py
from alembic import op
def upgrade():
    op.create_table("rentals", sa.Column("id"))
def downgrade():
    op.drop_table("rentals")
//- versions/a.py
from alembic import op
def upgrade():
    op.add_column("rentals", sa.Column("due"))
    op.rename_table("rentals", "loans")
"#;
    expect![[r#"
        table loans(id, due)
    "#]]
    .assert_eq(&findings_however_saved(files));
}
