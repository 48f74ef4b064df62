//! The deviation as one polynomial for each block, for wide games.
//!
//! With t = bW + r, Δ(t) / W² is a polynomial in the position r/W − 1/2, whose coefficients are
//! polynomials in 1/W. Horner's rule gives divided differences without subtracting, so a tail of
//! one total is as accurate as a tail of 10^18.

use super::coefficients::{NARROW, WIDE};
use crate::simd::Lanes;

/// The first block in which the deviation is below rounding error.
pub(super) const SETTLED: u64 = NARROW.len() as u64 - 1;
const _: () = assert!(WIDE.len() == NARROW.len());

/// No polynomial has more coefficients.
pub(super) const MOST_ROWS: usize = 17;

/// Games whose last total before the goal lies in the same block. Lengths are in blocks.
#[derive(Clone, Copy)]
pub(super) struct Place<L: Lanes> {
    pub(super) cpu: L::Cpu,
    pub(super) block: usize,
    pub(super) is_wide: bool,
    /// The length of one total: 1/W.
    pub(super) step: L,
    /// Where that last total lies, from the middle of its block.
    pub(super) position: L,
}

impl<L: Lanes> Place<L> {
    #[inline(always)]
    pub(super) fn splat(self, value: f64) -> L {
        L::splat(self.cpu, value)
    }

    /// The polynomial of this block.
    #[inline(always)]
    pub(super) fn current(self) -> Polynomial<L> {
        Polynomial(self, self.block + 1)
    }

    /// The polynomial of the block before.
    #[inline(always)]
    pub(super) fn previous(self) -> Polynomial<L> {
        Polynomial(self, self.block)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Polynomial<L: Lanes>(Place<L>, usize);

/// What a stretch of totals inside one block adds to a tail.
pub(super) struct Stretch<L> {
    /// The second divided difference at its first total, its last and the one after.
    pub(super) curvature: L,
    /// How much the slope rises along it.
    pub(super) rise: L,
}

impl<L: Lanes> Polynomial<L> {
    /// The length of its rows, and all their terms.
    #[inline(always)]
    fn terms(self) -> (usize, &'static [f64]) {
        if self.0.is_wide { WIDE[self.1] } else { NARROW[self.1] }
    }

    /// How many coefficients it has.
    #[inline(always)]
    pub(super) fn rows(self) -> usize {
        self.terms().1.len() / self.terms().0
    }

    /// Gives each coefficient to `take`, from the highest power down. Mark it `#[inline(always)]`.
    #[inline(always)]
    pub(super) fn each_coefficient(self, take: impl FnMut(L)) {
        match self.terms() {
            (4, terms) => self.each_of::<4>(terms, take),
            (5, terms) => self.each_of::<5>(terms, take),
            (6, terms) => self.each_of::<6>(terms, take),
            (7, terms) => self.each_of::<7>(terms, take),
            (_, terms) => self.each_of::<8>(terms, take),
        }
    }

    /// Rows of one known length leave no branch to guess, which is worth more than shorter ones.
    #[inline(always)]
    fn each_of<const LENGTH: usize>(self, terms: &[f64], mut take: impl FnMut(L)) {
        for row in terms.as_chunks::<LENGTH>().0 {
            let mut sum = self.0.splat(row[0]);
            for &term in &row[1..] {
                sum = sum.mul_add(self.0.step, self.0.splat(term));
            }
            take(sum);
        }
    }

    /// The value at `from`, and the slope of the chord from there to `to`.
    #[inline(always)]
    pub(super) fn chord(self, from: L, to: L) -> (L, L) {
        self.chord_and_value(from, to, from).0
    }

    /// A [`chord`](Self::chord), and the value at `third`.
    #[inline(always)]
    pub(super) fn chord_and_value(self, from: L, to: L, third: L) -> ((L, L), L) {
        let [mut value, mut slope, mut third_value] = [self.0.splat(0.0); 3];
        self.each_coefficient(
            #[inline(always)]
            |coefficient| {
                slope = slope.mul_add(to, value);
                value = value.mul_add(from, coefficient);
                third_value = third_value.mul_add(third, coefficient);
            },
        );
        ((value, slope), third_value)
    }

    /// The stretch of `length` that ends at `last`.
    #[inline(always)]
    pub(super) fn stretch(self, last: L, length: L) -> Stretch<L> {
        let step = self.0.step;
        let first = last - length;
        let (after_first, after_last) = (first + step, last + step);
        let [mut value, mut slope, mut late, mut early] = [self.0.splat(0.0); 4];
        self.each_coefficient(
            #[inline(always)]
            |coefficient| {
                late = late.mul_add(after_last, slope);
                early = early.mul_add(after_first, slope);
                slope = slope.mul_add(last, value);
                value = value.mul_add(first, coefficient);
            },
        );
        Stretch { curvature: late, rise: (length + step) * late + (length - step) * early }
    }
}
