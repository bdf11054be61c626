//! Solves cases of the built-in problems, away from the async threads.

use bytes::Bytes;

use crate::model::{CaseResult, Error, Limits, NewCase, Result};
use crate::scoring::judge_case;
use crate::tasks::blocking;

/// Gives each case's result, numbered from `first`, and hands back the inputs.
pub(in crate::service) async fn solve(
    first: i64,
    cases: Vec<NewCase>,
    limits: Limits,
) -> Result<(Vec<CaseResult>, Vec<Bytes>)> {
    blocking(move |cancel| {
        let judged = (first..)
            .zip(cases)
            .map(|(sequence, case)| Some((judge_case(sequence, &case, limits, cancel)?, case.input)));
        judged.collect::<Option<_>>().ok_or(Error::Stopped)
    })
    .await
}
