import numpy  # noqa: F401 (loads the library whose threads are counted)
from threadpoolctl import threadpool_info, threadpool_limits

from salticid.core.blas import one_thread


def threads():
    return min(pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas")


def test_the_callers_setting_returns_when_the_last_user_leaves():
    with threadpool_limits(2):
        first, second = one_thread(), one_thread()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert threads() == 1
        second.__exit__(None, None, None)
        assert threads() == 2
