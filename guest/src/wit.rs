//! The types of `wit/`. Queries use only its error; the rest is for the typed exports.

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

pub use bindings::subwatch::logs::common::Error;

impl Error {
    /// The kind as replies spell it.
    pub fn kind(&self) -> &'static str {
        self.kind_and_cause().0
    }

    pub fn cause(&self) -> &str {
        self.kind_and_cause().1
    }

    fn kind_and_cause(&self) -> (&'static str, &str) {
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
