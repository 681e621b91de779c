//! Paths as the host takes them: relative to the repository root, which is `.`, and clean.

/// The path of `name`, which is itself clean, inside `folder`.
pub fn child(folder: &str, name: &str) -> String {
    if folder == "." { name.into() } else { [folder, "/", name].concat() }
}

/// The folder that holds `path`. The root's is the root.
pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or(".", |(parent, _)| parent)
}

/// The name of the file or folder at `path`. The root's is `.`.
///
/// ```
/// use wasmfold_sdk::path::name;
///
/// assert_eq!(["a/b/c.txt", "a", "."].map(name), ["c.txt", "a", "."]);
/// ```
pub fn name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// `folder`, then each folder above it, ending with the root.
pub fn ancestors(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |folder| (*folder != ".").then(|| parent(folder)))
}

/// Follows a path as a manifest in `folder` writes it. `None` if it is absolute or leaves the root.
///
/// ```
/// use wasmfold_sdk::path::join;
///
/// assert_eq!(join("crates/a", "../b/").as_deref(), Some("crates/b"));
/// assert_eq!(join("crates/a", r"..\..").as_deref(), Some("."));
/// assert_eq!(join("crates", "../.."), None);
/// assert_eq!(join("crates", "/etc"), None);
/// ```
pub fn join(folder: &str, written: &str) -> Option<String> {
    if written.starts_with(['/', '\\']) || written.get(1..2) == Some(":") {
        return None;
    }
    let mut segments = Vec::new();
    for segment in folder.split('/').chain(written.split(['/', '\\'])) {
        match segment {
            "" | "." => {}
            ".." => _ = segments.pop()?,
            _ => segments.push(segment),
        }
    }
    Some(if segments.is_empty() { ".".into() } else { segments.join("/") })
}

/// `path` as seen from `folder`, if it is that folder (`.`) or lies inside it.
pub fn inside<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    match path.strip_prefix(folder) {
        Some("") => Some("."),
        _ if folder == "." => Some(path),
        rest => rest?.strip_prefix('/'),
    }
}

/// Folders that hold samples, test data or other people's code.
const NOT_PRODUCTS: &[&str] = &[
    "__fixtures__",
    "__tests__",
    "bower_components",
    "example",
    "examples",
    "fixture",
    "fixtures",
    "node_modules",
    "template",
    "templates",
    "test",
    "testdata",
    "tests",
    "third_party",
    "vendor",
];

/// Whether `path` lies among samples, test data or vendored code, or under a dot folder. A manifest
/// there is no package of the repository, unless a workspace lists it.
pub fn is_stray(path: &str) -> bool {
    path != "." && path.split('/').any(|name| NOT_PRODUCTS.contains(&name) || name.starts_with('.'))
}

/// Of the folders that hold a manifest, those where discovery starts: each with none of the others
/// above it, unless it [`is_stray`].
///
/// ```
/// use wasmfold_sdk::path::outermost;
///
/// assert_eq!(outermost(&["a", "a/b", "c/d", "c/tests/e"]), ["a", "c/d"]);
/// assert_eq!(outermost(&["a", "."]), ["."]);
/// ```
pub fn outermost<'a>(folders: &[&'a str]) -> Vec<&'a str> {
    let all: std::collections::BTreeSet<_> = folders.iter().copied().collect();
    let starts = folders.iter().copied().filter(|folder| {
        !is_stray(folder) && !ancestors(folder).skip(1).any(|above| all.contains(above))
    });
    starts.collect()
}
