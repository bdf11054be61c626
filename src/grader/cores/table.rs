//! Who holds the cores, and who waits. It reads no clock, so its rules can be tested at once.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::Notify;

use super::rank::Rank;

/// A step that has lasted this long, such as an endless compile, no longer holds up urgent work.
const LONG_STEP: Duration = Duration::from_secs(3);

/// After this long, a job may be served out of turn, for [`EXTRA_TURN`].
const LONG_WAIT: Duration = Duration::from_secs(5);
const EXTRA_TURN: Duration = Duration::from_millis(500);

/// After an extra turn, there is none for this many times as long as it took.
const PAUSE_AFTER_EXTRA_TURN: u32 = 4;

/// One request for a core. A later one is larger.
pub type CoreTicket = u64;

struct Waiter {
    rank: Rank,
    since: Instant,
    served: Arc<Notify>,
}

struct CoreHolder {
    rank: Rank,
    step_began: Instant,
}

/// One job may run in addition to those that hold the cores, so that no job waits for ever.
enum ExtraTurn {
    FreeFrom(Instant),
    Taken { by: CoreTicket, since: Instant },
}

pub struct CoreTable {
    cores: usize,
    last_ticket: CoreTicket,
    holders: HashMap<CoreTicket, CoreHolder>,
    waiters: BTreeMap<CoreTicket, Waiter>,
    by_rank: BTreeSet<(Rank, CoreTicket)>,
    extra_turn: ExtraTurn,
}

impl CoreTable {
    pub fn new(cores: usize, now: Instant) -> Self {
        Self {
            cores,
            last_ticket: 0,
            holders: HashMap::new(),
            waiters: BTreeMap::new(),
            by_rank: BTreeSet::new(),
            extra_turn: ExtraTurn::FreeFrom(now),
        }
    }

    /// Like [`Self::leave`], it takes effect with the next [`Self::serve`].
    pub fn join(&mut self, rank: Rank, served: Arc<Notify>, now: Instant) -> CoreTicket {
        self.last_ticket += 1;
        self.waiters.insert(self.last_ticket, Waiter { rank, since: now, served });
        self.by_rank.insert((rank, self.last_ticket));
        self.last_ticket
    }

    pub fn leave(&mut self, ticket: CoreTicket, now: Instant) {
        self.holders.remove(&ticket);
        self.stop_waiting(ticket);
        if let ExtraTurn::Taken { by, since } = self.extra_turn
            && by == ticket
        {
            self.extra_turn = ExtraTurn::FreeFrom(now + PAUSE_AFTER_EXTRA_TURN * (now - since));
        }
    }

    pub fn holds(&self, ticket: CoreTicket) -> bool {
        self.holders.contains_key(&ticket)
    }

    pub fn held_by(&self, job: u64) -> usize {
        self.holders.values().filter(|holder| holder.rank.job == job).count()
    }

    /// Whether a holder, whose rank is now `rank`, may keep its core for another step.
    pub fn begin_step(&mut self, ticket: CoreTicket, rank: Rank, now: Instant) -> bool {
        let Some(holder) = self.holders.get_mut(&ticket) else { return false };
        *holder = CoreHolder { rank, step_began: now };
        if let ExtraTurn::Taken { by, since } = self.extra_turn
            && by == ticket
        {
            return now < since + EXTRA_TURN;
        }
        let is_ahead = |other: (Rank, CoreTicket)| other < (rank, ticket);
        let holding = self.holders.iter().filter(|&(&ticket, holder)| {
            is_ahead((holder.rank, ticket)) && !(rank.is_urgent() && now > holder.step_began + LONG_STEP)
        });
        let waiting = self.by_rank.iter().take(self.cores).take_while(|&&waiter| is_ahead(waiter));
        holding.count() + waiting.count() < self.cores
    }

    /// Gives a core to all who may have one.
    pub fn serve(&mut self, now: Instant) {
        while let Some(&(rank, ticket)) = self.by_rank.first()
            && self.has_room_for(rank, now)
        {
            self.seat(ticket, now);
        }
        if matches!(self.extra_turn, ExtraTurn::FreeFrom(from) if from <= now)
            && let Some((&ticket, longest)) = self.waiters.first_key_value()
            && longest.since + LONG_WAIT <= now
        {
            self.extra_turn = ExtraTurn::Taken { by: ticket, since: now };
            self.seat(ticket, now);
        }
    }

    /// A run is never stopped for urgent work. The urgent job starts beside it, with at most two programs to a core.
    fn has_room_for(&self, rank: Rank, now: Instant) -> bool {
        let has_extra_turn = matches!(self.extra_turn, ExtraTurn::Taken { .. });
        let busy = self.holders.len() - usize::from(has_extra_turn);
        let is_urgent =
            |holder: &&CoreHolder| holder.rank.is_urgent() && now <= holder.step_began + LONG_STEP;
        busy < self.cores
            || (rank.is_urgent()
                && busy < 2 * self.cores
                && self.holders.values().filter(is_urgent).count() < self.cores)
    }

    fn seat(&mut self, ticket: CoreTicket, now: Instant) {
        if let Some(Waiter { rank, served, .. }) = self.stop_waiting(ticket) {
            self.holders.insert(ticket, CoreHolder { rank, step_began: now });
            served.notify_one();
        }
    }

    fn stop_waiting(&mut self, ticket: CoreTicket) -> Option<Waiter> {
        let waiter = self.waiters.remove(&ticket)?;
        self.by_rank.remove(&(waiter.rank, ticket));
        Some(waiter)
    }
}

#[cfg(test)]
mod tests {
    use super::super::rank::{Lane, SLOW_LEVEL, level_after};
    use super::*;

    fn rank(lane: Lane, level: u32, job: u64) -> Rank {
        Rank { lane, level, is_spare: false, earlier_jobs: 0, job }
    }

    /// A table of one core, which these have joined one after another.
    fn joined<const N: usize>(ranks: [Rank; N], now: Instant) -> (CoreTable, [CoreTicket; N]) {
        let mut table = CoreTable::new(1, now);
        let tickets = ranks.map(|rank| {
            let ticket = table.join(rank, Arc::default(), now);
            table.serve(now);
            ticket
        });
        (table, tickets)
    }

    #[test]
    fn the_order_is_by_lane_then_time_used_then_arrival() {
        let now = Instant::now();
        let used = |ms| level_after(Duration::from_millis(ms));
        let (mut table, tickets) = joined(
            [
                rank(Lane::Student, 0, 0),
                rank(Lane::Endless, 0, 1),
                rank(Lane::Bulk, 0, 2),
                rank(Lane::Student, used(1600), 3),
                rank(Lane::Student, used(400), 4),
                Rank { is_spare: true, ..rank(Lane::Student, 0, 0) },
                rank(Lane::Student, used(399), 5),
                rank(Lane::Student, used(0), 6),
            ],
            now,
        );
        for next in [0, 6, 7, 5, 4, 3, 2, 1] {
            assert_eq!(Vec::from_iter(table.holders.keys()), [&tickets[next]]);
            table.leave(tickets[next], now);
            table.serve(now);
        }
    }

    #[test]
    fn urgent_work_starts_beside_a_regrade_which_then_gives_way() {
        let now = Instant::now();
        let bulk = rank(Lane::Bulk, 0, 0);
        let (mut table, tickets) = joined([bulk, rank(Lane::Student, 0, 1), rank(Lane::Student, 0, 2)], now);
        assert_eq!(tickets.map(|ticket| table.holds(ticket)), [true, true, false]);
        assert!(!table.begin_step(tickets[0], bulk, now));
        assert!(table.begin_step(tickets[1], rank(Lane::Student, 0, 1), now));
        assert!(!table.begin_step(tickets[1], rank(Lane::Student, SLOW_LEVEL, 1), now));
    }

    #[test]
    fn an_endless_compile_holds_up_a_student_only_for_a_while() {
        let now = Instant::now();
        let (mut table, [_, second]) = joined([rank(Lane::Student, 0, 0), rank(Lane::Student, 0, 1)], now);
        table.serve(now + LONG_STEP);
        assert!(!table.holds(second));
        let later = now + LONG_STEP + Duration::from_millis(1);
        table.serve(later);
        assert!(table.begin_step(second, rank(Lane::Student, 0, 1), later));
    }

    #[test]
    fn nothing_starves_and_extra_turns_take_a_fifth_of_the_time() {
        let now = Instant::now();
        let endless = rank(Lane::Endless, 0, 1);
        let (mut table, [_, first, second]) =
            joined([rank(Lane::Bulk, 0, 0), endless, rank(Lane::BulkSearch, 0, 2)], now);
        table.serve(now + LONG_WAIT);
        assert!(table.begin_step(first, endless, now + LONG_WAIT) && !table.holds(second));
        let end = now + LONG_WAIT + EXTRA_TURN;
        assert!(!table.begin_step(first, endless, end));
        table.leave(first, end);
        table.serve(end + 3 * EXTRA_TURN);
        assert!(!table.holds(second));
        table.serve(end + 4 * EXTRA_TURN);
        assert!(table.holds(second));
    }
}
