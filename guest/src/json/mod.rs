//! JSON without a tree: a line is validated once, and only what a query asks for is decoded.

mod scan;
mod string_end;
mod text;
mod value;
mod write;

pub use scan::{Fault, MAX_DEPTH, Scanner};
pub use text::{Text, code_unit};
pub use value::Json;
pub use write::{Overflow, Writer};

#[cfg(test)]
mod tests;
