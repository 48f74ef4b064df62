//! Games whose goal is at most W away, where a total i is hit (1 + 1/W)^(i − 1) / W times.
//!
//! Their tails are sums of those powers, which takes a third of the work of a block polynomial. Let
//! P(x) = (1 + 1/W)^(xW), with all lengths in blocks. If a span has the part `a` after the start and
//! the part `b` before it, then
//!
//! ```text
//! cdf     = (a + b) · P(p) − (P(a) − 1)
//! sf      = (a + b) · P(p) − P(p − a) · (P(a) − 1)
//! W · pmf = P(p − a) · (P(a) − 1) + (1 if b > 0)
//! ```
//!
//! [`tails`](super::tails) has them with the terms that cancel left out.

use super::blocks::Place;
use super::coefficients::{EXP_REST, LOG_REST};
use crate::simd::Lanes;

/// (1 + 1/W) to the power of a length, written as exp(`exponent`).
#[derive(Clone, Copy)]
pub(super) struct Power<L> {
    pub(super) exponent: L,
    /// The power less its first two terms, over the square of the exponent.
    pub(super) rest: L,
    /// The power less 1.
    pub(super) gain: L,
}

/// The logarithm of (1 + 1/W)^W is 1 less this.
#[inline(always)]
pub(super) fn shortfall<L: Lanes>(place: Place<L>) -> L {
    place.step * horner(place, &LOG_REST, place.step)
}

/// The power for a `length` of at most one block.
#[inline(always)]
pub(super) fn power<L: Lanes>(place: Place<L>, shortfall: L, length: L) -> Power<L> {
    let exponent = length - length * shortfall;
    let rest = horner(place, &EXP_REST, exponent);
    Power { exponent, rest, gain: (exponent * exponent).mul_add(rest, exponent) }
}

/// Horner's rule, on alternate terms apart so that neither chain is long. The last term comes last,
/// and so the result is rounded as well as by the plain rule.
#[inline(always)]
fn horner<L: Lanes, const N: usize>(place: Place<L>, coefficients: &[f64; N], at: L) -> L {
    let mut sums = [place.splat(coefficients[0]), place.splat(coefficients[1])];
    for &term in &coefficients[2..N - 1] {
        sums = [sums[1], sums[0].mul_add(at * at, place.splat(term))];
    }
    sums[0].mul_add(at, sums[1]).mul_add(at, place.splat(coefficients[N - 1]))
}
