use expect_test::expect;

use super::*;
use crate::commands::navigate::search::Results;
use crate::render::{Answer, Page};
use crate::testing::{Repo, answer};

const ROOM: usize = 9000;
const SHOP: &str = "
//- web/checkout.py
from orders.flow import advance
def submit_basket(request):
    return advance(request.basket)
//- orders/flow.py
from bank.card import charge_card
def advance(basket):
    return charge_card(basket.total)
//- bank/card.py
def charge_card(cents):
    \"\"\"Takes the money.\"\"\"
    return cents
//- mail/letters.py
def send_letter(to):
    # Gives up after three bounces.
    return to
//- tests/test_card.py
from bank.card import charge_card
def test_charge_card():
    charge_card(1)
";

/// With the hint about the model out of the way.
fn shop(more: &str) -> Repo {
    let repo = Repo::new(&format!("{SHOP}{more}"));
    answer(&repo, |cx| Results::of(cx, "anything"));
    repo
}

#[test]
fn a_question_gets_the_path_with_a_step_that_holds_none_of_its_words() {
    let text = answer(&shop(""), |cx| {
        Exploration::of(cx, "How does a submitted checkout get the card charged?", ROOM)
    });
    expect![[r#"
        Call path: submit_basket → advance → charge_card
        submit_basket web/checkout.py:2-3
        2	def submit_basket(request):
        3	    return advance(request.basket)
        advance orders/flow.py:2-3
        2	def advance(basket):
        3	    return charge_card(basket.total)
        charge_card bank/card.py:1-3
        1	def charge_card(cents):
        2	    """Takes the money."""
        3	    return cents
        Tests: tests/test_card.py (test_charge_card)
    "#]]
    .assert_eq(&text);
}

#[test]
fn tests_rank_low_unless_they_are_asked_for_and_comments_count() {
    let repo = shop("");
    let first =
        |text| answer(&repo, |cx| Results::of(cx, text)).split(':').next().unwrap().to_owned();
    let found = ["charging cards", "tests of charging cards", "bounced", "zebra"].map(first);
    expect![[r#"
        bank/card.py
        tests/test_card.py
        mail/letters.py
        Nothing matches those words. Try others, or `codegraph grep` for exact text.
    "#]]
    .assert_eq(&found.join("\n"));
}

#[test]
fn a_question_for_users_gets_no_namesake_and_unknown_words_are_told() {
    let repo = shop("//- games/poker.py\ndef deal_card(): ...\n");
    let text = answer(&repo, |cx| Exploration::of(cx, "Who calls charge_card on holidays?", ROOM));
    assert!(text.contains("[calls charge_card at :3]") && !text.contains("poker"), "{text}");
    assert!(text.starts_with("Words that no symbol holds: holidays\n"), "{text}");
}

#[test]
fn the_words_follow_an_edit() {
    let mut repo = shop("");
    repo.write("mail/letters.py", "def send_pigeon(to): ...\n");
    repo.refresh();
    let search = |text| answer(&repo, |cx| Results::of(cx, text));
    assert!(search("pigeons").contains("send_pigeon") && search("bounced").contains(NOTHING));
}

#[test]
fn a_long_function_keeps_its_telling_lines_within_any_room() {
    let filler = "    step = step + 1\n".repeat(200);
    let repo = shop(&format!("//- long.py\ndef settle(step):\n{filler}    refund(step)\n{filler}"));
    let cx = Context { graph: repo.graph(), workspace: &repo.workspace };
    for room in [800, 2000, 5000] {
        let exploration = Exploration::of(&cx, "Where is the refund?", room).unwrap();
        let text = Page::render(room, |page| exploration.write(page));
        assert!(text.len() <= room && text.contains("refund(step)"), "{text}");
    }
}
