//! Marks, kept exactly.

use std::fmt;
use std::iter::Sum;
use std::ops::Add;

use serde::{Deserialize, Serialize};

use super::text::{narrow, quote};
use super::{Error, Result};

/// A number of points, in hundredths.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Points(i64);

impl Points {
    pub const ZERO: Self = Self(0);
    const MOST: f64 = 1e9;

    pub const fn whole(points: i64) -> Self {
        Self(points * 100)
    }

    /// Rounds to the nearest hundredth.
    pub fn new(field: &'static str, points: f64) -> Result<Self> {
        if (0.0..=Self::MOST).contains(&points) {
            Ok(Self((points * 100.0).round() as i64))
        } else {
            Err(Error::invalid(field, format!("expected 0 to {} points, found {points}", Self::MOST)))
        }
    }

    /// Reads points as a person types them. A sign is refused, because `+10` looks like ten more points.
    pub fn parse(text: &str) -> Result<Self> {
        if narrow(text).trim().starts_with(['+', '-', '\u{2212}']) {
            let cause = format!("expected the number itself, with no + or - in front, found {}", quote(text));
            return Err(Error::invalid("points", cause));
        }
        let no_number = |_| Error::invalid("points", format!("expected a number, found {}", quote(text)));
        Self::new("points", text.trim().parse().map_err(no_number)?)
    }

    pub fn as_f64(self) -> f64 {
        self.0 as f64 / 100.0
    }

    pub fn hundredths(self) -> i64 {
        self.0
    }

    /// The result is never below 0.
    pub fn less(self, deduction: Self) -> Self {
        Self((self.0 - deduction.0).max(0))
    }

    pub fn times(self, factor: i64) -> Self {
        Self(self.0.saturating_mul(factor))
    }

    /// `part / whole` of these points, to the nearest hundredth. Only the whole earns them all.
    pub fn share(self, part: i128, whole: i128) -> Self {
        if part >= whole {
            return self;
        }
        let rounded = (2 * i128::from(self.0) * part + whole) / (2 * whole);
        Self((rounded as i64).min(self.0 - 1).max(0))
    }
}

impl Add for Points {
    type Output = Self;

    fn add(self, more: Self) -> Self {
        Self(self.0.saturating_add(more.0))
    }
}

impl Sum for Points {
    fn sum<I: Iterator<Item = Self>>(points: I) -> Self {
        points.fold(Self::ZERO, Add::add)
    }
}

impl fmt::Display for Points {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.as_f64().fmt(f)
    }
}

/// What an assignment's marks are multiplied by in the term's gradebook, in millionths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Weight(i64);

impl Weight {
    const ONE: i64 = 1_000_000;
    const MOST: f64 = 1000.0;

    pub fn new(weight: f64) -> Result<Self> {
        if (0.0..=Self::MOST).contains(&weight) {
            Ok(Self((weight * Self::ONE as f64).round() as i64))
        } else {
            Err(Error::invalid(
                "weight",
                format!("expected a weight from 0 to {}, found {weight}", Self::MOST),
            ))
        }
    }

    pub fn as_f64(self) -> f64 {
        self.0 as f64 / Self::ONE as f64
    }

    /// To the nearest hundredth.
    pub fn of(self, points: Points) -> Points {
        let exact = i128::from(points.0) * i128::from(self.0);
        let one = i128::from(Self::ONE);
        Points(((exact + one / 2) / one).try_into().unwrap_or(i64::MAX))
    }
}

impl Default for Weight {
    fn default() -> Self {
        Self(Self::ONE)
    }
}

impl fmt::Display for Weight {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.as_f64().fmt(f)
    }
}

/// Points earned, out of those on offer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Score {
    pub earned: Points,
    pub max: Points,
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.earned, self.max)
    }
}
