//! The learning platforms that work comes from, by the names that rosters and the API give them.

pub const BLACKBOARD: &str = "blackboard";
pub const CANVAS: &str = "canvas";
pub const GITHUB: &str = "github";
pub const GRADESCOPE: &str = "gradescope";
pub const MOODLE: &str = "moodle";

pub const ALL: [&str; 5] = [CANVAS, MOODLE, BLACKBOARD, GITHUB, GRADESCOPE];

/// The platforms that make up their own ids for students. Such an id may equal somebody else's student number by chance,
/// even when a roster uses it as the student's main id. The other platforms use the ids that the school gives them.
pub const OWN_NUMBERING: [&str; 3] = [CANVAS, MOODLE, GITHUB];

/// Stands in place of a platform for an id that was merged into another.
pub const FORMER_ID: &str = "former id";

/// What Moodle has for every name under anonymous marking.
pub const ANONYMOUS_ON_MOODLE: &str = "Participant";

/// Moodle's worksheets write a number as `Participant 12`.
pub fn bare_id(id: &str) -> &str {
    id.trim_start_matches("Participant ")
}

/// Stands in place of a platform for a student's email address.
pub const EMAIL: &str = "email";

/// The roster columns that may hold a student's own address. Others, such as a parent's address, sign nobody in.
pub const ADDRESSES: [&str; 9] = [
    EMAIL,
    "emailaddress",
    "emailaddressrequired",
    "studentemail",
    "studentemailaddress",
    "schoolemail",
    "username",
    "login",
    "sisloginid",
];
