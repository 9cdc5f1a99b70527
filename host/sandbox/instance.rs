//! The compiled component, and one running copy of it under its limits.
//!
//! An export is looked up when it is called, so a component that lacks the newer ones still runs.

use std::time::{Duration, Instant};

use wasmtime::component::{ComponentNamedList, InstancePre, Lift, Linker, Lower};
use wasmtime::{Config, Engine, ResourceLimiter, Store, UpdateDeadline, WasmBacktrace};

use super::bindings::GuestError;
use super::ticker::Ticker;
use super::wasi::{self, Grants};
use super::{Control, SandboxBuilder, cache};
use crate::roots::ResolvedRoots;
use crate::{Error, ErrorKind, Result};

const MAX_TABLE_ELEMENTS: usize = 100_000;
const MAX_PANIC_CHARS: usize = 500;

/// A function of `wit/`.
#[derive(Clone, Copy)]
pub struct Export {
    pub interface: Option<&'static str>,
    pub name: &'static str,
}

impl Export {
    pub const fn of_world(name: &'static str) -> Self {
        Self { interface: None, name }
    }
}

pub struct Program {
    linked: InstancePre<StoreData>,
    ticker: Ticker,
}

impl Program {
    pub fn load(settings: &SandboxBuilder) -> Result<Self> {
        Self::compile_and_link(settings).map_err(|error| {
            let cause =
                format!("the component could not be loaded: {error:#}. Reinstall subwatch.");
            ErrorKind::Internal.because(cause)
        })
    }

    fn compile_and_link(settings: &SandboxBuilder) -> wasmtime::Result<Self> {
        let mut config = Config::new();
        config.epoch_interruption(true);
        // Maps for debuggers and profilers are a third of the compiled code, and are read at every
        // start.
        config.generate_address_map(false).native_unwind_info(cfg!(windows));
        let engine = Engine::new(&config)?;
        let cache_folder = settings.cache_folder.as_deref();
        let component = cache::load_or_compile(&engine, &settings.component, cache_folder)?;
        let mut linker = Linker::new(&engine);
        wasi::add_to_linker(&mut linker)?;
        Ok(Self { linked: linker.instantiate_pre(&component)?, ticker: Ticker::start(engine)? })
    }

    pub fn engine(&self) -> &Engine {
        self.linked.engine()
    }

    pub fn imports(&self) -> Vec<String> {
        let component = self.linked.component().component_type();
        component.imports(self.engine()).map(|(name, _)| name.to_owned()).collect()
    }

    /// Calls an export in `idle`, or in a new instance. An instance that trapped is not given back.
    pub fn run<Parameters: ComponentNamedList + Lower, Reply: Lift + 'static>(
        &self,
        idle: Option<Instance>,
        limits: Limits,
        roots: &ResolvedRoots,
        export: Export,
        parameters: Parameters,
    ) -> Result<(Result<Reply, GuestError>, Instance)> {
        let component = self.linked.component();
        let interface = export.interface.and_then(|name| component.get_export_index(None, name));
        let Some(function) = component.get_export_index(interface.as_ref(), export.name) else {
            return Err(ErrorKind::Internal.because(format!(
                "the component has no export {}. Use a component of this release.",
                export.name
            )));
        };
        let _ticking = self.ticker.keep_running();
        let (mut store, instance) = match idle {
            Some(idle) => (idle.store, Some(idle.instance)),
            None => (self.new_store(), None),
        };
        store.data_mut().begin_query(roots, limits);
        store.set_epoch_deadline(1);
        let call = || {
            let instance = instance.map_or_else(|| self.linked.instantiate(&mut store), Ok)?;
            let function = instance.get_typed_func(&mut store, function)?;
            let (reply,) = function.call(&mut store, parameters)?;
            wasmtime::Result::<_>::Ok((reply, instance))
        };
        let outcome = call();
        // Dropping them closes whatever the guest left open.
        let grants = store.data_mut().grants.take();
        match outcome.map_err(wasmtime::Error::downcast::<Error>) {
            Ok((reply, instance)) => Ok((reply, Instance { store, instance, shard: None })),
            Err(Ok(past_a_limit)) => Err(past_a_limit),
            Err(Err(trap)) => Err(crashed(&trap, grants)),
        }
    }

    fn new_store(&self) -> Store<StoreData> {
        let data = StoreData {
            grants: None,
            limits: Limits::default(),
            began: Instant::now(),
            memory: 0,
            bytes_read: 0,
        };
        let mut store = Store::new(self.engine(), data);
        store.limiter(|data| data);
        store.epoch_deadline_callback(|store| {
            store.data().check_time()?;
            Ok(UpdateDeadline::Continue(1))
        });
        store
    }
}

/// A panic's message may quote a log, so it goes to the caller and not to the diagnostics.
fn crashed(trap: &wasmtime::Error, grants: Option<Grants>) -> Error {
    let backtrace = trap.downcast_ref::<WasmBacktrace>().map(WasmBacktrace::to_string);
    tracing::error!("the guest trapped: {}\n{}", trap.root_cause(), backtrace.unwrap_or_default());
    let written = grants.map(|grants| grants.written_to_stderr()).unwrap_or_default();
    let mut cause = written.split_whitespace().collect::<Vec<_>>().join(" ");
    if cause.is_empty() {
        cause = trap.root_cause().to_string();
    }
    ErrorKind::Internal.because(format!(
        "the log reader crashed ({cause:.MAX_PANIC_CHARS$}). The next query gets a new one. This \
         is a fault of subwatch: report it, with what it prints under SUBWATCH_LOG=debug."
    ))
}

pub struct Instance {
    store: Store<StoreData>,
    instance: wasmtime::component::Instance,
    /// The shard of the logs that it remembers for the cost of all.
    pub shard: Option<u32>,
}

impl Instance {
    pub fn memory(&self) -> usize {
        self.store.data().memory
    }

    pub fn bytes_read(&self) -> u64 {
        self.store.data().bytes_read
    }
}

#[derive(Default)]
pub struct Limits {
    pub memory: usize,
    pub timeout: Duration,
    pub control: Control,
}

pub struct StoreData {
    pub(super) grants: Option<Grants>,
    limits: Limits,
    began: Instant,
    memory: usize,
    bytes_read: u64,
}

impl StoreData {
    fn begin_query(&mut self, roots: &ResolvedRoots, limits: Limits) {
        self.grants = Some(Grants::new(roots));
        self.limits = limits;
        self.began = Instant::now();
    }

    pub(super) fn count_read(&mut self, bytes: usize) {
        self.bytes_read += bytes as u64;
        self.limits.control.count_read(bytes);
    }

    fn check_time(&self) -> Result<()> {
        if self.limits.control.is_cancelled() {
            Err(ErrorKind::Timeout.because("the query was cancelled."))
        } else if self.began.elapsed() >= self.limits.timeout {
            Err(timed_out(self.limits.timeout))
        } else {
            Ok(())
        }
    }
}

pub fn timed_out(timeout: Duration) -> Error {
    let seconds = timeout.as_secs_f64();
    ErrorKind::Timeout.because(format!(
        "the query was stopped after {seconds} s. Narrow it, or start subwatch with a longer \
         --timeout."
    ))
}

impl ResourceLimiter for StoreData {
    fn memory_growing(
        &mut self,
        current: usize,
        desired: usize,
        _: Option<usize>,
    ) -> wasmtime::Result<bool> {
        self.memory = self.memory.saturating_add(desired - current);
        if self.memory > self.limits.memory {
            let limit = self.limits.memory >> 20;
            Err(ErrorKind::TooLarge.because(format!(
                "the query needs more than {limit} MiB of memory. Narrow it to one agent or a \
                 shorter period."
            )))?;
        }
        Ok(true)
    }

    fn table_growing(
        &mut self,
        _: usize,
        desired: usize,
        _: Option<usize>,
    ) -> wasmtime::Result<bool> {
        Ok(desired <= MAX_TABLE_ELEMENTS)
    }
}
