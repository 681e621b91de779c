//! npm's ranges, which JSR shares, and the specifiers by which Deno imports from both.

use nodejs_semver::{MAX_SAFE_INTEGER, Range};

use crate::{Dialect, Version};

/// How npm's ranges move.
pub const DIALECT: Dialect = Dialect::new(admits, "").with_short_wildcards();

/// Whether a range admits a version. `None` if it is no range, as a tag such as `latest` is not.
///
/// A bare `*` admits even a prerelease, since it links a member of a workspace whatever its version.
pub fn admits(range: &str, version: &Version) -> Option<bool> {
    if is_any(range) {
        return Some(true);
    }
    let Version { major, minor, patch, .. } = *version;
    // Most versions are spared being written out and read again.
    let version = match version.pre.is_empty() && major.max(minor).max(patch) <= MAX_SAFE_INTEGER {
        true => (major, minor, patch).into(),
        false => nodejs_semver::Version::parse(version.to_string()).ok()?,
    };
    Some(Range::parse(range).ok()?.satisfies(&version))
}

/// Whether a range is empty, or a lone wildcard.
pub fn is_any(range: &str) -> bool {
    matches!(range.trim(), "" | "*" | "x" | "X")
}

/// A package as a module or an import map names it.
///
/// ```
/// let import = wasmfold_sdk::npm::Import::parse("jsr:@std/fs@^1.2.0/walk").unwrap();
/// assert_eq!((import.registry, import.name, import.range), ("jsr", "@std/fs", "^1.2.0"));
/// assert_eq!(import.with_range("^2.0.0"), "jsr:@std/fs@^2.0.0/walk");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Import<'a> {
    /// `jsr`, `npm`, or nothing for a bare name.
    pub registry: &'a str,
    /// With its scope.
    pub name: &'a str,
    /// Empty if it has none.
    pub range: &'a str,
    /// All before the range, and all after it.
    around: [&'a str; 2],
}

impl<'a> Import<'a> {
    /// `None` for a path, a URL or another protocol.
    pub fn parse(specifier: &'a str) -> Option<Self> {
        let (registry, rest) = match specifier.split_once(':') {
            Some((registry @ ("jsr" | "npm"), rest)) => (registry, rest.trim_start_matches('/')),
            None if !specifier.starts_with(['.', '/']) => ("", specifier),
            _ => return None,
        };
        let scope = if rest.starts_with('@') { rest.find('/')? + 1 } else { 0 };
        let end = rest[scope..].find(['@', '/']).map_or(rest.len(), |at| scope + at);
        let (name, rest) = rest.split_at(end);
        let rest = rest.strip_prefix('@').unwrap_or(rest);
        let (range, after) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let before = &specifier[..specifier.len() - rest.len()];
        Some(Self { registry, name, range, around: [before, after] })
    }

    /// The specifier with another range in place of the one that it has.
    pub fn with_range(&self, range: &str) -> String {
        self.around.join(range)
    }
}
