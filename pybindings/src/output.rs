//! Where a vectorised call writes: a new array, or the caller's `out`.

use numpy::{Element, PyArrayDescrMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use twentyone_core::{Execution, Order, Output, Result};

use crate::answers::Answer;
use crate::arguments::{Argument, common_shape, data};
use crate::callback::{call, imported};
use crate::errors::{refusal, wrong_kind};
use crate::execution::{threads, with_progress};
use crate::memory;

/// The options that vectorised calls share.
#[derive(Default)]
pub(crate) struct Destination<'a, 'py> {
    /// The shape of a new array, if not that of the arguments.
    pub(crate) shape: Option<Vec<usize>>,
    pub(crate) out: Option<&'a Bound<'py, PyAny>>,
    pub(crate) threads: Option<&'a Bound<'py, PyAny>>,
    pub(crate) progress: Option<&'a Py<PyAny>>,
}

impl<'a, 'py> Destination<'a, 'py> {
    /// A new array, filled on these threads.
    pub(crate) fn on(threads: Option<&'a Bound<'py, PyAny>>) -> Self {
        Self { threads, ..Self::default() }
    }

    /// The same, with `progress` told now and then how many cells are done.
    pub(crate) fn telling(self, progress: Option<&'a Bound<'py, PyAny>>) -> Self {
        Self { progress: progress.map(Bound::as_unbound), ..self }
    }

    /// The array that `compute` fills, or its only number if all `arguments` are scalars.
    pub(crate) fn fill<T: Element + Copy>(
        self,
        py: Python<'py>,
        arguments: &[&Argument],
        compute: impl Fn(&mut Output<T>, &Execution) -> Result<()> + Sync,
    ) -> PyResult<Bound<'py, PyAny>> {
        self.fill_by(py, arguments, &compute)
    }

    /// Compiled once for all callers.
    #[inline(never)]
    fn fill_by<T: Element + Copy>(
        self,
        py: Python<'py>,
        arguments: &[&Argument],
        compute: &(dyn Fn(&mut Output<T>, &Execution) -> Result<()> + Sync),
    ) -> PyResult<Bound<'py, PyAny>> {
        let threads = threads(self.threads)?;
        let (out, shape) = self.resolve::<T>(arguments)?;
        let in_place = out.filter(|out| can_fill_in_place::<T>(out, arguments));
        let array = match in_place {
            Some(out) => out.clone(),
            None => empty(&numpy::dtype::<T>(py), &shape, arguments)?,
        };
        let order = if array.is_c_contiguous() { Order::RowMajor } else { Order::ColumnMajor };
        let cells = if array.is_empty() {
            &mut []
        } else {
            // SAFETY: the array is writable, aligned, contiguous and of dtype `T`, which is a plain
            // number. It is new or overlaps no argument, and outlives the slice.
            unsafe { std::slice::from_raw_parts_mut(data(&array).cast::<T>(), array.len()) }
        };
        let is_new = in_place.is_none();
        with_progress(py, self.progress, |monitor| {
            let output = Output::new(cells, &shape, order)?;
            let mut output = if is_new { output.disposable() } else { output };
            compute(&mut output, &Execution::new(threads, monitor))
        })?;
        deliver(array, out)
    }

    /// The fractions that `compute` gives for a shape, as one `Fraction` or an object array.
    pub(crate) fn fractions<A: Answer>(
        self,
        py: Python<'py>,
        arguments: &[&Argument],
        compute: impl FnOnce(&[usize], &Execution) -> Result<Vec<A>> + Send,
    ) -> PyResult<Bound<'py, PyAny>> {
        let threads = threads(self.threads)?;
        let (out, shape) = self.resolve::<Py<PyAny>>(arguments)?;
        let answers = with_progress(py, self.progress, |monitor| {
            compute(&shape, &Execution::new(threads, monitor))
        })?;
        let array = empty(&numpy::dtype::<Py<PyAny>>(py), &shape, &[])?;
        let cells = array.call_method0(intern!(py, "ravel"))?;
        for (cell, answer) in answers.into_iter().enumerate() {
            cells.set_item(cell, answer.to_python(py)?)?;
            py.check_signals()?;
        }
        deliver(array, out)
    }

    /// The checked `out`, and the shape of the answer.
    fn resolve<T: Element>(
        &self,
        arguments: &[&Argument],
    ) -> PyResult<(Option<&'a Bound<'py, PyUntypedArray>>, Vec<usize>)> {
        let out = self.out.map(checked_out::<T>).transpose()?;
        let given = out.map(|out| out.shape().to_vec()).or_else(|| self.shape.clone());
        Ok((out, given.map_or_else(|| common_shape(arguments), Ok)?))
    }
}

fn deliver<'py>(
    array: Bound<'py, PyUntypedArray>,
    out: Option<&Bound<'py, PyUntypedArray>>,
) -> PyResult<Bound<'py, PyAny>> {
    match out {
        Some(out) if !out.is(&array) => {
            call(imported!(out.py(), "operator", "setitem"), (out, out.py().Ellipsis(), array))?;
            Ok(out.clone().into_any())
        }
        None if array.ndim() == 0 => array.call_method0(intern!(array.py(), "item")),
        _ => Ok(array.into_any()),
    }
}

/// NumPy allocates, because it raises where Rust aborts, and it asks for huge pages. Like a
/// ufunc, this follows arguments that are all in Fortran order.
fn empty<'py>(
    dtype: &Bound<'py, numpy::PyArrayDescr>,
    shape: &[usize],
    arguments: &[&Argument],
) -> PyResult<Bound<'py, PyUntypedArray>> {
    let py = dtype.py();
    memory::check("the output", shape, dtype.itemsize())?;
    let has_layout = |a: &&&Argument| a.array.shape().iter().filter(|&&len| len > 1).count() > 1;
    let mut laid_out = arguments.iter().filter(has_layout).peekable();
    let column_major = laid_out.peek().is_some() && laid_out.all(|a| a.is_column_major);
    let request = (PyTuple::new(py, shape)?, dtype, if column_major { "F" } else { "C" });
    Ok(call(imported!(py, "numpy", "empty"), request)?.cast_into()?)
}

fn checked_out<'a, 'py, T: Element>(
    out: &'a Bound<'py, PyAny>,
) -> PyResult<&'a Bound<'py, PyUntypedArray>> {
    let wanted = numpy::dtype::<T>(out.py());
    let Ok(array) = out.cast::<PyUntypedArray>() else {
        return Err(wrong_kind("out", &format!("a NumPy array of {wanted}"), out));
    };
    let dtype = array.dtype();
    if (dtype.kind(), dtype.itemsize()) != (wanted.kind(), wanted.itemsize()) {
        let message = format!("out must be a NumPy array of {wanted}, but got dtype {dtype}");
        return Err(refusal::<PyTypeError>(message));
    }
    if !out.getattr("flags")?.getattr("writeable")?.is_truthy()? {
        return Err(refusal::<PyValueError>("out must be writable, but it is read-only"));
    }
    Ok(array)
}

fn can_fill_in_place<T>(out: &Bound<PyUntypedArray>, arguments: &[&Argument]) -> bool {
    let first = data(out).addr();
    let overlaps = |argument: &&Argument| {
        argument.memory.start < first + out.len() * size_of::<T>() && first < argument.memory.end
    };
    out.is_contiguous()
        && first.is_multiple_of(align_of::<T>())
        && out.dtype().is_native_byteorder() != Some(false)
        && !arguments.iter().any(overlaps)
}
