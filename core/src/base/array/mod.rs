//! Borrowed n-dimensional arguments, which broadcast as NumPy's do and are never expanded.

mod batch;
mod cursor;
mod element;
mod product;
mod reader;
mod view;

pub use batch::check_exact_cells;
pub(crate) use batch::{Batch, CHUNK, Chunk};
pub(crate) use cursor::Cursor;
pub use element::{Element, Primitive};
pub(crate) use product::Product;
pub(crate) use reader::Reader;
pub(crate) use view::{Argument, cell_count, dense_strides};
pub use view::{Array, Order, Output, broadcast_shape};
