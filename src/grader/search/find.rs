//! The search loop: try inputs until one fails, shrink it, and confirm it.

use std::collections::HashSet;
use std::time::Duration;

use super::space::{Budget, Proposal, SearchSpace, is_endless, is_wrong_or_crash};
use crate::grader::case::{CaseRun, RunOptions, run_case};
use crate::grader::on_core::ProgramOnCore;
use crate::model::{Result, Settings};

/// An input that the program fails, and how it fails.
pub struct FailingInput<T> {
    pub solved: T,
    pub run: CaseRun,
}

/// Each of the space's stages gets `budget`.
pub async fn find_failing_input<S: SearchSpace>(
    space: &mut S,
    program: &mut ProgramOnCore<'_>,
    settings: &Settings,
    budget: Budget,
) -> Result<Option<FailingInput<S::Solved>>> {
    let mut searcher = Searcher { space, program, settings, tried: HashSet::new() };
    while searcher.space.next_stage() {
        let Some(failing) = searcher.search_stage(budget).await? else { continue };
        let solved = searcher.shrink(failing).await?;
        // A program that does not fail the input a second time has given no counterexample.
        let run = searcher.failure(&solved).await?;
        return Ok(run.map(|run| FailingInput { solved, run }));
    }
    Ok(None)
}

/// Tries inputs on a program, each only once.
struct Searcher<'a, 'p, S: SearchSpace> {
    space: &'a mut S,
    program: &'a mut ProgramOnCore<'p>,
    settings: &'a Settings,
    tried: HashSet<S::Input>,
}

/// The totals at which a budget is used up.
struct BudgetEnd {
    tried: usize,
    cost: Duration,
}

impl<S: SearchSpace> Searcher<'_, '_, S> {
    fn end_of(&self, budget: Budget) -> BudgetEnd {
        BudgetEnd { tried: self.tried.len() + budget.runs, cost: self.program.cost() + budget.time }
    }

    /// The smallest proposal that the program fails.
    async fn search_stage(&mut self, budget: Budget) -> Result<Option<S::Solved>> {
        let mut end = self.end_of(budget);
        let mut smallest = None;
        loop {
            let overtime = if smallest.is_none() { self.space.overtime() } else { Duration::ZERO };
            if self.tried.len() >= end.tried || self.program.cost() > end.cost + overtime {
                return Ok(smallest);
            }
            let solved = match self.space.propose(self.program).await? {
                Proposal::Try(solved) => solved,
                Proposal::Skip => continue,
                Proposal::EndOfStage => return Ok(smallest),
            };
            if self.tried.insert(S::input(&solved).clone()) && self.failure(&solved).await?.is_some() {
                self.space.note_failure(&solved);
                if smallest.replace(solved).is_none() {
                    end.cost = self.program.cost() + S::TIME_FOR_SMALLER;
                }
            }
        }
    }

    async fn shrink(&mut self, mut smallest: S::Solved) -> Result<S::Solved> {
        if self.space.can_simplify(&smallest, self.program).await? {
            let end = self.end_of(S::SHRINK_BUDGET);
            while let Some(simpler) = self.simpler_failure(&smallest, &end).await? {
                smallest = simpler;
            }
        }
        Ok(smallest)
    }

    /// The first simpler form of an input that the program also fails.
    async fn simpler_failure(&mut self, failing: &S::Solved, end: &BudgetEnd) -> Result<Option<S::Solved>> {
        let space = &*self.space;
        for input in space.simplify(failing) {
            if self.tried.len() >= end.tried || self.program.cost() > end.cost {
                break;
            }
            if self.tried.insert(input.clone())
                && let Some(solved) = space.solve(input, self.program).await?
                && failure(space, &solved, self.program, self.settings).await?.is_some()
            {
                return Ok(Some(solved));
            }
        }
        Ok(None)
    }

    async fn failure(&mut self, solved: &S::Solved) -> Result<Option<CaseRun>> {
        failure(self.space, solved, self.program, self.settings).await
    }
}

/// How the program fails an input, if it fails in a way that the search is looking for.
async fn failure<S: SearchSpace>(
    space: &S,
    solved: &S::Solved,
    program: &mut ProgramOnCore<'_>,
    settings: &Settings,
) -> Result<Option<CaseRun>> {
    let test = space.test(solved).await?;
    let run = run_case(program, &test, settings, RunOptions::SEARCH).await?;
    let verdict = run.judgement.comparison.verdict;
    let has_failed = is_wrong_or_crash(verdict) || (space.shows_time_outs() && is_endless(verdict));
    Ok(has_failed.then_some(run))
}
