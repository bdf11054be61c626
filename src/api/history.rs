//! Conversions of the questions about the history.

use jiff::tz::{Offset, TimeZone};

use super::v1::follow_history_response::Item;
use super::{FromWire, ToWire, v1};
use crate::model::{
    Clock, CountQuery, Error, Filter, HistoryCursor, HistoryItem, HistoryUnit, MOST_COUNTS, Result, zone,
};

impl ToWire<v1::Filter> for Filter {
    fn to_wire(self) -> v1::Filter {
        v1::Filter {
            student: self.student.to_wire(),
            class: self.class.to_wire(),
            assignment: self.assignment.to_wire(),
            suite: self.suite.to_wire(),
            problem: self.problem.to_wire(),
            case: self.case,
            answer: self.answer,
            verdict: v1::Verdict::Unspecified.into(),
            verdicts: self.verdicts.to_wire(),
            since: self.since.to_wire(),
            until: self.until.to_wire(),
            by_hand_in_time: self.by_hand_in,
            only_last_graded: self.only_last_graded,
            only_latest: self.only_latest,
        }
    }
}

impl FromWire<Filter> for v1::Filter {
    fn to_model(mut self) -> Result<Filter> {
        self.verdicts.extend((self.verdict != 0).then_some(self.verdict));
        self.verdicts.sort_unstable();
        self.verdicts.dedup();
        Ok(Filter {
            student: self.student.to_model()?,
            class: self.class.to_model()?,
            assignment: self.assignment.to_model()?,
            suite: self.suite.to_model()?,
            problem: self.problem.as_deref().map(crate::problems::any_name).transpose()?,
            case: self.case,
            answer: self.answer,
            verdicts: self.verdicts.to_model()?,
            since: self.since.to_model()?,
            until: self.until.to_model()?,
            by_hand_in: self.by_hand_in_time,
            only_last_graded: self.only_last_graded,
            only_latest: self.only_latest,
        })
    }
}

impl ToWire<v1::CountHistoryRequest> for CountQuery {
    fn to_wire(self) -> v1::CountHistoryRequest {
        v1::CountHistoryRequest {
            filter: Some(self.filter.to_wire()),
            cases: self.unit == HistoryUnit::Cases,
            key: self.key.to_wire(),
            time_zone: self.zone.iana_name().unwrap_or("").into(),
            utc_offset_seconds: self.zone.to_offset(Clock::default().now()).seconds(),
            limit: self.most.min(MOST_COUNTS) as u32,
        }
    }
}

impl FromWire<CountQuery> for v1::CountHistoryRequest {
    fn to_model(self) -> Result<CountQuery> {
        let out_of_range = |_| Error::invalid("utc_offset_seconds", "the offset from UTC is out of range");
        let zone = match self.time_zone.as_str() {
            "" => TimeZone::fixed(Offset::from_seconds(self.utc_offset_seconds).map_err(out_of_range)?),
            name => zone::named(name),
        };
        Ok(CountQuery {
            filter: self.filter.unwrap_or_default().to_model()?,
            unit: HistoryUnit::cases_if(self.cases),
            key: self.key.to_model()?,
            zone,
            most: if self.limit == 0 { MOST_COUNTS } else { self.limit as usize },
        })
    }
}

impl ToWire<v1::FollowHistoryResponse> for (HistoryCursor, HistoryItem) {
    fn to_wire(self) -> v1::FollowHistoryResponse {
        let item = match self.1 {
            HistoryItem::Run(run) => Item::Run(run.to_wire()),
            HistoryItem::Case(case) => Item::Case(case.to_wire()),
        };
        v1::FollowHistoryResponse { cursor: self.0.to_string(), item: Some(item), note: None }
    }
}

impl FromWire<HistoryItem> for Item {
    fn to_model(self) -> Result<HistoryItem> {
        Ok(match self {
            Self::Run(run) => HistoryItem::Run(Box::new(run.to_model()?)),
            Self::Case(case) => HistoryItem::Case(Box::new(case.to_model()?)),
        })
    }
}
