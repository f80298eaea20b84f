import ast
from graphlib import TopologicalSorter
from importlib.util import resolve_name

from tests.support import ROOT

FLOORS = [
    "outputs",
    "disk_cache",
    "kb",
    "formats models retrieval",
    "pipeline",
    "pretraining report",
    "web",
    "review service",
    "cli",
]
LEVELS = {package: level for level, floor in enumerate(FLOORS) for package in floor.split()}
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in (ROOT / "spacy_elsr").rglob("*.py")
}


def imports_of(module):
    """All that it imports of the package, also in functions and for type checking."""
    path = MODULES[module]
    home = ".".join(path.parent.relative_to(ROOT).parts)
    for node in ast.walk(ast.parse(path.read_text(encoding="utf8"))):
        if isinstance(node, ast.ImportFrom) and node.level:
            target = resolve_name("." * node.level + (node.module or ""), home)
            named = (f"{target}.{alias.name}" for alias in node.names)
            yield from (name if name in MODULES else target for name in named)


def with_packages(module, imported):
    """Importing a module first runs its packages, but for those that are running already."""
    parts = imported.split(".")
    packages = (".".join(parts[:end]) for end in range(1, len(parts)))
    return {imported, *(p for p in packages if not f"{module}.".startswith(f"{p}."))}


def test_imports_run_down_the_floors():
    def package(module):
        return [*module.split("."), ""][1]

    pairs = {
        (package(module), package(other)) for module in MODULES for other in imports_of(module)
    }
    assert [(a, b) for a, b in pairs if a != b and LEVELS.get(b, -1) >= LEVELS.get(a, 99)] == []


def test_no_imports_form_a_circle():
    graph = {m: set().union(*(with_packages(m, i) for i in imports_of(m))) for m in MODULES}
    assert set(TopologicalSorter(graph).static_order()) == set(MODULES)
