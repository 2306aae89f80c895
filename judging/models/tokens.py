"""Secrets for links and the API. Only their hashes are stored."""

import hashlib
import secrets

TOKEN_BYTES = 24


def new_token() -> str:
    # Hexadecimal, since mail and chat programs cut a link that ends in "-" or "_".
    return secrets.token_hex(TOKEN_BYTES)


def hash_token(token: str) -> str:
    # A fast hash is enough for 192 random bits: there is nothing to guess.
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
