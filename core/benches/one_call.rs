//! The time of each scalar function of New 21 when Rust calls it, for `benchmarks/bench_compiled.py`.
//!
//! Each line of input names a function and a file of rows (n, k, `max_pts`) as 64-bit integers. The
//! reply is the seconds that one call takes, in a pass over those rows.

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;
use std::{fs, io};

use twentyone_core::new21::New21;

fn seconds<T>(rows: &[[i64; 3]], ask: impl Fn(New21, i64) -> T) -> Result<f64, Box<dyn Error>> {
    let began = Instant::now();
    for &[n, k, max_pts] in rows {
        black_box(ask(New21::new(k, max_pts)?, n));
    }
    Ok(began.elapsed().as_secs_f64() / rows.len() as f64)
}

fn main() -> Result<(), Box<dyn Error>> {
    for line in io::stdin().lines() {
        let line = line?;
        let (name, file) = line.split_once(' ').ok_or("give a function and a file")?;
        let bytes = fs::read(file)?;
        let rows: Vec<_> = bytes.chunks_exact(24).map(bytemuck::pod_read_unaligned).collect();
        let time = match name {
            "cdf" => seconds(&rows, New21::cdf),
            "ppf" => seconds(&rows, |game, _| game.ppf(black_box(0.3))),
            "var" => seconds(&rows, |game, _| game.var()),
            _ => Err(format!("{name} is not timed").into()),
        };
        println!("{}", time?);
    }
    Ok(())
}
