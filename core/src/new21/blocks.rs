//! The deviation as one polynomial for each block, for wide games.
//!
//! With t = bW + r, Δ(t) / W² is a polynomial in the position r/W − 1/2, whose coefficients are
//! polynomials in 1/W. Horner's rule gives divided differences without subtracting, so a tail of
//! one total is as accurate as a tail of 10^18.

use super::coefficients::BLOCKS;
use crate::simd::Lanes;

/// The first block in which the deviation is below rounding error.
pub(super) const SETTLED: u64 = BLOCKS.len() as u64 - 1;

/// From this width on, the highest powers of 1/W are below rounding error, and are skipped.
pub(super) const WIDE: u64 = 1024;

/// How many coefficients of each row that is, for narrower and for wide games.
static SKIPPED: [[[u8; 24]; BLOCKS.len()]; 2] = {
    let mut skipped = [[[0; 24]; BLOCKS.len()]; 2];
    let mut block = 0;
    while block < BLOCKS.len() {
        let mut row = 0;
        while row < BLOCKS[block].len() {
            skipped[1][block][row] =
                negligible_terms(BLOCKS[block][row], BLOCKS[block].len() - 1 - row);
            row += 1;
        }
        block += 1;
    }
    skipped
};

const fn negligible_terms(row: &[f64], power: usize) -> u8 {
    // The second derivative of position^power, where it is largest.
    let weight =
        if power < 2 { 1.0 } else { (4 * power * (power - 1)) as f64 / (1_u64 << power) as f64 };
    let mut terms = 0;
    while terms + 1 < row.len() {
        let width_power = (WIDE as u128).pow((row.len() - 1 - terms) as u32) as f64;
        if row[terms].abs() * weight / width_power > 5e-17 {
            break;
        }
        terms += 1;
    }
    terms as u8
}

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
    #[inline(always)]
    fn rows(self) -> impl Iterator<Item = &'static [f64]> {
        let skipped = &SKIPPED[usize::from(self.0.is_wide)][self.1];
        BLOCKS[self.1].iter().zip(skipped).map(|(row, &skipped)| &row[skipped.into()..])
    }

    #[inline(always)]
    fn coefficient(self, row: &[f64]) -> L {
        let mut sum = self.0.splat(row[0]);
        for &term in &row[1..] {
            sum = sum.mul_add(self.0.step, self.0.splat(term));
        }
        sum
    }

    /// The value at `from`, and the slope of the chord from there to `to`, for each (from, to).
    #[inline(always)]
    pub(super) fn chords<const N: usize>(self, ends: [(L, L); N]) -> [(L, L); N] {
        let zero = self.0.splat(0.0);
        let mut chords = [(zero, zero); N];
        for row in self.rows() {
            let coefficient = self.coefficient(row);
            for ((value, slope), (from, to)) in chords.iter_mut().zip(ends) {
                *slope = slope.mul_add(to, *value);
                *value = value.mul_add(from, coefficient);
            }
        }
        chords
    }

    /// The stretch of `length` that ends at `last`.
    #[inline(always)]
    pub(super) fn stretch(self, last: L, length: L) -> Stretch<L> {
        let step = self.0.step;
        let first = last - length;
        let (after_first, after_last) = (first + step, last + step);
        let [mut value, mut slope, mut late, mut early] = [self.0.splat(0.0); 4];
        for row in self.rows() {
            late = late.mul_add(after_last, slope);
            early = early.mul_add(after_first, slope);
            slope = slope.mul_add(last, value);
            value = value.mul_add(first, self.coefficient(row));
        }
        Stretch { curvature: late, rise: (length + step) * late + (length - step) * early }
    }
}
