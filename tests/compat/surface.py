"""Describes all that the installed kubematrix offers. To pin a release, run this in its checkout, with its Python:

python PATH/TO/surface.py > tests/compat/release-VERSION.json
"""

import argparse
import ast
import contextlib
import inspect
import io
import json
import os
import pkgutil
import re
import sys
import tempfile
from functools import cache
from importlib import import_module
from pathlib import Path
from unittest import mock

import pytest

import kubematrix
from kubematrix import cli
from kubematrix.catalogue.marker import declaration
from kubematrix.files import bundled
from kubematrix.model.errors import InputError
from kubematrix.model.needs import NEEDS


def signature(thing):
    """As "a, b=, *, c", where = marks a default. None for what is not a function or a class with a signature."""
    if not (inspect.isroutine(inspect.unwrap(thing)) or inspect.isclass(thing)):
        return None
    try:
        found = inspect.signature(thing)
    except (TypeError, ValueError):
        return None
    bare = [
        one.replace(annotation=one.empty, default=one.empty if one.default is one.empty else ...)
        for one in found.parameters.values()
    ]
    return str(inspect.Signature(bare))[1:-1].replace("Ellipsis", "")


def members(cls):
    """Its own public methods, fields and attributes, with those that its methods set on `self`."""
    node = next((one for one in _tree(cls.__module__).body if getattr(one, "name", "") == cls.__name__), None)
    if node is None:
        return []
    on_self = [
        one.attr
        for one in ast.walk(node)
        if isinstance(one, ast.Attribute) and isinstance(one.ctx, ast.Store) and getattr(one.value, "id", "") == "self"
    ]
    return _public([*_defined(node.body), *on_self])


def names(module):
    """Each name that it defines, with its signature. A package also offers what it imports from its own modules."""
    tree, found = _tree(module.__name__), {}
    offered = [
        alias.asname or alias.name
        for node in tree.body
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith(f"{module.__name__}.")
        for alias in node.names
    ]
    for name in _public([*_defined(tree.body), *offered, *getattr(module, "__all__", ())]):
        thing = getattr(module, name)
        found[name] = signature(thing)
        if inspect.isclass(thing) and thing.__module__ == module.__name__:
            found |= {f"{name}.{member}": signature(getattr(thing, member, None)) for member in members(thing)}
    return found


def modules():
    # The suites are promised by their ids, and not as code.
    found = [one.name for one in pkgutil.walk_packages(kubematrix.__path__, "kubematrix.")]
    return [import_module(name) for name in ["kubematrix", *found] if not name.endswith("__main__")]


def exceptions():
    """What each can be caught as."""
    return {
        f"{module.__name__}:{name}": [f"{base.__module__}:{base.__name__}" for base in thing.__bases__]
        for module in modules()
        for name, thing in vars(module).items()
        if inspect.isclass(thing) and issubclass(thing, BaseException) and thing.__module__ == module.__name__
        if not name.startswith("_")
    }


def arguments(parser):
    """Each flag, and each positional argument by its number, with how many values it takes, and which."""
    found = {}
    positional = [action for action in parser._actions if not action.option_strings]
    for action in parser._actions:
        for name in action.option_strings or [str(positional.index(action) + 1)]:
            found[name] = {"values": 1 if action.nargs is None else action.nargs}
            found[name] |= {"choices": list(action.choices)} if action.choices else {}
            found[name] |= {"required": True} if action.required and action.nargs not in ("?", "*") else {}
            found[name] |= {"repeats": True} if isinstance(action, argparse._AppendAction) else {}
    return found


def command(*words):
    with (
        mock.patch.object(argparse.ArgumentParser, "print_help", autospec=True) as print_help,
        contextlib.suppress(SystemExit),
    ):
        cli.main([*words, "--help"])
    return arguments(print_help.call_args.args[0]) if print_help.called else {}


def plugin():
    """What a pytest with no configuration gets from us."""
    found = {}

    class Reader:
        def pytest_configure(self, config):
            options = arguments(config._parser.optparser)
            found["options"] = {flag: takes for flag, takes in options.items() if flag.startswith("--k8s-")}
            found["settings"] = [key for key in config._parser._inidict if key.startswith("k8s_")]

    with tempfile.TemporaryDirectory() as empty, contextlib.redirect_stdout(io.StringIO()) as output:
        pytest.main([empty, "--fixtures", f"--config-file={os.devnull}", "-pno:cacheprovider"], [Reader()])
    ours = re.findall(r"fixtures defined from kubematrix\b.*\n((?:(?!-).*\n)*)", output.getvalue())
    return found | {"fixtures": sorted(re.findall(r"^(\w+)(?: \[.*\])? -- ", "".join(ours), re.MULTILINE))}


def marker_arguments():
    with pytest.raises(InputError) as refusal:
        declaration(pytest.mark.behaviour(no_such_argument=1).mark, marker_arguments, "test", True)
    return str(refusal.value).rpartition("The arguments are: ")[2].split(", ")


def behaviours():
    with contextlib.redirect_stdout(io.StringIO()) as output:
        cli.main(["list", "--json"])
    return [behaviour["id"] for behaviour in json.loads(output.getvalue())]


def scripts(checkout):
    return sorted(path.name for path in (checkout / "scripts").iterdir() if path.is_file() and os.access(path, os.X_OK))


def templates():
    """The bundled manifests, which a user's test can name too."""
    folder = bundled("fixtures")
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.y*ml*"))


def other_names(checkout):
    return {"needs": list(NEEDS), "behaviours": behaviours(), "templates": templates(), "scripts": scripts(checkout)}


@cache
def _tree(module):
    return ast.parse(Path(sys.modules[module].__file__).read_text(encoding="utf-8"))


def _defined(body):
    for node in body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            for target in getattr(node, "targets", None) or [node.target]:
                yield from (one.id for one in getattr(target, "elts", [target]) if isinstance(one, ast.Name))


def _public(names):
    return [name for name in dict.fromkeys(names) if not name.startswith("_")]


def _lines(entries):
    """JSON with a line for each entry."""
    return "{\n" + ",\n".join(f"{json.dumps(key)}: {value}" for key, value in entries.items()) + "\n}"


if __name__ == "__main__":
    commands = ["", *command()["1"]["choices"]]
    sections = {
        "modules": {module.__name__: names(module) for module in modules()},
        "exceptions": exceptions(),
        "commands": {name: command(*name.split()) for name in commands},
        "pytest": plugin() | {"marker arguments": marker_arguments()},
        "names": other_names(Path.cwd()),
    }
    print(_lines({title: _lines({k: json.dumps(v) for k, v in one.items()}) for title, one in sections.items()}))
