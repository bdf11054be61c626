//! Decides what each caller may ask of the history, and counts what a search finds.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::model::zone::UNKNOWN_ZONE;
use crate::model::{
    ANSWER_BYTES, Count, CountKey, CountQuery, Counts, Error, Filter, HistoryUnit, MOST_COUNTS, NAME_BYTES,
    Result, StaffRole,
};
use crate::problems;
use crate::service::access::reach::ONLY_A_TEACHER;
use crate::service::classes::matching::spellings_of;
use crate::service::problems::no_such_problem;
use crate::service::student::permissions::deny;
use crate::service::{Caller, Staff, Student};
use crate::store::HistorySearch;

/// Escaping can make a pattern three times as long as the name that it stands for.
const PATTERN_BYTES: usize = 3 * NAME_BYTES;

impl Caller {
    pub(super) async fn history_search(&self, filter: Filter, unit: HistoryUnit) -> Result<HistorySearch> {
        match self {
            Self::Teacher(teacher) => teacher.history_search(filter, unit).await,
            Self::Assistant(assistant) => assistant.history_search(filter, unit).await,
            Self::Student(student) => student.history_search(filter, unit).await,
        }
    }
}

impl Student {
    pub(in crate::service) async fn history_search(
        &self,
        mut filter: Filter,
        unit: HistoryUnit,
    ) -> Result<HistorySearch> {
        if unit == HistoryUnit::Cases || filter.selects_cases() {
            return deny(ONLY_A_TEACHER);
        }
        // A filter on verdicts would tell what an exam hides.
        if filter.student.as_ref().is_some_and(|student| !self.is(student)) || !filter.verdicts.is_empty() {
            return deny("a student may list only their own submissions, and not by verdict");
        }
        let mut db = self.service.store.read().await?;
        if filter.assignment.is_none() {
            filter.assignment = self.confined_to(&mut db).await?.and_then(|mut tests| tests.pop());
        }
        if let Some(name) = &filter.assignment {
            self.check_may_read_work(&mut db, name).await?;
        }
        let students = Some(spellings_of(&mut db, &self.id).await?);
        let classes = match &filter.class {
            Some(class) => Some(Vec::from_iter(self.reaches(Some(class)).then(|| class.clone()))),
            None => self.only_classes.clone(),
        };
        Ok(HistorySearch { students, classes, uploader: None, filter })
    }
}

impl Staff {
    pub(super) async fn history_search(&self, filter: Filter, unit: HistoryUnit) -> Result<HistorySearch> {
        // Even a filter on a hidden test's name or answer would tell an assistant something about that test.
        let needs_tests = unit == HistoryUnit::Cases || filter.selects_cases();
        if needs_tests && self.role() == StaffRole::Assistant {
            return self.access.deny(ONLY_A_TEACHER);
        }
        let access = if needs_tests { self.access.as_a_teacher() } else { self.access.clone() };
        check(&filter, unit)?;
        if let Some(name) = &filter.assignment {
            access.to_assignment(name).await?;
        }
        filter.class.iter().try_for_each(|class| access.to_class(class).map(drop))?;
        let service = access.to_filter();
        if let Some(problem) = filter.problem.as_ref().filter(|problem| problems::find(problem).is_err())
            && access.is_an_administrator()
            && !service.store.read().await?.has_cases_of(problem).await?
        {
            return Err(no_such_problem(problem));
        }
        let students = match (&filter.student, &filter.assignment) {
            (None, _) => None,
            (Some(typed), Some(assignment)) if self.role() != StaffRole::Assistant => {
                Some(vec![service.student_in(&mut service.store.read().await?, assignment, typed).await?])
            }
            (Some(typed), _) => Some(access.to_student(typed).await?.1),
        };
        let classes = filter.class.clone().map(|class| vec![class]).or(access.only_classes().map(Vec::from));
        let may_be_an_upload = filter.class.is_none() && filter.assignment.is_none() && students.is_none();
        let uploader =
            access.limited_account().filter(|_| may_be_an_upload && self.role() == StaffRole::Teacher);
        Ok(HistorySearch { filter, students, classes, uploader })
    }

    /// Counts the runs or the cases that the same filter would list.
    pub async fn counts(&self, query: CountQuery) -> Result<Counts> {
        let CountQuery { filter, key, zone, most, .. } = query;
        let unit = if key == CountKey::Case { HistoryUnit::Cases } else { query.unit };
        let search = self.history_search(filter, unit).await?;
        let most = most.min(MOST_COUNTS);
        let mut db = self.access.to_filter().store.snapshot().await?;
        let mut counts = match key {
            CountKey::Day if zone.is_unknown() => return Err(Error::invalid("time_zone", UNKNOWN_ZONE)),
            CountKey::Day => by_day(db.counts_over_time(&search, unit).await?, &zone),
            _ => db.counts(&search, unit, key, most as i64 + 1).await?,
        };
        let has_more = counts.len() > most;
        // The newest days are the ones to keep.
        if key == CountKey::Day {
            counts.drain(..counts.len().saturating_sub(most));
        }
        counts.truncate(most);
        Ok(Counts { counts, has_more })
    }
}

fn check(filter: &Filter, unit: HistoryUnit) -> Result<()> {
    if unit == HistoryUnit::Runs && filter.selects_cases() {
        return Err(Error::invalid("filter", "a test's name or answer can select only cases, and not runs"));
    }
    for (field, text, most) in
        [("case", &filter.case, PATTERN_BYTES), ("answer", &filter.answer, ANSWER_BYTES)]
    {
        if text.as_ref().is_some_and(|text| text.len() > most) {
            return Err(Error::invalid(
                field,
                format!("the {field} to search for is over the limit of {most} bytes"),
            ));
        }
    }
    Ok(())
}

fn by_day(over_time: Vec<(Timestamp, i64, i64)>, zone: &TimeZone) -> Vec<Count> {
    let mut days = std::collections::BTreeMap::new();
    for (time, total, passed) in over_time {
        let date = zone.to_datetime(time).date();
        let day = days.entry(date).or_insert_with(|| Count { key: date.to_string(), total: 0, passed: 0 });
        day.total += total;
        day.passed += passed;
    }
    days.into_values().collect()
}
