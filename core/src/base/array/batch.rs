//! Running a kernel over broadcast arguments: checks, chunks, threads and irregular numbers.

use std::ops::Range;

use super::reader::Reader;
use super::view::{Argument, Order, Output, broadcast_shape, cell_count};
use crate::error::tuple;
use crate::parallel::Grain;
use crate::{Error, ErrorKind, Execution, Monitor, Real, Result, simd};

/// The cells that a kernel gets at once: its arguments and scratch fit the second-level cache.
pub(crate) const CHUNK: usize = 2048;

/// The most answers that one exact call may give.
const MAX_EXACT_CELLS: usize = 1_000_000;

/// A type of answer.
pub(crate) trait CellValue: Send + Sized {
    /// The answer to a question with a NaN in it, if the type has one.
    const MISSING: Option<Self> = None;
}

impl CellValue for f64 {
    const MISSING: Option<Self> = Some(f64::NAN);
}
impl CellValue for i8 {}
impl CellValue for i64 {}

/// The arguments of at most [`CHUNK`] cells.
#[derive(Clone, Copy)]
pub(crate) struct Chunk<'a, const N: usize> {
    /// The position of the first cell in the output.
    pub(crate) first: usize,
    pub(crate) lanes: [&'a [i64]; N],
    /// Whether none of them is a placeholder.
    pub(crate) is_regular: bool,
    /// The memory of the next chunk, where that is one run.
    upcoming: [&'a [u8]; N],
}

impl<'a, const N: usize> Chunk<'a, N> {
    /// The lanes of some cells. Asks for as much of the next chunk, so that the wait for memory
    /// passes while these are worked on.
    #[inline(always)]
    pub(crate) fn part(&self, cells: Range<usize>) -> [&'a [i64]; N] {
        let mut lanes = self.lanes;
        for (lane, bytes) in lanes.iter_mut().zip(self.upcoming) {
            let size = bytes.len() / CHUNK;
            simd::prefetch(bytes.as_ptr().wrapping_add(cells.start * size), cells.len() * size);
            *lane = &lane[cells.clone()];
        }
        lanes
    }
}

type Kernel<'k, T, const N: usize> = dyn FnMut(&Chunk<N>, &mut [T]) + 'k;

/// The arguments of one call.
#[derive(Clone, Copy)]
pub(crate) struct Batch<'a, const N: usize>(pub(crate) [Argument<'a>; N]);

impl<'a, const N: usize> Batch<'a, N> {
    /// Refuses what can be refused before any work: wrong shapes, and wrong values in arguments
    /// that are small beside the output. The rest are checked as they are read.
    pub(crate) fn admit<T: CellValue>(self, out: &Output<T>, monitor: &Monitor) -> Result<()> {
        self.fits("out", out.shape)?;
        for argument in self.0 {
            let distinct = argument.1.distinct_shape();
            let is_small = cell_count(&distinct) != Some(out.cells.len());
            if is_small || out.keep_on_refusal {
                check(argument, T::MISSING.is_some(), monitor)?;
            }
        }
        Ok(())
    }

    /// Refuses a `shape` that the arguments do not broadcast to.
    pub(crate) fn fits(self, name: &str, shape: &[usize]) -> Result<()> {
        if self.0.iter().all(|(_, array)| array.broadcasts_to(shape)) {
            return Ok(());
        }
        let common = broadcast_shape(&self.0.map(|(p, array)| (p.name, array.shape())))?;
        let wanted = format!("of a shape that the arguments' {} broadcasts to", tuple(&common));
        Err(Error::invalid(name, wanted, tuple(shape)))
    }

    /// Refuses the first wrong value.
    pub(crate) fn check(self, allow_missing: bool, monitor: &Monitor) -> Result<()> {
        (self.0.into_iter()).try_for_each(|argument| check(argument, allow_missing, monitor))
    }

    /// Each thread makes a kernel, and gives it each chunk with its cells, at about `cost`
    /// nanoseconds a cell. Cells with a valid number that fits no lane are then answered one by
    /// one, by `irregular`.
    pub(crate) fn fill<T: CellValue, K: FnMut(&Chunk<N>, &mut [T])>(
        self,
        out: &mut Output<T>,
        execution: &Execution,
        cost: usize,
        new_kernel: impl Fn() -> K + Sync,
        irregular: impl Fn([Real; N]) -> T + Sync,
    ) -> Result<()> {
        self.fill_by(out, execution, cost, &|| Box::new(new_kernel()), &irregular)
    }

    /// Compiled once for all kernels.
    #[inline(never)]
    fn fill_by<'k, T: CellValue>(
        self,
        out: &mut Output<T>,
        execution: &Execution,
        cost: usize,
        new_kernel: &(dyn Fn() -> Box<Kernel<'k, T, N>> + Sync),
        irregular: &(dyn Fn([Real; N]) -> T + Sync),
    ) -> Result<()> {
        let (shape, order) = (out.shape, out.order);
        let new_worker = || {
            let mut readers = self.0.map(|argument| Reader::new(argument, shape, order));
            let mut kernel = new_kernel();
            let mut positions = Vec::new();
            move |first: usize, cells: &mut [T]| {
                for (first, cells) in (first..).step_by(CHUNK).zip(cells.chunks_mut(CHUNK)) {
                    let upcoming = readers.each_mut().map(|own| own.memory(first + CHUNK, CHUNK));
                    let read = |reader| Reader::read(reader, first, cells.len(), &mut positions);
                    let lanes = readers.each_mut().map(read);
                    kernel(
                        &Chunk { first, lanes, is_regular: positions.is_empty(), upcoming },
                        cells,
                    );
                    for at in positions.drain(..) {
                        let reals = readers.each_mut().map(|reader| reader.real(first + at));
                        cells[at] = self.answer(reals, |reals| Ok(irregular(reals)))?;
                    }
                }
                Ok(())
            }
        };
        let grain = Grain { cells: CHUNK, cost };
        execution.fill(out.cells, grain, new_worker).or_else(|error| {
            // Threads meet wrong values in any order, and do not know their index.
            if error.kind() != ErrorKind::Interrupted {
                self.check(T::MISSING.is_some(), &execution.monitor)?;
            }
            Err(error)
        })
    }

    /// [`fill`](Self::fill) from a function of one cell, where every valid number has a lane.
    pub(crate) fn fill_each<T: CellValue>(
        self,
        out: &mut Output<T>,
        execution: &Execution,
        of: impl Fn([i64; N]) -> T + Sync,
    ) -> Result<()> {
        let kernel = |chunk: &Chunk<N>, cells: &mut [T]| {
            for (at, cell) in cells.iter_mut().enumerate() {
                *cell = of(chunk.lanes.map(|lane| lane[at]));
            }
        };
        self.fill(out, execution, 10, || kernel, |reals| of(reals.map(|real| real.floor() as i64)))
    }

    /// Admits the call and answers its cells on this thread, where each may take long, or fail.
    pub(crate) fn fill_in_turn<T: CellValue>(
        self,
        out: &mut Output<T>,
        monitor: &'a Monitor,
        of: &dyn Fn([Real; N]) -> Result<T>,
    ) -> Result<()> {
        self.fits("out", out.shape)?;
        self.check(T::MISSING.is_some(), monitor)?;
        for (cell, reals) in out.cells.iter_mut().zip(self.cells(out.shape, out.order, monitor)) {
            *cell = self.answer(reals?, of)?;
        }
        Ok(())
    }

    /// Admits a call for fractions, and gives the numbers of each cell in row-major order.
    pub(crate) fn exact_cells(
        self,
        shape: &[usize],
        monitor: &'a Monitor,
    ) -> Result<impl Iterator<Item = Result<[Real; N]>>> {
        self.fits("out", shape)?;
        check_exact_cells(shape)?;
        self.check(false, monitor)?;
        // Again as they are used, since the caller's memory may have changed meanwhile.
        Ok(self.cells(shape, Order::RowMajor, monitor).map(move |reals| {
            let reals = reals?;
            self.0
                .iter()
                .zip(reals)
                .try_for_each(|((parameter, _), real)| parameter.check(real))?;
            Ok(reals)
        }))
    }

    fn cells(
        self,
        shape: &[usize],
        order: Order,
        monitor: &'a Monitor,
    ) -> impl Iterator<Item = Result<[Real; N]>> {
        let mut readers = self.0.map(|argument| Reader::new(argument, shape, order));
        (0..cell_count(shape).unwrap_or(0)).map(move |cell| {
            monitor.tick(200).map(|()| readers.each_mut().map(|reader| reader.real(cell)))
        })
    }

    fn answer<T: CellValue>(
        self,
        reals: [Real; N],
        of: impl Fn([Real; N]) -> Result<T>,
    ) -> Result<T> {
        let mut missing = None;
        for ((parameter, _), real) in self.0.into_iter().zip(reals) {
            match T::MISSING {
                Some(answer) if real.is_nan() => missing = Some(answer),
                _ => parameter.check(real)?,
            }
        }
        missing.map_or_else(|| of(reals), Ok)
    }
}

fn check(argument: Argument, allow_missing: bool, monitor: &Monitor) -> Result<()> {
    let (parameter, array) = argument;
    let check_one = |real: Real| {
        if real.is_nan() && allow_missing {
            return Ok(());
        }
        let why = if real.is_nan() { " (this result cannot hold a missing value)" } else { "" };
        parameter
            .check(real)
            .map_err(|error| Error::new(error.kind(), format_args!("{error}{why}")))
    };
    if array.shape().is_empty() {
        return check_one(array.real_at(array.offset));
    }
    let shape = array.distinct_shape();
    let count = cell_count(&shape).unwrap_or(usize::MAX);
    let mut reader = Reader::new(argument, &shape, Order::RowMajor);
    // A progression may be far longer than memory, and its ends speak for it.
    if array.is_progression()
        && count > 0
        && [0, count - 1].into_iter().all(|end| check_one(reader.real(end)).is_ok())
    {
        return Ok(());
    }
    let mut positions = Vec::new();
    for first in (0..count).step_by(CHUNK) {
        reader.read(first, CHUNK.min(count - first), &mut positions);
        for cell in positions.drain(..).map(|at| first + at) {
            check_one(reader.real(cell)).map_err(|error| error.at(cell, &shape))?;
        }
        monitor.tick(CHUNK)?;
    }
    Ok(())
}

/// The number of cells of `shape`, for a call that gives fractions.
///
/// # Errors
/// If they are more than a million.
pub fn check_exact_cells(shape: &[usize]) -> Result<usize> {
    cell_count(shape).filter(|&count| count <= MAX_EXACT_CELLS).ok_or_else(|| {
        Error::limit(
            "the number of exact answers",
            MAX_EXACT_CELLS,
            format_args!("shape {}", tuple(shape)),
        )
    })
}
