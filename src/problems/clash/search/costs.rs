//! What splitting a set by a prime costs, in units of the time to filter one pair.

/// For each creature: finding its residues and its cell.
pub const PREPARE: u64 = 400;
/// For each creature and ratio: finding its bucket.
pub const PASS: u64 = 80;

/// An estimate for a set that has not been sampled: what the best prime costs when all fly in one plane.
pub fn cost_of_splitting(n: u64) -> u64 {
    n * (PREPARE + (2 * PASS * n).isqrt())
}

/// How many pairs of a bucket include a stray, which is a creature outside the bucket's main residue class.
pub fn stray_pairs(strays: u64, size: u64) -> u64 {
    strays * size - strays * (strays + 1) / 2
}

/// Whether to try a bucket's strays against the whole bucket, rather than search all its pairs.
pub fn prefers_strays(strays: usize, size: usize) -> bool {
    2 * strays <= size && stray_pairs(strays as u64, size as u64) < cost_of_splitting(size as u64)
}
