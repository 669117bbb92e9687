"""A crawl that is stopped from outside. tests/faults/test_kills.py covers the other commands."""

import time
from signal import SIGINT, SIGKILL, SIGTERM

import pytest
from faults.jobs import running, site, wait_for_requests
from faults.ledger import flaws

import salticid


@pytest.mark.parametrize(
    "signals",
    [[SIGINT], [SIGTERM], [SIGINT, SIGINT], [SIGKILL]],
    ids=["Ctrl-C", "SIGTERM", "a second Ctrl-C", "a kill"],
)
def test_a_stopped_crawl_resumes_with_nothing_lost_or_doubled(web, collection, tmp_path, signals):
    words = site(web, 40)
    unbroken = salticid.Collection(tmp_path / "unbroken")
    unbroken.crawl(words[1], delay=0)
    with running([*words, "--delay", 0.15], collection) as process:
        wait_for_requests(web, 11, process)
        for number in signals:
            process.send_signal(number)
            time.sleep(0.01)
        errors = process.communicate(timeout=60)[1]
    assert process.returncode == (-SIGKILL if SIGKILL in signals else 130)
    assert "Traceback" not in errors
    assert collection.status()["stop_reason"] == "interrupted"
    if signals in ([SIGINT], [SIGTERM]):
        assert "Interrupted" in errors
        assert collection.status()["requests"] >= 8
    collection.crawl(words[1], delay=0)
    assert flaws(collection, unbroken) == {}
