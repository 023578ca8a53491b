use super::super::{GRAMMAR, Python};
use crate::lang::Facts;

const EVERY_CONSTRUCT: &str = r#"#!/usr/bin/env python
"""A shop."""
from __future__ import annotations
import os.path, json as j
from . import sibling
from ..deep.module import (a, b as c)
from typing import *

if TYPE_CHECKING:
    from shop import Till
elif other():
    LIMIT = FLOOR = (
        compute(1, key=two, *rest, **more)  # A comment.
    )
else:
    pass

type Pair[T] = tuple[T, Item]
total: Money | None = (zero())

# What a basket holds.
@register(name="x")
@shop.plain
class Basket[T](Base, Generic[T], metaclass=Meta):
    size: int
    def __init__(self, till: "Till", /, lines=(default()), *items: Item, flag: bool = NO, **kw):
        self.till, self.lines = till, [line.price for line in lines if line.is_open]
        self.count = len({key: value for key, value in kw.items()})

    @property
    async def owner(self) -> Optional[Person]:
        async with connect() as db, lock:
            try:
                yield await db.first(lambda row, *more: row.id)
            except (Missing, Gone) as error:
                raise Failed(f"{error.code:{width()}} of {name!r}") from error
            finally:
                del cache[start():stop()], other.field

def decide(order):
    global counter
    counter += step() if order else -other()
    while not (found := search(x for x in order)) and more() < most():
        assert check(), explain()
    else:
        for first, (second, *others) in pairs():
            first.go({One, Two})
        else:
            give_up()
    match order.state:
        case State.OPEN | None: opened()
        case Paid(amount, by=Card() as card) if allowed(amount): card.refund()
        case {Key.ID: id, **extra}: extra.pop()
        case [head, *tail]: head.run(tail)

if __name__ == "__main__":
    decide(None)
"#;

fn dump(facts: &Facts) -> Vec<String> {
    let mut sites: Vec<_> = facts
        .sites
        .iter()
        .map(|it| format!("{} {:?} {} {:?}", it.line, it.kind, facts.name(it.name), it.from))
        .collect();
    sites.sort();
    sites.dedup();
    let symbols = facts.symbols.iter().map(|symbol| format!("{symbol:?}"));
    let imports = facts
        .imports
        .iter()
        .map(|it| format!("{} {} {} {} {:?}", it.line, it.specifier, it.item, it.names, it.flags));
    let decls = facts.decls.iter().map(|it| format!("{} {:?}", facts.name(it.name), it.shape));
    let file = format!("{} {} {}", facts.doc, facts.has_main, facts.fault);
    symbols.chain(imports).chain(decls).chain(sites).chain([file]).collect()
}

#[test]
fn both_parsers_give_the_same_facts() {
    assert_parsers_agree(EVERY_CONSTRUCT);
}

#[test]
fn a_text_of_many_pieces_reads_as_one() {
    let functions = |from: usize| -> String {
        let function = |n| format!("\n# About {n}.\n\n@mark\n\ndef f{n}():\n    return g{n}()\n");
        (from..from + super::PIECE_BYTES / 20).map(function).collect()
    };
    // What looks like a place to cut also comes behind a decorator and inside a string.
    let text = format!("{}TEXT = '''\n{}'''\n{}", functions(0), functions(1000), functions(2000));
    for source in [text.replace("@mark\n", ""), text.replace('\n', "\r\n"), text] {
        assert_parsers_agree(&source);
    }
}

#[track_caller]
fn assert_parsers_agree(source: &str) {
    let by_ruff = GRAMMAR.read_transcript(&Python::of(source), source, super::write).unwrap();
    let by_tree_sitter = GRAMMAR.read(&Python::of(source), source).unwrap();
    let (ours, theirs) = (dump(&by_ruff), dump(&by_tree_sitter));
    assert!(ours.len() > 100);
    let missing = |a: &[String], b: &[String]| -> Vec<String> {
        a.iter().filter(|line| !b.contains(line)).cloned().collect()
    };
    assert_eq!(missing(&ours, &theirs), missing(&theirs, &ours));
}

#[test]
fn what_ruff_rejects_is_left_to_tree_sitter() {
    let source = "def whole(): pass\nprint 'old'\ndef half(:\n";
    assert!(GRAMMAR.read_transcript(&Python::of(source), source, super::write).is_none());
    let facts = super::super::LANGUAGE.extract("a.py", source).unwrap();
    assert_eq!((&*facts.symbols[0].name, &*facts.fault), ("whole", "syntax error on line 3"));
}
