//! One game, and the questions about it.

use super::evaluate::evaluate_one;
use super::moments::{ExpectedDraws, Overshoot, Variance};
use super::tails::{Cdf, Pmf, Sf, Tail};
use super::{Chance, Moment, Quantile, quantile};
use crate::parameter::{Domain, Parameter};
use crate::{Real, Result};

pub(super) const K: Parameter = Parameter::new("k", Domain::Ceiling);
pub(super) const MAX_PTS: Parameter = Parameter::whole_from("max_pts", 1);
pub(super) const START: Parameter = Parameter::whole_from("start", i64::MIN);
pub(crate) const Q: Parameter = Parameter::new("q", Domain::Probability);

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

    /// The possible final totals.
    pub fn support(self) -> std::ops::RangeInclusive<i128> {
        self.total(0)..=self.total(self.width - 1)
    }

    pub(super) fn total(self, overshoot: u64) -> i128 {
        i128::from(self.lowest) + i128::from(overshoot)
    }

    /// P(X ≤ n).
    #[inline]
    pub fn cdf(self, n: impl Into<i128>) -> f64 {
        self.tail::<Cdf>(n.into())
    }

    /// P(X > n), computed for itself and not as 1 − cdf.
    #[inline]
    pub fn sf(self, n: impl Into<i128>) -> f64 {
        self.tail::<Sf>(n.into())
    }

    /// P(X = n).
    #[inline]
    pub fn pmf(self, n: impl Into<i128>) -> f64 {
        self.tail::<Pmf>(n.into())
    }

    /// [`cdf`](Self::cdf), [`sf`](Self::sf) or [`pmf`](Self::pmf).
    #[inline]
    pub fn chance(self, chance: Chance, n: impl Into<i128>) -> f64 {
        match chance {
            Chance::Cdf => self.cdf(n),
            Chance::Sf => self.sf(n),
            Chance::Pmf => self.pmf(n),
        }
    }

    #[inline]
    pub(super) fn tail<T: Tail>(self, n: i128) -> f64 {
        evaluate_one::<T>(self, self.span::<T>(n))
    }

    /// How many possible final totals the tail at `n` spans.
    #[inline]
    pub(super) fn span<T: Tail>(self, n: i128) -> u64 {
        let overshoot = n.saturating_sub(self.lowest.into());
        T::span(overshoot < 0, overshoot.try_into().unwrap_or(u64::MAX), self.width)
    }

    /// The least possible n with P(X ≤ n) ≥ q. A q within rounding error of a step counts as on it.
    ///
    /// # Errors
    /// If `q` is not from 0 to 1.
    pub fn ppf(self, q: f64) -> Result<i128> {
        self.quantile(Quantile::Ppf, q)
    }

    /// The least possible n with P(X > n) ≤ q. A q within rounding error of a step counts as on it.
    ///
    /// # Errors
    /// If `q` is not from 0 to 1.
    pub fn isf(self, q: f64) -> Result<i128> {
        self.quantile(Quantile::Isf, q)
    }

    /// [`ppf`](Self::ppf) or [`isf`](Self::isf).
    ///
    /// # Errors
    /// If `q` is not from 0 to 1.
    pub fn quantile(self, quantile: Quantile, q: f64) -> Result<i128> {
        Q.check(q.into())?;
        Ok(self.total(quantile::overshoot(self, quantile, q)))
    }

    /// The mean of X.
    pub fn mean(self) -> f64 {
        self.lowest as f64 + evaluate_one::<Overshoot>(self, 0)
    }

    /// The variance of X.
    pub fn var(self) -> f64 {
        evaluate_one::<Variance>(self, 0)
    }

    /// The standard deviation of X.
    pub fn std(self) -> f64 {
        self.var().sqrt()
    }

    /// The mean number of draws.
    pub fn expected_draws(self) -> f64 {
        evaluate_one::<ExpectedDraws>(self, 0)
    }

    /// [`mean`](Self::mean), [`var`](Self::var), [`std`](Self::std) or
    /// [`expected_draws`](Self::expected_draws).
    pub fn moment(self, moment: Moment) -> f64 {
        match moment {
            Moment::Mean => self.mean(),
            Moment::Var => self.var(),
            Moment::Std => self.std(),
            Moment::ExpectedDraws => self.expected_draws(),
        }
    }
}
