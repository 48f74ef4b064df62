//! Answering a few cells one by one. Setting up a batch would take longer than they do.

use numpy::{Element, PyArrayDyn, PyArrayMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyInt;

use crate::arguments::data;
use crate::execution::threads;
use crate::numbers::quick_integer;

/// From about here a batch is quicker.
const MOST_CELLS: usize = 48;

/// A number, or a short array in one piece.
pub(crate) enum Few<'a, T> {
    One(T),
    Cells(&'a [T], &'a [usize]),
}

impl<'a, T: Element + Copy> Few<'a, T> {
    /// `None` unless `value` is a plain, short array of `T`, or `number` reads it.
    #[inline]
    pub(crate) fn new(
        value: &'a Bound<PyAny>,
        number: impl Fn(&Bound<PyAny>) -> Option<T>,
    ) -> Option<Self> {
        // The commonest value is told apart without a call to NumPy.
        let other = Some(value).filter(|value| !value.is_exact_instance_of::<PyInt>());
        let Some(Ok(array)) = other.map(Bound::cast_exact::<PyUntypedArray>) else {
            return number(value).map(Self::One);
        };
        let (first, len) = (data(array).cast::<T>(), array.len());
        let is_plain = (1..=MOST_CELLS).contains(&len)
            && array.ndim() > 0
            && array.is_c_contiguous()
            && first.is_aligned()
            && value.cast::<PyArrayDyn<T>>().is_ok();
        // SAFETY: the array holds `len` aligned numbers of type `T` in one piece, and lives as long
        // as `value` is borrowed. Every bit pattern is a number, and each is read once.
        is_plain
            .then(|| Self::Cells(unsafe { std::slice::from_raw_parts(first, len) }, array.shape()))
    }

    #[inline]
    pub(crate) fn at(&self, cell: usize) -> T {
        match *self {
            Self::One(number) => number,
            Self::Cells(numbers, _) => numbers[cell],
        }
    }

    #[inline]
    pub(crate) fn shape(&self) -> &'a [usize] {
        match *self {
            Self::One(_) => &[],
            Self::Cells(_, shape) => shape,
        }
    }
}

impl<'a> Few<'a, i64> {
    #[inline]
    pub(crate) fn integers(value: &'a Bound<PyAny>) -> Option<Self> {
        Self::new(value, quick_integer)
    }
}

/// The answer `of` each cell: a number if all `shapes` are empty, and else an array. `None` if the
/// arrays differ in shape or anything is wrong, for a batch to broadcast them or to say what.
#[inline]
pub(crate) fn answers<'py, T: Element + IntoPyObject<'py>>(
    py: Python<'py>,
    shapes: &[&[usize]],
    of: impl Fn(usize) -> Option<T>,
) -> Option<Bound<'py, PyAny>> {
    let mut shapes = shapes.iter().filter(|shape| !shape.is_empty());
    let Some(&shape) = shapes.next() else {
        return of(0)?.into_bound_py_any(py).ok();
    };
    if shapes.any(|&other| other != shape) || threads(None).is_err() {
        return None;
    }
    let array = PyArrayDyn::<T>::zeros(py, shape, false);
    // SAFETY: the array is new, so nothing else refers to it.
    for (cell, answer) in unsafe { array.as_slice_mut() }.ok()?.iter_mut().enumerate() {
        *answer = of(cell)?;
    }
    Some(array.into_any())
}
