//! Answering games: one by one, or sorted by regime so that each runs in vector lanes.

use std::marker::PhantomData;
use std::ops::Range;

use pulp::{Simd, WithSimd};

use super::coefficients::LEAST_NARROW;
use super::count::{Count, SMALL};
use super::formula::Formula;
use super::inquiry::Inquiry;
use super::locate::{Coordinates, REGIMES, Regime};
use super::locate::{deviation_matters, from_coordinates, locate, regime_of};
use super::table::{self, Deviations, Split};
use super::tile::{Counts, TILE, Tile, loaded};
use crate::simd::{self, Lanes, Pair, Scalar, Single, Vector};

/// One answer, with the same bits as [`Evaluator`] gives.
#[inline(always)]
pub(super) fn evaluate_one<F: Formula>(inquiry: Inquiry<u64>) -> f64 {
    // The commonest games are told apart in integers, which is sooner.
    if inquiry.width < LEAST_NARROW
        && (2..=table::BLOCKS * inquiry.width).contains(&inquiry.distance)
        && F::doubt(inquiry.map(|count| Scalar::from(count as i64 as f64))).1 > 0.0
    {
        return from_table::<F>(inquiry);
    }
    without_table::<F>(inquiry.distance, inquiry.width, inquiry.span)
}

/// The counts come in registers. Through memory, each call would wait for the one before to end.
#[inline(never)]
fn without_table<F: Formula>(distance: u64, width: u64, span: u64) -> f64 {
    let inquiry = Inquiry { distance, width, span };
    let floats = inquiry.map(|count| Scalar::from(count as f64));
    if deviation_matters::<F, _>(floats).1 > 0.0 {
        return run(One::<F>(inquiry, PhantomData));
    }
    let (part, whole) = F::plain(floats);
    (part / whole).1
}

/// A game that needs the block polynomials.
struct One<F>(Inquiry<u64>, PhantomData<F>);

impl<F: Formula> One<F> {
    #[inline(always)]
    fn located<L: Lanes, C: Count<L>>(self, cpu: L::Cpu) -> (Coordinates<L>, L) {
        let counts = self.0.map(|count| C::load(cpu, &[count]));
        locate::<F, L, C>(counts, L::splat(cpu, 1.0) / counts.width.float())
    }
}

impl<F: Formula> WithSimd for One<F> {
    type Output = f64;

    #[inline(always)]
    fn with_simd<S: Simd>(self, cpu: S) -> f64 {
        let (coordinates, regime) = if self.0.distance | self.0.width < SMALL {
            self.located::<Single<S>, Single<S>>(cpu)
        } else {
            self.located::<Single<S>, Split<_>>(cpu)
        };
        from_coordinates::<F, _>(cpu, regime_of(regime.1), coordinates).1
    }
}

#[inline(always)]
fn from_table<F: Formula>(inquiry: Inquiry<u64>) -> f64 {
    F::from_table(Deviations::narrow(inquiry.width), inquiry.map(u64::cast_signed))
}

/// Games of one block that are answered together.
const QUEUE: usize = simd::WIDEST;

/// So few games are answered sooner one by one than by setting up the queues.
const FEW: usize = 16;

/// Games of one block that wait for their lanes to fill.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Queue {
    coordinates: Coordinates<[f64; QUEUE]>,
    cells: [u16; QUEUE],
}

impl Queue {
    const EMPTY: Self = Self { coordinates: [[0.0; QUEUE]; 4], cells: [0; QUEUE] };

    #[inline(always)]
    fn flush<F: Formula, L: Lanes>(
        &self,
        cpu: L::Cpu,
        regime: Regime,
        len: usize,
        out: &mut [f64],
    ) {
        let mut answers = simd::Aligned([0.0; QUEUE]);
        for at in (0..len.min(QUEUE)).step_by(L::LEN) {
            let coordinates = loaded(cpu, &self.coordinates, at);
            from_coordinates::<F, L>(cpu, regime, coordinates).store(&mut answers.0[at..]);
        }
        for (&cell, &answer) in self.cells.iter().zip(&answers.0).take(len) {
            out[usize::from(cell)] = answer;
        }
    }
}

/// Answers a chunk of games: sorts them by regime, and runs each regime in vector lanes.
#[derive(Default)]
pub(super) struct Evaluator {
    /// One for each regime of a block.
    queues: Vec<Queue>,
}

impl Evaluator {
    /// Answers the cells of `out`, which are at most a chunk. `inquiries` gives those of a range of
    /// them; mark it `#[inline(always)]`.
    #[inline(always)]
    pub(super) fn evaluate<F: Formula, I: Iterator<Item = Inquiry<u64>>>(
        &mut self,
        out: &mut [f64],
        inquiries: impl Fn(Range<usize>) -> I,
    ) {
        if out.len() <= FEW {
            for (inquiry, cell) in inquiries(0..out.len()).zip(out) {
                *cell = evaluate_one::<F>(inquiry);
            }
            return;
        }
        let fill = |cells, counts: &mut Counts| {
            simd::vectorized(
                #[inline(always)]
                || counts.fill(inquiries(cells)),
            );
        };
        run(Many::<F> { queues: &mut self.queues, fill: &fill, out, of: PhantomData });
    }
}

/// Out of line, or each codegen unit that asks would compile these long kernels again.
#[inline(never)]
fn run<K: WithSimd>(kernel: K) -> K::Output {
    simd::dispatch(kernel)
}

struct Many<'a, F> {
    queues: &'a mut Vec<Queue>,
    /// Not generic, so that the long kernels are compiled once for all callers.
    fill: &'a dyn Fn(Range<usize>, &mut Counts),
    out: &'a mut [f64],
    of: PhantomData<F>,
}

impl<F: Formula> WithSimd for Many<'_, F> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, cpu: S) {
        let (out, mut tile, mut spare) = (self.out, Tile::EMPTY, [0.0; TILE]);
        self.queues.resize(REGIMES, Queue::EMPTY);
        let queues = &mut self.queues[..REGIMES];
        let mut arrivals = [0_usize; REGIMES];
        for first in (0..out.len()).step_by(TILE) {
            let len = TILE.min(out.len() - first);
            (self.fill)(first..first + len, &mut tile.counts);
            simd::prefetch(out.as_ptr().wrapping_add(first + 4 * TILE), TILE);
            let answers = out[first..].first_chunk_mut().unwrap_or(&mut spare);
            let mut open = tile.begin::<F, Pair<Vector<S>>>(cpu, answers);
            if len < TILE {
                out[first..].copy_from_slice(&spare[..len]);
                open.for_tables &= (1 << len) - 1;
                open.for_blocks &= (1 << len) - 1;
            }
            for at in simd::set_bits(open.for_tables) {
                out[first + at] = from_table::<F>(tile.counts.at(at));
            }
            for at in simd::set_bits(open.for_blocks) {
                let regime = regime_of(tile.regimes[at]);
                let (queue, slot) = (&mut queues[regime], arrivals[regime] % QUEUE);
                arrivals[regime] += 1;
                for (to, from) in queue.coordinates.iter_mut().zip(&tile.coordinates) {
                    to[slot] = from[at];
                }
                queue.cells[slot] = (first + at) as u16;
                if slot + 1 == QUEUE {
                    queue.flush::<F, Pair<Vector<S>>>(cpu, regime, QUEUE, out);
                }
            }
        }
        for ((regime, queue), arrived) in (0..).zip(queues).zip(arrivals) {
            match arrived % QUEUE {
                len if len <= S::F64_LANES => queue.flush::<F, Vector<S>>(cpu, regime, len, out),
                len => queue.flush::<F, Pair<Vector<S>>>(cpu, regime, len, out),
            }
        }
    }
}
