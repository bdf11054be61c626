//! Fixes the seeds of hashing and of random numbers, so that a student's program does the same in every run.
//!
//! A seed that the program chooses for itself is kept. A teacher's programs are left alone, so that a solution
//! whose output varies can be found out.

use regex_lite::Regex;

use super::languages::{C, CPP, CSHARP, GO, JAVA, JAVASCRIPT, PASCAL, PHP, PYTHON, RUST};
use crate::model::LanguageId;

/// The class that starts a Java program, and the property that tells it the program's own main class.
pub const JAVA_LAUNCHER: &str = "SnapjudgeSeeds";
pub const JAVA_MAIN_PROPERTY: &str = "snapjudge.main";
pub const JAVA_LAUNCHER_FILE: (&str, &str) = ("SnapjudgeSeeds.java", include_str!("SnapjudgeSeeds.java"));

/// One step that fixes seeds in some languages.
pub struct Seeding {
    languages: &'static [LanguageId],
    /// A regular expression. The step costs time, so it is taken only for a program whose code matches.
    signs: &'static str,
    /// The name and text of a file for the program's folder.
    pub file: Option<(&'static str, &'static str)>,
    /// A regular expression for code, and what replaces it.
    pub rewrite: Option<(&'static str, &'static str)>,
    pub compiler_words: &'static [&'static str],
    pub runtime_flags: &'static [&'static str],
    pub variable: Option<(&'static str, &'static str)>,
}

const NOTHING: Seeding = Seeding {
    languages: &[],
    signs: "",
    file: None,
    rewrite: None,
    compiler_words: &[],
    runtime_flags: &[],
    variable: None,
};

static SEEDINGS: &[Seeding] = &[
    Seeding { languages: &[PYTHON], variable: Some(("PYTHONHASHSEED", "0")), ..NOTHING },
    Seeding {
        languages: &[PYTHON],
        signs: r"\b(?:random|secrets)\b",
        file: Some((".seeds/sitecustomize.py", include_str!("sitecustomize.py"))),
        variable: Some(("PYTHONPATH", "../program/.seeds")),
        ..NOTHING
    },
    Seeding {
        languages: &[C, CPP],
        signs: r"\b(?:srand|srandom|random_device)\b",
        file: Some((".seeds.c", include_str!("clock_seeds.c"))),
        compiler_words: &[
            "-xc",
            ".seeds.c",
            "-xnone",
            "-Wl,--wrap=srand,--wrap=srandom,--wrap=_ZNSt13random_device9_M_getvalEv",
        ],
        ..NOTHING
    },
    Seeding {
        languages: &[CPP],
        signs: r"\b(?:mt19937|default_random_engine)",
        rewrite: Some((
            r"\b((?:mt19937\w*|default_random_engine)\s+\w+\s*[({]\s*)(?:std::)?time\s*\(\w*\)",
            "${1}1",
        )),
        ..NOTHING
    },
    Seeding {
        languages: &[RUST],
        signs: r"\b(?:HashMap|HashSet|RandomState)\b",
        file: Some((".seeds.c", include_str!("hash_seeds.c"))),
        compiler_words: &["-Clink-arg=.seeds.c"],
        ..NOTHING
    },
    Seeding {
        languages: &[JAVA],
        signs: r"[rR]andom\b|\bshuffle\b|\b(?:Set|Map)\s*\.\s*(?:of|ofEntries|copyOf)\b|toUnmodifiable(?:Set|Map)",
        file: Some(JAVA_LAUNCHER_FILE),
        // Each generator gets a seed of its own, since a beginner may make one for every roll.
        rewrite: Some((
            r"\b(new\s+(?:java\.util\.)?Random\s*)\(\s*\)",
            "${1}((long) (java.lang.Math.random() * 1e15))",
        )),
        compiler_words: &["SnapjudgeSeeds.java"],
        ..NOTHING
    },
    Seeding {
        languages: &[JAVA],
        signs: r"\b(?:Set|Map)\s*\.\s*(?:of|ofEntries|copyOf)\b|toUnmodifiable(?:Set|Map)",
        // Code that is compiled while the JVM starts would keep the seed that the launcher replaces.
        runtime_flags: &[
            "-XX:CompileCommand=quiet",
            "-XX:CompileCommand=exclude,java.util.ImmutableCollections$SetN$*::*",
            "-XX:CompileCommand=exclude,java.util.ImmutableCollections$MapN$*::*",
            "-XX:CompileCommand=exclude,java.util.ImmutableCollections$Set12$*::*",
        ],
        ..NOTHING
    },
    Seeding {
        languages: &[CSHARP],
        signs: r"\bRandom\b",
        file: Some((
            ".seeds.cs",
            "static class SnapjudgeSeeds { public static readonly System.Random All = new System.Random(1); }",
        )),
        rewrite: Some((r"\b(new\s+(?:System\.)?Random\s*)\(\s*\)", "${1}(SnapjudgeSeeds.All.Next())")),
        compiler_words: &["./.seeds.cs"],
        ..NOTHING
    },
    Seeding { languages: &[JAVASCRIPT], runtime_flags: &["--random-seed=1"], ..NOTHING },
    Seeding {
        languages: &[PHP],
        signs: "(?i)rand|shuffle",
        file: Some((".seeds.php", "<?php mt_srand(1);")),
        runtime_flags: &["-dauto_prepend_file=../program/.seeds.php"],
        ..NOTHING
    },
    Seeding {
        languages: &[PASCAL],
        signs: r"(?i)\brandomize\b",
        rewrite: Some((r"(?i)\brandomize\b(?:\(\))?", "begin end")),
        ..NOTHING
    },
    Seeding { languages: &[GO], variable: Some(("GODEBUG", "randautoseed=0")), ..NOTHING },
];

/// The steps for one source file, given its code without comments or literals.
pub fn steps_for(language: LanguageId, code: &str) -> impl Iterator<Item = &'static Seeding> {
    SEEDINGS.iter().filter(move |step| {
        step.languages.contains(&language) && Regex::new(step.signs).is_ok_and(|signs| signs.is_match(code))
    })
}

/// For a teacher's JUnit file, whose own generators must not make a mark vary either.
pub fn rewrite_for_java(code: &str) -> String {
    let rewrites = steps_for(JAVA, code).filter_map(|step| step.rewrite);
    rewrites.fold(code.into(), |code, (pattern, replacement)| match Regex::new(pattern) {
        Ok(pattern) => pattern.replace_all(&code, replacement).into(),
        Err(_) => code,
    })
}

impl Seeding {
    /// Whether the step could be why a program does not build.
    pub fn changes_the_build(&self) -> bool {
        self.rewrite.is_some() || !self.compiler_words.is_empty()
    }
}
