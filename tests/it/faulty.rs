//! Real programs that make each known mistake. They are written apart from the catalogue, as a
//! student would write them.
#![cfg(target_os = "linux")]

/// The usual method in doubles. Each `changes` pair replaces a piece of its text.
pub fn clash_in_python(changes: &[(&str, &str)]) -> String {
    let mut source = "\
import sys
EPS = 1e-9
def meet(a, b):
    times = []
    for k in (0, 1, 2):
        gap = float(b[k]) - float(a[k])
        speed = (float(a[k + 3]) - float(a[k])) - (float(b[k + 3]) - float(b[k]))
        if speed == 0:
            if gap != 0: return False
        else:
            times.append(gap / speed)
    if not times: return True
    t = times[0]
    return -EPS <= t <= 1 + EPS and all(abs(u - t) <= EPS for u in times)
n, *rest = map(int, sys.stdin.read().split())
c = [rest[6 * i:6 * i + 6] for i in range(n)]
found = any(meet(c[i], c[j]) for i in range(n) for j in range(i + 1, n))
print('CLASH' if found else 'SAFE')
"
    .to_owned();
    for (old, new) in changes {
        assert!(source.contains(old), "{old}");
        source = source.replace(old, new);
    }
    source
}

pub const IN_RANGE: &str = "-EPS <= t <= 1 + EPS";
pub const AGREE: &str = "all(abs(u - t) <= EPS for u in times)";
pub const EXACT: [(&str, &str); 2] =
    [("import sys", "import sys\nfrom fractions import Fraction as float"), ("1e-9", "0")];

fn with_test(test: &str) -> String {
    clash_in_python(&[("def meet(a, b):\n", &format!("def meet(a, b):\n{test}\n"))])
}

/// By the id of the mistake. None of these may get full marks on `clash`.
pub fn clash_logic_faults() -> Vec<(&'static str, String)> {
    let change = |old, new| clash_in_python(&[(old, new)]);
    let crossing = "
    sub = lambda p, q: [x - y for x, y in zip(p, q)]
    dot = lambda p, q: sum(x * y for x, y in zip(p, q))
    cross = lambda p, q: [p[1] * q[2] - p[2] * q[1], p[2] * q[0] - p[0] * q[2], p[0] * q[1] - p[1] * q[0]]
    u, v, w = sub(a[3:], a), sub(b[3:], b), sub(b[:3], a)
    m = cross(u, v)
    if any(m): return dot(w, m) == 0 and all(0 <= dot(cross(w, d), m) <= dot(m, m) for d in (u, v))
    apart = any(max(p[k::3]) < min(q[k::3]) for k in range(3) for p, q in ((a, b), (b, a)))
    return not (apart or any(cross(w, u)) or any(cross(w, v)))";
    let sampling = "    return any(all((a[k] - b[k]) * (20 - s) == (b[k + 3] - a[k + 3]) * s for k in range(3)) for s in range(21))";
    let at = "all(a[k] + (a[k + 3] - a[k]) * t == b[k] + (b[k + 3] - b[k]) * t for k in range(3))";
    vec![
        ("constant-answer", change("range(i + 1, n)", "range(i, n)")),
        ("swapped-answers", change("if found", "if not found")),
        ("excludes-start", change(IN_RANGE, "EPS < t <= 1 + EPS")),
        ("unbounded-time", change(IN_RANGE, "True")),
        ("ignores-axis", change("(0, 1, 2)", "(0, 1)")),
        ("neighbours-only", change("range(i + 1, n)", "range(i + 1, min(n, i + 2))")),
        ("skips-pairs", change("range(i + 1, n)", "range(i + 1, n - 1)")),
        ("misses-identical", change("if not times: return True", "if not times: return False")),
        ("ignores-still-axis", change("if gap != 0: return False", "pass")),
        ("rejects-still-axis", change("if gap != 0: return False", "return False")),
        ("axes-at-different-times", change(AGREE, "all(0 <= u <= 1 for u in times)")),
        ("crossing-paths", with_test(crossing)),
        ("samples-times", with_test(sampling)),
        ("integer-division", change("gap / speed", "gap // speed")),
        (
            "destination-as-velocity",
            change(
                "(float(a[k + 3]) - float(a[k])) - (float(b[k + 3]) - float(b[k]))",
                "a[k + 3] - b[k + 3]",
            ),
        ),
        ("compares-doubles-exactly", change(AGREE, at)),
    ]
}

/// These pass `clash`, and fail `clash-exact`.
pub fn clash_range_faults() -> Vec<(&'static str, String)> {
    let in_64_bits = "
    wrap = lambda x: (x + 2**63) % 2**64 - 2**63
    s, e = [[wrap(a[k] - b[k]) for k in range(i, i + 3)] for i in (0, 3)]
    return all(wrap(s[k] * e[k - 1] - s[k - 1] * e[k]) == 0 for k in range(3)) and wrap(sum(x * y for x, y in zip(s, e))) <= 0";
    vec![
        ("excludes-arrival", clash_in_python(&[EXACT[0], EXACT[1], (IN_RANGE, "0 <= t < 1")])),
        ("floating-point", clash_in_python(&[])),
        ("product-overflow", with_test(in_64_bits)),
    ]
}

/// By the id of the mistake, as C programs.
pub fn snap_faults() -> Vec<(&'static str, String)> {
    let rose_if = |test: &str| format!("({test}) ? \"ROSE\" : \"SCARLET\"");
    let program = |(id, word): (&'static str, String)| {
        let read =
            r#"int R, C, a, b, c, d; if (scanf("%d %d %d %d %d %d", &R, &C, &a, &b, &c, &d) != 6) return 1;"#;
        let includes = "#include <math.h>\n#include <stdio.h>\n#include <stdlib.h>\n";
        (
            id,
            format!(
                "{includes}int main(void) {{ {read} long x = abs(a - c), y = abs(b - d); puts({word}); }}\n"
            ),
        )
    };
    [
        ("constant-answer", rose_if("1")),
        ("swapped-winners", rose_if("(x + y) % 2 == 0")),
        ("one-axis", rose_if("x % 2")),
        ("negative-remainder", rose_if("(c - a + d - b) % 2 == 1")),
        ("needless-draw", "(x + y) % 2 ? \"ROSE\" : \"DRAW\"".into()),
        ("euclidean-distance", rose_if("(long)sqrtl(x * x + y * y) % 2")),
        ("chebyshev-distance", rose_if("(x > y ? x : y) % 2")),
        ("axes-apart", rose_if("x % 2 || y % 2")),
        ("first-move-only", rose_if("x + y == 1")),
        ("grid-size", rose_if("(R + C) % 2")),
        (
            "float-coordinates",
            rose_if("(labs((long)(float)a - (long)(float)c) + labs((long)(float)b - (long)(float)d)) % 2"),
        ),
        ("sum-overflow", rose_if("(a + b + c + d) % 2 == 1")),
    ]
    .map(program)
    .into()
}
