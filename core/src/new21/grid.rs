//! Sweeps in which many cells share their (k, `max_pts`) and their (n, `max_pts`).
//!
//! A tail is a sum of terms that depend on one of those pairs alone. The terms are tabulated in
//! the output's own order of axes, so that whatever that order is, a row of cells is a few
//! streaming loads and some twenty vector operations.

use std::marker::PhantomData;

use pulp::{Simd, WithSimd};

use super::table::{self, Split, Table};
use super::tails::{Tail, Terms};
use crate::array::{Argument, Batch, CHUNK, Reader, dense_strides};
use crate::error::{try_filled, try_with_capacity};
use crate::parallel::Grain;
use crate::simd::{self, Lanes, Single, Vector};
use crate::{Execution, Monitor, Order, Output, Result};

/// Which arguments change along an axis, as a set of these bits.
type Varying = u8;
const N: Varying = 1;
const K: Varying = 2;
const W: Varying = 4;
const GAME: Varying = K | W;

/// The five arrays that a cell reads, by what they depend on.
const SOURCES: [Varying; 5] = [N, K, W, K | W, N | W];

/// Distances up to here are exact in a float, with room to add a width.
const MAX_DISTANCE: i128 = 1 << 51;

/// The tables may take this much memory, and a sixteenth of the output's.
const FREE_BYTES: usize = 16 << 20;

/// The axes of the output, slowest first, with like neighbours joined.
struct Axes(Vec<(usize, Varying)>);

impl Axes {
    fn along_rows(&self) -> Varying {
        self.0.last().map_or(0, |&(_, varying)| varying)
    }

    fn len(&self, source: Varying) -> usize {
        let own = self.0.iter().filter(|(_, varying)| varying & source != 0);
        own.map(|(len, _)| len).product()
    }

    /// The stride of a source along each axis.
    fn strides(&self, source: Varying) -> Vec<usize> {
        let own = |&(len, varying): &(usize, Varying)| if varying & source == 0 { 1 } else { len };
        let shape: Vec<_> = self.0.iter().map(own).collect();
        let strides = shape.iter().zip(dense_strides(&shape));
        (strides.map(|(&len, stride)| if len == 1 { 0 } else { stride as usize })).collect()
    }

    /// The offsets in a source of every index along the chosen axes.
    fn offsets(&self, source: Varying, chosen: impl Fn(Varying) -> bool) -> Result<Vec<usize>> {
        let mut offsets = vec![0];
        for (&(len, varying), stride) in self.0.iter().zip(self.strides(source)) {
            if chosen(varying) {
                let mut longer = try_with_capacity(offsets.len() * len)?;
                for offset in offsets {
                    longer.extend((0..len).map(|index| offset + index * stride));
                }
                offsets = longer;
            }
        }
        Ok(offsets)
    }
}

/// The arguments of a sweep that tables can serve, as floats counted from the start.
pub(super) struct Grid {
    axes: Axes,
    totals: Vec<f64>,
    distances: Vec<f64>,
    widths: Vec<f64>,
    farthest: u64,
}

impl Grid {
    /// `None` unless tables can serve these admitted arguments, and are `forced` or repay their cost.
    pub(super) fn plan(
        batch: Batch<4>,
        shape: &[usize],
        order: Order,
        forced: bool,
    ) -> Result<Option<Self>> {
        let cells = shape.iter().fold(1, |cells: usize, &len| cells.saturating_mul(len));
        let varies = |argument: Argument, axis| argument.1.varies(axis, shape.len());
        let [n, k, max_pts, start] = batch.0;
        if cells < if forced { 1 } else { CHUNK }
            || (0..shape.len()).any(|axis| varies(start, axis))
        {
            return Ok(None);
        }

        let mut axes = Axes(Vec::new());
        for axis in (0..shape.len()).filter(|&axis| shape[axis] > 1) {
            let bit = |argument, bit| if varies(argument, axis) { bit } else { 0 };
            let varying = bit(n, N) | bit(k, K) | bit(max_pts, W);
            match axes.0.last_mut() {
                Some((len, last)) if *last == varying => *len *= shape[axis],
                _ => axes.0.push((shape[axis], varying)),
            }
        }
        if order == Order::ColumnMajor {
            axes.0.reverse();
        }
        if axes.0.is_empty() {
            axes.0.push((1, N));
        }
        // An entry takes at most eight words while it is built, and about as long as four cells.
        let entries = axes.len(K | W).saturating_add(axes.len(N | W));
        let affordable = entries <= (cells / 4).min((FREE_BYTES + cells / 2) / 64);
        if !(matches!(axes.along_rows(), N | K | W | GAME) && (forced || affordable)) {
            return Ok(None);
        }

        let read = |argument, convert: &dyn Fn(i64) -> Option<f64>| {
            let own = |axis| if varies(argument, axis) { shape[axis] } else { 1 };
            floats(argument, &(0..shape.len()).map(own).collect::<Vec<_>>(), order, convert)
        };
        let start = Reader::new(start, shape, order).real(0);
        let from_start = |total: i64| i128::from(total) - start.floor();
        let (false, Some(widths), Some(distances), Some(totals)) = (
            start.is_nan(),
            read(max_pts, &|w| (w as u64 <= table::MAX_WIDTH).then_some(w as f64))?,
            read(k, &|k| {
                (from_start(k) <= MAX_DISTANCE).then(|| from_start(k).max(0) as i64 as f64)
            })?,
            read(n, &|n| Some(from_start(n).clamp(-1, 2 * MAX_DISTANCE) as i64 as f64))?,
        ) else {
            return Ok(None);
        };
        let farthest = distances.iter().copied().fold(0.0, f64::max) as u64;
        let steps = widths.iter().map(|&w| Table::len_for(w as u64, farthest));
        let repays = forced || entries + steps.sum::<usize>() <= cells / 4;
        Ok(repays.then_some(Self { axes, totals, distances, widths, farthest }))
    }

    pub(super) fn fill<T: Tail>(self, out: &mut Output<f64>, execution: &Execution) -> Result<()> {
        let along = self.axes.along_rows();
        let sources = self.tabulate::<T>(&execution.monitor)?;
        let grain = Grain { cells: CHUNK, cost: 2 };
        execution.fill(out.cells, grain, || {
            |first, cells: &mut [f64]| {
                match along {
                    N => simd::dispatch(Rows::<T, N>(&sources, first, cells, PhantomData)),
                    K => simd::dispatch(Rows::<T, K>(&sources, first, cells, PhantomData)),
                    W => simd::dispatch(Rows::<T, W>(&sources, first, cells, PhantomData)),
                    _ => simd::dispatch(Rows::<T, GAME>(&sources, first, cells, PhantomData)),
                }
                Ok(())
            }
        })
    }

    fn tabulate<T: Tail>(self, monitor: &Monitor) -> Result<Sources> {
        let axes = &self.axes;
        let column = |source| try_filled(0.0, axes.len(source));
        let pair = |source| Ok::<_, crate::Error>([column(source)?, column(source)?]);
        let (mut values, mut slopes, mut terms) = (pair(K | W)?, pair(K | W)?, pair(N | W)?);
        let mut reciprocals = column(W)?;

        // An offset is the sum of one along the axes of `max_pts` and one along the rest.
        let offsets = |source: Varying| {
            let rest = |varying| varying & W == 0 && varying & source != 0;
            Ok::<_, crate::Error>((
                axes.offsets(source, |v| v & W != 0)?,
                axes.offsets(source, rest)?,
            ))
        };
        let (k, kw, n, nw) = (offsets(K)?, offsets(K | W)?, offsets(N)?, offsets(N | W)?);
        let put = |[coarse, fine]: &mut [Vec<f64>; 2], at: usize, split: Split<f64>| {
            (coarse[at], fine[at]) = (split.coarse, split.fine);
        };
        let mut table = Table::default();
        for (index, &width) in self.widths.iter().enumerate() {
            table.build(width as u64, self.farthest);
            reciprocals[index] = table.reciprocal;
            for (from, to) in k.1.iter().zip(&kw.1) {
                let last = self.distances[k.0[index] + from] as i64 - 1;
                put(&mut values, kw.0[index] + to, table.at(last));
                put(&mut slopes, kw.0[index] + to, table.slope(last));
            }
            for (from, to) in n.1.iter().zip(&nw.1) {
                let t = (self.totals[n.0[index] + from] - width) as i64;
                put(&mut terms, nw.0[index] + to, T::total_term(&table, t));
            }
            monitor
                .tick(10 * (Table::len_for(width as u64, self.farthest) + k.1.len() + n.1.len()))?;
        }

        let strides = SOURCES.map(|source| axes.strides(source));
        let along =
            |(axis, &(len, _))| (len, strides.each_ref().map(|strides: &Vec<_>| strides[axis]));
        Ok(Sources {
            axes: axes.0.iter().enumerate().rev().map(along).collect(),
            totals: self.totals,
            distances: self.distances,
            widths: self.widths,
            reciprocals,
            values,
            slopes,
            terms,
        })
    }
}

/// An argument's own numbers; `None` if one has no lane, or `convert` has no float for it.
fn floats(
    argument: Argument,
    shape: &[usize],
    order: Order,
    convert: &dyn Fn(i64) -> Option<f64>,
) -> Result<Option<Vec<f64>>> {
    let count = shape.iter().product();
    let mut floats = try_with_capacity(count)?;
    let (mut reader, mut irregular) = (Reader::new(argument, shape, order), Vec::new());
    for first in (0..count).step_by(CHUNK) {
        let lanes = reader.read(first, CHUNK.min(count - first), &mut irregular);
        floats.extend(lanes.iter().map_while(|&lane| convert(lane)));
        if floats.len() < first + lanes.len() || !irregular.is_empty() {
            return Ok(None);
        }
    }
    Ok(Some(floats))
}

/// Everything that the cells read. The pairs are the two parts of a [`Split`].
struct Sources {
    /// Fastest first: the length, and the stride of each of [`SOURCES`].
    axes: Vec<(usize, [usize; 5])>,
    totals: Vec<f64>,
    distances: Vec<f64>,
    widths: Vec<f64>,
    reciprocals: Vec<f64>,
    values: [Vec<f64>; 2],
    slopes: [Vec<f64>; 2],
    terms: [Vec<f64>; 2],
}

/// One row's view of a column: a run of it, or else its first number in every cell. As an enum,
/// this would be kept in memory and not in registers.
#[derive(Clone, Copy)]
struct Stream<'a, L> {
    run: Option<&'a [f64]>,
    first: L,
}

impl<L: Lanes> Stream<'_, L> {
    #[inline(always)]
    fn at(self, cpu: L::Cpu, at: usize) -> L {
        match self.run {
            Some(run) => L::load(cpu, &run[at..]),
            None => self.first,
        }
    }
}

impl<L: Lanes> Split<Stream<'_, L>> {
    #[inline(always)]
    fn at(self, cpu: L::Cpu, at: usize) -> Split<L> {
        Split { coarse: self.coarse.at(cpu, at), fine: self.fine.at(cpu, at) }
    }
}

/// A row: where it begins in each of [`SOURCES`], and its length. `ALONG` is what changes along
/// it, so that the compiler can lift everything else out of the loop.
#[derive(Clone, Copy)]
struct Row<const ALONG: Varying>([usize; 5], usize);

impl<const ALONG: Varying> Row<ALONG> {
    #[inline(always)]
    fn stream<L: Lanes>(self, cpu: L::Cpu, source: usize, column: &[f64]) -> Stream<'_, L> {
        let rest = &column[self.0[source]..];
        let run = if SOURCES[source] & ALONG == 0 { None } else { Some(&rest[..self.1]) };
        Stream { run, first: L::splat(cpu, rest[0]) }
    }

    #[inline(always)]
    fn split<L: Lanes>(
        self,
        cpu: L::Cpu,
        source: usize,
        [coarse, fine]: &[Vec<f64>; 2],
    ) -> Split<Stream<'_, L>> {
        Split { coarse: self.stream(cpu, source, coarse), fine: self.stream(cpu, source, fine) }
    }

    /// Fills at least `L::LEN` cells. The last lanes overlap the ones before.
    #[inline(always)]
    fn fill<T: Tail, L: Lanes>(self, cpu: L::Cpu, sources: &Sources, cells: &mut [f64]) {
        let totals = self.stream::<L>(cpu, 0, &sources.totals);
        let distances = self.stream::<L>(cpu, 1, &sources.distances);
        let widths = self.stream::<L>(cpu, 2, &sources.widths);
        let reciprocals = self.stream::<L>(cpu, 2, &sources.reciprocals);
        let values = self.split::<L>(cpu, 3, &sources.values);
        let slopes = self.split::<L>(cpu, 3, &sources.slopes);
        let terms = self.split::<L>(cpu, 4, &sources.terms);
        let (zero, one) = (L::splat(cpu, 0.0), L::splat(cpu, 1.0));
        let (cells, last) = (&mut cells[..self.1], self.1 - L::LEN);
        for at in (0..self.1).step_by(L::LEN).map(|at| at.min(last)) {
            let distance = distances.at(cpu, at);
            let width = zero.if_below(distance, widths.at(cpu, at), one);
            let e = totals.at(cpu, at) - (distance - one);
            let d = width - e;
            let (inside, mut chance) = (T::inside(cpu, e, d), T::certain(cpu, e, d));
            if zero.any_below(inside) {
                let (value, slope) = (values.at(cpu, at), slopes.at(cpu, at));
                let terms = Terms { value, slope, total: terms.at(cpu, at) };
                let denominator = width * (width + one);
                let numerator = T::numerator(cpu, d, denominator, terms);
                let quotient = numerator.over(cpu, denominator, reciprocals.at(cpu, at));
                chance = zero.if_below(inside, quotient, chance);
            }
            chance.store(&mut cells[at..]);
        }
    }
}

/// The cells of the output from a given one on.
struct Rows<'a, T, const ALONG: Varying>(&'a Sources, usize, &'a mut [f64], PhantomData<T>);

impl<T: Tail, const ALONG: Varying> WithSimd for Rows<'_, T, ALONG> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, cpu: S) {
        let Self(sources, mut first, mut cells, _) = self;
        let (row_len, row_strides) = sources.axes[0];
        let advance = |offsets: &mut [usize; 5], strides: [usize; 5], by: isize| {
            for (offset, stride) in offsets.iter_mut().zip(strides) {
                *offset = offset.wrapping_add_signed(stride as isize * by);
            }
        };
        let (mut index, mut offsets) = (Vec::with_capacity(sources.axes.len()), [0; 5]);
        for &(len, strides) in &sources.axes {
            index.push(first % len);
            advance(&mut offsets, strides, (first % len) as isize);
            first /= len;
        }
        while !cells.is_empty() {
            let row = Row::<ALONG>(offsets, cells.len().min(row_len - index[0]));
            if row.1 >= S::F64_LANES {
                row.fill::<T, Vector<S>>(cpu, sources, cells);
            } else {
                row.fill::<T, Single<S>>(cpu, sources, cells);
            }
            cells = &mut cells[row.1..];
            if index[0] > 0 {
                advance(&mut offsets, row_strides, -(index[0] as isize));
                index[0] = 0;
            }
            for (index, &(len, strides)) in index.iter_mut().zip(&sources.axes).skip(1) {
                *index += 1;
                if *index < len {
                    advance(&mut offsets, strides, 1);
                    break;
                }
                *index = 0;
                advance(&mut offsets, strides, 1 - len as isize);
            }
        }
    }
}
