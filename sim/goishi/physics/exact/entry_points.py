"""The functions of the solver that Python calls. Each is compiled once, and kept on disk as machine code.

numba has a cache of its own, but importing numba and preparing it takes longer than pouring a bowl of stones.
So only `compiler.py` uses numba, and stored code is linked by LLVM alone.
"""

import ctypes
import hashlib
import re
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, Generic, TypeVar

import llvmlite
import llvmlite.binding as llvm

from goishi.files.caches import read_cached, user_cache_folder, write_cached
from goishi.physics.exact.arguments import Packed, pack

_Argument = TypeVar("_Argument")

# An import from Goishi, but for `files`, which compiled code never uses.
_IMPORT = re.compile(rb"^\s*from goishi\.(?!files)([\w.]+) import \(?\s*(\w+)", re.MULTILINE)
_SYMBOL = "goishi_entry_point"
# numba's calling convention: a status is returned, and the result and any exception go through pointers.
_SIGNATURE = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_char_p)


class EntryPoint(Generic[_Argument]):
    """A marked function of one argument that returns an int, compiled with all that it calls on first use.

    `fast_math` lets LLVM fuse and reorder arithmetic, and suits only a small function. Other threads run
    while it does.
    """

    def __init__(self, function: Callable[[_Argument], int], fast_math: bool = False) -> None:
        self._function = function
        self._fast_math = fast_math
        self._source = Path(function.__code__.co_filename)
        self._digest = sources_digest(self._source)  # now, while the files are as they were imported
        self._linked: dict[str, Any] = {}  # by the layout of the argument
        self._lock = threading.Lock()

    def __call__(self, argument: _Argument) -> int:
        packed = pack(argument)
        with self._lock:
            if packed.layout not in self._linked:
                self._linked[packed.layout] = _link(self._machine_code(packed))
        result = ctypes.c_int64()
        exception = ctypes.c_void_p()
        if self._linked[packed.layout](ctypes.byref(result), ctypes.byref(exception), packed.words):
            raise RuntimeError(f"the compiled function {self._function.__name__} raised an exception")
        return result.value

    def is_compiled(self, argument: _Argument) -> bool:
        """Return whether a call with an argument like this one would find its code stored."""
        return read_cached(self._paths(pack(argument))) is not None

    def _paths(self, packed: Packed[_Argument]) -> list[Path]:
        """Return the files that may hold the code of these very sources."""
        target = repr((self._digest, packed.layout, llvmlite.__version__, _processor()))
        name = f"{self._function.__name__}-{hashlib.sha256(target.encode()).hexdigest()[:20]}.code"
        return [self._source.with_name("__pycache__") / name, user_cache_folder("solver") / name]

    def _machine_code(self, packed: Packed[_Argument]) -> bytes:
        """Return the stored code, or else compile and store it."""
        paths = self._paths(packed)
        code = read_cached(paths)
        if code is None:
            from goishi.physics.exact.compiler import compile_entry_point

            code = compile_entry_point(self._function, packed, _SYMBOL, _target_machine(), self._fast_math)
            for path in paths:
                with suppress(OSError):  # with no folder to write to, each process compiles anew
                    write_cached(path, code)
                    break
        return code


def sources_digest(module_file: Path, package: Path = Path(__file__).parents[2]) -> str:
    """Return a text that changes with a module of Goishi, or with any that it imports, however indirectly."""
    sources: dict[Path, bytes] = {}
    waiting = [module_file]
    while waiting:
        path = waiting.pop()
        if path in sources or not path.is_file():
            continue
        sources[path] = path.read_bytes()
        for module, name in _IMPORT.findall(sources[path]):
            place = package.joinpath(*module.decode().split("."))
            waiting += [place.with_suffix(".py"), place / f"{name.decode()}.py"]
    return hashlib.sha256(b"".join(sources.values())).hexdigest()


def _link(code: bytes) -> Any:
    """Return the function that an object file holds, loaded into this process."""
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _target_machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    function: Any = _SIGNATURE(engine.get_function_address(_SYMBOL))
    function.engine = engine  # which owns the code's memory
    return function


@cache
def _processor() -> tuple[str, str, str]:
    """Return LLVM's names for this system, its processor, and the processor's features."""
    try:
        features = llvm.get_host_cpu_features().flatten()
    except RuntimeError:  # LLVM cannot tell them on every system
        features = ""
    return llvm.get_process_triple(), llvm.get_host_cpu_name(), features


def _target_machine() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    triple, processor, features = _processor()
    return llvm.Target.from_triple(triple).create_target_machine(processor, features, opt=3, jit=True)
