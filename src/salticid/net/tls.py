"""Which certificates are trusted."""

import os
import ssl
import sys

import truststore

VARIABLES = ("SSL_CERT_FILE", "SSL_CERT_DIR")
_OP_LEGACY_SERVER_CONNECT = 0x4  # `ssl` names it from Python 3.12 on


def uses_truststore() -> bool:
    """Whether the system's store is one that OpenSSL cannot find, and the user named no other.

    On Linux truststore reads every root again for each connection, so it is the last resort.
    """
    if any(map(os.environ.get, VARIABLES)):
        return False
    return sys.platform in ("darwin", "win32") or ssl.get_default_verify_paths().cafile is None


def tls_context() -> ssl.SSLContext:
    context: ssl.SSLContext
    if uses_truststore():
        context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    else:
        context = ssl.create_default_context()
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT  # browsers take older certificates
    context.options |= _OP_LEGACY_SERVER_CONNECT  # and servers from before RFC 5746
    context.set_alpn_protocols(["http/1.1"])
    return context
