//! Gradle's version requirements: `1.2.0`, `1.2.0!!`, `1.+` and `[1.2,2.0)`.

use wasmfold_sdk::{
    Release,
    maven::{self, Ranges},
};

/// `None` for what names no version, such as `latest.release`.
pub fn admits(requirement: &str, version: &str) -> Option<bool> {
    let (wanted, preferred) = split(requirement);
    if Ranges::is_range(wanted) {
        return Ranges::Gradle.admits(wanted, version);
    }
    if let Some(prefix) = wanted.strip_suffix('+') {
        return Some(version.starts_with(prefix));
    }
    let order = maven::compare(version, wanted)?;
    Some(if preferred.is_some() { order.is_eq() } else { order.is_ge() })
}

/// The requirement in its own form, moved to `release`.
pub fn moved(requirement: &str, release: &Release, pin: bool) -> Option<String> {
    let version = release.spelling.as_str();
    let (wanted, preferred) = split(requirement);
    let new = if Ranges::is_range(wanted) {
        Ranges::Gradle.moved(wanted, release, pin)?
    } else if let Some(prefix) = wanted.strip_suffix('+') {
        if version.starts_with(prefix) {
            return None;
        }
        let numbers: String =
            version.split_inclusive('.').take(prefix.matches('.').count().clamp(1, 2)).collect();
        numbers + "+"
    } else {
        version.into()
    };
    Some(match preferred {
        None => new,
        Some("") => format!("{new}!!"),
        Some(_) => format!("{new}!!{version}"),
    })
}

/// `a!!b` is strictly `a`, and prefers `b` if that is there.
fn split(requirement: &str) -> (&str, Option<&str>) {
    requirement.split_once("!!").map_or((requirement, None), |(strict, rest)| (strict, Some(rest)))
}
