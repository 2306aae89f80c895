"""No two folders import each other.

import-linter compares siblings only, so it misses a folder and one inside it. Here a folder stands
for the files directly in it, and imports for typing count.
"""

from pathlib import Path

import grimp
import pytest

pytestmark = pytest.mark.once


def mutual_imports(root, *packages):
    """For each pair of folders that import each other, an import in either direction."""
    graph = grimp.build_graph(*packages, cache_dir=None)

    def folder(module):
        return module if root.joinpath(*module.split(".")).is_dir() else module.rpartition(".")[0]

    examples = {
        (folder(module), folder(imported)): f"{module} -> {imported}"
        for module in sorted(graph.modules)
        for imported in sorted(graph.find_modules_directly_imported_by(module))
    }
    return [
        (example, examples[second, first])
        for (first, second), example in examples.items()
        if first < second and (second, first) in examples
    ]


def test_no_two_folders_import_each_other():
    pairs = mutual_imports(Path(__file__).parent.parent, "scoring", "judging")
    assert not pairs, "\n".join(" and ".join(pair) for pair in pairs)


def test_a_folder_and_its_own_child_are_found(tmp_path, monkeypatch):
    for name, source in {
        "__init__": "",
        "top": "from tree.child import leaf\nimport tree.bottom",
        "base": "",
        "child/__init__": "",
        "child/leaf": "from typing import TYPE_CHECKING\nif TYPE_CHECKING: from tree import base",
        "bottom/__init__": "",
        "child/more": "import tree.bottom",
    }.items():
        path = tmp_path / "tree" / f"{name}.py"
        path.parent.mkdir(exist_ok=True)
        path.write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    assert mutual_imports(tmp_path, "tree") == [
        ("tree.top -> tree.child.leaf", "tree.child.leaf -> tree.base")
    ]
