//! One game.

use super::inquiry::Inquiry;
use crate::parameter::{Domain, Parameter};
use crate::{Real, Result};

pub(super) const K: Parameter = Parameter::new("k", Domain::Ceiling);
pub(super) const MAX_PTS: Parameter = Parameter::whole_from("max_pts", 1);
pub(super) const START: Parameter = Parameter::whole_from("start", i64::MIN);

/// The distribution of the final total X of one game.
///
/// ```
/// use twentyone_core::new21::New21;
///
/// let game = New21::new(17, 10)?;
/// assert_eq!(game.cdf(21), 0.7327777870686081);
/// assert_eq!(game.ppf(0.5)?, 19);
/// # Ok::<(), twentyone_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct New21 {
    /// The least possible final total.
    pub(super) lowest: i64,
    /// How many final totals are possible: `max_pts`, or 1 if nothing is drawn.
    pub(super) width: u64,
    /// From the start to `lowest`.
    pub(super) distance: u64,
}

impl New21 {
    /// The game that starts at 0.
    ///
    /// # Errors
    /// If `max_pts` is below 1.
    #[inline]
    pub fn new(k: i64, max_pts: i64) -> Result<Self> {
        Self::with_start(k, max_pts, 0)
    }

    /// The game that starts at `start`. Nothing is drawn if that is `k` or more.
    ///
    /// # Errors
    /// If `max_pts` is below 1.
    #[inline]
    pub fn with_start(k: i64, max_pts: i64, start: i64) -> Result<Self> {
        Ok(Self::from_lanes(k, MAX_PTS.whole(max_pts)?, start))
    }

    /// The game of any numbers, read as [`Games`](super::Games) reads them. `None` if one is NaN.
    ///
    /// # Errors
    /// If one of the others has a wrong value.
    pub fn from_reals(k: Real, max_pts: Real, start: Real) -> Result<Option<Self>> {
        let mut is_known = true;
        for (parameter, real) in [(K, k), (MAX_PTS, max_pts), (START, start)] {
            if real.is_nan() {
                is_known = false;
            } else {
                parameter.check(real)?;
            }
        }
        Ok(is_known.then(|| Self::from_checked(k, max_pts, start)))
    }

    #[inline(always)]
    pub(super) fn from_lanes(k: i64, max_pts: i64, start: i64) -> Self {
        let lowest = k.max(start);
        Self {
            lowest,
            width: if k > start { max_pts as u64 } else { 1 },
            distance: lowest.wrapping_sub(start) as u64,
        }
    }

    pub(super) fn from_checked(k: Real, max_pts: Real, start: Real) -> Self {
        let k = k.ceil().max(i64::MIN.into());
        Self::from_lanes(k as i64, max_pts.floor() as i64, start.floor() as i64)
    }

    #[inline(always)]
    pub(super) fn inquiry(self, span: u64) -> Inquiry<u64> {
        Inquiry { distance: self.distance, width: self.width, span }
    }

    /// The possible final totals.
    pub fn support(self) -> std::ops::RangeInclusive<i128> {
        self.total(0)..=self.total(self.width - 1)
    }

    pub(super) fn total(self, overshoot: u64) -> i128 {
        i128::from(self.lowest) + i128::from(overshoot)
    }
}
