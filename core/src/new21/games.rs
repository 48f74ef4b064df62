//! Arrays of games, and the questions about them.

use std::sync::atomic::{AtomicBool, Ordering};

use num_rational::BigRational;
use num_traits::Zero;

use super::evaluate::Evaluator;
use super::formula::Formula;
use super::game::{K, MAX_PTS, START};
use super::grid::Grid;
use super::lookup::Lookup;
use super::moments::{ExpectedDraws, MeanExcess, Variance};
use super::quantile::{self, Inverter};
use super::sample::{Sampler, chunk_rng};
use super::tails::{Cdf, PointMass, Sf, Tail};
use super::{Chance, MAX_EXACT_TOTAL_BITS, Method, Moment, New21, Quantile, exact};
use crate::array::{Argument, Batch, Chunk, Product};
use crate::distribution::Q;
use crate::{Array, Error, Execution, Monitor, Order, Output, Real, Result, simd};

/// Many games, one for each cell that the three arrays broadcast to.
///
/// `k` may be any finite number up to 2^63 − 1, and counts as its ceiling. A NaN in any argument
/// gives NaN in an output of floats, and is refused otherwise.
///
/// ```
/// use twentyone_core::new21::{Chance, Games};
/// use twentyone_core::{Array, Execution, Order, Output};
///
/// let games = Games {
///     k: &Array::from(&[1, 17][..]),
///     max_pts: &Array::scalar(10_i64),
///     start: &Array::scalar(0_i64),
/// };
/// let mut cells = [0.0; 2];
/// let mut out = Output::new(&mut cells, &[2], Order::RowMajor)?;
/// games.chance(Chance::Cdf, &Array::from(&[6, 21][..]), &mut out, &Execution::default())?;
/// assert_eq!(cells, [0.6, 0.7327777870686081]);
/// # Ok::<(), twentyone_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[expect(clippy::exhaustive_structs, reason = "it is written as a literal")]
pub struct Games<'a> {
    /// Drawing stops once the total reaches this.
    pub k: &'a Array<'a>,
    /// The greatest draw.
    pub max_pts: &'a Array<'a>,
    /// The total before the first draw.
    pub start: &'a Array<'a>,
}

#[inline(always)]
fn games([k, max_pts, start]: [&[i64]; 3]) -> impl Iterator<Item = New21> {
    (k.iter().zip(max_pts).zip(start)).map(|((&k, &w), &start)| New21::from_lanes(k, w, start))
}

impl<'a> Games<'a> {
    fn alone(self) -> Batch<'a, 3> {
        Batch([(K, self.k), (MAX_PTS, self.max_pts), (START, self.start)])
    }

    /// The game of every cell, if it is the same, and valid.
    fn single(self) -> Option<New21> {
        let [k, max_pts, start] =
            self.alone().0.map(|(parameter, array)| parameter.lane(array.only()?));
        Some(New21::from_lanes(k?, max_pts?, start?))
    }

    fn with(self, first: Argument<'a>) -> Batch<'a, 4> {
        let [k, max_pts, start] = self.alone().0;
        Batch([first, k, max_pts, start])
    }

    /// A probability for each cell. `n` may be any number.
    ///
    /// # Errors
    /// If an argument has a wrong value or shape, or the monitor stops the work.
    pub fn chance(
        self,
        chance: Chance,
        n: &'a Array,
        out: &mut Output<f64>,
        execution: &Execution,
    ) -> Result<()> {
        self.chance_by(Method::Fastest, chance, n, out, execution)
    }

    /// Checks the arguments of [`chance`](Self::chance), and computes nothing.
    ///
    /// # Errors
    /// For the first wrong value, or if `monitor` stops the work.
    pub fn check(self, n: &'a Array, monitor: &Monitor) -> Result<()> {
        self.with((Cdf::N, n)).check(true, monitor)
    }

    /// The method that [`chance`](Self::chance) takes for a row-major output of `shape`. The parts
    /// of a sweep that are computed [by](Self::chance_by) it have the same bits as the whole.
    ///
    /// # Errors
    /// If an argument has a wrong value or shape, or `monitor` stops the work.
    pub fn method(
        self,
        chance: Chance,
        n: &'a Array,
        shape: &[usize],
        monitor: &Monitor,
    ) -> Result<Method> {
        let batch = self.with((chance.parameter(), n));
        batch.fits("out", shape)?;
        batch.check(true, monitor)?;
        let grid = Grid::plan(batch, shape, Order::RowMajor, false)?;
        Ok(grid.map_or(Method::Cells, |_| Method::Tables))
    }

    /// [`chance`](Self::chance), by a given method.
    ///
    /// # Errors
    /// If an argument has a wrong value or shape, or the monitor stops the work.
    pub fn chance_by(
        self,
        method: Method,
        chance: Chance,
        n: &'a Array,
        out: &mut Output<f64>,
        execution: &Execution,
    ) -> Result<()> {
        match chance {
            Chance::Cdf => self.tail::<Cdf>(method, n, out, execution),
            Chance::Sf => self.tail::<Sf>(method, n, out, execution),
            Chance::Pmf => self.tail::<PointMass>(method, n, out, execution),
        }
    }

    fn tail<T: Tail>(
        self,
        method: Method,
        n: &'a Array,
        out: &mut Output<f64>,
        execution: &Execution,
    ) -> Result<()> {
        let batch = self.with((T::N, n));
        batch.admit(out, &execution.monitor)?;
        if method != Method::Cells
            && let Some(grid) = Grid::plan(batch, out.shape, out.order, method == Method::Tables)?
        {
            return grid.fill::<T>(out, execution);
        }
        if method == Method::Fastest
            && let Some(product) = Product::guess(batch, out)
            && let Some(grid) = Grid::plan(product.batch(), &product.shape, Order::RowMajor, false)?
            && product.is_true(out, execution)?
        {
            return grid.fill::<T>(out, execution);
        }
        let row = &Lookup::new::<T>(self.single(), out.cells.len(), &execution.monitor)?;
        let span = |game: New21, n: i64| {
            T::span(n < game.lowest, n.wrapping_sub(game.lowest) as u64, game.width)
        };
        let new_kernel = || {
            let mut evaluator = Evaluator::default();
            move |chunk: &Chunk<4>, cells: &mut [f64]| {
                if let Some(Lookup { game, by_span }) = row {
                    for (cell, &n) in cells.iter_mut().zip(chunk.lanes[0]) {
                        *cell = by_span[span(*game, n) as usize];
                    }
                    return;
                }
                evaluator.evaluate::<T, _>(
                    cells,
                    #[inline(always)]
                    |cells| {
                        let [n, k, max_pts, start] = chunk.part(cells);
                        games([k, max_pts, start])
                            .zip(n)
                            .map(|(game, &n)| game.inquiry(span(game, n)))
                    },
                );
            }
        };
        batch.fill(out, execution, 10, new_kernel, |[n, k, max_pts, start]| {
            let game = New21::from_checked(k, max_pts, start);
            T::N.total(n).map_or(0.0, |n| game.tail::<T>(n))
        })
    }

    /// A moment for each cell.
    ///
    /// # Errors
    /// If an argument has a wrong value or shape, or the monitor stops the work.
    pub fn moment(
        self,
        moment: Moment,
        out: &mut Output<f64>,
        execution: &Execution,
    ) -> Result<()> {
        fn each<F: Formula>(evaluator: &mut Evaluator, chunk: &Chunk<3>, cells: &mut [f64]) {
            evaluator.evaluate::<F, _>(
                cells,
                #[inline(always)]
                |cells| games(chunk.part(cells)).map(|game| game.inquiry(0)),
            );
        }
        let new_kernel = || {
            let mut evaluator = Evaluator::default();
            move |chunk: &Chunk<3>, cells: &mut [f64]| {
                match moment {
                    Moment::Mean => each::<MeanExcess>(&mut evaluator, chunk, cells),
                    Moment::Var | Moment::Std => each::<Variance>(&mut evaluator, chunk, cells),
                    Moment::ExpectedDraws => each::<ExpectedDraws>(&mut evaluator, chunk, cells),
                }
                simd::vectorized(
                    #[inline(always)]
                    || {
                        for (cell, game) in cells.iter_mut().zip(games(chunk.lanes)) {
                            match moment {
                                Moment::Mean => *cell += game.lowest as f64,
                                Moment::Std => *cell = cell.sqrt(),
                                Moment::Var | Moment::ExpectedDraws => break,
                            }
                        }
                    },
                );
            }
        };
        self.alone().admit(out, &execution.monitor)?;
        self.alone().fill(out, execution, 8, new_kernel, |[k, max_pts, start]| {
            New21::from_checked(k, max_pts, start).moment(moment)
        })
    }

    /// A quantile for each cell.
    ///
    /// # Errors
    /// If an argument has a wrong value or shape, an answer is above 2^63 − 1, or the monitor
    /// stops the work.
    pub fn quantile(
        self,
        quantile: Quantile,
        q: &'a Array,
        out: &mut Output<i64>,
        execution: &Execution,
    ) -> Result<()> {
        let (batch, overflow) = (self.with((Q, q)), Overflow::default());
        batch.admit(out, &execution.monitor)?;
        let (game, cells, monitor) = (self.single(), out.cells.len(), &execution.monitor);
        let rows =
            Lookup::new::<Cdf>(game, cells, monitor)?.zip(Lookup::new::<Sf>(game, cells, monitor)?);
        let rows = &rows.map(Into::into);
        let new_kernel = || {
            let (mut inverter, overflow) = (Inverter::default(), &overflow);
            move |chunk: &Chunk<4>, cells: &mut [i64]| {
                let [q, k, max_pts, start] = chunk.lanes;
                let chance = |&bits: &i64| f64::from_bits(bits as u64);
                if let Some(rows) = rows {
                    for (cell, q) in cells.iter_mut().zip(q.iter().map(chance)) {
                        *cell = quantile::overshoot_in(rows, quantile, q) as i64;
                    }
                } else {
                    inverter.invert(
                        quantile,
                        cells,
                        #[inline(always)]
                        |cells| {
                            let [q, k, max_pts, start] = chunk.part(cells);
                            games([k, max_pts, start]).zip(q.iter().map(chance))
                        },
                    );
                }
                overflow.add_lowest(games([k, max_pts, start]), cells);
            }
        };
        batch.fill(out, execution, 30, new_kernel, |[q, k, max_pts, start]| {
            let game = New21::from_checked(k, max_pts, start);
            game.total(quantile::overshoot(game, quantile, q.nearest())) as i64
        })?;
        overflow.check()
    }

    /// A random final total for each cell. The same `seed` gives the same output.
    ///
    /// # Errors
    /// If an argument has a wrong value or shape, a sample is above 2^63 − 1, or the monitor
    /// stops the work.
    pub fn rvs(self, seed: u64, out: &mut Output<i64>, execution: &Execution) -> Result<()> {
        let (batch, overflow) = (self.alone(), Overflow::default());
        batch.fits("size", out.shape)?;
        batch.admit(out, &execution.monitor)?;
        let row = &Lookup::new::<Cdf>(self.single(), out.cells.len(), &execution.monitor)?;
        let new_kernel = || {
            let (mut sampler, overflow) = (Sampler::default(), &overflow);
            move |chunk: &Chunk<3>, cells: &mut [i64]| {
                let mut rng = chunk_rng(seed, chunk.first);
                match row {
                    Some(row) => cells.fill_with(|| row.span_reaching(rng.f64()) as i64 - 1),
                    None => sampler.sample(rng, games(chunk.lanes), cells),
                }
                overflow.add_lowest(games(chunk.lanes), cells);
            }
        };
        // The only valid number without a lane is a k below every start, so nothing is drawn.
        let nothing_drawn = |[_, _, start]: [Real; 3]| start.floor() as i64;
        batch.fill(out, execution, 30, new_kernel, nothing_drawn)?;
        overflow.check()
    }

    /// An exact probability for each cell of `shape`, with the last axis fastest.
    ///
    /// # Errors
    /// If an argument has a wrong value or shape, the call is past one of the limits on exact
    /// work, or `monitor` stops it.
    pub fn exact_chance(
        self,
        chance: Chance,
        n: &'a Array,
        shape: &[usize],
        monitor: &Monitor,
    ) -> Result<Vec<BigRational>> {
        let parameter = chance.parameter();
        let needs_work =
            |game: New21, n: Option<i128>| n.is_some_and(|n| game.certain(chance, n).is_none());
        let total = |[n, ..]: [Real; 4]| parameter.total(n);
        let questions = admitted(self.with((parameter, n)), shape, monitor, total, needs_work)?;
        exact::answer_all(&questions, needs_work, |exact, n| {
            monitor.tick(100)?;
            n.map_or(Ok(BigRational::zero()), |n| exact.chance(chance, n, monitor))
        })
    }

    /// An exact moment for each cell of `shape`, with the last axis fastest.
    ///
    /// # Errors
    /// As [`exact_chance`](Self::exact_chance), and for [`Moment::Std`].
    pub fn exact_moment(
        self,
        moment: Moment,
        shape: &[usize],
        monitor: &Monitor,
    ) -> Result<Vec<BigRational>> {
        let questions = admitted(self.alone(), shape, monitor, |_| (), |_, ()| true)?;
        exact::answer_all(&questions, |_, ()| true, |exact, ()| exact.moment(moment, monitor))
    }
}

/// Each cell's game and `question`, once all are within the limits on exact work. The games are the
/// last three arguments of `batch`.
fn admitted<const N: usize, Q: Copy>(
    batch: Batch<N>,
    shape: &[usize],
    monitor: &Monitor,
    question: impl Fn([Real; N]) -> Q,
    needs_work: impl Fn(New21, Q) -> bool,
) -> Result<Vec<(New21, Q)>> {
    let (mut questions, mut bits) = (Vec::new(), 0);
    for (cell, reals) in batch.exact_cells(shape, monitor)?.enumerate() {
        let reals = reals?;
        let game = New21::from_checked(reals[N - 3], reals[N - 2], reals[N - 1]);
        if needs_work(game, question(reals)) {
            bits += game.exact_bits().map_err(|error| error.at(cell, shape))?;
        }
        questions.push((game, question(reals)));
    }
    if bits > MAX_EXACT_TOTAL_BITS {
        let subject = "for exact answers, the sum of (k - start) * log2(max_pts) over all answers";
        return Err(Error::limit(subject, MAX_EXACT_TOTAL_BITS, bits));
    }
    Ok(questions)
}

/// Whether some final total did not fit an `i64`.
#[derive(Default)]
struct Overflow(AtomicBool);

impl Overflow {
    /// Turns overshoots into totals.
    fn add_lowest(&self, games: impl Iterator<Item = New21>, cells: &mut [i64]) {
        let wrapped = simd::vectorized(
            #[inline(always)]
            || {
                cells.iter_mut().zip(games).fold(false, |wrapped, (cell, game)| {
                    *cell = cell.wrapping_add(game.lowest);
                    wrapped | (*cell < game.lowest)
                })
            },
        );
        if wrapped {
            self.0.store(true, Ordering::Relaxed);
        }
    }

    fn check(self) -> Result<()> {
        if self.0.into_inner() {
            let cause = "a larger one, as k + max_pts is above that";
            let subject = "a sample, or a quantile in an array or in compiled code,";
            return Err(Error::limit(subject, "2^63 - 1", cause));
        }
        Ok(())
    }
}
