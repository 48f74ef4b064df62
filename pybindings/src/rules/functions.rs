//! A user's functions, and the errors that name their calls.

use std::sync::Arc;

use num_rational::BigRational;
use pyo3::exceptions::{PyMemoryError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyInt};
use twentyone_core::chain::{Names, Number};
use twentyone_core::dice::Weight;

use crate::callback::{call, call_on};
use crate::dice::weight;
use crate::errors::refusal;
use crate::execution::called_back;
use crate::numbers::{real, small_integer};

pub(super) type Any<'py> = Bound<'py, PyAny>;

pub(super) fn no_memory<E>(_: E) -> PyErr {
    PyMemoryError::new_err("could not allocate the memory for more states")
}

/// The Python side of a search, as the attributes of one object. A function that is left out is `None`.
#[derive(FromPyObject)]
pub(crate) struct Rules<'py> {
    pub(super) start: Any<'py>,
    pub(super) exact: bool,
    /// Whether `draw` is a function, and not the one draw.
    pub(super) draw_varies: bool,
    /// The functions by their names.
    functions: Any<'py>,
    /// Takes any draw but a dict, a list or a tuple. Gives a dict, and whether the draw is immutable.
    pub(super) read_draw: Any<'py>,
    /// Takes what `choices` gave if that is no dict, and gives one.
    pub(super) read_choices: Any<'py>,
    /// Takes what a function gave for so many states, and a dtype. Gives such an array, or a list.
    pub(super) read_array: Any<'py>,
    /// Is told now and then of the number of states, and of a late one. Gives whether they grow too large.
    pub(super) watch: Any<'py>,
    /// Takes the name of a function and its arguments, and gives the call as text.
    describe: Any<'py>,
}

impl<'py> Rules<'py> {
    pub(super) fn py(&self) -> Python<'py> {
        self.start.py()
    }

    pub(super) fn function(&self, name: &'static str) -> PyResult<Option<Function<'_, 'py>>> {
        let object = self.functions.get_item(name)?;
        Ok((!object.is_none()).then_some(Function { rules: self, name, object }))
    }

    pub(super) fn required(&self, name: &'static str) -> PyResult<Function<'_, 'py>> {
        Ok(Function { rules: self, name, object: self.functions.get_item(name)? })
    }

    /// The same refusal, as one of what a function gave for some arguments.
    pub(super) fn blaming(&self, name: &str, arguments: &[&Any<'py>], error: PyErr) -> PyErr {
        let value = error.value(self.py());
        let reword = || -> PyResult<()> {
            let call = call(&self.describe, (name, arguments))?;
            value.setattr("args", (format!("{call}: {value}"),))
        };
        if value.is_exact_instance_of::<PyTypeError>()
            || value.is_exact_instance_of::<PyValueError>()
        {
            return reword().err().unwrap_or(error);
        }
        self.noting(name, arguments, error)
    }

    /// The same exception of the user's own, with a note that names the call.
    #[cold]
    fn noting(&self, name: &str, arguments: &[&Any<'py>], error: PyErr) -> PyErr {
        if let Ok(call) = call(&self.describe, (name, arguments)) {
            // The exception matters more than its note.
            let _ = error.add_note(self.py(), format!("in {call}"));
        }
        error
    }
}

pub(super) struct Function<'a, 'py> {
    rules: &'a Rules<'py>,
    name: &'static str,
    pub(super) object: Any<'py>,
}

impl<'py> Function<'_, 'py> {
    #[inline]
    pub(super) fn call(&self, arguments: &[&Any<'py>]) -> PyResult<Any<'py>> {
        call_on(&self.object, arguments)
            .map_err(|error| self.rules.noting(self.name, arguments, error))
    }

    /// What `read` makes of its result.
    #[inline]
    pub(super) fn ask<R>(
        &self,
        arguments: &[&Any<'py>],
        read: impl FnOnce(Any<'py>) -> PyResult<R>,
    ) -> PyResult<R> {
        read(self.call(arguments)?).map_err(|error| self.blamed(arguments, error))
    }

    #[cold]
    pub(super) fn blamed(&self, arguments: &[&Any<'py>], error: PyErr) -> PyErr {
        self.rules.blaming(self.name, arguments, error)
    }
}

/// A real number of any type.
pub(super) enum Given {
    Float(f64),
    Fraction(Box<BigRational>),
}

impl Given {
    #[inline]
    pub(super) fn new(name: &str, value: &Any) -> PyResult<Self> {
        if let Ok(float) = value.cast_exact::<PyFloat>() {
            return Ok(Self::Float(float.value()));
        }
        match value.cast::<PyInt>().ok().and_then(small_integer) {
            Some(whole) if whole.unsigned_abs() < 1 << 53 => Ok(Self::Float(whole as f64)),
            _ => Self::of_another_type(name, value),
        }
    }

    #[inline(never)]
    fn of_another_type(name: &str, value: &Any) -> PyResult<Self> {
        real(name, value)?;
        Ok(match weight(value)? {
            Weight::Exact(fraction) => Self::Fraction(fraction.into()),
            Weight::Float(float) => Self::Float(float),
            _ => Self::Float(f64::NAN),
        })
    }

    #[inline]
    pub(super) fn gain<T: Number>(self, name: &str) -> PyResult<T::Gain> {
        let (gain, got) = match self {
            Self::Float(float) => (T::gain_of_float(float), float),
            Self::Fraction(fraction) => (T::gain_of_fraction(*fraction), f64::INFINITY),
        };
        gain.ok_or_else(|| refusal::<PyValueError>(format!("{name} must be finite, but got {got}")))
    }
}

/// From a Python function that takes the number of a state.
pub(super) fn names(name: Any) -> Names {
    let name = name.unbind();
    Arc::new(move |state| {
        let text = called_back(|py| call(name.bind(py), (state,))?.extract());
        text.unwrap_or_else(|_| format!("number {state}"))
    })
}

/// Whether it is the second player, by the number of the one who is to play.
pub(super) fn is_second(player: Given) -> PyResult<bool> {
    let number = match player {
        Given::Float(number) => number,
        Given::Fraction(fraction) => f64::gain_of_fraction(*fraction).unwrap_or(f64::INFINITY),
    };
    if number == 1.0 || number == 2.0 {
        return Ok(number == 2.0);
    }
    Err(refusal::<PyValueError>(format!("a player must be 1 or 2, but got {number}")))
}
