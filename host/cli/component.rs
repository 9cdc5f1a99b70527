//! `subwatch component`: handing the component to another host.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use crate::{COMPONENT, ErrorKind, Result};

/// It replaces only a WebAssembly file, since every other command takes a log in this place.
pub fn write(file: &Path) -> Result<()> {
    let refusal = |cause: &str| {
        ErrorKind::InvalidArgument
            .because(format!("{} {cause}. Name a new file, such as subwatch.wasm.", file.display()))
    };
    if fs::metadata(file).is_ok_and(|found| found.is_file() && found.len() > 0) && !is_wasm(file) {
        return Err(refusal("is no WebAssembly file, and is left as it is"));
    }
    fs::write(file, COMPONENT).map_err(|error| refusal(&format!("cannot be written: {error}")))
}

fn is_wasm(file: &Path) -> bool {
    let mut magic = [0; 4];
    File::open(file).and_then(|mut file| file.read_exact(&mut magic)).is_ok()
        && COMPONENT.starts_with(&magic)
}
