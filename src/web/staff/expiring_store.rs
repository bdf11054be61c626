//! Things that are kept in memory for a while, between one request and a later one.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use crate::model::{AccountId, Result, random_hex};
use crate::tasks::locked;

const LIFE: Duration = Duration::from_secs(3600);

/// Holds up to `ROOM` entries, and drops the oldest to make room. Only the account that stored an entry can get it.
pub struct ExpiringStore<T, const ROOM: usize>(Mutex<VecDeque<Kept<T>>>);

struct Kept<T> {
    key: String,
    owner: Option<AccountId>,
    since: Instant,
    thing: T,
}

impl<T, const ROOM: usize> Default for ExpiringStore<T, ROOM> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone, const ROOM: usize> ExpiringStore<T, ROOM> {
    fn unexpired(&self) -> MutexGuard<'_, VecDeque<Kept<T>>> {
        let mut all = locked(&self.0);
        all.retain(|kept| kept.since.elapsed() < LIFE);
        all
    }

    /// Stores `thing`, and returns the random key by which it can be fetched.
    pub fn put(&self, owner: Option<AccountId>, thing: T) -> Result<String> {
        let key = random_hex(8)?;
        let mut all = self.unexpired();
        all.push_front(Kept { key: key.clone(), owner, since: Instant::now(), thing });
        all.truncate(ROOM);
        Ok(key)
    }

    pub fn get(&self, owner: Option<AccountId>, key: &str) -> Option<T> {
        self.unexpired()
            .iter()
            .find(|kept| kept.key == key && kept.owner == owner)
            .map(|kept| kept.thing.clone())
    }

    pub fn remove(&self, owner: Option<AccountId>, key: &str) {
        self.unexpired().retain(|kept| kept.key != key || kept.owner != owner);
    }

    pub fn clear(&self) {
        locked(&self.0).clear();
    }

    pub fn sweep(&self) {
        drop(self.unexpired());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_its_owner_gets_a_thing_back_and_the_oldest_makes_room() {
        let (expiring_store, owner) = (ExpiringStore::<u8, 2>::default(), Some(AccountId(1)));
        let keys = [1, 2, 3].map(|thing| expiring_store.put(owner, thing).unwrap());
        assert_eq!(keys.each_ref().map(|key| expiring_store.get(owner, key)), [None, Some(2), Some(3)]);
        assert_eq!([None, Some(AccountId(2))].map(|other| expiring_store.get(other, &keys[2])), [None, None]);
    }
}
