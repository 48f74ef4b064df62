//! Single numbers, from Python to the core.

use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyFloat, PyInt, PyType};
use twentyone_core::Real;

use crate::errors::{OrRaise, wrong_kind};

static NUMPY_INTEGER: PyOnceLock<Py<PyType>> = PyOnceLock::new();

/// Any real number as an `i64`, if that takes no time and changes nothing.
#[inline]
pub(crate) fn quick_integer(value: &Bound<PyAny>) -> Option<i64> {
    if value.is_exact_instance_of::<PyInt>() {
        return value.extract().ok();
    }
    other_integer(value)
}

#[inline(never)]
fn other_integer(value: &Bound<PyAny>) -> Option<i64> {
    if let Ok(float) = value.cast::<PyFloat>() {
        let (float, integer) = (float.value(), float.value() as i64);
        return (integer as f64 == float && integer != i64::MAX).then_some(integer);
    }
    let integer = NUMPY_INTEGER.import(value.py(), "numpy", "integer").ok()?;
    value.get_type().is_subclass(integer).ok()?.then(|| value.extract().ok())?
}

/// A real number of any type and size; `None` for anything else.
pub(crate) fn try_real(value: &Bound<PyAny>) -> PyResult<Option<Real>> {
    static REAL: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    static DECIMAL: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    static BOOL: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    static DURATION: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    let py = value.py();
    if let Some(integer) = quick_integer(value) {
        return Ok(Some(integer.into()));
    }
    if let Ok(float) = value.cast::<PyFloat>() {
        return Ok(Some(float.value().into()));
    }
    let is = |kind: &PyOnceLock<Py<PyType>>, module, name| {
        value.is_instance(kind.import(py, module, name)?)
    };
    let is_real = is(&REAL, "numbers", "Real")?
        || is(&BOOL, "numpy", "bool_")?
        || is(&DECIMAL, "decimal", "Decimal")?;
    // NumPy counts a duration as an integer.
    if !is_real || is(&DURATION, "numpy", "timedelta64")? {
        return Ok(None);
    }

    let beyond_floats = |negative| if negative { -f64::INFINITY } else { f64::INFINITY };
    let nearest = value.extract().or_else(|_| value.lt(0).map(beyond_floats))?;
    if nearest.is_nan() || (nearest.is_infinite() && value.eq(nearest)?) {
        return Ok(Some(nearest.into()));
    }
    // `int(Decimal("1e999999999"))` takes minutes.
    if nearest.is_infinite() && is(&DECIMAL, "decimal", "Decimal")? {
        return Ok(Some(Real::from_parts(nearest as i128, true, nearest)));
    }
    let truncated = py.get_type::<PyInt>().call1((value,))?;
    if nearest.abs() > 1e38 {
        let ones = truncated.call_method0("bit_count")?.extract()?;
        let rounded = Real::from_parts(nearest as i128, false, nearest.clamp(f64::MIN, f64::MAX));
        return Ok(Some(if value.eq(&truncated)? { Real::large(nearest, ones) } else { rounded }));
    }
    let floor = truncated.extract::<i128>()? - i128::from(value.lt(&truncated)?);
    Ok(Some(Real::from_parts(floor, value.eq(&truncated)?, nearest)))
}

pub(crate) fn real(name: &str, value: &Bound<PyAny>) -> PyResult<Real> {
    try_real(value)?.ok_or_else(|| wrong_kind(name, "a number", value))
}

/// The argument `name`, which must be a whole number from `least`. `10.0` is 10.
#[pyfunction]
pub(crate) fn whole_number(name: &str, value: &Bound<PyAny>, least: i64) -> PyResult<i64> {
    twentyone_core::whole_number(name, real(name, value)?, least).or_raise()
}
