"""Reading runs, gold, judgments and photos, in four steps:

1. `given.document` turns a file's bytes into rows, records or arrays (`text`, `tables`).
2. A named layout turns those into photos, tags and numbers (`layouts`, `cells`).
3. `choosing` finds the layout that fits, and refuses to guess between two.
4. `checks` looks at the result, whatever the layout.
"""
