use std::{fmt, str::FromStr};

/// A clean path: relative to the repository root, separated by `/`, and unable to leave the root
/// by its spelling on any platform. The root itself is `.`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RepoPath(String);

string_form!(RepoPath);

const LONGEST: usize = 4096;

fn is_drive(segment: &[u8]) -> bool {
    matches!(segment, [letter, b':', ..] if letter.is_ascii_alphabetic())
}

impl RepoPath {
    pub fn root() -> Self {
        Self(".".into())
    }

    /// Takes a path only if it is clean as it stands. This is the rule for what a plugin sends.
    pub fn clean(text: &str) -> Result<Self, String> {
        if text.len() > LONGEST {
            return Err(format!("a path may have at most {LONGEST} bytes"));
        }
        let faults =
            text.as_bytes().split(|&byte| byte == b'/').filter_map(|segment| match segment {
                _ if is_drive(segment) => Some((0, "is absolute")),
                b".." => Some((1, "has a `..` segment")),
                b"" | b"." => Some((2, "has an empty or `.` segment")),
                _ if segment.iter().any(|byte| matches!(byte, b'\\' | 0)) => {
                    Some((3, "has a backslash or a NUL"))
                }
                _ => None,
            });
        let fault = match text {
            "." => None,
            _ if text.starts_with('/') => Some("is absolute"),
            _ => faults.min().map(|(_, gravest)| gravest),
        };
        match fault {
            None => Ok(Self(text.into())),
            Some(fault) => {
                Err(format!("`{text}` is not a clean path inside the repository: it {fault}"))
            }
        }
    }

    /// The path for a file that Git names. Each byte that a clean path cannot have is written as `%`
    /// and two digits, so that the file is counted and reported, though it cannot be opened.
    pub fn stand_in(name: &[u8]) -> Option<Self> {
        if let Some(path) = str::from_utf8(name).ok().and_then(|text| Self::clean(text).ok()) {
            return Some(path);
        }
        let segments = name.split(|&byte| byte == b'/').map(|segment| {
            let mut text = String::new();
            for chunk in segment.utf8_chunks() {
                text += &chunk.valid().replace('\\', "%5C");
                text.extend(chunk.invalid().iter().map(|byte| format!("%{byte:02X}")));
            }
            if is_drive(segment) { text.replacen(':', "%3A", 1) } else { text }
        });
        Self::clean(&Vec::from_iter(segments).join("/")).ok()
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn is_root(&self) -> bool {
        self.0 == "."
    }

    /// The last segment.
    pub fn name(&self) -> &str {
        &self.0[self.0.bytes().rposition(|byte| byte == b'/').map_or(0, |slash| slash + 1)..]
    }

    /// The folder that holds this. The root's is the root.
    #[must_use]
    pub fn parent(&self) -> Self {
        self.0.rsplit_once('/').map_or_else(Self::root, |(parent, _)| Self(parent.into()))
    }

    /// The path of `name` in this folder. `name` must be a segment of a clean path.
    #[must_use]
    pub fn child(&self, name: &str) -> Self {
        debug_assert!(Self::clean(name).is_ok(), "{name}");
        Self(if self.is_root() { name.into() } else { [&self.0, "/", name].concat() })
    }

    /// Whether this is `folder`, or lies anywhere inside it.
    pub fn is_in(&self, folder: &Self) -> bool {
        let rest = self.0.strip_prefix(&folder.0);
        folder.is_root() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }
}

/// Reads a path as a person writes it: `./a/`, `a\b` and `a/../b` are all fine.
impl FromStr for RepoPath {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.is_empty() {
            return Err("the path is empty; the repository's root is `.`".into());
        }
        if text.starts_with(['/', '\\']) {
            return Err(format!("`{text}` is absolute; write it from the repository's root"));
        }
        let mut segments = Vec::new();
        for segment in text.split(['/', '\\']) {
            match segment {
                "" | "." => {}
                ".." => {
                    _ = segments.pop().ok_or_else(|| format!("`{text}` leaves the repository"))?
                }
                _ => segments.push(segment),
            }
        }
        if segments.is_empty() { Ok(Self::root()) } else { Self::clean(&segments.join("/")) }
    }
}

impl fmt::Display for RepoPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use std::path::{Component, Path};

    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_plugin_must_send_a_clean_path() {
        for text in
            ["", "/a", "a/", "a//b", "./a", "a/../b", "..", "a\\b", "C:/a", "a/c:", "C:a", "a\0"]
        {
            assert!(RepoPath::clean(text).is_err(), "{text:?}");
        }
        assert!(RepoPath::clean(&"a".repeat(LONGEST + 1)).is_err());
        for text in [".", "a", ".a/..b/é c", "ab:c"] {
            assert_eq!(RepoPath::clean(text).unwrap().as_str(), text);
        }
    }

    #[test]
    fn a_person_may_write_it_loosely() {
        for (text, want) in [("./a/", "a"), ("a\\b", "a/b"), ("a/../b", "b"), ("./", ".")] {
            assert_eq!(text.parse::<RepoPath>().unwrap().as_str(), want);
        }
        for text in ["", "..", "a/../../b", "/a", "\\a", "C:\\a"] {
            assert!(text.parse::<RepoPath>().is_err(), "{text:?}");
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn no_accepted_path_leaves_the_root(text in r"(a|C|:|\.|\.\.|/|\\|é){0,10}") {
            for path in [RepoPath::clean(&text), text.parse()].into_iter().flatten() {
                let mut parts = Path::new(path.as_str()).components();
                prop_assert!(path.is_root() || parts.all(|part| matches!(part, Component::Normal(_))));
                prop_assert!(!path.as_str().contains('\\') && !path.as_str().starts_with("C:"));
                prop_assert_eq!(RepoPath::clean(path.as_str()), Ok(path.clone()));
                prop_assert!(path.is_in(&path.parent()));
            }
        }
    }
}
