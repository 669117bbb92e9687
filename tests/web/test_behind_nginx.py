"""Sharing behind a real reverse proxy with TLS, set up as the guide says."""

import os
import re
import shutil
import socket
import ssl
import subprocess
import time
from pathlib import Path

import httpx2
import pytest
import trustme
from web.harness import PASSWORD, serving

GUIDE = Path(__file__).parents[2] / "docs/guide/web.md"
SETTINGS = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    access_log off;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .;
    uwsgi_temp_path .; scgi_temp_path .;
    server {{
        listen 127.0.0.1:{port} ssl;
        ssl_certificate site.pem; ssl_certificate_key site.pem;
        {location}
    }}
}}
"""


@pytest.fixture
def proxied(collection, tmp_path):
    """The server, and a client that reaches it through nginx."""
    program = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no nginx")
    issuer, trust = trustme.CA(), ssl.create_default_context()
    issuer.configure_trust(trust)
    certificate = issuer.issue_cert("127.0.0.1").private_key_and_cert_chain_pem
    certificate.write_to_path(tmp_path / "site.pem")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with serving(collection, names=["localhost"]) as server:
        location = re.search(r"```nginx\n(.*?)```", GUIDE.read_text(), re.DOTALL)[1]
        location = location.replace("8000", server.url.rpartition(":")[2])
        (tmp_path / "nginx.conf").write_text(SETTINGS.format(port=port, location=location))
        nginx = subprocess.Popen([program, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"])
        try:
            wait_for(port)
            origin = f"https://127.0.0.1:{port}"
            with httpx2.Client(base_url=origin, verify=trust, follow_redirects=True) as client:
                client.headers["Origin"] = origin
                yield server, client
        finally:
            nginx.terminate()
            nginx.wait()


def wait_for(port):
    for _ in range(200):
        with socket.socket() as probe:
            if not probe.connect_ex(("127.0.0.1", port)):
                return
        time.sleep(0.05)
    raise AssertionError("nginx did not start")


def test_the_owner_registers_and_searches_over_tls(proxied, senses):
    server, client = proxied
    assert client.get("/search?q=class").url.path == "/sign-in"
    account = {"name": "Ann", "password": PASSWORD, "key": server.app.owner_key}
    home = client.post("/register", data=account)
    assert (home.status_code, home.url.scheme) == (200, "https")
    assert "secure" in home.history[0].headers["set-cookie"].lower()
    assert "4 results" in client.get("/search?q=class").text
    assert "pages opened" in client.post("/search/live", json={"q": "class"}).text
    elsewhere = {"Origin": "https://other.test"}
    assert client.post("/history/clear", headers=elsewhere).status_code == 403
