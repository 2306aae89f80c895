"""All of one photo's tags in one place: a table's cell, a JSON value, a line or a small file."""
