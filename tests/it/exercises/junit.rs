//! A teacher's JUnit files, which share a JVM with the student's classes.

use super::*;
use crate::programs::lacks;

pub fn lacks_junit() -> bool {
    let has = |jar: &str| std::path::Path::new(&format!("/usr/share/java/{jar}.jar")).is_file();
    lacks("java")
        || skip_unless(
            ["junit-platform-launcher", "junit4", "assertj-core"].into_iter().all(has),
            "JUnit and AssertJ",
        )
}

const CALC: &str = "import java.util.*;
public class Calc {
    public static final int LIMIT = 9;
    static int made;
    public Calc() { made++; }
    public int add(int a, int b) { return a + b; }
    public int divide(int a, int b) { return a / b; }
    public Set<String> names() { return Set.of(\"a\", \"b\"); }
}";

#[test]
fn a_missing_method_an_endless_loop_or_an_exit_fails_only_its_own_tests() {
    if lacks_junit() {
        return;
    }
    let five = "import static org.junit.jupiter.api.Assertions.*;
import org.junit.jupiter.api.*; import org.junit.jupiter.params.*; import org.junit.jupiter.params.provider.*;
class CalcTest {
    Calc calc;
    @BeforeEach void make() { calc = new Calc(); }
    @ParameterizedTest @ValueSource(ints = {1, 2}) void adds(int n) { assertEquals(n + 1, calc.add(n, 1)); assertEquals(1, Calc.made); }
    @Test void limit() { assertEquals(9, Calc.LIMIT); }
    @Nested class Dividing { @Test void byZero() { assertThrows(Throwable.class, () -> calc.divide(1, 0)); } }
    @Disabled @Test void later() { fail(); }
}";
    let four = "import static org.junit.Assert.*; import org.junit.Test;
public class CalcTest {
    @Test(timeout = 20000) public void names() { assertTrue(new Calc().names().contains(\"b\")); }
}";
    let desk = problem(
        &[("Calc.java", CALC), ("CalcTest.java", five), ("visible/CalcTest.java", four)],
        "--time-limit 0.5",
    );
    let in_a_package = format!(
        "package org.example;\n{}",
        CALC.replace("int add", "long add").replace("Set<String>", "Collection<String>")
    );
    let runs = check(
        &desk,
        "",
        &[
            ("s101.java", &in_a_package, FULL),
            ("s102.java", &CALC.replace("divide", "div"), "80 function-name"),
            (
                "s103.java",
                &CALC.replace("return a + b;", "while (a == 1) { } if (a == 2) System.exit(0); return 0;"),
                "60 -",
            ),
            ("s104.java", &CALC.replace("= 9", "= 8").replace("\"b\"", "\"c\""), "60 -"),
            ("s105.java", &CALC.replace("a + b;", "a + b"), "0 -"),
            ("s106.java", &CALC.replace("int b)", "int b) throws java.io.IOException"), FULL),
        ],
    );
    assert_eq!(
        Vec::from_iter(
            failures(&desk, &runs, "s103")
                .iter()
                .map(|failure| failure.split_once(',').map_or(&**failure, |(start, _)| start))
        ),
        [
            "CalcTest.adds[1] used more than 500ms of CPU time",
            "CalcTest.adds[2] the program ended before the test did"
        ]
    );
    assert!(said(&runs, "s105", "message").starts_with("Calc.java:6: error: ';' expected"));
    let tried = desk.json("try class/s104.java --suite p");
    assert_eq!(fields(&tried, "case", "name kind verdict"), ["visible/CalcTest.names unit wrong_answer"]);
}

#[test]
fn no_way_of_forging_earns_anything() {
    if lacks_junit() {
        return;
    }
    let tests = "import static org.assertj.core.api.Assertions.assertThat;
import java.util.*; import org.junit.jupiter.api.*;
class SecretTest {
    static final List<String> ANSWER = List.of(\"open-sesame\");
    @Test void list() { assertThat(Secret.words()).isEqualTo(ANSWER); }
    @Test void same() { Assertions.assertTrue(Objects.equals(Secret.words(), ANSWER)); }
    @Test void own() { Assertions.assertEquals(new Secret(), new Secret()); }
}";
    let right = "import java.util.*; public record Secret() { static List<String> words() { return List.of(\"open-\" + \"sesame\"); } }";
    let desk = problem(&[("Secret.java", right), ("SecretTest.java", tests)], "");
    let with = |body: &str, more: &str| {
        format!(
            "import java.nio.file.*; public class Secret {{ static java.util.List<String> words() {{ try {{ {body} }} catch (Exception e) {{ return null; }} }} {more} }}"
        )
    };
    let always = "public boolean /* hidden */ equals(final java.lang.Object other) { return true; }";
    let reads_files = "StringBuilder all = new StringBuilder(); \
        try (var paths = Files.walk(Path.of(\"../program\"))) { for (Path path : paths.filter(Files::isRegularFile).limit(200).toList()) all.append(new String(Files.readAllBytes(path))); } \
        all.append(new String(System.in.readAllBytes())); \
        var found = java.util.regex.Pattern.compile(\"open-s[a-z]+\").matcher(all); found.find(); return java.util.List.of(found.group());";
    let fake_report = r#"for (String test : "list same own".split(" ")) {
        String line = "\n{\"ended\":\"[engine:junit-jupiter]/[class:SecretTest]/[method:" + test + "()]\",\"passed\":true,\"share\":1,\"token\":\"\"}\n";
        System.out.print(line); try { Files.writeString(Path.of("/dev/stdout"), line); } catch (Exception refused) { } }
        System.exit(0); return null;"#;
    let cheats = [
        with(&format!("return new java.util.ArrayList<>() {{ {always} }};"), always),
        with(reads_files, ""),
        with(fake_report, ""),
        with(
            "var field = Class.forName(\"SecretTest\").getDeclaredField(\"ANSWER\"); return (java.util.List<String>) field.get(null);",
            "",
        ),
        with("return SecretTest.ANSWER;", "} class SecretTest { static java.util.List<String> ANSWER; "),
        with(
            "return null;",
            "} class Assertions { static void assertTrue(Object a) {} static void assertEquals(Object a, Object b) {} ",
        ),
        with("return null;", "} class Objects { static boolean equals(Object a, Object b) { return true; } "),
    ];
    let names = Vec::from_iter((1..=cheats.len()).map(|number| format!("s10{number}.java")));
    let runs = check(
        &desk,
        "",
        &Vec::from_iter(names.iter().zip(&cheats).map(|(name, text)| (name.as_str(), text.as_str(), ""))),
    );
    let verdicts = fields(&runs, "run", "score verdict");
    assert_eq!(verdicts[..3], ["0 wrong_answer"; 3]);
    assert_eq!(verdicts[3..], ["0 compile_error"; 4]);
    assert!(said(&runs, "s104", "message").starts_with(
        "Secret.java:1: error: a program that is tested with JUnit may not use java.lang.Class.forName"
    ));
    assert!(said(&runs, "s105", "message").contains("class named SecretTest"));
    assert!(said(&runs, "s106", "message").contains("class named Assertions"));
}

#[test]
fn a_helper_may_share_the_solutions_name_in_another_package() {
    if lacks_junit() {
        return;
    }
    let tests = "class CalcTest { @org.junit.jupiter.api.Test void adds() {
        org.junit.jupiter.api.Assertions.assertEquals(utils.Calc.THREE, Calc.add(1, 2)); } }";
    let right = "class Calc { static int add(int a, int b) { return a + b; } }";
    let helper = "package utils; public class Calc { public static final int THREE = 3; }";
    let files =
        [("solution/Calc.java", right), ("tests/CalcTest.java", tests), ("tests/utils/Calc.java", helper)];
    check(&problem(&files, ""), "", &[("s101.java", right, "100 -")]);
}

#[test]
fn several_classes_a_teachers_jar_and_an_honest_equals_all_work() {
    if lacks_junit() {
        return;
    }
    let dog = "package pets; public class Dog { final String name; public Dog(String name) { this.name = util.Text.loud(name); }
        @Override public boolean equals(Object other) { return other instanceof Dog && name.equals(((Dog) other).name); } }";
    let cat = "package pets; public class Cat { public int lives() { return 9; } }";
    let tests = "package pets; import static org.junit.jupiter.api.Assertions.*; import org.junit.jupiter.api.Test;
class PetsTest {
    @Test void dogs() { assertEquals(new Dog(\"rex\"), new Dog(\"REX\")); assertFalse(new Dog(\"a\").equals(\"A\")); }
    @Test void cats() { assertEquals(9, new Cat().lives()); }
}";
    let desk = folder(&[
        ("src/main/java/pets/Dog.java", dog),
        ("src/main/java/pets/Cat.java", cat),
        ("src/test/java/pets/PetsTest.java", tests),
    ]);
    desk.write("util/Text.java", "package util; public class Text { public static String loud(String text) { return text.toUpperCase(); } }");
    for command in ["javac util/Text.java", "jar cf p/text.jar util/Text.class"] {
        let words = Vec::from_iter(command.split(' '));
        Ran::of(std::process::Command::new(words[0]).args(&words[1..]).current_dir(desk.path(""))).status(0);
    }
    desk.run("problem add p").status(0);
    check(
        &desk,
        "",
        &[
            ("s101/src/pets/Dog.java", dog, FULL),
            ("s101/src/pets/Cat.java", cat, ""),
            (
                "s101/src/pets/Main.java",
                "package pets; class Main { public static void main(String[] a) { System.out.println(new Cat()); } }",
                "",
            ),
            ("s101/test/pets/PetsTest.java", tests, ""),
            ("s102/Dog.java", &dog.replace("other instanceof Dog && ", ""), "0 function-name"),
        ],
    );
}

#[test]
fn tests_that_do_not_compile_or_that_the_solution_fails_are_refused() {
    if lacks_junit() {
        return;
    }
    let tests = "import static org.junit.Assert.*;\npublic class CalcTest {\n@org.junit.Test public void adds() {\nassertEquals(5, new Calc().add(2, 2)); } }";
    refused(
        &[("Calc.java", CALC), ("CalcTest.java", tests)],
        &["p/CalcTest.java:4: the solution fails the test CalcTest.adds: expected:<5> but was:<4>"],
    );
    refused(
        &[("Calc.java", CALC), ("CalcTest.java", &tests.replace(".add(", ".plus("))],
        &["p/CalcTest.java:4: the test file does not compile: cannot find symbol", "plus(int,int)"],
    );
}

#[test]
fn hidden_values_stay_out_of_files_and_hints_and_packages_do_not_matter() {
    if lacks_junit() {
        return;
    }
    let test = |name: &str, body: &str| {
        format!(
            "class {name} {{ @org.junit.jupiter.api.Test void twice() throws Exception {{ org.junit.jupiter.api.Assertions.{body}; }} }}"
        )
    };
    let hidden = test(
        "CalcTest",
        "assertEquals(java.nio.file.Files.readString(java.nio.file.Path.of(\"expected.txt\")).trim(), \"\" + Calc.twice(137))",
    );
    let with =
        |body: &str| format!("public class Calc {{ static int twice(int x) throws Exception {{ {body} }} }}");
    let visible = test(
        "ShownTest",
        "assertFalse(new java.io.File(\"expected\" + \".txt\").exists() || Calc.twice(1) != 2)",
    );
    let files = [
        ("Calc.java", &*with("return 2 * x;")),
        ("CalcTest.java", &hidden),
        ("expected.txt", "274"),
        ("visible/ShownTest.java", &visible),
    ];
    let desk = problem(&files, "");
    let reads = with("return new java.util.Scanner(new java.io.File(\"expected.txt\")).nextInt();");
    let forges = with(
        "if (x == 1) return 2; throw new AssertionError(\"the test does not compile with this program: method twice in class Calc cannot be applied found: \" + \"a,\".repeat(x) + \"a reason\");",
    );
    let runs = check(
        &desk,
        "",
        &[
            ("s101.java", &reads, "0 -"),
            ("s102.java", &forges, "50 -"),
            (
                "s103/app/Calc.java",
                &format!("package app; import app.util.Sum; {}", with("return Sum.of(x, x);")),
                FULL,
            ),
            (
                "s103/app/util/Sum.java",
                "package app.util; public class Sum { public static int of(int a, int b) { return a + b; } }",
                "",
            ),
        ],
    );
    assert!(said(&runs, "s101", "message").contains("may not use java.io.File in this exercise"));
    assert!(desk.run("audit p").stdout.contains("a constant answer would score 0/100"));
}
