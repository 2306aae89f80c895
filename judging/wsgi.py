"""`application`, for a WSGI server of your own. Run `tagpool worker` beside it, for the jobs."""

import os
from contextlib import ExitStack

import django
from django.db import connection

os.environ["DJANGO_SETTINGS_MODULE"] = "judging.settings"
django.setup()

# These need the models, which exist only now.
from judging.db.migrate import prepare_database  # noqa: E402
from judging.db.presence import marked_as_running  # noqa: E402
from judging.server.application import Application  # noqa: E402

# Never closed, so that it lasts as long as the process.
_lifetime = ExitStack()
_lifetime.enter_context(marked_as_running())
prepare_database()
# The server may go on to fork, and a connection must not be shared.
connection.close()
application = Application()
