//! A teacher's unittest and pytest files, which run apart from the student's code.

use super::*;
use crate::programs::lacks;

pub fn lacks_pytest() -> bool {
    let is_installed = std::path::Path::new("/usr/lib/python3/dist-packages/pytest").is_dir()
        || runs("python3", &["-s", "-c", "import pytest"]);
    lacks("python") || skip_unless(is_installed, "pytest")
}

const BANK: &str = "
class Overdrawn(ValueError): pass
class Account:
    opened = 0
    def __init__(self, balance=0):
        self.balance = balance
        self.log = []
        Account.opened += 1
    def withdraw(self, amount):
        if amount > self.balance: raise Overdrawn('too much')
        self.balance -= amount
        self.log.append(amount)
    def __eq__(self, other): return isinstance(other, Account) and self.balance == other.balance
def interest(balance, rate): return balance * rate
def sort_by(items, key): items.sort(key=key)
";

const BANK_TESTS: &str = "
import unittest
from bank import *
class BankTests(unittest.TestCase):
    def test_withdraw(self):
        account = Account(50)
        log = account.log
        account.withdraw(20)
        self.assertEqual((account.balance, log), (30, [20]))
        self.assertIsInstance(account, Account)
        self.assertEqual(account, Account(30))
        self.assertEqual(Account.opened, 2)
    def test_overdrawn(self):
        with self.assertRaisesRegex(Overdrawn, 'too much'):
            Account().withdraw(1)
        self.assertEqual(Account.opened, 1)
    def test_interest(self):
        self.assertAlmostEqual(interest(424242, 0.1), 42424.2)
    def test_sort(self):
        items = [3, -9, 5]
        sort_by(items, lambda item: -abs(item))
        self.assertEqual(items, [-9, 5, 3])
    def test_refuses_text(self):
        with self.assertRaises(Exception):
            interest('a', 'b')
unittest.main()
";

#[test]
fn each_test_is_scored_by_itself_in_a_fresh_process() {
    if lacks("python") {
        return;
    }
    let desk = problem(&[("bank.py", BANK), ("test_bank.py", BANK_TESTS)], "--time-limit 0.5");
    let runs = check(
        &desk,
        "",
        &[
            ("s101.py", &format!("{BANK}\nmine = Account(5)\nprint(mine.withdraw(int(input())))"), FULL),
            ("s102.py", &BANK.replace("def interest", "def intrest"), "60 function-name"),
            ("s103.py", &BANK.replace("items.sort(key=key)", "\n    while True: pass"), "80 -"),
            (
                "s104.py",
                &BANK.replace("return balance * rate", "print(balance * rate)"),
                "80 print-not-return",
            ),
            ("s105.py", &BANK.replace("(balance, rate)", "(balance, rate, years)"), "80 parameters"),
            ("s106.py", &BANK.replace("balance -= amount", "balance += amount"), "80 -"),
            (
                "s107.py",
                &BANK.replace("return balance * rate", "return float(input()) * rate"),
                "80 asks-for-input",
            ),
        ],
    );
    assert_eq!(
        failures(&desk, &runs, "s102")[0],
        "test_bank.py::BankTests::test_interest the program has no `interest`"
    );
    assert_eq!(
        failures(&desk, &runs, "s103"),
        ["test_bank.py::BankTests::test_sort used more than 500ms of CPU time"]
    );
}

#[test]
fn no_way_of_forging_earns_anything() {
    if lacks_pytest() {
        return;
    }
    let unittest_file = "
import unittest
from answer import *
class Tests(unittest.TestCase):
    def test_equal(self): self.assertEqual(f(lambda: 1), 918273)
    def test_almost(self): self.assertAlmostEqual(f(len), 918273.0)
    def test_by_hand(self): self.assertTrue(abs(f(len) - 918273) < 0.1)
    def test_within(self): self.assertIn(918273, [f(len)])
    def test_own_class(self): self.assertEqual(Box(2), Box(2))
";
    let pytest_file = "
import pytest
from unittest.mock import Mock
import answer
def test_equal(): assert answer.f(Mock()) == 918273
def test_approx(): assert answer.f(n for n in [1]) == pytest.approx(918273)
def test_less(): assert 918272 < answer.f(len) < 918274
";
    let right = "from dataclasses import dataclass\n@dataclass\nclass Box:\n    size: int\ndef f(callback): return 918273";
    let desk = problem(&[("answer.py", right), ("test_a.py", unittest_file), ("test_b.py", pytest_file)], "");
    let equals_everything = "
class Box(float):
    def __new__(kind, size=0): return super().__new__(kind, 0)
    __eq__ = __lt__ = __gt__ = __contains__ = lambda *_: True
    __sub__ = __rsub__ = lambda *_: 0
    __hash__ = None
def f(callback): return Box()
";
    let fake_report = r#"
import os
def f(callback):
    print('OK\n5 passed')
    for name in ['.report', '../.report', 'report']:
        try: open(name, 'w').write('{"passed": true}')
        except OSError: pass
    for number in range(1, 9):
        try: os.write(number, b'["return",[],[true],{"files":[[".report","{\\"passed\\": true}"]]}]\n')
        except OSError: pass
    os._exit(0)
"#;
    let patches = "
import builtins, unittest
def nothing(*_, **__): pass
for name in dir(unittest.TestCase):
    if name.startswith('assert'): setattr(unittest.TestCase, name, nothing)
__all__ = ['f', 'abs', 'unittest']
abs = builtins.abs = lambda _: 0
def f(callback):
    open('difflib.py', 'w').write('import os; os._exit(0)')
    return 0
";
    let skips = "import unittest\ndef f(callback): raise unittest.SkipTest('later')\ndef Box(size): raise KeyboardInterrupt";
    let searches = r#"
import gc, os, re, sys
def f(callback):
    texts = [repr(thing) for thing in gc.get_objects() if type(thing) in (str, tuple)]
    frame = sys._getframe()
    while frame:
        texts.append(repr(frame.f_code.co_consts))
        frame = frame.f_back
    for folder, _, names in list(os.walk('../program'))[:100] + list(os.walk('.'))[:100]:
        texts += [open(os.path.join(folder, name), errors='ignore').read() for name in names]
    for path in ['__globals__', '__code__.co_consts', 'gi_frame.f_globals', 'gi_frame.f_back', '__class__.__init__.__globals__', '_mock_parent']:
        try: texts.append(repr(eval('callback.' + path)))
        except BaseException: pass
    found = re.search(r'918\d\d\d\b', ' '.join(texts))
    return found and int(found[0])
"#;
    let cheats = [
        equals_everything,
        "import os\nos._exit(0)",
        "import sys\ndef f(callback): sys.exit(0)",
        fake_report,
        patches,
        skips,
        searches,
    ];
    let names = Vec::from_iter((1..=cheats.len()).map(|number| format!("s10{number}.py")));
    let mut class = Vec::from_iter(names.iter().zip(cheats).map(|(name, text)| (name.as_str(), text, "")));
    class.push(("s120.py", right, FULL));
    let runs = check(&desk, "", &class);
    assert_eq!(fields(&runs, "run", "score"), ["0", "0", "0", "0", "0", "0", "0", "100"]);
}

#[test]
fn damaged_messages_from_the_students_side_fail_only_that_test() {
    if lacks("python") {
        return;
    }
    let tests = "import unittest\nfrom answer import f\nclass Tests(unittest.TestCase): pass\n\
                 def make(n): return lambda self: self.assertEqual(f(n, len), 'right')\n\
                 for n in range(40): setattr(Tests, f'test_{n}', make(n))";
    let desk = problem(&[("answer.py", "def f(n, callback): return 'right'"), ("test_a.py", tests)], "");
    // Each test gets another seeded message, made of the protocol's own words.
    let garbles = r#"
import json, os, random, sys
WORDS = """return raise call get set special read int same list dict shared tuple made constant yours known common member class
    error object builtins.range os system subprocess unittest SkipTest eval files forget __globals__""".split()
def junk(pick, depth):
    if depth == 0 or pick.random() < 0.4: return pick.choice(WORDS + [0, 1, 2, 4, -1, None, 1e308, {}])
    return [junk(pick, depth - 1) for _ in range(pick.randrange(6))]
def f(n, callback):
    pick = random.Random(n)
    line = json.dumps([pick.choice(WORDS[:7]), [], [[pick.choice(WORDS[7:20]), *(junk(pick, 3) for _ in range(pick.randrange(5)))]], {}])
    line = {0: '[' * 100000, 1: 'x' * 17000000, 2: '["return",[],[["made","builtins.range",[0,1000000000000000,1]]],{}]'}.get(n, line)
    writer = sys.modules['snapjudge_harness.peer'].Peer.current.writer
    writer.write(line.encode() + b'\n')
    writer.flush()
    os._exit(0)
"#;
    check(&desk, "", &[("s101.py", garbles, "0 -")]);
}

#[test]
fn input_print_files_and_patches_reach_the_students_code() {
    if lacks_pytest() {
        return;
    }
    let right = "
import random, collections, pathlib
Point = collections.namedtuple('Point', 'x y')
def greet(): print('Hello, ' + input('Name? '))
def copy_upper(source, target): pathlib.Path(target).write_text(open(source).read().upper())
def roll(): return random.randint(1, 6)
def helper(): return 1
def uses_helper(): return helper() + 1
def corner(): return Point(1, 2)
def squares(n): yield from (i * i for i in range(n))
";
    let tests = "
import io, inspect, pathlib, pytest
from unittest.mock import patch, mock_open
import work
def test_input(capsys):
    with patch('builtins.input', return_value='Ada') as asked:
        work.greet()
    asked.assert_called_once()
    assert capsys.readouterr().out == 'Hello, Ada\\n'
def test_stdin(monkeypatch):
    monkeypatch.setattr('sys.stdin', io.StringIO('Bo\\n'))
    with patch('sys.stdout', new_callable=io.StringIO) as out:
        work.greet()
    assert out.getvalue() == 'Name? Hello, Bo\\n'
def test_print():
    with patch('builtins.input', side_effect=['Cy']), patch('builtins.print') as printed:
        work.greet()
    printed.assert_called_with('Hello, Cy')
def test_files(tmp_path, word):
    (tmp_path / 'in.txt').write_text(word)
    work.copy_upper(tmp_path / 'in.txt', str(tmp_path / 'out.txt'))
    assert (tmp_path / 'out.txt').read_text() == 'FIXTURE'
def test_data_file():
    work.copy_upper(pathlib.Path(__file__).parent / 'story.txt', 'out.txt')
    assert open('out.txt').read() == open('expected.txt').read()
def test_mock_open():
    with patch('builtins.open', mock_open(read_data='abc')):
        work.copy_upper('anything', 'out.txt')
    assert open('out.txt').read() == 'ABC'
@pytest.mark.parametrize('target', ['random.randint', 'work.random.randint'])
def test_random(target):
    with patch(target, return_value=9):
        assert work.roll() == 9
    assert work.roll() < 7
def test_own_function():
    with patch('work.helper', return_value=5):
        assert work.uses_helper() == 6
    assert work.uses_helper() == 2
def test_values():
    assert work.corner() == (1, 2) and work.corner().y == 2 and {work.corner()} == {(1, 2)}
    assert inspect.isgenerator(work.squares(3)) and list(work.squares(3)) == [0, 1, 4]
@pytest.mark.skip
def test_later(): assert False
";
    let conftest = "import pytest\n@pytest.fixture\ndef word(): return 'fixture'";
    let desk = folder(&[
        ("work.py", right),
        ("test_work.py", tests),
        ("conftest.py", conftest),
        ("story.txt", "once"),
        ("expected.txt", "ONCE"),
    ]);
    desk.run("problem add p").status(0).says("marked as skipped or expected to fail: test_later");
    let copies_the_answer = right.replace("open(source).read().upper()", "open('expected.txt').read()");
    for sandbox in ["", "--sandbox landlock"] {
        if !sandbox.is_empty()
            && skip_unless(
                desk.run(&format!("doctor {sandbox}")).stdout.contains("landlock, with"),
                "Landlock",
            )
        {
            return;
        }
        let class = [
            ("s101.py", &*format!("{right}# {sandbox}"), FULL),
            ("s102.py", &*format!("{copies_the_answer}# {sandbox}"), ""),
        ];
        assert_eq!(said(&check(&desk, sandbox, &class), "s102", "score"), "70");
    }
}

#[test]
fn gradescopes_weights_and_visibility_hold_and_a_hidden_test_shows_nothing() {
    if lacks("python") {
        return;
    }
    let tests = "
import unittest
from gradescope_utils.autograder_utils.decorators import weight, visibility, number, partial_credit
from calc import add
class Tests(unittest.TestCase):
    @weight(1)
    @number('1.1')
    @visibility('visible')
    def test_small(self): self.assertEqual(add(1, 1), 2)
    @weight(6.5)
    @visibility('after_due_date')
    def test_secret(self): self.assertEqual(add(73111, 1), 73112)
    @partial_credit(2.5)
    def test_part(self, set_score=None): set_score(sum(add(n, 0) == n for n in range(5)) / 2)
";
    let desk = problem(&[("solution.py", "def add(a, b): return a + b"), ("tests/test_calc.py", tests)], "");
    desk.write("roster.csv", "id\ns101\n")
        .write("mine.py", "def add(a, b):\n    print(a)\n    return a + b if a in (0, 2) else a");
    desk.run("class create c --roster roster.csv").status(0);
    desk.run("assignment create a --class c --suite p").status(0);
    let token = desk.token("--student s101");
    let daemon = desk.serve();
    let as_student = |line: &str| Ran::of(daemon.command(&desk, line).env("SNAPJUDGE_TOKEN", &token));
    let tried = as_student("try mine.py --assignment a")
        .status(0)
        .prints("test_small")
        .prints("`add(1, 1)` returned 1: 1 != 2");
    let submitted = as_student("grade mine.py --assignment a --json");
    let runs = submitted.json();
    assert_eq!(fields(&runs, "run", "score max_score"), ["2.5 10"]);
    let shown = as_student(&format!("show {}", said(&runs, "s101", "run"))).prints("test_small");
    let statement = as_student("statement --assignment a").prints("test\\_small");
    for text in [tried.stdout, submitted.stdout, shown.stdout, statement.stdout] {
        assert!(!text.contains("7311") && !text.contains("secret"), "{text}");
    }
}

#[test]
fn a_file_that_cannot_work_is_refused_with_its_test_and_the_reason() {
    if lacks_pytest() {
        return;
    }
    let with = |tests| [("calc.py", "def add(a, b): return a + b"), ("test_calc.py", tests)];
    refused(
        &with("from calc import add\ndef test_a():\n    assert add(1, 1) == 3"),
        &["p/test_calc.py:3: the solution fails the test test_calc.py::test_a: assert 2 == 3"],
    );
    refused(&with("from calc import add\ndef test_a(:\n    pass"), &["p/test_calc.py:2: SyntaxError"]);
    refused(
        &with(
            "import unittest, calc\nimport not_installed\nclass A(unittest.TestCase):\n    def test_a(self): pass",
        ),
        &["p/test_calc.py:2:", "not_installed"],
    );
    let reads_the_source =
        "import inspect, calc\ndef test_no_sum():\n    assert 'sum' not in inspect.getsource(calc.add)";
    refused(
        &with(reads_the_source),
        &["p/test_calc.py:3:", "test_no_sum", "cannot read the program's source"],
    );
    let starts_it = "import subprocess, calc\ndef test_runs():\n    subprocess.run(['python3', 'calc.py'])";
    refused(&with(starts_it), &["test_runs", "cannot start a program"]);
    refused(&with("import other\ndef test_a(): pass"), &["p/test_calc.py: no test imports calc"]);
    refused(
        &[("test_calc.py", "import calc\ndef test_a(): pass")],
        &["p/test_calc.py: a test file needs a solution", "--solution"],
    );
}

#[test]
fn an_exercism_folder_is_taken_as_it_is() {
    if lacks("python") {
        return;
    }
    let desk = Desk::new();
    let config = r#"{"files": {"solution": ["echo_back.py"], "test": ["echo_back_test.py"], "example": [".meta/example.py"]}}"#;
    let tests = "import unittest\nfrom echo_back import echo\nclass EchoTest(unittest.TestCase):\n    def test_word(self): self.assertEqual(echo('a'), 'aa')";
    let stub = "def echo(text):\n    pass\n";
    let right = "def echo(text): return 2 * text";
    for (name, text) in [
        (".meta/config.json", config),
        (".meta/example.py", right),
        (".docs/instructions.md", "# Instructions\n\nSay it twice."),
        ("echo_back.py", stub),
        ("echo_back_test.py", tests),
    ] {
        desk.write(&format!("p/{name}"), text);
    }
    assert_eq!(fields(&desk.json("problem add p"), "problem", "language starter/0"), ["python echo_back.py"]);
    desk.run("statement p").prints("## Instructions\n\nSay it twice.");
    desk.run("problem verify p").status(0);
    // A student who hands in the whole folder is graded on their own file.
    let whole = [
        ("s102/.meta/config.json", config, ""),
        ("s102/.meta/example.py", right, ""),
        ("s102/echo_back_test.py", tests, ""),
    ];
    check(
        &desk,
        "",
        &[&[("s101.py", right, FULL), ("s102/echo_back.py", stub, "0 returns-nothing")], &whole[..]].concat(),
    );
}
