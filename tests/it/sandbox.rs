//! The sandbox itself: what the component imports, and what happens to a guest that misbehaves.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;

use subwatch::{Control, ErrorKind, Roots, Sandbox, SandboxBuilder};

use crate::support::{Home, SANDBOX};

/// tests/rogue, built as the real guest is, so that the two share their dependencies.
static ROGUE: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap();
    let status = Command::new(env!("CARGO"))
        .args([
            "build",
            "--quiet",
            "--package",
            "subwatch-rogue",
            "--profile",
            "guest",
            "--target",
            "wasm32-wasip2",
            "--target-dir",
        ])
        .arg(target)
        .env("CARGO_ENCODED_RUSTFLAGS", "-Ctarget-feature=+simd128")
        .env_remove("CARGO_INCREMENTAL")
        .status();
    assert!(status.unwrap().success());
    fs::read(target.join("wasm32-wasip2/guest/subwatch_rogue.wasm")).unwrap()
});

fn rogue() -> SandboxBuilder {
    Sandbox::builder().component(ROGUE.as_slice())
}

fn order(sandbox: &Sandbox, root: &Path, order: &str) -> subwatch::Result<String> {
    sandbox.logs(&Roots::new([root])).search(order, None).map(|mut reply| reply.notes.remove(0))
}

#[test]
fn the_component_imports_only_files_and_what_a_command_needs() {
    let imports = SANDBOX.imports().unwrap();
    let mut names: Vec<&str> = imports
        .iter()
        .map(|name| name.split('@').next().unwrap())
        .filter(|name| name.starts_with("wasi:"))
        .collect();
    names.sort_unstable();
    let expected = [
        "wasi:cli/environment",
        "wasi:cli/exit",
        "wasi:cli/stderr",
        "wasi:cli/stdout",
        "wasi:clocks/wall-clock",
        "wasi:filesystem/preopens",
        "wasi:filesystem/types",
        "wasi:io/error",
        "wasi:io/streams",
    ];
    assert_eq!(names, expected);
}

#[test]
fn a_guest_can_neither_write_nor_leave_its_roots() {
    let home = Home::new();
    let (log, secret) = (home.write("root/a.jsonl", "log"), home.write("secret", "secret"));
    let root = log.parent().unwrap();
    #[cfg(unix)]
    for (link, target) in [("absolute", secret.as_path()), ("relative", Path::new("../secret"))] {
        std::os::unix::fs::symlink(target, root.join(link)).unwrap();
    }
    let files_before = fs::read_dir(root).unwrap().count();
    let sandbox = rogue().build();
    let attempts = [
        ("write", "a.jsonl"),
        ("write", "new"),
        ("truncate", "a.jsonl"),
        ("remove", "a.jsonl"),
        ("rename", "a.jsonl"),
        ("mkdir", "new"),
    ];
    let escapes =
        ["../secret", "absolute", "relative", secret.to_str().unwrap()].map(|path| ("read", path));
    for (verb, name) in attempts.into_iter().chain(escapes) {
        let outcome = order(&sandbox, root, &format!("{verb} {name}")).unwrap();
        assert!(outcome.starts_with("refused"), "{verb} {name}: {outcome}");
    }
    assert_eq!(fs::read_dir(root).unwrap().count(), files_before);
    assert_eq!(order(&sandbox, root, "read a.jsonl").unwrap(), "log");
    assert_eq!(order(&sandbox, root, "environment").unwrap(), "[]");
}

#[test]
fn a_guest_that_spins_eats_memory_or_crashes_is_stopped_and_the_next_call_works() {
    let home = Home::new();
    let (hasty, frugal) = (
        rogue().timeout(Duration::from_millis(300)).build(),
        rogue().memory_limit(32 << 20).build(),
    );
    for (sandbox, misdeed, kind) in [
        (&hasty, "spin", ErrorKind::Timeout),
        (&frugal, "eat", ErrorKind::TooLarge),
        (&frugal, "crash", ErrorKind::Internal),
    ] {
        assert_eq!(order(sandbox, &home.path, misdeed).unwrap_err().kind(), kind);
        assert_eq!(order(sandbox, &home.path, "environment").unwrap(), "[]");
    }
}

#[test]
fn a_busy_guest_holds_up_no_other_and_can_be_cancelled() {
    let (home, sandbox, control) = (Home::new(), rogue().build(), Control::default());
    std::thread::scope(|scope| {
        let spinning = scope.spawn(|| {
            sandbox.logs(&Roots::new([&home.path])).controlled_by(&control).search("spin", None)
        });
        assert_eq!(order(&sandbox, &home.path, "environment").unwrap(), "[]");
        assert!(!spinning.is_finished());
        control.cancel();
        assert!(spinning.join().unwrap().unwrap_err().message().contains("cancelled"));
    });
}

#[test]
fn the_compile_cache_is_used_only_while_it_is_whole_and_private() {
    let home = Home::new();
    let folder = home.path.join("cache");
    let start = || {
        assert_eq!(
            order(&rogue().cache_folder(&folder).build(), &home.path, "environment").unwrap(),
            "[]"
        )
    };
    std::thread::scope(|two_first_starts| {
        [0, 1].map(|_| two_first_starts.spawn(start)).map(|start| start.join().unwrap())
    });
    let files: Vec<_> = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    let [file] = files.as_slice() else { panic!("{files:?}") };
    let (good, written) =
        (fs::read(file).unwrap(), || fs::metadata(file).unwrap().modified().unwrap());

    let first_written = written();
    start();
    assert_eq!(written(), first_written, "a good file is kept");

    let mut flipped = good.clone();
    flipped[good.len() / 3] ^= 1;
    for damaged in [&flipped, &good[..good.len() / 2], &[]] {
        fs::write(file, damaged).unwrap();
        start();
        assert!(fs::read(file).unwrap() == good, "a damaged file is replaced");
    }
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
        assert_eq!((mode(&folder), mode(file)), (0o700, 0o600));
        fs::set_permissions(file, fs::Permissions::from_mode(0o666)).unwrap();
        start();
        assert_eq!(mode(file), 0o600, "a file that others could write is replaced");
    }
}

#[test]
fn a_cache_that_cannot_be_written_costs_only_time() {
    let home = Home::new();
    let sandbox = rogue().cache_folder(home.write("a-file", "").join("cache")).build();
    assert_eq!(order(&sandbox, &home.path, "environment").unwrap(), "[]");
}

#[test]
fn a_guests_panic_keeps_its_message_and_its_place() {
    let home = Home::new();
    let error = order(&rogue().build(), &home.path, "crash").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Internal);
    for words in ["no such order", "lib.rs:", "SUBWATCH_LOG"] {
        assert!(error.message().contains(words), "{error}");
    }
}

#[test]
fn a_component_with_only_released_exports_answers_those_and_names_what_it_lacks() {
    let home = Home::new();
    let roots = Roots::new([&home.path]);
    let sandbox = rogue().build();
    for (tool, export) in [("get_problems", "call-tool"), ("get_cost_estimate", "read-shard")] {
        let error = sandbox.logs(&roots).call_tool(tool, "{}").unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Internal);
        assert!(error.message().contains(&format!("has no export {export}")), "{error}");
        assert_eq!(order(&sandbox, &home.path, "environment").unwrap(), "[]");
    }
}
