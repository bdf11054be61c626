//! Makes a test of each line of a table of calls, with the solution's help where the line does not say what to expect.

use super::{TestFinder, group_of};
use crate::calls::{Expectation, Stated, TestCall, Value, WrittenCall, read_table};
use crate::grader::CallResult;
use crate::model::paths::folder_of;
use crate::model::text::quote;
use crate::model::{Advice, CodeTests, Error, MOST_CODE_TESTS, Result};
use crate::runner::languages::PYTHON;
use crate::scoring::Matching;
use crate::source::normalize_spaces;

/// Without a solution to say otherwise, these are Python's own where they stand around another call.
const USUAL_WRAPPERS: &str = "len str repr print sorted list tuple set dict round abs sum min max int float bool range type \
                              isinstance next iter any all";

impl TestFinder<'_> {
    pub(super) async fn add_calls(&mut self, tests: &CodeTests) -> Result<()> {
        let imports = self.solutions_imports(tests)?;
        for table in &tests.tables {
            let text = self.text_of(table)?;
            let place = |line: usize| format!("{}:{line}", table.name);
            let calls = read_table(&normalize_spaces(&text, PYTHON))
                .map_err(|(line, cause)| self.refusal(&place(line), cause))?;
            if let Some(extra) = calls.get(MOST_CODE_TESTS) {
                return Err(self.refusal(
                    &place(extra.line),
                    format!("the table is over the limit of {MOST_CODE_TESTS} tests"),
                ));
            }
            let inputs =
                Vec::from_iter(calls.iter().map(|call| with_imports(&imports, &call.setup, &call.source)));
            for (call, input) in calls.iter().zip(&inputs) {
                self.check_can_be_made(tests, input)
                    .map_err(|cause| self.refusal(&place(call.line), cause))?;
            }
            let settled = match self.new.package.solution {
                Some(_) => self.settle_with_solution(&calls, inputs, &imports).await?,
                None => {
                    calls.iter().zip(inputs).map(|(call, input)| Ok((input, as_written(call)?))).collect()
                }
            };
            for (call, settled) in calls.iter().zip(settled) {
                let advice = self.new.package.solution.is_none().then_some(Advice::GiveSolution);
                let refusal =
                    |cause| advice.into_iter().fold(self.refusal(&place(call.line), cause), Error::advising);
                let (input, expected) = settled.map_err(refusal)?;
                if matches!(expected, Expectation::Shows(_)) {
                    self.new.notes.push_once(format!("{}: an object is compared by its text, so students' classes must show themselves as yours do", table.name));
                }
                let group = group_of(&table.name);
                let folder = folder_of(&table.name).strip_prefix(&group).unwrap_or(folder_of(&table.name));
                let name = format!("{folder}/calls:{}", call.line);
                let case = self.new_case(
                    &place(call.line),
                    group,
                    name.trim_start_matches('/'),
                    [&input, &expected.to_string()],
                )?;
                self.new.cases.push(case);
            }
        }
        Ok(())
    }

    /// A call may use a module that the solution imports, such as `math`, which a student's program need not.
    fn solutions_imports(&self, tests: &CodeTests) -> Result<Vec<(Vec<String>, String)>> {
        let Some(solution) =
            self.new.package.solution.as_ref().filter(|_| tests.language.as_deref() == Some("python"))
        else {
            return Ok(Vec::new());
        };
        let statements = TestCall::parse(&self.text_of(&solution.files[0])?)
            .map(|file| file.statements)
            .unwrap_or_default();
        let imports = statements
            .into_iter()
            .filter(|one| one.is_an_import && !one.sets.iter().any(|name| tests.knows(name)));
        Ok(imports.map(|import| (import.sets, import.source)).collect())
    }

    /// Without a solution, this also learns from the call which names are the program's.
    fn check_can_be_made(&mut self, tests: &CodeTests, input: &str) -> Result<(), String> {
        let call = TestCall::parse(input).ok_or_else(|| format!("{} is not Python", quote(input.trim())))?;
        if let Some(statement) =
            call.only_for_python().filter(|_| tests.language.as_deref().is_some_and(|name| name != "python"))
        {
            return Err(format!(
                "{} works only in Python; use names, plain values, calls and attributes",
                quote(statement)
            ));
        }
        if let (None, Some(known)) = (&self.new.package.solution, &mut self.new.package.code_tests) {
            known.language = known.language.take().or(call.only_for_python().map(|_| "python".into()));
            let is_own = |name: &&String| {
                call.as_plain_call().is_some() || !USUAL_WRAPPERS.split(' ').any(|word| word == *name)
            };
            let attributes = call.statements.iter().flat_map(|statement| &statement.attributes);
            for (names, more) in [
                (&mut known.defines, Vec::from_iter(call.free_names().filter(is_own))),
                (&mut known.methods, attributes.collect()),
            ] {
                names.extend(more.into_iter().cloned());
                names.sort();
                names.dedup();
            }
        }
        Ok(())
    }

    async fn solve(&self, inputs: &[&str]) -> Result<Vec<Result<CallResult, String>>> {
        let problem = self.problem();
        self.check_solution_builds(&problem).await?;
        self.grader.try_calls(&problem, &self.programs.settings, inputs).await
    }

    /// Gives each call's input and expectation, or why the solution shows it to be wrong.
    async fn settle_with_solution(
        &self,
        calls: &[WrittenCall],
        inputs: Vec<String>,
        imports: &[(Vec<String>, String)],
    ) -> Result<Vec<Result<(String, Expectation), String>>> {
        let matching = Matching::from_flags(&self.check_flags()).map_err(Error::Internal)?;
        let mut stated = Vec::new();
        let values = Vec::from_iter(calls.iter().filter_map(|call| match &call.stated {
            Stated::SameAs(value) => Some(with_imports(imports, &call.setup, value)),
            _ => None,
        }));
        let mut values = self.solve(&Vec::from_iter(values.iter().map(String::as_str))).await?.into_iter();
        for call in calls {
            stated.push(match &call.stated {
                Stated::SameAs(value) => {
                    let result = values
                        .next()
                        .unwrap_or(Err(String::new()))
                        .and_then(|result| result.as_expectation());
                    result
                        .map(Stated::Exactly)
                        .map_err(|how| format!("the value {} cannot be worked out: {how}", quote(value)))
                }
                other => Ok(other.clone()),
            });
        }
        let results = self.solve(&Vec::from_iter(inputs.iter().map(String::as_str))).await?;
        let mut settled = Vec::new();
        for (((call, mut input), stated), result) in calls.iter().zip(inputs).zip(stated).zip(results) {
            let settle = |result| {
                stated.clone().and_then(|stated| expectation(&stated, result, &call.source, matching))
            };
            let mut expected = settle(result);
            if expected.is_err() && call.history != call.setup {
                let longer = with_imports(imports, &call.history, &call.source);
                if let Some(Ok(found)) = self.solve(&[&longer]).await?.pop().map(settle) {
                    (input, expected) = (longer, Ok(found));
                }
            }
            let has_failed = expected.is_err();
            settled.push(expected.map(|expected| (input, expected)));
            if has_failed {
                break;
            }
        }
        Ok(settled)
    }
}

fn with_imports(imports: &[(Vec<String>, String)], setup: &str, source: &str) -> String {
    let input = format!("{setup}{source}\n");
    let call = TestCall::parse(&input).filter(|_| !imports.is_empty());
    let is_used = |name: &String| call.iter().flat_map(TestCall::free_names).any(|used| used == name);
    let needed = imports
        .iter()
        .filter(|(names, _)| names.iter().any(is_used))
        .map(|(_, import)| format!("{import}\n"));
    needed.chain([input.clone()]).collect()
}

/// What a doctest's output most likely is, going by its form alone.
fn guess_at(output: &str, source: &str) -> Expectation {
    let output = output.strip_suffix('\n').unwrap_or(output);
    let is_an_object = output.starts_with(['<', '[', '(', '{'])
        || output.split_once('(').is_some_and(|(name, _)| !name.contains(' '));
    match Value::parse(output) {
        _ if source.starts_with("print(") => Expectation::Prints(output.into()),
        Some(value) => Expectation::Returns(value),
        None if is_an_object && !output.contains('\n') => Expectation::Shows(output.into()),
        None => Expectation::Prints(output.into()),
    }
}

/// For a problem with no solution.
fn as_written(call: &WrittenCall) -> Result<Expectation, String> {
    match &call.stated {
        Stated::Exactly(expected) => Ok(expected.clone()),
        Stated::Output(output) => Ok(guess_at(output, &call.source)),
        Stated::Nothing => Err(format!(
            "{} has no == with its value, and there is no solution to give one",
            quote(&call.source)
        )),
        Stated::SameAs(value) => {
            Err(format!("{} is no plain value, and there is no solution to work it out", quote(value)))
        }
    }
}

/// A doctest's output may be returned or printed, and the solution shows which.
fn expectation(
    stated: &Stated,
    result: Result<CallResult, String>,
    source: &str,
    matching: Matching,
) -> Result<Expectation, String> {
    let result = result.map_err(|how| format!("on {}, the solution {how}", quote(source)))?;
    let made = result.under(matching);
    let expected = match stated {
        Stated::Nothing | Stated::SameAs(_) => {
            return result.as_expectation().map_err(|how| format!("with the solution, {how}"));
        }
        Stated::Exactly(expected) => expected.clone(),
        Stated::Output(output) => {
            let text = output.strip_suffix('\n').unwrap_or(output);
            let shows_its_value = made.meets(&Expectation::Shows(text.into())) && result.printed.is_empty();
            let own_value = result.as_expectation().ok().filter(|_| shows_its_value);
            let returned = Value::parse(text).map(Expectation::Returns);
            let mut readings = returned
                .into_iter()
                .chain(own_value)
                .chain([Expectation::Shows(text.into()), Expectation::Prints(text.into())]);
            readings.find(|reading| made.meets(reading)).unwrap_or_else(|| guess_at(output, source))
        }
    };
    match made.judge(&expected).0.message {
        Some(how) => Err(format!("the solution fails this test: {how}")),
        None => Ok(expected),
    }
}
