//! The bit game: players take turns clearing set bits of a number.
//!
//! Which bits are cleared does not matter, so it is the counting game whose target is the number
//! of set bits.

use num_bigint::BigUint;

use crate::array::{Batch, Chunk};
use crate::counting::{CountingGame, Match, Rule};
use crate::parameter::{Domain, Parameter};
use crate::{Array, Error, Execution, Monitor, Output, Real, Result, simd};

/// The most bits that all the successors of a number may have together.
pub const MAX_SUCCESSOR_BITS: u64 = 1 << 32;

/// Numbers that are answered between two requests for more. Memory is the limit here.
const LINE: usize = 32;

const N: Parameter = Parameter::new("n", Domain::Natural);

/// The number of set bits of `n`.
///
/// # Errors
/// If `n` is negative or not whole.
pub fn ones(n: Real) -> Result<u64> {
    N.check(n).map(|()| n.ones().unwrap_or(0))
}

/// The player who wins, 1 or 2, from each number of `n`. `game` makes the counting game for a
/// target, with the numbers of bits that a turn may clear as its moves.
///
/// ```
/// use twentyone_core::counting::{CountingGame, Moves, Rule};
/// use twentyone_core::{Array, Execution, Order, Output, bits};
///
/// let one_bit_a_turn = |target| CountingGame::new(target, Moves::new([1])?, Rule::Reach);
/// let mut winners = [0; 3];
/// let mut out = Output::new(&mut winners, &[3], Order::RowMajor)?;
/// bits::fill_winner(&Array::from(&[8, 3, 0][..]), &one_bit_a_turn, &mut out, &Execution::default())?;
/// assert_eq!(winners, [1, 2, 2]);
/// # Ok::<(), twentyone_core::Error>(())
/// ```
///
/// # Errors
/// If a number is negative or not whole, the game cannot be solved, or the monitor stops the work.
pub fn fill_winner(
    n: &Array,
    game: &dyn Fn(i64) -> Result<CountingGame>,
    out: &mut Output<i8>,
    execution: &Execution,
) -> Result<()> {
    let batch = Batch([(N, n)]);
    batch.admit(out, &execution.monitor)?;
    let game = game(n.most_ones() as i64)?;
    if game.has_memory() || game.rule() == Rule::Exceed {
        let wanted = "one without a deck, allowed or the rule exceed";
        return Err(Error::invalid("game", wanted, "one with some"));
    }
    let verdicts = game.verdicts(&execution.monitor)?;
    // Bit c says that c set bits lose. A shift by 64 wraps round to bit 0, which may need a flip.
    let losses = (0..64).fold(0, |losses, ones| losses | u64::from(verdicts.loses(ones)) << ones);
    let flip = u64::from(verdicts.loses(64) != verdicts.loses(0));
    let kernel = move |chunk: &Chunk<1>, cells: &mut [i8]| {
        let [numbers] = chunk.lanes;
        simd::vectorized(
            #[inline(always)]
            move || {
                let answer = |cells: &mut [i8], numbers: &[i64]| {
                    for (cell, ones) in cells.iter_mut().zip(numbers.iter().map(|n| n.count_ones()))
                    {
                        let loses = losses.wrapping_shr(ones) ^ (u64::from(ones) >> 6 & flip);
                        *cell = 1 + (loses & 1) as i8;
                    }
                };
                let ((lines, last_cells), (number_lines, last_numbers)) =
                    (cells.as_chunks_mut::<LINE>(), numbers.as_chunks::<LINE>());
                for (cells, numbers) in lines.iter_mut().zip(number_lines) {
                    simd::prefetch(numbers.as_ptr().wrapping_byte_add(4096), LINE);
                    answer(cells, numbers);
                }
                answer(last_cells, last_numbers);
            },
        );
    };
    batch.fill(out, execution, 1, || kernel, |[n]| verdicts.winner(n.ones().unwrap_or(0)))
}

fn set_bits(n: &BigUint) -> impl DoubleEndedIterator<Item = u64> {
    (0..n.bits()).filter(|&bit| n.bit(bit))
}

/// The numbers that clearing one bit of `n` leaves, ascending.
///
/// # Errors
/// Past [`MAX_SUCCESSOR_BITS`], or if `monitor` stops the work.
pub fn successors(n: &BigUint, monitor: &Monitor) -> Result<Vec<BigUint>> {
    let bits = n.bits().saturating_mul(n.count_ones());
    if bits > MAX_SUCCESSOR_BITS {
        let subject = "for successors, the bits of n times its set bits";
        return Err(Error::limit(subject, MAX_SUCCESSOR_BITS, bits));
    }
    let without = |bit| {
        let mut successor = n.clone();
        successor.set_bit(bit, false);
        monitor.tick(n.bits() as usize / 16).map(|()| successor)
    };
    set_bits(n).rev().map(without).collect()
}

/// The `count` lowest set bits of `n`, as a number.
pub fn lowest(n: &BigUint, count: usize) -> BigUint {
    let mut mask = BigUint::ZERO;
    set_bits(n).take(count).for_each(|bit| mask.set_bit(bit, true));
    mask
}

/// Clears the bits of `mask` from `n`, as the next turn of `referee`, and gives what is left.
///
/// # Errors
/// If `mask` has a bit that `n` lacks, or its number of bits is no legal move. Nothing changes then.
pub fn clear(referee: &mut Match, n: &BigUint, mask: &BigUint) -> Result<BigUint> {
    if mask & n != *mask {
        return Err(Error::invalid("the bits to clear", "set in n", format_args!("{mask:#b}")));
    }
    referee.add(mask.count_ones() as i64).map(|()| n - mask)
}
