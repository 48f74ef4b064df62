//! The work that is the same for every game, and so needs no sorting to run in vector lanes.

use super::count::{Count, SMALL};
use super::formula::Formula;
use super::inquiry::Inquiry;
use super::locate::{Coordinates, SECOND_BLOCK};
use super::locate::{deviation_matters, from_coordinates, locate, narrow};
use super::table::Split;
use crate::simd::{Lanes, WIDEST};

/// Games that are located together: one for each bit of a word.
pub(super) const TILE: usize = 64;

pub(super) type Counts = Inquiry<[u64; TILE]>;

#[repr(align(64))]
pub(super) struct Tile {
    pub(super) counts: Counts,
    /// These two have a meaning for the games that are [open](Open::for_blocks).
    pub(super) regimes: [f64; TILE],
    pub(super) coordinates: Coordinates<[f64; TILE]>,
}

/// A bit for each game of a tile that has no answer yet: no branch could guess which they are.
#[derive(Clone, Copy, Default)]
pub(super) struct Open {
    pub(super) for_tables: u64,
    pub(super) for_blocks: u64,
}

impl Tile {
    pub(super) const EMPTY: Self = Self {
        counts: Inquiry { distance: [1; TILE], width: [1; TILE], span: [0; TILE] },
        regimes: [0.0; TILE],
        coordinates: [[0.0; TILE]; 4],
    };

    /// Gives games their plain answers or their closed forms, and locates the rest.
    #[inline(always)]
    pub(super) fn begin<F: Formula, L: Lanes>(
        &mut self,
        cpu: L::Cpu,
        answers: &mut [f64; TILE],
    ) -> Open {
        let Inquiry { distance, width, .. } = &self.counts;
        let (mut open, in_first_block) =
            if distance.iter().chain(width).fold(0, |bits, count| bits | count) < SMALL {
                self.sort::<F, L, L>(cpu, answers)
            } else {
                self.sort::<F, L, Split<L>>(cpu, answers)
            };
        if F::HAS_CLOSED_FORM {
            open.for_blocks &= !in_first_block;
            let is_left = |at: &usize| {
                L::LEN < WIDEST && (in_first_block >> at).trailing_zeros() < L::LEN as u32
            };
            for at in groups::<L>().filter(is_left) {
                self.close::<F, L>(cpu, at, answers);
            }
        }
        open
    }

    /// Runs a group as if it were in the first block, and keeps the answers of the games that are.
    #[inline(always)]
    fn close<F: Formula, L: Lanes>(&self, cpu: L::Cpu, at: usize, answers: &mut [f64; TILE]) {
        let coordinates = loaded(cpu, &self.coordinates, at);
        let closed = from_coordinates::<F, L>(cpu, 0, coordinates);
        let regimes = L::load(cpu, &self.regimes[at..]);
        regimes
            .if_below(closed.like(SECOND_BLOCK), closed, coordinates[0])
            .store(&mut answers[at..]);
    }

    /// Writes the plain answers, and locates the other games. The bits are those in the first block.
    #[inline(always)]
    fn sort<F: Formula, L: Lanes, C: Count<L>>(
        &mut self,
        cpu: L::Cpu,
        answers: &mut [f64; TILE],
    ) -> (Open, u64) {
        let (zero, mut open, mut in_first_block) = (L::splat(cpu, 0.0), Open::default(), 0);
        for at in groups::<L>() {
            let counts = self.counts.columns().map(
                #[inline(always)]
                |column| C::load(cpu, &column[at..]),
            );
            let floats = counts.map(C::float);
            let (need, (part, whole)) = (deviation_matters::<F, L>(floats), F::plain(floats));
            // One division gives the plain answer, or else the step.
            let quotient = zero.if_below(need, zero.like(1.0), part)
                / zero.if_below(need, floats.width, whole);
            quotient.store(&mut answers[at..]);
            let (deviating, narrow) = (zero.bits_below(need), narrow(floats.width));
            open.for_tables |= (deviating & narrow) << at;
            if let for_blocks @ 1.. = deviating & !narrow {
                let (coordinates, regimes) = locate::<F, L, C>(counts, quotient);
                zero.if_below(need, regimes, zero.like(f64::INFINITY))
                    .store(&mut self.regimes[at..]);
                for (own, column) in coordinates.into_iter().zip(&mut self.coordinates) {
                    own.store(&mut column[at..]);
                }
                open.for_blocks |= for_blocks << at;
                in_first_block |= (for_blocks & regimes.bits_below(zero.like(SECOND_BLOCK))) << at;
                // Only AVX-512 has the registers to run this beside the sums above.
                if F::HAS_CLOSED_FORM && L::LEN == WIDEST && in_first_block >> at != 0 {
                    self.close::<F, L>(cpu, at, answers);
                }
            }
        }
        (open, in_first_block)
    }
}

/// Where each group of lanes begins in a tile.
#[inline(always)]
fn groups<L: Lanes>() -> impl Iterator<Item = usize> {
    (0..TILE / L::LEN).map(|group| group * L::LEN)
}

/// The coordinates of some games, from `at` on.
#[inline(always)]
pub(super) fn loaded<L: Lanes, const N: usize>(
    cpu: L::Cpu,
    [steps, positions, firsts, seconds]: &Coordinates<[f64; N]>,
    at: usize,
) -> Coordinates<L> {
    [
        L::load(cpu, &steps[at..]),
        L::load(cpu, &positions[at..]),
        L::load(cpu, &firsts[at..]),
        L::load(cpu, &seconds[at..]),
    ]
}
