//! Writes cases in bulk. The one writer sets the pace of an upload, so all that can be done before its
//! turn is done then, and a value that a whole statement shares is bound only once.

use std::borrow::Cow;
use std::sync::Arc;

use bytes::Bytes;
use sqlx::error::BoxDynError;
use sqlx::sqlite::SqliteArguments;
use sqlx::{Arguments, AssertSqlSafe, Encode, Sqlite, SqliteConnection, Type};

use super::cases::BLOCK;
use super::columns::json_rows;
use super::terms;
use crate::model::{CaseResult, PIECE_BYTES, Result, RunId};

/// A larger input would spill out of its row's page, and slow every scan of the table.
const INLINE_BYTES: usize = 768;

pub const ROWS_AN_INSERT: usize = 1024;

const MOST_WORDS: usize = 16;

type BindResult = std::result::Result<(), BoxDynError>;

/// A statement's values, with the short texts that it has bound so far.
#[derive(Default)]
struct Values {
    arguments: SqliteArguments,
    words: Vec<Arc<str>>,
}

impl Values {
    fn add<'a>(&mut self, value: impl Encode<'a, Sqlite> + Type<Sqlite>) -> BindResult {
        self.arguments.add(value)
    }

    /// sqlx makes two allocations for any other kind of text, and the writer's thread would have to free them.
    fn add_text(&mut self, text: &str) -> BindResult {
        self.add(Arc::<str>::from(text))
    }

    /// For a text that is likely to be one of a few, such as an answer of a built-in problem.
    fn add_word(&mut self, word: Option<&str>) -> BindResult {
        let Some(word) = word else { return self.add(None::<i32>) };
        let known = self.words.iter().find(|known| ***known == *word).cloned();
        let shared = known.clone().unwrap_or_else(|| word.into());
        if known.is_none() && self.words.len() < MOST_WORDS {
            self.words.push(shared.clone());
        }
        self.add(shared)
    }
}

/// Columns that tend to vary together. Each mix of varying families is a statement to prepare and keep.
struct Family {
    names: &'static [&'static str],
    same: fn(&CaseResult, &CaseResult) -> bool,
    bind: fn(&mut Values, &CaseResult) -> BindResult,
}

static FAMILIES: [Family; 5] = [
    Family {
        names: &["sequence", "name", "answer"],
        same: |_, _| false,
        bind: |values, case| {
            values.add(case.sequence)?;
            values.add_text(&case.name)?;
            values.add_word(case.answer.as_deref())
        },
    },
    Family {
        names: &["group_name"],
        // Comparing two empty strings has `memcmp` read a dangling pointer, which some processors are very slow at.
        same: |a, b| (a.group.is_empty() && b.group.is_empty()) || a.group == b.group,
        bind: |values, case| values.add_word(Some(&case.group)),
    },
    Family {
        names: &["problem", "witness_first", "witness_second", "witness_time"],
        same: |a, b| (&a.problem, a.witness) == (&b.problem, b.witness),
        bind: |values, case| {
            values.add_word(case.problem.as_deref())?;
            values.add(case.witness.map(|witness| witness.first))?;
            values.add(case.witness.map(|witness| witness.second))?;
            values.add(case.witness.map(|witness| witness.time))
        },
    },
    Family {
        names: &["verdict", "message", "judge_message"],
        same: |a, b| (a.verdict, &a.message, &a.judge_message) == (b.verdict, &b.message, &b.judge_message),
        bind: |values, case| {
            values.add_word(Some(case.verdict.into()))?;
            values.add(&case.message).and(values.add(&case.judge_message))
        },
    },
    Family {
        names: &["cpu_ms", "memory_kib"],
        same: |a, b| (a.cpu_ms, a.memory_kib) == (b.cpu_ms, b.memory_kib),
        bind: |values, case| values.add(case.cpu_ms).and(values.add(case.memory_kib)),
    },
];

/// Cases that are ready to be written.
pub struct CaseRows {
    run: RunId,
    inserts: Vec<(String, SqliteArguments)>,
    /// By sequence.
    large_inputs: Vec<(i64, Bytes)>,
    /// The rows of `case_blocks`, in JSON.
    blocks: String,
}

impl CaseRows {
    /// For an upload. `inputs` has one entry for each result, or is empty for cases whose inputs are files.
    pub fn new(run: RunId, results: &[CaseResult], inputs: &[Bytes]) -> Result<Self> {
        Self::with_terms(run, results, inputs, |block| terms::of_tests(block).into_iter().collect())
    }

    /// For a grading on the suite that was saved from `suites_upload`.
    pub fn graded(run: RunId, results: &[CaseResult], suites_upload: RunId) -> Result<Self> {
        Self::with_terms(run, results, &[], |_| vec![terms::for_tests_of(suites_upload)])
    }

    fn with_terms(
        run: RunId,
        results: &[CaseResult],
        inputs: &[Bytes],
        terms_of_tests: impl Fn(&[CaseResult]) -> Vec<String>,
    ) -> Result<Self> {
        let mut inserts = Vec::new();
        let mut at = 0;
        while at < results.len() {
            // Powers of two keep the number of prepared statements small.
            let rows = ROWS_AN_INSERT.min(1 << (results.len() - at).ilog2());
            let insert = insert(run, &results[at..at + rows], inputs.get(at..).unwrap_or_default());
            inserts.push(insert.map_err(sqlx::Error::Encode)?);
            at += rows;
        }
        let large = results.iter().zip(inputs).filter(|(_, input)| input.len() > INLINE_BYTES);
        let large_inputs = large.map(|(case, input)| (case.sequence, input.clone())).collect();
        let mut blocks = Vec::new();
        for cases in results.chunk_by(|a, b| a.sequence / BLOCK == b.sequence / BLOCK) {
            let terms =
                terms::of_results(cases).into_iter().chain(terms_of_tests(cases).into_iter().map(Cow::from));
            blocks.extend(terms.map(|term| (cases[0].sequence / BLOCK, term)));
        }
        Ok(Self { run, inserts, large_inputs, blocks: json_rows(blocks) })
    }

    pub async fn write(self, db: &mut SqliteConnection) -> Result<()> {
        for (sql, values) in self.inserts {
            sqlx::query_with(AssertSqlSafe(sql), values).execute(&mut *db).await?;
        }
        for (sequence, input) in self.large_inputs {
            for (position, chunk) in (0i64..).zip(input.chunks(PIECE_BYTES)) {
                let query = sqlx::query("INSERT INTO input_chunks VALUES (?, ?, ?, ?)");
                query.bind(self.run).bind(sequence).bind(position).bind(chunk).execute(&mut *db).await?;
            }
        }
        sqlx::query("INSERT OR IGNORE INTO case_blocks SELECT value ->> 1, ?, value ->> 0 FROM json_each(?)")
            .bind(self.run)
            .bind(self.blocks)
            .execute(db)
            .await?;
        Ok(())
    }
}

/// The text holds only column names and placeholders.
fn insert(
    run: RunId,
    results: &[CaseResult],
    inputs: &[Bytes],
) -> std::result::Result<(String, SqliteArguments), BoxDynError> {
    let is_shared = |family: &&Family| results.iter().all(|case| (family.same)(case, &results[0]));
    let (shared, varying): (Vec<&Family>, Vec<&Family>) = FAMILIES.iter().partition(is_shared);
    let names = |families: &[&Family]| families.iter().flat_map(|family| family.names).copied().collect();
    let [once, each]: [Vec<&str>; 2] = [names(&shared), names(&varying)];

    // In most uploads, either no answer is given or every one is right, and then `given` needs no values.
    let given = if results.iter().all(|case| case.given.is_none()) {
        Some("NULL")
    } else {
        results.iter().all(|case| case.given.as_deref() == case.answer.as_deref()).then_some("column3")
    };
    let row_length = each.len() + 1 + usize::from(given.is_none());

    let mut values = Values::default();
    values.arguments.reserve(1 + once.len() + row_length * results.len(), 0);
    values.add(run)?;
    shared.iter().try_for_each(|family| (family.bind)(&mut values, &results[0]))?;
    for (at, case) in results.iter().enumerate() {
        varying.iter().try_for_each(|family| (family.bind)(&mut values, case))?;
        values.add(inputs.get(at).filter(|input| input.len() <= INLINE_BYTES).map(|input| &input[..]))?;
        if given.is_none() {
            values.add_word(case.given.as_deref())?;
        }
    }

    let row = format!("({}?)", "?,".repeat(row_length - 1));
    let rows = vec![row.as_str(); results.len()].join(",");
    let placeholders = "?, ".repeat(once.len());
    let columns = [once, each].concat().join(", ");
    let given = given.map(|value| format!(", {value}")).unwrap_or_default();
    let sql = format!(
        "INSERT INTO cases (run, {columns}, input, given) SELECT ?, {placeholders}*{given} FROM (VALUES {rows})"
    );
    Ok((sql, values.arguments))
}
