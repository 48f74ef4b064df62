//! New 21. The `quick` calls answer a few plain numbers at once, and give `None` for anything else.

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyFloat;
use twentyone_core::new21::{Chance, Games, Method, Moment, New21, Quantile};

use crate::arguments::{Argument, common_shape};
use crate::choices::ByName;
use crate::errors::{OrRaise, refusal};
use crate::execution::detached;
use crate::few::{self, Few};
use crate::numbers::quick_integer;
use crate::output::Destination;

type Any<'py> = Bound<'py, PyAny>;

/// `k`, `max_pts` and `start`, for a few cells.
struct FewGames<'a>([Few<'a, i64>; 3]);

impl<'a> FewGames<'a> {
    #[inline]
    fn new(k: &'a Any, max_pts: &'a Any, start: &'a Any) -> Option<Self> {
        Some(Self([Few::integers(k)?, Few::integers(max_pts)?, Few::integers(start)?]))
    }

    /// The answer `of` each cell and its game. `shape` is that of any other argument.
    #[inline]
    fn answers<'py, T: numpy::Element + IntoPyObject<'py>>(
        &self,
        py: Python<'py>,
        shape: &[usize],
        of: impl Fn(usize, New21) -> Option<T>,
    ) -> Option<Any<'py>> {
        let [k, max_pts, start] = &self.0;
        few::answers(py, &[shape, k.shape(), max_pts.shape(), start.shape()], |cell| {
            of(cell, New21::with_start(k.at(cell), max_pts.at(cell), start.at(cell)).ok()?)
        })
    }
}

#[pyfunction]
#[pyo3(signature = (stat, n, k, max_pts, start, /))]
#[inline]
pub(crate) fn new21_quick_chance<'py>(
    stat: ByName<Chance>,
    n: &Any<'py>,
    k: &Any<'py>,
    max_pts: &Any<'py>,
    start: &Any<'py>,
) -> Option<Any<'py>> {
    let (n, games) = (Few::integers(n)?, FewGames::new(k, max_pts, start)?);
    games.answers(k.py(), n.shape(), |cell, game| Some(game.chance(stat.0, n.at(cell))))
}

#[pyfunction]
#[pyo3(signature = (stat, k, max_pts, start, /))]
pub(crate) fn new21_quick_moment<'py>(
    stat: ByName<Moment>,
    k: &Any<'py>,
    max_pts: &Any<'py>,
    start: &Any<'py>,
) -> Option<Any<'py>> {
    FewGames::new(k, max_pts, start)?.answers(k.py(), &[], |_, game| Some(game.moment(stat.0)))
}

#[pyfunction]
#[pyo3(signature = (stat, q, k, max_pts, start, /))]
pub(crate) fn new21_quick_quantile<'py>(
    stat: ByName<Quantile>,
    q: &Any<'py>,
    k: &Any<'py>,
    max_pts: &Any<'py>,
    start: &Any<'py>,
) -> Option<Any<'py>> {
    let q = Few::new(q, |q| {
        let whole = || quick_integer(q).map(|q| q as f64);
        q.cast::<PyFloat>().ok().map(PyFloatMethods::value).or_else(whole)
    })?;
    let (py, games) = (k.py(), FewGames::new(k, max_pts, start)?);
    let total = |cell, game: New21| game.quantile(stat.0, q.at(cell)).ok();
    games.answers(py, q.shape(), |cell, game| i64::try_from(total(cell, game)?).ok()).or_else(
        || {
            // One number may be too large for an array.
            let ([Few::One(k), Few::One(max_pts), Few::One(start)], Few::One(_)) = (games.0, &q)
            else {
                return None;
            };
            total(0, New21::with_start(k, max_pts, start).ok()?)?.into_bound_py_any(py).ok()
        },
    )
}

/// `k`, `max_pts` and `start`.
struct GameArguments<'a>([Argument<'a>; 3]);

impl<'a> GameArguments<'a> {
    fn new((k, max_pts, start): &'a Game) -> PyResult<Self> {
        Ok(Self([
            Argument::new("k", k)?,
            Argument::new("max_pts", max_pts)?,
            Argument::new("start", start)?,
        ]))
    }

    fn games(&self) -> Games<'_> {
        let [k, max_pts, start] = self.0.each_ref().map(|argument| &argument.array);
        Games { k, max_pts, start }
    }

    fn after<'b>(&'b self, first: &'b Argument) -> [&'b Argument<'b>; 4] {
        [first, &self.0[0], &self.0[1], &self.0[2]]
    }
}

type Game<'py> = (Any<'py>, Any<'py>, Any<'py>);

#[pyfunction]
#[pyo3(signature = (stat, n, *game, out=None, threads=None))]
pub(crate) fn new21_chance<'py>(
    stat: ByName<Chance>,
    n: &Any<'py>,
    game: &Any<'py>,
    out: Option<&Any<'py>>,
    threads: Option<&Any<'py>>,
) -> PyResult<Any<'py>> {
    let (py, game) = (n.py(), game.extract()?);
    let (n, game) = (Argument::new("n", n)?, GameArguments::new(&game)?);
    let destination = Destination { out, ..Destination::on(threads) };
    destination.fill(py, &game.after(&n), |out, execution| {
        game.games().chance(stat.0, &n.array, out, execution)
    })
}

/// Gives each argument that is not a scalar an axis of its own.
fn sweep_axes<'a>(n: &'a Any, game: &'a Game) -> PyResult<(Argument<'a>, GameArguments<'a>)> {
    let (mut n, mut game) = (Argument::new("n", n)?, GameArguments::new(game)?);
    let mut later_axes = Vec::new();
    for argument in game.0.iter_mut().rev().chain([&mut n]) {
        match *argument.array.shape() {
            [] => continue,
            [len] => later_axes.insert(0, len),
            ref shape => {
                let (name, wanted) = (argument.name, "a number or one axis of a sweep");
                let message = format!("{name} must be {wanted}, but got {} axes", shape.len());
                return Err(refusal::<PyValueError>(message));
            }
        }
        later_axes[1..].fill(1);
        argument.array = argument.array.clone().with_shape(&later_axes).or_raise()?;
    }
    Ok((n, game))
}

/// Refuses a wrong axis of a sweep, and computes nothing.
#[pyfunction]
#[pyo3(signature = (n, *game))]
pub(crate) fn new21_check_sweep(n: &Any, game: &Any) -> PyResult<()> {
    let (py, game) = (n.py(), game.extract()?);
    let (n, game) = sweep_axes(n, &game)?;
    detached(py, |monitor| game.games().check(&n.array, &monitor))
}

/// Whether a sweep is computed from shared tables.
#[pyfunction]
#[pyo3(signature = (stat, n, *game))]
pub(crate) fn new21_sweep_uses_tables(stat: ByName<Chance>, n: &Any, game: &Any) -> PyResult<bool> {
    let (py, game) = (n.py(), game.extract()?);
    let (n, game) = sweep_axes(n, &game)?;
    let shape = common_shape(&game.after(&n))?;
    detached(py, |monitor| game.games().monitored_method(stat.0, &n.array, &shape, &monitor))
        .map(|method| method == Method::Tables)
}

#[pyfunction]
#[pyo3(signature = (stat, n, *game, tables=None, threads=None, progress=None))]
pub(crate) fn new21_sweep<'py>(
    stat: ByName<Chance>,
    n: &Any<'py>,
    game: &Any<'py>,
    tables: Option<bool>,
    threads: Option<&Any<'py>>,
    progress: Option<&Any<'py>>,
) -> PyResult<Any<'py>> {
    let (py, game) = (n.py(), game.extract()?);
    let (n, game) = sweep_axes(n, &game)?;
    let method = match tables {
        None => Method::Fastest,
        Some(true) => Method::Tables,
        Some(false) => Method::Cells,
    };
    let progress = progress.map(Bound::as_unbound);
    let destination = Destination { progress, ..Destination::on(threads) };
    destination.fill(py, &game.after(&n), |out, execution| {
        game.games().chance_by(method, stat.0, &n.array, out, execution)
    })
}

#[pyfunction]
#[pyo3(signature = (stat, *game, threads=None))]
pub(crate) fn new21_moment<'py>(
    stat: ByName<Moment>,
    game: &Any<'py>,
    threads: Option<&Any<'py>>,
) -> PyResult<Any<'py>> {
    let (py, game) = (game.py(), game.extract()?);
    let game = GameArguments::new(&game)?;
    Destination::on(threads)
        .fill(py, &game.0.each_ref(), |out, execution| game.games().moment(stat.0, out, execution))
}

#[pyfunction]
#[pyo3(signature = (stat, q, *game, threads=None))]
pub(crate) fn new21_quantile<'py>(
    stat: ByName<Quantile>,
    q: &Any<'py>,
    game: &Any<'py>,
    threads: Option<&Any<'py>>,
) -> PyResult<Any<'py>> {
    let (py, game) = (q.py(), game.extract()?);
    let (q, game) = (Argument::new("q", q)?, GameArguments::new(&game)?);
    Destination::on(threads).fill(py, &game.after(&q), |out, execution| {
        game.games().quantile(stat.0, &q.array, out, execution)
    })
}

#[pyfunction]
#[pyo3(signature = (*game, seed, shape=None, threads=None))]
pub(crate) fn new21_sample<'py>(
    game: &Any<'py>,
    seed: u64,
    shape: Option<Vec<usize>>,
    threads: Option<&Any<'py>>,
) -> PyResult<Any<'py>> {
    let (py, game) = (game.py(), game.extract()?);
    let game = GameArguments::new(&game)?;
    let destination = Destination { shape, ..Destination::on(threads) };
    destination
        .fill(py, &game.0.each_ref(), |out, execution| game.games().sample(seed, out, execution))
}

#[pyfunction]
#[pyo3(signature = (stat, n, *game, out=None, threads=None))]
pub(crate) fn new21_exact_chance<'py>(
    stat: ByName<Chance>,
    n: &Any<'py>,
    game: &Any<'py>,
    out: Option<&Any<'py>>,
    threads: Option<&Any<'py>>,
) -> PyResult<Any<'py>> {
    let (py, game) = (n.py(), game.extract()?);
    let (n, game) = (Argument::new("n", n)?, GameArguments::new(&game)?);
    let destination = Destination { out, ..Destination::on(threads) };
    destination.fractions(py, &game.after(&n), |shape, execution| {
        game.games().exact_chance(stat.0, &n.array, shape, &execution.monitor)
    })
}

#[pyfunction]
#[pyo3(signature = (stat, *game, threads=None))]
pub(crate) fn new21_exact_moment<'py>(
    stat: ByName<Moment>,
    game: &Any<'py>,
    threads: Option<&Any<'py>>,
) -> PyResult<Any<'py>> {
    let (py, game) = (game.py(), game.extract()?);
    let game = GameArguments::new(&game)?;
    Destination::on(threads).fractions(py, &game.0.each_ref(), |shape, execution| {
        game.games().exact_moment(stat.0, shape, &execution.monitor)
    })
}
