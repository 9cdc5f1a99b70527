//! The compiled component on disk, so that a start costs milliseconds and not a compilation.
//!
//! Loading machine code trusts it. So a file is used only if this user wrote it, nobody else could
//! have, and it is whole. Whatever goes wrong here costs a compilation and nothing more.

use std::fs::{self, File, Metadata};
use std::hash::Hash;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use wasmtime::Engine;
use wasmtime::component::Component;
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
    if let Some(component) = load(engine, &file) {
        return Ok(component);
    }
    let component = Component::new(engine, wasm)?;
    _ = save(&component.serialize()?, folder, &file);
    Ok(component)
}

/// Whether a start would find `wasm` compiled in `folder`.
pub fn holds(engine: &Engine, wasm: &[u8], folder: &Path) -> bool {
    load(engine, &file_for(engine, wasm, folder)).is_some()
}

fn file_for(engine: &Engine, wasm: &[u8], folder: &Path) -> PathBuf {
    let mut name = Xxh3Default::new();
    name.update(wasm);
    engine.precompile_compatibility_hash().hash(&mut name);
    folder.join(format!("{:032x}.{EXTENSION}", name.digest128()))
}

#[allow(unsafe_code)]
fn load(engine: &Engine, path: &Path) -> Option<Component> {
    fs::metadata(path.parent()?).ok().filter(is_private)?;
    fs::symlink_metadata(path).ok().filter(Metadata::is_file)?;
    let mut file = File::open(path).ok()?;
    let metadata = file.metadata().ok().filter(is_private)?;
    is_whole(&mut file, metadata.len()).ok().filter(|is_whole| *is_whole)?;
    // SAFETY: the file is what `save` wrote, since only this user can write to it or its folder, and its checksum
    // holds. It is mapped, and stays as it is: `save` replaces a file and never writes into one.
    unsafe { Component::deserialize_file(engine, path) }.ok()
}

/// The last eight bytes are a checksum of the rest. The loader does not mind them.
fn is_whole(file: &mut File, length: u64) -> io::Result<bool> {
    let (mut hash, mut checksum) = (Xxh3Default::new(), [0; 8]);
    let mut code =
        BufReader::with_capacity(128 << 10, Read::by_ref(file).take(length.saturating_sub(8)));
    while let bytes @ [_, ..] = code.fill_buf()? {
        hash.update(bytes);
        let used = bytes.len();
        code.consume(used);
    }
    file.read_exact(&mut checksum)?;
    Ok(hash.digest().to_le_bytes() == checksum)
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
