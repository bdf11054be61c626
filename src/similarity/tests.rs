use proptest::prelude::*;

use super::limits::MOST_COMPARED_BYTES;
use super::*;
use crate::model::SourceFile;
use crate::runner::languages::Languages;

/// For each language, two functions and what calls them, some dead code, and how a comment begins. `N` and a digit is a name.
const PROGRAMS: [(&str, [&str; 3], &str, &str); 10] = [
    ("c", C, "int N9 = 7; N9 += 2; if (0) { puts(\"x\"); } (void) 0;\n#if 0\nputs(\"y\");\n#endif\n", "//"),
    ("cpp", C, "int N9 = 7; N9++; while (false) { N9 = 1; }", "//"),
    ("java", JAVA, "int N9 = 7; N9 = N9 * 2; if (false) { N9++; }", "//"),
    ("cs", JAVA, "int N9 = 7; if (false) { N9++; }", "//"),
    (
        "py",
        [
            "def N1(N3):\n    DEAD\n    N4 = 0\n    while N3 > 1:\n        N3 = N3 // 2 if N3 % 2 == 0 else 3 * N3 + 1\n        N4 += 1\n    return N4\n",
            "def N2(N5, N6):\n    while N6 != 0:\n        N5, N6 = N6, N5 % N6\n    return N5 * 7 - 3\n",
            "print(N2(N1(27) + 5, N1(97) * 2 - 1))\n",
        ],
        "'''Steps.'''\n    assert True\n    N9 = 7\n    if 1 > 2:\n        print(1)",
        "#",
    ),
    (
        "js",
        [
            "function N1(N3) { DEAD let N4 = 0; while (N3 > 1) { N3 = N3 % 2 == 0 ? N3 / 2 : 3 * N3 + 1; N4++; } return N4; }\n",
            "function N2(N5, N6) { while (N6 != 0) { [N5, N6] = [N6, N5 % N6]; } return N5 * 7 - 3; }\n",
            "console.log(N2(N1(27) + 5, N1(97) * 2 - 1));\n",
        ],
        "const N9 = 7; if (false) { N1(3); }",
        "//",
    ),
    (
        "php",
        [
            "function N1($N3) { DEAD $N4 = 0; while ($N3 > 1) { $N3 = $N3 % 2 == 0 ? $N3 / 2 : 3 * $N3 + 1; $N4++; } return $N4; }\n",
            "function N2($N5, $N6) { while ($N6 != 0) { [$N5, $N6] = [$N6, $N5 % $N6]; } return $N5 * 7 - 3; }\n",
            "echo N2(N1(27) + 5, N1(97) * 2 - 1);\n",
        ],
        "$N9 = 7;",
        "#",
    ),
    (
        "go",
        [
            "func N1(N3 int) int { DEAD N4 := 0; for N3 > 1 { if N3 % 2 == 0 { N3 /= 2 } else { N3 = 3 * N3 + 1 }; N4++ }; return N4 }\n",
            "func N2(N5, N6 int) int { for N6 != 0 { N5, N6 = N6, N5 % N6 }; return N5 * 7 - 3 }\n",
            "func main() { println(N2(N1(27) + 5, N1(97) * 2 - 1)) }\n",
        ],
        "N9 := 7; N9++; if false { println(1) };",
        "//",
    ),
    (
        "rs",
        [
            "fn N1(mut N3: i64) -> i64 { DEAD let mut N4 = 0; while N3 > 1 { N3 = if N3 % 2 == 0 { N3 / 2 } else { 3 * N3 + 1 }; N4 += 1; } N4 }\n",
            "fn N2(N5: i64, N6: i64) -> i64 { if N6 == 0 { N5 * 7 - 3 } else { N2(N6, N5 % N6) } }\n",
            "fn main() { dbg!(N2(N1(27) + 5, N1(97) * 2 - 1)); }\n",
        ],
        "let N9 = 7; if false { dbg!(1); }",
        "//",
    ),
    (
        "pas",
        [
            "function N1(N3: longint): longint; begin DEAD N1 := 0; while N3 > 1 do begin if odd(N3) then N3 := 3 * N3 + 1 else N3 := N3 div 2; N1 := N1 + 1 end end;\n",
            "function N2(N5, N6: longint): longint; begin if N6 = 0 then N2 := N5 * 7 - 3 else N2 := N2(N6, N5 mod N6) end;\n",
            "begin writeln(N2(N1(27) + 5, N1(97) * 2 - 1)) end.\n",
        ],
        "if false then writeln(1);",
        "//",
    ),
];
const FUNCTIONS: [&str; 2] = [
    "static int N1(int N3) { DEAD int N4 = 0; while (N3 > 1) { N3 = N3 % 2 == 0 ? N3 / 2 : 3 * N3 + 1; N4++; } return N4; }\n",
    "static int N2(int N5, int N6) { while (N6 != 0) { int N7 = N5 % N6; N5 = N6; N6 = N7; } return N5 * 7 - 3; }\n",
];
const C: [&str; 3] = [FUNCTIONS[0], FUNCTIONS[1], "int main() { return N2(N1(27) + 5, N1(97) * 2 - 1); }\n"];
const JAVA: [&str; 3] =
    [FUNCTIONS[0], FUNCTIONS[1], "static void main() { exit(N2(N1(27) + 5, N1(97) * 2 - 1)); } }\n"];

/// The program of [`PROGRAMS`], or the same with other names, comments, spacing and order, and with dead code.
fn written_in(extension: &str, is_disguised: bool) -> String {
    let (_, [first, second, rest], dead, comment) =
        PROGRAMS.into_iter().find(|program| program.0 == extension).unwrap();
    // Two textbook functions alone would be too little to flag.
    let rest = &rest.replace("N1(27)", "N1(2 * N1(1 + 8) - N2(2 - 1, N1(0 + 5) * 1)) * (1 - N1(N2(9, 2) + 2) * 0 + 2 * 2 - 0) - N2(1 * 4, 0 - 2)");
    let opening = match extension {
        "java" | "cs" => "class N8 {\n",
        "php" => "<?php\n",
        "go" => "package main\n",
        "pas" => "program N8;\n",
        _ => "",
    };
    match is_disguised {
        false => [opening, first, second, rest].concat().replace("DEAD", "").replace('N', "name"),
        true => format!("{opening}{comment} my own work\n{second}\n\n{first}{rest}")
            .replace("DEAD", dead)
            .replace('N', "other")
            .replace(" * ", "*")
            .replace(", ", " ,"),
    }
}

fn file(name: &str, text: &str) -> SourceText {
    Languages::built_in().source_text(&SourceFile { file_name: name.into(), source: text.to_owned().into() })
}

fn candidate(student: &str, files: Vec<SourceText>) -> Candidate {
    let about = ComparedProgram { student: student.into(), ..ComparedProgram::default() };
    Candidate { about, files, problem: 0, owner: student.into(), is_asked_about: true }
}

/// The thirty honest programs, and these, each of which is named for its student.
fn class_with(more: &[(&str, &str)]) -> Vec<Candidate> {
    let honest = include_str!("../../tests/vectors/honest_snap.txt").split("\n--- ").skip(1);
    let all = honest.filter_map(|program| program.split_once('\n')).chain(more.iter().copied());
    all.map(|(name, text)| candidate(name.split('.').next().unwrap(), vec![file(name, text)])).collect()
}

fn flagged(similarity: &Similarity) -> Vec<String> {
    let named = |pair| similarity.both(pair).map(ToString::to_string).join(" ");
    similarity.pairs.iter().filter(|pair| pair.is_flagged).map(named).collect()
}

fn compared(class: Vec<Candidate>) -> Similarity {
    compare(class, KnownCode::default(), None, false).similarity
}

#[test]
fn in_every_language_a_disguise_is_seen_through() {
    assert_eq!(Languages::built_in().all().count(), PROGRAMS.len());
    for (extension, ..) in PROGRAMS {
        let names = ["a", "b"].map(|student| format!("{student}.{extension}"));
        let class = class_with(&[
            (&names[0], &written_in(extension, false)),
            (&names[1], &written_in(extension, true)),
        ]);
        let Findings { similarity, evidence } = compare(class, KnownCode::default(), None, true);
        assert_eq!(flagged(&similarity), ["a b"], "{extension}");
        assert!(
            similarity.pairs[0].is_flagged && similarity.pairs[0].score > 0.85,
            "{extension}: {:?}",
            similarity.pairs[0]
        );
        assert!(!similarity.notes.texts().concat().contains("parsed"), "{extension}: {:?}", similarity.notes);
        let MarkedFile { text, stretches, .. } = &evidence[0].files.as_ref().unwrap()[1][0];
        let unmarked = stretches.iter().filter(|(_, sharing)| *sharing == Sharing::None);
        let unmarked: String = unmarked.map(|(bytes, _)| &text[bytes.clone()]).collect();
        assert!(unmarked.contains("my own work") && !unmarked.contains("other3"), "{extension}: {unmarked}");
    }
}

#[test]
fn a_program_is_found_again_in_several_files_and_among_padding_that_is_never_called() {
    let whole = written_in("py", false);
    let (functions, rest) = whole.split_at(whole.find("print").unwrap());
    let padding: String = (0..3)
        .map(|n| format!("def pad{n}(a, b):\n    return [a ** {n}, b or {n}][a < b] ^ {n}\n"))
        .collect();
    let mut class = class_with(&[("a.py", &whole)]);
    class.push(candidate(
        "b",
        vec![file("main.py", &format!("from own import *\n{padding}{rest}")), file("own.py", functions)],
    ));
    assert_eq!(flagged(&compared(class)), ["a b"]);
}

#[test]
fn what_much_of_the_class_shares_flags_nobody_and_what_a_few_do_makes_a_group() {
    let text = written_in("py", false);
    let names = Vec::from_iter((0..12).map(|n| format!("c{n}.py")));
    let with_copies =
        |count| compared(class_with(&Vec::from_iter(names[..count].iter().map(|name| (&**name, &*text)))));
    let many = with_copies(12);
    assert_eq!(
        (many.flagged, many.remark(&many.pairs[0])),
        (0, "the text is the same, but much of the class has written something similar")
    );
    let few = with_copies(4);
    assert_eq!((few.flagged, few.groups.len(), &few.groups[0].programs[..]), (6, 1, &[30, 31, 32, 33][..]));
}

#[test]
fn starter_code_counts_for_nothing_even_with_other_names() {
    let given = written_in("py", false);
    let finished = [
        format!("{given}print(sorted(input()))\n"),
        format!("{}x = 3\nprint(x)\n", given.replace("name", "n")),
    ];
    let class =
        || class_with(&[("a.py", &finished[0]), ("b.py", &finished[1]), ("c.py", &given), ("d.py", &given)]);
    assert_eq!(compared(class()).flagged, 6);
    for name in ["given.py", "pasted"] {
        let known = KnownCode { starter: vec![file(name, &given)], solutions: Vec::new() };
        let similarity = compare(class(), known, Some(0), false).similarity;
        let among_them = similarity.pairs.iter().filter(|pair| pair.first >= 30 && pair.second >= 32);
        assert!(
            similarity.flagged == 0 && among_them.clone().all(|pair| pair.score == 0.0),
            "{:?}",
            Vec::from_iter(among_them)
        );
    }
}

#[test]
fn short_programs_that_are_the_same_are_remarked_on_and_flagged_only_with_words_of_their_own() {
    let short = "print(['SCARLET', 'ROSE'][sum(map(int, input().split()[2:])) & 1])\n";
    let similarity = compared(class_with(&[("a.py", short), ("b.py", short)]));
    assert_eq!(similarity.remark(&similarity.pairs[0]), "the text is the same, but too short to tell");
    let remarked = format!("# my uncle says that dragons stand on a chess board\n{short}");
    assert_eq!(flagged(&compared(class_with(&[("a.py", &remarked), ("b.py", &remarked)]))), ["a b"]);
}

#[test]
fn a_header_or_a_phrase_that_two_short_programs_share_flags_nobody() {
    let sum = "n = int(input())\ns = 0\nfor i in range(n):\n    s += int(input())\nprint(s)\n";
    let template =
        "# This is a sample Python script.\n# Press Shift+F10 to run it or replace it with your code.\n";
    let docstring = "\"\"\"\nSpyder Editor\nThis is a temporary script file for you to edit.\n\"\"\"\n";
    let phrases =
        ["# Read the number of values and add them up\n", "# Read the number of values and print the sum\n"];
    for [first, second] in [[template; 2], [docstring; 2], phrases] {
        let (first, second) = (
            format!("{first}{sum}"),
            format!("{second}{}", sum.replace("s ", "total ").replace("(s)", "(total)")),
        );
        assert_eq!(compared(class_with(&[("a.py", &first), ("b.py", &second)])).flagged, 0, "{first}");
    }
}

#[test]
fn a_short_copy_is_flagged_by_its_unusual_names_or_its_slips_in_spacing() {
    let is_flagged = |first: &str, second: &str| {
        let small =
            vec![candidate("a", vec![file("a.py", first)]), candidate("b", vec![file("b.py", second)])];
        [small, class_with(&[("a.py", first), ("b.py", second)])].map(|class| compared(class).flagged == 1)
    };
    let plain = "n = int(input())\nt = 0\nk = 1\nwhile k <= n:\n    t = t + k * k\n    k = k + 1\nm = t * 2 + n\nprint(m)\n";
    assert_eq!(is_flagged(plain, plain), [false; 2]);
    let named = plain
        .replace("k ", "wobbler ")
        .replace(" k", " wobbler")
        .replace("t ", "pile_so_far ")
        .replace('m', "grand_finale");
    assert_eq!(is_flagged(&named, &named), [true; 2]);
    let untidy = plain.replace("k = 1", "k= 1").replace("k * k", "k *k").replace("2 + n", "2+  n");
    assert_eq!(is_flagged(&untidy, &untidy.replace('k', "j").replace('m', "z")), [true; 2]);
    assert_eq!(is_flagged(&untidy, plain), [false; 2]);
}

#[test]
fn students_who_write_the_same_textbook_program_are_not_flagged_in_a_class_of_any_size() {
    let textbook = include_str!("../../tests/vectors/textbook.txt").split("\n--- ").skip(1);
    for (name, text) in textbook.filter_map(|program| program.split_once('\n')) {
        for (writers, others) in [(2, 0), (2, 2), (3, 10), (2, 30)] {
            let mut class = class_with(&[]);
            class.truncate(others);
            for prefix in &["", "my_", "the"][..writers] {
                class.push(candidate(prefix, vec![file(name, &text.replace('@', prefix))]));
            }
            let similarity = compared(class);
            assert_eq!(similarity.flagged, 0, "{name} among {others} others");
            assert!(
                similarity.pairs.iter().any(|pair| pair.first as usize == others && pair.score > 0.6),
                "{name}"
            );
        }
    }
}

#[test]
fn the_method_of_a_solution_flags_nobody_but_its_comments_do() {
    let solution = format!("# walk down the hailstones and then apply Euclid\n{}", written_in("py", false));
    let flags = |first: &str, second: &str| {
        let known = KnownCode { starter: Vec::new(), solutions: vec![file("solution.py", &solution)] };
        flagged(&compare(class_with(&[("a.py", first), ("b.py", second)]), known, None, false).similarity)
    };
    assert_eq!(flags(&written_in("py", false), &written_in("py", true)), [""; 0]);
    assert_eq!(flags(&solution, &solution.replace("name", "n")), ["a b"]);
}

#[test]
fn flagged_pairs_come_before_identical_short_programs_whatever_the_limit() {
    let names = Vec::from_iter((0..25).map(|number| format!("c{number}.py")));
    let original = written_in("py", false);
    let copy = written_in("py", true);
    let mut more = Vec::from_iter(names.iter().map(|name| (&**name, "n = int(input())\nprint(n * n)\n")));
    more.extend([("a.py", &*original), ("b.py", &*copy)]);
    for limit in [None, Some(0), Some(1), Some(2)] {
        let similarity = compare(class_with(&more), KnownCode::default(), limit, false).similarity;
        assert_eq!(flagged(&similarity), ["a b"]);
        assert!(similarity.pairs[0].is_flagged);
        assert!(similarity.pairs.get(1).is_none_or(|next| next.is_identical));
    }
}

#[test]
fn a_long_program_is_compared_up_to_a_limit_that_a_note_names() {
    let start = format!("{}# {}\n", written_in("py", false), "é".repeat(MOST_COMPARED_BYTES));
    let class =
        ["a", "b"].map(|student| candidate(student, vec![file("a.py", &format!("{start}{student}()"))]));
    let similarity = compared(class.into());
    assert!(similarity.pairs[0].is_flagged && !similarity.pairs[0].is_identical);
    assert!(similarity.notes.texts()[0].starts_with("a: the program is longer than the limit of 128 KiB"));
}

#[test]
fn a_limit_gives_the_first_of_all_the_pairs() {
    let pairs = |limit| {
        let pairs = compare(class_with(&[]), KnownCode::default(), limit, false).similarity.pairs;
        Vec::from_iter(pairs.iter().map(|pair| (pair.first, pair.second, pair.score)))
    };
    let all = pairs(Some(0));
    assert!(all.len() == 30 * 29 / 2 && all.is_sorted_by(|a, b| a.2 >= b.2));
    assert_eq!((&pairs(Some(3))[..], &pairs(None)[..]), (&all[..3], &all[..20]));
}

#[test]
fn a_language_with_no_grammar_is_compared_by_its_words_and_marks() {
    let text = written_in("js", false);
    assert_eq!(
        flagged(&compared(class_with(&[("a.own", &text), ("b.own", &text.replace("name", "n"))]))),
        ["a b"]
    );
}

#[test]
fn a_program_may_be_nested_to_any_depth() {
    let deep = format!("x = {}1{}\nprint(x)\n", "(".repeat(20_000), ")".repeat(20_000));
    assert!(
        compared(vec![candidate("a", vec![file("a.py", &deep)]), candidate("b", vec![file("b.py", &deep)])])
            .pairs[0]
            .is_identical
    );
}

proptest! {
    #![proptest_config(crate::testing::seeded(150))]

    #[test]
    fn any_damage_to_a_program_leaves_a_score_and_all_of_its_text(
        language in 0..PROGRAMS.len(),
        at in 0..200usize,
        cut in 0..60usize,
        noise in "[a-zé(){}\"'#/*;=<$\\\\ \n\0]{0,20}",
    ) {
        let (extension, ..) = PROGRAMS[language];
        let name = format!("main.{extension}");
        let whole = written_in(extension, false);
        let damaged = [&whole[..at], &noise, &whole[(at + cut).min(whole.len())..]].concat();
        let class = [("a", &whole), ("b", &damaged)].map(|(student, text)| candidate(student, vec![file(&name, text)]));
        let Findings { similarity, evidence } = compare(class.into(), KnownCode::default(), Some(0), true);
        prop_assert!((0.0..=1.0).contains(&similarity.pairs[0].score));
        for MarkedFile { text, stretches, .. } in evidence.iter().flat_map(|shown| &shown.files).flatten().flatten() {
            prop_assert_eq!(&stretches.iter().map(|(bytes, _)| &text[bytes.clone()]).collect::<String>(), text);
        }
    }
}
