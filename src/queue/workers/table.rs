//! Which tasks may be offered, and to whom: only as many as the workers can start, in the order that they came.
//! It does no I/O and reads no clock.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use async_nats::Message;
use tokio::sync::{Notify, mpsc};

use super::registry::{KnownWorker, Pool, TaskNeeds, WorkerRegistry};
use super::timing::RequiredSpeed;
use crate::grader::Lane;
use crate::model::{RunId, WorkerStatus};
use crate::nats::protocol::{self, Header, Heartbeat, TaskId, WorkerId};
use crate::nats::{Load, Phase};

/// Whose queue a task goes into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TaskRoute {
    Pool(Pool),
    Worker(WorkerId),
}

/// How far a task is from a worker.
pub enum TicketState {
    /// It is still in the store's queue, so nothing is known of it but its lane.
    AtTheGate,
    /// Some worker has room.
    Admitted,
    Waiting(TaskNeeds),
    Routed(TaskRoute),
}

/// One task.
pub struct TaskEntry {
    pub lane: Lane,
    pub run: Option<RunId>,
    pub state: TicketState,
    pub phase: Phase,
    /// The one that began it last.
    pub worker: Option<WorkerId>,
    /// Some worker has said that it has this, since that was last looked at.
    pub was_heard_of: bool,
    /// Told when it is admitted or routed.
    pub moved_on: Arc<Notify>,
    pub reports: mpsc::UnboundedSender<Message>,
}

impl TaskEntry {
    pub fn new(lane: Lane, moved_on: Arc<Notify>, reports: mpsc::UnboundedSender<Message>) -> Self {
        Self {
            lane,
            run: None,
            state: TicketState::AtTheGate,
            phase: Phase::Fresh,
            worker: None,
            was_heard_of: false,
            moved_on,
            reports,
        }
    }
}

/// The workers and the tasks.
pub struct TaskTable {
    pub registry: WorkerRegistry,
    entries: BTreeMap<TaskId, TaskEntry>,
    last_id: TaskId,
}

/// The cores of some workers, and the tasks that they have.
#[derive(Clone, Copy, Default)]
struct Capacity {
    cores: usize,
    load: Load,
}

/// The capacity of every pool and every worker that is ready.
#[derive(Default)]
struct Loads {
    by_route: HashMap<TaskRoute, Capacity>,
    in_all: Capacity,
}

impl Loads {
    fn add(&mut self, registry: &WorkerRegistry, route: TaskRoute, entry: &TaskEntry) {
        let pool = match route {
            TaskRoute::Worker(worker) => registry.if_ready(worker).map(|member| TaskRoute::Pool(member.pool)),
            TaskRoute::Pool(_) => None,
        };
        // What a worker that has gone still has must not keep work from the others.
        if self.by_route.contains_key(&route) {
            self.in_all.load.add(entry.lane, entry.phase);
        }
        for route in [route].into_iter().chain(pool) {
            self.by_route.entry(route).and_modify(|capacity| capacity.load.add(entry.lane, entry.phase));
        }
    }

    /// The least busy of those that have room. Only a pool of which every worker will do is used as a whole.
    fn choose(&self, registry: &WorkerRegistry, needs: &TaskNeeds, lane: Lane) -> Option<TaskRoute> {
        let has_room = |route: &TaskRoute| {
            self.by_route.get(route).is_some_and(|&Capacity { cores, load }| load.has_room(lane, cores))
        };
        let busyness = |route: &TaskRoute| {
            self.by_route.get(route).map(|&Capacity { cores, load }| load.all * 1000 / cores.max(1))
        };
        let is_choosy = needs.speed != RequiredSpeed::Any || !needs.avoid.is_empty();
        let able = registry.ready().filter(|&(id, member)| member.meets(id, needs));
        let route = |(id, member): (_, &KnownWorker)| {
            if is_choosy { TaskRoute::Worker(id) } else { TaskRoute::Pool(member.pool) }
        };
        able.map(route).filter(has_room).min_by_key(busyness)
    }
}

impl TaskTable {
    pub fn new(last_id: TaskId) -> Self {
        Self { registry: WorkerRegistry::default(), entries: BTreeMap::new(), last_id }
    }

    pub fn add(&mut self, entry: TaskEntry) -> TaskId {
        self.last_id += 1;
        self.entries.insert(self.last_id, entry);
        self.serve();
        self.last_id
    }

    pub fn entry(&mut self, id: TaskId) -> Option<&mut TaskEntry> {
        self.entries.get_mut(&id)
    }

    /// For a change that may let another task move on.
    pub fn change(&mut self, id: TaskId, change: impl FnOnce(&mut TaskEntry)) {
        self.entry(id).map(change);
        self.serve();
    }

    pub fn remove(&mut self, id: TaskId) {
        self.entries.remove(&id);
        self.serve();
    }

    pub fn set_open(&mut self, is_open: bool) {
        self.registry.is_open = is_open;
        self.serve();
    }

    /// Says whether there are any tasks. A worker's silence counts against it only while NATS is known to work.
    pub fn beat(&mut self, nats_has_answered: bool) -> bool {
        if nats_has_answered {
            self.registry.beat();
        }
        self.serve();
        !self.entries.is_empty()
    }

    /// Gives the worker's pool, if it is to take work, and the tasks of its that are not wanted.
    pub fn note_status(
        &mut self,
        id: WorkerId,
        status: Heartbeat,
        format: &str,
    ) -> (Option<Pool>, Vec<TaskId>) {
        let mut unwanted = Vec::new();
        for &task in &status.under_way {
            match self.entry(task) {
                Some(entry) => entry.was_heard_of = true,
                None => unwanted.push(task),
            }
        }
        self.registry.note_status(id, status, format);
        self.serve();
        (self.registry.if_ready(id).map(|member| member.pool), unwanted)
    }

    /// Gives a report to its task's ticket, or back if there is none.
    pub fn pass_on(&mut self, report: Message) -> Option<Message> {
        let task = Header::Task.number(&report).filter(|_| protocol::is_of_this_format(&report));
        match task.and_then(|task| self.entry(task)) {
            Some(entry) => entry.reports.send(report).err().map(|unsent| unsent.0),
            None => Some(report),
        }
    }

    /// Whether as many tasks wait for workers alone as those have cores.
    pub fn has_a_backlog(&self, lane: Lane) -> bool {
        let cores = self.registry.cores();
        let waits = |entry: &&TaskEntry| match &entry.state {
            TicketState::Waiting(needs) => {
                entry.lane == lane && !needs.may_run_here && self.registry.can_take(needs)
            }
            _ => false,
        };
        cores > 0 && self.entries.values().filter(waits).nth(cores - 1).is_some()
    }

    /// Whether any worker still takes tasks from there.
    pub fn is_served(&self, route: TaskRoute) -> bool {
        self.registry
            .ready()
            .any(|(id, member)| [TaskRoute::Worker(id), TaskRoute::Pool(member.pool)].contains(&route))
    }

    /// With the runs that are on workers.
    pub fn overview(&self) -> (Vec<WorkerStatus>, Vec<(RunId, String)>) {
        let running = |id| self.entries.values().filter(|entry| entry.worker == Some(id)).count();
        let on_a_worker =
            |entry: &TaskEntry| Some((entry.run?, self.registry.name(entry.worker?)?.to_owned()));
        (self.registry.statuses(running), self.entries.values().filter_map(on_a_worker).collect())
    }

    fn loads(&self) -> Loads {
        let mut loads = Loads::default();
        for (id, member) in self.registry.ready() {
            loads.in_all.cores += member.status.cores;
            for route in [TaskRoute::Worker(id), TaskRoute::Pool(member.pool)] {
                loads.by_route.entry(route).or_default().cores += member.status.cores;
            }
        }
        for entry in self.entries.values() {
            match entry.state {
                TicketState::Routed(route) => {
                    loads.add(&self.registry, entry.worker.map_or(route, TaskRoute::Worker), entry)
                }
                TicketState::Admitted => loads.in_all.load.add(entry.lane, entry.phase),
                TicketState::AtTheGate | TicketState::Waiting(_) => {}
            }
        }
        loads
    }

    /// Moves on every task that may. Those that have left the store's queue go before any that has not.
    fn serve(&mut self) {
        let is_held =
            |entry: &TaskEntry| matches!(entry.state, TicketState::AtTheGate | TicketState::Waiting(_));
        if !self.registry.is_open || !self.entries.values().any(is_held) {
            return;
        }
        let mut loads = self.loads();
        // Thousands of tasks may have the same needs. These are the needs for which no worker has room, each with
        // whether any worker could meet them later.
        let mut unmet: Vec<(TaskNeeds, Lane, bool)> = Vec::new();
        for entry in self.entries.values_mut() {
            let TicketState::Waiting(needs) = &entry.state else { continue };
            let can_be_met = match unmet.iter().find(|(other, lane, _)| other == needs && *lane == entry.lane)
            {
                Some(&(.., can_be_met)) => can_be_met,
                None => {
                    if let Some(route) = loads.choose(&self.registry, needs, entry.lane) {
                        loads.add(&self.registry, route, entry);
                        entry.state = TicketState::Routed(route);
                        entry.moved_on.notify_one();
                        continue;
                    }
                    let can_be_met = self.registry.can_take(needs);
                    unmet.push((needs.clone(), entry.lane, can_be_met));
                    can_be_met
                }
            };
            // One that no machine can take must hold up no other.
            if can_be_met || needs.may_run_here {
                loads.in_all.load.add(entry.lane, entry.phase);
            }
        }
        let Capacity { cores, mut load } = loads.in_all;
        for entry in self.entries.values_mut() {
            if matches!(entry.state, TicketState::AtTheGate) && load.has_room(entry.lane, cores) {
                load.add(entry.lane, entry.phase);
                entry.state = TicketState::Admitted;
                entry.moved_on.notify_one();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Digest;
    use crate::nats::protocol::{Checked, FORMAT};

    /// Workers of one core, numbered from 0, with these toolchains.
    fn table_of(workers: &[&[&str]]) -> TaskTable {
        let mut table = TaskTable::new(0);
        table.set_open(true);
        for (id, names) in (0..).zip(workers) {
            let toolchains = names.iter().map(|name| (name.to_string(), String::new())).collect();
            let checked = Some(Checked { settings: Digest::of(b""), toolchains, faults: Vec::new() });
            table.note_status(id, Heartbeat { cores: 1, checked, ..Heartbeat::default() }, FORMAT);
        }
        table
    }

    fn at_the_gate(table: &mut TaskTable, lane: Lane) -> TaskId {
        table.add(TaskEntry::new(lane, Arc::default(), mpsc::unbounded_channel().0))
    }

    fn asking(table: &mut TaskTable, lane: Lane, toolchain: &str, avoid: &[WorkerId]) -> TaskId {
        let needs =
            TaskNeeds { toolchains: vec![toolchain.into()], avoid: avoid.into(), ..TaskNeeds::default() };
        let id = at_the_gate(table, lane);
        table.change(id, |entry| entry.state = TicketState::Waiting(needs));
        id
    }

    fn has_moved_on<const N: usize>(table: &TaskTable, ids: [TaskId; N]) -> [bool; N] {
        ids.map(|id| matches!(table.entries[&id].state, TicketState::Admitted | TicketState::Routed(_)))
    }

    #[test]
    fn only_as_many_tasks_go_as_can_start_and_in_their_order() {
        let mut table = table_of(&[&["c"], &["c"]]);
        let [first, second, third, fourth] = [(); 4].map(|()| asking(&mut table, Lane::Bulk, "c", &[]));
        let in_the_store = at_the_gate(&mut table, Lane::Bulk);
        assert_eq!(has_moved_on(&table, [second, third, fourth, in_the_store]), [true, false, false, false]);
        table.remove(first);
        assert_eq!(has_moved_on(&table, [third, fourth, in_the_store]), [true, false, false]);
    }

    #[test]
    fn a_task_that_is_tried_again_waits_for_room_like_any_other() {
        let mut table = table_of(&[&["c"], &["c"]]);
        let ids = [(); 3].map(|()| asking(&mut table, Lane::Bulk, "c", &[0]));
        assert_eq!(has_moved_on(&table, ids), [true, false, false]);
        assert!(table.has_a_backlog(Lane::Bulk) && !table.has_a_backlog(Lane::Student));
    }

    #[test]
    fn a_students_work_starts_beside_a_regrade_and_beside_a_program_that_has_sunk() {
        let mut table = table_of(&[&["c"]]);
        asking(&mut table, Lane::Bulk, "c", &[]);
        let [first, second] = [(); 2].map(|()| asking(&mut table, Lane::Student, "c", &[]));
        assert_eq!(has_moved_on(&table, [first, second]), [true, false]);
        table.change(first, |entry| entry.phase = Phase::Sunk);
        assert_eq!(has_moved_on(&table, [second]), [true]);
    }

    #[test]
    fn a_task_goes_only_to_a_worker_that_can_run_it_and_holds_up_no_other_if_none_can() {
        let mut table = table_of(&[&["c"], &["c", "java"], &["c"]]);
        let ids = [("php", &[][..]), ("java", &[]), ("c", &[0, 1])]
            .map(|(toolchain, avoid)| asking(&mut table, Lane::Bulk, toolchain, avoid));
        let routes = ids.map(|id| match table.entries[&id].state {
            TicketState::Routed(route) => Some(route),
            _ => None,
        });
        let with_java = TaskRoute::Pool(table.registry.if_ready(1).unwrap().pool);
        assert_eq!(routes, [None, Some(with_java), Some(TaskRoute::Worker(2))]);
        let in_the_store = at_the_gate(&mut table, Lane::Bulk);
        assert_eq!(has_moved_on(&table, [in_the_store]), [true]);
    }
}
