"""`application`, for a WSGI server of your own. Run `tagpool worker` beside it, for the jobs."""

import os

import django
from django.db import connection

os.environ["DJANGO_SETTINGS_MODULE"] = "judging.settings"
django.setup()

# These need the models, which exist only now.
from judging.db.migrate import prepare_database  # noqa: E402
from judging.server.application import Application  # noqa: E402

prepare_database()
# The server may go on to fork, and a connection must not be shared.
connection.close()
application = Application()
