//! One module a query. Each reads events or transcripts, and names no log format.

pub mod inspect;
pub mod line;
mod page;
mod passage;
pub mod roots;
pub mod supervise;
pub mod tail;
