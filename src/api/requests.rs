//! Conversions of the requests that hold a choice.

use super::v1::scope::By;
use super::v1::submit_request::Work as WireWork;
use super::{FromWire, ToWire, required, v1};
use crate::model::{
    Author, Decision, Error, NAME_BYTES, NewSubmission, Result, RulingKind, RunId, Scope, Sheet, Work, text,
};

impl ToWire<v1::Scope> for Scope {
    fn to_wire(self) -> v1::Scope {
        let by = match self {
            Self::Suite(name) => By::Suite(name.into()),
            Self::Assignment(name) => By::Assignment(name.into()),
        };
        v1::Scope { by: Some(by) }
    }
}

impl FromWire<Scope> for v1::Scope {
    fn to_model(self) -> Result<Scope> {
        match self.by {
            Some(By::Suite(name)) => name.to_model().map(Scope::Suite),
            Some(By::Assignment(name)) => name.to_model().map(Scope::Assignment),
            None => Err(Error::invalid("scope", "name a suite or an assignment")),
        }
    }
}

impl ToWire<v1::Author> for Author {
    fn to_wire(self) -> v1::Author {
        v1::Author { id: self.id.into(), name: self.name, platform: self.platform }
    }
}

impl FromWire<Author> for v1::Author {
    fn to_model(self) -> Result<Author> {
        let name = self.name.map(|name| text::shorten(&name, NAME_BYTES).into());
        Ok(Author { id: self.id.to_model()?, name, platform: self.platform })
    }
}

impl ToWire<v1::SubmitRequest> for NewSubmission {
    fn to_wire(self) -> v1::SubmitRequest {
        let work = match self.work {
            Work::Program(program) => WireWork::Program(program.to_wire()),
            Work::Sheet(Sheet::InOrder(words)) => WireWork::Words(v1::WordSheet { words }),
            Work::Sheet(Sheet::ByName(answers)) => WireWork::Answers(v1::NamedSheet {
                answers: answers
                    .into_iter()
                    .map(|(case_name, given)| v1::NamedAnswer { case_name, given })
                    .collect(),
            }),
        };
        v1::SubmitRequest {
            scope: Some(self.scope.to_wire()),
            author: Some(self.author.to_wire()),
            work: Some(work),
            hand_in_time: self.handed_in.to_wire(),
            late: self.late,
            hunt: self.hunt,
            modify_time: self.modified.to_wire(),
        }
    }
}

impl FromWire<NewSubmission> for v1::SubmitRequest {
    fn to_model(self) -> Result<NewSubmission> {
        let work = match self.work {
            Some(WireWork::Program(program)) => Work::Program(program.to_model()?),
            Some(WireWork::Words(sheet)) => Work::Sheet(Sheet::InOrder(sheet.words)),
            Some(WireWork::Answers(sheet)) => Work::Sheet(Sheet::ByName(
                sheet.answers.into_iter().map(|answer| (answer.case_name, answer.given)).collect(),
            )),
            None => return Err(Error::invalid("work", "the submission holds no work")),
        };
        Ok(NewSubmission {
            scope: required("scope", self.scope)?,
            author: required("author", self.author)?,
            handed_in: self.hand_in_time.to_model()?,
            late: self.late,
            hunt: self.hunt,
            modified: self.modify_time.to_model()?,
            work,
        })
    }
}

impl ToWire<v1::RuleRequest> for Decision {
    fn to_wire(self) -> v1::RuleRequest {
        let of = |kind: RulingKind| v1::RuleRequest { kind: kind.to_wire(), ..Default::default() };
        match self {
            Self::Score(assignment, student, score) => {
                let kind = if score.is_some() { RulingKind::Set } else { RulingKind::Clear };
                v1::RuleRequest {
                    assignment: assignment.into(),
                    student: student.into(),
                    score: score.to_wire(),
                    ..of(kind)
                }
            }
            Self::Void(run) => v1::RuleRequest { run: run.0, ..of(RulingKind::Void) },
            Self::Restore(run) => v1::RuleRequest { run: run.0, ..of(RulingKind::Restore) },
            Self::Extend(assignment, student, due) => v1::RuleRequest {
                assignment: assignment.into(),
                student: student.into(),
                due_time: Some(due.to_wire()),
                ..of(RulingKind::Extend)
            },
        }
    }
}

impl FromWire<Decision> for v1::RuleRequest {
    fn to_model(self) -> Result<Decision> {
        let (assignment, student) = (self.assignment.to_model(), self.student.to_model());
        Ok(match self.kind.to_model()? {
            RulingKind::Set => Decision::Score(assignment?, student?, Some(required("score", self.score)?)),
            RulingKind::Clear => Decision::Score(assignment?, student?, None),
            RulingKind::Void => Decision::Void(RunId(self.run)),
            RulingKind::Restore => Decision::Restore(RunId(self.run)),
            RulingKind::Extend => {
                Decision::Extend(assignment?, student?, required("due_time", self.due_time)?)
            }
        })
    }
}
