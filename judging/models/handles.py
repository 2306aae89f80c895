"""Names for things that an assessor may see.

Primary keys follow file order, so they would tell too much.
"""

import secrets


def new_handle() -> str:
    return secrets.token_hex(12)
