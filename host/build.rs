//! Builds the component, and names its file in `COMPONENT_FILE`, from which the host embeds it.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

use wasm_encoder::{ComponentSection, CustomSection};
use wit_parser::decoding::{DecodedWasm, decode};
use wit_parser::{PackageMetadata, Resolve, WorldItem};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const TARGET: &str = "wasm32-wasip2";

/// A published crate has no `guest/`, and ships the built component here instead.
const PACKAGED: &str = "host/subwatch.wasm";

fn main() -> ExitCode {
    match place_component() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn place_component() -> Result<()> {
    // `include_dir!` does not notice a file that is added to the page.
    println!("cargo::rerun-if-changed=host/http/page");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let component =
        if Path::new("guest/Cargo.toml").exists() { build_guest(&out)? } else { packaged()? };
    let file = out.join("subwatch.wasm");
    println!("cargo::rustc-env=COMPONENT_FILE={}", file.display());
    Ok(fs::write(file, component)?)
}

fn packaged() -> Result<Vec<u8>> {
    println!("cargo::rerun-if-changed={PACKAGED}");
    let advice = "Make the crate with `make package`, which builds the component first.";
    Ok(fs::read(PACKAGED)
        .map_err(|error| format!("this package has no {PACKAGED} ({error}). {advice}"))?)
}

fn build_guest(out: &Path) -> Result<Vec<u8>> {
    for input in
        ["api", "guest/Cargo.toml", "guest/src", "wit", "prices", "Cargo.toml", "Cargo.lock"]
    {
        println!("cargo::rerun-if-changed={input}");
    }
    ensure_target()?;
    let target_folder = target_folder(out)?;
    let status = Command::new(env::var("CARGO")?)
        .args(["rustc", "--package", "subwatch-guest", "--crate-type", "cdylib"])
        .args(["--profile", "guest", "--target", TARGET, "--target-dir"])
        .arg(target_folder)
        .env("CARGO_ENCODED_RUSTFLAGS", "-Ctarget-feature=+simd128")
        .env_remove("CARGO_INCREMENTAL")
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .env_remove(linker_variable(&env::var("HOST")?))
        .status()?;
    if !status.success() {
        return Err("the guest did not build; its errors are above.".into());
    }
    with_docs(fs::read(target_folder.join(TARGET).join("guest/subwatch_guest.wasm"))?)
}

/// `make dist` sets this. The guest's macros would then be linked anew, and the guest built again.
fn linker_variable(platform: &str) -> String {
    format!("CARGO_TARGET_{}_LINKER", platform.replace('-', "_").to_uppercase())
}

/// `out` is `<target folder>/[<platform>/]<profile>/build/<package>/out`. Every platform and
/// profile shares one build of the guest.
fn target_folder(out: &Path) -> Result<&Path> {
    let above_profile = out.ancestors().nth(4).ok_or("OUT_DIR lies in no target folder")?;
    match above_profile.parent() {
        Some(above_platform) if above_profile.ends_with(env::var("TARGET")?) => Ok(above_platform),
        _ => Ok(above_profile),
    }
}

/// The linker drops the WIT's comments, and hosts such as Wassette describe their tools with them.
fn with_docs(mut component: Vec<u8>) -> Result<Vec<u8>> {
    let mut wit = Resolve::default();
    let (package, _) = wit.push_dir("wit")?;
    let written = &wit.worlds[wit.select_world(&[package], None)?];
    // jco and wasm-tools refuse docs for any world but the one that they decode, which has another
    // name.
    let DecodedWasm::Component(mut decoded, world) = decode(&component)? else {
        return Err("the guest is no component.".into());
    };
    let built = &mut decoded.worlds[world];
    built.docs = written.docs.clone();
    for (name, export) in &mut built.exports {
        if let (WorldItem::Function(built), Some(WorldItem::Function(written))) =
            (export, written.exports.get(name))
        {
            built.docs = written.docs.clone();
        }
    }
    let package = built.package.ok_or("the guest's world has no package.")?;
    let docs = PackageMetadata::extract(&decoded, package).encode()?;
    CustomSection { name: PackageMetadata::SECTION_NAME.into(), data: docs.into() }
        .append_to_component(&mut component);
    Ok(component)
}

fn ensure_target() -> Result<()> {
    let printed = Command::new(env::var("RUSTC")?)
        .args(["--print", "target-libdir", "--target", TARGET])
        .output()?;
    if Path::new(String::from_utf8(printed.stdout)?.trim()).exists() {
        return Ok(());
    }
    Err(format!(
        "the {TARGET} target is not installed. Run `rustup target add {TARGET}`, and build again."
    )
    .into())
}
