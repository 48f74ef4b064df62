//! The formulas of cdf, sf and pmf.
//!
//! Let p be the last total before the goal, counted from the start, and Δ′(t) = Δ(t + 1) − Δ(t).
//! If d possible final totals lie above n, and e = W − d do not, then
//!
//! ```text
//! W(W + 1) · sf  = d(d + 1)     + d·Δ′(p) − Δ(p)     + Δ(p − d)
//! W(W + 1) · cdf = e(W + d + 1) + e·Δ′(p) + Δ(p − W) − Δ(p − d)
//! W(W + 1) · pmf = 2(d + 1)     + Δ′(p)   − Δ′(p − d − 1)
//! ```

use super::blocks::Place;
use super::count::Count;
use super::first_block::{Power, power, shortfall};
use super::formula::Formula;
use super::inquiry::Inquiry;
use super::table::{Deviations, Split};
use crate::distribution::Chance;
use crate::parameter::Parameter;
use crate::simd::{Lanes, Scalar};

/// A probability that depends on n.
pub(super) trait Tail: Formula {
    const N: Parameter<'static> = Chance::Cdf.parameter();

    /// With fewer possible final totals above n, the answer is certain.
    const LEAST_ABOVE: f64 = 1.0;

    /// How many possible final totals it is about, for an n that is `below` them all, or else
    /// `overshoot` past the least.
    fn span(below: bool, overshoot: u64, width: u64) -> u64;

    /// The term of the formula that depends on n and W alone, for t = p − d.
    #[inline(always)]
    fn total_term(table: &Deviations, t: i64) -> Split<f64> {
        table.at(t)
    }

    /// The right side of the formula, which has a meaning where [`inside`](Self::inside) is
    /// above 0.
    fn numerator<L: Lanes>(cpu: L::Cpu, d: L, denominator: L, terms: Terms<L>) -> Split<L>;

    /// Positive where the answer is neither 0 nor 1 as a matter of course.
    #[inline(always)]
    fn inside<L: Lanes>(_: L::Cpu, e: L, d: L) -> L {
        e.min(d)
    }

    /// The answer elsewhere.
    fn certain<L: Lanes>(cpu: L::Cpu, e: L, d: L) -> L;
}

/// Δ(p), Δ′(p) and [`Tail::total_term`].
#[derive(Clone, Copy)]
pub(super) struct Terms<L> {
    pub(super) value: Split<L>,
    pub(super) slope: Split<L>,
    pub(super) total: Split<L>,
}

#[inline(always)]
fn tabulated<T: Tail>(table: &Deviations, inquiry: Inquiry<i64>, d: i64) -> f64 {
    let (cpu, last, w) = (pulp::Scalar, inquiry.distance - 1, inquiry.width as f64);
    let lane = |split: Split<f64>| Split::<Scalar> {
        coarse: split.coarse.into(),
        fine: split.fine.into(),
    };
    let terms = Terms {
        value: lane(table.at(last)),
        slope: lane(table.slope(last)),
        total: lane(T::total_term(table, last - d)),
    };
    let denominator = (w * (w + 1.0)).into();
    let numerator = T::numerator(cpu, (d as f64).into(), denominator, terms);
    numerator.over(cpu, denominator, table.reciprocal.into()).1
}

/// `span / W` for a single draw, and else that times `limit / (W + 1)`.
#[inline(always)]
fn plain_tail<L: Lanes>(limit: L, Inquiry { distance, width, span }: Inquiry<L>) -> (L, L) {
    let (one, two) = (width.like(1.0), width.like(2.0));
    (span * distance.if_below(two, one, limit), width * distance.if_below(two, one, width + one))
}

/// Divides by W(W + 1) in units of W², and keeps rounding from passing 1.
#[inline(always)]
fn normalized<L: Lanes>(place: Place<L>, numerator: L) -> L {
    let one = place.splat(1.0);
    (numerator / (one + place.step)).min(one)
}

/// In the first block: P(a) and P(p − a).
#[inline(always)]
fn last_and_earlier<L: Lanes>(place: Place<L>, shortfall: L, a: L) -> (Power<L>, L) {
    let earlier = power(place, shortfall, place.position + place.splat(0.5) - a);
    (power(place, shortfall, a), place.splat(1.0) + earlier.gain)
}

pub(super) struct Cdf;

impl Formula for Cdf {
    const HAS_CLOSED_FORM: bool = true;

    #[inline(always)]
    fn doubt<L: Lanes>(inquiry: Inquiry<L>) -> L {
        inquiry.span.min(inquiry.width - inquiry.span)
    }

    #[inline(always)]
    fn plain<L: Lanes>(inquiry: Inquiry<L>) -> (L, L) {
        let Inquiry { width, span: e, .. } = inquiry;
        let (part, whole) = plain_tail(width + (width - e + e.like(1.0)), inquiry);
        // Rounding can pass 1 when W is above 2^26.
        (part.min(whole), whole)
    }

    #[inline(always)]
    fn from_table(table: &Deviations, inquiry: Inquiry<i64>) -> f64 {
        tabulated::<Self>(table, inquiry, inquiry.width - inquiry.span)
    }

    #[inline(always)]
    fn lengths<L: Lanes, C: Count<L>>(inquiry: Inquiry<C>, offset: C, step: L) -> [L; 2] {
        inquiry.span.cut(inquiry.width - offset, step)
    }

    #[inline(always)]
    fn from_blocks<L: Lanes>(place: Place<L>, [in_previous, in_current]: [L; 2]) -> L {
        let (ends, to) =
            ([place.position, place.position + in_previous], in_current - place.splat(0.5));
        let (own, late) = place.current().stretch_and_chord(ends, in_previous, to);
        // By the recurrence, Δ(t − W) = Δ(t) − W·Δ′(t), so one polynomial serves both blocks.
        let (e, early) = (in_previous + in_current, own.slope - own.turn);
        let limit_and_slope = place.splat(2.0) - e + place.step + own.opening;
        normalized(place, e * limit_and_slope - in_previous.mul_add(early, in_current * late))
    }

    #[inline(always)]
    fn from_first_block<L: Lanes>(place: Place<L>, [before, after_start]: [L; 2]) -> L {
        let (shortfall, e) = (shortfall(place), before + after_start);
        let visits = power(place, shortfall, place.position + place.splat(0.5));
        let early = power(place, shortfall, after_start);
        let curved = early.exponent * early.exponent * early.rest;
        let linear = after_start.mul_add(shortfall, before);
        (e.mul_add(visits.gain, linear - curved)).min(place.splat(1.0))
    }
}

impl Tail for Cdf {
    #[inline(always)]
    fn span(below: bool, overshoot: u64, width: u64) -> u64 {
        if below { 0 } else { overshoot.min(width - 1) + 1 }
    }

    #[inline(always)]
    fn numerator<L: Lanes>(cpu: L::Cpu, d: L, denominator: L, terms: Terms<L>) -> Split<L> {
        let whole = Split { coarse: denominator, fine: L::splat(cpu, -0.0) };
        let (minus_d, rest) = (L::splat(cpu, -0.0) - d, whole + terms.value - terms.total);
        Split {
            coarse: minus_d.mul_add(d + (terms.slope.coarse + L::splat(cpu, 1.0)), rest.coarse),
            fine: minus_d.mul_add(terms.slope.fine, rest.fine),
        }
    }

    #[inline(always)]
    fn certain<L: Lanes>(cpu: L::Cpu, e: L, _: L) -> L {
        let (zero, one) = (L::splat(cpu, 0.0), L::splat(cpu, 1.0));
        e.if_below(one, zero, one)
    }
}

pub(super) struct Sf;

impl Formula for Sf {
    const HAS_CLOSED_FORM: bool = true;

    #[inline(always)]
    fn doubt<L: Lanes>(inquiry: Inquiry<L>) -> L {
        Cdf::doubt(inquiry)
    }

    #[inline(always)]
    fn plain<L: Lanes>(inquiry: Inquiry<L>) -> (L, L) {
        plain_tail(inquiry.span + inquiry.span.like(1.0), inquiry)
    }

    #[inline(always)]
    fn from_table(table: &Deviations, inquiry: Inquiry<i64>) -> f64 {
        tabulated::<Self>(table, inquiry, inquiry.span)
    }

    #[inline(always)]
    fn lengths<L: Lanes, C: Count<L>>(inquiry: Inquiry<C>, offset: C, step: L) -> [L; 2] {
        inquiry.span.cut(offset, step)
    }

    #[inline(always)]
    fn from_blocks<L: Lanes>(place: Place<L>, [in_current, in_previous]: [L; 2]) -> L {
        let late = place.current().stretch(place.position, in_current);
        let early = place.previous().stretch(place.splat(0.5), in_previous);
        let (d, step) = (in_current + in_previous, place.step);
        let beyond_edge = in_current * late.turn + (in_previous + step) * early.curvature;
        let deviation =
            in_current * (in_current + step) * late.curvature + in_previous * beyond_edge;
        normalized(place, d * (d + step) + deviation)
    }

    #[inline(always)]
    fn from_first_block<L: Lanes>(place: Place<L>, [after_start, before]: [L; 2]) -> L {
        let (shortfall, one) = (shortfall(place), place.splat(1.0));
        let (last, earlier) = last_and_earlier(place, shortfall, after_start);
        let curved = last.exponent * last.exponent * (last.exponent - one).mul_add(last.rest, one);
        let linear = after_start.mul_add(shortfall, before);
        (earlier * (linear + linear.mul_add(last.gain, curved))).min(one)
    }
}

impl Tail for Sf {
    #[inline(always)]
    fn span(below: bool, overshoot: u64, width: u64) -> u64 {
        width - Cdf::span(below, overshoot, width)
    }

    #[inline(always)]
    fn numerator<L: Lanes>(cpu: L::Cpu, d: L, _: L, terms: Terms<L>) -> Split<L> {
        let rest = terms.total - terms.value;
        Split {
            coarse: d.mul_add(d + (terms.slope.coarse + L::splat(cpu, 1.0)), rest.coarse),
            fine: d.mul_add(terms.slope.fine, rest.fine),
        }
    }

    #[inline(always)]
    fn certain<L: Lanes>(cpu: L::Cpu, e: L, d: L) -> L {
        L::splat(cpu, 1.0) - Cdf::certain(cpu, e, d)
    }
}

/// Its span is d + 1, the final totals from n up, or 0 if n is not one of them.
pub(super) struct PointMass;

impl Formula for PointMass {
    const HAS_CLOSED_FORM: bool = true;

    #[inline(always)]
    fn doubt<L: Lanes>(inquiry: Inquiry<L>) -> L {
        inquiry.span.min(inquiry.width - inquiry.width.like(1.0))
    }

    #[inline(always)]
    fn plain<L: Lanes>(inquiry: Inquiry<L>) -> (L, L) {
        let Inquiry { distance, width, span } = inquiry;
        let (one, two) = (width.like(1.0), width.like(2.0));
        let span = distance.if_below(two, span.min(one), span);
        plain_tail(two, Inquiry { span, ..inquiry })
    }

    #[inline(always)]
    fn from_table(table: &Deviations, inquiry: Inquiry<i64>) -> f64 {
        tabulated::<Self>(table, inquiry, inquiry.span - 1)
    }

    #[inline(always)]
    fn lengths<L: Lanes, C: Count<L>>(inquiry: Inquiry<C>, offset: C, step: L) -> [L; 2] {
        Sf::lengths(inquiry, offset, step)
    }

    #[inline(always)]
    fn from_blocks<L: Lanes>(place: Place<L>, [in_current, in_previous]: [L; 2]) -> L {
        let late = place.current().stretch(place.position, in_current);
        let early = place.previous().stretch(place.splat(0.5), in_previous);
        let limit = place.splat(2.0) * (in_current + in_previous);
        let sum = in_previous.mul_add(early.turn, in_current.mul_add(late.turn, limit));
        normalized(place, sum * place.step)
    }

    #[inline(always)]
    fn from_first_block<L: Lanes>(place: Place<L>, [after_start, before]: [L; 2]) -> L {
        let (last, earlier) = last_and_earlier(place, shortfall(place), after_start);
        let zero = place.splat(0.0);
        last.gain.mul_add(earlier, zero.if_below(before, place.splat(1.0), zero)) * place.step
    }
}

impl Tail for PointMass {
    const N: Parameter<'static> = Chance::Pmf.parameter();
    const LEAST_ABOVE: f64 = 0.0;

    #[inline(always)]
    fn span(below: bool, overshoot: u64, width: u64) -> u64 {
        if below { 0 } else { width.saturating_sub(overshoot) }
    }

    #[inline(always)]
    fn total_term(table: &Deviations, t: i64) -> Split<f64> {
        table.slope(t - 1)
    }

    #[inline(always)]
    fn numerator<L: Lanes>(cpu: L::Cpu, d: L, _: L, terms: Terms<L>) -> Split<L> {
        let mut numerator = terms.slope - terms.total;
        numerator.coarse = numerator.coarse + d + d + L::splat(cpu, 2.0);
        numerator
    }

    #[inline(always)]
    fn inside<L: Lanes>(cpu: L::Cpu, e: L, d: L) -> L {
        let one = L::splat(cpu, 1.0);
        // The last term leaves out the game with a single final total.
        e.min(d + one).min(e + d - one)
    }

    #[inline(always)]
    fn certain<L: Lanes>(cpu: L::Cpu, e: L, d: L) -> L {
        let (zero, one) = (L::splat(cpu, 0.0), L::splat(cpu, 1.0));
        e.min(d + one).if_below(one, zero, one)
    }
}
