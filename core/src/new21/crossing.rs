//! Where sf, as a smooth function of the number d of final totals that it spans, meets a chance.
//!
//! That is a quantile before rounding. It is found in one pass, to an absolute error that
//! [`overshoot`] allows for. The few quantiles that this leaves in doubt need a search.

use super::blocks::{MOST_ROWS, Place};
use super::coefficients::LEAST_NARROW;
use super::count::Count;
use super::formula::Formula;
use super::inquiry::Inquiry;
use super::table::Deviations;
use crate::simd::{Aligned, Lanes, ROUNDER};

/// Adding this to a float below it leaves the nearest integer in its low bits, and the reverse.
const POWER: f64 = (1_u64 << 52) as f64;

/// An inquiry's span is the chance, in this unit.
const UNIT: f64 = 2.0 / POWER;

/// How many totals a crossing may be off for want of another round.
const SLACK: f64 = 1.0 / 1024.0;

/// More than the rounding error of sf here, and than the distance at which q is on a step.
const DOUBT: f64 = 2e-14;

/// Each round triples the digits, and the first guess has one.
const MOST_ROUNDS: usize = 4;

/// The span that asks for the crossing of sf with `chance`.
#[inline(always)]
pub(super) fn span_for(chance: f64) -> u64 {
    (chance / UNIT + POWER).to_bits() - POWER.to_bits()
}

/// How far past the least final total sf first falls to the chance, unless that is in doubt.
#[inline(always)]
pub(super) fn overshoot(crossing: f64, width: u64) -> Option<u64> {
    let shifted = crossing - 0.5 + ROUNDER;
    let middle = shifted - ROUNDER + 0.5;
    let w = f64::from_bits(width.min(POWER as u64 - 1) | POWER.to_bits()) - POWER;
    let clearance = 0.5 - (crossing - middle).abs() - SLACK;
    // Between two totals, sf rises by at least `middle` / W².
    let is_sure = (clearance * middle > DOUBT * w * w) & (0.0 < crossing) & (crossing < w);
    let above = shifted.to_bits().wrapping_sub(ROUNDER.to_bits());
    is_sure.then_some((width - 1).wrapping_sub(above))
}

/// Its answer is d, or NaN if that was not found.
pub(super) struct Crossing;

impl Formula for Crossing {
    #[inline(always)]
    fn plain<L: Lanes>(inquiry: Inquiry<L>) -> (L, L) {
        let Inquiry { width, span, .. } = inquiry;
        let (uniform, one) = (span * span.like(UNIT) * width, width.like(1.0));
        let limit = (uniform * (width + one) + one.like(0.25)).sqrt() - one.like(0.5);
        (inquiry.if_single_draw(uniform, limit), one)
    }

    #[inline(always)]
    fn from_table(table: &Deviations, Inquiry { distance, width, span }: Inquiry<i64>) -> f64 {
        let (last, w) = (distance - 1, width as f64);
        let (value, slope) = (table.at(last).value(), table.slope(last).value());
        let aim = span as f64 * UNIT * w * (w + 1.0) + value;
        let tail = |d: i64| d as f64 * (d as f64 + 1.0 + slope) + table.at(last - d).value();
        const { assert!(LEAST_NARROW <= 64) };
        // Three guesses at a time, since each round has to wait for the last.
        let mut d = 0;
        for leap in [16, 4, 1] {
            let is_short = |leaps: i64| i64::from(tail((d + leaps * leap).min(width - 1)) <= aim);
            d = (d + leap * (is_short(1) + is_short(2) + is_short(3))).min(width - 1);
        }
        d as f64 + (aim - tail(d)) / (tail(d + 1) - tail(d))
    }

    #[inline(always)]
    fn lengths<L: Lanes, C: Count<L>>(inquiry: Inquiry<C>, _: C, step: L) -> [L; 2] {
        [inquiry.span.float() * step.like(UNIT), inquiry.width.float()]
    }

    /// In blocks, (1 + step) · sf = d · (d + step + Δ′(p)) − Δ(p) + Δ(p − d).
    #[inline(always)]
    fn from_blocks<L: Lanes>(place: Place<L>, [chance, width]: [L; 2]) -> L {
        let (at, step) = (place.position, place.step);
        let (zero, half, one) = (place.splat(0.0), place.splat(0.5), place.splat(1.0));
        let (current, previous) = (place.current(), place.previous());
        let mut rows = Aligned([zero; MOST_ROWS]);
        let rows = &mut rows.0[..current.rows().max(previous.rows())];
        let (mut power, [mut chord, mut slope]) = (current.rows(), [zero; 2]);
        current.each_coefficient(
            #[inline(always)]
            |coefficient| {
                power -= 1;
                rows[power] = coefficient;
                slope = slope.mul_add(at + step, chord);
                chord = chord.mul_add(at, coefficient);
            },
        );
        let (aim, room) = (chance * (one + step), at + half);
        let tilt = step + slope.mul_add(room + step, chord);

        // From here on p − d lies in the block before, and those lanes take its polynomial.
        let edge_tail = room * (room + tilt - chord);
        let level =
            aim.if_below(edge_tail, zero, previous.at_edge() - current.at_edge()) - room * chord;
        power = previous.rows();
        for row in &mut rows[power..] {
            *row = aim.if_below(edge_tail, *row, zero);
        }
        previous.each_coefficient(
            #[inline(always)]
            |coefficient| {
                power -= 1;
                rows[power] = aim.if_below(edge_tail, rows[power], coefficient);
            },
        );
        let origin = aim.if_below(edge_tail, at, at + one);

        // On either side, sf is nearly linear in d².
        let far_tail = aim.if_below(edge_tail, zero, one + step);
        let (near, far) = (room * room, aim.if_below(edge_tail, zero, one));
        let mut d = (near + (far - near) * (aim - edge_tail) / (far_tail - edge_tail)).abs().sqrt();
        let mut excess = one;
        for _ in 0..MOST_ROUNDS {
            let position = origin - d;
            let [mut own, mut slope, mut bend] = [zero; 3];
            for &row in rows.iter().rev() {
                bend = bend.mul_add(position, slope);
                slope = slope.mul_add(position, own);
                own = own.mul_add(position, row);
            }
            let lever = position + half;
            (bend, slope) = (bend.mul_add(lever, slope), slope.mul_add(lever, own));
            // Go to where the osculating parabola meets the aim.
            let short = aim - (d * (d + tilt) + own.mul_add(lever, level));
            let half_rise = d + half * (tilt - slope);
            let root = half_rise.mul_add(half_rise, (one + bend) * short).abs().sqrt();
            let change = short / (half_rise + root);
            // The third derivative is below 3, so the parabola is off by under half this cube.
            let allowed = (place.splat(SLACK) * step).mul_add(d + change, place.splat(1e-16));
            // A lane that is done stays put, so that its bits do not depend on its neighbours.
            d = zero.if_below(excess, d + change, d);
            excess = zero.if_below(excess, change * change * change.abs() - allowed, excess);
            if !zero.any_below(excess) {
                break;
            }
        }
        zero.if_below(excess, place.splat(f64::NAN), d * width)
    }
}
