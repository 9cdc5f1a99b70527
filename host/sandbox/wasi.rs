//! All that the guest is granted: its roots, read-only. No environment, no network, and no
//! stream but a small one in memory, for the message of a panic.

use std::path::PathBuf;
use std::sync::Arc;
use std::{fs, io};

use wasmtime::StoreContextMut;
use wasmtime::component::{Linker, Resource, ResourceTable};
use wasmtime_wasi::filesystem::{File, WasiFilesystemView};
use wasmtime_wasi::p2::bindings::sync::filesystem::preopens::Host as _;
use wasmtime_wasi::p2::bindings::sync::filesystem::types::{
    Descriptor, ErrorCode, Host, HostDescriptor,
};
use wasmtime_wasi::p2::pipe::MemoryOutputPipe;
use wasmtime_wasi::{FsPerms, OpenMode, WasiCtx, WasiCtxBuilder, WasiCtxView, WasiView};

use super::instance::StoreData;
use super::reads::Reads;
use crate::roots::{ResolvedRoots, guest_path, is_database, write_ahead_log_of};
use crate::{ErrorKind, Result};

/// The version that wasmtime-wasi defines.
const FILESYSTEM: &str = "wasi:filesystem/types@0.2.12";
const PREOPENS: &str = "wasi:filesystem/preopens@0.2.12";

const MAX_STDERR_BYTES: usize = 16 << 10;

/// One query's view of the outside. It is built anew for each, so a root that has appeared is seen.
pub struct Grants {
    context: WasiCtx,
    table: ResourceTable,
    /// Each is granted alone, since credentials lie in its folder.
    files: Vec<PathBuf>,
    reads: Reads,
    stderr: MemoryOutputPipe,
}

impl Default for Grants {
    fn default() -> Self {
        let stderr = MemoryOutputPipe::new(MAX_STDERR_BYTES);
        let context = context_with_nothing(&stderr).build();
        let reads = Reads::new(false);
        Self { context, table: ResourceTable::new(), files: Vec::new(), reads, stderr }
    }
}

fn context_with_nothing(stderr: &MemoryOutputPipe) -> WasiCtxBuilder {
    let mut context = WasiCtx::builder();
    context.stderr(stderr.clone()).allow_tcp(false).allow_udp(false).allow_ip_name_lookup(false);
    // The preopens copy this, so it comes first. It spares each read a hop to another thread.
    context.allow_blocking_current_thread(true);
    context
}

impl Grants {
    pub fn new(roots: &ResolvedRoots, may_read_ahead: bool) -> Result<Self> {
        let stderr = MemoryOutputPipe::new(MAX_STDERR_BYTES);
        let mut context = context_with_nothing(&stderr);
        let mut files = Vec::new();
        for (folder, name) in roots.preopens() {
            if is_database(folder) {
                files.extend([folder.to_owned(), write_ahead_log_of(folder)]);
                continue;
            }
            let Err(error) = context.preopened_dir(folder, name, FsPerms::ReadOnly) else {
                continue;
            };
            let Ok(error) = error.downcast::<io::Error>() else { continue };
            ensure_descriptors_are_left(&error)?;
            // A root that is missing only holds no logs yet.
            if error.kind() != io::ErrorKind::NotFound {
                tracing::warn!(root = %folder.display(), %error, "a root cannot be opened");
            }
        }
        let reads = Reads::new(may_read_ahead);
        Ok(Self { context: context.build(), table: ResourceTable::new(), files, reads, stderr })
    }

    pub fn written_to_stderr(&self) -> String {
        String::from_utf8_lossy(&self.stderr.contents()).into_owned()
    }

    /// A link is not followed: the roots are real paths, and it could lead anywhere.
    fn open_files(&mut self) -> wasmtime::Result<Preopens> {
        let mut opened = Vec::new();
        for path in
            self.files.iter().filter(|path| path.symlink_metadata().is_ok_and(|it| it.is_file()))
        {
            match fs::File::open(path) {
                Ok(file) => {
                    let file = File::new(file, FsPerms::ReadOnly, OpenMode::READ, true);
                    opened.push((self.table.push(Descriptor::File(file))?, guest_path(path)));
                }
                Err(error) => {
                    ensure_descriptors_are_left(&error)?;
                    tracing::warn!(file = %path.display(), %error, "it cannot be opened");
                }
            }
        }
        Ok(opened)
    }

    fn read_quickly(
        &mut self,
        file: &Resource<Descriptor>,
        length: u64,
        offset: u64,
    ) -> Option<Arc<[u8]>> {
        let Ok(Descriptor::File(file)) = self.table.get(file) else { return None };
        self.reads.exactly(&file.file, length, offset)
    }
}

/// Without this, the guest would be shown no roots, and would find that there are no logs.
fn ensure_descriptors_are_left(error: &io::Error) -> Result<()> {
    #[cfg(unix)]
    let has_run_out = {
        use rustix::io::Errno;
        matches!(Errno::from_io_error(error), Some(Errno::MFILE | Errno::NFILE))
    };
    #[cfg(not(unix))]
    let has_run_out = false;
    if has_run_out {
        return Err(ErrorKind::TooLarge.because(format!(
            "the logs cannot be opened ({error}). Raise the limit on open files (ulimit -n), or \
             ask again when fewer are open."
        )));
    }
    Ok(())
}

impl WasiView for StoreData {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.grants.context, table: &mut self.grants.table }
    }
}

pub fn add_to_linker(linker: &mut Linker<StoreData>) -> wasmtime::Result<()> {
    wasmtime_wasi::p2::add_to_linker_sync(linker)?;
    linker
        .allow_shadowing(true)
        .instance(PREOPENS)?
        .func_wrap("get-directories", get_directories)?;
    linker.instance(FILESYSTEM)?.func_wrap("[method]descriptor.read", read)
}

type Preopens = Vec<(Resource<Descriptor>, String)>;

/// WASI's own, which knows only folders, and the files that are granted.
fn get_directories(mut store: StoreContextMut<StoreData>, (): ()) -> wasmtime::Result<(Preopens,)> {
    let data = store.data_mut();
    let mut preopens = data.filesystem().get_directories()?;
    preopens.extend(data.grants.open_files()?);
    Ok((preopens,))
}

/// The bytes, and whether they reach the end of the file.
type ReadOutcome = Result<(Arc<[u8]>, bool), ErrorCode>;

/// WASI's own `read`, made quicker. It also shows a scan's progress, and tells a guest to stop.
fn read(
    mut store: StoreContextMut<StoreData>,
    (file, length, offset): (Resource<Descriptor>, u64, u64),
) -> wasmtime::Result<(ReadOutcome,)> {
    let data = store.data_mut();
    if data.refuses_read() {
        return Ok((Err(ErrorCode::Interrupted),));
    }
    let (bytes, is_at_end) = match data.grants.read_quickly(&file, length, offset) {
        Some(chunk) => (chunk, false),
        None => match data.filesystem().read(file, length, offset) {
            Ok((bytes, is_at_end)) => (bytes.into(), is_at_end),
            Err(error) => return Ok((Err(data.filesystem().convert_error_code(error)?),)),
        },
    };
    data.count_read(bytes.len());
    Ok((Ok((bytes, is_at_end)),))
}
