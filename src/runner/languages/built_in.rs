//! The languages that need no settings.

use super::{Language, Locate};
use crate::sandbox::ToolchainNeeds;
pub use crate::source::language_ids::{C, CPP, CSHARP, GO, JAVA, JAVASCRIPT, PASCAL, PHP, PYTHON, RUST};

pub const PYPY: &str = "pypy";

/// Stands in a command as `{cpp-flags}`.
pub const CPP_FLAGS: &str = "-DEVAL -std=gnu++17 -O2 -pipe";

/// Links static libraries in half the time, where it is installed. It stands in a command as `{quick-linker}`.
pub const QUICK_LINKER: &str = "-fuse-ld=gold";

const CPYTHON: Language = Language {
    extensions: &["py", "py3", "pyw"],
    tools: &["python3"],
    locate: Some(Locate { arguments: &["-I", "-c", "import sys; print(sys.executable)"], suffix: "" }),
    compile: &["{tool} -I -m py_compile {source}"],
    run: "{tool} -I -B {run-flags} ../program/{source}",
    out_of_memory: &["MemoryError"],
    looks_beside_itself: &["__file__", "argv[0]", "path[0]", "inspect."],
    probe: "import fractions, math\nprint('ok')\n",
    packages: "python3",
    ..Language::new(PYTHON, "Python 3")
};

pub(super) static BUILT_IN: [Language; 11] = [
    Language {
        standard: Some("C17"),
        extensions: &["c"],
        tools: &["gcc", "cc", "clang"],
        compile: &[
            "{tool} -DEVAL -std=gnu17 -O2 -pipe -static -s -o a.out {sources} {compile-flags} -lm {quick-linker}",
            "{tool} -DEVAL -std=gnu17 -O2 -pipe -static -s -o a.out {sources} {compile-flags} -lm",
            "{tool} -DEVAL -std=gnu17 -O2 -pipe -s -o a.out {sources} {compile-flags} -lm",
        ],
        out_of_memory: &["Cannot allocate memory"],
        probe: "#include <stdio.h>\nint main(void) { puts(\"ok\"); return 0; }\n",
        packages: "gcc libc6-dev",
        ..Language::new(C, "C")
    },
    Language {
        standard: Some("C++17 or C++20"),
        extensions: &["cpp", "cc", "cxx", "c++"],
        tools: &["g++", "c++"],
        compile: &[
            "{tool} {cpp-flags} -static -s -o a.out {sources} {compile-flags} {quick-linker}",
            "{tool} {cpp-flags} -static -s -o a.out {sources} {compile-flags}",
            "{tool} {cpp-flags} -s -o a.out {sources} {compile-flags}",
        ],
        is_slow_to_compile: true,
        out_of_memory: &["std::bad_alloc"],
        probe: "#include <cstdio>\nint main() { try { throw new int; } catch (int *) { std::puts(\"ok\"); } }\n",
        packages: "g++",
        ..Language::new(CPP, "C++")
    },
    CPYTHON,
    Language {
        extensions: &["java"],
        tools: &["javac"],
        compile: &["{tool} -J-Xmx512m -J-XX:+UseSerialGC -J-XX:TieredStopAtLevel=1 -J-XX:-UsePerfData \
                    -J-XX:+IgnoreUnrecognizedVMOptions -J-XX:+UnlockDiagnosticVMOptions -J-XX:ArchiveRelocationMode=0 \
                    -encoding UTF-8 -proc:none -d . {compile-flags} {sources}"],
        is_slow_to_compile: true,
        // Moving its archive of classes to a random address takes a JVM a tenth of its start.
        run: "{home}/bin/java -Xmx{memory}m -Xss{stack}m -XX:NewRatio=8 -XX:+UseSerialGC -XX:+ExitOnOutOfMemoryError \
              -XX:+IgnoreUnrecognizedVMOptions -XX:+UnlockDiagnosticVMOptions -XX:ArchiveRelocationMode=0 \
              -XX:-UsePerfData -XX:+DisplayVMOutputToStderr -Xlog:disable -Djava.io.tmpdir=. -cp ../program:. \
              {run-flags} {main}",
        extra_memory_mib: 96,
        out_of_memory: &["java.lang.OutOfMemoryError"],
        probe: "class Probe { public static void main(String[] a) throws Exception {
                    try (java.io.Writer out = new java.io.FileWriter(\"f\")) { out.write(\"ok\"); }
                    System.out.println(new java.util.Scanner(new java.io.File(\"f\")).next()); } }",
        packages: "default-jdk-headless",
        ..Language::new(JAVA, "Java")
    },
    Language {
        standard: Some("Rust 2021"),
        extensions: &["rs"],
        tools: &["rustc"],
        locate: Some(Locate { arguments: &["--print", "sysroot"], suffix: "/bin/rustc" }),
        compile: &[
            "{tool} --edition 2021 -O -A warnings -C strip=symbols -C codegen-units=1 {compile-flags} -o a.out {source}",
        ],
        is_slow_to_compile: true,
        out_of_memory: &["memory allocation of"],
        probe: "fn main() { println!(\"ok\"); }\n",
        packages: "rustc",
        ..Language::new(RUST, "Rust")
    },
    Language {
        extensions: &["js", "mjs", "cjs"],
        tools: &["node", "nodejs"],
        locate: Some(Locate { arguments: &["--print", "process.execPath"], suffix: "" }),
        // Debian keeps parts of Node itself there.
        reads: &["/usr/share/nodejs"],
        needs: ToolchainNeeds { event_loop: true, ..ToolchainNeeds::NONE },
        compile: &["{tool} --check {source}"],
        // Node stops if the system's settings for OpenSSL are there but cannot be read.
        compile_variables: "OPENSSL_CONF=/dev/null",
        run: "{tool} --max-old-space-size={memory} --stack-size={stack}000 --stack-trace-limit=4 --v8-pool-size=1 \
              --require ../program/.prelude.cjs {run-flags} ../program/{source}",
        run_variables: "OPENSSL_CONF=/dev/null",
        extra_memory_mib: 128,
        out_of_memory: &[
            " - JavaScript heap out of memory",
            "RangeError: Array buffer allocation",
            "# Fatal JavaScript",
        ],
        gives_the_cause_first: true,
        looks_beside_itself: &["__dirname", "__filename", "import.meta", "argv[1]"],
        probe: "import { readFile } from 'fs/promises';\nconsole.log('ok' + await readFile('/dev/stdin'));\n",
        packages: "nodejs",
        ..Language::new(JAVASCRIPT, "JavaScript")
    },
    Language {
        standard: Some("C# (Mono)"),
        extensions: &["cs"],
        tools: &["mcs"],
        runtime: Some("mono"),
        reads: &["/etc/mono", "{home}/etc/mono"],
        needs: ToolchainNeeds { own_threads: true, build_files: true, ..ToolchainNeeds::NONE },
        compile: &[
            "{tool} -optimize+ -debug -unsafe -langversion:latest -codepage:utf8 -warn:0 -define:EVAL \
                    -r:System.Numerics -out:a.exe {compile-flags} {sources}",
        ],
        compile_variables: "MONO_DISABLE_SHARED_AREA=1",
        is_slow_to_compile: true,
        // With a hard limit on its heap, Mono now and then refuses memory that it has.
        run: "{runtime} --debug --gc-params=major=marksweep,no-concurrent-sweep,soft-heap-limit={memory}m {run-flags} \
              ../program/a.exe",
        run_variables: "MONO_DISABLE_SHARED_AREA=1 MONO_DEBUG=no-gdb-backtrace MONO_CRASH_NOFILE=1",
        extra_memory_mib: 64,
        out_of_memory: &["EXCEPTION: System.OutOfMemoryException", "Garbage collector could not allocate"],
        gives_the_cause_first: true,
        probe: "using System.IO; class Probe { static void Main() {
                    File.WriteAllText(\"f\", \"ok\"); System.Console.WriteLine(File.ReadAllText(\"f\")); } }",
        packages: "mono-mcs",
        ..Language::new(CSHARP, "C#")
    },
    Language {
        extensions: &["pas", "pp", "dpr", "lpr"],
        tools: &["fpc"],
        version: "-iV",
        reads: &["/etc/fpc.cfg", "{home}/etc/fpc.cfg"],
        needs: ToolchainNeeds { build_files: true, ..ToolchainNeeds::NONE },
        compile: &["{tool} -dEVAL -O2 -XS -gl -l- -v0ew -Fu* -Fi* -oa.out {compile-flags} {source}"],
        out_of_memory: &["Runtime error 203", "EOutOfMemory: "],
        gives_the_cause_first: true,
        probe: "uses math, sysutils;\nbegin writeln('ok') end.\n",
        packages: "fp-compiler",
        ..Language::new(PASCAL, "Pascal")
    },
    Language {
        extensions: &["php"],
        tools: &["php"],
        locate: Some(Locate { arguments: &["-n", "-r", "echo PHP_BINARY;"], suffix: "" }),
        // Debian's PHP has no time zones of its own, and dates fail without them.
        reads: &["/usr/share/zoneinfo"],
        compile: &["{tool} -n -l {source}"],
        // The machine's php.ini may hold passwords. An extension that is missing is passed over in silence.
        run: "{tool} -n -d memory_limit=-1 -d display_errors=stderr -d display_startup_errors=0 -d error_log=/dev/null \
              -d extension=ctype -d extension=mbstring -d extension=bcmath -d extension=gmp -d extension=iconv \
              -d extension=readline {run-flags} ../program/{source}",
        extra_memory_mib: 32,
        out_of_memory: &["Out of memory"],
        looks_beside_itself: &["__DIR__", "__FILE__", "./"],
        probe: "<?php echo date('Y', 86400) == 1970 ? 'ok' : 'no';\n",
        packages: "php-cli",
        ..Language::new(PHP, "PHP")
    },
    Language {
        extensions: &["go"],
        tools: &["go"],
        locate: Some(Locate { arguments: &["env", "GOROOT"], suffix: "/bin/go" }),
        version: "version",
        reads: &["{home}/src", "{home}/pkg", "{home}/pkg/include", "{home}/VERSION", "{home}/go.env"],
        needs: ToolchainNeeds { event_loop: true, build_files: true, ..ToolchainNeeds::NONE },
        compile: &[
            "{tool} build -buildmode=exe -buildvcs=false -ldflags=-w {compile-flags} -o a.out {sources}",
        ],
        compile_variables: "GOROOT={home} GOCACHE={work}/.cache GOPATH={work}/.go GOTMPDIR={work} GOENV=off GOPROXY=off \
                            GOWORK=off GOTOOLCHAIN=local GOMAXPROCS=1 CGO_ENABLED=0",
        cache: Some(".cache"),
        is_slow_to_compile: true,
        // Left alone, its collector lets the heap double, and spends CPU time on every core.
        run_variables: "GOMEMLIMIT={memory}MiB GOMAXPROCS=1",
        extra_memory_mib: 16,
        out_of_memory: &[
            "fatal error: runtime: out of memory",
            "fatal error: out of memory",
            "runtime: cannot allocate",
        ],
        gives_the_cause_first: true,
        // It names the commonest packages, which puts them in the cache.
        probe: "package main\nimport (\"fmt\"; _ \"bufio\"; _ \"container/heap\"; _ \"math/big\"; _ \"sort\"; _ \"strings\")\n\
                func main() { fmt.Println(\"ok\") }\n",
        packages: "golang-go",
        ..Language::new(GO, "Go")
    },
    Language {
        name: PYPY,
        title: "Python 3 (PyPy)",
        tools: &["pypy3"],
        // It would size this from the machine's cache, which it cannot read about.
        compile_variables: "PYPY_GC_NURSERY=4MB",
        // Each collection is finished at once, so that no garbage piles up meanwhile.
        run_variables: "PYPY_GC_NURSERY=4MB PYPY_GC_MAX_DELTA=32MB PYPY_GC_INCREMENT_STEP=1GB",
        extra_memory_mib: 96,
        packages: "pypy3",
        ..CPYTHON
    },
];
