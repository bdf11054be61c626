//! Runs a program in the turns that its job gets.

use std::time::Duration;

use super::Core;
use crate::model::Result;
use crate::runner::{Conditions, Executor, Program};
use crate::sandbox::{Outcome, Overrun};

/// A program on one core. It has a sandbox only while it holds that, since hundreds may be waiting.
pub struct ProgramOnCore<'a> {
    program: &'a dyn Program,
    pub core: &'a mut Core,
    executor: Option<Box<dyn Executor>>,
    /// What its runs have cost, by a measure that a busy machine adds nothing to.
    pub cost: Duration,
}

impl<'a> ProgramOnCore<'a> {
    /// For a program that has just been compiled.
    pub fn new(program: &'a dyn Program, core: &'a mut Core) -> Self {
        core.do_not_count_this_step();
        Self { program, core, executor: None, cost: Duration::ZERO }
    }

    /// If it has to wait, it first calls `close_others`, for the sandboxes that go with its own.
    pub async fn take_turn(&mut self, close_others: impl FnOnce()) {
        if !self.core.keep() {
            self.close_sandbox();
            close_others();
            self.core.take_turn().await;
        }
    }

    pub fn close_sandbox(&mut self) {
        self.executor = None;
    }

    pub async fn executor(&mut self) -> Result<&mut dyn Executor> {
        let executor = match self.executor.take() {
            Some(executor) => executor,
            None => self.program.executor().await?,
        };
        Ok(&mut **self.executor.insert(executor))
    }

    /// The same, with any time slice that the next run has.
    pub fn sliced(&self, conditions: &Conditions) -> Conditions {
        Conditions { time_slice: self.core.time_slice(), ..conditions.clone() }
    }

    /// Counts a run against the job. False if it was stopped with no verdict, and must be begun again.
    pub fn ran_to_its_end(&mut self, outcome: &Outcome) -> bool {
        self.cost += outcome.cost();
        match outcome.overrun {
            Some(Overrun::Slice) => self.core.note_a_slow_run(),
            Some(Overrun::Cpu | Overrun::Idle) => self.core.note_a_time_out(),
            _ => {}
        }
        outcome.overrun != Some(Overrun::Slice)
    }

    pub async fn run(&mut self, conditions: &Conditions, input: &[u8]) -> Result<Outcome> {
        loop {
            self.take_turn(|| {}).await;
            let conditions = self.sliced(conditions);
            let outcome = self.executor().await?.run(&conditions, input).await?;
            if self.ran_to_its_end(&outcome) {
                return Ok(outcome);
            }
        }
    }
}
