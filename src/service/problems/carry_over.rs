//! What the next version of a problem or a suite keeps from the previous one.
//!
//! Each setting comes from the first of these that has it:
//!
//! 1. What the teacher gives now.
//! 2. The files, if they have changed what they state since the previous version.
//! 3. What the teacher gave for an earlier version, unless they reset it.
//! 4. The files.

use bytes::Bytes;

use crate::model::text::{count, list, quote};
use crate::model::{
    Advice, CheckMode, Choices, DEFAULT_TIME_LIMIT_MS, Group, GroupRule, Io, KeptSetting, NewSuite, Note,
    Notes, Package, Points, Provenance, Result, SAMPLE_GROUP, Settings, Suite, SuiteName, SuitePlan,
    TestCase, TimeRule, TimedProgram, Tool, VISIBLE_GROUP,
};
use crate::service::Service;

/// The newest version of a suite, with what is known of how it was made.
pub struct PreviousVersion {
    pub suite: Suite,
    pub package: Option<Package>,
    pub provenance: Provenance,
    /// How many of its last cases were added by audits.
    pub added_tests: usize,
}

impl PreviousVersion {
    fn is_an_exercise_with_a_total(&self) -> bool {
        self.package.as_ref().is_some_and(|package| package.is_exercise)
            && self.provenance.given.points.len() == 1
    }

    /// Whether the teacher gave one number of points, which its tests share.
    fn shares_its_points(&self) -> bool {
        self.is_an_exercise_with_a_total() && !self.is_all_or_nothing()
    }

    /// Whether the teacher gave one number of points, which only a program that passes every test earns.
    fn is_all_or_nothing(&self) -> bool {
        self.is_an_exercise_with_a_total() && self.suite.settings.scoring.iter().all(GroupRule::is_plain)
    }
}

/// Whether the tests are divided only into samples, visible tests and hidden tests.
pub fn has_no_subtasks(groups: &[Group]) -> bool {
    groups.iter().filter(|group| ![SAMPLE_GROUP, VISIBLE_GROUP].contains(&group.name.as_str())).count() <= 1
}

/// The settings of a new version.
pub struct SettledVersion {
    pub plan: SuitePlan,
    pub provenance: Provenance,
    pub notes: Notes,
}

impl Service {
    pub(in crate::service) async fn previous_version(
        &self,
        name: &SuiteName,
    ) -> Result<Option<PreviousVersion>> {
        let found = self.store.read().await?.find_suite(name, None).await?;
        match found {
            Some(suite) => self.describe_version(suite).await.map(Some),
            None => Ok(None),
        }
    }

    pub(super) async fn describe_version(&self, suite: Suite) -> Result<PreviousVersion> {
        let mut db = self.store.read().await?;
        let package = db.package(suite.run).await?;
        let (recorded, added_tests) = db.provenance(suite.run).await?;
        let provenance = match recorded {
            Some(provenance) => provenance,
            None => {
                let flags = db.checker_flags(suite.run).await?;
                infer(&suite, package.as_ref(), &flags, &db.admitted(suite.run).await?.timings)
            }
        };
        Ok(PreviousVersion { suite, package, provenance, added_tests })
    }

    /// The tests that audits added to the previous version, with their inputs. Empty if the request resets them.
    pub(in crate::service) async fn added_tests(
        &self,
        previous: &PreviousVersion,
        new: &NewSuite,
    ) -> Result<Vec<(TestCase, Bytes)>> {
        let mut tests = Vec::new();
        if previous.added_tests == 0 || new.resets(KeptSetting::AddedTests) {
            return Ok(tests);
        }
        let loaded = self.suites.load(&previous.suite.name, previous.suite.version).await?;
        for index in loaded.cases.len().saturating_sub(previous.added_tests)..loaded.cases.len() {
            let input = match loaded.own() {
                Some(problem) => problem.load(index).await?.input.head(usize::MAX)?.into(),
                None => loaded.stored_inputs(index).await?.swap_remove(0),
            };
            tests.push((loaded.cases[index].clone(), input));
        }
        Ok(tests)
    }
}

/// For a version that was stored without its provenance. Whatever a teacher could have given is taken as given.
fn infer(suite: &Suite, package: Option<&Package>, flags: &[String], timings: &[TimedProgram]) -> Provenance {
    let SuitePlan { points, settings, .. } = suite.plan();
    let given = Choices { points, settings, ..Choices::default() };
    let mut provenance = Provenance { given, ..Provenance::default() };
    let Some(package) = package else { return provenance };
    let given = &mut provenance.given;
    if package.checker.is_none() {
        given.check = CheckMode::from_flags(flags).map(|mode| mode.to_string());
    }
    given.prompts = Some(package.prompts());
    // A program that came from the package is named with its folder there.
    let if_given = |tool: &Option<Tool>| tool.clone().filter(|tool| !tool.name.contains('/'));
    given.solution = if_given(&package.solution);
    given.generator = if_given(&package.generator);
    let rule = TimeRule::default();
    let slowest_ms = timings.iter().map(|timed| timed.cpu_ms).max();
    if given.settings.time_limit_ms == Some(slowest_ms.map_or(DEFAULT_TIME_LIMIT_MS, |ms| rule.limit_ms(ms)))
    {
        provenance.measured_by = Some(rule);
    }
    provenance
}

/// Decides a new version's settings. `groups` are those of its cases. The error says why it cannot be saved.
pub fn settle(
    previous: Option<&PreviousVersion>,
    new: &NewSuite,
    groups: &[Group],
) -> Result<SettledVersion, Note> {
    let (given, mut notes, is_unsettled) = match previous {
        Some(previous) => {
            let mut carry_over =
                CarryOver { previous, new, kept: Vec::new(), notes: Notes::new(), is_unsettled: false };
            (carry_over.run(groups)?, carry_over.notes, carry_over.is_unsettled)
        }
        None => (new.given.clone(), Notes::new(), false),
    };
    let mut in_files = new.in_files.settings.clone();
    // Points that only fill in what the files leave open do not replace the files' rules.
    if !given.points.is_empty() && !new.in_files.points.is_empty() && !in_files.scoring.is_empty() {
        in_files.scoring.clear();
        notes.push(
            "with the points that you gave, each subtask is all or nothing, in place of the scoring rules that the files state",
        );
    }
    let points = if given.points.is_empty() { &new.in_files.points } else { &given.points };
    let settings = given.settings.clone().over(in_files);
    let plan = SuitePlan { name: new.name.clone(), points: points.clone(), settings };
    let in_files = (!is_unsettled).then(|| new.in_files.clone());
    let provenance = Provenance { given, in_files, ..Provenance::default() };
    Ok(SettledVersion { plan, provenance, notes })
}

/// Says what became of the tests that audits had added. `dropped` has each test's name and the reason.
pub fn notes_on_added_tests(kept: usize, dropped: Vec<(Box<str>, String)>) -> Notes {
    let mut notes = Notes::new();
    if kept > 0 {
        notes.push(format!(
            "kept {} that an audit added, with the answers worked out again",
            count(kept, "test")
        ));
    }
    for (name, reason) in dropped {
        notes.push(format!("dropped the test {}, which an audit added: {reason}", quote(&name)));
    }
    notes
}

/// Works out which of the settings that the teacher gave earlier still hold.
struct CarryOver<'a> {
    previous: &'a PreviousVersion,
    new: &'a NewSuite,
    /// Each setting that is kept, in words.
    kept: Vec<String>,
    notes: Notes,
    /// A value was kept that the files disagree with and that the teacher may never have given. What the files state
    /// is then left unrecorded, so that the teacher is told again until they give the value or reset it.
    is_unsettled: bool,
}

impl CarryOver<'_> {
    fn run(&mut self, groups: &[Group]) -> Result<Choices, Note> {
        let seconds = |ms: &i64| format!(" {} s", *ms as f64 / 1000.0);
        let mib = |mib: &i64| format!(" {mib} MiB");
        let io = |io: &Io| format!(" by {io}");
        let named = |tool: &Tool| format!(" {}", tool.name);
        let mut given = self.new.given.clone();
        self.keep_points(&mut given, groups)?;
        // An inferred limit may only look measured. None is measured where the files state one.
        let was_measured = self.previous.provenance.measured_by.is_some()
            && self.new.in_files.settings.time_limit_ms.is_none();
        if !was_measured {
            given.settings.time_limit_ms =
                self.choose(KeptSetting::TimeLimit, |of| of.settings.time_limit_ms, seconds);
        }
        given.settings = Settings {
            memory_limit_mib: self.choose(KeptSetting::MemoryLimit, |of| of.settings.memory_limit_mib, mib),
            output_limit_mib: self.choose(KeptSetting::OutputLimit, |of| of.settings.output_limit_mib, mib),
            io: self.choose(KeptSetting::Io, |of| of.settings.io, io),
            lenient: self
                .choose(KeptSetting::Lenient, |of| of.settings.lenient.then_some(()), |()| String::new())
                .is_some(),
            python: self.choose(KeptSetting::Python, |of| of.settings.python, |python| format!(" {python}")),
            ..given.settings
        };
        if !self.had_default_check_that_files_replace() {
            given.check = self.choose(KeptSetting::Check, |of| of.check.clone(), |check| format!(" {check}"));
        }
        given.prompts = self.choose(KeptSetting::Prompts, |of| of.prompts, |prompts| format!(" ({prompts})"));
        given.solution = self.choose(KeptSetting::Solution, |of| of.solution.clone(), named);
        given.generator = self.choose(KeptSetting::Generator, |of| of.generator.clone(), named);
        let if_any = |names: &Vec<String>| Some(names.clone()).filter(|names| !names.is_empty());
        let listed = |names: &Vec<String>| format!(" ({})", names.join(", "));
        given.forbid = self.choose(KeptSetting::Forbid, |of| if_any(&of.forbid), listed).unwrap_or_default();
        given.require =
            self.choose(KeptSetting::Require, |of| if_any(&of.require), listed).unwrap_or_default();
        if !self.kept.is_empty() {
            let text = format!("kept from version {}: {}", self.previous.suite.version, self.kept.join(", "));
            self.notes.insert(0, Note::new(text).advising(Advice::ResetSettings));
        }
        Ok(given)
    }

    /// An inferred check that is some format's default was most likely never given, so the files may replace it.
    fn had_default_check_that_files_replace(&self) -> bool {
        let is_default = |check: &String| ["lines", "tokens", "caseless"].contains(&check.as_str());
        let Provenance { given, in_files, .. } = &self.previous.provenance;
        in_files.is_none()
            && given.check.as_ref().is_some_and(is_default)
            && self.new.in_files.check.as_ref().is_some_and(|stated| !is_default(stated))
    }

    /// The teacher's value for one setting, or `None` to leave the setting to the files.
    fn choose<T: PartialEq>(
        &mut self,
        setting: KeptSetting,
        value_in: impl Fn(&Choices) -> Option<T>,
        describe: impl Fn(&T) -> String,
    ) -> Option<T> {
        let given_now = value_in(&self.new.given);
        if given_now.is_some() || self.new.resets(setting) {
            return given_now;
        }
        let earlier = value_in(&self.previous.provenance.given)?;
        self.keep_unless_files_changed(setting, earlier, value_in, describe)
    }

    fn keep_unless_files_changed<T: PartialEq>(
        &mut self,
        setting: KeptSetting,
        earlier: T,
        value_in: impl Fn(&Choices) -> Option<T>,
        describe: impl Fn(&T) -> String,
    ) -> Option<T> {
        let title = setting.title();
        let mut words = format!("{title}{}", describe(&earlier));
        if let Some(stated) = value_in(&self.new.in_files) {
            match &self.previous.provenance.in_files {
                Some(files) if value_in(files).as_ref() == Some(&stated) => {}
                _ if stated == earlier => return None,
                Some(_) => {
                    let stated = describe(&stated);
                    self.notes
                        .push(format!("the files now state {title}{stated}, which replaces your {words}"));
                    return None;
                }
                // Either the teacher gave the old value or the files have changed. Keeping it moves no mark.
                None => {
                    words += &format!(" (the files state{})", describe(&stated));
                    self.is_unsettled = true;
                }
            }
        }
        self.kept.push(words);
        Some(earlier)
    }

    /// Points follow their groups by name, and any scoring rules that were given with them follow too.
    fn keep_points(&mut self, given: &mut Choices, groups: &[Group]) -> Result<(), Note> {
        let PreviousVersion { suite, provenance, .. } = self.previous;
        let earlier = &provenance.given;
        if !given.points.is_empty() || earlier.points.is_empty() || self.new.resets(KeptSetting::Points) {
            return Ok(());
        }
        let in_files = &self.new.in_files;
        let is_inferred = provenance.in_files.is_none();
        // Given points would have replaced any rules, so stored points with rules came from the files.
        if is_inferred && !earlier.settings.scoring.is_empty() && !in_files.points.is_empty() {
            return Ok(());
        }
        let version = suite.version;
        let is_a_total = self.previous.shares_its_points() && has_no_subtasks(groups);
        let points = match points_by_name(&suite.groups, groups) {
            _ if is_a_total => earlier.points.clone(),
            Ok(points) => points,
            Err(unknown) if in_files.points.is_empty() => {
                let groups = list(unknown.iter().map(|name| quote(name)), "or");
                let text = format!(
                    "version {version} has points, but none for {groups}; give points for every subtask, or reset them"
                );
                return Err(Note::new(text).advising(Advice::ResetSettings));
            }
            Err(_) => {
                self.notes.push(format!(
                    "the subtasks have changed, so the files' points replace those of version {version}"
                ));
                return Ok(());
            }
        };
        let value_in = |of: &Choices| (!of.points.is_empty()).then(|| of.points.clone());
        let describe = |points: &Vec<Points>| {
            format!(" {}", Vec::from_iter(points.iter().map(Points::to_string)).join("+"))
        };
        if let Some(points) = self.keep_unless_files_changed(KeptSetting::Points, points, value_in, describe)
        {
            given.points = points;
            if given.settings.scoring.is_empty() && (!is_inferred || in_files.settings.scoring.is_empty()) {
                given.settings.scoring.clone_from(&earlier.settings.scoring);
            }
            if given.settings.scoring.is_empty() && self.previous.is_all_or_nothing() {
                let scored = groups.iter().filter(|group| group.name != SAMPLE_GROUP);
                given.settings.scoring = scored.map(|group| GroupRule::plain(&group.name)).collect();
            }
        }
        Ok(())
    }
}

/// The points that `old` has for each of the `new` groups that is scored, or else the names that `old` lacks.
fn points_by_name<'a>(old: &[Group], new: &'a [Group]) -> Result<Vec<Points>, Vec<&'a str>> {
    let old = Vec::from_iter(old.iter().filter_map(|group| Some((&group.name, group.points?))));
    let new =
        Vec::from_iter(new.iter().map(|group| group.name.as_str()).filter(|name| *name != SAMPLE_GROUP));
    // With only one group, the points are the whole problem's, whatever its folder is called.
    if let ([(_, points)], [_]) = (&old[..], &new[..]) {
        return Ok(vec![*points]);
    }
    let points_of = |name: &str| old.iter().find(|(known, _)| *known == name).map(|(_, points)| *points);
    let all: Option<Vec<Points>> = new.iter().map(|name| points_of(name)).collect();
    all.ok_or_else(|| new.into_iter().filter(|name| points_of(name).is_none()).collect())
}
