//! Keeps the values that were used last, and loads each only once however many ask for it.

use std::hash::Hash;
use std::sync::{Arc, LazyLock, Mutex};
use std::time::{Duration, Instant};

use hashlink::LinkedHashMap;
use tokio::sync::OnceCell;

use crate::tasks::locked;

/// Its values' weights add up to no more than its capacity, unless one alone is more.
pub struct Cache<K, V> {
    capacity: u64,
    weigh: fn(&V) -> u64,
    contents: Mutex<Contents<K, V>>,
}

struct Contents<K, V> {
    /// The one that was used longest ago is first.
    slots: LinkedHashMap<K, Slot<V>>,
    weight: u64,
}

/// It weighs nothing while it is being loaded.
struct Slot<V> {
    value: Arc<OnceCell<V>>,
    weight: u64,
}

impl<K: Copy + Eq + Hash, V: Clone> Cache<K, V> {
    pub fn new(most_values: u64) -> Self {
        Self::weighing(most_values, |_| 1)
    }

    pub fn weighing(capacity: u64, weigh: fn(&V) -> u64) -> Self {
        Self { capacity, weigh, contents: Mutex::new(Contents { slots: LinkedHashMap::new(), weight: 0 }) }
    }

    /// A failed load is not cached. The next caller that was waiting then runs its own `load`.
    pub async fn get_or_load<E>(&self, key: K, load: impl Future<Output = Result<V, E>>) -> Result<V, E> {
        let cell = self.cell(key);
        let value = cell.get_or_try_init(|| load).await?;
        self.count(key, &cell, value);
        Ok(value.clone())
    }

    /// It never waits for a load.
    pub fn get(&self, key: K) -> Option<V> {
        locked(&self.contents).slots.to_back(&key)?.value.get().cloned()
    }

    /// Does nothing if the key already has a value, or one is being loaded.
    pub fn insert(&self, key: K, value: V) {
        let cell = self.cell(key);
        if cell.set(value.clone()).is_ok() {
            self.count(key, &cell, &value);
        }
    }

    pub fn remove(&self, key: K) {
        let mut contents = locked(&self.contents);
        contents.weight -= contents.slots.remove(&key).map_or(0, |slot| slot.weight);
    }

    fn cell(&self, key: K) -> Arc<OnceCell<V>> {
        let slots = &mut locked(&self.contents).slots;
        if let Some(slot) = slots.to_back(&key) {
            return slot.value.clone();
        }
        let value = Arc::new(OnceCell::new());
        slots.insert(key, Slot { value: value.clone(), weight: 0 });
        value
    }

    /// Adds the weight of a value that is new, and makes room for it.
    fn count(&self, key: K, cell: &Arc<OnceCell<V>>, value: &V) {
        // Freeing a large value takes a while, so these outlive the lock.
        let mut evicted = Vec::new();
        let mut contents = locked(&self.contents);
        let Contents { slots, weight } = &mut *contents;
        let is_new = |slot: &&mut Slot<V>| slot.weight == 0 && Arc::ptr_eq(&slot.value, cell);
        let Some(slot) = slots.to_back(&key).filter(is_new) else { return };
        slot.weight = (self.weigh)(value).max(1);
        *weight += slot.weight;
        while *weight > self.capacity && slots.len() > 1 {
            let Some((_, oldest)) = slots.pop_front() else { break };
            *weight -= oldest.weight;
            evicted.push(oldest);
        }
    }
}

/// A key that changes once in each such period, for a value that must not grow old.
pub fn period(length: Duration) -> u128 {
    static FIRST_ASKED: LazyLock<Instant> = LazyLock::new(Instant::now);
    FIRST_ASKED.elapsed().as_nanos() / length.as_nanos()
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn the_values_that_were_used_longest_ago_make_room() {
        let cache = Cache::weighing(10, |value: &u64| *value);
        let kept = || Vec::from_iter(('a'..='d').filter_map(|key| cache.get(key)));
        [('a', 3), ('b', 4)].into_iter().for_each(|(key, value)| cache.insert(key, value));
        cache.get('a');
        cache.insert('c', 5);
        assert_eq!(kept(), [3, 5]);
        cache.insert('d', 99);
        assert_eq!(kept(), [99]);
        cache.remove('d');
        [('a', 6), ('b', 4)].into_iter().for_each(|(key, value)| cache.insert(key, value));
        assert_eq!(kept(), [6, 4]);
    }

    #[tokio::test]
    async fn those_who_ask_at_once_share_one_load_but_not_a_failure() {
        let cache = Cache::new(1);
        let loads = Cell::new(0);
        let ask = |outcome: Result<u8, ()>| {
            let loads = &loads;
            cache.get_or_load('a', async move {
                loads.set(loads.get() + 1);
                tokio::task::yield_now().await;
                outcome
            })
        };
        assert_eq!(tokio::join!(ask(Err(())), ask(Ok(1)), ask(Ok(2))), (Err(()), Ok(1), Ok(1)));
        assert_eq!(loads.get(), 2);
    }
}
