//! Arguments and outputs, and their shapes.

use super::cursor::Cursor;
use super::element::{Element, Primitive};
use crate::error::tuple;
use crate::parameter::Parameter;
use crate::{Error, Real, Result};

/// An argument of a batch call: numbers of any type, in any layout.
///
/// ```
/// use twentyone_core::Array;
///
/// let scalar = Array::scalar(10_i64);
/// let column = Array::from(&[1_u8, 2, 3][..]).with_shape(&[3, 1])?;
/// assert_eq!((scalar.shape(), column.shape()), (&[][..], &[3, 1][..]));
/// # Ok::<(), twentyone_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Array<'a> {
    pub(super) data: Data<'a>,
    shape: Vec<usize>,
    /// In bytes for [`Data::Bytes`], and else in numbers; so is `offset`.
    strides: Vec<isize>,
    pub(super) offset: usize,
}

/// An array, and the parameter that it is given for.
pub(crate) type Argument<'a> = (Parameter<'a>, &'a Array<'a>);

#[derive(Clone, Debug)]
pub(super) enum Data<'a> {
    Bytes { bytes: &'a [u8], element: Element, swapped: bool },
    Reals(Vec<Real>),
    Progression { first: i64, step: i64 },
}

impl<'a> Array<'a> {
    /// One number, which broadcasts against any shape.
    pub fn scalar(value: impl Into<Real>) -> Self {
        Self {
            data: Data::Reals(vec![value.into()]),
            shape: Vec::new(),
            strides: Vec::new(),
            offset: 0,
        }
    }

    /// `len` integers from `first`, `step` apart, which take no memory. All must fit an `i64`.
    pub fn progression(first: i64, step: i64, len: usize) -> Self {
        Self::line(Data::Progression { first, step }, len, 1)
    }

    /// A view of raw memory: element `index` begins at byte `offset + Σ index · strides`. It need
    /// not be aligned, and `swapped` says that its byte order is not this machine's.
    ///
    /// # Errors
    /// If the view reaches outside `bytes`.
    pub fn from_bytes(
        bytes: &'a [u8],
        element: Element,
        swapped: bool,
        shape: &[usize],
        strides: &[isize],
        offset: usize,
    ) -> Result<Self> {
        let inside = |reach: std::ops::Range<isize>| {
            offset.checked_add_signed(reach.start).is_some()
                && offset.saturating_add_signed(reach.end) <= bytes.len()
        };
        if !Self::reach(element, shape, strides).is_some_and(inside) {
            let wanted = format!("within its {} bytes", bytes.len());
            let layout = format!("shape {shape:?} and strides {strides:?}");
            return Err(Error::invalid("a view", wanted, layout));
        }
        Ok(Self {
            data: Data::Bytes { bytes, element, swapped },
            shape: shape.to_vec(),
            strides: strides.to_vec(),
            offset,
        })
    }

    /// The bytes that a view touches, counted from its first element; `None` if no memory could
    /// hold it.
    pub fn reach(
        element: Element,
        shape: &[usize],
        strides: &[isize],
    ) -> Option<std::ops::Range<isize>> {
        if shape.len() != strides.len() {
            return None;
        }
        if shape.contains(&0) {
            return Some(0..0);
        }
        let mut reach = 0_isize..element.size() as isize;
        for (&len, &stride) in shape.iter().zip(strides) {
            let span = isize::try_from(len - 1).ok()?.checked_mul(stride)?;
            reach = reach.start.checked_add(span.min(0))?..reach.end.checked_add(span.max(0))?;
        }
        Some(reach)
    }

    /// The numbers of a one-dimensional array, laid out in `shape` with the last axis fastest.
    ///
    /// # Errors
    /// If the array has more axes, or another number of elements.
    pub fn with_shape(mut self, shape: &[usize]) -> Result<Self> {
        if self.shape.len() != 1 || cell_count(shape) != Some(self.shape[0]) {
            let wanted = format!("a division of the single axis of {}", tuple(&self.shape));
            return Err(Error::invalid("shape", wanted, tuple(shape)));
        }
        let step = self.strides[0];
        self.strides = (dense_strides(shape).iter().map(|stride| stride * step)).collect();
        self.shape = shape.to_vec();
        Ok(self)
    }

    /// The same array with its axes of length 1 repeated to fill `shape`.
    ///
    /// # Errors
    /// If `shape` differs in any other way.
    pub fn broadcast_to(mut self, shape: &[usize]) -> Result<Self> {
        if shape.len() != self.shape.len() || !self.broadcasts_to(shape) {
            let wanted = format!("a repetition of {}", tuple(&self.shape));
            return Err(Error::invalid("shape", wanted, tuple(shape)));
        }
        self.strides = (0..shape.len()).map(|axis| self.stride(axis, shape.len())).collect();
        self.shape = shape.to_vec();
        Ok(self)
    }

    pub(super) fn broadcasts_to(&self, shape: &[usize]) -> bool {
        let mut axes = self.shape.iter().rev().zip(shape.iter().rev());
        self.shape.len() <= shape.len() && axes.all(|(&own, &len)| own == 1 || own == len)
    }

    /// The length of each axis.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The number in every cell, if the layout says that there is just one.
    pub(crate) fn only(&self) -> Option<Real> {
        let repeats = |(&len, &stride): (&usize, &isize)| len == 1 || (len > 1 && stride == 0);
        self.shape.iter().zip(&self.strides).all(repeats).then(|| self.real_at(self.offset))
    }

    pub(crate) fn is_progression(&self) -> bool {
        matches!(self.data, Data::Progression { .. })
    }

    /// Of the cells of an output that it meets in one run, one `every` so many, with this `shape`
    /// of at most one long axis.
    pub(super) fn every(&self, every: usize, output: (&[usize], Order), shape: &[usize]) -> Self {
        let stride = self.walk(output.0, output.1).stride() * every as isize;
        Self { shape: shape.to_vec(), strides: vec![stride; shape.len()], ..self.clone() }
    }

    /// Some `indices` along an `axis` of a broadcast shape that has `all`.
    pub(crate) fn part(&self, axis: usize, all: usize, indices: &std::ops::Range<usize>) -> Self {
        let mut own = self.clone();
        if let Some(axis) =
            (axis + self.shape.len()).checked_sub(all).filter(|&axis| self.shape[axis] > 1)
        {
            own.offset =
                self.offset.wrapping_add_signed(indices.start as isize * self.strides[axis]);
            own.shape[axis] = indices.len();
        }
        own
    }

    /// With just these `axes` of a broadcast shape that has `all`, in this order. The others have length 1.
    pub(crate) fn along(&self, axes: &[usize], all: usize) -> Self {
        let length = |&axis: &usize| {
            (axis + self.shape.len()).checked_sub(all).map_or(1, |own| self.shape[own])
        };
        let strides = axes.iter().map(|&axis| self.stride(axis, all)).collect();
        Self {
            data: self.data.clone(),
            shape: axes.iter().map(length).collect(),
            strides,
            offset: self.offset,
        }
    }

    /// No element has more set bits than this.
    pub(crate) fn most_ones(&self) -> u64 {
        let reals = if let Data::Reals(reals) = &self.data { &reals[..] } else { &[] };
        reals.iter().filter_map(|real| real.ones()).fold(64, u64::max)
    }

    /// Whether the numbers change along `axis` of a broadcast shape with `axes` axes.
    pub(crate) fn varies(&self, axis: usize, axes: usize) -> bool {
        self.stride(axis, axes) != 0
    }

    fn stride(&self, axis: usize, axes: usize) -> isize {
        match (axis + self.shape.len()).checked_sub(axes) {
            Some(own) if self.shape[own] > 1 => self.strides[own],
            _ => 0,
        }
    }

    /// The shape with each axis that only repeats itself cut to one element.
    pub(crate) fn distinct_shape(&self) -> Vec<usize> {
        let axes = self.shape.iter().zip(&self.strides);
        axes.map(|(&len, &stride)| if stride == 0 { len.min(1) } else { len }).collect()
    }

    /// The order in which this array's elements meet the cells of `shape`.
    pub(crate) fn walk(&self, shape: &[usize], order: Order) -> Cursor {
        let axes = (0..shape.len()).map(|axis| (shape[axis], self.stride(axis, shape.len())));
        match order {
            Order::RowMajor => Cursor::new(self.offset, axes.rev()),
            Order::ColumnMajor => Cursor::new(self.offset, axes),
        }
    }

    pub(super) fn real_at(&self, offset: usize) -> Real {
        match self.data {
            Data::Reals(ref reals) => reals[offset],
            Data::Progression { first, step } => term(first, step, offset).into(),
            Data::Bytes { bytes, element, swapped } => {
                element.real(element.widen_one(&bytes[offset..], swapped))
            }
        }
    }

    fn line(data: Data<'a>, len: usize, stride: usize) -> Self {
        Self { data, shape: vec![len], strides: vec![stride as isize], offset: 0 }
    }
}

#[inline(always)]
pub(super) fn term(first: i64, step: i64, index: usize) -> i64 {
    first.wrapping_add(step.wrapping_mul(index as i64))
}

impl<'a, T: Primitive> From<&'a [T]> for Array<'a> {
    fn from(numbers: &'a [T]) -> Self {
        let data = Data::Bytes {
            bytes: bytemuck::cast_slice(numbers),
            element: T::ELEMENT,
            swapped: false,
        };
        Self::line(data, numbers.len(), size_of::<T>())
    }
}

impl From<Vec<Real>> for Array<'_> {
    fn from(numbers: Vec<Real>) -> Self {
        let len = numbers.len();
        Self::line(Data::Reals(numbers), len, 1)
    }
}

/// How the cells of an output lie in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(clippy::exhaustive_enums, reason = "memory has no other order without gaps")]
pub enum Order {
    /// The last axis is fastest, as in C.
    RowMajor,
    /// The first axis is fastest, as in Fortran.
    ColumnMajor,
}

/// Where a batch call puts its answers. The arguments broadcast to its shape.
#[derive(Debug)]
pub struct Output<'a, T> {
    pub(crate) cells: &'a mut [T],
    pub(crate) shape: &'a [usize],
    pub(crate) order: Order,
    pub(crate) keep_on_refusal: bool,
}

impl<'a, T> Output<'a, T> {
    /// An output that is left untouched if the call is refused.
    ///
    /// # Errors
    /// If `cells` is not as long as `shape` says.
    pub fn new(cells: &'a mut [T], shape: &'a [usize], order: Order) -> Result<Self> {
        if cell_count(shape) != Some(cells.len()) {
            let wanted = format!("as long as shape {}", tuple(shape));
            return Err(Error::invalid("out", wanted, cells.len()));
        }
        Ok(Self { cells, shape, order, keep_on_refusal: true })
    }

    /// The cells, in the order of their memory.
    pub fn cells(&mut self) -> &mut [T] {
        self.cells
    }

    /// Lets a refused call leave the cells half written, which saves a pass over large arguments.
    #[must_use]
    pub fn disposable(mut self) -> Self {
        self.keep_on_refusal = false;
        self
    }
}

/// The shape that named shapes broadcast to.
///
/// # Errors
/// If two of them differ in an axis where neither has length 1.
pub fn broadcast_shape(shapes: &[(&str, &[usize])]) -> Result<Vec<usize>> {
    let axes = shapes.iter().map(|(_, shape)| shape.len()).max();
    let mut common = vec![1; axes.unwrap_or(0)];
    for (_, shape) in shapes {
        for (common, &len) in common.iter_mut().rev().zip(shape.iter().rev()) {
            if *common == 1 {
                *common = len;
            } else if len != 1 && len != *common {
                let arrays = shapes.iter().filter(|(_, shape)| !shape.is_empty());
                let named = arrays.map(|(name, shape)| format!("{name} {}", tuple(shape)));
                let named = named.collect::<Vec<_>>().join(", ");
                let message = format!("these shapes do not broadcast together: {named}");
                return Err(Error::refused(message));
            }
        }
    }
    Ok(common)
}

/// The number of cells in `shape`, unless that overflows.
pub(crate) fn cell_count(shape: &[usize]) -> Option<usize> {
    if shape.contains(&0) {
        return Some(0);
    }
    (shape.iter()).try_fold(1_usize, |count, &len| count.checked_mul(len))
}

/// The strides, in elements, of a row-major array without gaps.
pub(crate) fn dense_strides(shape: &[usize]) -> Vec<isize> {
    let mut strides = vec![1_isize; shape.len()];
    for axis in (1..shape.len()).rev() {
        strides[axis - 1] = strides[axis].wrapping_mul(shape[axis] as isize);
    }
    strides
}
