//! The compiled component on disk, so that a start costs milliseconds and not a compilation.
//!
//! Loading machine code trusts it. So a file is used only if this user wrote it, nobody else could
//! have, and it is whole. Whatever goes wrong here costs a compilation and nothing more.

use std::fs::{self, File, Metadata};
use std::hash::Hash;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tracing::{debug, warn};
use wasmtime::Engine;
use wasmtime::component::Component;
use wasmtime::error::Context;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

const EXTENSION: &str = "cwasm";

/// Code for another version of subwatch is removed when it is this old.
const STALE_AFTER: Duration = Duration::from_secs(30 * 24 * 3600);

pub fn load_or_compile(
    engine: &Engine,
    wasm: &[u8],
    folder: Option<&Path>,
) -> wasmtime::Result<Component> {
    let Some(folder) = folder else { return Component::new(engine, wasm) };
    let file = file_for(engine, wasm, folder);
    match load(engine, &file) {
        Ok(component) => return Ok(component),
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            debug!(?file, "the component is not in the cache yet");
        }
        Err(error) => warn!(?file, %error, "the cached component cannot be used"),
    }
    let component = Component::new(engine, wasm)?;
    if let Err(error) = save(&component.serialize()?, folder, &file) {
        warn!(?file, %error, "the compiled component cannot be cached");
    } else if let Err(error) = remove_stale_files(folder) {
        warn!(?folder, %error, "old files cannot be removed from the cache");
    }
    Ok(component)
}

/// Makes sure that the next start can load `compiled` from `folder`, or says which step fails.
pub fn check(compiled: &Component, wasm: &[u8], folder: &Path) -> wasmtime::Result<()> {
    let file = file_for(compiled.engine(), wasm, folder);
    if load(compiled.engine(), &file).is_ok() {
        return Ok(());
    }
    save(&compiled.serialize()?, folder, &file).context("cannot be written")?;
    load(compiled.engine(), &file).context("cannot be used")?;
    Ok(())
}

fn file_for(engine: &Engine, wasm: &[u8], folder: &Path) -> PathBuf {
    let mut name = Xxh3Default::new();
    name.update(wasm);
    engine.precompile_compatibility_hash().hash(&mut name);
    folder.join(format!("{:032x}.{EXTENSION}", name.digest128()))
}

fn load(engine: &Engine, path: &Path) -> io::Result<Component> {
    let folder = path.parent().ok_or(io::ErrorKind::NotFound)?;
    if !is_private(&fs::metadata(folder)?) {
        return Err(io::Error::other("other users can write to the folder"));
    }
    if !fs::symlink_metadata(path)?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let mut file = File::open(path)?;
    let metadata = file.metadata()?;
    if !is_private(&metadata) {
        return Err(io::Error::other("other users can write to the file"));
    }
    if !is_whole(&mut file, metadata.len())? {
        return Err(io::Error::other("its checksum is wrong"));
    }
    deserialize(engine, path).map_err(|error| io::Error::other(format!("{error:#}")))
}

/// Only `load` calls this, after its checks.
#[allow(unsafe_code)]
fn deserialize(engine: &Engine, path: &Path) -> wasmtime::Result<Component> {
    // Windows lets nobody replace or remove a file while it is mapped, and Wine 8 refuses the kind
    // of mapping that wasmtime asks for.
    if cfg!(windows) {
        // SAFETY: the file is what `save` wrote, since only this user can write to it or its
        // folder, and its checksum holds.
        return unsafe { Component::deserialize(engine, fs::read(path)?) };
    }
    // SAFETY: as above. The file stays as it is while it is mapped, because `save` replaces a file
    // and never writes into one.
    unsafe { Component::deserialize_file(engine, path) }
}

/// The last eight bytes are a checksum of the rest. The loader does not mind them.
fn is_whole(file: &mut File, length: u64) -> io::Result<bool> {
    let mut hash = Xxh3Default::new();
    let mut code =
        BufReader::with_capacity(128 << 10, Read::by_ref(file).take(length.saturating_sub(8)));
    while let bytes @ [_, ..] = code.fill_buf()? {
        hash.update(bytes);
        let used = bytes.len();
        code.consume(used);
    }
    let mut checksum = [0; 8];
    file.read_exact(&mut checksum)?;
    Ok(hash.digest().to_le_bytes() == checksum)
}

/// The file is written under another name and then renamed, so that two processes can race.
fn save(code: &[u8], folder: &Path, path: &Path) -> io::Result<()> {
    let mut folders = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
    folders.recursive(true).create(folder)?;
    let mut file = tempfile::Builder::new().suffix(&format!(".{EXTENSION}")).tempfile_in(folder)?;
    file.write_all(code)?;
    file.write_all(&xxh3_64(code).to_le_bytes())?;
    file.persist(path)?;
    Ok(())
}

fn remove_stale_files(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let is_stale = entry.metadata()?.modified()?.elapsed().is_ok_and(|age| age > STALE_AFTER);
        if is_stale && entry.path().extension().is_some_and(|extension| extension == EXTENSION) {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}

#[cfg(unix)]
fn is_private(file: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    file.mode() & 0o022 == 0 && file.uid() == rustix::process::geteuid().as_raw()
}

/// The default folder lies in the user's profile, which other users cannot write to.
#[cfg(not(unix))]
fn is_private(_: &Metadata) -> bool {
    true
}
