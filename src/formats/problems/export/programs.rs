//! Adds a problem's checker, validators, generator and example submissions to a package.

use super::PackageExport;
use crate::formats::problems::export_folder::ExportedFile;
use crate::formats::problems::kattis::{GENERATOR, STAND_IN_VALIDATOR};
use crate::formats::problems::submissions::FOLDERS;
use crate::model::{Checker, Example, Expected, Package, Protocol, Tool, Validator};
use crate::runner::languages::{C, CPP, CSHARP, GO, JAVA, JAVASCRIPT, PASCAL, PHP, PYTHON, RUST};

const ANY_TEXT: &str = include_str!("../any_text.py");

/// These scripts translate between Kattis's protocol and another judge's. `$it` runs the other judge's program.
const CMS_CHECKER: &str = r#"cat >"$3/output"
share=$($it "$1" "$2" "$3/output" 2>"$3/teammessage.txt") || exit 1
awk -v share="$share" 'BEGIN { exit share + 0 >= 1 ? 42 : 43 }'
"#;
const TESTLIB_CHECKER: &str = r#"cat >"$3/output"
input=$1 answer=$2 feedback=$3
shift 3
$it "$input" "$feedback/output" "$answer" "$@" 2>"$feedback/judgemessage.txt"
status=$?
grep -q '^partially correct' "$feedback/judgemessage.txt" && exit 43
case $status in 0) exit 42 ;; 1 | 2 | 4 | 7 | 8) exit 43 ;; *) exit 1 ;; esac
"#;
const TESTLIB_VALIDATOR: &str = "$it \"$@\" && exit 42\nexit 43\n";

impl PackageExport {
    fn add_tool(&mut self, folder: &str, name: &str, tool: &Tool) {
        match &tool.files[..] {
            [file] if self.languages.of_file(&file.name).is_some() => {
                let is_kept = self.languages.of_file(name).is_some();
                let path = self.unused(folder, if is_kept { name } else { &file.name });
                self.files.push((path, ExportedFile::Stored(file.digest)));
            }
            _ => _ = self.add_folder(folder, name, tool, ""),
        }
    }

    /// Puts a program's files in a folder of their own, and gives that folder's path.
    fn add_folder(&mut self, folder: &str, name: &str, tool: &Tool, inner: &str) -> String {
        let path = self.unused(folder, name);
        self.files.extend(
            tool.files
                .iter()
                .map(|file| (format!("{path}/{inner}{}", file.name), ExportedFile::Stored(file.digest))),
        );
        path
    }

    /// Adds a program from another judge, with `build` and `run` scripts that make it behave as Kattis expects.
    fn add_adapted(&mut self, folder: &str, tool: &Tool, script: &str) {
        let path = self.add_folder(folder, "adapted", tool, "program/");
        let entry = format!("'program/{}'", tool.files[0].name.replace('\'', "'\\''"));
        let (build, run) = match self.languages.of_file(&tool.files[0].name).map(|language| language.id) {
            Some(CPP) => (format!("c++ -O2 -o built {entry}"), "\"$here/built\"".into()),
            Some(C) => (format!("cc -O2 -o built {entry} -lm"), "\"$here/built\"".into()),
            Some(RUST) => (format!("rustc -O -o built {entry}"), "\"$here/built\"".into()),
            Some(PYTHON) => ("true".into(), format!("python3 \"$here\"/{entry}")),
            Some(JAVA) => ("true".into(), format!("java \"$here\"/{entry}")),
            Some(JAVASCRIPT) => ("true".into(), format!("node \"$here\"/{entry}")),
            Some(PHP) => ("true".into(), format!("php \"$here\"/{entry}")),
            Some(CSHARP) => (format!("mcs -out:built.exe {entry}"), "mono \"$here/built.exe\"".into()),
            Some(PASCAL) => (format!("fpc -O2 -FE. -obuilt {entry}"), "\"$here/built\"".into()),
            Some(GO) => (format!("go build -o built {entry}"), "\"$here/built\"".into()),
            _ => ("true".into(), format!("\"$here\"/{entry}")),
        };
        self.add_text(format!("{path}/build"), format!("#!/bin/sh\n{build}\n"));
        self.add_text(
            format!("{path}/run"),
            format!("#!/bin/sh\nhere=$(dirname \"$0\")\n{}", script.replace("$it", &run)),
        );
    }

    pub(super) fn add_programs(&mut self, package: &Package) {
        if let Some(Checker { tool, protocol, .. }) = &package.checker {
            match protocol {
                Protocol::Kattis | Protocol::Interactive => {
                    self.add_tool("output_validators", &tool.name, tool)
                }
                Protocol::Cms => self.add_adapted("output_validators", tool, CMS_CHECKER),
                Protocol::Testlib => self.add_adapted("output_validators", tool, TESTLIB_CHECKER),
            }
        }
        for Validator { tool, status } in &package.validators {
            match status {
                0 => self.add_adapted("input_validators", tool, TESTLIB_VALIDATOR),
                _ => self.add_tool("input_validators", &tool.name, tool),
            }
        }
        if package.validators.is_empty() {
            self.add_text(STAND_IN_VALIDATOR, ANY_TEXT);
        }
        if let (Some(tool), Some((folder, stem))) = (&package.generator, GENERATOR.split_once('/')) {
            let language = match &tool.files[..] {
                [only] => self.languages.of_file(&only.name),
                _ => None,
            };
            self.add_tool(
                folder,
                &language.map_or(stem.into(), |language| format!("{stem}.{}", language.extensions[0])),
                tool,
            );
        }

        for Example { tool, expected, .. } in &package.examples {
            let is_legacy = !matches!(expected, Expected::Rejected | Expected::BruteForce);
            match FOLDERS.iter().find(|(_, own)| is_legacy && own == expected) {
                Some((folder, _)) => self.add_tool(&format!("submissions/{folder}"), &tool.name, tool),
                None => self.note("submissions are left out that the legacy format has no folder for"),
            }
        }
        let is_among_them = |tool: &Tool| {
            package.examples.iter().any(|example| {
                example.expected == Expected::Accepted && example.tool.digest() == tool.digest()
            })
        };
        match &package.solution {
            Some(tool) if !is_among_them(tool) => self.add_tool("submissions/accepted", &tool.name, tool),
            Some(_) => {}
            None => self
                .note("the format needs a right program in submissions/accepted, and the problem has none"),
        }
    }
}
