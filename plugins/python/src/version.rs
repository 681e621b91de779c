//! PEP 440 versions as SemVer, and back.
//!
//! The first suffix of a version is its SemVer prerelease. Any further one is build metadata, which
//! the next release drops. A post release sorts after its base, so it too is build metadata, except
//! on the `post` channel, where its number has to count up.

use pep440_rs::{PrereleaseKind, Version as Pep440};
use wasmfold_sdk::{
    Diagnostic, Proposal, Release, Result, Text, Version,
    semver::{BuildMetadata, Prerelease},
};

const CHANNELS: [&str; 5] = ["dev", "alpha", "beta", "rc", "post"];

/// Put before `dev` to sort it below `alpha` and `beta`, as PEP 440 does.
const LOWEST: &str = "0.";

/// Reads the version of a package on `channel`.
pub fn read(text: &Text, channel: Option<&str>) -> Result<Version> {
    let version: Pep440 = text.parse().map_err(|error| {
        text.error("invalid-version", format!("`{text}` is not a PEP 440 version: {error}"))
            .help("Write a version such as 1.2.0 or 1.2.0rc1.")
    })?;
    let unsupported = |cause: &str, help: &str| {
        text.error("unsupported-version", format!("`{text}` has {cause}")).help(help)
    };
    if version.epoch() != 0 {
        let help = "Releases are planned in SemVer, which has none. Take it out of the config.";
        return Err(unsupported("an epoch", help));
    }
    if version.release().len() > 3 {
        let help = "Write the next version in three numbers, such as 1.2.4 after 1.2.3.4.";
        return Err(unsupported("more than three numbers", help));
    }
    Ok(to_semver(&version, channel))
}

fn to_semver(version: &Pep440, channel: Option<&str>) -> Version {
    let pre = version.pre().map(|pre| match pre.kind {
        PrereleaseKind::Alpha => ("alpha", pre.number),
        PrereleaseKind::Beta => ("beta", pre.number),
        PrereleaseKind::Rc => ("rc", pre.number),
    });
    let suffixes = [pre, version.post().map(|n| ("post", n)), version.dev().map(|n| ("dev", n))];
    let mut suffixes = suffixes.into_iter().flatten().peekable();
    let first = suffixes.next_if(|(name, _)| *name != "post" || channel == Some("post"));
    let pre = first.map_or_else(String::new, |(name, number)| {
        let rising = name == "dev" && matches!(channel, Some("alpha" | "beta"));
        format!("{}{name}.{number}", if rising { LOWEST } else { "" })
    });
    let rest = suffixes.map(|(name, number)| format!("{name}.{number}"));
    let build: Vec<_> = rest.chain(version.local().iter().map(ToString::to_string)).collect();
    let [major, minor, patch] = [0, 1, 2].map(|n| version.release().get(n).copied().unwrap_or(0));
    Version {
        pre: Prerelease::new(&pre).expect("a channel and a number are SemVer identifiers"),
        build: BuildMetadata::new(&build.join(".")).expect("local segments are alphanumeric"),
        ..Version::new(major, minor, patch)
    }
}

/// `None` if PEP 440 has no spelling for the prerelease.
pub fn to_pep440(version: &Version) -> Option<Pep440> {
    let Version { major, minor, patch, pre, build } = version;
    let pre = pre.strip_prefix(LOWEST).unwrap_or(pre);
    if pre.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let (suffixes, local) = split_build(build);
    let mut text = format!("{major}.{minor}.{patch}");
    for (separator, part) in [(".", pre), (".", suffixes), ("+", local)] {
        if !part.is_empty() {
            text.extend([separator, part]);
        }
    }
    text.parse().ok()
}

/// Splits build metadata into the suffixes that [`to_semver`] put there, and the local version.
fn split_build(build: &str) -> (&str, &str) {
    let mut local = build;
    for name in ["post.", "dev."] {
        let Some(rest) = local.strip_prefix(name) else { continue };
        let (number, rest) = rest.split_once('.').unwrap_or((rest, ""));
        if number.parse::<u64>().is_ok() {
            local = rest;
        }
    }
    (build[..build.len() - local.len()].trim_end_matches('.'), local)
}

pub fn spell(proposal: &Proposal) -> Result<Release> {
    let Proposal { id, current, next, .. } = proposal;
    let build = BuildMetadata::new(split_build(&next.build).1).expect("it is whole identifiers");
    let version = Version { build, ..next.clone() };
    let known = version.pre.is_empty()
        || version.pre.split_once('.').is_some_and(|(channel, number)| {
            CHANNELS.contains(&channel) && number.parse::<u64>().is_ok()
        });
    let Some(spelling) = to_pep440(&version).filter(|_| known) else {
        let message = format!("`{id}` cannot have version {next}: PEP 440 has no spelling for it");
        let help = format!("Use one of the channels {}.", CHANNELS.join(", "));
        return Err(Diagnostic::error("unsupported-channel", message).help(help));
    };
    // SemVer itself goes down only when that was asked for, as by `channel-bump = "preserve"`.
    let lowered = |old: &Pep440| spelling <= *old && (version > *current || old.is_post());
    if let Some(old) = to_pep440(current).filter(lowered) {
        let message = format!(
            "`{id}` cannot go from {old} to {spelling}, which PEP 440 does not rank higher"
        );
        return Err(Diagnostic::error("version-goes-down", message)
            .help("Choose a later channel, or a level that raises one of the three numbers."));
    }
    Ok(Release::spelled(version, spelling.to_string()))
}
