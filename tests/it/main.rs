//! The real binary and the real component, driven as users drive them.

mod http;
mod store;
#[allow(dead_code)]
mod support;
