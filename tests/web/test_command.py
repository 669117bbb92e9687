import asyncio
import re
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import httpx2
from web.harness import PASSWORD

import salticid
from salticid.store.accounts import Accounts


def test_it_prints_the_owners_link_and_ends_at_ctrl_c(tmp_path):
    command = [sys.executable, "-m", "salticid", "serve", "--port", "0", "--name", "search.test"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        try:
            told = "".join(process.stderr.readline() for _ in range(3))
            link = re.search(r"http://127\.0\.0\.1:\d+/register\S+", told)[0]
            assert 'name="password"' in httpx2.get(link, timeout=60).text
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 130
            assert "Traceback" not in process.stderr.read()
        finally:
            process.kill()


def test_python_serves_inside_a_running_loop_until_it_is_stopped(collection, caplog):
    stop = Event()

    async def notebook():
        salticid.serve(collection, port=0, stop=stop)

    with ThreadPoolExecutor() as pool:
        serving = pool.submit(asyncio.run, notebook())
        try:
            while not (caplog.messages or serving.done()):
                time.sleep(0.01)
            url = re.search(r"http://\S+", caplog.text)[0]
            assert httpx2.get(f"{url}api/pages", timeout=60).json() == []
        finally:
            stop.set()
        serving.result(60)


def test_a_port_in_use_is_told(cli, web):
    done = cli("serve", "--port", web.origin.rpartition(":")[2])
    assert (done.returncode, "choose another --port" in done.stderr) == (1, True)


def test_a_forgotten_password_is_set_from_the_terminal(cli, collection):
    accounts = Accounts(collection.path)
    accounts.register("ann", PASSWORD)
    # Without a terminal of its own, the prompt reads what is piped in.
    done = cli(
        "serve", "--set-password", "ann", input="battery staple\n" * 2, start_new_session=True
    )
    assert done.returncode == 0
    assert accounts.verify("ann", "battery staple")
