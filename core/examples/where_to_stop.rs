//! For each die, the total to stop at that most often ends on 19, 20 or 21.
//!
//! Run it with `cargo run --release --example where_to_stop`.

use twentyone_core::new21::{Chance, Games};
use twentyone_core::{Array, Execution, Order, Output, Result};

fn main() -> Result<()> {
    let (dice, stops) = ([4, 6, 10, 13], 21);
    let games = Games {
        k: &Array::progression(1, 1, stops),
        max_pts: &Array::from(&dice[..]).with_shape(&[dice.len(), 1])?,
        start: &Array::scalar(0_i64),
    };
    let at_most = |n: i64| -> Result<Vec<f64>> {
        let (mut cells, shape) = (vec![0.0; dice.len() * stops], [dice.len(), stops]);
        let mut out = Output::new(&mut cells, &shape, Order::RowMajor)?;
        games.chance(Chance::Cdf, &Array::scalar(n), &mut out, &Execution::default())?;
        Ok(cells)
    };
    let chances: Vec<_> = at_most(21)?.iter().zip(at_most(18)?).map(|(a, b)| a - b).collect();
    for (die, row) in dice.iter().zip(chances.chunks(stops)) {
        if let Some((k, chance)) = (1..).zip(row).max_by(|a, b| a.1.total_cmp(b.1)) {
            println!("d{die}: stop at {k}, and end on 19 to 21 with probability {chance:.4}");
        }
    }
    Ok(())
}
