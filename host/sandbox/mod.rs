//! Running the component: read-only folders and nothing else, within limits of memory and time.

mod bindings;
mod cache;
mod control;
mod instance;
mod logs;
mod reads;
mod ticker;
mod typed;
pub mod types;
mod wasi;

use std::borrow::Cow;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Duration;

pub use self::control::Control;
pub(crate) use self::instance::timed_out;
use self::instance::{Instance, Program};
pub use self::logs::Logs;
use crate::{Result, Roots};

/// The component that understands logs, for running in another WebAssembly host.
pub const COMPONENT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/subwatch.wasm"));

/// An instance keeps its memory until it is dropped, so one that has grown past this is not kept.
const MAX_IDLE_MEMORY: usize = 320 << 20;

/// One for each shard of the logs, and one for quick polls while those are busy.
const MAX_IDLE_INSTANCES: usize = 3;

/// Runs queries in the component. Share one between threads: each call gets an instance to itself.
///
/// Queries block. In async code, call them through `spawn_blocking`.
pub struct Sandbox {
    settings: SandboxBuilder,
    program: OnceLock<Result<Program>>,
    /// Instances that remember what they have read, the one that has read most last.
    idle: Mutex<Vec<Instance>>,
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

    /// The most memory that one query may use, in bytes. Default: 1 GiB.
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
        Sandbox { settings: self, program: OnceLock::new(), idle: Mutex::default() }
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

    /// Whether the next process will find the compiled component in the cache folder.
    pub(crate) fn is_cached(&self) -> bool {
        let (Ok(program), Some(folder)) = (self.program(), self.cache_folder()) else {
            return false;
        };
        cache::holds(program.engine(), &self.settings.component, folder)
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

    /// For a shard, the instance that read it before, or else one that has read none.
    fn take_idle(&self, shard: Option<u32>) -> Option<Instance> {
        let mut idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let own = idle.iter().rposition(|instance| shard.is_none() || instance.shard == shard);
        let place = own.or_else(|| idle.iter().rposition(|instance| instance.shard.is_none()))?;
        Some(idle.remove(place))
    }

    fn keep_idle(&self, instance: Instance) {
        if instance.memory() > MAX_IDLE_MEMORY {
            return;
        }
        let mut idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        idle.push(instance);
        idle.sort_by_key(Instance::bytes_read);
        if idle.len() > MAX_IDLE_INSTANCES {
            idle.remove(0);
        }
    }
}

impl fmt::Debug for Sandbox {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Sandbox").finish_non_exhaustive()
    }
}
