//! `subwatch serve`.
