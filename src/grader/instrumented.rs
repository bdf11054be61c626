//! Explains a C or C++ program's failure by building it again, so that its faults with memory and numbers show.

use super::Grader;
use super::case::{Symptoms, Test, run_unchecked};
use super::common_errors::ErrorEvidence;
use super::cores::Core;
use crate::model::{Hint, Result, Settings};
use crate::runner::{Instrumentation, Program};
use crate::sandbox::Outcome;

/// A sanitized program gets this many times the usual memory.
const MEMORY_FACTOR: i64 = 4;

impl Grader {
    /// Nothing that the program writes is quoted, unless the test `is_public`.
    pub(super) async fn instrumented_hint(
        &self,
        program: &dyn Program,
        mut evidence: ErrorEvidence,
        test: &Test<'_>,
        is_public: bool,
        settings: &Settings,
        core: &mut Core,
    ) -> Result<Option<Hint>> {
        let roomy =
            Settings { memory_limit_mib: Some(MEMORY_FACTOR * settings.memory_mib()), ..settings.clone() };
        let usual = self.outcome_of(program, test, settings, core).await?;
        let mut symptoms = Symptoms::of_unchecked(test, usual.clone(), settings);
        // An unset variable comes first, since it may be what causes an overrun.
        for instrumentation in [Instrumentation::Pattern, Instrumentation::Sanitizers] {
            core.take_turn().await;
            let built = self.runner.compile_instrumented(evidence.files(), settings, instrumentation).await?;
            let Some(instrumented) = built else { continue };
            let outcome = self.outcome_of(&*instrumented, test, &roomy, core).await?;
            if instrumentation == Instrumentation::Sanitizers {
                symptoms.outcome = outcome;
            } else if differ(&usual, &outcome)
                && !differ(&usual, &self.outcome_of(program, test, settings, core).await?)
            {
                symptoms.depends_on_unset_memory = true;
                break;
            }
            if evidence.has_passed() {
                return Ok(None);
            }
        }

        evidence.replace_failure(symptoms, is_public);
        evidence.explanation().await
    }

    async fn outcome_of(
        &self,
        program: &dyn Program,
        test: &Test<'_>,
        settings: &Settings,
        core: &mut Core,
    ) -> Result<Outcome> {
        Ok(run_unchecked(&mut self.on_core(program, core), test, settings).await?.0)
    }
}

/// A run that is cut off ends at no fixed place, so only the fact that it was cut off is compared.
fn differ(one: &Outcome, other: &Outcome) -> bool {
    let printed = |outcome: &Outcome| outcome.transcript.as_ref().map(|transcript| transcript.stdout.clone());
    match (one.overrun, other.overrun) {
        (None, None) => one.ending != other.ending || printed(one) != printed(other),
        (one, other) => one.is_some() != other.is_some(),
    }
}
