//! Starts each task's process in the quickest way that it allows.

use std::fs::File;

use super::SandboxResult;
use super::child::Child;
use super::fork_server::{ForkServer, Launch};
use super::starter::Starter;
use super::walls::{Role, Walls};
use crate::sandbox::{Resources, Task};

/// The files that a process is to read and write in place of the helper's own.
pub struct Streams<'a> {
    pub stdin: &'a File,
    pub stdin_is_a_pipe: bool,
    pub stdout_pipe: Option<&'a File>,
}

/// Keeps the starter and the fork server of the last command.
pub struct Launcher {
    walls: Walls,
    starter: Option<Starter>,
    server: Option<ForkServer>,
    /// False once a server has failed to start, as the next would too.
    may_fork: bool,
}

impl Launcher {
    pub fn new(walls: Walls) -> Self {
        Self { may_fork: walls.lets_a_server_fork, walls, starter: None, server: None }
    }

    pub fn start(
        &mut self,
        task: &Task,
        command: Vec<String>,
        streams: &Streams,
    ) -> SandboxResult<Child<'_>> {
        if let Some(modules) = task.preloads.as_ref().filter(|_| self.may_fork) {
            match self.fork(task.limits, &command, modules, streams) {
                Ok(copy) => {
                    return Ok(Child { server: self.server.as_ref().map(ForkServer::socket), ..copy });
                }
                Err(_) => self.may_fork = false,
            }
        }
        let starter = match self.starter.take().filter(|starter| starter.command == command) {
            Some(starter) => starter,
            None => Starter::new(&mut self.walls, &command, Role::Program)?,
        };
        self.starter.insert(starter).start(task.limits, streams.stdin, streams.stdout_pipe)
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
        let server = match self.server.take().filter(|server| server.launch == launch) {
            Some(server) => server,
            None => ForkServer::start(&mut self.walls, launch, modules)?,
        };
        let copy = server.fork(&mut self.walls, limits, streams.stdin, streams.stdout_pipe)?;
        self.server = Some(server);
        Ok(copy)
    }

    /// The next run gets an interpreter that has started afresh.
    pub fn end_the_server(&mut self) {
        self.server = None;
    }
}
