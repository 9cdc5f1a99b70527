//! What cuts across the queries.

mod edits;
mod masking;
mod narrowing;
mod scans;
mod strain;
