//! Which languages there are, and which of them an assignment takes.

use crate::model::{Assignment, Error, LanguageVersion, NamedLanguage, Python, Result, Rules, text};
use crate::runner::languages::{Language, Languages, PYPY};
use crate::service::{Caller, Service, Teacher};

impl Caller {
    /// Only a teacher gets an error for a mistake in the language settings, because they can fix it. Other people's
    /// work is accepted, and waits to be graded.
    pub fn languages(&self) -> Result<Vec<NamedLanguage>> {
        let service: &Service = match self {
            Self::Teacher(teacher) => teacher.access.to_common_things(),
            Self::Assistant(assistant) => assistant.access.to_common_things(),
            Self::Student(student) => &student.service,
        };
        match (self, service.runner.read_settings()) {
            (Self::Teacher(_), Err(mistake)) => Err(Error::conflict(mistake.0)),
            _ => Ok(service.languages().named()),
        }
    }
}

impl Teacher {
    pub fn languages(&self) -> Languages {
        self.access.to_common_things().languages()
    }

    /// Whether this machine can run a problem's own programs in this language. They are never sent to a worker.
    pub async fn can_run(&self, language: &str) -> bool {
        self.access
            .to_common_things()
            .runner
            .installed_languages()
            .await
            .iter()
            .any(|installed| installed.name == language)
    }
}

impl Service {
    /// The languages as of the last time that the teacher's settings were read.
    pub fn languages(&self) -> Languages {
        self.runner.languages()
    }

    /// Reads the teacher's settings again. With a mistake in them, the languages stay as they were.
    pub fn reload_languages(&self) -> Languages {
        _ = self.runner.read_settings();
        self.languages()
    }

    /// Those that this machine or a worker has tools for.
    pub(in crate::service) async fn installed_languages(&self) -> Vec<LanguageVersion> {
        self.queue.with_workers_languages(self.runner.installed_languages().await)
    }

    /// Turns the languages that were typed into their stored names. Those in `kept`, which the assignment has already,
    /// are accepted even if the server no longer knows them.
    pub(in crate::service) fn language_names(
        &self,
        typed: &[String],
        kept: &[String],
    ) -> Result<Vec<String>> {
        let languages = self.reload_languages();
        let mut names = Vec::new();
        for word in typed {
            let name = if kept.contains(word) { word.clone() } else { languages.find(word)?.name.clone() };
            if !names.contains(&name) {
                names.push(name);
            }
        }
        Ok(names)
    }
}

/// Refuses a new program that the assignment does not take, or that is in none of the languages that its problem has `demanded`.
pub fn check_allowed(
    assignment: &Assignment,
    demanded: &[String],
    languages: &Languages,
    language: &Language,
    file_name: &str,
) -> Result<()> {
    let is_demanded = demanded.is_empty() || demanded.contains(&language.name);
    if assignment.rules.allows(&language.name) && is_demanded {
        return Ok(());
    }
    let name = &assignment.name;
    let allowed = languages.titles(if is_demanded { &assignment.rules.languages } else { demanded }, "or");
    let cause =
        format!("{} is in {}, but {name} takes only {allowed}", text::printable(file_name), language.title);
    Err(Error::invalid("program.file_name", cause))
}

/// What students are offered under these rules, on suites that have chosen these `pythons`.
///
/// A language that a teacher has asked for is offered even before it is `installed`, because work in it is kept.
pub fn offered(
    languages: &Languages,
    installed: &[LanguageVersion],
    rules: &Rules,
    pythons: &[Option<Python>],
) -> Vec<LanguageVersion> {
    let mut offered: Vec<LanguageVersion> = Vec::new();
    for language in languages.all().filter(|language| rules.allows(&language.name)) {
        for used in pythons.iter().map(|python| languages.toolchain_for(language, *python)) {
            let is_asked_for = !rules.languages.is_empty() || used.name != language.name;
            let found = installed.iter().find(|found| found.name == used.name).cloned();
            let shown = found.or(is_asked_for.then(|| used.with_version("not installed yet".into())));
            if offered.iter().all(|earlier| earlier.name != used.name) {
                offered.extend(shown);
            }
        }
    }
    offered
}

/// Whether an exercise that demands one of these languages, or none, can be written in `offered`.
pub fn is_among(offered: &LanguageVersion, demanded: &[String]) -> bool {
    demanded.is_empty()
        || demanded.iter().any(|name| *name == offered.name || (name == "python" && offered.name == PYPY))
}
