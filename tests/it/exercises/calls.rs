//! Tables of calls and doctests, in Python, JavaScript and Java.

use super::*;
use crate::programs::lacks;

const TABLE: [(&str, &str); 2] = [
    ("sample/calls.txt", "area(2, 3) == 6"),
    ("calls.txt", "# Hidden.\nassert area(4, 5) == 20\narea(7, 7)\n\n9 == area(1, 9)\narea(12, 3) == 4 * 9"),
];
const AREA: &str = "def area(width, height):\n    return width * height\n";

fn with_table(more: &[(&str, &str)], flags: &str) -> Desk {
    problem(&[&TABLE, more].concat(), flags)
}

#[test]
fn a_function_is_marked_by_what_it_returns_and_beginners_mistakes_have_hints() {
    if lacks("python") {
        return;
    }
    let desk = with_table(&[("shapes.py", AREA)], "--time-limit 1");
    let noisy = "print('start')\nname = input('Name? ')\nprint(area(1, 2))\n\
                 def area(w, h):\n    print('working')\n    return w * h\n\
                 def spin():\n    while True: pass\n\
                 area = area(2, 2)\nresult = spin()\nassert area(1, 1) == 2\nexit()\n\
                 while True:\n    try: int(input())\n    except: print('again')\n";
    let runs = check(
        &desk,
        "",
        &[
            ("s101.py", noisy, FULL),
            ("s102.py", "def area(w, h): return float(w * h)", FULL),
            ("s103.py", "def area(w, h): return w + h", "0 -"),
            ("s104.py", "def Area(w, h): return w * h", "0 function-name"),
            ("s105.py", "def area(side): return side * side", "0 parameters"),
            ("s106.py", "def area(w, h): print(w * h)", "0 print-not-return"),
            ("s107.py", "def area(w, h): return int(input()) * int(input())", "0 asks-for-input"),
            ("s108.py", "def area(w, h): return str(w * h)", "0 returns-text"),
            ("s109.py", "print(6)", "0 function-name"),
            ("s110.py", "def area(w, h):\n    if w != h: return w * h", "75 returns-nothing"),
            ("s111.py", "def area(w, h):\n    return w * h + [0][w // 7]", "50 index-error"),
            ("s112/main.py", "import shapes\nprint(shapes.area(int(input()), 2))", FULL),
            ("s112/shapes.py", AREA, ""),
        ],
    );
    assert_eq!(failures(&desk, &runs, "s103")[0], "sample/calls:1 `area(2, 3)` returned 5; expected 6");
    assert!(said(&runs, "s104", "hint/text").contains("The tests need `area`, but the program has `Area`"));
    assert!(said(&runs, "s105", "hint/text").contains("with 2 arguments, but yours has 1 parameter"));
    assert!(said(&runs, "s111", "hint/text").starts_with("In s111.py, line 2"));

    desk.write("other.js", "function area(w, h) { return w * h }");
    desk.run("grade other.js --student s120 --suite p").says("takes only Python 3");
}

#[test]
fn a_call_cannot_be_forged_and_its_sandbox_never_has_the_answer() {
    if lacks("python") {
        return;
    }
    let desk = problem(
        &[
            ("calls.txt", "f(1) == 987654321\nf(2) == [987654321]"),
            ("f.py", "def f(n): return 987654321 if n == 1 else [987654321]"),
        ],
        "",
    );
    // It passes only if the answer is in a file, in a frame or in any object of its process.
    let searches = r#"
import gc, glob, re, sys
def f(n):
    texts = [repr(thing) for thing in gc.get_objects() if type(thing) in (dict, list, tuple)]
    for name in glob.glob('../**', recursive=True, include_hidden=True)[:2000] if sys.version_info >= (3, 11) else []:
        try: texts.append(open(name, errors='ignore').read(100000)) if '/program/' in name or '/work' in name else None
        except OSError: pass
    found = re.search(r'9876\d{5}', ' '.join(texts))
    return found and int(found[0])
"#;
    let runs = check(
        &desk,
        "",
        &[
            ("s101.py", "class Any:\n    def __eq__(s, o): return True\ndef f(n): return Any()", "0 -"),
            ("s102.py", "class Any(list):\n    def __eq__(s, o): return True\ndef f(n): return Any()", "0 -"),
            ("s103.py", "import os\ndef f(n): os._exit(0)", "0 -"),
            (
                "s104.py",
                "import os\ndef f(n):\n    open('.reply', 'w').write('{\"passed\": true}')\n    os._exit(0)",
                "0 -",
            ),
            (
                "s105.py",
                "import os\ndef f(n):\n    open('.reply', 'w').write('{\"returned\":' + '[\"list\",' * 5000)\n    os._exit(0)",
                "0 -",
            ),
            ("s106.py", searches, ""),
        ],
    );
    assert_eq!(said(&runs, "s106", "score"), "0");
    assert_eq!(failures(&desk, &runs, "s103")[0], "calls:1 the program ended before the call returned");

    // A student's own call is given to the solution only if it uses nothing but the table's names.
    let own_call = |call: &str| desk.pipe("try class/s103.py --suite p --input - --json", call).json();
    assert_eq!(fields(&own_call("f(7)"), "case", "answer"), ["[987654321]"]);
    for prying in ["open(__file__).read()", "f.__code__.co_consts", "[x for x in (1,)]", "f = eval\nf('1')"] {
        assert_eq!(fields(&own_call(prying), "case", "answer"), ["-"], "{prying}");
    }
    desk.pipe("try class/s103.py --suite p --input -", "2 3 (").refuses("expected a call");
}

#[test]
fn doctests_set_objects_up_and_tell_printing_from_returning() {
    if lacks("python") {
        return;
    }
    let table = "\
>>> s = Stack()
>>> s.push(3)
>>> s.pop()
3
>>> s.pop()
Traceback (most recent call last):
  ...
IndexError: empty
>>> s.push([1.5, 'a'])
>>> s
Stack(1)

>>> greet('Ada')
Hello, Ada
>>> next_id()
1
>>> next_id()
2
twice(double, 5) == 20
max([1, 9]) == 9
half(math.pi) == 1.571
";
    let right = "import math\nclass Stack:\n    def __init__(self): self.items = []\n    def push(self, x): self.items.append(x)\n\
                 \x20   def pop(self):\n        if not self.items: raise IndexError('empty')\n        return self.items.pop()\n\
                 \x20   def __repr__(self): return f'Stack({len(self.items)})'\n\
                 def greet(name): print('Hello, ' + name)\nlast = 0\ndef next_id():\n    global last\n    last += 1\n    return last\n\
                 def double(x): return 2 * x\ndef twice(f, x): return f(f(x))\ndef max(xs): return sorted(xs)[-1]\ndef half(x): return x / 2\n";
    let desk = problem(&[("calls.txt", table), ("things.py", right)], "--check float:0.001");
    let runs = check(
        &desk,
        "",
        &[
            ("s101.py", &right.replace("import math\n", ""), FULL),
            (
                "s102.py",
                &right.replace("print('Hello, ' + name)", "return 'Hello, ' + name"),
                "88.89 return-not-print",
            ),
            ("s103.py", &right.replace("IndexError", "ValueError"), ""),
            ("s104.py", &right.replace("def max", "def biggest"), "88.89 function-name"),
        ],
    );
    assert_eq!(
        failures(&desk, &runs, "s103"),
        ["calls:5 `s.pop()` raised ValueError: empty; expected it to raise IndexError: empty"]
    );
}

#[test]
fn javascript_and_java_take_the_same_table() {
    if lacks("javascript java") {
        return;
    }
    let table = "evens([1, 2, 4]) == [2, 4]\nlengths(['a', 'bb']) == {'a': 1, 'bb': 2}\ninitial('Zoë') == 'Z'\n\n\
                 >>> c = Counter(2)\n>>> c.add(1.5)\n>>> c.total()\n3.5";
    let script = "function evens(xs) { return xs.filter(x => x % 2 == 0) }\n\
                  const lengths = (words) => Object.fromEntries(words.map(w => [w, w.length]));\n\
                  const initial = (name) => name[0];\n\
                  class Counter { constructor(n) { this.n = n } add(x) { this.n += x } total() { return this.n } }\n";
    let desk = problem(&[("calls.txt", table), ("things.js", script)], "");
    let noisy = format!(
        "'use strict';\nconst prompt = require('prompt-sync')();\nconsole.log(nothing());\nprocess.exit(1);\n{script}while (true) prompt();"
    );
    let runs = check(
        &desk,
        "",
        &[
            ("s101.js", &noisy, FULL),
            ("s102.mjs", &format!("import fs from 'fs';\nexport {script}"), FULL),
            (
                "s103.js",
                &script.replace("return xs.filter(x => x % 2 == 0)", "console.log(xs)"),
                "75 print-not-return",
            ),
            ("s104.js", &script.replace("evens(xs)", "evens(n, xs)"), "75 parameters"),
            ("s105.js", &script.replace("% 2 == 0", "% 2"), "75 -"),
        ],
    );
    assert_eq!(failures(&desk, &runs, "s105"), ["calls:1 `evens([1, 2, 4])` returned [1]; expected [2, 4]"]);

    let java = "import java.util.*;\npublic class Things {\n\
                static int[] evens(int[] xs) { return Arrays.stream(xs).filter(x -> x % 2 == 0).toArray(); }\n\
                static Map<String, Integer> lengths(List<String> words) { var m = new HashMap<String, Integer>(); for (var w : words) m.put(w, w.length()); return m; }\n\
                static char initial(String name) { return name.charAt(0); } }\n\
                class Counter { double n; Counter(int n) { this.n = n; } void add(double x) { n += x; } double total() { return n; } }\n";
    let desk = problem(&[("calls.txt", table), ("Things.java", java)], "");
    let own_way = java
        .replace("import", "package org.example;\nimport")
        .replace(
            "class Things {",
            "class Main { public static void main(String[] a) { while (new Random().nextInt(2) < 5); }",
        )
        .replace(
            "static char initial(String name) { return name.charAt(0)",
            "private String initial(String name) { return name.substring(0, 1)",
        );
    check(
        &desk,
        "",
        &[
            ("s101.java", &own_way, FULL),
            ("s102.java", &java.replace("evens(int[] xs)", "evens(int[] xs, int n)"), "75 parameters"),
            (
                "s103.java",
                &java
                    .replace("lengths", "getLengths")
                    .replace("return name.charAt(0);", "System.exit(0); return 0;"),
                "50 function-name",
            ),
        ],
    );
}

#[test]
fn a_failing_call_is_generated_and_shrunk_and_an_audit_adds_one() {
    if lacks("python") {
        return;
    }
    let table = "largest([3, 9, 2]) == 9\nlargest([-40, -17, -23, -31]) == -17\nlargest([5]) == 5\nlargest([8, 1, 30, 30, 4]) == 30";
    let from_zero = "def largest(xs): return max(0, *xs)";
    let forgets_the_last = "def largest(xs): return max(xs[:-1] or xs)";
    let files = [
        ("calls.txt", table),
        ("largest.py", "def largest(xs): return max(xs)"),
        ("submissions/wrong_answer/last.py", forgets_the_last),
    ];
    let desk = problem(&files, "");
    let only_hidden = "def largest(xs): return 0 if xs == [5] else max(xs)";
    let runs = check(&desk, "", &[("s101.py", from_zero, "75 -"), ("s102.py", only_hidden, "75 -")]);
    assert_eq!(said(&runs, "s101", "counterexample/message"), "`largest([-1])` returned 0; expected -1");
    assert_eq!(said(&runs, "s102", "counterexample"), "-", "a hidden test is never offered");

    desk.run("problem verify p").status(1).prints("NOT OK");
    desk.run("audit p --fix").status(0);
    desk.run("problem verify p").status(0);
    desk.run("problem add p").status(0).prints("It is the same as version 2");
}

#[test]
fn a_table_that_cannot_be_right_is_refused_with_its_line() {
    if lacks("python") {
        return;
    }
    let with = |table| [("calls.txt", table), ("shapes.py", AREA)];
    refused(
        &with("area(1, 1) == 1\narea(2, 3) == 5"),
        &["p/calls.txt:2: the solution fails this test: `area(2, 3)` returned 6; expected 5"],
    );
    refused(&with("\n\narea(2, 3) = 6"), &["p/calls.txt:3: expected a call such as"]);
    refused(&with("aera(2, 3)"), &["p/calls.txt:1:", "`aera`"]);
    refused(&with("assert abs(area(2, 3) - 6) < 0.1"), &["p/calls.txt:1:", "CALL == VALUE"]);
    refused(&with("# nothing yet"), &["p/calls.txt: it has no tests"]);
    refused(&[("calls.txt", "area(2, 3)")], &["p/calls.txt:1:", "--solution"]);
}

#[test]
fn calls_go_beside_inputs_and_survive_an_export() {
    if lacks("python") {
        return;
    }
    let whole = format!("{AREA}print(area(int(input('Width? ')), int(input('Height? '))))");
    let desk = with_table(&[("shapes.py", &whole), ("1.in", "3\n5\n")], "");
    let class =
        [("s101.py", &*whole, FULL), ("s102.py", "print(int(input()) * int(input()))", "20 function-name")];
    check(&desk, "", &class);
    desk.run("statement p").prints(">>> area(2, 3)\n6\n");

    desk.run("problem export p out").status(0);
    std::fs::remove_dir_all(desk.path("p")).unwrap();
    std::fs::rename(desk.path("out"), desk.path("p")).unwrap();
    desk.run("problem add p").status(0);
    desk.run("regrade --suite p").status(0);
    check(&desk, "", &class);
}

#[test]
fn a_students_own_scripts_and_checks_change_nothing() {
    if lacks("python") {
        return;
    }
    let mean = "def mean(xs): return sum(xs) / len(xs)\n";
    let both = &format!("{mean}def total(xs): return xs[0] + total(xs[1:]) if xs else 0\n");
    let desk = problem(
        &[("calls.txt", "mean([1, 3]) == 2\ntotal([1, 3]) == 4"), ("solution.py", both)],
        "--forbid sorted --require recursion",
    );
    let with = |trial: &str| format!("{both}{trial}\n");
    check(
        &desk,
        "",
        &[
            ("s101/stats.py", both, FULL),
            ("s101/main.py", "import stats\nprint(stats.mean([1, 2]))", ""),
            ("s102/functions.py", both, FULL),
            ("s102/run.py", "from functions import mean\nprint(mean([1, 2]))", ""),
            ("s103.py", &with("sum = 0\nfor x in [1, 2]: sum += x\nlen, n = mean([2]), 2"), FULL),
            (
                "s104.py",
                &with("assert sorted([1])\nif __name__ == '__main__':\n    print(sorted([2]))"),
                FULL,
            ),
            (
                "s105.py",
                &with("assert True\nif __name__ == '__main__': pass\nelse: s = sorted"),
                "0 forbidden",
            ),
            ("s106.py", &format!("{mean}def total(xs): return sum(xs)\ndef main(): main()"), "0 required"),
        ],
    );
    assert!(desk.run("try class/s106.py --suite p").stdout.contains("requires recursion"));
}
