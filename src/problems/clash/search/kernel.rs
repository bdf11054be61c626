//! Rejects nearly every pair that does not meet, eight pairs at a time.
//!
//! A meeting pair is reversed, and the difference of its starts is parallel to that of its
//! destinations. It stays parallel in the sketches' plane, where the determinant is then a multiple of
//! the prime. A pair that passes both tests is a suspect.

use super::sketch::Sketch;

pub const LANES: usize = 8;

/// How many others are tested before one look at the outcome.
#[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
const STRIDE: usize = 8;

type Block = [Sketch; LANES];

/// The instructions to use. All kernels give the same results.
#[derive(Clone, Copy, Debug)]
pub struct Kernel(Instructions);

/// Which of the processor's instructions the kernel uses.
#[derive(Clone, Copy, Debug)]
enum Instructions {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
}

impl Kernel {
    /// Those that this CPU can run, slowest first.
    pub fn available() -> impl Iterator<Item = Self> {
        #[cfg(target_arch = "x86_64")]
        let wide = std::arch::is_x86_feature_detected!("avx2").then_some(Instructions::Avx2);
        #[cfg(not(target_arch = "x86_64"))]
        let wide = None;
        std::iter::once(Instructions::Portable).chain(wide).map(Self)
    }

    pub fn best() -> Self {
        Self::available().last().unwrap_or(Self(Instructions::Portable))
    }
}

/// A cheap test, modulo a prime, that every pair that meets passes.
#[derive(Clone, Copy)]
pub struct PairFilter {
    kernel: Kernel,
    /// `x * inverse` wraps to `x / prime` if the prime divides `x`, and to something larger if not.
    inverse: i32,
    /// Added to that product, it moves the true quotients to the very bottom of `i32`.
    shift: i32,
    /// Where the shifted quotients end.
    bound: i32,
}

impl PairFilter {
    pub fn new(prime: i32, kernel: Kernel) -> Self {
        // Each of Newton's steps doubles the number of right bits.
        let improve = |guess: i32, _| guess.wrapping_mul(2i32.wrapping_sub(prime.wrapping_mul(guess)));
        let largest = i32::MAX / prime;
        let shift = i32::MIN + largest;
        let bound = i32::MIN + 2 * largest + 1;
        Self { kernel, inverse: (0..4).fold(prime, improve), shift, bound }
    }

    #[inline(always)]
    pub fn divides(&self, determinant: i32) -> bool {
        determinant.wrapping_mul(self.inverse).wrapping_add(self.shift) < self.bound
    }

    #[inline]
    pub fn is_suspect(&self, a: &Sketch, b: &Sketch) -> bool {
        let term = |i: usize| i32::from(a.from[i] - b.from[i]) * i32::from(a.to[i] - b.to[i]);
        self.divides(term(0) + term(1)) && a.is_reversed_with(b)
    }

    /// The first of `others` that is a suspect with any of the block.
    #[allow(unsafe_code)]
    pub fn first_suspect(&self, block: &Block, others: &[Sketch]) -> Option<usize> {
        match self.kernel.0 {
            Instructions::Portable => self.portable(block, others),
            #[cfg(target_arch = "x86_64")]
            // SAFETY: only `Kernel::available` makes this kernel, and only if the CPU has AVX2.
            Instructions::Avx2 => unsafe { self.avx2(block, others) },
        }
    }

    /// Written a lane at a time, for the compiler to use whatever vectors every CPU of its target has.
    fn portable(&self, block: &Block, others: &[Sketch]) -> Option<usize> {
        let from = [0, 1].map(|i| block.map(|probe| probe.from[i]));
        let to = [0, 1].map(|i| block.map(|probe| probe.to[i]));
        others.iter().position(|other| {
            let mut any = false;
            for lane in 0..LANES {
                let term = |i: usize| {
                    i32::from(from[i][lane] - other.from[i]) * i32::from(to[i][lane] - other.to[i])
                };
                any |= self.divides(term(0) + term(1));
            }
            any && block.iter().any(|probe| self.is_suspect(probe, other))
        })
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2")]
    fn avx2(&self, block: &Block, others: &[Sketch]) -> Option<usize> {
        use std::arch::x86_64::*;

        let packed = |[low, high]: [i16; 2]| i32::from(low as u16) | i32::from(high) << 16;
        let lanes = |[a, b, c, d, e, f, g, h]: [i32; LANES]| _mm256_setr_epi32(a, b, c, d, e, f, g, h);
        let each = |value: i32| _mm256_set1_epi32(value);
        let [mut from, mut to, mut start, mut end] = [[0; LANES]; 4];
        for (lane, probe) in block.iter().enumerate() {
            from[lane] = packed(probe.from);
            to[lane] = packed(probe.to);
            (start[lane], end[lane]) = (probe.start as i32, probe.end as i32);
        }
        let from = lanes(from);
        let to = lanes(to);
        let start = lanes(start);
        let end = lanes(end);
        let inverse = each(self.inverse);
        let shift = each(self.shift);
        let bound = each(self.bound);

        let quotients = |other: &Sketch| {
            let determinants = _mm256_madd_epi16(
                _mm256_sub_epi16(from, each(packed(other.from))),
                _mm256_sub_epi16(to, each(packed(other.to))),
            );
            _mm256_add_epi32(_mm256_mullo_epi32(determinants, inverse), shift)
        };
        let is_suspect = |other: &Sketch| {
            let reversed = _mm256_xor_si256(
                _mm256_cmpgt_epi32(start, each(other.start as i32)),
                _mm256_cmpgt_epi32(end, each(other.end as i32)),
            );
            _mm256_testz_si256(_mm256_cmpgt_epi32(bound, quotients(other)), reversed) == 0
        };

        let (strides, rest) = others.as_chunks::<STRIDE>();
        for (number, stride) in strides.iter().enumerate() {
            let mut least = bound;
            for other in stride {
                least = _mm256_min_epi32(least, quotients(other));
            }
            if _mm256_movemask_epi8(_mm256_cmpgt_epi32(bound, least)) != 0 {
                for (at, other) in stride.iter().enumerate() {
                    if is_suspect(other) {
                        return Some(number * STRIDE + at);
                    }
                }
            }
        }
        for (at, other) in rest.iter().enumerate() {
            if is_suspect(other) {
                return Some(strides.len() * STRIDE + at);
            }
        }
        None
    }
}
