"""Compiles one Python program, and forks a copy of the interpreter for each of its runs.

This process never runs the program, never holds an input, and keeps nothing of how a run ended.
`fork_server.rs` is at the other end of its socket, and says what passes between them. Whenever
it gives up, the helper starts a new interpreter for each run instead.
"""

import sys
import time

# The working folder comes first on the path, and may hold the program's files.
del sys.path[0]
startup_ns = time.process_time_ns()
modules_at_start = set(sys.modules)
main_at_start = {name: value for name, value in globals().items() if name.startswith("__")}

import _socket
import _thread
import _weakref
import atexit
import ctypes
import gc
import io
import os
from _frozen_importlib_external import SourceFileLoader
from types import CodeType, GeneratorType, ModuleType, TracebackType

for own_module in set(sys.modules) - modules_at_start:
    del sys.modules[own_module]

PR_SET_PDEATHSIG, PR_SET_DUMPABLE, PR_SET_SECCOMP = 1, 4, 22
SIGKILL, SECCOMP_MODE_FILTER, FILTER_STEP_BYTES = 9, 2, 8
LARGEST_INT = 2**31 - 1

# This file's frame counts towards the limit on recursion, and in 3.11 so does its call of `exec`.
OWN_DEPTH = 2 if sys.version_info < (3, 12) else 1

# Beside the work of making more objects than this, an ordinary shutdown costs little.
FEW_BLOCKS = 50_000

# From the outermost to the innermost, which is the order in which they are flushed.
FILE_LAYERS = (io.TextIOWrapper, io.BufferedWriter, io.BufferedReader, io.FileIO)

libc = ctypes.CDLL(None)
libc.prctl.argtypes = [ctypes.c_int, *[ctypes.c_ulong] * 4]
libc.fflush(None)


class Filter(ctypes.Structure):
    """The kernel's `sock_fprog`."""

    _fields_ = (("length", ctypes.c_ushort), ("steps", ctypes.c_void_p))


def prctl(option: int, first: int, second: int = 0) -> None:
    if libc.prctl(option, first, second, 0, 0) != 0:
        raise OSError(f"prctl {option} failed")


def load_program(path: str, modules: list[str], own_folder: str) -> CodeType:
    """Does what a new interpreter would do before the program's own first step."""
    for name in modules:
        __import__(name)
    own_names = {entry.partition(".")[0] for entry in os.listdir(own_folder)}
    if not own_names.isdisjoint(set(sys.modules) - modules_at_start):
        sys.exit("one of the program's modules hides one of Python's")
    sys.path.insert(0, own_folder)
    with open(path, "rb") as source:
        return compile(source.read(), path, "exec", dont_inherit=True)


def hide_own_depth() -> None:
    get_limit, set_limit = sys.getrecursionlimit, sys.setrecursionlimit

    def getrecursionlimit() -> int:
        return get_limit() - OWN_DEPTH

    def setrecursionlimit(limit: int, /) -> None:
        set_limit(limit)
        set_limit(min(get_limit() + OWN_DEPTH, LARGEST_INT))

    setrecursionlimit(get_limit())
    sys.getrecursionlimit, sys.setrecursionlimit = getrecursionlimit, setrecursionlimit


def fork_for_each_run(channel: _socket.socket) -> None:
    """Returns only in a copy, which is then fully confined."""
    steps = ctypes.create_string_buffer(4096)
    narrowing = Filter(0, ctypes.addressof(steps))
    # A status, padded to 8 bytes, and a `rusage`. As Python's objects, these would linger.
    ending = ctypes.create_string_buffer(8 + 144)
    usage, wait4 = ctypes.byref(ending, 8), libc.wait4
    gc.collect()
    gc.freeze()
    while copy := os.fork():
        try:
            if wait4(copy, ending, 0, usage) != copy:
                raise ChildProcessError
            os.write(channel.fileno(), ending)
        except OSError:
            os._exit(0)
        ctypes.memset(ending, 0, len(ending))

    try:
        os.setpgid(0, 0)
        prctl(PR_SET_PDEATHSIG, SIGKILL)
        # The files that are sent take the lowest free numbers.
        os.closerange(0, 3)
        os.write(channel.fileno(), (os.getpid() << 64 | startup_ns).to_bytes(16, "little"))
        filter_bytes = channel.recvmsg_into([steps], _socket.CMSG_SPACE(3 * 4))[0]
        narrowing.length = filter_bytes // FILTER_STEP_BYTES
        # The helper looks at its open files.
        prctl(PR_SET_DUMPABLE, 1)
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, ctypes.addressof(narrowing))
        os.write(channel.fileno(), b"!")
    except OSError:
        os._exit(0)
    channel.close()


def new_main(path: str) -> ModuleType:
    main = ModuleType("__main__")
    vars(main).update(main_at_start, __doc__=None, __file__=path, __cached__=None)
    main.__loader__ = SourceFileLoader("__main__", path)
    return main


def without_own_frames(traceback: TracebackType | None) -> TracebackType | None:
    first = traceback and traceback.tb_next
    entry = first
    while entry and entry.tb_next:
        if entry.tb_next.tb_frame.f_globals is globals():
            entry.tb_next = None
        entry = entry.tb_next
    return first


def status_after(error: BaseException) -> int | None:
    """None if only the interpreter can tell."""
    if type(error) is SystemExit:
        code = 0 if error.code is None else error.code
        return code if type(code) is int and 0 <= code < 256 else None
    is_plain = isinstance(error, Exception) and sys.excepthook is sys.__excepthook__
    return 1 if is_plain else None


def flush_standard_files() -> None:
    sys.stdout.flush()
    sys.stderr.flush()


def unclosed_output() -> list[io.IOBase] | None:
    """The layers of the file that shutdown would flush. None if it might do anything more."""
    objects = gc.get_objects()
    kinds = {
        kind
        for kind in set(map(type, objects))
        if hasattr(kind, "__del__") or "weakref" in kind.__module__
    }
    layers = []
    for item in objects:
        kind = type(item)
        if kind not in kinds or kind in (io.StringIO, io.BytesIO, AfterExitCalls):
            continue
        if kind in FILE_LAYERS:
            if not item.closed and item.writable():
                layers.append(item)
        elif kind is GeneratorType:
            if item.gi_frame and item.gi_code.co_name != "<genexpr>":
                return None
        elif kind is not _weakref.ref or type(item.__callback__) not in (type(None), type(len)):
            return None
    layers.sort(key=lambda layer: FILE_LAYERS.index(type(layer)))
    descriptors = {layer.fileno() for layer in layers}
    is_one_file = len(descriptors) <= 1 and len(set(map(type, layers))) == len(layers)
    return layers if is_one_file and descriptors.isdisjoint((1, 2)) else None


def skip_the_teardown() -> None:
    """What follows the `atexit` calls takes longer than most runs, and seldom shows."""
    is_small = sys.getallocatedblocks() < blocks_at_start + FEW_BLOCKS
    try:
        if status is not None and is_small and "gc" not in sys.modules:
            layers = unclosed_output()
            if layers is not None:
                flush_standard_files()
                for file in (*layers, *standard_files):
                    file.flush()
                libc.fflush(None)
                os._exit(status)
    except Exception:  # noqa: BLE001, S110 - the teardown meets the same fault, and reports it
        pass
    gc.unfreeze()


class AfterExitCalls:
    """`atexit` lets go of this once it has made all its calls, even those that `site` asked for."""

    def __del__(self) -> None:
        skip_the_teardown()


if sys.implementation.name != "cpython" or sys.version_info < (3, 11):
    sys.exit("this Python shows a caller's frames in its tracebacks")
if _thread._count():
    sys.exit("a package has started a thread")

_, channel_number, modules, *command = sys.argv
script = next(place for place, word in enumerate(command) if place and not word.startswith("-"))
path = os.path.join(os.getcwd(), command[script])
own_folder = os.path.dirname(os.path.realpath(path))
sys.orig_argv, sys.argv = command, command[script:]
atexit.register(id, AfterExitCalls())
exit_calls_at_start = atexit._ncallbacks()
standard_files = (sys.stdout, sys.stderr)
status: int | None = None
blocks_at_start = 0

loading_began_ns = time.process_time_ns()
code = load_program(path, modules.split(), own_folder)
startup_ns += time.process_time_ns() - loading_began_ns
blocks_at_start = sys.getallocatedblocks()
hide_own_depth()
flush_standard_files()
# A copy must not reach this process's memory or files through /proc. Nor can the helper from here
# on, so under Landlock alone, this process can no longer import a module or ask about a file.
prctl(PR_SET_DUMPABLE, 0)

fork_for_each_run(_socket.socket(_socket.AF_UNIX, _socket.SOCK_SEQPACKET, 0, int(channel_number)))

# Nothing here may keep hold of the program's module, or it would be torn down in another order.
sys.modules["__main__"] = new_main(path)
try:
    # With a star, the call is never specialised, which would change `OWN_DEPTH`.
    exec(*(code, vars(sys.modules["__main__"])))  # noqa: S102
    status = 0
except BaseException as error:
    error.__traceback__ = without_own_frames(error.__traceback__)
    status = status_after(error)
    raise
finally:
    try:
        flush_standard_files()
    except Exception:  # noqa: BLE001, S110 - the interpreter, too, says nothing yet
        pass
    # With nothing to wait for or to report, even the way to those calls can be cut short.
    if status == 0 and not _thread._count() and atexit._ncallbacks() == exit_calls_at_start:
        atexit._run_exitfuncs()
