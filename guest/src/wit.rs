//! The types of `wit/`. Queries build their replies from these directly.

#[allow(
    unsafe_code,
    clippy::all,
    clippy::undocumented_unsafe_blocks,
    reason = "generated glue for the canonical ABI"
)]
pub mod bindings {
    wit_bindgen::generate!({
        path: "../wit",
        additional_derives: [PartialEq, Clone],
        default_bindings_module: "crate::wit::bindings",
        pub_export_macro: true,
        disable_run_ctors_once_workaround: true,
    });
}

pub use bindings::exports::subwatch::logs::shares;
pub use bindings::subwatch::logs::{common, inspect, recorded, roots, supervise, tail};

impl common::Error {
    /// The kind as replies spell it, and the cause.
    pub fn parts(&self) -> (&'static str, &str) {
        match self {
            Self::InvalidArgument(cause) => ("invalid-argument", cause),
            Self::NotFound(cause) => ("not-found", cause),
            Self::OutsideRoots(cause) => ("outside-roots", cause),
            Self::NotALog(cause) => ("not-a-log", cause),
            Self::MalformedLine(cause) => ("malformed-line", cause),
            Self::TooLarge(cause) => ("too-large", cause),
            Self::Forbidden(cause) => ("forbidden", cause),
            Self::Other(cause) => ("internal", cause),
        }
    }
}
