//! Sweeps in which many cells share their (k, `max_pts`) and their (n, `max_pts`).
//!
//! A tail is a sum of terms that depend on one of those pairs alone. The terms are tabulated in
//! the output's own order of axes, so that whatever that order is, a row of cells is a few
//! streaming loads and some fifteen vector operations.

mod rows;

use rows::{GAME, K, N, SOURCES, Sources, Varying, W};

use super::table::{self, Deviations, Split};
use super::tails::Tail;
use crate::array::{Argument, Batch, CHUNK, Reader, dense_strides};
use crate::error::{try_filled, try_with_capacity};
use crate::{Execution, Monitor, Order, Output, Result};

/// Distances up to here are exact in a float, with room to add a width.
const MAX_DISTANCE: i128 = 1 << 51;

/// The tables may take this much memory, and a sixteenth of the output's.
const FREE_BYTES: usize = 16 << 20;

/// Shorter rows do not repay the search for their certain ends.
const LEAST_TRIMMED: usize = 64;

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
        let Some(start) = start.0.lane(Reader::new(start, shape, order).real(0)) else {
            return Ok(None);
        };
        let from_start = |total: i64| i128::from(total) - i128::from(start);
        let (Some(widths), Some(distances), Some(totals)) = (
            read(max_pts, &|w| (w as u64 <= table::MAX_WIDTH).then_some(w as f64))?,
            read(k, &|k| {
                (from_start(k) <= MAX_DISTANCE).then(|| from_start(k).max(0) as i64 as f64)
            })?,
            read(n, &|n| Some(from_start(n).clamp(-1, 2 * MAX_DISTANCE) as i64 as f64))?,
        ) else {
            return Ok(None);
        };
        let farthest = distances.iter().copied().fold(0.0, f64::max) as u64;
        let steps = widths.iter().map(|&w| Deviations::len_for(w as u64, farthest));
        let repays = forced || entries + steps.sum::<usize>() <= cells / 4;
        Ok(repays.then_some(Self { axes, totals, distances, widths, farthest }))
    }

    pub(super) fn fill<T: Tail>(self, out: &mut Output<f64>, execution: &Execution) -> Result<()> {
        // In one piece, an allocator keeps it for the next call. Fresh pages would double its cost.
        let mut memory = try_filled(0.0, 4 * self.axes.len(K | W) + 2 * self.axes.len(N | W))?;
        let along = self.axes.along_rows();
        self.tabulate::<T>(&mut memory, &execution.monitor)?.fill::<T>(along, out.cells, execution)
    }

    fn tabulate<'a, T: Tail>(
        self,
        mut memory: &'a mut [f64],
        monitor: &Monitor,
    ) -> Result<Sources<'a>> {
        let axes = &self.axes;
        let mut pair =
            |source| [(); 2].map(|()| memory.split_off_mut(..axes.len(source)).unwrap_or_default());
        let (mut values, mut slopes, mut terms) = (pair(K | W), pair(K | W), pair(N | W));
        let mut reciprocals = try_filled(0.0, axes.len(W))?;

        // An offset is the sum of one along the axes of `max_pts` and one along the rest.
        let offsets = |source: Varying| {
            let rest = |varying| varying & W == 0 && varying & source != 0;
            Ok::<_, crate::Error>((
                axes.offsets(source, |v| v & W != 0)?,
                axes.offsets(source, rest)?,
            ))
        };
        let (k, kw, n, nw) = (offsets(K)?, offsets(K | W)?, offsets(N)?, offsets(N | W)?);
        let put = |[coarse, fine]: &mut [&mut [f64]; 2], at: usize, split: Split<f64>| {
            (coarse[at], fine[at]) = (split.coarse, split.fine);
        };
        let mut table = Deviations::default();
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
            monitor.tick(
                10 * (Deviations::len_for(width as u64, self.farthest) + k.1.len() + n.1.len()),
            )?;
        }

        let strides = SOURCES.map(|source| axes.strides(source));
        let along =
            |(axis, &(len, _))| (len, strides.each_ref().map(|strides: &Vec<_>| strides[axis]));
        let row_len = axes.0.last().map_or(1, |&(len, _)| len);
        let ascends = |numbers: &[f64]| numbers.chunks(row_len).all(<[f64]>::is_sorted);
        let is_sorted = row_len >= LEAST_TRIMMED
            && match axes.along_rows() {
                N => ascends(&self.totals),
                K => ascends(&self.distances),
                W => ascends(&self.widths),
                _ => false,
            };
        Ok(Sources {
            is_sorted,
            axes: axes.0.iter().enumerate().rev().map(along).collect(),
            totals: self.totals,
            distances: self.distances,
            widths: self.widths,
            reciprocals,
            values: values.map(|part| &*part),
            slopes: slopes.map(|part| &*part),
            terms: terms.map(|part| &*part),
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
