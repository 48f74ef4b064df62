//! Flat columns that hold every combination of a few axes, as `np.meshgrid` and a cross join give.
//!
//! A column that keeps each value for `hold` cells has an axis of its own, which lasts until a slower
//! column moves. The holds are guessed from a few cells, and then checked against all of them.

use std::sync::atomic::{AtomicBool, Ordering};

use num_integer::gcd;

use super::batch::{Batch, CHUNK, Chunk};
use super::reader::Reader;
use super::view::{Argument, Array, Output};
use crate::parameter::{Domain, Parameter};
use crate::{Execution, Result, simd};

/// Fewer cells do not repay a guess.
const LEAST_CELLS: usize = 8 * CHUNK;

/// Shorter runs take longer to check and to fill than they save.
const LEAST_RUN: usize = 16;

/// The cells that are checked between two requests for later ones.
const PART: usize = 256;

/// Between two of so many places, a change of value is looked for.
const PROBES: usize = 16;

/// The arguments of a call, if they repeat themselves as they seem to.
pub(crate) struct Product<'a, const N: usize> {
    flat: Batch<'a, N>,
    /// The cells of the output, as axes with the last fastest.
    pub(crate) shape: Vec<usize>,
    /// Each argument along its own axis.
    arrays: [Array<'a>; N],
    holds: [usize; N],
}

impl<'a, const N: usize> Product<'a, N> {
    /// `None` unless each argument is a column or a number, and they seem to have several axes.
    pub(crate) fn guess(flat: Batch<'a, N>, out: &Output<f64>) -> Option<Self> {
        let cells = Some(out.cells.len()).filter(|&cells| cells >= LEAST_CELLS)?;
        let mut holds = [cells; N];
        for (hold, argument) in holds.iter_mut().zip(flat.0) {
            if argument.1.walk(out.shape, out.order).left_in_row() < cells {
                return None;
            }
            *hold = guess_hold(Reader::new(argument, out.shape, out.order), cells);
        }
        let mut ends = [&holds[..], &[cells]].concat();
        ends.sort_unstable_by(|a, b| b.cmp(a));
        ends.dedup();
        let [_, .., run, 1] = ends[..] else { return None };
        let shape: Vec<_> = ends.windows(2).map(|pair| pair[0] / pair[1]).collect();
        if run < LEAST_RUN || shape.iter().product::<usize>() != cells {
            return None;
        }
        let arrays = std::array::from_fn(|at| {
            let own = |(&len, &end): (&usize, &usize)| if end == holds[at] { len } else { 1 };
            let lengths: Vec<_> = shape.iter().zip(&ends[1..]).map(own).collect();
            flat.0[at].1.every(holds[at], (out.shape, out.order), &lengths)
        });
        Some(Self { flat, shape, arrays, holds })
    }

    /// The arguments, which broadcast to [`shape`](Self::shape).
    pub(crate) fn batch(&self) -> Batch<'_, N> {
        Batch(std::array::from_fn(|at| (self.flat.0[at].0, &self.arrays[at])))
    }

    /// Whether every cell has the numbers that [`batch`](Self::batch) gives it.
    pub(crate) fn is_true(&self, out: &mut Output<f64>, execution: &Execution) -> Result<bool> {
        let Some(axes) = self.batch().0.map(Reader::all).into_iter().collect::<Option<Vec<_>>>()
        else {
            return Ok(false);
        };
        let is_true = &AtomicBool::new(true);
        let kernel = |chunk: &Chunk<N>, cells: &mut [f64]| {
            let holds = chunk.is_regular
                && is_true.load(Ordering::Relaxed)
                && simd::vectorized(
                    #[inline(always)]
                    || {
                        let mut differences = 0;
                        for first in (0..cells.len()).step_by(PART) {
                            let lanes = chunk.part(first..cells.len().min(first + PART));
                            for ((lanes, axis), hold) in
                                lanes.into_iter().zip(&axes).zip(self.holds)
                            {
                                differences |= departures(lanes, chunk.first + first, axis, hold);
                            }
                        }
                        differences == 0
                    },
                );
            if !holds {
                is_true.store(false, Ordering::Relaxed);
            }
        };
        let quiet = Execution::new(execution.threads, execution.monitor.without_progress());
        Batch(self.flat.0.map(unchecked)).fill(out, &quiet, 1, || kernel, |_| 0.0)?;
        Ok(is_true.load(Ordering::Relaxed))
    }
}

/// A number that equals one of an axis is valid too, and unchecked it is read without a copy.
fn unchecked((parameter, array): Argument) -> Argument {
    match parameter.domain {
        Domain::Whole(..) => (Parameter::new(parameter.name, Domain::Point), array),
        _ => (parameter, array),
    }
}

/// The greatest number of cells that divides the place of every change that a few probes find.
fn guess_hold(mut column: Reader, cells: usize) -> usize {
    // Evenly spaced probes could all meet the same value.
    let probe = |index: usize| (cells as f64 * (index as f64 / PROBES as f64).powf(1.618)) as usize;
    let mut hold = cells;
    for index in 0..PROBES {
        let (mut same, mut other) = (probe(index), probe(index + 1).min(cells - 1));
        let value = column.real(same);
        if hold > 1 && column.real(other) != value {
            while other - same > 1 {
                let middle = same.midpoint(other);
                *if column.real(middle) == value { &mut same } else { &mut other } = middle;
            }
            hold = gcd(hold, other);
        }
    }
    hold
}

/// 0 if the `lanes` of the cells from `first` go round the `axis`, and `hold` each of its values.
#[inline(always)]
fn departures(mut lanes: &[i64], first: usize, axis: &[i64], hold: usize) -> i64 {
    let (mut ahead, mut held, mut bits) = (&axis[first / hold % axis.len()..], first % hold, 0);
    while !lanes.is_empty() {
        let run;
        (run, lanes) =
            lanes.split_at(lanes.len().min(if hold == 1 { ahead.len() } else { hold - held }));
        bits |= if hold == 1 {
            run.iter().zip(ahead).fold(0, |bits, (lane, own)| bits | lane ^ own)
        } else {
            run.iter().fold(0, |bits, lane| bits | lane ^ ahead[0])
        };
        (ahead, held) = (if hold == 1 || ahead.len() == 1 { axis } else { &ahead[1..] }, 0);
    }
    bits
}
