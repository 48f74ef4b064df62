//! The formulas of the moments.
//!
//! With the notation of [`tails`](super::tails), and K = p + 1, Wald's identities give
//!
//! ```text
//! E[X − k]           = (W − 1)/3 + Δ′(p)/2
//! E[draws] · (W + 1) = 2(K + E[X − k])
//! Var X              = (W − 1)(W + 2)/18 − Δ(p) − Δ′(p)/2 − Δ′(p)²/4
//! ```

use super::blocks::Place;
use super::count::Count;
use super::formula::Formula;
use super::inquiry::Inquiry;
use super::table::Deviations;
use crate::simd::{Lanes, Scalar};

/// The terms of the formulas, all in one unit of length, of which a total is `one`.
#[derive(Clone, Copy)]
pub(super) struct Lengths<L: Lanes> {
    one: L,
    width: L,
    distance: L,
    value: L,
    slope: L,
}

impl<L: Lanes> Lengths<L> {
    #[inline(always)]
    fn splat(self, value: f64) -> L {
        self.one.like(value)
    }

    /// 6 · E[X − k].
    #[inline(always)]
    fn six_overshoots(self) -> L {
        self.splat(2.0) * (self.width - self.one) + self.splat(3.0) * self.slope
    }
}

/// A moment, as a fraction so that each regime divides once.
pub(super) trait Summary {
    fn fraction<L: Lanes>(terms: Lengths<L>) -> (L, L);
    fn of_single_draw<L: Lanes>(w: L) -> (L, L);
}

#[inline(always)]
fn in_totals<M: Summary, L: Lanes>(inquiry: Inquiry<L>, value: L, slope: L) -> (L, L) {
    let Inquiry { distance, width, .. } = inquiry;
    M::fraction(Lengths { one: width.like(1.0), width, distance, value, slope })
}

impl<M: Summary> Formula for M {
    #[inline(always)]
    fn plain<L: Lanes>(inquiry: Inquiry<L>) -> (L, L) {
        let zero = inquiry.width.like(0.0);
        let (limit, single) =
            (in_totals::<M, L>(inquiry, zero, zero), M::of_single_draw(inquiry.width));
        (inquiry.if_single_draw(single.0, limit.0), inquiry.if_single_draw(single.1, limit.1))
    }

    #[inline(always)]
    fn from_table(table: &Deviations, inquiry: Inquiry<i64>) -> f64 {
        let last = inquiry.distance - 1;
        let (value, slope) = (table.at(last).value().into(), table.slope(last).value().into());
        let inquiry = inquiry.map(|count| Scalar::from(count as f64));
        let (numerator, denominator) = in_totals::<M, _>(inquiry, value, slope);
        (numerator / denominator).1
    }

    #[inline(always)]
    fn lengths<L: Lanes, C: Count<L>>(inquiry: Inquiry<C>, _: C, step: L) -> [L; 2] {
        [inquiry.distance.float() * step, step.like(0.0)]
    }

    #[inline(always)]
    fn from_blocks<L: Lanes>(place: Place<L>, [distance, _]: [L; 2]) -> L {
        let (value, slope) = place.current().value_and_slope();
        let (numerator, denominator) = M::fraction(Lengths {
            one: place.step,
            width: place.splat(1.0),
            distance,
            value,
            slope,
        });
        numerator / denominator
    }
}

/// E[X − k].
pub(super) struct MeanExcess;

impl Summary for MeanExcess {
    #[inline(always)]
    fn fraction<L: Lanes>(terms: Lengths<L>) -> (L, L) {
        (terms.six_overshoots(), terms.splat(6.0) * terms.one)
    }

    #[inline(always)]
    fn of_single_draw<L: Lanes>(w: L) -> (L, L) {
        (w - w.like(1.0), w.like(2.0))
    }
}

pub(super) struct ExpectedDraws;

impl Summary for ExpectedDraws {
    #[inline(always)]
    fn fraction<L: Lanes>(terms: Lengths<L>) -> (L, L) {
        let numerator = terms.splat(6.0) * terms.distance + terms.six_overshoots();
        (numerator, terms.splat(3.0) * (terms.width + terms.one))
    }

    #[inline(always)]
    fn of_single_draw<L: Lanes>(w: L) -> (L, L) {
        (w.like(1.0), w.like(1.0))
    }
}

pub(super) struct Variance;

impl Summary for Variance {
    #[inline(always)]
    fn fraction<L: Lanes>(terms: Lengths<L>) -> (L, L) {
        let (one, width, eighteen) = (terms.one, terms.width, terms.splat(18.0));
        let half_slope = terms.splat(0.5) * terms.slope;
        let deviation = terms.value + half_slope * (one + half_slope);
        let limit = (width - one) * (width + one + one);
        (limit - eighteen * deviation, eighteen * one * one)
    }

    #[inline(always)]
    fn of_single_draw<L: Lanes>(w: L) -> (L, L) {
        ((w - w.like(1.0)) * (w + w.like(1.0)), w.like(12.0))
    }
}
