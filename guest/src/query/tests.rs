//! What cuts across the queries.

mod edits;
mod masking;
mod narrowing;
mod places;
mod scans;
mod strain;
