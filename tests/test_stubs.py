"""stubtest checks the extension's names, but cannot read pybind11's signatures."""

import ast
import re
from pathlib import Path

import pytest

from dynaclust import _core

STUBS = sorted(Path(_core.__file__).parent.glob("_core/*.pyi"))


def functions(body, owner):
    """Each function that a stub declares, with the real one."""
    for node in body:
        if isinstance(node, ast.FunctionDef) and not node.decorator_list:
            yield node, getattr(owner, node.name)
        elif isinstance(node, ast.ClassDef) and not node.decorator_list:
            yield from functions(node.body, getattr(owner, node.name))


def real_parameters(function):
    """(name, has a default) for each overload. Unnamed parameters are arg0, arg1 and so on."""
    for listed in re.findall(r"^(?:\d+\. )?\w+\((\w+: .*|)\) -> ", function.__doc__, re.MULTILINE):
        parts = re.split(r"(?:^|, )(\w+): ", listed)[1:]
        yield [(name, " = " in rest) for name, rest in zip(parts[::2], parts[1::2], strict=True)]


def allows(real, declared):
    named = [*declared.args, *declared.kwonlyargs]
    optional = len(declared.defaults) + sum(value is not None for value in declared.kw_defaults)
    return (
        len(real) == len(declared.posonlyargs) + len(named)
        and [name for name, _ in real[len(declared.posonlyargs) :]] == [item.arg for item in named]
        and sum(has_default for _, has_default in real) == optional
    )


@pytest.mark.parametrize("stub", STUBS, ids=lambda stub: stub.stem)
def test_parameters_are_those_of_the_extension(stub):
    module = _core if stub.stem == "__init__" else getattr(_core, stub.stem)
    wrong = [
        function.__doc__
        for node, function in functions(ast.parse(stub.read_text()).body, module)
        if not node.args.vararg
        and not any(allows(real, node.args) for real in real_parameters(function))
    ]
    assert wrong == []
