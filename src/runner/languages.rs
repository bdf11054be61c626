//! The languages, as data.
//!
//! In a command, `{tool}` is the toolchain's program, `{home}` its folder, `{source}` the source
//! file, `{main}` Java's main class, and `{memory}` the memory limit in MiB. `{flags}` and
//! `{quick-linker}` are the constants below.

use crate::model::LanguageId;

/// How programs in one language are built and run.
pub struct Language {
    pub id: LanguageId,
    pub title: &'static str,
    /// The standard that `compile` asks for, where there is a choice.
    pub standard: Option<&'static str>,
    pub extensions: &'static [&'static str],
    /// Looked for on the path, in order.
    pub tools: &'static [&'static str],
    /// Arguments that make a tool, which may be a shim, print the real one's path.
    pub locate: Option<Locate>,
    /// The first of these that works on this machine is used.
    pub compile: &'static [&'static str],
    /// Compiling takes longer than all of a quick program's grading.
    pub is_slow_to_compile: bool,
    pub run: &'static str,
    /// What the runtime needs on top of the program's own memory.
    pub extra_memory_mib: u64,
    /// What a program prints when it is refused memory.
    pub out_of_memory: &'static str,
    /// Prints `ok`.
    pub probe: &'static str,
    /// The Debian package that has it.
    pub package: &'static str,
}

/// How to ask a tool where it really is.
pub struct Locate {
    pub arguments: &'static [&'static str],
    /// Added to what it prints.
    pub suffix: &'static str,
}

pub const C: LanguageId = LanguageId("c");
pub const CPP: LanguageId = LanguageId("cpp");
pub const JAVA: LanguageId = LanguageId("java");
pub const PYTHON: LanguageId = LanguageId("python");
pub const RUST: LanguageId = LanguageId("rust");

pub const CPP_FLAGS: &str = "-DEVAL -std=gnu++17 -O2 -pipe";

/// Links static libraries in half the time, where it is installed.
pub const QUICK_LINKER: &str = "-fuse-ld=gold";

pub static ALL: [Language; 5] = [
    Language {
        id: C,
        title: "C",
        standard: Some("C17"),
        extensions: &["c"],
        tools: &["gcc", "cc", "clang"],
        locate: None,
        compile: &[
            "{tool} -DEVAL -std=gnu17 -O2 -pipe -static -s -o a.out {source} -lm {quick-linker}",
            "{tool} -DEVAL -std=gnu17 -O2 -pipe -static -s -o a.out {source} -lm",
            "{tool} -DEVAL -std=gnu17 -O2 -pipe -s -o a.out {source} -lm",
        ],
        is_slow_to_compile: false,
        run: "../program/a.out",
        extra_memory_mib: 0,
        out_of_memory: "Cannot allocate memory",
        probe: "#include <stdio.h>\nint main(void) { puts(\"ok\"); }\n",
        package: "gcc",
    },
    Language {
        id: CPP,
        title: "C++",
        standard: Some("C++17 or C++20"),
        extensions: &["cpp", "cc", "cxx", "c++"],
        tools: &["g++", "c++"],
        locate: None,
        compile: &[
            "{tool} {flags} -static -s -o a.out {source} {quick-linker}",
            "{tool} {flags} -static -s -o a.out {source}",
            "{tool} {flags} -s -o a.out {source}",
        ],
        is_slow_to_compile: true,
        run: "../program/a.out",
        extra_memory_mib: 0,
        out_of_memory: "std::bad_alloc",
        probe: "#include <cstdio>\nint main() { try { throw new int; } catch (int *) { std::puts(\"ok\"); } }\n",
        package: "g++",
    },
    Language {
        id: PYTHON,
        title: "Python 3",
        standard: None,
        extensions: &["py", "py3", "pyw"],
        tools: &["python3"],
        locate: Some(Locate { arguments: &["-I", "-c", "import sys; print(sys.executable)"], suffix: "" }),
        compile: &["{tool} -I -m py_compile {source}"],
        is_slow_to_compile: false,
        run: "{tool} -I -B ../program/{source}",
        extra_memory_mib: 0,
        out_of_memory: "MemoryError",
        probe: "import fractions, math\nprint('ok')\n",
        package: "python3",
    },
    Language {
        id: JAVA,
        title: "Java",
        standard: None,
        extensions: &["java"],
        tools: &["javac"],
        locate: None,
        compile: &["{tool} -J-Xmx512m -J-XX:+UseSerialGC -J-XX:TieredStopAtLevel=1 -J-XX:-UsePerfData \
                    -J-XX:+IgnoreUnrecognizedVMOptions -J-XX:+UnlockDiagnosticVMOptions -J-XX:ArchiveRelocationMode=0 \
                    -encoding UTF-8 -proc:none -d . {source}"],
        is_slow_to_compile: true,
        // Moving its archive of classes to a random address takes a JVM a tenth of its start.
        run: "{home}/bin/java -Xmx{memory}m -Xss{stack}m -XX:NewRatio=8 -XX:+UseSerialGC -XX:+ExitOnOutOfMemoryError \
              -XX:+IgnoreUnrecognizedVMOptions -XX:+UnlockDiagnosticVMOptions -XX:ArchiveRelocationMode=0 \
              -XX:-UsePerfData -XX:+DisplayVMOutputToStderr -Xlog:disable -Djava.io.tmpdir=. -cp ../program:. {main}",
        extra_memory_mib: 96,
        out_of_memory: "java.lang.OutOfMemoryError",
        probe: "class Probe { public static void main(String[] a) throws Exception {
                    try (java.io.Writer out = new java.io.FileWriter(\"f\")) { out.write(\"ok\"); }
                    System.out.println(new java.util.Scanner(new java.io.File(\"f\")).next()); } }",
        package: "default-jdk-headless",
    },
    Language {
        id: RUST,
        title: "Rust",
        standard: Some("Rust 2021"),
        extensions: &["rs"],
        tools: &["rustc"],
        locate: Some(Locate { arguments: &["--print", "sysroot"], suffix: "/bin/rustc" }),
        compile: &[
            "{tool} --edition 2021 -O -A warnings -C strip=symbols -C codegen-units=1 -o a.out {source}",
        ],
        is_slow_to_compile: true,
        run: "../program/a.out",
        extra_memory_mib: 0,
        out_of_memory: "memory allocation of",
        probe: "fn main() { println!(\"ok\"); }\n",
        package: "rustc",
    },
];

pub fn with_id(id: LanguageId) -> Option<&'static Language> {
    ALL.iter().find(|language| language.id == id)
}

/// The language of a file, by its extension. Notepad's added `.txt` is seen through.
pub fn of_file(name: &str) -> Option<&'static Language> {
    let name = name.to_ascii_lowercase();
    let (_, extension) = name.strip_suffix(".txt").unwrap_or(&name).rsplit_once('.')?;
    ALL.iter().find(|language| language.extensions.contains(&extension))
}
