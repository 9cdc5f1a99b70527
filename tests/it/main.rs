//! The real binary and the real component, driven as users drive them.

#[allow(dead_code)]
mod support;
