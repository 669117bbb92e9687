"""The checks of this machine. None of them makes a request."""

import os
import shutil
import sqlite3
import ssl
from importlib.util import find_spec
from pathlib import Path

from salticid.core.checks import Check, explained, fault, ok, warning
from salticid.core.errors import SalticidError
from salticid.core.fetch import FetchError
from salticid.core.settings import USER_AGENT
from salticid.ml import encoder, hub
from salticid.ml.words import OTHER
from salticid.net import tls
from salticid.net.browser.base import NoBrowserError, find_chromium
from salticid.net.connections import ConnectionPool
from salticid.net.proxy import Proxies
from salticid.store import folder, sqlite_version

_LITTLE_ROOM = 1_000_000_000
_NO_ROOM = 20_000_000


def check_sqlite() -> Check:
    if problem := sqlite_version.sqlite_problem():
        return fault("SQLite", problem, sqlite_version.REMEDY)
    return ok("SQLite", f"version {sqlite3.sqlite_version}")


def check_certificates() -> Check:
    name = "Certificates"
    named = {variable: os.environ[variable] for variable in tls.VARIABLES if os.getenv(variable)}
    for variable, paths in named.items():
        if not any(Path(path).exists() for path in paths.split(os.pathsep)):
            return fault(name, f"{variable} names {paths}, which is missing", "correct or unset it")
    if tls.uses_truststore():
        return ok(name, "the system's store")
    source = " and ".join(named) or "the system's store"
    # A folder's certificates are read only when they are needed, so they cannot be counted.
    if tls.tls_context().cert_store_stats()["x509"] or "SSL_CERT_DIR" in named:
        return ok(name, f"{source}, through {ssl.OPENSSL_VERSION}")
    remedy = "correct or unset it" if named else "install the package ca-certificates"
    return fault(name, f"{source} holds no certificate, so HTTPS fails", remedy)


async def check_proxy(chosen: str | None) -> Check:
    try:
        proxies = Proxies(chosen).in_use()
    except SalticidError as error:
        return fault("Proxy", *explained(error.with_flags))
    pool = ConnectionPool(USER_AGENT)
    for proxy in proxies:
        try:
            (await pool.reach(proxy)).close()
        except (FetchError, OSError):
            return fault("Proxy", f"{proxy}, cannot be reached", "start it, or correct its address")
    return ok("Proxy", "; ".join(map(str, proxies)) or "none")


async def check_browser() -> Check:
    try:
        program = find_chromium()
        from salticid.net.browser.chromium import Chromium

        browser = Chromium(program, USER_AGENT)
        try:
            return ok("Browser", f"{program}, version {await browser.version()}")
        finally:
            await browser.close()
    except NoBrowserError as error:
        cause, remedy = explained(error.with_flags)
        return warning("Browser", f"{cause}, so pages that scripts make stay empty", remedy)


def check_models() -> list[Check]:
    if find_spec("onnxruntime") is None:
        finding = "ONNX Runtime is missing, so the less exact word tables are used"
        return [warning("Model", finding, "use a Python for which `pip install onnxruntime` works")]
    return [_check_model(hub.ENGLISH, "en"), _check_model(hub.MULTILINGUAL, OTHER)]


def _check_model(model: hub.ModelFile, language: str) -> Check:
    name = "Model" if model is hub.ENGLISH else "Multilingual model"
    if choice := os.environ.get(encoder.VARIABLE):
        try:
            used = encoder.load_encoder(language, download=False)
        except SalticidError as error:
            return fault(name, *explained(error.with_flags))
        kind = f"{model.name} in {choice}" if used.has_model else "the built-in word table"
        return ok(name, f"{kind}, as {encoder.VARIABLE} says")
    path = hub.cached_model(model)
    if path is None:
        return ok(name, f"{model.name} ({model.size / 1e6:.0f} MB) is downloaded when first needed")
    if not hub.is_intact(model, path):
        return fault(name, f"{path.resolve()} is damaged", "delete it to download it again")
    return ok(name, f"{model.name} is downloaded and intact")


def check_disk(collection: Path) -> Check:
    try:
        with folder.storage_errors(collection):
            folder.check(collection, must_exist=False)
            path = collection.absolute()
            existing = next(each for each in (path, *path.parents) if each.exists())
            free = shutil.disk_usage(existing).free
    except SalticidError as error:
        return fault("Disk", *explained(error.with_flags))
    remedy = "name a folder elsewhere with -c"
    if not os.access(existing, os.W_OK):
        return fault("Disk", f"{existing} is read-only", f"change its permissions, or {remedy}")
    if free < _LITTLE_ROOM:
        state = fault if free < _NO_ROOM else warning
        return state("Disk", f"{free / 1e6:.0f} MB free at {existing}", f"make room, or {remedy}")
    return ok("Disk", f"{free / 1e9:.1f} GB free at {existing}")
