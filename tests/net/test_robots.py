import json

from salticid.core.limits import ROBOTS_BYTES
from salticid.net.robots import Robots, robots_text


def test_all_undisputed_cases_of_the_specification_suite(shared):
    lines = (shared / "data/robots/cases.jsonl").read_text("utf-8").split("\n")
    cases = [case for case in map(json.loads, filter(None, lines)) if not case["disputed"]]
    wrong = [
        case
        for case in cases
        if Robots(robots_text(case["robots"].encode()), case["user_agent"]).allows(case["url"])
        != case["allowed"]
    ]
    assert (len(cases), wrong) == (118, [])


def test_our_own_group_outranks_the_general_one():
    text = "User-agent: *\nDisallow: /\n\nUser-agent: Salticid\nDisallow: /x\nCrawl-delay: 3"
    rules = Robots(text, "salticid/1.0")
    assert rules.allows("http://a.org/y")
    assert not rules.allows("http://a.org/x")
    assert rules.crawl_delay == 3


def test_a_rule_cut_by_the_cap_is_dropped():
    body = b"User-agent: *\n".ljust(ROBOTS_BYTES - 12, b"#") + b"\nDisallow: /private"
    assert Robots(robots_text(body), "salticid").allows("http://a.org/public")
