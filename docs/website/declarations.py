"""Tell Griffe, which reads the source for the API reference, what is known only at run time."""

import inspect
import logging
from typing import Any

import griffe

from lexicon_abm import measures, rules
from lexicon_abm.learning import learners
from lexicon_abm.simulation.settings import DECLARATIONS, DEFAULTS


def describe(member: griffe.Object, text: str) -> None:
    member.docstring = griffe.Docstring(text, parent=member)


def add_catalogues(package: griffe.Module) -> None:
    """A rule's description is that of its file."""
    for name in learners.__all__:
        target = f"{getattr(learners, name).__module__}.{name}"
        package["learning.learners"].set_member(name, griffe.Alias(name, target))
    for name in rules.__all__:
        file = package["rules"][name.lower()]
        describe(file[name], file.docstring.value)
        package["rules"].set_member(name, griffe.Alias(name, file[name]))


def describe_settings(package: griffe.Module) -> None:
    for name, declared in DECLARATIONS.items():
        field = package["Settings"].all_members[name].final_target
        choices = ", ".join(f'`"{choice}"`' for choice in declared.choices)
        describe(field, f"{declared.help} One of {choices}." if choices else declared.help)
        field.value = repr(DEFAULTS[name])


def describe_measures(package: griffe.Module) -> None:
    for name, member in package["measures.Measured"].members.items():
        function = vars(measures.Measured)[name]._function
        source = package.modules_collection[f"{function.__module__}.{name}"]
        describe(member, inspect.getdoc(function) or "")
        member.annotation, member.value = source.returns, None


def add_constructor(named_tuple: griffe.Class) -> None:
    fields = [
        griffe.Parameter(name, annotation=field.annotation, default=field.value)
        for name, field in named_tuple.attributes.items()
        if field.annotation and "property" not in field.labels
    ]
    parameters = griffe.Parameters(griffe.Parameter("self"), *fields)
    named_tuple.set_member("__init__", griffe.Function("__init__", parameters=parameters))


class Strict(logging.Handler):
    """Zensical's --strict overlooks warnings about docstrings, as of an unknown argument."""

    def emit(self, record: logging.LogRecord) -> None:
        raise RuntimeError(record.getMessage())


logging.getLogger().addHandler(Strict(logging.WARNING))


class Declarations(griffe.Extension):
    def on_instance(self, *, obj: griffe.Object, **_: Any) -> None:
        if obj.docstring:  # Griffe takes only the plural for a session of the interpreter
            obj.docstring.value = obj.docstring.value.replace("\nExample:\n", "\nExamples:\n")

    def on_class_members(self, *, cls: griffe.Class, **_: Any) -> None:
        if "NamedTuple" in map(str, cls.bases):
            add_constructor(cls)

    def on_package(self, *, pkg: griffe.Module, **_: Any) -> None:
        add_catalogues(pkg)
        describe_settings(pkg)
        describe_measures(pkg)
