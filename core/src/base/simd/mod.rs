//! The choice of vector instructions, made at run time so that one build serves every CPU.

mod lanes;

use std::sync::atomic::{AtomicUsize, Ordering};

pub(crate) use lanes::{Lanes, Pair, Scalar, Single, Vector};
use once_cell::race::OnceBox;
use pulp::{Simd, WithSimd};

use crate::{Error, Result};

/// Adding this to a float below 2^51 leaves the nearest integer in its low bits. Unlike a cast,
/// that becomes vector code on every CPU.
pub(crate) const ROUNDER: f64 = (3_u64 << 51) as f64;

/// The most lanes that a [`Pair`] of vectors has.
pub(crate) const WIDEST: usize = 16;

/// Starts on a cache line. A vector that lies across two is many times slower to store and load again.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(crate) struct Aligned<T>(pub(crate) T);

#[derive(Clone, Copy)]
enum Backend {
    #[cfg(target_arch = "x86_64")]
    Avx512(pulp::x86::V4),
    #[cfg(target_arch = "x86_64")]
    Avx2(pulp::x86::V3),
    #[cfg(target_arch = "aarch64")]
    Neon(pulp::aarch64::Neon),
    Portable(pulp::Scalar),
}

/// What this CPU can run, fastest first.
#[inline]
fn backends() -> &'static [(&'static str, Backend)] {
    static BACKENDS: OnceBox<Vec<(&str, Backend)>> = OnceBox::new();
    BACKENDS.get_or_init(|| Box::new(detect()))
}

fn detect() -> Vec<(&'static str, Backend)> {
    let candidates = [
        #[cfg(target_arch = "x86_64")]
        pulp::x86::V4::try_new().map(|simd| ("avx512", Backend::Avx512(simd))),
        #[cfg(target_arch = "x86_64")]
        pulp::x86::V3::try_new().map(|simd| ("avx2", Backend::Avx2(simd))),
        #[cfg(target_arch = "aarch64")]
        pulp::aarch64::Neon::try_new().map(|simd| ("neon", Backend::Neon(simd))),
        Some(("portable", Backend::Portable(pulp::Scalar))),
    ];
    candidates.into_iter().flatten().collect()
}

static SELECTED: AtomicUsize = AtomicUsize::new(0);

/// The instruction sets that this CPU can run, fastest first: some of "avx512", "avx2" and
/// "neon", and always "portable".
pub fn available() -> Vec<&'static str> {
    backends().iter().map(|(name, _)| *name).collect()
}

/// Makes the whole process use one instruction set, for tests and benchmarks. Until then, the
/// fastest is in use.
///
/// # Errors
/// If `name` is not [`available`].
pub fn select(name: &str) -> Result<()> {
    let names = available();
    let Some(position) = names.iter().position(|known| *known == name) else {
        let wanted = format!("one of {names:?} on this CPU");
        return Err(Error::invalid("the instruction set", wanted, name));
    };
    SELECTED.store(position, Ordering::Relaxed);
    Ok(())
}

/// Runs `kernel`, compiled for the selected instruction set.
#[inline(always)]
pub(crate) fn dispatch<K: WithSimd>(kernel: K) -> K::Output {
    match backends()[SELECTED.load(Ordering::Relaxed)].1 {
        #[cfg(target_arch = "x86_64")]
        Backend::Avx512(simd) => Simd::vectorize(simd, kernel),
        #[cfg(target_arch = "x86_64")]
        Backend::Avx2(simd) => Simd::vectorize(simd, kernel),
        #[cfg(target_arch = "aarch64")]
        Backend::Neon(simd) => Simd::vectorize(simd, kernel),
        Backend::Portable(simd) => portable(simd, kernel),
    }
}

/// Out of line as the others are, or each caller would get a copy of the kernel.
#[inline(never)]
fn portable<K: WithSimd>(simd: pulp::Scalar, kernel: K) -> K::Output {
    kernel.with_simd(simd)
}

/// Runs plain loops that the compiler vectorises. Mark the closure `#[inline(always)]`.
#[inline(always)]
pub(crate) fn vectorized<R>(loops: impl FnOnce() -> R) -> R {
    struct Loops<F>(F);

    impl<R, F: FnOnce() -> R> WithSimd for Loops<F> {
        type Output = R;

        #[inline(always)]
        fn with_simd<S: Simd>(self, _: S) -> R {
            self.0()
        }
    }
    dispatch(Loops(loops))
}

/// The positions of the set bits, from the lowest. It picks out those that no branch could guess.
#[inline(always)]
pub(crate) fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then_some(bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

/// Asks for `len` items that will soon be used, wherever they lie: they are not read. A CPU does not
/// look ahead across a page by itself.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
pub(crate) fn prefetch<T>(first: *const T, len: usize) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse) = pulp::core_arch::x86::Sse::try_new() {
        for at in (0..len * size_of::<T>()).step_by(64) {
            let line = first.wrapping_byte_add(at).cast();
            sse._mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(line);
        }
    }
}
