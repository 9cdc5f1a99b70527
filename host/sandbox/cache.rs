//! The compiled component on disk, so that a start costs milliseconds and not a compilation.
//!
//! Loading machine code trusts it. So a file is used only if this user wrote it, nobody else could
//! have, and it is whole. Whatever goes wrong here costs a compilation and nothing more.

use std::fs::{self, File, Metadata};
use std::hash::Hash;
use std::io::{self, Read, Write};
use std::path::Path;
use std::time::Duration;

use wasmtime::Engine;
use wasmtime::component::Component;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

const EXTENSION: &str = "cwasm";

/// Code for another version of subwatch is removed when it is this old.
const STALE_AFTER: Duration = Duration::from_secs(30 * 24 * 3600);

pub fn load_or_compile(engine: &Engine, wasm: &[u8], folder: Option<&Path>) -> wasmtime::Result<Component> {
    let Some(folder) = folder else { return Component::new(engine, wasm) };
    let mut name = Xxh3Default::new();
    name.update(wasm);
    engine.precompile_compatibility_hash().hash(&mut name);
    let file = folder.join(format!("{:032x}.{EXTENSION}", name.digest128()));
    if let Some(component) = load(engine, &file) {
        return Ok(component);
    }
    let component = Component::new(engine, wasm)?;
    _ = save(&component.serialize()?, folder, &file);
    Ok(component)
}

#[allow(unsafe_code)]
fn load(engine: &Engine, path: &Path) -> Option<Component> {
    fs::symlink_metadata(path).ok().filter(Metadata::is_file)?;
    let mut file = File::open(path).ok()?;
    let metadata = file.metadata().ok().filter(is_private)?;
    let mut bytes = Vec::with_capacity(metadata.len().try_into().ok()?);
    file.read_to_end(&mut bytes).ok()?;
    let (code, _) = bytes.split_last_chunk().filter(|(code, checksum)| xxh3_64(code).to_le_bytes() == **checksum)?;
    // SAFETY: these bytes are what `save` wrote: only this user could write the file, and its checksum holds.
    unsafe { Component::deserialize(engine, code) }.ok()
}

/// Written beside its place and then renamed, so two first starts at once both end well.
fn save(code: &[u8], folder: &Path, path: &Path) -> io::Result<()> {
    let mut folders = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
    folders.recursive(true).create(folder)?;
    let mut file = tempfile::Builder::new().suffix(&format!(".{EXTENSION}")).tempfile_in(folder)?;
    file.write_all(code)?;
    file.write_all(&xxh3_64(code).to_le_bytes())?;
    file.persist(path)?;
    for entry in fs::read_dir(folder)?.flatten() {
        let is_stale = entry.metadata()?.modified()?.elapsed().is_ok_and(|age| age > STALE_AFTER);
        if is_stale && entry.path().extension().is_some_and(|extension| extension == EXTENSION) {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}

#[cfg(unix)]
fn is_private(file: &Metadata) -> bool {
    use std::os::fd::OwnedFd;
    use std::os::unix::fs::MetadataExt;
    // `std` has no `geteuid`, but a new pipe belongs to that user.
    let own = io::pipe().and_then(|(pipe, _)| File::from(OwnedFd::from(pipe)).metadata());
    file.mode() & 0o022 == 0 && own.is_ok_and(|own| own.uid() == file.uid())
}

/// The default folder lies in the user's profile, which other users cannot write to.
#[cfg(not(unix))]
fn is_private(_: &Metadata) -> bool {
    true
}
