//! Puts the component where the host embeds it from: `$OUT_DIR/subwatch.wasm`.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const TARGET: &str = "wasm32-wasip2";

/// A published crate has no `guest/`, and ships the built component here instead.
const PACKAGED: &str = "host/subwatch.wasm";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let component = if Path::new("guest/Cargo.toml").exists() { build_guest(&out)? } else { PACKAGED.into() };
    let bytes = fs::read(&component).map_err(|error| format!("cannot read {}: {error}", component.display()))?;
    fs::write(out.join("subwatch.wasm"), bytes)?;
    Ok(())
}

fn build_guest(out: &Path) -> Result<PathBuf, Box<dyn std::error::Error>> {
    for input in ["guest/Cargo.toml", "guest/src", "wit", "prices", "Cargo.toml", "Cargo.lock"] {
        println!("cargo::rerun-if-changed={input}");
    }
    ensure_target()?;
    // OUT_DIR is <target folder>/<profile>/build/<package>/out. Every profile shares one build of the guest.
    let target_folder = out.ancestors().nth(4).ok_or("OUT_DIR lies in no target folder")?;
    let status = Command::new(env::var("CARGO")?)
        .args([
            "rustc",
            "--package",
            "subwatch-guest",
            "--crate-type",
            "cdylib",
            "--profile",
            "guest",
            "--target",
            TARGET,
        ])
        .arg("--target-dir")
        .arg(target_folder)
        .env("CARGO_ENCODED_RUSTFLAGS", "-Ctarget-feature=+simd128")
        .env_remove("CARGO_INCREMENTAL")
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .status()?;
    if !status.success() {
        return Err("the guest did not build; its errors are above".into());
    }
    Ok(target_folder.join(TARGET).join("guest/subwatch_guest.wasm"))
}

fn ensure_target() -> Result<(), Box<dyn std::error::Error>> {
    let printed = Command::new(env::var("RUSTC")?).args(["--print", "target-libdir", "--target", TARGET]).output()?;
    if Path::new(String::from_utf8(printed.stdout)?.trim()).exists() {
        return Ok(());
    }
    Err(format!("the {TARGET} target is not installed. Run `rustup target add {TARGET}`, and build again.").into())
}
