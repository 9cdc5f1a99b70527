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

/// `path` as seen from `folder`, without `.` and `..`. It stays relative if both are.
pub fn resolve(folder: &str, path: &str) -> String {
    let is_anchored = path.starts_with(['/', '\\', '~']) || path.get(1..2) == Some(":");
    let whole = if is_anchored || folder.is_empty() { path.to_owned() } else { join(folder, path) };
    let mut parts = Vec::new();
    for part in whole.split('/') {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => _ = parts.pop(),
            ".." if whole.starts_with('/') => {}
            name => parts.push(name),
        }
    }
    format!("{}{}", if whole.starts_with('/') { "/" } else { "" }, parts.join("/"))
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
        assert_eq!(resolve("C:\\app", "C:\\app\\x"), "C:\\app\\x");
    }

    #[test]
    fn a_longer_name_is_not_within() {
        assert_eq!(within("/logs/a/b", "/logs/"), Some("a/b"));
        assert_eq!(within("/logs", "/"), Some("logs"));
        assert_eq!(within("/logs-other/a", "/logs"), None);
    }
}
