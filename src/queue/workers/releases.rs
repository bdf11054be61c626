//! Chooses one release of each toolchain for all machines, so that a mark does not depend on which one grades it.

use std::collections::BTreeMap;

use crate::model::LanguageVersion;
use crate::runner::languages::release_of;

/// The versions that have been seen since the daemon started. A worker that leaves does not change the choice, since
/// work should wait for it to come back rather than get other marks.
#[derive(Default)]
pub struct Releases {
    /// By the toolchain's name, and then by the release.
    on_workers: BTreeMap<String, BTreeMap<Vec<u64>, String>>,
    on_the_daemon: BTreeMap<String, String>,
    daemon_grades: bool,
}

impl Releases {
    pub fn note_on_a_worker(&mut self, name: &str, version: &str) {
        self.on_workers.entry(name.into()).or_default().insert(release_of(name, version), version.into());
    }

    /// Says whether that is news.
    pub fn note_on_the_daemon(&mut self, toolchains: &[LanguageVersion], daemon_grades: bool) -> bool {
        let versions =
            toolchains.iter().map(|toolchain| (toolchain.name.clone(), toolchain.version.clone())).collect();
        self.daemon_grades = daemon_grades;
        std::mem::replace(&mut self.on_the_daemon, versions) != self.on_the_daemon
    }

    /// The daemon's version if it grades or a worker shares it, and otherwise the workers' newest.
    fn in_use(&self, name: &str) -> Option<&String> {
        let on_workers = self.on_workers.get(name);
        let is_shared =
            |own: &&String| on_workers.is_some_and(|releases| releases.contains_key(&release_of(name, own)));
        let own = self.on_the_daemon.get(name).filter(|own| self.daemon_grades || is_shared(own));
        own.or_else(|| on_workers?.values().next_back())
    }

    /// What to tell the teacher, if a worker's version is of another release.
    pub fn mismatch(&self, name: &str, version: &str) -> Option<String> {
        let in_use =
            self.in_use(name).filter(|in_use| release_of(name, in_use) != release_of(name, version))?;
        Some(format!(
            "this worker gets no {name} programs, because it has {version} and grading uses {in_use}"
        ))
    }

    pub fn on_workers(&self) -> BTreeMap<String, String> {
        let in_use = |(name, releases): (&String, &BTreeMap<Vec<u64>, String>)| {
            Some((name.clone(), releases.get(&release_of(name, self.in_use(name)?))?.clone()))
        };
        self.on_workers.iter().filter_map(in_use).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn releases(daemon: &str, daemon_grades: bool, workers: &[&str]) -> Vec<bool> {
        let mut releases = Releases::default();
        let own = LanguageVersion {
            name: "python".into(),
            title: String::new(),
            extension: String::new(),
            version: daemon.into(),
        };
        releases.note_on_the_daemon(&[own], daemon_grades);
        workers.iter().for_each(|version| releases.note_on_a_worker("python", version));
        workers.iter().map(|version| releases.mismatch("python", version).is_none()).collect()
    }

    #[test]
    fn only_one_release_gets_work() {
        let workers = ["Python 3.8.18", "Python 3.11.2", "Python 3.11.7", "Python 3.12.1"];
        assert_eq!(releases("Python 3.11.9", false, &workers), [false, true, true, false]);
        assert_eq!(releases("Python 3.13.0", false, &workers), [false, false, false, true]);
        assert_eq!(releases("Python 3.13.0", true, &workers), [false; 4]);
    }

    #[test]
    fn a_release_is_read_from_each_tools_own_words() {
        for (name, version, release) in [
            ("c", "x86_64-linux-gnu-gcc-12 (Debian 12.2.0-14+deb12u1) 12.2.0", &[12][..]),
            ("c", "gcc (GCC) 14.2.1 20240912 (Red Hat 14.2.1-3)", &[14]),
            ("java", "javac 21", &[21]),
            ("javascript", "v20.20.2", &[20]),
            ("go", "go version go1.19.8 linux/amd64", &[1, 19]),
            ("python", "Python 3.11.7, with -O", &[3, 11]),
        ] {
            assert_eq!(release_of(name, version), release, "{version}");
        }
    }
}
