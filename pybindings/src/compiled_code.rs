//! New 21 as C functions, for numba's machine code to call. They need no Python thread.
//!
//! Numba's caches on disk call these by name, so their arguments must never change.

use std::hint::black_box;

use pyo3::prelude::*;
use twentyone_core::Real;
use twentyone_core::new21::{Chance, Moment, New21, Quantile};

use crate::numbers::exact_integer;

/// The bits of `n` or `q`, `k`, `max_pts` and `start`; a byte for the type of each, the first lowest;
/// and where to put the answer. It tells whether there is one.
type Function<T> = extern "C" fn(i64, i64, i64, i64, u32, &mut T) -> bool;

/// The byte of a type. That of `i64` is 0.
const UNSIGNED: u8 = 1;
const FLOAT: u8 = 2;

#[derive(Clone, Copy)]
struct Arguments([i64; 4], u32);

impl Arguments {
    #[inline]
    fn real(self, at: usize) -> Real {
        match (self.0[at], self.1.to_le_bytes()[at]) {
            (bits, UNSIGNED) => bits.cast_unsigned().into(),
            (bits, FLOAT) => f64::from_bits(bits.cast_unsigned()).into(),
            (number, _) => number.into(),
        }
    }

    #[inline]
    fn integer(self, at: usize) -> Option<i64> {
        match (self.0[at], self.1.to_le_bytes()[at]) {
            (bits, UNSIGNED) => (bits >= 0).then_some(bits),
            (bits, FLOAT) => exact_integer(f64::from_bits(bits.cast_unsigned())),
            (number, _) => Some(number),
        }
    }

    /// `None` if an argument is wrong, and `Some(None)` if one is NaN.
    #[inline(always)]
    #[expect(clippy::option_option)]
    fn game(self) -> Option<Option<New21>> {
        match (self.integer(1), self.integer(2), self.integer(3)) {
            (Some(k), Some(max_pts), Some(start)) => {
                New21::with_start(k, max_pts, start).ok().map(Some)
            }
            _ => New21::from_reals(self.real(1), self.real(2), self.real(3)).ok(),
        }
    }

    #[inline(always)]
    fn chance(self, chance: Chance) -> Option<f64> {
        Some(match (self.game()?, self.integer(0)) {
            (Some(game), Some(n)) => game.chance(chance, n.into()),
            (Some(game), None) => game.chance_of_real(chance, self.real(0)),
            (None, _) => f64::NAN,
        })
    }

    #[inline(always)]
    fn quantile(self, quantile: Quantile) -> Option<i64> {
        let q = f64::from_bits(self.0[0].cast_unsigned());
        self.game()??.quantile(quantile, q).ok()?.try_into().ok()
    }

    #[inline(always)]
    fn moment(self, moment: Moment) -> Option<f64> {
        Some(self.game()?.map_or(f64::NAN, |game| game.moment(moment)))
    }
}

/// The address of each function, by its name in `twentyone.new21`. `q` is a float and has the byte
/// 0, and the moments ignore their first argument.
#[pyfunction]
pub(crate) fn new21_addresses() -> [(&'static str, usize); 9] {
    macro_rules! address {
        ($name:literal: $method:ident($stat:expr) -> $answer:ty) => {{
            extern "C" fn function<const ANY_TYPES: bool>(
                first: i64,
                k: i64,
                max_pts: i64,
                start: i64,
                types: u32,
                out: &mut $answer,
            ) -> bool {
                // Apart, so that a call with integers saves no registers for the other types.
                if !ANY_TYPES && types != 0 {
                    let general = black_box(function::<true> as Function<$answer>);
                    return general(first, k, max_pts, start, types, out);
                }
                let answer = Arguments([first, k, max_pts, start], types).$method($stat);
                answer.map(|answer| *out = answer).is_some()
            }
            ($name, function::<false> as Function<$answer> as usize)
        }};
    }
    [
        address!("cdf": chance(Chance::Cdf) -> f64),
        address!("sf": chance(Chance::Sf) -> f64),
        address!("pmf": chance(Chance::Pmf) -> f64),
        address!("ppf": quantile(Quantile::Ppf) -> i64),
        address!("isf": quantile(Quantile::Isf) -> i64),
        address!("mean": moment(Moment::Mean) -> f64),
        address!("var": moment(Moment::Var) -> f64),
        address!("std": moment(Moment::Std) -> f64),
        address!("expected_draws": moment(Moment::ExpectedDraws) -> f64),
    ]
}
