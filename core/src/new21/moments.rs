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
use super::formula::Formula;
use super::inquiry::{Count, Inquiry};
use super::table::Deviations;
use crate::simd::{Lanes, Scalar};

/// The terms of the formulas, all in one unit of length, of which a total is `one`.
#[derive(Clone, Copy)]
pub(super) struct Lengths<L: Lanes> {
    cpu: L::Cpu,
    one: L,
    width: L,
    distance: L,
    value: L,
    slope: L,
}

impl<L: Lanes> Lengths<L> {
    #[inline(always)]
    fn splat(self, value: f64) -> L {
        L::splat(self.cpu, value)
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
    fn of_single_draw(w: f64) -> (f64, f64);
}

#[inline(always)]
fn in_totals<M: Summary>(inquiry: Inquiry<f64>, value: f64, slope: f64) -> (f64, f64) {
    let (numerator, denominator) = M::fraction(Lengths::<Scalar> {
        cpu: pulp::Scalar,
        one: 1.0.into(),
        width: inquiry.width.into(),
        distance: inquiry.distance.into(),
        value: value.into(),
        slope: slope.into(),
    });
    (numerator.1, denominator.1)
}

impl<M: Summary> Formula for M {
    #[inline(always)]
    fn plain(inquiry: Inquiry<f64>) -> f64 {
        let (limit, single) = (in_totals::<M>(inquiry, 0.0, 0.0), M::of_single_draw(inquiry.width));
        let (numerator, denominator) = if inquiry.distance == 1.0 { single } else { limit };
        numerator / denominator
    }

    #[inline(always)]
    fn from_table(table: &Deviations, inquiry: Inquiry<i64>) -> f64 {
        let last = inquiry.distance - 1;
        let (value, slope) = (table.at(last).value(), table.slope(last).value());
        let (numerator, denominator) = in_totals::<M>(inquiry.map(|n| n as f64), value, slope);
        numerator / denominator
    }

    #[inline(always)]
    fn lengths<C: Count>(inquiry: Inquiry<C>, _: C, step: f64) -> [f64; 2] {
        [inquiry.distance.float() * step, 0.0]
    }

    #[inline(always)]
    fn from_blocks<L: Lanes>(place: Place<L>, [distance, _]: [L; 2]) -> L {
        let at = place.position;
        let (value, slope) = place.current().chord(at, at + place.step);
        let (numerator, denominator) = M::fraction(Lengths {
            cpu: place.cpu,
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
    fn of_single_draw(w: f64) -> (f64, f64) {
        (w - 1.0, 2.0)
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
    fn of_single_draw(_: f64) -> (f64, f64) {
        (1.0, 1.0)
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
    fn of_single_draw(w: f64) -> (f64, f64) {
        ((w - 1.0) * (w + 1.0), 12.0)
    }
}
