from salticid.net.politeness import Throttle, retry_after


def answer(throttle, at, seconds=0.01):
    throttle.on_request(at - seconds)
    throttle.on_response(at, seconds)
    return throttle.ready_at - at


def refuse(throttle, at, wait=None):
    throttle.on_request(at - 0.01)
    throttle.on_overload(at, 0.01, wait, counts=True)
    return throttle.ready_at - at


def test_a_backoff_doubles_and_then_fades():
    throttle = Throttle(1.0)
    assert [refuse(throttle, at) for at in (100, 200, 300)] == [2, 4, 8]
    assert [answer(throttle, at) for at in (400, 500, 600, 700)] == [4, 2, 1, 1]


def test_requests_in_flight_together_count_as_one_failure():
    throttle = Throttle(0.0)
    for _ in range(8):
        throttle.on_request(99)
    for number in range(8):
        throttle.on_overload(100 + number / 100, 1 + number / 100, None, counts=True)
    assert throttle.failures == 1


def test_a_slow_response_adds_a_pause_unless_the_delay_is_lifted():
    assert answer(Throttle(1.0), 100, seconds=5) == 5
    assert answer(Throttle(0.0), 100, seconds=5) == 0


def test_retry_after_is_seconds_or_a_date():
    assert refuse(Throttle(0.0), 100, retry_after("30")) == 30
    assert retry_after("Wed, 21 Oct 2015 07:28:30 GMT", "Wed, 21 Oct 2015 07:28:00 GMT") == 30
    assert retry_after("Wed, 21 Oct 2015 07:28:30 GMT") == 0
    assert [retry_after(each) for each in (None, "soon", "-5", "²")] == [None] * 4


def test_the_delay_counts_back_by_less_than_a_known_host_needs_to_answer():
    throttle = Throttle(1.0)

    def rest_after(at, waited):
        throttle.on_request(at - waited)
        throttle.on_response(at, waited, waited)
        return round(throttle.ready_at - at, 3)

    assert [rest_after(at, 0.2) for at in (100, 200, 300)] == [1, 1, 0.83]
    # This request may have been 0.7 s on its way, so it earns no more.
    assert rest_after(400, 0.9) == 0.83
    assert rest_after(500, 0.1) == 0.915
