//! Any hashable objects, numbered as they come up.

use hashbrown::HashTable;
use numpy::PyReadonlyArray1;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBool, PyInt, PyList, PyString, PyTuple};
use pyo3::{PyTraverseError, PyVisit};

use super::functions::{Any, no_memory};
use super::grid::{self, Grid};
use crate::callback::{are_equal, hash};
use crate::errors::wrong_kind;
use crate::numbers::small_integer;

pub(super) const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

/// A hash with its best bits at both ends, where a table reads it.
#[inline]
pub(super) fn spread(hash: u32) -> u64 {
    u64::from(hash) * (1 + (1 << 32))
}

/// The form of objects that are plain integers, or plain tuples of so many.
#[derive(Clone)]
struct Form {
    is_tuple: bool,
    row: Vec<i64>,
}

impl Form {
    /// Fills the row with an object, if it has this form.
    #[inline]
    fn read(&mut self, object: &Any) -> Option<&[i64]> {
        let integer = |own: &Any| {
            let is_plain =
                own.is_exact_instance_of::<PyInt>() || own.is_exact_instance_of::<PyBool>();
            is_plain
                .then(|| small_integer(own.cast().ok()?))?
                .filter(|own| own.unsigned_abs() < grid::MOST)
        };
        if self.is_tuple {
            let fields = object.cast_exact::<PyTuple>().ok()?.iter_borrowed();
            if fields.len() != self.row.len() {
                return None;
            }
            for (cell, field) in self.row.iter_mut().zip(fields) {
                *cell = integer(&field)?;
            }
        } else {
            self.row[0] = integer(object)?;
        }
        Some(&self.row)
    }
}

#[pyclass(module = "twentyone._native")]
#[derive(Default)]
pub(crate) struct Objects {
    pub(super) all: Vec<Py<PyAny>>,
    /// Has those with the form of the first, while the others are text and so equal to none of them.
    grid: Option<(Form, Grid)>,
    /// Has the rest.
    table: Table,
    /// Has them all, once an object of another form is looked for, which may equal one in the grid.
    full_table: PyOnceLock<Table>,
}

/// The hash and the number of some objects.
#[derive(Default)]
struct Table(HashTable<(u32, u32)>);

impl Table {
    #[cold]
    fn of(py: Python, all: &[Py<PyAny>]) -> PyResult<Self> {
        let mut table = Self::default();
        for (number, object) in (0..).zip(all) {
            table.number(all, "a state", object.bind(py), number)?;
        }
        Ok(table)
    }

    /// The hash of an object, and its number among `all` if it has one here.
    #[inline]
    fn look_up(&self, all: &[Py<PyAny>], name: &str, object: &Any) -> PyResult<(u32, Option<u32>)> {
        let py = object.py();
        let unhashable = |error: PyErr| {
            let wanted = "hashable, as numbers, text, tuples and frozensets are";
            if error.is_instance_of::<PyTypeError>(py) {
                wrong_kind(name, wanted, object)
            } else {
                error
            }
        };
        let key = ((hash(object).map_err(unhashable)? as u64).wrapping_mul(GOLDEN) >> 32) as u32;
        for &(other, number) in self.0.iter_hash(spread(key)) {
            if other == key && are_equal(all[number as usize].bind(py), object)? {
                return Ok((key, Some(number)));
            }
        }
        Ok((key, None))
    }

    /// The number of an object, which is `next` if it had none.
    #[inline]
    fn number(&mut self, all: &[Py<PyAny>], name: &str, object: &Any, next: u32) -> PyResult<u32> {
        let (key, found) = self.look_up(all, name, object)?;
        if found.is_none() {
            let rehash = |own: &(u32, u32)| spread(own.0);
            self.0.try_reserve(1, rehash).map_err(no_memory)?;
            self.0.insert_unique(spread(key), (key, next), rehash);
        }
        Ok(found.unwrap_or(next))
    }
}

impl Objects {
    /// The number of an object if the grid can hold it, which is `next` if it had none.
    #[inline]
    fn by_grid(&mut self, object: &Any, next: u32) -> Option<u32> {
        let (form, grid) = self.grid.as_mut()?;
        let row = form.read(object)?;
        let place = grid.place(row).or_else(|| {
            grid.cover(row.iter().map(|&field| (field, field)), next as usize)?;
            grid.place(row)
        })?;
        grid.cells[place] = grid.cells[place].min(next);
        Some(grid.cells[place])
    }

    /// The number of an object, which errors call by this `name`.
    #[inline]
    pub(super) fn number(&mut self, name: &str, object: Any) -> PyResult<u32> {
        let next = self.all.len() as u32;
        let number = if let Some(number) = self.by_grid(&object, next) {
            number
        } else {
            if self.grid.is_some() && !object.is_exact_instance_of::<PyString>() {
                (self.table, self.grid) = (Table::of(object.py(), &self.all)?, None);
            }
            self.table.number(&self.all, name, &object, next)?
        };
        if number == next {
            self.all.try_reserve(1).map_err(no_memory)?;
            self.all.push(object.unbind());
        }
        Ok(number)
    }
}

#[pymethods]
impl Objects {
    #[new]
    fn new(objects: Vec<Any>) -> PyResult<Self> {
        let mut own = Self::default();
        if let Some(first) = objects.first() {
            let len = first.cast_exact::<PyTuple>().ok().map(PyTupleMethods::len);
            let mut form = Form { is_tuple: len.is_some(), row: vec![0; len.unwrap_or(1)] };
            own.grid = form.read(first).map(Grid::new).map(|grid| (form, grid));
        }
        objects.into_iter().try_for_each(|object| own.number("a state", object).map(drop))?;
        Ok(own)
    }

    fn __len__(&self) -> usize {
        self.all.len()
    }

    fn find(&self, state: &Any) -> PyResult<Option<u32>> {
        let (py, mut table) = (state.py(), &self.table);
        if let Some((form, grid)) = &self.grid {
            if let Some(row) = form.clone().read(state) {
                let number = grid.place(row).map(|at| grid.cells[at]);
                return Ok(number.filter(|&own| own != grid::NONE));
            }
            if !state.is_exact_instance_of::<PyString>() {
                table = self.full_table.get_or_try_init(py, || Table::of(py, &self.all))?;
            }
        }
        Ok(table.look_up(&self.all, "state", state)?.1)
    }

    fn take<'py>(&self, numbers: PyReadonlyArray1<'py, u32>) -> PyResult<Bound<'py, PyList>> {
        PyList::new(numbers.py(), numbers.as_slice()?.iter().map(|&own| &self.all[own as usize]))
    }

    fn __traverse__(&self, visit: PyVisit) -> Result<(), PyTraverseError> {
        self.all.iter().try_for_each(|object| visit.call(object))
    }
}
