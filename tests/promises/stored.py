"""Putting what a release stored into a new installation, without running any of Tagpool's code."""

import gzip
import zipfile
from contextlib import closing


def unpack(folder, server):
    """`folder` is a release's `sqlite` or `postgres`, whichever `server` uses."""
    with zipfile.ZipFile(folder / "data.zip") as archive:
        archive.extractall(server.data_dir)
    if url := server.env.get("TAGPOOL_DATABASE_URL"):
        import psycopg2

        dump = gzip.decompress((folder / "database.sql.gz").read_bytes()).decode()
        with closing(psycopg2.connect(url)) as connection, connection:
            connection.cursor().execute(dump)
