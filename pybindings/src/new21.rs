//! New 21. The `quick` calls answer a few plain numbers at once, and give `None` for anything else.

use numpy::PyUntypedArray;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyFloat, PyInt, PyTuple};
use pyo3::{IntoPyObjectExt, PyTraverseError, PyVisit};
use twentyone_core::new21::{Chance, Games, Method, Moment, New21, Quantile};

use crate::arguments::{Argument, arrays, common_shape};
use crate::callback::call_with;
use crate::choices::ByName;
use crate::errors::{OrRaise, refusal};
use crate::execution::detached;
use crate::few::{self, Few};
use crate::numbers::{quick_integer, small_integer};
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
    games.answers(k.py(), n.shape(), |cell, game| Some(game.chance(stat.0, n.at(cell).into())))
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
    let fitting = |cell, game| i64::try_from(total(cell, game)?).ok();
    games.answers(py, q.shape(), fitting).or_else(|| {
        // One number may be too large for an array.
        let ([Few::One(k), Few::One(max_pts), Few::One(start)], Few::One(_)) = (games.0, &q) else {
            return None;
        };
        total(0, New21::with_start(k, max_pts, start).ok()?)?.into_bound_py_any(py).ok()
    })
}

const GAME: [&str; 3] = ["k", "max_pts", "start"];
const N_AND_GAME: [&str; 4] = ["n", "k", "max_pts", "start"];

/// From the last three arguments.
fn games<'a, const N: usize>(given: &'a [Argument; N]) -> Games<'a> {
    let arrays = arrays(given);
    Games { k: arrays[N - 3], max_pts: arrays[N - 2], start: arrays[N - 1] }
}

#[pyfunction]
#[pyo3(signature = (stat, exact, *given, out=None, threads=None))]
pub(crate) fn new21_chance<'py>(
    stat: ByName<Chance>,
    exact: bool,
    given: &Any<'py>,
    out: Option<&Any<'py>>,
    threads: Option<&Any<'py>>,
) -> PyResult<Any<'py>> {
    let (py, given) = (given.py(), given.extract::<[Any; 4]>()?);
    let given = Argument::all(N_AND_GAME, given.each_ref())?;
    let (games, n, all) = (games(&given), &given[0].array, &given.each_ref());
    let to = Destination { out, ..Destination::on(threads) };
    if exact {
        return to
            .fractions(py, all, |shape, on| games.exact_chance(stat.0, n, shape, &on.monitor));
    }
    to.fill(py, all, |out, on| games.chance(stat.0, n, out, on))
}

#[pyfunction]
#[pyo3(signature = (stat, exact, *given, threads=None))]
pub(crate) fn new21_moment<'py>(
    stat: ByName<Moment>,
    exact: bool,
    given: &Any<'py>,
    threads: Option<&Any<'py>>,
) -> PyResult<Any<'py>> {
    let (py, given) = (given.py(), given.extract::<[Any; 3]>()?);
    let given = Argument::all(GAME, given.each_ref())?;
    let (games, all, to) = (games(&given), &given.each_ref(), Destination::on(threads));
    if exact {
        return to.fractions(py, all, |shape, on| games.exact_moment(stat.0, shape, &on.monitor));
    }
    to.fill(py, all, |out, on| games.moment(stat.0, out, on))
}

#[pyfunction]
#[pyo3(signature = (stat, *given, threads=None))]
pub(crate) fn new21_quantile<'py>(
    stat: ByName<Quantile>,
    given: &Any<'py>,
    threads: Option<&Any<'py>>,
) -> PyResult<Any<'py>> {
    let (py, given) = (given.py(), given.extract::<[Any; 4]>()?);
    let given = Argument::all(["q", "k", "max_pts", "start"], given.each_ref())?;
    let (games, q, to) = (games(&given), &given[0].array, Destination::on(threads));
    to.fill(py, &given.each_ref(), |out, on| games.quantile(stat.0, q, out, on))
}

#[pyfunction]
#[pyo3(signature = (*given, seed, shape=None, threads=None))]
pub(crate) fn new21_rvs<'py>(
    given: &Any<'py>,
    seed: u64,
    shape: Option<Vec<usize>>,
    threads: Option<&Any<'py>>,
) -> PyResult<Any<'py>> {
    let (py, given) = (given.py(), given.extract::<[Any; 3]>()?);
    let given = Argument::all(GAME, given.each_ref())?;
    let to = Destination { shape, ..Destination::on(threads) };
    to.fill(py, &given.each_ref(), |out, on| games(&given).rvs(seed, out, on))
}

/// Gives each argument that is not a scalar an axis of its own.
fn sweep_axes<'a>(given: &'a [Any; 4]) -> PyResult<[Argument<'a>; 4]> {
    let (mut given, mut later_axes) = (Argument::all(N_AND_GAME, given.each_ref())?, Vec::new());
    for argument in given.iter_mut().rev() {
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
    Ok(given)
}

/// Refuses a wrong axis of a sweep, and computes nothing.
#[pyfunction]
#[pyo3(signature = (*given))]
pub(crate) fn new21_check_sweep(given: &Any) -> PyResult<()> {
    let (py, given) = (given.py(), given.extract()?);
    let given = sweep_axes(&given)?;
    detached(py, |monitor| games(&given).check(&given[0].array, &monitor))
}

/// Whether a sweep is computed from shared tables.
#[pyfunction]
#[pyo3(signature = (stat, *given))]
pub(crate) fn new21_sweep_uses_tables(stat: ByName<Chance>, given: &Any) -> PyResult<bool> {
    let (py, given) = (given.py(), given.extract()?);
    let given = sweep_axes(&given)?;
    let (n, shape) = (&given[0].array, common_shape(&given.each_ref())?);
    Ok(detached(py, |monitor| games(&given).method(stat.0, n, &shape, &monitor))? == Method::Tables)
}

#[pyfunction]
#[pyo3(signature = (stat, *given, tables=None, threads=None, progress=None))]
pub(crate) fn new21_sweep<'py>(
    stat: ByName<Chance>,
    given: &Any<'py>,
    tables: Option<bool>,
    threads: Option<&Any<'py>>,
    progress: Option<&Any<'py>>,
) -> PyResult<Any<'py>> {
    let (py, given) = (given.py(), given.extract()?);
    let given = sweep_axes(&given)?;
    let method = match tables {
        None => Method::Fastest,
        Some(true) => Method::Tables,
        Some(false) => Method::Cells,
    };
    let (games, n, to) =
        (games(&given), &given[0].array, Destination::on(threads).telling(progress));
    to.fill(py, &given.each_ref(), |out, on| games.chance_by(method, stat.0, n, out, on))
}

/// Wraps `cdf`, `sf` or `pmf`, and answers a call with three plain integers or arrays itself:
/// a Python frame would take longer than the answer.
#[pyclass(frozen, dict, weakref, module = "twentyone._native")]
pub(crate) struct Shortcut {
    stat: Chance,
    function: Py<PyAny>,
    /// The default `start`.
    zero: Py<PyAny>,
}

impl Shortcut {
    /// Looking for arrays would add a third to the time of this.
    #[inline]
    fn of_integers(&self, arguments: [&Bound<PyAny>; 3]) -> Option<f64> {
        let integer = |at: usize| small_integer(arguments[at].cast_exact().ok()?);
        Some(New21::new(integer(1)?, integer(2)?).ok()?.chance(self.stat, integer(0)?.into()))
    }
}

#[pymethods]
impl Shortcut {
    #[new]
    fn new(py: Python, stat: ByName<Chance>, function: Py<PyAny>) -> Self {
        Self { stat: stat.0, function, zero: PyInt::new(py, 0).into_any().unbind() }
    }

    #[pyo3(signature = (*args, **kwargs))]
    fn __call__<'py>(
        &self,
        args: &Bound<'py, PyTuple>,
        kwargs: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        if kwargs.is_none() && args.len() == 3 {
            let item = |at| args.get_borrowed_item(at);
            let (stat, n, k, max_pts) = (ByName(self.stat), item(0)?, item(1)?, item(2)?);
            if let Some(chance) = self.of_integers([&n, &k, &max_pts]) {
                return Ok(PyFloat::new(args.py(), chance).into_any());
            }
            let start = self.zero.bind(args.py());
            if let Some(chance) = new21_quick_chance(stat, &n, &k, &max_pts, start) {
                return Ok(chance);
            }
            // A subclass of array may be a container.
            let is_plain = |value: &&Bound<PyAny>| {
                value.is_exact_instance_of::<PyUntypedArray>()
                    || value.is_exact_instance_of::<PyInt>()
            };
            if [&*n, &*k, &*max_pts].iter().all(is_plain) {
                let given = PyTuple::new(args.py(), [&*n, &*k, &*max_pts, start])?;
                return new21_chance(stat, false, &given, None, None);
            }
        }
        call_with(self.function.bind(args.py()), args, kwargs)
    }

    /// With this, `inspect` and `help` take it for a function.
    fn __get__(
        this: Py<Self>,
        _instance: &Bound<PyAny>,
        _owner: Option<&Bound<PyAny>>,
    ) -> Py<Self> {
        this
    }

    /// Like a function, it pickles as its name.
    fn __reduce__(&self, py: Python) -> PyResult<Py<PyAny>> {
        self.function.getattr(py, "__qualname__")
    }

    fn __repr__(&self, py: Python) -> PyResult<String> {
        Ok(self.function.bind(py).repr()?.to_string())
    }

    fn __traverse__(&self, visit: PyVisit) -> Result<(), PyTraverseError> {
        visit.call(&self.function)
    }
}
