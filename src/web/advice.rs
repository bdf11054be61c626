//! Advice in the words of the pages, which never name a flag or a command.

use maud::Markup;

use crate::model::{Advice, Note};
use crate::report::sentence;

/// The note, followed by its advice.
pub fn for_pages(note: &Note) -> String {
    note.followed_by(note.advice.and_then(words))
}

pub fn note_sentence(note: &Note) -> Markup {
    sentence(&for_pages(note))
}

/// Gives `None` for a step that cannot be taken from the pages.
fn words(advice: Advice) -> Option<&'static str> {
    Some(match advice {
        Advice::ListAssignments => "the Assignments page lists them",
        Advice::ListSuites | Advice::ListProblems => "the Problems page lists them",
        Advice::ListLibrary => "the Library page lists them",
        Advice::ListClasses => "the Classes page lists them",
        Advice::ListStudents => "the class's Students tab lists its students",
        Advice::ListTokens | Advice::ListStaff => "the Staff page lists them",
        Advice::ListPlatforms => "the Sign-in page lists them",
        Advice::ExtendPlatform => "an administrator can add it on the Sign-in page",
        Advice::NameClass => "tick one of them",
        Advice::CopyProblem => "make a copy on the problem's page, and change that",
        Advice::ListQuestions => "it may have been deleted",
        Advice::SayHowLate => "the assignment's Live tab asks you how late",
        Advice::ReplaceScore => "save again to replace it",
        Advice::ListRubricComments => "somebody may have just deleted it",
        Advice::StartTest => "open it from your list of assignments",
        Advice::GivePassword => "type it below",
        Advice::AddScoreboard => "choose one in its Settings tab",
        Advice::ListWorkers => "the Queue page lists them",
        Advice::CheckMachine => "the Server page says what this server has",
        Advice::GiveToken => "sign in first",
        Advice::SetPublicAddress => {
            "the manual's page on running a course shows how to let other computers in"
        }
        Advice::NameAssignmentOrAllClasses => "choose one of those",
        Advice::NameStudent => "choose the student first",
        Advice::ResolveUnassignedWork => "submit it again for the right part, or repeat this to leave it out",
        Advice::GiveSubmissionTime => "to make it count as late, fill in when it was submitted",
        Advice::GiveInput => "type an input of your own",
        Advice::EditAssignment => "choose another name, or change it in its Settings tab",
        Advice::KeepPart => "leave it ticked",
        Advice::DeleteAssignments => "first delete each in its Settings tab",
        Advice::ChooseLaterTime => "choose a later time",
        Advice::SetClosingTime => "give it one in its Settings tab",
        Advice::PublishAnyway => "look at those marks first",
        Advice::ClearOverride => "you can remove the override on the student's page",

        Advice::NameColumn => "fill in the marks again, and choose the column from the list",
        Advice::SetScale => "you can say in the form what they are out of",
        Advice::DropScale => "leave that field empty, or change the points there and export again",
        Advice::AddStudents => "add students in the class's Students tab",
        Advice::CorrectName => "you can correct a name in the class's Students tab",
        Advice::ConfirmSamePerson => "check whether they are the same person",
        Advice::KeepSubmissionTime => "if this should count from then, fill in when it was submitted",
        Advice::MergeStudents => "first remove one of the two ids from that class",
        Advice::RestoreClass => "you can bring it back in its Students tab",
        Advice::RenameProblem => "choose another name",
        Advice::GivePoints => "you can give the points in the form",
        Advice::GiveSolution => "choose a solution in the form",
        Advice::GiveProgram => "a program is used only if you choose it as the solution or the generator",
        Advice::ExplainFailures => {
            "add a solution or a generator, or let the assignment show the first test that fails"
        }
        Advice::DropCheckMode => "leave the way of checking at its default",
        Advice::ResetSettings => {
            "to drop a setting, choose it under “Settings to reset” when you add the files"
        }
        Advice::SetTimeLimit => "you can set another in the form",
        Advice::ListRuns
        | Advice::ListComments
        | Advice::RaiseLimit
        | Advice::GiveSchoolDomain
        | Advice::ChooseDataFolder
        | Advice::AllowNoSandbox
        | Advice::GiveNatsCredentials
        | Advice::GiveNatsCertificates
        | Advice::NameAssignment
        | Advice::NamePart
        | Advice::ConfirmDeletion
        | Advice::PairAssignments
        | Advice::ExportProblem
        | Advice::SeeProblemTemplate
        | Advice::SetOutputLimit
        | Advice::UseWorksheetTimes
        | Advice::ChoosePypy => return None,
    })
}

#[cfg(test)]
mod tests {
    use strum::IntoEnumIterator;

    use super::*;
    use crate::api::for_command_line;
    use crate::model::Error;
    use crate::web::failure::Failure;

    fn names_a_flag_or_a_command(text: &str) -> bool {
        ["--", "`", "snapjudge", "SNAPJUDGE"].iter().any(|sign| text.contains(sign))
    }

    #[test]
    fn the_command_line_names_a_flag_or_a_command_for_every_kind_of_advice_and_a_page_never_does() {
        for advice in Advice::iter() {
            let note = Note::new("it did not work").advising(advice);
            assert!(names_a_flag_or_a_command(&for_command_line(&note)), "{advice:?}");
            let kinds = [
                Error::NotFound,
                Error::Unauthenticated,
                Error::Denied,
                Error::Conflict,
                Error::Limit,
                Error::Unreachable,
            ];
            let errors = kinds
                .map(|kind| kind(note.clone()))
                .into_iter()
                .chain([Error::invalid("field", note.clone())]);
            for shown in errors.map(|error| Failure::from(error).message).chain([note_sentence(&note)]) {
                let shown = shown.into_string();
                assert!(
                    shown.starts_with("It did not work") && !names_a_flag_or_a_command(&shown),
                    "{shown}"
                );
            }
        }
        for error in [
            Error::Superseded,
            Error::Stopped,
            Error::DiskFull,
            Error::Locked,
            Error::Internal("--data".into()),
        ] {
            assert!(!names_a_flag_or_a_command(&Failure::from(error).message.into_string()));
        }
    }
}
