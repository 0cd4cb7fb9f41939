"""A user can import each of our classes that a public function returns."""

import inspect
from importlib import import_module
from typing import get_args, get_type_hints

MODULES = [f"lexicon_abm{part}" for part in ("", ".rulekit", ".plots", ".learning")]


def classes_in(annotation):
    """Also those inside it, as in `tuple[Corpus, Gold]`."""
    if inspect.isclass(annotation):
        yield annotation
    for inner in annotation if isinstance(annotation, list) else get_args(annotation):
        yield from classes_in(inner)


def returned_by(function):
    def result_only():
        """The arguments' types may be imported only for type checkers."""

    result_only.__annotations__ = {"return": function.__annotations__["return"]}
    return classes_in(get_type_hints(result_only, inspect.unwrap(function).__globals__)["return"])


def test_returned_classes_are_exported():
    modules = map(import_module, MODULES)
    public = [getattr(module, name) for module in modules for name in module.__all__]
    returned = {kind for f in public if inspect.isfunction(f) for kind in returned_by(f)}
    ours = {kind for kind in returned if kind.__module__.startswith("lexicon_abm")}
    assert {"Samples", "Outcome", "CriticalPoint", "Corpus"} <= {kind.__name__ for kind in ours}
    assert [kind for kind in ours if kind not in public] == []
