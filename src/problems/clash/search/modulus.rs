//! Residues by multiplication, which is several times quicker than division.

/// A divisor, with what is needed to divide by it quickly.
#[derive(Clone, Copy)]
pub struct Modulus {
    pub value: u64,
    reciprocal: u64,
}

impl Modulus {
    pub fn new(value: u64) -> Self {
        Self { value, reciprocal: u64::MAX / value }
    }

    #[inline]
    pub fn reduce(self, number: u64) -> u64 {
        // The quotient is right, or one too small.
        let quotient = ((u128::from(number) * u128::from(self.reciprocal)) >> 64) as u64;
        let rest = number - quotient * self.value;
        rest.min(rest.wrapping_sub(self.value))
    }

    /// Every coordinate is shifted by 2^63 first. That moves all creatures alike, so no meeting changes.
    #[inline]
    pub fn residues(self, creature: &[i64; 6]) -> [u64; 6] {
        let mut residues = [0; 6];
        for axis in 0..6 {
            residues[axis] = self.reduce(creature[axis].abs_diff(i64::MIN));
        }
        residues
    }
}

pub fn is_prime(number: u64) -> bool {
    number > 1 && (2..=number.isqrt()).all(|divisor| !number.is_multiple_of(divisor))
}

/// The primes that have already been used to split a set, and so would not split it further.
#[derive(Clone, Copy, Default)]
pub struct UsedPrimes(u128);

impl UsedPrimes {
    pub fn with(self, prime: u8) -> Self {
        // No two primes have the same half, once it is rounded up.
        Self(self.0 | 1 << prime.div_ceil(2))
    }

    pub fn others(self) -> impl Iterator<Item = u8> {
        (2..=251).filter(move |&number| is_prime(number.into()) && self.with(number).0 != self.0)
    }
}
