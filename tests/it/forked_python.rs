//! A copy of a Python that has already started must behave as a new one does. With no sandbox, each run gets a new one.
#![cfg(target_os = "linux")]

use crate::harness::*;
use crate::programs::{PYTHON_SOLVES, lacks, small_suite};

/// An expression that is true only in a copy.
pub const IS_A_COPY: &str = "__import__('gc').get_freeze_count() > 5000";

/// True if the test must be skipped. An older Python is started afresh for each run.
pub fn lacks_forked_python() -> bool {
    lacks("python")
        || skip_unless(
            runs("python3", &["-c", "import sys; assert sys.version_info >= (3, 11)"]),
            "Python 3.11",
        )
}

const PROGRAMS: [&str; 33] = [
    "import sys\nprint(__name__, sorted(globals()), __doc__, __spec__, __package__, type(__loader__), __builtins__)\n\
     print(sys.argv, sys.orig_argv[1:], sys.flags, __import__('__main__').__dict__ is globals())",
    "import sys\nprint(sorted(set(sys.modules) - {'sitecustomize'}), sys.path[1:], sys.getrecursionlimit())",
    "import sys\nfor file in sys.stdin, sys.stdout, sys.stderr:\n    \
     print(file.fileno(), file.encoding, file.errors, file.line_buffering, file.seekable(), file.isatty())",
    "import os, sys\nprint(input(), repr(sys.stdin.read()), os.fstat(0).st_size, sorted(os.environ))",
    "print(open(0).read(), file=open(1, 'w'))",
    "def inner():\n    return 1 // 0\ndef outer():\n    inner()\nprint('before')\nouter()",
    "try:\n    [][1]\nexcept IndexError as error:\n    raise ValueError('é') from error",
    "import traceback\ntry:\n    {}[1]\nexcept KeyError:\n    traceback.print_exc()",
    "input()\ninput('more? ')",
    "print('a', end='')\nexit(3)",
    "import sys\nsys.exit('words')",
    "import sys\nsys.exit(256 + 7)",
    "import os\nprint('lost')\nos._exit(0)",
    "raise KeyboardInterrupt",
    "import os\nprint('kept', flush=True)\nos.abort()",
    "import sys\nsys.excepthook = lambda *error: print('hooked', error[2].tb_lineno)\nraise OSError",
    "import atexit\natexit.register(print, 'first in')\natexit.register(print, 'last in')\nprint('body')",
    "file = open('snapout.txt', 'w')\nfile.write('ROSE')",
    "import sys\nsys.stdout = open('snapout.txt', 'w')\nprint('ROSE')",
    "a = open('snapout.txt', 'a')\nb = open('snapout.txt', 'a')\na.write('A')\nb.write('B')",
    "class Last:\n    def __del__(self):\n        print('deleted')\nkept = Last()",
    "def lines():\n    try:\n        yield 1\n    finally:\n        print('closed')\nkept = lines()\nnext(kept)",
    "import weakref\nclass Thing: pass\nkept = Thing()\nweakref.finalize(kept, print, 'finalized')",
    "import sys\nprint('before')\nsys.stdout.close()",
    "import threading, time\ndef late():\n    time.sleep(0.05)\n    print(threading.current_thread().name)\n\
     threading.Thread(target=late).start()\nprint(threading.main_thread() is threading.current_thread())",
    "import threading, time\nthreading.Thread(target=time.sleep, args=(9,), daemon=True).start()\nprint('left')",
    "import sys, threading\nsys.setrecursionlimit(10**6)\nthreading.stack_size(1 << 26)\n\
     def deep(n):\n    return n and 1 + deep(n - 1)\nthreading.Thread(target=lambda: print(deep(50000))).start()",
    "def deep(n):\n    try:\n        return deep(n + 1)\n    except RecursionError:\n        return n\nprint(deep(0))",
    "def endless():\n    endless()\nendless()",
    "print(1 is 1)",
    "import random, decimal, collections, re\nrandom.seed(1)\nprint(random.random(), decimal.Decimal(1) / 3)",
    "import os\nprint(open(os.path.join(os.path.dirname(__file__), 'snapin.txt')).read())",
    "import ctypes\nctypes.CDLL(None).printf(b'from C')",
];

#[test]
fn output_status_and_tracebacks_are_those_of_a_new_interpreter() {
    if lacks_forked_python() {
        return;
    }
    let desk = small_suite("");
    desk.write("own.txt", ROSE_CASE);
    let tried = |source: &str, flags: &str| {
        let ran =
            desk.write("a.py", source).run(&format!("try a.py --suite w --input own.txt --json {flags}"));
        fields(&ran.json(), "case", "verdict message output file_output errors").remove(0)
    };
    let probe = format!("print({IS_A_COPY})");
    assert!(tried(&probe, "").contains("True") && tried(&probe, "--no-sandbox").contains("False"));
    for source in PROGRAMS {
        assert_eq!(tried(source, ""), tried(source, "--no-sandbox"), "{source}");
    }
}

#[test]
fn nothing_carries_from_one_case_to_the_next() {
    if lacks_forked_python() || lacks("namespaces landlock") {
        return;
    }
    let desk = Desk::new();
    desk.pipe("upload - --suite w", numbered_cases(1, 30)).status(0);
    let leaves_traces = format!(
        "import builtins, math, os, random, signal, sys\nassert {IS_A_COPY}\n\
         assert not hasattr(math, 'left') and not hasattr(builtins, 'left') and 'LEFT' not in os.environ\n\
         assert os.listdir() == ['snapin.txt'] and os.umask(0) == 0o77 and sys.getrecursionlimit() == 1000\n\
         assert signal.signal(signal.SIGUSR1, signal.SIG_IGN) == signal.SIG_DFL and 'colorsys' not in sys.modules\n\
         assert os.open('left', os.O_CREAT) == 3\n\
         math.left = builtins.left = os.environ['LEFT'] = 'x'\nsys.setrecursionlimit(99)\nimport colorsys\n\
         print(random.getrandbits(60))\n"
    );
    desk.write("s1.py", leaves_traces);
    for sandbox in ["namespaces", "landlock"] {
        let lines = desk.json(&format!("grade s1.py --suite w --sandbox {sandbox} --student {sandbox}"));
        assert_eq!(fields(&lines, "case", "verdict"), ["wrong_answer"; 30], "{}", lines[0]);
        let random_numbers = std::collections::HashSet::<_>::from_iter(fields(&lines, "case", "given"));
        assert_eq!(random_numbers.len(), 1, "each case starts from the same seed");
    }
}

#[test]
fn each_case_has_its_own_time_and_memory() {
    if lacks_forked_python() {
        return;
    }
    let desk = Desk::new();
    desk.pipe("upload - --suite w --time-limit 0.5 --memory-limit 64", numbered_cases(1, 8)).status(0);
    // The cases have from 2 to 9 rows.
    let uneven = format!(
        "{PYTHON_SOLVES}import time\nassert {IS_A_COPY}\n\
         hoard = b'x' * ({{2: 100, 4: 40}}.get(n[0], 0) << 20)\n\
         while time.process_time() < {{3: 2, 6: 0.3}}.get(n[0], 0): pass\nprint(word)\n"
    );
    let lines = desk.write("s1.py", uneven).json("grade s1.py --suite w");
    assert_eq!(fields(&lines, "case", "verdict")[..3], ["memory_limit", "time_limit", "accepted"]);
    let figures =
        |name| Vec::from_iter(fields(&lines, "case", name).iter().map(|n| n.parse::<u64>().unwrap()));
    let cpu_ms = figures("cpu_ms");
    let memory_kib = figures("memory_kib");
    assert!(memory_kib[2] > 40 << 10 && memory_kib[3..].iter().all(|&kib| kib < 30 << 10), "{memory_kib:?}");
    // Each is charged for the interpreter's start, as a new one would be, but for no other case.
    assert!(cpu_ms[4] >= 300 && cpu_ms[5..].iter().all(|ms| (3..300).contains(ms)), "{cpu_ms:?}");
}
