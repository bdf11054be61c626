//! The time and memory that awkward inputs take, at their size limits and at a tenth of those.

use std::os::unix::fs::symlink;

use crate::harness::*;
use crate::measure::{medians, metered_however_it_ends, target};

const GRADE: &str = "grade class --assignment hw --dry-run";
const ADD: &str = "problem add p";

/// Writes an input whose size is `tenths` of its limit.
type WriteInput = fn(&Desk, usize);

fn sources(desk: &Desk, extension: &str, files: usize, source: &str) {
    for number in 0..files {
        desk.write(&format!("class/s101/m{number}.{extension}"), "\n".repeat(number) + source);
    }
}

fn package(desk: &Desk, name: &str, text: String) {
    desk.write("p/data/secret/1.in", "1").write("p/data/secret/1.ans", "1").write(&format!("p/{name}"), text);
}

fn links(desk: &Desk, tenths: usize) {
    desk.write("class/s101/main.py", "print(1)");
    for level in 0..10 * tenths {
        std::fs::create_dir(desk.path(&format!("class/s101/l{level}"))).unwrap();
        for name in ["a", "b"] {
            symlink(format!("../l{}", level + 1), desk.path(&format!("class/s101/l{level}/{name}"))).unwrap();
        }
    }
}

const INPUTS: [(&str, &str, WriteInput); 13] = [
    ("four sources of declarations", GRADE, |desk, tenths| {
        sources(desk, "cpp", 4, &"int f();\n".repeat(11_000 * tenths))
    }),
    ("four sources of open brackets", GRADE, |desk, tenths| {
        sources(desk, "cpp", 4, &"a<b<(c{[".repeat(12_500 * tenths))
    }),
    ("four sources of distinct names", GRADE, |desk, tenths| {
        sources(desk, "c", 4, &String::from_iter((0..7_000 * tenths).map(|n| format!("int f{n}(){{}}"))))
    }),
    ("300 modules that import each other", GRADE, |desk, tenths| {
        sources(
            desk,
            "py",
            300,
            &String::from_iter((0..90 * tenths).map(|n| format!("import m{n}\n")).chain(["input()".into()])),
        )
    }),
    ("a notebook of small values", GRADE, |desk, tenths| {
        let outputs = "0,".repeat(800_000 * tenths);
        sources(
            desk,
            "ipynb",
            1,
            &format!(
                r#"{{"cells": [{{"cell_type": "code", "source": "print(1)", "outputs": [{outputs}0]}}]}}"#
            ),
        )
    }),
    ("a folder of many files", GRADE, |desk, tenths| {
        (0..4_990 * tenths).for_each(|n| _ = desk.write(&format!("class/s101/{n}/CMakeCache.txt"), ""))
    }),
    ("links that lead to links", GRADE, links),
    ("YAML that is deep", ADD, |desk, tenths| {
        package(desk, "problem.yaml", format!("b: [don 't, {}", "[".repeat(26_000 * tenths)))
    }),
    ("YAML at its greatest depth", ADD, |desk, tenths| {
        package(
            desk,
            "problem.yaml",
            format!("keywords: {}{}{}", "[".repeat(64), "a,".repeat(13_000 * tenths), "]".repeat(64)),
        )
    }),
    ("Markdown of open comments and tags", ADD, |desk, tenths| {
        package(desk, "statement/problem.md", "a <!-- <b ".repeat(650 * tenths))
    }),
    ("Markdown of nested emphasis", ADD, |desk, tenths| {
        package(
            desk,
            "statement/problem.md",
            "*a **a ".repeat(460 * tenths) + &" a** a*".repeat(460 * tenths),
        )
    }),
    ("LaTeX of open conditionals", ADD, |desk, tenths| {
        package(desk, "statement/problem.tex", "\\iftrue ".repeat(3_200 * tenths))
    }),
    ("LaTeX of open braces", ADD, |desk, tenths| {
        package(desk, "statement/problem.tex", "{\\verb ".repeat(3_700 * tenths))
    }),
];

pub fn at_their_limits() {
    for (name, line, write) in INPUTS {
        let [(small, _), (large, peak_mb)] = [1, 10].map(|tenths| {
            let desk = Desk::new();
            desk.run("assignment create hw --suite snap").status(0);
            write(&desk, tenths);
            let [seconds, peak_mb] = medians(5, || {
                let metered = metered_however_it_ends(&desk.command(line));
                let Ran { stdout, stderr, .. } = &metered.ran;
                let is_answered = stdout.contains("s101")
                    || stdout.contains("Saved p")
                    || stdout.contains("the same")
                    || stderr.contains("error: p/");
                assert!(is_answered, "{name}: {stdout}{stderr}");
                [metered.seconds, metered.peak_mb as f64]
            });
            (seconds, peak_mb)
        });
        let figure = format!("{peak_mb} MB, {large:.2} s, {:.1}x", large / small);
        target(
            &format!("{name}: under 300 MB, and 13x the time of a tenth"),
            figure,
            peak_mb < 300.0 && large <= 13.0 * small,
        );
    }
}
