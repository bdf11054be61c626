//! Buckets a set by where its creatures are, modulo a prime, at every time that the prime tells apart.
//!
//! A pair that meets at `t = p/q` has the same `(q - p) * start + p * end`. Modulo `m`, the ratio of
//! those weights is one of `m + 1`, so the pair shares a bucket for at least one ratio.

use std::ops::Range;

use rayon::prelude::*;

use super::CollisionSearch;
use super::costs::prefers_strays;
use super::modulus::{Modulus, UsedPrimes};
use super::sketch::{Sketch, scramble};
use crate::model::Witness;

/// Creatures that are alike in all six residues share every bucket. Inside one, this tells them apart.
type ResidueClass = u32;

/// A set in `m * m` cells, by its residues on the first axis.
///
/// For one ratio, `m` of the cells make a slab: all that are level on that axis. A slab is small
/// enough to be bucketed by the other two axes inside the CPU's cache.
pub struct Cells {
    prime: usize,
    sketches: Vec<Sketch>,
    /// The start's and the end's on the second axis, then on the third. In columns, they vectorise.
    residues: [Vec<u8>; 4],
    /// Where each cell starts, and the last one ends.
    edges: Vec<u32>,
}

/// Creatures that the prime cannot tell apart at one time, to be searched together.
pub struct Bucket<'a> {
    pub sketches: &'a mut [Sketch],
    classes: &'a [ResidueClass],
    /// Whether the pairs inside a class are this bucket's job. They are so for one ratio only.
    searches_classes: bool,
}

/// Buffers that are reused from one slab to the next.
#[derive(Default)]
pub struct Scratch {
    /// For each member of the slab: its bucket's key, and its free residues on the other two axes.
    labels: Vec<(u16, u16)>,
    /// By key: a count, then a place. All zero between slabs.
    slots: Vec<u32>,
    seen: Vec<u16>,
    sketches: Vec<Sketch>,
    classes: Vec<ResidueClass>,
}

impl CollisionSearch<'_> {
    pub(super) fn split(&self, set: &[Sketch], prime: u8, used: UsedPrimes) -> Option<Witness> {
        let cells = self.cells(set, prime);
        let slabs = (0..cells.slabs()).into_par_iter().with_max_len(prime.into());
        let search = |scratch: &mut Scratch, slab| match self.cancel.is_set() {
            true => None,
            false => cells.find_in_slab(slab, scratch, |bucket| self.search_bucket(bucket, used)),
        };
        slabs.map_init(Scratch::default, search).find_map_first(|found| found)
    }

    fn search_bucket(&self, bucket: Bucket, used: UsedPrimes) -> Option<Witness> {
        let size = bucket.sketches.len();
        match bucket.strays().filter(|&strays| prefers_strays(strays, size)) {
            Some(strays) => {
                let all = bucket.strays_first();
                self.each_block(&all[..strays], size, |first| &all[first..])
            }
            None => self.within(bucket.sketches, used),
        }
    }

    pub(super) fn cells(&self, set: &[Sketch], prime: u8) -> Cells {
        let modulus = Modulus::new(prime.into());
        let m = usize::from(prime);
        // The first axis is a mix of all three, so that a swarm that is flat in x still fills every slab.
        let [a, b] = [1, 2].map(|axis| 1 + scramble(self.salt ^ axis) % (modulus.value - 1));
        let place = |sketch: &Sketch| {
            let [x, y, z, to_x, to_y, to_z] = modulus.residues(self.creature(sketch));
            let start = modulus.reduce(x + a * y + b * z);
            let end = modulus.reduce(to_x + a * to_y + b * to_z);
            ((start * modulus.value + end) as u16, [y as u8, to_y as u8, z as u8, to_z as u8])
        };
        let placed: Vec<(u16, [u8; 4])> = set.par_iter().with_min_len(4096).map(place).collect();

        let mut edges = vec![0u32; m * m + 1];
        placed.iter().for_each(|&(cell, _)| edges[usize::from(cell)] += 1);
        (1..edges.len()).for_each(|at| edges[at] += edges[at - 1]);
        let mut sketches = vec![Sketch::default(); set.len()];
        let mut rows = vec![[0; 4]; set.len()];
        for (sketch, (cell, residues)) in set.iter().zip(placed) {
            let at = &mut edges[usize::from(cell)];
            *at -= 1;
            sketches[*at as usize] = *sketch;
            rows[*at as usize] = residues;
        }
        let residues = std::array::from_fn(|column| rows.iter().map(|row| row[column]).collect());
        Cells { prime: m, sketches, residues, edges }
    }
}

impl Cells {
    /// `m` for each of the `m + 1` ratios.
    pub fn slabs(&self) -> usize {
        (self.prime + 1) * self.prime
    }

    /// Shows `visit` each bucket of a slab that has a pair, until it finds something.
    pub fn find_in_slab<T>(
        &self,
        slab: usize,
        scratch: &mut Scratch,
        mut visit: impl FnMut(Bucket) -> Option<T>,
    ) -> Option<T> {
        let ratio = slab / self.prime;
        let level = slab % self.prime;
        self.label(ratio, level, scratch);
        let Scratch { labels, slots, seen, sketches, classes } = scratch;
        slots.resize(self.prime * self.prime, 0);
        seen.clear();
        for &(key, _) in labels.iter() {
            if slots[usize::from(key)] == 0 {
                seen.push(key);
            }
            slots[usize::from(key)] += 1;
        }
        let mut total = 0;
        for &key in seen.iter() {
            total += std::mem::replace(&mut slots[usize::from(key)], total);
        }
        sketches.resize(sketches.len().max(labels.len()), Sketch::default());
        classes.resize(sketches.len(), 0);
        let slots = &mut slots[..];
        let sketches = &mut sketches[..];
        let classes = &mut classes[..];
        let mut rest = &labels[..];
        for (free, cell) in (0..).zip(self.slab(ratio, level)) {
            let members = &self.sketches[cell];
            for (sketch, &(key, others)) in members.iter().zip(rest) {
                let at = slots[usize::from(key)] as usize;
                slots[usize::from(key)] += 1;
                sketches[at] = *sketch;
                classes[at] = free << 16 | ResidueClass::from(others);
            }
            rest = &rest[members.len()..];
        }

        let mut start = 0;
        let mut found = None;
        for &key in seen.iter() {
            let end = std::mem::take(&mut slots[usize::from(key)]) as usize;
            if end - start > 1 && found.is_none() {
                let sketches = &mut sketches[start..end];
                let classes = &classes[start..end];
                found = visit(Bucket { sketches, classes, searches_classes: ratio == 0 });
            }
            start = end;
        }
        found
    }

    /// The cells whose position on the first axis is `level`: `start + ratio * end`, or for the last
    /// ratio `end` alone. So one of the two residues is free, and fixes the other.
    fn slab(&self, ratio: usize, level: usize) -> impl Iterator<Item = Range<usize>> {
        let m = self.prime;
        let mut start = level;
        (0..m).map(move |free| {
            let cell = if ratio == m { free * m + level } else { start * m + free };
            start = if start >= ratio { start - ratio } else { start + m - ratio };
            self.edges[cell] as usize..self.edges[cell + 1] as usize
        })
    }

    fn label(&self, ratio: usize, level: usize, scratch: &mut Scratch) {
        let prime = self.prime as u16;
        let reciprocal = (0x1_0000 / self.prime) as u16;
        let (columns, weight) =
            if ratio == self.prime { ([1, 0, 3, 2], 0) } else { ([0, 1, 2, 3], ratio as u16) };
        let position = move |fixed: u8, free: u8| {
            let sum = u16::from(fixed) + u16::from(free) * weight;
            let rest = sum - ((u32::from(sum) * u32::from(reciprocal)) >> 16) as u16 * prime;
            rest.min(rest.wrapping_sub(prime))
        };
        scratch.labels.clear();
        for cell in self.slab(ratio, level).filter(|cell| !cell.is_empty()) {
            let column = |place: usize| &self.residues[columns[place]][cell.clone()];
            let y = column(0);
            let free_y = column(1);
            let z = column(2);
            let free_z = column(3);
            let members = y.iter().zip(free_y).zip(z.iter().zip(free_z));
            scratch.labels.extend(members.map(move |((&y, &free_y), (&z, &free_z))| {
                (position(y, free_y) * prime + position(z, free_z), u16::from_le_bytes([free_y, free_z]))
            }));
        }
    }
}

impl<'a> Bucket<'a> {
    /// The class in the middle. A bucket is in order of cell, so one that nearly fills it is likely there.
    fn main_class(&self) -> ResidueClass {
        self.classes[self.classes.len() / 2]
    }

    /// How many are outside the main class, if the pairs inside that class are searched elsewhere.
    pub fn strays(&self) -> Option<usize> {
        let main = self.main_class();
        (!self.searches_classes).then(|| self.classes.iter().filter(|&&class| class != main).count())
    }

    fn strays_first(self) -> &'a [Sketch] {
        let main = self.main_class();
        let strays = (0..self.classes.len()).filter(|&at| self.classes[at] != main);
        for (front, at) in strays.enumerate() {
            self.sketches.swap(front, at);
        }
        self.sketches
    }
}
