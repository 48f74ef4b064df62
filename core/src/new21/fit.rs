//! The form in which the polynomial of a block is stored.

/// Δ(y) = `at_edge` + (y + 1/2) · `chord`(y), at the position y from the middle of a block. Each
/// coefficient is a *row*: a polynomial in 1/W.
pub(super) struct Fit {
    pub(super) at_edge: &'static [f64],
    /// The rows are joined by their length, from 1: the higher the power, the fewer terms matter.
    pub(super) chord: [&'static [f64]; 8],
}
