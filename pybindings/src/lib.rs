//! `twentyone._native`: converts arguments, calls the core once, and translates its error.

#![expect(clippy::needless_pass_by_value, reason = "PyO3 converts to owned values")]

mod answers;
mod arguments;
mod bits;
mod blackjack;
mod callback;
mod choices;
mod compiled_code;
mod counting;
mod dice;
mod distribution;
mod either;
mod errors;
mod execution;
mod few;
mod memory;
mod new21;
mod numbers;
mod output;
mod race;
mod races;
mod rivals;
mod rules;

use pyo3::prelude::*;

#[pymodule(gil_used = false)]
mod _native {
    use pyo3::prelude::*;
    use twentyone_core::simd;

    #[pymodule_export]
    use crate::bits::{bits_lowest, bits_number, bits_successors, bits_winner};
    #[pymodule_export]
    use crate::blackjack::{PyBlackjack, PyChart, card_value, dealer_tables};
    #[pymodule_export]
    use crate::choices::choices;
    #[pymodule_export]
    use crate::compiled_code::new21_addresses;
    #[pymodule_export]
    use crate::counting::{PyGame, PyHeaps, PyMatch, interval_winner};
    #[pymodule_export]
    use crate::dice::PyDraw;
    #[pymodule_export]
    use crate::distribution::{PyDistribution, central_share};
    #[pymodule_export]
    use crate::errors::LimitError;
    use crate::errors::OrRaise;
    #[pymodule_export]
    use crate::memory::{check_memory, free_memory};
    #[pymodule_export]
    use crate::new21::{
        Shortcut, new21_chance, new21_check_sweep, new21_moment, new21_quantile,
        new21_quick_chance, new21_quick_moment, new21_quick_quantile, new21_rvs, new21_sweep,
        new21_sweep_uses_tables,
    };
    #[pymodule_export]
    use crate::race::{PyCourse, PyRace, best_stop};
    #[pymodule_export]
    use crate::races::{
        check_exact_cells, place, races_answer, races_check, races_parts, races_telling_faces,
    };
    #[pymodule_export]
    use crate::rivals::{PyPig, PyPigMatch, PyShowdown, showdown_limit, winning_chances};
    #[pymodule_export]
    use crate::rules::{Columns, Objects, PyBestPlay, PyMarkov, follow_chain, follow_game};

    #[pymodule_export]
    use crate::numbers::whole_number;

    #[pymodule_export]
    const MAX_FACES: usize = twentyone_core::dice::MAX_FACES;
    #[pymodule_export]
    const MAX_LISTED: u64 = twentyone_core::counting::MAX_LISTED;
    #[pymodule_export]
    const MAX_RELATED_MOVES: u64 = twentyone_core::counting::MAX_RELATED_MOVES;
    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pyfunction]
    fn instruction_sets() -> Vec<&'static str> {
        simd::available()
    }

    #[pyfunction]
    fn select_instruction_set(name: &str) -> PyResult<()> {
        simd::select(name).or_raise()
    }
}
