//! Conversions of the messages that have the same fields as a struct of the model. Any message that needs more than
//! that is converted by hand, in another file of this folder.

use super::{FromWire, ToWire, required, v1};
use crate::model::{
    Account, ActivityStatus, AddedProblem, Alias, AssignmentPair, Audit, AuditedMistake, Bound, Card, Cards,
    CaseRecord, CaseResult, Check, Clarification, Class, ClassSignIn, CodeRequest, Comment, CommentEdit,
    CommentInUse, ComparedProgram, ConsoleEnding, Count, CountedWork, Counterexample, CourseStatus,
    Criterion, CriterionMark, CriterionRenaming, Deleted, Draft, DraftFile, EditedAssignment, Enrolment,
    FailedSample, FailedTest, FilePiece, Forgotten, GivenComment, Group, GroupProgress, GroupResult,
    GroupRule, Hint, Import, IssuedTokens, LabEvent, LabStatus, LabStudent, LateDayBalance, LearningPlatform,
    LibraryEntry, Mark, MarkHistory, MarkValue, MarkingEntry, MarkingOutcome, Member, Move, NamedLanguage,
    NewAnnouncement, NewAnswer, NewComment, NewConsole, NewPublication, NewQuestion, NewRelease, NewToken,
    NewTry, OwnTimes, Part, PartMark, PartStanding, PlatformChange, ProblemOptions, ProblemShare,
    ProblemSummary, Progress, Publication, PublishedMark, QueueStatus, Receipt, Registration, Regrade,
    RegradeProgress, ReleaseOutcome, Released, Rematched, Result, Rubric, RubricComment, Rules,
    RulingOutcome, RunFeedback, RunScore, SavedAccount, SavedDraft, SavedPlatform, Score, Scoreboard,
    ScoreboardCell, ScoreboardProblem, ScoreboardRow, Settings, ShareChange, SimilarGroup, SimilarPair,
    SimilarityQuery, StaffChange, Standing, StarterCode, StudentCells, StudentChanges, StudentProgress,
    StudentSignIn, Suite, TaskName, TeamRow, TermColumn, TermGradebook, TermMark, TermProgress, TermRow,
    Token, TokenHolder, TokenRequest, ToolDetails, TopicProgress, Trace, TraceStep, TracedCall, TracedFile,
    TracedScope, TracedVariable, Transfer, Tried, TriedCase, UnfinishedRun, UnsentMark, VerifiedExample,
    Witness, WorkThatCounts, WorkerStatus,
};

/// A struct whose fields convert one by one. `as` gives a field's other name on the wire, and `!`
/// marks a message field that must be there.
macro_rules! message {
    ($model:ident as $wire:ident { $($field:ident $(as $other:ident)?),* $(; $(!$needed:ident as $sent:ident),*)? }) => {
        impl ToWire<v1::$wire> for $model {
            fn to_wire(self) -> v1::$wire {
                let mut wire = v1::$wire::default();
                $(*message!(@place wire $field $($other)?) = self.$field.to_wire();)*
                $($(wire.$sent = Some(self.$needed.to_wire());)*)?
                wire
            }
        }

        impl FromWire<$model> for v1::$wire {
            fn to_model(self) -> Result<$model> {
                let mut wire = self;
                Ok($model {
                    $($field: std::mem::take(message!(@place wire $field $($other)?)).to_model()?,)*
                    $($($needed: required(stringify!($sent), wire.$sent.take())?,)*)?
                })
            }
        }
    };
    (@place $wire:ident $field:ident) => { &mut $wire.$field };
    (@place $wire:ident $field:ident $other:ident) => { &mut $wire.$other };
}

message!(Witness as Witness { first, second, time });
message!(Score as Score { earned, max });
message!(CaseResult as CaseResult { sequence, name, group, problem, answer, given, verdict, message, judge_message, witness, cpu_ms, memory_kib });
message!(GroupResult as GroupResult { name, verdict, cases, passed, score });
message!(CaseRecord as CaseRecord { run, handed_in as hand_in_time, is_regrade as regrade, student, assignment, suite, suite_version; !created as create_time, !result as result });
message!(Count as Count { key, total, passed });
message!(Receipt as SubmitResponse { unchanged, off_roster, notes; !run as run });
message!(Group as Group { name, cases, points });
message!(Suite as Suite { name, version, run, cases, problems, groups, built_in, created as create_time; !settings as settings });

message!(Bound as Bound { group, measure, least, most });
message!(Settings as Settings { time_limit_ms, memory_limit_mib, output_limit_mib, io, bounds, scoring, lenient, python, has_visible_tests as visible_tests });
message!(GroupRule as GroupRule { group, aggregation, stops_at_failure, requires, shared_cases, weights });
message!(Check as Check { name, ok, required, detail });
message!(QueueStatus as GetQueueResponse { queued, running, jobs, nats, trouble, disk_full, workers, runs });
message!(WorkerStatus as Worker { name, state, jobs, running, done, failed, languages, slowness, trouble });
message!(UnfinishedRun as UnfinishedRun { run, state, student, assignment, part, worker, note });
message!(NamedLanguage as Language { name, title, extensions });
message!(Alias as Alias { platform, id });
message!(Member as Member { id, name, aliases, group, handed_in as hand_in_time, extension as extension_time, same_person, extra_time as extra_time_percent, section });
message!(Rules as Rules {
    opens as open_time, due as due_time, closes as close_time, late_penalty, attempts, policy, exam, sheets, weight,
    languages, feedback, duration as duration_seconds, password, any_browser, open_book, scoreboard,
    freeze as freeze_seconds, aliases, practice, late_penalty_per_day
});
message!(Part as Part { suite, version });
message!(Class as Class { name, students, assignments, archived as archive_time, late_days; !created as create_time });
message!(Enrolment as AddStudentsRequest { class, members, must_change, dry_run });
message!(AssignmentPair as AssignmentPair { from, to });
message!(Transfer as MoveStudentRequest { student, from, to, pairs, dry_run });
message!(StudentChanges as StudentChanges { added, corrected, removed, rematched, moves, warnings, notes });
message!(EditedAssignment as UpdateAssignmentResponse { dropped, rematched, moves, warnings, notes; !assignment as assignment });
message!(Rematched as Rematched { from, to });
message!(Import as OpenImport { handed_in as hand_in_time, hunt, mode, manual_matches as settled, same_person, is_folder as folder; !scope as scope });
message!(RunScore as RunScore { run, score });
message!(Mark as Mark {
    student, name, aliases, status, score, max_score, raw_score, late_seconds, attempts, run, runs, note,
    student_note, comment, parts, criteria, has_newer_work as newer_work, group, late_days,
    unknown_lateness as unknown_lateness_run
});
message!(PartMark as PartMark { part, status, score, max_score, raw_score, late_seconds, attempts, run });
message!(Regrade as RegradeRequest { all_classes, part, student, dry_run, force, began_after; !scope as scope });
message!(RegradeProgress as RegradeResponse { suite_version, began_after, done, total });
message!(Forgotten as ForgetStudentResponse { students, submissions, kept_for_groups });
message!(Move as Move { assignment, from; !before as before, !after as after });
message!(MarkValue as MarkValue { status, score, max_score });
message!(RulingOutcome as RuleResponse { moves, warnings; !ruling as ruling });
message!(NewPublication as PublishRequest { assignment, force, dry_run });
message!(PublishedMark as PublishedMark { suite_version, withdrawn as withdraw_time; !mark as mark, !created as create_time });
message!(MarkHistory as MarkHistory { student, assignment, present, published, rulings });
message!(TokenHolder as GetCallerResponse { token, student, classes, account, role });
message!(Token as Token { id, role, student, account, is_an_administrator as administrator, issued_by, classes, sections, label, revoked as revoke_time; !created as create_time });
message!(NewToken as NewToken { secret; !token as token });
message!(TokenRequest as CreateTokensRequest { students, teacher, teacher_of, assistant_of, sections, label });
message!(Account as Account { id, name, email, role, teaches, assists, sections, removed as remove_time; !created as create_time });
message!(SavedAccount as SavedAccount { secret, link, notes; !account as account });
message!(StaffChange as AddStaffRequest { who, new_name, email, role, teaches, assists, sections, replaces, must_be_new, new_token });
message!(ProblemShare as ProblemShare { account, name, right });
message!(ShareChange as ShareProblemRequest { problem, colleagues, everybody, right });
message!(StudentSignIn as StudentSignIn { student, name, address as email, has_school_account as school_account, has_platform_account as platform_account });
message!(ClassSignIn as GetClassSignInResponse { join_code, students });
message!(Registration as Registration { issuer, client_id, deployments as deployment_ids, auth_url, token_url, keys_url as jwks_url, token_audience });
message!(LearningPlatform as Platform { id, name, addresses, registration; !created as create_time });
message!(PlatformChange as AddPlatformRequest { name, addresses, registration });
message!(SavedPlatform as AddPlatformResponse { invitation, notes; !platform as platform });
message!(ToolDetails as ToolDetails { login_url, launch_url, keys_url as jwks_url, public_key });
message!(ActivityStatus as ActivityStatus { assignment, takes_marks, delivered, unsent });
message!(UnsentMark as UnsentMark { assignment, student, reason, tries });
message!(CourseStatus as CourseStatus { platform, title, synced as sync_time, activities, unsent });
message!(IssuedTokens as CreateTokensResponse { tokens, had_tokens });
message!(Publication as PublishResponse { marks, warnings, notes; !assignment as assignment });
message!(Comment as Comment { id, run, file, line, text, by, label; !created as create_time });
message!(NewComment as AddCommentRequest { run, file, line, text, by });
message!(Standing as Standing {
    due as due_time, closes as close_time, is_open as open, status, score, max_score, published, parts,
    started as start_time, seconds_allowed, needs_password, is_hidden as hidden, may_practise,
    unpublished_points, group, partners, late_days; !as_of as read_time
});
message!(PartStanding as PartStanding { part, attempts, attempts_left, score, max_score });
message!(NewTry as TryProgramRequest { part, input, test, trace; !scope as scope, !program as program });
message!(NewConsole as OpenConsole { part; !scope as scope, !program as program });
message!(ConsoleEnding as ConsoleEnding { verdict, message, errors, hint, was_stopped as stopped });
message!(Trace as Trace { files, scopes, steps, opening, finding, same_as, is_unfinished as unfinished });
message!(TracedFile as TracedFile { name, text });
message!(TracedScope as TracedScope { function, file, variables });
message!(TracedVariable as TracedVariable { name, value });
message!(TracedCall as TracedCall { scope, line });
message!(TraceStep as TraceStep { number, kind, stack, depth, value, skipped_output, turns });
message!(Tried as TryProgramResponse { compile_error, cases, hint });
message!(TriedCase as TriedCase {
    name, kind, input, answer, given, verdict, message, output, file_output, errors, is_cut as cut, cpu_ms, memory_kib,
    compared, trace
});
message!(Deleted as DeleteAssignmentResponse { students, submissions });
message!(TermColumn as TermColumn { assignment, weight, max_score, has_opened as opened });
message!(TermRow as TermRow { student, name, marks, total, max_total });
message!(TermMark as TermMark { status, score, changed_since_publishing });
message!(TopicProgress as TopicProgress { topic, percent });
message!(StudentProgress as StudentProgress { class, student, name, percent, history, trend, missing, unfinished, topics, is_behind as behind });
message!(TermProgress as GetTermProgressResponse { topics, students });
message!(Deleted as DeleteClassResponse { students, submissions });
message!(LibraryEntry as LibraryEntry { name, problem, title, topic, level, language, is_added as added });
message!(TermGradebook as GetTermGradebookResponse { class, columns, rows, notes });
message!(FailedSample as FailedSample { input; !case as result });
message!(RunFeedback as GetRunFeedbackResponse { failed_sample; !run as run });
message!(CountedWork as CountedWork { student, part, run });
message!(WorkThatCounts as ListCountedWorkResponse { work, notes });
message!(SimilarityQuery as FindSimilarRequest { all_classes, starter, limit, with_evidence as page; !scope as scope });
message!(ComparedProgram as ComparedProgram { student, assignment, part, run, handed_in as hand_in_time, is_too_short as too_short });
message!(SimilarPair as AlikePair { first, second, score, is_flagged as flagged, is_identical as identical });
message!(SimilarGroup as AlikeGroup { programs });
message!(Hint as Hint { id, text });
message!(Counterexample as Counterexample { input, answer, given, message });
message!(FailedTest as FailedTest { name; !failure as failure });
message!(AuditedMistake as AuditedMistake { problem, id, text, caught });
message!(Audit as AuditSuiteResponse { suite_version, mistakes, findings, added; !constant_score as constant_score });
message!(Card as Card { student, name, code, link });
message!(CodeRequest as CreateCodesRequest { class, student, site as url, only_missing, dry_run });
message!(Cards as CreateCodesResponse { cards, site as url, notes, replaced });
message!(Progress as WatchRunResponse { state, place, groups, searching, disk_full });
message!(GroupProgress as GroupProgress { name, verdict, score });
message!(TaskName as TaskName { assignment, part });
message!(DraftFile as DraftFile { file_name, source, others });
message!(Draft as Draft { id; !saved as save_time, !file as file });
message!(SavedDraft as SaveDraftResponse { id, kept_other });
message!(ProblemOptions as OpenProblem { name, source, is_archive as archive, check, prompts, forbid, require, points; !settings as settings });
message!(FilePiece as FilePiece { name, data, same_as, unreadable, role, executable });
message!(ProblemSummary as Problem { title, check, prompts, data_files, interactive, solution, generator, validators, examples, language, forbid, require, included, starter, tags; !suite as suite });
message!(StarterCode as GetStarterResponse { files, expected_files });
message!(AddedProblem as AddProblemResponse { unchanged, statement_only, notes; !problem as problem });
message!(VerifiedExample as VerifyProblemResponse { file, expected, verdict, score, ok, cpu_ms, time_limit_ms, message });
message!(Released as Released { scoreboard, solution, tests });
message!(NewRelease as ReleaseRequest { assignment, undo, dry_run; !what as what });
message!(ReleaseOutcome as ReleaseResponse { warnings, notes; !assignment as assignment });
message!(OwnTimes as OwnTimes { started as start_time, seconds_allowed, extra_seconds, due as due_time, closes as close_time, extension as extension_time });
message!(LabStudent as LabStudent { student, name, is_locked as locked; !times as times });
message!(LabEvent as LabEvent { student, kind, detail; !created as create_time });
message!(LabStatus as GetLabStatusResponse { is_over as over, students, log; !assignment as assignment, !as_of as read_time });
message!(Scoreboard as Scoreboard { assignment, kind, problems, is_frozen as frozen, freezes as freeze_time, rows });
message!(ScoreboardProblem as ScoreboardProblem { part, title, max_score });
message!(ScoreboardRow as ScoreboardRow { rank, student, name, alias, solved, penalty, score, cells });
message!(ScoreboardCell as ScoreboardCell { solved_minute, rejections, pending, score, is_first as first });
message!(Clarification as Clarification {
    id, assignment, class, part, student, name, question, answer, is_public as public, by, answered as answer_time,
    is_regrade as regrade, criterion;
    !created as create_time
});
message!(NewQuestion as AskQuestionRequest { text, is_regrade as regrade, criterion; !task as task });
message!(NewAnswer as AnswerQuestionRequest { question, text, is_public as public, by });
message!(NewAnnouncement as AnnounceRequest { text, by; !to as recipients });
message!(Criterion as Criterion { name, points, description });
message!(CriterionRenaming as CriterionRenaming { from, to });
message!(CriterionMark as CriterionMark { name, score, max_score, comments, by });
message!(GivenComment as GivenComment { text, deduction });
message!(StudentCells as StudentCells { ids, canvas_id, name, place });
message!(TeamRow as GroupMember { team as group; !student as student });
message!(LateDayBalance as LateDayBalance { total, available, spent_here, left });
message!(RubricComment as RubricComment { id, criterion, text, deduction });
message!(CommentInUse as CommentInUse { students; !comment as comment });
message!(Rubric as GetRubricResponse { criteria, comments });
message!(CommentEdit as EditRubricCommentRequest { assignment, id, criterion, text, deduction, remove, dry_run });
message!(MarkingOutcome as MarkingOutcome { affected, comment, moves, warnings, notes });
message!(MarkingEntry as MarkingEntry { student, name, code, group, partners, sections, state });
