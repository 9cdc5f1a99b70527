//! All that the guest is granted: its roots, read-only. No environment, no streams, no network.

use wasmtime::StoreContextMut;
use wasmtime::component::{Linker, Resource, ResourceTable};
use wasmtime_wasi::filesystem::WasiFilesystemView;
use wasmtime_wasi::p2::bindings::sync::filesystem::types::{Descriptor, Host, HostDescriptor};
use wasmtime_wasi::{FsPerms, WasiCtx, WasiCtxView, WasiView};

use super::instance::State;
use super::reads::Reads;
use crate::roots::ResolvedRoots;

/// The version that wasmtime-wasi defines.
const FILESYSTEM: &str = "wasi:filesystem/types@0.2.12";

/// One query's view of the outside. It is built anew for each, so a root that has appeared is seen.
pub struct Grants {
    context: WasiCtx,
    table: ResourceTable,
    reads: Reads,
}

impl Grants {
    pub fn new(roots: &ResolvedRoots) -> Self {
        let mut context = WasiCtx::builder();
        // Set before the preopens, which copy it: each read is then spared a hop to another thread.
        context
            .allow_blocking_current_thread(true)
            .allow_tcp(false)
            .allow_udp(false)
            .allow_ip_name_lookup(false);
        for (folder, name) in roots.preopens() {
            // A root that is missing or cannot be opened holds no logs yet.
            _ = context.preopened_dir(folder, name, FsPerms::ReadOnly);
        }
        Self { context: context.build(), table: ResourceTable::new(), reads: Reads::default() }
    }
}

impl WasiView for State {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        let grants =
            self.grants.get_or_insert_with(|| Grants::new(&crate::Roots::default().resolved()));
        WasiCtxView { ctx: &mut grants.context, table: &mut grants.table }
    }
}

pub fn add_to_linker(linker: &mut Linker<State>) -> wasmtime::Result<()> {
    wasmtime_wasi::p2::add_to_linker_sync(linker)?;
    // `read` is counted: that is how a long scan shows progress without a new import.
    linker.allow_shadowing(true).instance(FILESYSTEM)?.func_wrap(
        "[method]descriptor.read",
        |mut store: StoreContextMut<State>,
         (file, length, offset): (Resource<Descriptor>, u64, u64)| {
            let state = store.data_mut();
            let quickly = state.grants.as_mut().and_then(|grants| match grants.table.get(&file) {
                Ok(Descriptor::File(file)) => grants.reads.exactly(&file.file, length, offset),
                _ => None,
            });
            let read = match quickly {
                Some(chunk) => Ok((chunk, false)),
                None => state
                    .filesystem()
                    .read(file, length, offset)
                    .map(|(bytes, at_end)| (bytes.into(), at_end)),
            };
            Ok((match read {
                Ok(read) => {
                    state.count_read(read.0.len());
                    Ok(read)
                }
                Err(error) => Err(state.filesystem().convert_error_code(error)?),
            },))
        },
    )
}
