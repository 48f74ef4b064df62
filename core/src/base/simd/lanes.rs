//! A small vector abstraction, so that each formula is written once, with ordinary operators.

use std::ops::{Add, Div, Mul, Sub};

use pulp::Simd;

/// Some `f64` values that are computed in step.
pub(crate) trait Lanes:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    /// Proof that the CPU has the instructions.
    type Cpu: Copy;
    const LEN: usize;
    /// Whether [`mul_add`](Self::mul_add) rounds only once.
    const FUSED: bool;

    fn splat(cpu: Self::Cpu, value: f64) -> Self;
    fn cpu(self) -> Self::Cpu;
    /// A `value` in as many lanes.
    #[inline(always)]
    fn like(self, value: f64) -> Self {
        Self::splat(self.cpu(), value)
    }
    /// The first [`Self::LEN`] of `values`.
    fn load(cpu: Self::Cpu, values: &[f64]) -> Self;
    /// The same for integers below 2^52. Without AVX-512, a cast takes three times as long.
    fn load_small(cpu: Self::Cpu, values: &[u64]) -> Self;
    fn store(self, values: &mut [f64]);
    /// `self * factor + term`, fused where the CPU does that quickly.
    fn mul_add(self, factor: Self, term: Self) -> Self;
    /// `then` in the lanes where `self < bound`, and `otherwise` in the rest.
    fn if_below(self, bound: Self, then: Self, otherwise: Self) -> Self;
    /// A bit for each lane where `self < bound`, the first lowest.
    fn bits_below(self, bound: Self) -> u64;
    #[inline(always)]
    fn any_below(self, bound: Self) -> bool {
        self.bits_below(bound) != 0
    }
    fn min(self, other: Self) -> Self;
    fn abs(self) -> Self;
    fn sqrt(self) -> Self;
}

/// One lane, which rounds exactly as a [`Vector`] of the same instruction set does.
#[derive(Clone, Copy)]
pub(crate) struct Single<S>(S, pub(crate) f64);

/// One lane, on any CPU.
pub(crate) type Scalar = Single<pulp::Scalar>;

impl From<f64> for Scalar {
    #[inline(always)]
    fn from(value: f64) -> Self {
        Self(pulp::Scalar, value)
    }
}

/// One register.
#[derive(Clone, Copy)]
pub(crate) struct Vector<S: Simd>(S, S::f64s);

/// Twice the lanes, so that one half computes while the other waits for a result.
#[derive(Clone, Copy)]
pub(crate) struct Pair<L>(L, L);

macro_rules! operator {
    ($trait:ident, $method:ident, $vector_method:ident) => {
        impl<S> $trait for Single<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0, self.1.$method(other.1))
            }
        }

        impl<S: Simd> $trait for Vector<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0, self.0.$vector_method(self.1, other.1))
            }
        }

        impl<L: Lanes> $trait for Pair<L> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0), self.1.$method(other.1))
            }
        }
    };
}
operator!(Add, add, add_f64s);
operator!(Sub, sub, sub_f64s);
operator!(Mul, mul, mul_f64s);
operator!(Div, div, div_f64s);

impl<S: Simd> Lanes for Single<S> {
    type Cpu = S;
    const LEN: usize = 1;
    const FUSED: bool = !S::IS_SCALAR;

    #[inline(always)]
    fn splat(cpu: S, value: f64) -> Self {
        Self(cpu, value)
    }

    #[inline(always)]
    fn cpu(self) -> S {
        self.0
    }

    #[inline(always)]
    fn load(cpu: S, values: &[f64]) -> Self {
        Self(cpu, values[0])
    }

    #[inline(always)]
    fn load_small(cpu: S, values: &[u64]) -> Self {
        Self(cpu, values[0] as i64 as f64)
    }

    #[inline(always)]
    fn store(self, values: &mut [f64]) {
        values[0] = self.1;
    }

    #[inline(always)]
    fn mul_add(self, factor: Self, term: Self) -> Self {
        if Self::FUSED {
            Self(self.0, self.1.mul_add(factor.1, term.1))
        } else {
            self * factor + term
        }
    }

    #[inline(always)]
    fn if_below(self, bound: Self, then: Self, otherwise: Self) -> Self {
        if self.any_below(bound) { then } else { otherwise }
    }

    #[inline(always)]
    fn bits_below(self, bound: Self) -> u64 {
        (self.1 < bound.1).into()
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        self.if_below(other, self, other)
    }

    #[inline(always)]
    fn abs(self) -> Self {
        Self(self.0, self.1.abs())
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        Self(self.0, self.1.sqrt())
    }
}

impl<S: Simd> Lanes for Vector<S> {
    type Cpu = S;
    const LEN: usize = S::F64_LANES;
    const FUSED: bool = !S::IS_SCALAR;

    #[inline(always)]
    fn splat(cpu: S, value: f64) -> Self {
        Self(cpu, cpu.splat_f64s(value))
    }

    #[inline(always)]
    fn cpu(self) -> S {
        self.0
    }

    #[inline(always)]
    fn load(cpu: S, values: &[f64]) -> Self {
        let bytes = bytemuck::cast_slice(&values[..Self::LEN]);
        Self(cpu, bytemuck::pod_read_unaligned(bytes))
    }

    #[inline(always)]
    fn load_small(cpu: S, values: &[u64]) -> Self {
        let (bits, power) =
            (Self::load(cpu, bytemuck::cast_slice(values)), Self::splat(cpu, (1_u64 << 52) as f64));
        Self(cpu, cpu.or_f64s(bits.1, power.1)) - power
    }

    #[inline(always)]
    fn store(self, values: &mut [f64]) {
        bytemuck::cast_slice_mut(&mut values[..Self::LEN])
            .copy_from_slice(bytemuck::bytes_of(&self.1));
    }

    #[inline(always)]
    fn mul_add(self, factor: Self, term: Self) -> Self {
        Self(self.0, self.0.mul_add_e_f64s(self.1, factor.1, term.1))
    }

    #[inline(always)]
    fn if_below(self, bound: Self, then: Self, otherwise: Self) -> Self {
        let below = self.0.less_than_f64s(self.1, bound.1);
        Self(self.0, self.0.select_f64s(below, then.1, otherwise.1))
    }

    #[inline(always)]
    fn bits_below(self, bound: Self) -> u64 {
        let below = self.0.less_than_f64s(self.1, bound.1);
        // The compiler does not find this instruction by itself.
        #[cfg(target_arch = "x86_64")]
        if let Some(cpu) = (&self.0 as &dyn std::any::Any).downcast_ref::<pulp::x86::V3>() {
            return cpu
                .avx
                ._mm256_movemask_pd(bytemuck::pod_read_unaligned(bytemuck::bytes_of(&below)))
                as u64;
        }
        // A mask has a bit for each lane already, or else a word.
        match bytemuck::bytes_of(&below) {
            &[bits] => bits.into(),
            words => {
                words.iter().step_by(8).rfold(0, |bits, &byte| bits << 1 | u64::from(byte & 1))
            }
        }
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Self(self.0, self.0.min_f64s(self.1, other.1))
    }

    #[inline(always)]
    fn abs(self) -> Self {
        Self(self.0, self.0.abs_f64s(self.1))
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        Self(self.0, self.0.sqrt_f64s(self.1))
    }
}

impl<L: Lanes> Lanes for Pair<L> {
    type Cpu = L::Cpu;
    const LEN: usize = 2 * L::LEN;
    const FUSED: bool = L::FUSED;

    #[inline(always)]
    fn splat(cpu: L::Cpu, value: f64) -> Self {
        Self(L::splat(cpu, value), L::splat(cpu, value))
    }

    #[inline(always)]
    fn cpu(self) -> L::Cpu {
        self.0.cpu()
    }

    #[inline(always)]
    fn load(cpu: L::Cpu, values: &[f64]) -> Self {
        Self(L::load(cpu, values), L::load(cpu, &values[L::LEN..]))
    }

    #[inline(always)]
    fn load_small(cpu: L::Cpu, values: &[u64]) -> Self {
        Self(L::load_small(cpu, values), L::load_small(cpu, &values[L::LEN..]))
    }

    #[inline(always)]
    fn store(self, values: &mut [f64]) {
        self.0.store(values);
        self.1.store(&mut values[L::LEN..]);
    }

    #[inline(always)]
    fn mul_add(self, factor: Self, term: Self) -> Self {
        Self(self.0.mul_add(factor.0, term.0), self.1.mul_add(factor.1, term.1))
    }

    #[inline(always)]
    fn if_below(self, bound: Self, then: Self, otherwise: Self) -> Self {
        Self(
            self.0.if_below(bound.0, then.0, otherwise.0),
            self.1.if_below(bound.1, then.1, otherwise.1),
        )
    }

    #[inline(always)]
    fn bits_below(self, bound: Self) -> u64 {
        self.0.bits_below(bound.0) | self.1.bits_below(bound.1) << L::LEN
    }

    #[inline(always)]
    fn min(self, other: Self) -> Self {
        Self(self.0.min(other.0), self.1.min(other.1))
    }

    #[inline(always)]
    fn abs(self) -> Self {
        Self(self.0.abs(), self.1.abs())
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        Self(self.0.sqrt(), self.1.sqrt())
    }
}
