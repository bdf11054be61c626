//! Starts each task's process in the quickest way that it allows.

use std::fs::File;

use super::child::Child;
use super::confinement::{Confinement, ProcessRole};
use super::fork_server::{ForkServer, Launch};
use super::resident::{Resident, ResidentTask};
use super::starter::Starter;
use crate::sandbox::error::SandboxResult;
use crate::sandbox::protocol::{Outcome, Resources, SandboxTask};

/// The files that a process is to read and write in place of the helper's own.
pub struct Streams<'a> {
    pub stdin: &'a File,
    pub stdin_is_a_pipe: bool,
    pub stdout_pipe: Option<&'a File>,
}

/// Keeps the starter and the fork server of the last command. A program's runs may alternate between input in a
/// file and typed input, so it keeps one of each for either kind.
pub struct Launcher {
    confinement: Confinement,
    starters: [Option<Starter>; 2],
    servers: [Option<ForkServer>; 2],
    resident: Option<Resident>,
    /// False once a server has failed to start, as the next would too.
    may_fork: bool,
}

impl Launcher {
    pub fn new(confinement: Confinement) -> Self {
        Self {
            may_fork: confinement.lets_a_server_fork,
            confinement,
            starters: [None, None],
            servers: [None, None],
            resident: None,
        }
    }

    pub fn start(
        &mut self,
        task: &SandboxTask,
        command: Vec<String>,
        streams: &Streams,
    ) -> SandboxResult<Child<'_>> {
        let kind = usize::from(streams.stdin_is_a_pipe);
        if self.may_fork
            && let Some(modules) = &task.preloads
        {
            match self.fork(task.limits, &command, modules, streams) {
                Ok(copy) => {
                    return Ok(Child { server: self.servers[kind].as_ref().map(ForkServer::socket), ..copy });
                }
                Err(_) => self.may_fork = false,
            }
        }
        let starter = match self.starters[kind].take().filter(|starter| starter.command == command) {
            Some(starter) => starter,
            None => Starter::new(&mut self.confinement, &command, ProcessRole::Program)?,
        };
        self.starters[kind].insert(starter).start(task.limits, streams.stdin, streams.stdout_pipe)
    }

    /// Has the task done by the process that is kept for this command, which is started if need be.
    pub fn run_in_resident(&mut self, command: Vec<String>, request: ResidentTask) -> SandboxResult<Outcome> {
        let limits = request.task.limits;
        let mut resident = match self.resident.take().filter(|resident| resident.can_take(&command, limits)) {
            Some(resident) => resident,
            None => Resident::start(&mut self.confinement, command, limits)?,
        };
        let outcome = resident.run(request)?;
        if outcome.overrun.is_none() {
            self.resident = Some(resident);
        }
        Ok(outcome)
    }

    fn fork(
        &mut self,
        limits: Resources,
        command: &[String],
        modules: &[String],
        streams: &Streams,
    ) -> SandboxResult<Child<'static>> {
        let Resources { memory_bytes, output_bytes, .. } = limits;
        let reads_a_pipe = streams.stdin_is_a_pipe;
        let launch = Launch { command: command.into(), memory_bytes, output_bytes, reads_a_pipe };
        let kept = &mut self.servers[usize::from(reads_a_pipe)];
        let server = match kept.take().filter(|server| server.launch == launch) {
            Some(server) => server,
            None => ForkServer::start(&mut self.confinement, launch, modules)?,
        };
        let copy = server.fork(&mut self.confinement, limits, streams.stdin, streams.stdout_pipe)?;
        *kept = Some(server);
        Ok(copy)
    }

    /// The next run gets an interpreter that has started afresh.
    pub fn end_the_server(&mut self) {
        self.servers = [None, None];
    }
}
