//! Running the component: read-only folders and nothing else, within limits of memory and time.

mod bindings;
mod cache;
mod control;
mod instance;
mod limits;
mod logs;
mod pool;
mod reads;
mod route;
mod ticker;
mod typed;
pub mod types;
mod wasi;

use std::borrow::Cow;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

pub use self::control::Control;
use self::instance::{Instance, Program};
pub(crate) use self::limits::timed_out;
pub use self::logs::Logs;
use self::pool::Pool;
use crate::{Result, Roots};

/// The component that understands logs, for running in another WebAssembly host.
pub const COMPONENT: &[u8] = &EMBEDDED;

/// A constant alone would be copied into the binary for each place that uses it.
static EMBEDDED: [u8; include_bytes!(env!("COMPONENT_FILE")).len()] =
    *include_bytes!(env!("COMPONENT_FILE"));

/// Runs queries in the component. Share one between threads: it keeps instances for what they have
/// read, and spreads a query over all logs across the cores.
///
/// Queries block. In async code, call them through `spawn_blocking`.
pub struct Sandbox {
    settings: SandboxBuilder,
    program: OnceLock<Result<Program>>,
    pool: Pool<Instance>,
}

/// The settings of a [`Sandbox`].
#[derive(Clone)]
#[must_use]
pub struct SandboxBuilder {
    component: Cow<'static, [u8]>,
    cache_folder: Option<PathBuf>,
    memory_limit: usize,
    timeout: Duration,
}

impl SandboxBuilder {
    /// Keeps the compiled component in this folder, which has to be private to the user.
    /// Without one, each process compiles it anew, which takes a few seconds.
    pub fn cache_folder(self, folder: impl Into<PathBuf>) -> Self {
        Self { cache_folder: Some(folder.into()), ..self }
    }

    /// The most memory that one instance may use, in bytes, and that all idle ones keep together.
    /// Default: 1 GiB.
    pub fn memory_limit(self, bytes: usize) -> Self {
        Self { memory_limit: bytes, ..self }
    }

    /// The longest that one query may run. Default: 60 seconds.
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Runs another component instead of [`COMPONENT`], such as that of an earlier release. It
    /// needs only the exports of `wit/` that are asked of it; any other query is an `internal`
    /// error.
    pub fn component(self, wasm: impl Into<Cow<'static, [u8]>>) -> Self {
        Self { component: wasm.into(), ..self }
    }

    /// The sandbox. It loads the component at its first query, or at [`Sandbox::prepare`].
    pub fn build(self) -> Sandbox {
        Sandbox { pool: Pool::new(self.memory_limit), settings: self, program: OnceLock::new() }
    }
}

impl Sandbox {
    /// Starts from the default settings.
    pub fn builder() -> SandboxBuilder {
        SandboxBuilder {
            component: COMPONENT.into(),
            cache_folder: None,
            memory_limit: 1 << 30,
            timeout: Duration::from_secs(60),
        }
    }

    /// The queries, over the logs in `roots`.
    pub fn logs<'a>(&'a self, roots: &Roots) -> Logs<'a> {
        Logs::new(self, roots)
    }

    /// Loads the component now, so that the first query does not have to.
    pub fn prepare(&self) -> Result<()> {
        self.program().map(drop)
    }

    /// The names of the interfaces that the component imports: all that it could ask of a host.
    pub fn imports(&self) -> Result<Vec<String>> {
        self.program().map(Program::imports)
    }

    /// Fails, with the cause, unless the next process will find the compiled component in `folder`.
    pub(crate) fn check_cache(&self, folder: &Path) -> wasmtime::Result<()> {
        cache::check(self.program()?.component(), &self.settings.component, folder)
    }

    pub(crate) fn cache_folder(&self) -> Option<&Path> {
        self.settings.cache_folder.as_deref()
    }

    pub(crate) fn is_prepared(&self) -> bool {
        self.program.get().is_some()
    }

    pub(crate) fn timeout(&self) -> Duration {
        self.settings.timeout
    }

    fn program(&self) -> Result<&Program> {
        self.program.get_or_init(|| Program::load(&self.settings)).as_ref().map_err(Clone::clone)
    }
}

impl fmt::Debug for Sandbox {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Sandbox").finish_non_exhaustive()
    }
}
