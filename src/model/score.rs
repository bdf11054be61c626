//! Marks, kept exactly.

use std::fmt;
use std::iter::Sum;

use super::{Error, Result};

/// A number of points, in hundredths.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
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

    pub fn as_f64(self) -> f64 {
        self.0 as f64 / 100.0
    }

    pub fn hundredths(self) -> i64 {
        self.0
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

impl Sum for Points {
    fn sum<I: Iterator<Item = Self>>(points: I) -> Self {
        Self(points.fold(0, |sum, points| sum.saturating_add(points.0)))
    }
}

impl fmt::Display for Points {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.as_f64().fmt(f)
    }
}

/// Points earned, out of those on offer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Score {
    pub earned: Points,
    pub max: Points,
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.earned, self.max)
    }
}
