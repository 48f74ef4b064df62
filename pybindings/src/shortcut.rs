//! Answering the commonest call without a Python frame, which would take longer than the answer.

use numpy::PyUntypedArray;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyFloat, PyInt, PyTuple};
use pyo3::{PyTraverseError, PyVisit};
use twentyone_core::new21::{Chance, New21};

use crate::callback::call_with;
use crate::choices::ByName;
use crate::new21::{new21_chance, new21_quick_chance};

/// Wraps `cdf`, `sf` or `pmf`, and passes on every call but one with three plain integers or arrays.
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
        let integer = |at: usize| arguments[at].cast_exact::<PyInt>().ok()?.extract::<i64>().ok();
        Some(New21::new(integer(1)?, integer(2)?).ok()?.chance(self.stat, integer(0)?))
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
                let game = PyTuple::new(args.py(), [&*k, &*max_pts, start])?;
                return new21_chance(stat, &n, &game, None, None);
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
