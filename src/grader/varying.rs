//! Which programs may give another result in each run, though the runner has fixed all the seeds that it can.

use regex_lite::Regex;

use crate::model::{Hint, LanguageId};
use crate::runner::languages::{C, CPP, CSHARP, GO, JAVA, JAVASCRIPT, PASCAL, PHP, PYTHON, RUST};

/// A regular expression for the clocks, threads and true random numbers of each language.
const SIGNS: [(&[LanguageId], &str); 9] = [
    (
        &[C, CPP],
        r"chrono|thread|getpid|gettimeofday|\bclock(?:_gettime)?\s*\(|/dev/u?random|arc4random|getrandom",
    ),
    (
        &[PYTHON],
        r"urandom|uuid|(?:numpy|np)\.random|default_rng|threading|concurrent|\btime\s*\(|time_ns|perf_counter|\.now\s*\(",
    ),
    (
        &[JAVA],
        r"SecureRandom|ThreadLocalRandom|SplittableRandom|UUID|nanoTime|currentTimeMillis|\.now\s*\(|Thread\b|Executor|parallel",
    ),
    (&[CSHARP], r"Guid|RandomNumberGenerator|\.Now\b|TickCount|new\s+Thread|Task\.Run|Parallel\."),
    (&[JAVASCRIPT], r"crypto|Date\.now|new Date\s*\(\s*\)|hrtime|performance\."),
    (&[PHP], r"random_int|random_bytes|uniqid|microtime|srand\s*\(\s*\)"),
    (&[RUST], r"thread::|SystemTime|Instant|/dev/u?random"),
    (&[PASCAL], r"(?i)GetTickCount|\bnow\b"),
    // Go shuffles a map each time that a loop goes over it.
    (&[GO], r"(?s)map\[.*\brange\b|\brange\b.*map\[|\bgo\s+\w+\s*\(|time\.Now|rand/v2|crypto/rand"),
];

pub fn may_vary(language: LanguageId, source: &str) -> bool {
    let mut signs = SIGNS.iter().filter(|(languages, _)| languages.contains(&language));
    signs.any(|(_, pattern)| Regex::new(pattern).is_ok_and(|pattern| pattern.is_match(source)))
}

pub fn hint() -> Hint {
    let text = "The result varies: the program gave different outputs for the same input, so a test counts only if it \
                passes every time. Look for a loop over a map, random numbers, the clock or threads.";
    Hint { id: Hint::RESULT_VARIES.into(), text: text.into() }
}
