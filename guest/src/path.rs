//! Paths as text. The guest sees `/` on every system, but logs may name Windows paths.

use crate::prelude::*;

/// The folder, and the name within it.
pub fn split(path: &str) -> (&str, &str) {
    match path.rsplit_once('/') {
        Some(("", name)) => ("/", name),
        Some(parts) => parts,
        None => (".", path),
    }
}

pub fn join(folder: &str, name: &str) -> String {
    format!("{}/{name}", folder.trim_end_matches('/'))
}

/// What follows `folder` in `path`, if `path` is that folder or lies in it.
pub fn within<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    match path.strip_prefix(folder.trim_end_matches('/'))? {
        "" => Some(""),
        rest => rest.strip_prefix('/').map(|rest| rest.trim_start_matches('/')),
    }
}

/// How many folders down from `folder` a path of the agents' machine lies, if it lies in it at all.
pub fn depth_below(path: &str, folder: &str) -> Option<usize> {
    let rest = within(&comparable(path), &comparable(folder))?.to_owned();
    Some(rest.split('/').filter(|part| !part.is_empty()).count())
}

/// Whether `ending` is all of `path`, or its last parts.
pub fn ends_with(path: &str, ending: &str) -> bool {
    let ending =
        if is_windows(path) { ending.to_lowercase().replace('\\', "/") } else { ending.into() };
    match comparable(path).strip_suffix(&ending) {
        Some(start) => start.is_empty() || (start.ends_with('/') && !ending.is_empty()),
        None => false,
    }
}

/// The same for all spellings of a path. Windows does not tell capitals from small letters.
pub fn comparable(path: &str) -> Cow<'_, str> {
    if is_windows(path) { path.to_lowercase().replace('\\', "/").into() } else { path.into() }
}

/// `path` as seen from `folder`, without `.` and `..`. It stays relative if both are.
///
/// A Windows path comes out with `\` and a capital drive letter, however it was spelled.
pub fn resolve(folder: &str, path: &str) -> String {
    if is_windows(path) {
        return resolve_on_windows(path);
    }
    if !is_windows(folder) || path.starts_with('~') {
        let is_anchored = path.starts_with(['/', '\\', '~']) || folder.is_empty();
        return without_dots(&if is_anchored { path.to_owned() } else { join(folder, path) });
    }
    match path.as_bytes() {
        // Git Bash spells `C:\app` so.
        [b'/', drive, b'/', ..] if drive.is_ascii_alphabetic() => {
            resolve_on_windows(&format!("{}:{}", *drive as char, &path[2..]))
        }
        [b'/' | b'\\', ..] => without_dots(path),
        _ => resolve_on_windows(&join(folder, path)),
    }
}

/// Whether it starts with a drive or a network share.
pub fn is_windows(path: &str) -> bool {
    match path.as_bytes() {
        [drive, b':', b'/' | b'\\', ..] | [drive, b':'] => drive.is_ascii_alphabetic(),
        _ => path.starts_with("\\\\"),
    }
}

fn resolve_on_windows(path: &str) -> String {
    let path = path.strip_prefix("\\\\?\\").filter(|rest| is_windows(rest)).unwrap_or(path);
    // The start of a share is two separators, of which the rest keeps one.
    let (drive, rest) = path.split_at(if path.starts_with('\\') { 1 } else { 2 });
    let rest = without_dots(&rest.replace('\\', "/"));
    format!("{}{}", drive.to_ascii_uppercase(), rest.replace('/', "\\"))
}

fn without_dots(path: &str) -> String {
    let is_absolute = path.starts_with('/');
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => _ = parts.pop(),
            ".." if is_absolute => {}
            name => parts.push(name),
        }
    }
    format!("{}{}", if is_absolute { "/" } else { "" }, parts.join("/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn resolving() {
        assert_eq!(resolve("/app/src", "../a/./b.rs"), "/app/a/b.rs");
        assert_eq!(resolve("/app", "/../etc//x"), "/etc/x");
        assert_eq!(resolve("sub", "../../x"), "../x");
        assert_eq!(resolve("/app", "~/x"), "~/x");
        assert_eq!(resolve("/app", r"odd\name"), r"/app/odd\name");
    }

    #[test]
    fn a_windows_file_has_one_spelling() {
        for path in [
            "src/a.rs",
            r".\lib\..\src\a.rs",
            r"C:\app\src\a.rs",
            "c:/app/src/a.rs",
            "/c/app/src/a.rs",
            r"\\?\C:\app\src\a.rs",
        ] {
            assert_eq!(resolve(r"C:\app", path), r"C:\app\src\a.rs", "{path}");
        }
        assert_eq!(resolve(r"\\host\share", "a/b"), r"\\host\share\a\b");
    }

    #[test]
    fn a_longer_name_is_not_within() {
        assert_eq!(within("/logs/a/b", "/logs/"), Some("a/b"));
        assert_eq!(within("/logs", "/"), Some("logs"));
        assert_eq!(within("/logs-other/a", "/logs"), None);
    }
}
