#!/usr/bin/env python
"""`python manage.py X` is `tagpool X`."""

import sys

from judging.cli import main

if __name__ == "__main__":
    sys.exit(main())
