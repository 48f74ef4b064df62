//! Single numbers, from Python to the core.

use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyFloat, PyInt, PyType};
use twentyone_core::Real;

use crate::callback::{call, imported};
use crate::errors::{OrRaise, wrong_kind};

static NUMPY_INTEGER: PyOnceLock<Py<PyType>> = PyOnceLock::new();

/// Any real number as an `i64`, if that takes no time and changes nothing.
#[inline]
pub(crate) fn quick_integer(value: &Bound<PyAny>) -> Option<i64> {
    value.cast_exact().map_or_else(|_| other_integer(value), small_integer)
}

/// An `int` as an `i64`, if it fits. `extract` takes twice as long.
#[inline]
pub(crate) fn small_integer(value: &Bound<PyInt>) -> Option<i64> {
    let mut overflow = 0;
    // SAFETY: `value` is a live `int` and the thread is attached. Reading an `int` sets no error.
    let integer = unsafe { ffi::PyLong_AsLongLongAndOverflow(value.as_ptr(), &raw mut overflow) };
    (overflow == 0).then_some(integer)
}

/// The `i64` that a float equals.
#[inline]
pub(crate) fn exact_integer(float: f64) -> Option<i64> {
    let integer = float as i64;
    (integer as f64 == float && integer != i64::MAX).then_some(integer)
}

#[inline(never)]
fn other_integer(value: &Bound<PyAny>) -> Option<i64> {
    if let Ok(float) = value.cast::<PyFloat>() {
        return exact_integer(float.value());
    }
    let integer = NUMPY_INTEGER.import(value.py(), "numpy", "integer").ok()?;
    value.get_type().is_subclass(integer).ok()?.then(|| value.extract().ok())?
}

/// A real number of any type and size; `None` for anything else.
pub(crate) fn try_real(value: &Bound<PyAny>) -> PyResult<Option<Real>> {
    if let Some(integer) = quick_integer(value) {
        return Ok(Some(integer.into()));
    }
    if let Ok(float) = value.cast::<PyFloat>() {
        return Ok(Some(float.value().into()));
    }
    let py = value.py();
    let is = |kind| call(imported!(py, "builtins", "isinstance"), (value, kind))?.is_truthy();
    let is_decimal = is(imported!(py, "decimal", "Decimal"))?;
    let is_real =
        is_decimal || is(imported!(py, "numbers", "Real"))? || is(imported!(py, "numpy", "bool_"))?;
    // NumPy counts a duration as an integer.
    if !is_real || is(imported!(py, "numpy", "timedelta64"))? {
        return Ok(None);
    }

    // A signalling NaN raises an error whenever it is converted or compared.
    if is_decimal && value.call_method0("is_nan")?.is_truthy()? {
        return Ok(Some(f64::NAN.into()));
    }

    let equals =
        |other: &Bound<PyAny>| call(imported!(py, "operator", "eq"), (value, other))?.is_truthy();
    let is_below =
        |other: &Bound<PyAny>| call(imported!(py, "operator", "lt"), (value, other))?.is_truthy();
    let nearest: f64 = match call(&py.get_type::<PyFloat>(), (value,)) {
        Ok(float) => float.extract()?,
        Err(_) if is_below(&PyInt::new(py, 0))? => -f64::INFINITY,
        Err(_) => f64::INFINITY,
    };
    if nearest.is_nan() || (nearest.is_infinite() && equals(&PyFloat::new(py, nearest))?) {
        return Ok(Some(nearest.into()));
    }
    // `int(Decimal("1e999999999"))` takes minutes.
    if nearest.is_infinite() && is_decimal {
        return Ok(Some(Real::from_parts(nearest as i128, true, nearest)));
    }
    let truncated = call(&py.get_type::<PyInt>(), (value,))?;
    if nearest.abs() > 1e38 {
        let ones = truncated.call_method0("bit_count")?.extract()?;
        let rounded = Real::from_parts(nearest as i128, false, nearest.clamp(f64::MIN, f64::MAX));
        return Ok(Some(if equals(&truncated)? { Real::large(nearest, ones) } else { rounded }));
    }
    let floor = truncated.extract::<i128>()? - i128::from(is_below(&truncated)?);
    Ok(Some(Real::from_parts(floor, equals(&truncated)?, nearest)))
}

pub(crate) fn real(name: &str, value: &Bound<PyAny>) -> PyResult<Real> {
    try_real(value)?.ok_or_else(|| wrong_kind(name, "a number", value))
}

/// The argument `name`, which must be a whole number from `least`. `10.0` is 10.
#[pyfunction]
pub(crate) fn whole_number(name: &str, value: &Bound<PyAny>, least: i64) -> PyResult<i64> {
    twentyone_core::whole_number(name, real(name, value)?, least).or_raise()
}
