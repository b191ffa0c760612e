"""Named regions, through libmpitally.so if the process has it."""

from __future__ import annotations

import ctypes
import functools
from typing import Any, Callable, TypeVar, cast, overload

Function = TypeVar("Function", bound=Callable[..., Any])


def _ignore(name: bytes) -> None:
    pass


def _find(name: str) -> Callable[[bytes], None]:
    """PyDLL keeps the interpreter's lock, which a thread might wait long to get back."""
    function = getattr(ctypes.PyDLL(None), name, None)
    if function is None:
        return _ignore
    function.argtypes, function.restype = [ctypes.c_char_p], None
    return cast(Callable[[bytes], None], function)


_begin, _end = _find("mpitally_region_begin"), _find("mpitally_region_end")


class Region:
    """A context manager and a decorator. It may be used again, and inside itself."""

    def __init__(self, name: str) -> None:
        if not isinstance(name, str):
            raise TypeError(f"a region's name is a str, not {type(name).__name__}")
        self.name = name
        self._bytes = name.replace("\0", "?").encode(errors="replace")

    def __enter__(self) -> Region:
        _begin(self._bytes)
        return self

    def __exit__(self, *exception: object) -> None:
        _end(self._bytes)

    def __call__(self, function: Function) -> Function:
        if _begin is _ignore:
            return function

        @functools.wraps(function)
        def in_region(*arguments: Any, **keywords: Any) -> Any:
            with self:
                return function(*arguments, **keywords)

        return cast(Function, in_region)


@overload
def region(name: str) -> Region: ...


@overload
def region(name: Function) -> Function: ...


def region(name: str | Function) -> Region | Function:
    """`with region("solve"):`, `@region("solve")`, or `@region` for the function's own name.

    It does nothing unless the program is being recorded."""
    if isinstance(name, str) or not callable(name):
        return Region(name)
    return Region(name.__qualname__)(name)
