//! Finds a roster's student by what a provider or a platform has said of them. A name never decides it.

use super::Roster;
use super::names::{fold, names_differ};
use crate::model::text::is_email_address;
use crate::model::{Alias, Member, platform};

/// A student's own email addresses on a roster, in lower case. Their id may be one.
pub fn addresses_of(member: &Member) -> Vec<String> {
    let aliases =
        member.aliases.iter().filter(|alias| platform::ADDRESSES.contains(&alias.platform.as_str()));
    let all = [member.id.as_str()].into_iter().chain(aliases.map(|alias| alias.id.as_str()));
    all.filter(|text| is_email_address(text)).map(str::to_ascii_lowercase).collect()
}

/// The student who has this address, or else this number. Moodle lets its users edit their own number, so a number does
/// not count against a different name or a different address.
pub fn member_with<'a>(
    roster: &'a Roster,
    address: Option<&str>,
    number: Option<&str>,
    name: Option<&str>,
) -> Option<&'a Member> {
    let listed_under =
        |key: &str| [roster.with_id_now_or_before(key), roster.with_alias(key)].into_iter().flatten();
    let by_address = |address: &str| {
        listed_under(address).find(|member| addresses_of(member).iter().any(|own| own == address))
    };
    let by_number = |number: &str| {
        let is_contradicted = |member: &Member| {
            names_differ(name, member.name.as_deref())
                || (address.is_some() && !addresses_of(member).is_empty())
        };
        listed_under(number).find(|member| is_student_number(number, member) && !is_contradicted(member))
    };
    address.and_then(by_address).or_else(|| number.and_then(by_number))
}

/// Whether a number that the roster lists for this student is the school's, and not only a platform's id for them.
fn is_student_number(number: &str, member: &Member) -> bool {
    let number = fold(number);
    let has_it = |alias: &&Alias| fold(&alias.id) == number || fold(platform::bare_id(&alias.id)) == number;
    let columns = Vec::from_iter(member.aliases.iter().filter(has_it).map(|alias| alias.platform.as_str()));
    let is_in_a_school_column = columns.iter().any(|column| !platform::ALL.contains(column));
    let is_made_by_a_platform = columns.iter().any(|column| platform::OWN_NUMBERING.contains(column));
    is_in_a_school_column || (fold(member.id.as_str()) == number && !is_made_by_a_platform)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::StudentId;

    #[test]
    fn an_address_or_a_number_matches_but_a_name_or_a_parents_address_does_not() {
        let member = |id: &str, name: &str, [platform, alias]: [&str; 2]| Member {
            aliases: vec![Alias { platform: platform.into(), id: alias.into() }],
            ..Member::new(StudentId::new(id).unwrap(), Some(name.into()))
        };
        let roster = Roster::new(vec![
            member("s101", "Pupil One", ["emailaddress", "S101@school.example"]),
            member("s102", "Pupil Two", ["parentemail", "home@example.org"]),
            member("77", "Pupil Three", ["canvas", "77"]),
            member("1004", "Pupil Four", ["blackboard", "1004"]),
            member("s105", "Pupil Five", ["moodle", "Participant 12"]),
            member("s106", "Pupil Six", ["gradescope", "88"]),
            member("s107", "Pupil Seven", ["sisuserid", "99"]),
        ]);
        let found = |address, number, name| {
            member_with(&roster, address, number, name).map(|member| member.id.as_str())
        };
        assert_eq!(found(Some("s101@school.example"), Some("s102"), None), Some("s101"));
        assert_eq!(found(Some("new@school.example"), Some("S102"), Some("Pupil Two")), Some("s102"));
        assert_eq!(found(Some("home@example.org"), None, Some("Pupil Two")), None);
        assert_eq!(found(Some("other@school.example"), Some("s101"), None), None);
        assert_eq!(found(None, Some("s102"), Some("Somebody Else")), None);
        assert_eq!(found(None, Some("77"), None), None);
        assert_eq!(found(None, Some("1004"), None), Some("1004"));
        assert_eq!(found(None, Some("12"), None), None);
        assert_eq!(found(None, Some("88"), None), None);
        assert_eq!(found(None, Some("99"), None), Some("s107"));
    }
}
