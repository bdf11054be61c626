//! Members of staff, their roles, and the problems that they share.

use jiff::Timestamp;

use super::text::list;
use super::{AccountId, ClassName, Notes, SuiteName};

/// The name of the account whose token is in the data folder. The account is named after that file.
pub const MAIN_ACCOUNT: &str = "teacher.token";

/// What a member of staff may do, on the server or in one class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum StaffRole {
    /// May do everything, in every class.
    Administrator,
    /// May create classes and problems, and run those that are theirs.
    Teacher,
    /// May only help with classes.
    Assistant,
}

/// A member of staff.
#[derive(Clone, Debug, PartialEq)]
pub struct Account {
    pub id: AccountId,
    pub name: Option<String>,
    /// School sign-in finds them by it.
    pub email: Option<String>,
    pub role: StaffRole,
    pub teaches: Vec<ClassName>,
    pub assists: Vec<ClassName>,
    /// The sections that they mark as an assistant. If there are none, they mark everybody.
    pub sections: Vec<String>,
    pub created: Timestamp,
    pub removed: Option<Timestamp>,
}

impl Account {
    pub fn is_main(&self) -> bool {
        self.name.as_deref() == Some(MAIN_ACCOUNT)
    }

    /// The name to show in a list.
    pub fn title(&self) -> String {
        match &self.name {
            _ if self.is_main() => "Main administrator".into(),
            Some(name) => name.clone(),
            None => format!("Unnamed account {}", self.id),
        }
    }

    /// As in "Teacher of 10a; assistant in 10b".
    pub fn roles_in_words(&self) -> String {
        let marking = match self.sections.is_empty() {
            true => String::new(),
            false => format!(", marking {}", list(&self.sections, "and")),
        };
        let assists = format!("in {}{marking}", list(&self.assists, "and"));
        let teacher = match self.teaches.is_empty() {
            true => "Teacher".into(),
            false => format!("Teacher of {}", list(&self.teaches, "and")),
        };
        match (self.role, self.assists.is_empty()) {
            (StaffRole::Administrator, _) => "Administrator".into(),
            (StaffRole::Teacher, true) => teacher,
            (StaffRole::Teacher, false) => format!("{teacher}; assistant {assists}"),
            (StaffRole::Assistant, true) => "Assistant, with no class".into(),
            (StaffRole::Assistant, false) => format!("Assistant {assists}"),
        }
    }
}

/// A new member of staff, or a change to one.
#[derive(Clone, Debug, Default)]
pub struct StaffChange {
    /// Their name, or the address or the number of an existing account.
    pub who: String,
    pub new_name: Option<String>,
    /// An empty address removes the one that they have.
    pub email: Option<String>,
    /// By default a new account is a teacher's, or an assistant's if it only assists.
    pub role: Option<StaffRole>,
    pub teaches: Vec<ClassName>,
    pub assists: Vec<ClassName>,
    pub sections: Vec<String>,
    /// They lose the classes and sections that are not given here. Otherwise they keep them.
    pub replaces: bool,
    /// Refuses to change an account that exists.
    pub must_be_new: bool,
    /// Their old tokens stop working. A new account always gets a token.
    pub new_token: bool,
}

/// What came of a [`StaffChange`].
#[derive(Clone)]
pub struct SavedAccount {
    pub account: Account,
    /// The new token, if one was made.
    pub secret: Option<String>,
    /// The link that signs in with that token, if the server's address is known.
    pub link: Option<String>,
    pub notes: Notes,
}

/// What a teacher may do with a problem. Each level includes the ones before it.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
)]
#[strum(serialize_all = "snake_case")]
pub enum ProblemRight {
    /// Read it, copy it and set it for a class.
    Use,
    /// Save new versions of it.
    Edit,
    /// Share it and delete it.
    Own,
}

/// One teacher's right to a problem.
#[derive(Clone, Debug)]
pub struct ProblemShare {
    /// `None` for every teacher.
    pub account: Option<AccountId>,
    pub name: String,
    pub right: ProblemRight,
}

/// A change to who a problem is shared with.
#[derive(Clone, Debug)]
pub struct ShareChange {
    pub problem: SuiteName,
    /// Colleagues, each by name, address or number.
    pub colleagues: Vec<String>,
    pub everybody: bool,
    /// `None` ends the sharing.
    pub right: Option<ProblemRight>,
}
