//! Kattis, ICPC and DOMjudge packages, in the legacy format and in 2025-09.

use std::collections::HashMap;

use serde_yaml_ng::Value;

use super::reader::{CaseDetails, ProblemReader};
use super::tools::{self, Allowed, ProgramFiles, programs_in};
use super::{code_tests, statement, submissions};
use crate::formats::files::{Entry, tree};
use crate::formats::suites::layout::CaseFiles;
use crate::formats::suites::packages::kattis::{self, Folders};
use crate::formats::suites::packages::shared::milliseconds;
use crate::formats::suites::packages::yaml::{self, Config};
use crate::model::clean_text::LastLine;
use crate::model::encoding::decode;
use crate::model::paths::base_of;
use crate::model::text::{quote, shorten};
use crate::model::{
    Arguments, Checker, DATA_FILE_BYTES, Error, MOST_SAMPLES, Protocol, Result, SAMPLE_GROUP, ScoreFile,
    TimeRule, Validator, text,
};
use crate::scoring::LONGEST_SAMPLE;

/// The program in `generators` that is called as `--generator` would be.
pub const GENERATOR: &str = "generators/counterexamples";

/// What an export has where its problem had no validator, since the format demands one.
pub const STAND_IN_VALIDATOR: &str = "input_validators/any_text.py";

const VERSIONS: [&str; 5] = ["legacy", "legacy-icpc", "2023-07-draft", "2023-07", "2025-09"];

/// This runs before the layout is recognised, since an unsupported package may have no cases to recognise it by.
pub fn refuse_unsupported(entries: &[Entry]) -> Result<()> {
    let is_config = |file: &&Entry| file.base() == "problem.yaml";
    let Some(file) = entries.iter().filter(is_config).min_by_key(|file| file.name.len()) else {
        return Ok(());
    };
    let problem = Config::read(file)?;
    for (key, word) in [("type", "multi-pass"), ("type", "submit-answer"), ("validation", "multi-pass")] {
        if problem.says(key, word) {
            return Err(problem.fault(key, format!("{word} problems are not supported")));
        }
    }
    if let Some(key) =
        ["grading.objective", "scoring.objective"].into_iter().find(|key| problem.says(key, "min"))
    {
        return Err(problem.fault(key, "a score to be minimised is not supported"));
    }
    let version = problem.words("problem_format_version").concat();
    if !version.is_empty() && !VERSIONS.contains(&version.as_str()) {
        return Err(problem.fault(
            "problem_format_version",
            format!("expected legacy or 2025-09, found {}", quote(&version)),
        ));
    }
    let root = file.name.trim_end_matches("problem.yaml").trim_end_matches('/');
    let inside = tree::inside(entries, root);
    if inside.iter().any(|file| file.name.starts_with("generators/"))
        && !inside.iter().any(|file| file.name.starts_with("data/secret/"))
    {
        return Err(file.fault("there are no tests in data/secret beside it; run its generators first"));
    }
    Ok(())
}

pub fn read(reader: &mut ProblemReader) -> Result<()> {
    if !reader.under("static_validator").is_empty() {
        return Err(reader.unsupported("a problem with a static validator", "the folder static_validator"));
    }
    let included = tree::inside(&reader.files, "include");
    reader.package.included = code_tests::stage_all(reader, &included, DATA_FILE_BYTES)?;
    if let Some(file) = reader.under("data").iter().find(|file| file.name.contains(".files/")) {
        return Err(reader.unsupported("a problem whose tests have more files than an input", &file.name));
    }
    let problem = kattis::problem_config(&mut reader.files)?;
    let folders = Folders::take(&mut reader.files, &problem)?;
    let constants = kattis::constants(&problem);
    for file in &mut reader.files {
        if ["input_", "output_validator", "submissions/"].iter().any(|folder| file.name.starts_with(folder)) {
            *file = kattis::with_constants(file, &constants)?;
        }
    }
    let loose = Vec::from_iter(
        reader
            .files
            .iter()
            .map(|file| &file.name)
            .filter(|name| !name.contains('/') && !kattis::domjudge::FILES.contains(&name.as_str())),
    );
    if !loose.is_empty() {
        reader.note(format!(
            "ignoring {}; a package keeps each thing in a folder, such as statement or output_validator",
            text::some_of(&loose)
        ));
    }
    let is_legacy = kattis::is_legacy(&problem);
    // A package's validators may check the last line end, so none is added.
    reader.last_line = LastLine::AsItIs;
    read_limits(reader, &problem, is_legacy)?;
    read_checker(reader, &problem, is_legacy)?;
    read_validators(reader)?;
    let by_name = reader.files.iter().map(|file| (file.name.as_str(), file)).collect();
    let details =
        reader.layout.cases.iter().map(|case| details_of(reader, case, &by_name, &problem, &folders));
    reader.details = details.collect::<Result<_>>()?;
    // Where there are both, the `.out` is only for show.
    for case in reader.layout.cases.iter_mut().filter(|case| case.answers.len() > 1) {
        case.answers.retain(|answer| answer.extension() == "ans");
    }
    submissions::read(reader)?;
    let is_generator = |program: &ProgramFiles| program.name.split('.').next() == Some(GENERATOR);
    if let Some(program) = programs_in(&reader.files, "generators").into_iter().find(is_generator) {
        reader.package.generator = Some(tools::required(reader, &program)?);
    }
    read_statement(reader, &problem, &constants)
}

fn read_limits(reader: &mut ProblemReader, problem: &Config, is_legacy: bool) -> Result<()> {
    let positive = |key: &str| match problem.number(key)? {
        Some(number) if number <= 0.0 => {
            Err(problem.fault(key, format!("expected more than 0, found {number}")))
        }
        number => Ok(number),
    };
    let multiplier =
        positive("limits.time_multiplier")?.or(positive("limits.time_multipliers.ac_to_time_limit")?);
    reader.time_rule = TimeRule {
        multiplier: multiplier.unwrap_or(if is_legacy { 5.0 } else { 2.0 }),
        resolution_ms: positive("limits.time_resolution")?.map_or(1000, milliseconds).max(1),
    };
    // The format's own tools have this default.
    reader.layout.settings.memory_limit_mib.get_or_insert(1024);
    reader.package.tool_seconds =
        positive("limits.validation_time")?.map(|seconds| seconds.ceil().min(600.0) as u64);
    reader.package.tool_memory_mib =
        positive("limits.validation_memory")?.map(|mib| mib.clamp(64.0, 8192.0) as u64);
    Ok(())
}

fn read_checker(reader: &mut ProblemReader, problem: &Config, is_legacy: bool) -> Result<()> {
    let mut programs = programs_in(&reader.files, "output_validators");
    // In 2025-09 the folder is the program, though its drafts had one more level.
    let own_files = tree::inside(&reader.files, "output_validator");
    match own_files.iter().find(|file| !file.name.contains('/')) {
        Some(_) if own_files.len() > 1 => {
            programs.push(ProgramFiles { name: "output_validator".into(), files: own_files })
        }
        _ => programs.extend(programs_in(&reader.files, "output_validator")),
    }
    let is_interactive = problem.says("validation", "interactive") || problem.says("type", "interactive");
    let is_asked_for = is_interactive || problem.says("validation", "custom");
    let program = match &programs[..] {
        [] if is_asked_for => {
            return Err(reader.refusal("problem.yaml asks for an output validator, but the package has none"));
        }
        [] => return Ok(()),
        [first, ..] if is_legacy && !is_asked_for && !problem.value.is_null() => {
            return Err(reader.refusal(format!(
                "it has {}, but problem.yaml does not say `validation: custom`; say so, or remove it",
                first.name
            )));
        }
        [program] => program,
        [first, second, ..] => {
            return Err(reader.unsupported(
                "a problem with several output validators",
                &format!("{} beside {}", second.name, first.name),
            ));
        }
    };
    let score_file = match (problem.says("validation", "score"), is_legacy || reader.layout.points.is_empty())
    {
        (true, _) => ScoreFile::Required,
        (false, false) => ScoreFile::Optional,
        (false, true) => ScoreFile::Never,
    };
    let protocol = if is_interactive { Protocol::Interactive } else { Protocol::Kattis };
    reader.package.checker =
        Some(Checker { score_file, ..Checker::new(tools::required(reader, program)?, protocol) });
    Ok(())
}

fn read_validators(reader: &mut ProblemReader) -> Result<()> {
    let programs =
        ["input_validators", "input_format_validators"].map(|folder| programs_in(&reader.files, folder));
    for program in programs.iter().flatten().filter(|program| program.name != STAND_IN_VALIDATOR) {
        // Contests often link to one header that all their validators share.
        if let Some((file, cause)) =
            program.files.iter().find_map(|file| Some((&file.name, file.open().err()?)))
        {
            reader.note(format!("{} is not run, for want of {file}: {cause}", program.name));
            continue;
        }
        match tools::read(reader, program, Allowed::AlsoScripts, None)? {
            Some(tool) => reader.package.validators.push(Validator { tool, status: 42 }),
            None => reader
                .note(format!("{} is not run, since it is in no language that the judge has", program.name)),
        }
    }
    Ok(())
}

fn details_of(
    reader: &ProblemReader,
    case: &CaseFiles,
    by_name: &HashMap<&str, &Entry>,
    problem: &Config,
    folders: &Folders,
) -> Result<CaseDetails> {
    let beside = |ending: &str| by_name.get(format!("data/{}{ending}", case.stem).as_str()).copied();
    let case_config = beside(".yaml").map(Config::read).transpose()?.unwrap_or_default();
    // Each key as 2025-09 has it, and as the legacy format did.
    let stated = |keys: &[&str]| {
        let found = keys.iter().map(|key| {
            if case_config.has(key) {
                case_config.get(key)
            } else {
                folders.of_case(&case.stem, key).get(key)
            }
        });
        found.into_iter().find(|value| !value.is_null()).cloned().unwrap_or_default()
    };
    let for_validators = stated(&["input_validator_args", "input_validator_flags"]);
    let for_validator = |Validator { tool, .. }: &Validator| {
        let name = base_of(&tool.name);
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        match for_validators.as_mapping() {
            Some(named) if named.contains_key("flags") => {
                let is_for_it =
                    for_validators["name"].as_str().is_none_or(|wanted| [name, stem].contains(&wanted));
                if is_for_it { yaml::words(&for_validators["flags"]) } else { Vec::new() }
            }
            Some(by_name) => by_name.get(name).or(by_name.get(stem)).map(yaml::words).unwrap_or_default(),
            None => yaml::words(&for_validators),
        }
    };
    let flags = |key: &str, value: &Value| {
        let unreadable = || {
            reader.refusal(format!(
                "{key}, for the test {}: expected words, a list, or `name` and `flags`",
                case.name
            ))
        };
        flags_in(value).ok_or_else(unreadable)
    };
    let arguments = Arguments {
        program: flags("args", &stated(&["args"]))?,
        checker: [
            flags("validator_flags", problem.get("validator_flags"))?,
            flags("output_validator_flags", &stated(&["output_validator_args", "output_validator_flags"]))?,
        ]
        .concat(),
        validators: reader.package.validators.iter().map(for_validator).collect(),
    };
    if case.group != SAMPLE_GROUP {
        return Ok(CaseDetails { arguments, ..CaseDetails::default() });
    }
    let text = |file: Option<&Entry>| {
        file.map(|file| Ok::<_, Error>(shorten(&decode(&file.bytes()?), LONGEST_SAMPLE).into_owned()))
            .transpose()
    };
    let for_show = case.answers.iter().find(|answer| case.answers.len() > 1 && answer.extension() == "out");
    Ok(CaseDetails {
        data_files: Vec::new(),
        arguments,
        shown: [text(beside(".in.statement"))?, text(beside(".ans.statement").or(for_show))?],
    })
}

/// The legacy format also allows a map with the keys `name` and `flags`. `None` for any other map.
fn flags_in(value: &Value) -> Option<Vec<String>> {
    match value.as_mapping() {
        Some(map) => {
            map.keys().all(|key| key == "name" || key == "flags").then(|| yaml::words(&value["flags"]))
        }
        None => Some(yaml::words(value)),
    }
}

fn read_statement(
    reader: &mut ProblemReader,
    problem: &Config,
    constants: &[(String, String)],
) -> Result<()> {
    let files = [reader.under("statement"), reader.under("problem_statement")].concat();
    let statements: Vec<&Entry> = files
        .iter()
        .filter(|file| file.base().starts_with("problem.") && file.name.matches('/').count() == 1)
        .collect();
    let language =
        |file: &Entry| file.stem().rsplit_once('.').map_or("en", |(_, language)| language).to_owned();
    let chosen = statement::best(statements.iter().copied(), |file| language(file) != "en");
    let names = problem.get("name");
    let in_its_language =
        chosen.and_then(|file| yaml::text(&names[language(file)])).or(yaml::text(&names["en"]));
    let title = yaml::text(names).or(in_its_language);
    if let Some(file) = chosen {
        let as_pdf =
            statements.iter().find(|other| other.stem() == file.stem() && other.extension() == "pdf");
        statement::read(
            reader,
            &kattis::with_constants(file, constants)?,
            as_pdf.copied(),
            &files,
            constants,
        )?;
    }
    reader.package.title =
        title.filter(|title| !title.trim().is_empty()).unwrap_or(reader.package.title.clone());
    let interactions =
        reader.under("data/sample").into_iter().filter(|file| file.extension() == "interaction");
    for (file, number) in interactions.take(MOST_SAMPLES).zip(1..) {
        let lines = text::code_block(&shorten(&decode(&file.bytes()?).replace("\r\n", "\n"), LONGEST_SAMPLE));
        reader.package.statement += &format!(
            "\n\n## Sample interaction {number}\n\nYour program reads the lines with `<` and writes those with `>`.\n\n{lines}"
        );
    }
    statement::attach(reader, &reader.under("attachments"))
}
