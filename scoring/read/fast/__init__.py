"""The fast path for regular files: it splits bytes with vector operations and never makes a string
per line.

Its readers return None for anything unusual, be it a comment, an extra column or a fault, and a
plain reader takes over. So they word no errors, and whatever they do return is exactly what the
plain reader would.
"""
