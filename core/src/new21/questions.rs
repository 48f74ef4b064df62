//! The questions about one game.

use super::evaluate::evaluate_one;
use super::moments::{ExpectedDraws, MeanExcess, Variance};
use super::tails::{Cdf, PointMass, Sf, Tail};
use super::{Chance, Moment, New21, Quantile, quantile};
use crate::distribution::Q;
use crate::{Real, Result};

impl New21 {
    /// P(X ≤ n).
    #[inline(always)]
    pub fn cdf(self, n: impl Into<i128>) -> f64 {
        self.tail::<Cdf>(n.into())
    }

    /// P(X > n), computed for itself and not as 1 − cdf.
    #[inline(always)]
    pub fn sf(self, n: impl Into<i128>) -> f64 {
        self.tail::<Sf>(n.into())
    }

    /// P(X = n).
    #[inline(always)]
    pub fn pmf(self, n: impl Into<i128>) -> f64 {
        self.tail::<PointMass>(n.into())
    }

    /// [`cdf`](Self::cdf), [`sf`](Self::sf) or [`pmf`](Self::pmf).
    #[inline(always)]
    pub fn chance(self, chance: Chance, n: i128) -> f64 {
        match chance {
            Chance::Cdf => self.cdf(n),
            Chance::Sf => self.sf(n),
            Chance::Pmf => self.pmf(n),
        }
    }

    /// [`chance`](Self::chance), where `n` may be any number. NaN gives NaN.
    pub fn chance_of_real(self, chance: Chance, n: Real) -> f64 {
        let total = chance.parameter().total(n);
        if n.is_nan() { f64::NAN } else { total.map_or(0.0, |n| self.chance(chance, n)) }
    }

    #[inline(always)]
    pub(super) fn tail<T: Tail>(self, n: i128) -> f64 {
        evaluate_one::<T>(self.inquiry(self.span::<T>(n)))
    }

    /// How many possible final totals the tail at `n` spans.
    #[inline(always)]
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
        self.lowest as f64 + evaluate_one::<MeanExcess>(self.inquiry(0))
    }

    /// The variance of X.
    pub fn var(self) -> f64 {
        evaluate_one::<Variance>(self.inquiry(0))
    }

    /// The standard deviation of X.
    pub fn std(self) -> f64 {
        self.var().sqrt()
    }

    /// The mean number of draws.
    pub fn expected_draws(self) -> f64 {
        evaluate_one::<ExpectedDraws>(self.inquiry(0))
    }

    /// [`mean`](Self::mean), [`var`](Self::var), [`std`](Self::std) or
    /// [`expected_draws`](Self::expected_draws).
    #[inline(always)]
    pub fn moment(self, moment: Moment) -> f64 {
        match moment {
            Moment::Mean => self.mean(),
            Moment::Var => self.var(),
            Moment::Std => self.std(),
            Moment::ExpectedDraws => self.expected_draws(),
        }
    }
}
