//! Writes cases in bulk. The one writer sets the pace of an upload, so all that can be done before its
//! turn is done then, and a value that a whole statement shares is bound only once.

use std::collections::BTreeSet;

use bytes::Bytes;
use sqlx::error::BoxDynError;
use sqlx::sqlite::SqliteArguments;
use sqlx::{Arguments, AssertSqlSafe, SqliteConnection};

use super::cases::BLOCK;
use crate::model::{CaseResult, PIECE_BYTES, Result, RunId, Verdict};

/// A larger input would spill out of its row's page, and slow every scan of the table.
const INLINE_BYTES: usize = 768;

pub const ROWS_AN_INSERT: usize = 1024;

type BindResult = std::result::Result<(), BoxDynError>;

/// Columns that tend to vary together. Each mix of varying families is a statement to prepare and keep.
struct Family {
    names: &'static [&'static str],
    same: fn(&CaseResult, &CaseResult) -> bool,
    bind: fn(&mut SqliteArguments, &CaseResult) -> BindResult,
}

static FAMILIES: [Family; 5] = [
    Family {
        names: &["sequence", "name", "answer", "given"],
        same: |_, _| false,
        bind: |values, case| {
            values.add(case.sequence)?;
            values.add(&case.name)?;
            values.add(&case.answer)?;
            values.add(&case.given)
        },
    },
    Family {
        names: &["group_name"],
        same: |a, b| a.group == b.group,
        bind: |values, case| values.add(&case.group),
    },
    Family {
        names: &["problem", "witness_first", "witness_second", "witness_time"],
        same: |a, b| (&a.problem, a.witness) == (&b.problem, b.witness),
        bind: |values, case| {
            values.add(&case.problem)?;
            values.add(case.witness.map(|witness| witness.first))?;
            values.add(case.witness.map(|witness| witness.second))?;
            values.add(case.witness.map(|witness| witness.time))
        },
    },
    Family {
        names: &["verdict", "message", "judge_message"],
        same: |a, b| (a.verdict, &a.message, &a.judge_message) == (b.verdict, &b.message, &b.judge_message),
        bind: |values, case| {
            values.add(case.verdict).and(values.add(&case.message)).and(values.add(&case.judge_message))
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
    /// `inputs` runs beside `results`, or is empty for graded cases and for those whose inputs are files.
    pub fn new(run: RunId, results: &[CaseResult], inputs: &[Bytes]) -> Result<Self> {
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
        Ok(Self { run, inserts, large_inputs, blocks: serde_json::json!(blocks(results)).to_string() })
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

    let mut values = SqliteArguments::default();
    values.reserve(1 + once.len() + (each.len() + 1) * results.len(), 0);
    values.add(run)?;
    shared.iter().try_for_each(|family| (family.bind)(&mut values, &results[0]))?;
    for (at, case) in results.iter().enumerate() {
        varying.iter().try_for_each(|family| (family.bind)(&mut values, case))?;
        values.add(inputs.get(at).filter(|input| input.len() <= INLINE_BYTES).map(|input| &input[..]))?;
    }

    let row = format!("({}?)", "?,".repeat(each.len()));
    let rows = vec![row.as_str(); results.len()].join(",");
    let placeholders = "?, ".repeat(once.len());
    let columns = [once, each].concat().join(", ");
    Ok((
        format!("INSERT INTO cases (run, {columns}, input) SELECT ?, {placeholders}* FROM (VALUES {rows})"),
        values,
    ))
}

fn blocks(results: &[CaseResult]) -> BTreeSet<(i64, &str)> {
    fn kind(case: &CaseResult) -> (i64, Verdict, Option<&str>) {
        (case.sequence / BLOCK, case.verdict, case.problem.as_deref())
    }
    let mut blocks = BTreeSet::new();
    for (block, verdict, problem) in results.chunk_by(|a, b| kind(a) == kind(b)).map(|alike| kind(&alike[0]))
    {
        blocks.insert((block, verdict.into()));
        blocks.extend(problem.map(|problem| (block, problem)));
    }
    blocks
}
