//! The core's errors as Python exceptions.

use pyo3::exceptions::{PyKeyboardInterrupt, PyMemoryError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use twentyone_core::ErrorKind;

pyo3::create_exception!(
    twentyone,
    LimitError,
    PyValueError,
    "The question makes sense, but lies past one of the documented limits."
);

pub(crate) trait OrRaise<T> {
    fn or_raise(self) -> PyResult<T>;
}

impl<T> OrRaise<T> for twentyone_core::Result<T> {
    #[inline]
    fn or_raise(self) -> PyResult<T> {
        self.map_err(|error| match error.kind() {
            ErrorKind::Invalid => PyValueError::new_err(error.to_string()),
            ErrorKind::Limit => LimitError::new_err(error.to_string()),
            ErrorKind::Memory => PyMemoryError::new_err(error.to_string()),
            ErrorKind::Interrupted => PyKeyboardInterrupt::new_err(()),
        })
    }
}

/// The `TypeError` "`name` must be `wanted`, but got" the value and its type.
pub(crate) fn wrong_kind(name: &str, wanted: &str, value: &Bound<PyAny>) -> PyErr {
    let describe = || -> PyResult<_> {
        let short = value.py().import("reprlib")?.call_method1("repr", (value,))?;
        Ok(format!("{short} of type {}", value.get_type().name()?))
    };
    let got = describe().unwrap_or_else(|_| "something else".into());
    PyTypeError::new_err(format!("{name} must be {wanted}, but got {got}"))
}
