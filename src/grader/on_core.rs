//! Runs a program in the turns that its job gets.

use std::time::Duration;

use super::cores::Core;
use super::tools::ToolRunner;
use crate::model::Result;
use crate::runner::{Executor, Program};
use crate::sandbox::{Outcome, Overrun};

/// A program on one core, with the tools that judge it. They have sandboxes only while the job holds the core,
/// since hundreds of jobs may be waiting.
pub struct ProgramOnCore<'a> {
    pub program: &'a dyn Program,
    pub core: &'a mut Core,
    pub tools: ToolRunner<'a>,
    executor: Option<Box<dyn Executor>>,
    cost: Duration,
}

impl<'a> ProgramOnCore<'a> {
    /// For a program that has just been compiled.
    pub fn new(program: &'a dyn Program, core: &'a mut Core, tools: ToolRunner<'a>) -> Self {
        core.do_not_count_this_step();
        Self { program, core, tools, executor: None, cost: Duration::ZERO }
    }

    /// Runs another build of the program, such as a traced one, on the same core.
    pub fn in_its_place<'b>(&'b mut self, program: &'b dyn Program) -> ProgramOnCore<'b> {
        self.close_sandboxes();
        ProgramOnCore {
            program,
            core: self.core,
            tools: self.tools.another(),
            executor: None,
            cost: Duration::ZERO,
        }
    }

    pub async fn take_turn(&mut self) {
        if !self.core.keep() {
            self.close_sandboxes();
            self.core.take_turn().await;
        }
    }

    pub fn close_sandboxes(&mut self) {
        self.executor = None;
        self.tools.close_sandboxes();
    }

    /// The program's sandbox, which is opened if need be, and the tools that may run beside it.
    pub async fn sandboxes(&mut self) -> Result<(&mut dyn Executor, &mut ToolRunner<'a>)> {
        let executor = match self.executor.take() {
            Some(executor) => executor,
            None => self.program.executor().await?,
        };
        Ok((&mut **self.executor.insert(executor), &mut self.tools))
    }

    /// What the runs of the program and the tools have cost, by a measure that a busy machine adds nothing to.
    pub fn cost(&self) -> Duration {
        self.cost + self.tools.cost
    }

    pub fn count(&mut self, outcome: &Outcome) {
        self.cost += outcome.cost();
    }

    /// Counts a run against the job. False if the run was stopped with no verdict, and must be started again.
    pub fn ran_to_its_end(&mut self, outcome: &Outcome) -> bool {
        self.count(outcome);
        match outcome.overrun {
            Some(Overrun::Slice) => self.core.note_a_slow_run(),
            Some(Overrun::Cpu | Overrun::Idle) => self.core.note_a_time_out(),
            _ => {}
        }
        outcome.overrun != Some(Overrun::Slice)
    }
}
