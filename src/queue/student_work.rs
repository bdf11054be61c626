//! Runs a student's gradings, tries and uploads within that student's share of the machine.

use super::Queue;
use super::placement::{Performed, Placement, Requester};
use crate::grader::{GraderTask, GradingStep, Lane};
use crate::model::{ConsoleEvent, Result, StudentId};
use crate::problems::Cancel;
use crate::tasks::blocking;

impl Queue {
    /// Like [`Self::perform`], but all that comes before the first case is one of the student's slow steps.
    pub(super) async fn perform_for(
        &self,
        student: &StudentId,
        task: GraderTask,
        mut placement: Option<Placement>,
        requester: Requester<'_>,
    ) -> Performed {
        let turn = match self.shares.turn_at_once(student) {
            Some(turn) => turn,
            None => {
                match &mut placement {
                    Some(Placement::Here(core)) => core.put_down(),
                    on_a_worker => *on_a_worker = None,
                }
                self.shares.turn(student).await
            }
        };
        let listener = |step: GradingStep| {
            match step {
                GradingStep::Compiled(_) => turn.end(),
                // An open console must not send its student's submissions behind other students'.
                GradingStep::Console(ConsoleEvent::Started) => turn.end_its_job(),
                _ => {}
            }
            (requester.listener)(step);
        };
        let requester = Requester { listener: &listener, turn: Some(&turn), ..requester };
        Box::pin(self.perform(task, placement, requester)).await
    }

    /// Runs `work` off the async threads, as one of the student's slow steps. If the caller goes away, `work` is told
    /// to stop, and keeps its core and the student's turn until it has.
    pub async fn slow_step_for<T: Send + 'static>(
        &self,
        student: &StudentId,
        work: impl FnOnce(&Cancel) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let turn = self.shares.turn(student).await;
        let mut core = self.grader.ask_for_a_core(Lane::Student);
        turn.begin_on(&mut core).await;
        blocking(move |cancel| {
            let _held = (core, turn);
            work(cancel)
        })
        .await
    }
}
