//! Random numbers that are the same on every platform and in every release.

use std::ops::RangeInclusive;

/// BLAKE3's output stream. Its cases do not give away a secret seed.
pub struct Rng {
    stream: blake3::OutputReader,
    buffer: [u8; 512],
    used: usize,
}

impl Rng {
    pub fn new(seed: &[u8]) -> Self {
        let stream = blake3::Hasher::new().update(seed).finalize_xof();
        Self { stream, buffer: [0; 512], used: 512 }
    }

    fn word(&mut self) -> u64 {
        if self.used == self.buffer.len() {
            self.stream.fill(&mut self.buffer);
            self.used = 0;
        }
        self.used += 8;
        u64::from_le_bytes(self.buffer.as_chunks().0[self.used / 8 - 1])
    }

    pub fn int(&mut self, range: RangeInclusive<i64>) -> i64 {
        let choices = u128::from(range.end().abs_diff(*range.start())) + 1;
        let offset = (u128::from(self.word()) * choices) >> 64;
        range.start().wrapping_add_unsigned(offset as u64)
    }

    pub fn index(&mut self, len: usize) -> usize {
        self.int(0..=len as i64 - 1) as usize
    }

    pub fn coin(&mut self) -> bool {
        self.int(0..=1) == 1
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.index(choices.len())]
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.index(last + 1));
        }
    }
}
