//! The compiled component, and one running copy of it under its limits.
//!
//! An export is looked up when it is called, so a component that lacks the newer ones still runs.

use std::time::{Duration, Instant};

use wasmtime::component::{Component, ComponentNamedList, InstancePre, Lift, Linker, Lower};
use wasmtime::{Config, Engine, ResourceLimiter, Store, Trap, UpdateDeadline, WasmBacktrace};

use super::bindings::GuestError;
use super::limits::{self, Limits};
use super::ticker::Ticker;
use super::wasi::{self, Grants};
use super::{SandboxBuilder, cache};
use crate::roots::ResolvedRoots;
use crate::{Error, ErrorKind, Result};

const MAX_TABLE_ELEMENTS: usize = 100_000;
const MAX_PANIC_CHARS: usize = 500;

/// How long a guest has to return by itself once its time is up.
const TIME_TO_WIND_UP: Duration = Duration::from_millis(700);

/// Where addresses are scarce, an instance reserves so much at a time.
const SMALL_RESERVATION: u64 = 64 << 20;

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
        // By default each instance reserves over 4 GiB of addresses, which spares its code the
        // checks of bounds.
        if limits::address_space().is_some() {
            config.memory_reservation(0).memory_reservation_for_growth(SMALL_RESERVATION);
            config.memory_guard_size(64 << 10);
        }
        let engine = Engine::new(&config)?;
        let cache_folder = settings.cache_folder.as_deref();
        let component = cache::load_or_compile(&engine, &settings.component, cache_folder)?;
        let mut linker = Linker::new(&engine);
        wasi::add_to_linker(&mut linker)?;
        Ok(Self { linked: linker.instantiate_pre(&component)?, ticker: Ticker::start(engine)? })
    }

    pub fn component(&self) -> &Component {
        self.linked.component()
    }

    pub fn imports(&self) -> Vec<String> {
        let component = self.linked.component().component_type();
        component.imports(self.linked.engine()).map(|(name, _)| name.to_owned()).collect()
    }

    /// Calls an export in `idle`, or in a new instance. An instance that trapped is not given back.
    pub fn run<Parameters: ComponentNamedList + Lower, Reply: Lift + 'static>(
        &self,
        idle: Option<Instance>,
        limits: &Limits,
        roots: &ResolvedRoots,
        export: Export,
        parameters: Parameters,
    ) -> Result<(Result<Reply>, Instance)> {
        let component = self.linked.component();
        let interface = export.interface.and_then(|name| component.get_export_index(None, name));
        let Some(function) = component.get_export_index(interface.as_ref(), export.name) else {
            return Err(ErrorKind::Internal.because(format!(
                "the component has no export {}. Use a component of this release.",
                export.name
            )));
        };
        let _ticking = self.ticker.keep_running();
        let data = StoreData::new(Grants::new(roots, limits.may_read_ahead)?, limits.clone());
        let Instance { mut store, instance } = match idle {
            Some(mut idle) => {
                *idle.store.data_mut() = StoreData { memory: idle.memory(), ..data };
                idle.store.set_epoch_deadline(1);
                idle
            }
            None => self.instantiate(data)?,
        };
        let outcome = instance
            .get_typed_func::<_, (Result<Reply, GuestError>,)>(&mut store, function)
            .and_then(|function| function.call(&mut store, parameters));
        // Dropping them closes whatever the guest left open.
        let grants = std::mem::take(&mut store.data_mut().grants);
        match outcome.map_err(wasmtime::Error::downcast::<Error>) {
            Ok((reply,)) => {
                let reply =
                    store.data().ensure_reply_is_of_use(&reply).and(reply.map_err(Error::from));
                Ok((reply, Instance { store, instance }))
            }
            Err(Ok(past_a_limit)) => Err(past_a_limit),
            Err(Err(trap)) => Err(crashed(&trap, &grants)),
        }
    }

    fn instantiate(&self, data: StoreData) -> Result<Instance> {
        let mut store = Store::new(self.linked.engine(), data);
        store.limiter(|data| data);
        store.set_epoch_deadline(1);
        store.epoch_deadline_callback(|mut store| {
            store.data_mut().ensure_may_go_on()?;
            Ok(UpdateDeadline::Continue(1))
        });
        match self.linked.instantiate(&mut store).map_err(wasmtime::Error::downcast::<Error>) {
            Ok(instance) => Ok(Instance { store, instance }),
            Err(Ok(past_a_limit)) => Err(past_a_limit),
            Err(Err(trap)) if trap.is::<Trap>() => Err(crashed(&trap, &store.data().grants)),
            Err(Err(error)) => Err(limits::out_of_memory(&error)),
        }
    }
}

/// A panic's message may quote a log, so it goes to the caller and not to the diagnostics.
fn crashed(trap: &wasmtime::Error, grants: &Grants) -> Error {
    let backtrace = trap.downcast_ref::<WasmBacktrace>().map(WasmBacktrace::to_string);
    tracing::error!("the guest trapped: {}\n{}", trap.root_cause(), backtrace.unwrap_or_default());
    let written = grants.written_to_stderr();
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
}

impl Instance {
    pub fn memory(&self) -> usize {
        self.store.data().memory
    }

    /// In its last call.
    pub fn bytes_read(&self) -> u64 {
        self.store.data().bytes_read
    }
}

pub struct StoreData {
    pub(super) grants: Grants,
    limits: Limits,
    memory: usize,
    bytes_read: u64,
    has_refused_a_read: bool,
    /// When it was first seen to run past its time.
    overdue_since: Option<Instant>,
}

impl StoreData {
    fn new(grants: Grants, limits: Limits) -> Self {
        Self {
            grants,
            limits,
            memory: 0,
            bytes_read: 0,
            has_refused_a_read: false,
            overdue_since: None,
        }
    }

    pub(super) fn refuses_read(&mut self) -> bool {
        self.has_refused_a_read |= self.limits.refuses_reads();
        self.has_refused_a_read
    }

    pub(super) fn count_read(&mut self, bytes: usize) {
        self.bytes_read += bytes as u64;
        self.limits.control.count_read(bytes);
    }

    fn ensure_may_go_on(&mut self) -> Result<()> {
        let Err(error) = self.limits.ensure_time_is_left() else { return Ok(()) };
        let overdue_since = self.overdue_since.get_or_insert_with(Instant::now);
        if overdue_since.elapsed() < TIME_TO_WIND_UP { Ok(()) } else { Err(error) }
    }

    /// A guest that was refused a read may take that for a log that cannot be read, and answer.
    fn ensure_reply_is_of_use<Reply>(&self, reply: &Result<Reply, GuestError>) -> Result<()> {
        self.limits.ensure_not_cancelled()?;
        if !self.has_refused_a_read || (self.limits.takes_partial_reply && reply.is_ok()) {
            return Ok(());
        }
        self.limits.ensure_time_is_left()
    }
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

    fn memory_grow_failed(&mut self, error: wasmtime::Error) -> wasmtime::Result<()> {
        Err(limits::out_of_memory(&error))?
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
