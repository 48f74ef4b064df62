//! Refusing what memory cannot hold. Linux grants such a request, and kills the process later.

use std::fs;

use pyo3::exceptions::PyMemoryError;
use pyo3::prelude::*;

/// Smaller requests are not worth reading files for.
const WORTH_ASKING: f64 = 256e6;

/// Raises `MemoryError` unless an array of `shape`, with `item_bytes` a cell, may fit.
pub(crate) fn check(subject: &str, shape: &[usize], item_bytes: usize) -> PyResult<()> {
    let bytes = (shape.iter()).fold(item_bytes as f64, |bytes, &len| bytes * len.max(1) as f64);
    let unaddressable = bytes >= isize::MAX as f64;
    if unaddressable || (!shape.contains(&0) && bytes > WORTH_ASKING && bytes > available()) {
        let size = bytes / 1e9;
        return Err(PyMemoryError::new_err(format!(
            "{subject} has shape {shape:?} and takes {size:.1} GB, more memory than is available"
        )));
    }
    Ok(())
}

/// [`check`] for an array of 64-bit numbers with one axis.
#[pyfunction]
pub(crate) fn check_memory(subject: &str, len: usize) -> PyResult<()> {
    check(subject, &[len], size_of::<f64>())
}

/// An empty vector with room for every cell of `shape`.
pub(crate) fn try_with_capacity<T>(subject: &str, shape: &[usize]) -> PyResult<Vec<T>> {
    check(subject, shape, size_of::<T>())?;
    let mut items = Vec::new();
    let reserved = items.try_reserve_exact(shape.iter().product());
    reserved.map_err(|error| PyMemoryError::new_err(format!("{subject}: {error}")))?;
    Ok(items)
}

/// The free memory and swap, or a container's limit if that is less. Infinite where unknown.
fn available() -> f64 {
    let number = |path, key: &str| -> Option<f64> {
        let text = fs::read_to_string(path).ok()?;
        let line = text.lines().find_map(|line| line.strip_prefix(key))?;
        line.split_whitespace().next()?.parse().ok()
    };
    let kibibytes = |key| number("/proc/meminfo", key).unwrap_or(f64::INFINITY);
    let machine = 1024.0 * (kibibytes("MemAvailable:") + kibibytes("SwapFree:"));
    let limits = ["/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"];
    limits.iter().filter_map(|&path| number(path, "")).fold(machine, f64::min)
}
