//! Finds time zones. A zone that cannot be found is [`TimeZone::unknown`], in which no clock time can be read.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::{TimeZone, TimeZoneDatabase};

/// Why a clock time cannot be read.
pub const UNKNOWN_ZONE: &str = "the time zone is not known, so a clock time could mean any moment; \
                                use a zone such as Europe/Berlin or UTC";

/// The zone with this IANA name.
pub fn named(name: &str) -> TimeZone {
    named_in(jiff::tz::db(), name)
}

/// The system's database comes first, because it is updated more often. The bundled one also has the old
/// names that browsers still report, such as Asia/Calcutta, which some systems leave out.
fn named_in(system: &TimeZoneDatabase, name: &str) -> TimeZone {
    system.get(name).or_else(|_| TimeZoneDatabase::bundled().get(name)).unwrap_or(TimeZone::unknown())
}

/// The zone of this process. By convention, a machine that sets no zone at all is on UTC.
pub fn local() -> TimeZone {
    TimeZone::try_system().unwrap_or_else(|_| match std::env::var_os("TZ") {
        Some(name) => named(name.to_string_lossy().trim_start_matches(':')),
        None => TimeZone::UTC,
    })
}

/// The moment at which clocks in `zone` show `time`. It is `None` if the zone is unknown.
pub fn moment(time: DateTime, zone: &TimeZone) -> Option<Timestamp> {
    if zone.is_unknown() { None } else { zone.to_timestamp(time).ok() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_the_system_lacks_is_found_in_the_bundled_database() {
        let noon = jiff::civil::date(2026, 1, 5).at(12, 0, 0, 0);
        for (name, in_utc) in [("Asia/Calcutta", "06:30"), ("Europe/Kiev", "10:00"), ("Asia/Saigon", "05:00")]
        {
            let zone = named_in(&TimeZoneDatabase::none(), name);
            assert_eq!(moment(noon, &zone).unwrap().to_string(), format!("2026-01-05T{in_utc}:00Z"));
        }
        assert_eq!(moment(noon, &named("Mars/Olympus")), None);
    }
}
