//! A number as a caller gave it.

use std::fmt::{self, Display};

/// Any real number, infinity or NaN, kept well enough that no integer passes through a float.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Real {
    floor: i128,
    is_whole: bool,
    nearest: f64,
}

impl Real {
    /// Stands for a missing value.
    pub const NAN: Self = Self::from_parts(0, false, f64::NAN);

    /// A number from its floor (saturated), whether it equals its floor, and the nearest `f64`.
    pub const fn from_parts(floor: i128, is_whole: bool, nearest: f64) -> Self {
        Self { floor, is_whole, nearest }
    }

    pub(crate) fn floor(self) -> i128 {
        self.floor
    }

    pub(crate) fn ceil(self) -> i128 {
        self.floor.saturating_add((!self.is_whole).into())
    }

    pub(crate) fn is_whole(self) -> bool {
        self.is_whole
    }

    pub(crate) fn nearest(self) -> f64 {
        self.nearest
    }

    pub(crate) fn is_nan(self) -> bool {
        self.nearest.is_nan()
    }
}

macro_rules! from_integer {
    ($($integer:ty),*) => {$(
        impl From<$integer> for Real {
            fn from(value: $integer) -> Self {
                Self::from_parts(value.into(), true, value as f64)
            }
        }
    )*};
}
from_integer!(i64, u64, i128);

impl From<f64> for Real {
    fn from(value: f64) -> Self {
        let floor = value.floor();
        Self::from_parts(floor as i128, floor == value && value.is_finite(), value)
    }
}

impl Display for Real {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_whole && self.nearest.abs() < 1e30 {
            write!(f, "{}", self.floor)
        } else if self.is_whole && self.nearest.is_infinite() {
            let sign = if self.floor < 0 { "negative " } else { "" };
            write!(f, "a {sign}number of over 308 digits")
        } else if !self.is_whole && self.nearest.fract() == 0.0 && self.nearest.abs() < 1e30 {
            write!(f, "a number between {} and {}", self.floor, self.ceil())
        } else {
            write!(f, "{:?}", self.nearest)
        }
    }
}
