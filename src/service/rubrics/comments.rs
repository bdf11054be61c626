//! A rubric's reusable comments. A change to one reaches every student who has it.

use crate::model::text::{count, quote};
use crate::model::{
    Advice, Assignment, AssignmentName, CommentEdit, CommentInUse, Criterion, CriterionScore, Error,
    GivenComment, MarkingOutcome, REASON_BYTES, Result, Rubric, RubricComment, RubricCommentId, ScoreReach,
};
use crate::service::Staff;
use crate::service::marks::changes::MarkTracker;
use crate::service::marks::comparison::Consequences;
use crate::store::Tx;

/// The most reusable comments in one assignment.
const MOST_COMMENTS: usize = 500;

pub fn no_such_comment(id: RubricCommentId, of_what: &str) -> Error {
    Error::not_found(format!("{of_what} has no comment {id}")).advising(Advice::ListRubricComments)
}

/// Gives the comment without the space around its text.
fn checked(comment: &GivenComment, criterion: &Criterion) -> Result<GivenComment> {
    let GivenComment { text, deduction } = comment;
    if text.trim().is_empty() {
        return Err(Error::invalid("text", "a comment cannot be empty"));
    } else if text.len() > REASON_BYTES {
        return Err(Error::limit(format!("the comment is over the limit of {REASON_BYTES} bytes")));
    } else if *deduction > criterion.points {
        let cause = format!(
            "{} is out of {}, so a comment cannot deduct {deduction}",
            criterion.name, criterion.points
        );
        return Err(Error::invalid("deduction", cause));
    }
    Ok(GivenComment { text: text.trim().into(), deduction: *deduction })
}

/// Gives the id of the same comment among `known`, or else stores the comment and adds it to them.
async fn find_or_store(
    tx: &mut Tx,
    assignment: &AssignmentName,
    criterion: &str,
    GivenComment { text, deduction }: GivenComment,
    known: &mut Vec<RubricComment>,
) -> Result<RubricCommentId> {
    let is_same =
        |old: &&RubricComment| old.criterion == criterion && old.text == text && old.deduction == deduction;
    if let Some(same) = known.iter().find(is_same) {
        return Ok(same.id);
    }
    let added = tx.add_rubric_comment(assignment, criterion, &text, deduction).await?;
    let id = added.id;
    known.push(added);
    Ok(id)
}

/// Adding the same comment twice stores it once. `known` are the assignment's comments.
pub async fn add_comment(
    tx: &mut Tx,
    assignment: &AssignmentName,
    criterion: &Criterion,
    comment: &GivenComment,
    known: &mut Vec<RubricComment>,
) -> Result<RubricCommentId> {
    let id = find_or_store(tx, assignment, &criterion.name, checked(comment, criterion)?, known).await?;
    if known.len() > MOST_COMMENTS && known.last().is_some_and(|last| last.id == id) {
        return Err(Error::limit(format!(
            "an assignment may have at most {MOST_COMMENTS} reusable comments"
        )));
    }
    Ok(id)
}

/// Gives a student who has moved the `scores` that they had in the assignment `from`, with their comments.
pub async fn bring_scores(
    tx: &mut Tx,
    from: &AssignmentName,
    to: &Assignment,
    scores: Vec<CriterionScore>,
) -> Result<()> {
    let originals = tx.rubric_comments(from).await?;
    let mut known = tx.rubric_comments(&to.name).await?;
    for score in scores {
        let criterion =
            Criterion::among(&to.rubric, &score.criterion).map_or(&score.criterion, |own| &own.name);
        let mut comments = Vec::new();
        for id in &score.comments {
            comments.push(match originals.iter().find(|original| original.id == *id) {
                Some(original) => {
                    find_or_store(tx, &to.name, criterion, original.as_given(), &mut known).await?
                }
                None => *id,
            });
        }
        comments.sort();
        let criterion = criterion.clone();
        let reach = if score.reach == ScoreReach::Member { score.reach } else { ScoreReach::Student };
        tx.add_criterion_score(&to.name, &CriterionScore { criterion, comments, reach, ..score }).await?;
    }
    Ok(())
}

impl Staff {
    /// It leaves out the comments of criteria that have been removed.
    pub async fn rubric(&self, name: &AssignmentName) -> Result<Rubric> {
        let service = self.access.to_assignment(name).await?;
        let mut db = service.store.snapshot().await?;
        let assignment = db.assignment(name).await?;
        let criteria = assignment.rubric.clone();
        let scores = db.records(assignment, None).await?.counting_scores();
        let mut comments = db.rubric_comments(name).await?;
        comments.retain(|comment| criteria.iter().any(|criterion| criterion.name == comment.criterion));
        let in_use = |comment: RubricComment| CommentInUse {
            students: scores.iter().filter(|score| score.comments.contains(&comment.id)).count() as i64,
            comment,
        };
        Ok(Rubric { criteria, comments: comments.into_iter().map(in_use).collect() })
    }

    /// An assistant may change or remove a comment only if every student who has it is theirs to mark.
    pub async fn edit_rubric_comment(&self, edit: CommentEdit) -> Result<MarkingOutcome> {
        let service = self.access.to_assignment(&edit.assignment).await?;
        let staff = self.clone();
        let dry_run = edit.dry_run;
        let removes = edit.remove;
        let apply = move |mut tx: Tx| async move {
            let assignment = tx.assignment(&edit.assignment).await?;
            let mut known = tx.rubric_comments(&assignment.name).await?;
            let mut tracker = MarkTracker::default();
            let Some(id) = edit.id else {
                let criterion = Criterion::among(&assignment.rubric, &edit.criterion)?;
                let new = GivenComment {
                    text: edit.text.unwrap_or_default(),
                    deduction: edit.deduction.unwrap_or_default(),
                };
                let id = add_comment(&mut tx, &assignment.name, criterion, &new, &mut known).await?;
                return Ok(((id, 0), tracker.finish(&mut tx).await?));
            };
            let old = known.into_iter().find(|comment| comment.id == id);
            let old = old.ok_or_else(|| no_such_comment(id, assignment.name.as_str()))?;
            let mut holders = tx.records(assignment.clone(), None).await?.counting_scores();
            holders.retain(|score| score.comments.contains(&id));
            for score in &holders {
                if !staff.marks_student(&mut tx, &assignment, &score.student).await? {
                    return staff.access.deny(format!(
                        "students of other sections have the comment {} too, so only a teacher may change it",
                        quote(&old.text)
                    ));
                }
            }
            tracker.watch_without_late_days(&mut tx, &assignment, None).await?;
            if edit.remove {
                tx.remove_rubric_comment(id).await?;
            } else {
                let changed = GivenComment {
                    text: edit.text.unwrap_or(old.text),
                    deduction: edit.deduction.unwrap_or(old.deduction),
                };
                let GivenComment { text, deduction } =
                    checked(&changed, Criterion::among(&assignment.rubric, &old.criterion)?)?;
                tx.update_rubric_comment(&RubricComment { id, criterion: old.criterion, text, deduction })
                    .await?;
            }
            Ok(((id, holders.len() as i64), tracker.finish(&mut tx).await?))
        };
        let ((id, affected), Consequences { moves, mut warnings }) =
            service.change_marks(dry_run, apply).await?;
        if removes && affected > 0 {
            warnings.push(format!("this takes the comment away from {}", count(affected, "student")));
        }
        Ok(MarkingOutcome { affected, comment: Some(id), moves, warnings, ..MarkingOutcome::default() })
    }
}
