//! Turning one argument into slices of 64-bit lanes, a chunk at a time.

use super::cursor::Cursor;
use super::element::{Element, Wide};
use super::view::{Argument, Array, Data, Order, term};
use crate::Real;
use crate::parameter::{Domain, Parameter};
use crate::simd::{self, ROUNDER};

/// The floats that [`ROUNDER`] can round.
const QUICK_FLOATS: f64 = (1_u64 << 51) as f64;

/// Reads an argument in the order of an output's cells.
pub(crate) struct Reader<'a> {
    parameter: Parameter<'a>,
    array: &'a Array<'a>,
    walk: Cursor,
    /// The lane of an argument that is the same in every cell.
    constant: Option<i64>,
    widened: Vec<i64>,
    lanes: Vec<i64>,
}

impl<'a> Reader<'a> {
    pub(crate) fn new((parameter, array): Argument<'a>, shape: &[usize], order: Order) -> Self {
        let (walk, constant) =
            (array.walk(shape, order), array.only().and_then(|only| parameter.lane(only)));
        Self { parameter, array, walk, constant, widened: Vec::new(), lanes: Vec::new() }
    }

    /// The lanes of all that an argument holds, in row-major order; `None` if one has no lane.
    pub(crate) fn all(argument: Argument) -> Option<Vec<i64>> {
        let (shape, mut irregular) = (argument.1.shape(), Vec::new());
        let mut reader = Reader::new(argument, shape, Order::RowMajor);
        let lanes = reader.read(0, shape.iter().product(), &mut irregular).to_vec();
        irregular.is_empty().then_some(lanes)
    }

    /// The number that `cell` meets, as it was given.
    pub(crate) fn real(&mut self, cell: usize) -> Real {
        self.array.real_at(self.walk.seek(cell))
    }

    /// The bytes that `len` cells from `first` meet, if they are one run, and else none.
    pub(crate) fn memory(&mut self, first: usize, len: usize) -> &'a [u8] {
        match self.array.data {
            Data::Bytes { bytes, element, .. } if self.walk.stride() == element.size() as isize => {
                let offset = self.walk.seek(first);
                let len = if self.walk.left_in_row() < len { 0 } else { len };
                &bytes[offset..][..len * element.size()]
            }
            _ => &[],
        }
    }

    /// The lanes of `len` cells from `first`. A number that has no lane (it is missing, refused
    /// or too large) gets a placeholder, and its position is added to `irregular`.
    pub(crate) fn read(&mut self, first: usize, len: usize, irregular: &mut Vec<usize>) -> &[i64] {
        if let Some(lane) = self.constant {
            if self.lanes.len() < len {
                self.lanes.resize(len, lane);
            }
            return &self.lanes[..len];
        }
        let parameter = self.parameter;
        let mut lane_of = |position, real| {
            parameter.lane(real).unwrap_or_else(|| {
                irregular.push(position);
                parameter.placeholder()
            })
        };
        let offset = self.walk.seek(first);
        let (element, widened) = match self.array.data {
            Data::Reals(ref reals) => {
                let reals = (0..len).map(|_| reals[self.walk.next_run(1).0]);
                self.lanes.clear();
                (self.lanes).extend(reals.enumerate().map(|(at, real)| lane_of(at, real)));
                return &self.lanes;
            }
            Data::Progression { first, step } => {
                self.widened.resize(len, 0);
                simd::vectorized(
                    #[inline(always)]
                    || self.walk.gather(&mut self.widened, |at| term(first, step, at)),
                );
                (Element::I64, &self.widened[..])
            }
            Data::Bytes { bytes, element, swapped } => {
                let is_wide_run = (element.size(), self.walk.stride(), swapped) == (8, 8, false)
                    && self.walk.left_in_row() >= len;
                let run =
                    is_wide_run.then(|| bytemuck::try_cast_slice(&bytes[offset..][..len * 8]));
                if let Some(Ok(in_place)) = run {
                    (element, in_place)
                } else {
                    self.widened.resize(len, 0);
                    simd::vectorized(
                        #[inline(always)]
                        || element.widen(bytes, swapped, &mut self.walk, &mut self.widened),
                    );
                    (element, &self.widened[..])
                }
            }
        };

        // Another thread may write to the caller's memory. So a kernel that would trip over some
        // 64 bits reads a copy, made in the pass that checks it.
        let own = own_lanes(parameter, element);
        let takes_anything = parameter.takes_any_lane();
        if takes_anything && own.is_some_and(|own| all_within(own, widened)) {
            return widened;
        }
        self.lanes.resize(len, 0);
        if !takes_anything && own.is_some_and(|own| copy_within(own, widened, &mut self.lanes)) {
            return &self.lanes;
        }
        if element.wide() == Wide::Float && parameter.greatest_float().is_none() {
            if round_floats(parameter, widened, &mut self.lanes) {
                return &self.lanes;
            }
        } else {
            self.lanes.fill(UNDECIDED);
        }
        for (at, (lane, &number)) in self.lanes.iter_mut().zip(widened).enumerate() {
            if *lane == UNDECIDED {
                *lane = lane_of(at, element.real(number));
            }
        }
        &self.lanes
    }
}

/// Marks a lane that the quick loops leave to [`Parameter::lane`].
const UNDECIDED: i64 = i64::MIN;

/// The numbers from `least` to `least + span`, as bits that wrap round.
#[derive(Clone, Copy)]
struct Bounds {
    least: u64,
    span: u64,
}

impl Bounds {
    #[inline(always)]
    fn hold(self, number: i64) -> bool {
        (number as u64).wrapping_sub(self.least) <= self.span
    }
}

/// The numbers of a type that are their own lanes.
fn own_lanes(parameter: Parameter, element: Element) -> Option<Bounds> {
    let (least, most) = parameter.lanes().into_inner();
    let (least, most) = match (element.wide(), parameter.greatest_float()) {
        // The bits of floats from 0 are in the order of their values.
        (Wide::Float, Some(greatest)) => (0, greatest.to_bits().into()),
        (Wide::Float, _) | (_, Some(_)) => return None,
        (Wide::Signed, _) => (least, most.min(i64::MAX.into())),
        (Wide::Unsigned, _) => (least.max(0), most),
    };
    (least <= most).then_some(Bounds { least: least as u64, span: (most - least) as u64 })
}

fn all_within(bounds: Bounds, numbers: &[i64]) -> bool {
    bounds.span == u64::MAX
        || simd::vectorized(
            #[inline(always)]
            || numbers.iter().fold(true, |all, &number| all & bounds.hold(number)),
        )
}

fn copy_within(bounds: Bounds, numbers: &[i64], copy: &mut [i64]) -> bool {
    simd::vectorized(
        #[inline(always)]
        || {
            copy.iter_mut().zip(numbers).fold(true, |all, (copy, &number)| {
                *copy = number;
                all & bounds.hold(number)
            })
        },
    )
}

/// Rounds the ordinary floats to their lanes, and tells whether that was all of them.
fn round_floats(parameter: Parameter, floats: &[i64], lanes: &mut [i64]) -> bool {
    let least = (*parameter.lanes().start() as f64).max(-QUICK_FLOATS);
    let most = (*parameter.lanes().end() as f64).min(QUICK_FLOATS);
    let down = parameter.domain == Domain::Floor;
    let up = parameter.domain == Domain::Ceiling;
    simd::vectorized(
        #[inline(always)]
        || {
            let mut all = true;
            for (lane, &bits) in lanes.iter_mut().zip(floats) {
                let value = f64::from_bits(bits as u64);
                let shifted = value + ROUNDER;
                let nearest = shifted - ROUNDER;
                let rounded = shifted.to_bits().wrapping_sub(ROUNDER.to_bits()) as i64;
                let rounded = rounded
                    .wrapping_sub((down & (nearest > value)).into())
                    .wrapping_add((up & (nearest < value)).into());
                let ordinary =
                    (least <= value) & (value <= most) & (down | up | (nearest == value));
                *lane = if ordinary { rounded } else { UNDECIDED };
                all &= ordinary;
            }
            all
        },
    )
}
