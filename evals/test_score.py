"""The scoring must be able to fail: `python -m unittest discover evals`."""

import unittest
from collections import defaultdict

import answers
from floors import Figure
from score import Record, score

CHARGE = {"file": "billing.py", "name": "charge", "start": 3, "end": 9, "kind": "function"}
AT_CHARGE = {"file": "billing.py", "name": "charge", "line": 3}
ELSEWHERE = {"file": "battery.py", "name": "charge", "line": 3}


def site(line: int, *targets: Record, **more: object) -> Record:
    place = {"file": "shop.py", "line": line, "exprLine": line, "name": "charge"}
    return {**place, "form": "plain", "targets": list(targets), **more}


def edge(line: int, to: Record, confidence: str = "exact") -> Record:
    return {"file": "shop.py", "line": line, "name": "charge", "to": to, "confidence": confidence}


def scored(kind: str, true: list[Record], claimed: list[Record], skip: str | None = None) -> Record:
    truth = defaultdict(list, {"file": [{"path": "shop.py"}], kind: true})
    return score(truth, defaultdict(list, {kind: claimed}), skip, 0)


def calls(sites: list[Record], edges: list[Record], tier: str = "confident") -> tuple[float | None, float | None]:
    summary = scored("call", sites, edges)[tier]["all"]
    return summary["precision"], summary["recall"]


class Calls(unittest.TestCase):
    def test_a_missing_edge_costs_recall_and_a_wrong_one_costs_both(self) -> None:
        sites = [site(1, CHARGE), site(2, CHARGE)]
        self.assertEqual(calls(sites, [edge(1, AT_CHARGE), edge(2, AT_CHARGE)]), (1, 1))
        self.assertEqual(calls(sites, [edge(1, AT_CHARGE)]), (1, 0.5))
        self.assertEqual(calls(sites, [edge(1, AT_CHARGE), edge(2, ELSEWHERE)]), (0.5, 0.5))

    def test_a_namesake_outside_the_declaration_is_wrong(self) -> None:
        self.assertEqual(calls([site(1, CHARGE)], [edge(1, AT_CHARGE | {"line": 10})]), (0, 0))

    def test_an_edge_from_a_call_of_a_library_is_wrong(self) -> None:
        self.assertEqual(calls([site(1)], [edge(1, AT_CHARGE)]), (0, None))

    def test_repeating_a_right_edge_gains_nothing(self) -> None:
        edges = [edge(1, AT_CHARGE)] * 9 + [edge(1, ELSEWHERE)]
        self.assertEqual(calls([site(1, CHARGE)], edges), (0.5, 1))

    def test_a_guess_counts_only_among_the_guesses(self) -> None:
        sites, edges = [site(1, CHARGE)], [edge(1, AT_CHARGE, "guess")]
        self.assertEqual(calls(sites, edges), (None, 0))
        self.assertEqual(calls(sites, edges, "with_guesses"), (1, 1))

    def test_a_constructor_stands_for_its_class(self) -> None:
        sites = [site(1, CHARGE | {"kind": "class"})]
        self.assertEqual(calls(sites, [edge(1, AT_CHARGE | {"name": "__init__", "line": 4})]), (1, 1))

    def test_what_the_oracle_cannot_judge_is_counted_apart(self) -> None:
        sites = [site(1, unknown=True), site(2, neutral=[CHARGE])]
        result = scored("call", sites, [edge(line, AT_CHARGE) for line in (1, 2, 3)])["confident"]
        self.assertIsNone(result["all"]["precision"])
        self.assertEqual(result["unjudged_edges"], {"unknown": 1, "neutral": 1, "no_such_site": 1})

    def test_skipped_files_count_on_neither_side(self) -> None:
        result = scored("call", [site(1, CHARGE)], [edge(1, ELSEWHERE)], skip="^shop")
        self.assertEqual(result["confident"]["all"], {"precision": None, "recall": None, "wrong": 0, "true": 0})


class Imports(unittest.TestCase):
    def test_the_file_behind_a_barrel_is_right_and_any_other_is_wrong(self) -> None:
        true = [{"from": "shop.py", "to": "pay/__init__.py", "through": ["pay/card.py"]}]
        claimed = [{"from": "shop.py", "to": to} for to in ("pay/card.py", "pay/cash.py")]
        self.assertEqual(scored("import", true, claimed)["imports"], {"precision": 0.5, "recall": 1, "wrong": 1, "true": 1})


class Answers(unittest.TestCase):
    def test_a_name_must_be_whole(self) -> None:
        symbol: answers.Symbol = {"file": "billing.py", "name": "charge"}
        self.assertFalse(answers.is_named(symbol, "billing.py:3 recharge"))
        self.assertTrue(answers.is_named(symbol, "billing.py:3 refund\nshop.py:1 charge"))

    def test_source_must_have_every_line_under_its_own_number(self) -> None:
        lines = [(1, "def charge():"), (2, ""), (3, "    pass")]
        self.assertTrue(answers.has_source(lines, "1\tdef charge():\n3\t    pass"))
        self.assertFalse(answers.has_source(lines, "1\tdef charge():\n4\t    pass"))


class Floors(unittest.TestCase):
    def test_a_drop_fails_and_so_does_judging_nothing(self) -> None:
        self.assertEqual([Figure("", measured, 0.9).holds for measured in (0.9, 0.89, None)], [True, False, False])
