//! The languages that need no settings.

use super::language::{Language, Locate};
use crate::runner::zeroing::ZEROING_FLAGS;
use crate::sandbox::ToolchainNeeds;
use crate::source::language_ids::{C, CPP, CSHARP, GO, JAVA, JAVASCRIPT, PASCAL, PHP, PYTHON, RUST};

pub const PYPY: &str = "pypy";

/// Stands in a command as `{cpp-flags}`.
pub const CPP_FLAGS: &str = "-DEVAL -std=gnu++17 -O2 -pipe -fsigned-char";

/// Links static libraries in half the time, where it is installed. It stands in a command as `{quick-linker}`.
pub const QUICK_LINKER: &str = "-fuse-ld=gold";

fn strings(texts: &[&str]) -> Vec<String> {
    texts.iter().map(|text| (*text).into()).collect()
}

/// The ways to build C or C++ with these flags, best first. Zeroing unset variables needs gcc 12 or clang 16.
fn c_commands(flags: &str, libraries: &str) -> Vec<String> {
    let linking = [("-static", "{quick-linker}"), ("-static", ""), ("", "")];
    let with = |zeroing| {
        linking.map(|(library_kind, linker)| {
            // A `char` is unsigned on Arm, where a loop that waits for `EOF` in one would never end.
            format!(
                "{{tool}} {flags} {zeroing} -Wuninitialized {library_kind} -s -o a.out {{sources}} {{compile-flags}} \
                 -fsigned-char {libraries} {linker}"
            )
        })
    };
    [ZEROING_FLAGS, ""].into_iter().flat_map(with).collect()
}

fn cpython() -> Language {
    Language {
        extensions: strings(&["py", "py3", "pyw"]),
        tools: strings(&["python3"]),
        locate: Some(Locate { arguments: &["-I", "-c", "import sys; print(sys.executable)"], suffix: "" }),
        compile: strings(&["{tool} -I -m py_compile {source}"]),
        // From 3.14, Python takes its stack to be tiny unless it can read where that is.
        needs: ToolchainNeeds { own_threads: true, ..ToolchainNeeds::NONE },
        run: "{tool} -s -B {run-flags} ../program/{source}".into(),
        out_of_memory: strings(&["MemoryError"]),
        looks_beside_itself: &["__file__", "argv[0]", "path[0]", "inspect."],
        probe: "import fractions, math\nprint('ok')\n".into(),
        packages: "python3",
        ..Language::new(PYTHON, "python", "Python 3")
    }
}

pub fn all() -> Vec<Language> {
    vec![
        Language {
            standard: Some("C17"),
            extensions: strings(&["c"]),
            tools: strings(&["gcc", "cc", "clang"]),
            needs_a_terminal: true,
            compile: c_commands("-DEVAL -std=gnu17 -O2 -pipe", "-lm"),
            out_of_memory: strings(&["Cannot allocate memory"]),
            probe: "#include <stdio.h>\nint main(void) { puts(\"ok\"); return 0; }\n".into(),
            packages: "gcc libc6-dev",
            ..Language::new(C, "c", "C")
        },
        Language {
            standard: Some("C++17 or C++20"),
            extensions: strings(&["cpp", "cc", "cxx", "c++"]),
            tools: strings(&["g++", "c++"]),
            needs_a_terminal: true,
            compile: c_commands("{cpp-flags}", ""),
            is_slow_to_compile: true,
            out_of_memory: strings(&["std::bad_alloc"]),
            probe: "#include <cstdio>\nint main() { try { throw new int; } catch (int *) { std::puts(\"ok\"); } }\n".into(),
            packages: "g++",
            ..Language::new(CPP, "cpp", "C++")
        },
        cpython(),
        Language {
            extensions: strings(&["java"]),
            tools: strings(&["javac"]),
            compile: strings(&["{tool} -J-Xmx512m -J-XX:+UseSerialGC -J-XX:TieredStopAtLevel=1 -J-XX:-UsePerfData \
                        -J-XX:+IgnoreUnrecognizedVMOptions -J-XX:+UnlockDiagnosticVMOptions -J-XX:ArchiveRelocationMode=0 \
                        -encoding UTF-8 -proc:none -d . {compile-flags} {sources}"]),
            is_slow_to_compile: true,
            // Moving its archive of classes to a random address takes a JVM a tenth of its start.
            run: "{home}/bin/java -Xmx{memory}m -Xss{stack}m -XX:NewRatio=8 -XX:+UseSerialGC -XX:+ExitOnOutOfMemoryError \
                  -XX:+IgnoreUnrecognizedVMOptions -XX:+UnlockDiagnosticVMOptions -XX:ArchiveRelocationMode=0 \
                  -XX:-UsePerfData -XX:+DisplayVMOutputToStderr -Xlog:disable -Djava.io.tmpdir=. -cp ../program:. \
                  {run-flags} {main}".into(),
            extra_memory_mib: 96,
            out_of_memory: strings(&["java.lang.OutOfMemoryError"]),
            probe: "class Probe { public static void main(String[] a) throws Exception {
                        try (java.io.Writer out = new java.io.FileWriter(\"f\")) { out.write(\"ok\"); }
                        System.out.println(new java.util.Scanner(new java.io.File(\"f\")).next()); } }".into(),
            packages: "default-jdk-headless",
            ..Language::new(JAVA, "java", "Java")
        },
        Language {
            standard: Some("Rust 2021 or 2024"),
            extensions: strings(&["rs"]),
            tools: strings(&["rustc"]),
            locate: Some(Locate { arguments: &["--print", "sysroot"], suffix: "/bin/rustc" }),
            compile: strings(&[
                "{tool} --edition=2021 -O -A warnings -C strip=symbols -C codegen-units=1 {compile-flags} -o a.out {source}",
            ]),
            is_slow_to_compile: true,
            out_of_memory: strings(&["memory allocation of"]),
            probe: "fn main() { println!(\"ok\"); }\n".into(),
            packages: "rustc",
            ..Language::new(RUST, "rust", "Rust")
        },
        Language {
            extensions: strings(&["js", "mjs", "cjs"]),
            tools: strings(&["node", "nodejs"]),
            locate: Some(Locate { arguments: &["--print", "process.execPath"], suffix: "" }),
            // Debian keeps parts of Node itself there.
            reads: strings(&["/usr/share/nodejs"]),
            needs: ToolchainNeeds { event_loop: true, ..ToolchainNeeds::NONE },
            compile: strings(&["{tool} --check {source}"]),
            // Node stops if the system's settings for OpenSSL are there but cannot be read.
            compile_variables: "OPENSSL_CONF=/dev/null",
            // From version 22, Node would size its young generation by the machine's memory.
            run: "{tool} --max-old-space-size={memory} --max-semi-space-size=16 --stack-size={stack}000 \
                  --stack-trace-limit=4 --v8-pool-size=1 \
                  --require ../program/.prelude.cjs {run-flags} ../program/{source}".into(),
            run_variables: "OPENSSL_CONF=/dev/null",
            extra_memory_mib: 128,
            out_of_memory: strings(&[
                " - JavaScript heap out of memory",
                "RangeError: Array buffer allocation",
                "# Fatal JavaScript",
            ]),
            gives_the_cause_first: true,
            looks_beside_itself: &["__dirname", "__filename", "import.meta", "argv[1]"],
            probe: "import { readFile } from 'fs/promises';\nconsole.log('ok' + await readFile('/dev/stdin'));\n".into(),
            packages: "nodejs",
            ..Language::new(JAVASCRIPT, "javascript", "JavaScript")
        },
        Language {
            standard: Some("C# (Mono)"),
            extensions: strings(&["cs"]),
            tools: strings(&["mcs"]),
            runtime: Some("mono".into()),
            reads: strings(&["/etc/mono", "{home}/etc/mono"]),
            needs: ToolchainNeeds { own_threads: true, build_files: true, ..ToolchainNeeds::NONE },
            compile: strings(&[
                "{tool} -optimize+ -debug -unsafe -langversion:latest -codepage:utf8 -warn:0 -define:EVAL \
                        -r:System.Numerics -out:a.exe {compile-flags} {sources}",
            ]),
            compile_variables: "MONO_DISABLE_SHARED_AREA=1",
            is_slow_to_compile: true,
            // With a hard limit on its heap, Mono now and then refuses memory that it has.
            run: "{runtime} --debug --gc-params=major=marksweep,no-concurrent-sweep,soft-heap-limit={memory}m {run-flags} \
                  ../program/a.exe".into(),
            run_variables: "MONO_DISABLE_SHARED_AREA=1 MONO_DEBUG=no-gdb-backtrace MONO_CRASH_NOFILE=1",
            extra_memory_mib: 64,
            out_of_memory: strings(&["EXCEPTION: System.OutOfMemoryException", "Garbage collector could not allocate"]),
            gives_the_cause_first: true,
            probe: "using System.IO; class Probe { static void Main() {
                        File.WriteAllText(\"f\", \"ok\"); System.Console.WriteLine(File.ReadAllText(\"f\")); } }".into(),
            packages: "mono-mcs",
            ..Language::new(CSHARP, "csharp", "C#")
        },
        Language {
            extensions: strings(&["pas", "pp", "dpr", "lpr"]),
            tools: strings(&["fpc"]),
            version: "-iV",
            needs_a_terminal: true,
            reads: strings(&["/etc/fpc.cfg", "{home}/etc/fpc.cfg"]),
            needs: ToolchainNeeds { build_files: true, ..ToolchainNeeds::NONE },
            compile: strings(&["{tool} -dEVAL -O2 -XS -gl -l- -v0ew -Fu* -Fi* -oa.out {compile-flags} {source}"]),
            out_of_memory: strings(&["Runtime error 203", "EOutOfMemory: "]),
            gives_the_cause_first: true,
            probe: "uses math, sysutils;\nbegin writeln('ok') end.\n".into(),
            packages: "fp-compiler",
            ..Language::new(PASCAL, "pascal", "Pascal")
        },
        Language {
            extensions: strings(&["php"]),
            tools: strings(&["php"]),
            locate: Some(Locate { arguments: &["-n", "-r", "echo PHP_BINARY;"], suffix: "" }),
            compile: strings(&["{tool} -n -l {source}"]),
            // The machine's php.ini may hold passwords. An extension that is missing is passed over in silence.
            run: "{tool} -n -d memory_limit=-1 -d display_errors=stderr -d display_startup_errors=0 -d error_log=/dev/null \
                  -d extension=ctype -d extension=mbstring -d extension=bcmath -d extension=gmp -d extension=iconv \
                  -d extension=readline {run-flags} ../program/{source}".into(),
            extra_memory_mib: 32,
            out_of_memory: strings(&["Out of memory"]),
            looks_beside_itself: &["__DIR__", "__FILE__", "./"],
            probe: "<?php echo date('Y', 86400) == 1970 ? 'ok' : 'no';\n".into(),
            packages: "php-cli",
            ..Language::new(PHP, "php", "PHP")
        },
        Language {
            extensions: strings(&["go"]),
            tools: strings(&["go"]),
            locate: Some(Locate { arguments: &["env", "GOROOT"], suffix: "/bin/go" }),
            version: "version",
            reads: strings(&["{home}/src", "{home}/pkg", "{home}/pkg/include", "{home}/VERSION", "{home}/go.env"]),
            needs: ToolchainNeeds { event_loop: true, build_files: true, ..ToolchainNeeds::NONE },
            compile: strings(&[
                "{tool} build -buildmode=exe -buildvcs=false -ldflags=-w {compile-flags} -o a.out {sources}",
            ]),
            compile_variables: "GOROOT={home} GOCACHE={work}/.cache GOPATH={work}/.go GOTMPDIR={work} GOENV=off GOPROXY=off \
                                GOWORK=off GOTOOLCHAIN=local GOMAXPROCS=1 CGO_ENABLED=0",
            cache: Some(".cache"),
            is_slow_to_compile: true,
            // Left alone, its collector lets the heap double, and spends CPU time on every core.
            run_variables: "GOMEMLIMIT={memory}MiB GOMAXPROCS=1",
            extra_memory_mib: 16,
            out_of_memory: strings(&[
                "fatal error: runtime: out of memory",
                "fatal error: out of memory",
                "runtime: cannot allocate",
            ]),
            gives_the_cause_first: true,
            // It names the commonest packages, which puts them in the cache.
            probe: "package main\nimport (\"fmt\"; _ \"bufio\"; _ \"container/heap\"; _ \"math/big\"; _ \"sort\"; _ \"strings\")\n\
                    func main() { fmt.Println(\"ok\") }\n".into(),
            packages: "golang-go",
            ..Language::new(GO, "go", "Go")
        },
        Language {
            name: PYPY.into(),
            title: "Python 3 (PyPy)".into(),
            tools: strings(&["pypy3"]),
            // It would size this from the machine's cache, which it cannot read about.
            compile_variables: "PYPY_GC_NURSERY=4MB",
            // Each collection is finished at once, so that no garbage piles up meanwhile.
            run_variables: "PYPY_GC_NURSERY=4MB PYPY_GC_MAX_DELTA=32MB PYPY_GC_INCREMENT_STEP=1GB",
            extra_memory_mib: 96,
            packages: "pypy3",
            ..cpython()
        },
    ]
}
