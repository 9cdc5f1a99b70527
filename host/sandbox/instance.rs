//! The compiled component, and one running copy of it under its limits.

use std::time::{Duration, Instant};

use wasmtime::component::{Component, Linker};
use wasmtime::{Config, Engine, ResourceLimiter, Store, UpdateDeadline};

use super::bindings::{Subwatch, SubwatchPre};
use super::ticker::Ticker;
use super::wasi::{self, Grants};
use super::{Control, SandboxBuilder, cache};
use crate::roots::ResolvedRoots;
use crate::{Error, ErrorKind, Result};

const MAX_TABLE_ELEMENTS: usize = 100_000;

pub struct Program {
    component: Component,
    linked: SubwatchPre<State>,
    ticker: Ticker,
}

impl Program {
    pub fn load(settings: &SandboxBuilder) -> Result<Self> {
        let load = || {
            let mut config = Config::new();
            // Maps for debuggers and profilers are a third of the compiled code, and are read at every start.
            config
                .epoch_interruption(true)
                .generate_address_map(false)
                .native_unwind_info(cfg!(windows));
            let engine = Engine::new(&config)?;
            let component = cache::load_or_compile(
                &engine,
                &settings.component,
                settings.cache_folder.as_deref(),
            )?;
            let mut linker = Linker::new(&engine);
            wasi::add_to_linker(&mut linker)?;
            let linked = SubwatchPre::new(linker.instantiate_pre(&component)?)?;
            wasmtime::Result::<_>::Ok(Self { component, linked, ticker: Ticker::start(engine)? })
        };
        load().map_err(|error| {
            ErrorKind::Internal.because(format!(
                "the component could not be loaded: {error:#}. Reinstall subwatch."
            ))
        })
    }

    pub fn engine(&self) -> &Engine {
        self.linked.engine()
    }

    pub fn imports(&self) -> Vec<String> {
        self.component
            .component_type()
            .imports(self.engine())
            .map(|(name, _)| name.to_owned())
            .collect()
    }

    /// Runs one query in `idle`, or in a new instance. An instance that trapped is not given back.
    pub fn run<T>(
        &self,
        idle: Option<Instance>,
        limits: Limits,
        roots: &ResolvedRoots,
        query: impl FnOnce(&Subwatch, &mut Store<State>) -> wasmtime::Result<T>,
    ) -> Result<(T, Instance)> {
        let _ticking = self.ticker.keep_running();
        let (mut store, exports) =
            idle.map_or_else(|| (self.new_store(), None), |idle| (idle.store, Some(idle.exports)));
        let state = store.data_mut();
        (state.grants, state.limits, state.began) =
            (Some(Grants::new(roots)), limits, Instant::now());
        store.set_epoch_deadline(1);
        let exports = exports.map_or_else(|| self.linked.instantiate(&mut store), Ok);
        match exports.and_then(|exports| Ok((query(&exports, &mut store)?, exports))) {
            Ok((reply, exports)) => {
                // Closes whatever the guest left open.
                store.data_mut().grants = None;
                Ok((reply, Instance { store, exports, share: None }))
            }
            Err(trap) => Err(trap.downcast().unwrap_or_else(crashed)),
        }
    }

    fn new_store(&self) -> Store<State> {
        let state = State {
            grants: None,
            limits: Limits::default(),
            began: Instant::now(),
            memory: 0,
            bytes_read: 0,
        };
        let mut store = Store::new(self.engine(), state);
        store.limiter(|state| state);
        store.epoch_deadline_callback(|store| {
            Ok(store.data().check_time().map(|()| UpdateDeadline::Continue(1))?)
        });
        store
    }
}

fn crashed(trap: wasmtime::Error) -> Error {
    let cause = trap.root_cause();
    ErrorKind::Internal.because(format!(
        "the log reader crashed ({cause}). The next query gets a new one; please report this."
    ))
}

pub struct Instance {
    store: Store<State>,
    exports: Subwatch,
    /// The share of the logs that it remembers for the cost of all.
    pub share: Option<u32>,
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

pub struct State {
    pub(super) grants: Option<Grants>,
    limits: Limits,
    began: Instant,
    memory: usize,
    bytes_read: u64,
}

impl State {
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
        "the query was stopped after {seconds} s. Narrow it, or start subwatch with a longer --timeout."
    ))
}

impl ResourceLimiter for State {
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
                "the query needs more than {limit} MiB of memory. Narrow it to one agent or a shorter period."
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
