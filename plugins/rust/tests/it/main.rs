//! Each test is a small repository in one string. A line `--- PATH` starts a file, and
//! `--- FOLDER NAME VERSION` starts a crate's manifest. `«old→new»` marks what a release changes.

mod discovery;
mod lockfiles;
mod requirements;

use std::collections::BTreeMap;

use wasmfold_plugin_rust::Rust;
use wasmfold_sdk::testing::Repository;

/// The files before (`side` 0) or after (`side` 1) the release.
fn files(fixture: &str, side: usize) -> BTreeMap<String, String> {
    let parts = fixture.split(['«', '»']);
    let text: String = parts.map(|part| part.split('→').nth(side).unwrap_or(part)).collect();
    let text: String = text.lines().flat_map(|line| [line.trim_start(), "\n"]).collect();
    let file = |part: &str| {
        let (head, body) = part.split_once('\n').unwrap();
        let Some((folder, rest)) = head.split_once(' ') else { return (head.into(), body.into()) };
        let (name, version) = rest.split_once(' ').unwrap();
        let version = match version {
            "none" => String::new(),
            "inherited" => "version.workspace = true\n".into(),
            _ => format!("version = \"{version}\"\n"),
        };
        let path = wasmfold_sdk::path::child(folder, "Cargo.toml");
        (path, format!("[package]\nname = \"{name}\"\n{version}{body}"))
    };
    text.split("--- ").skip(1).map(file).collect()
}

/// A repository in which each of the `configured` folders is a package with that id.
fn repository(files: BTreeMap<String, String>, configured: &[&str]) -> Repository<Rust> {
    configured.iter().fold(Repository::new(files), |repository, id| repository.package(id, id))
}

/// Releases the `packages` that are given as `FOLDER VERSION`; the others are only configured.
/// The result must be the fixture's, however its files are saved. Gives the warnings.
#[track_caller]
fn check(packages: &[&str], fixture: &str) -> Vec<String> {
    let configured: Vec<_> = packages.iter().map(|p| p.split(' ').next().unwrap()).collect();
    let forms: [fn(&str) -> String; 2] =
        [|text| format!("\u{feff}{}", text.replace('\n', "\r\n")), str::to_owned];
    let mut warnings = Vec::new();
    for form in forms {
        let saved = |side| files(fixture, side).into_iter().map(|(p, t)| (p, form(&t))).collect();
        let versions = packages.iter().filter_map(|package| package.split_once(' '));
        let after = repository(saved(0), &configured).release(versions).unwrap();
        let wanted: BTreeMap<_, _> = saved(1);
        for (path, text) in &wanted {
            assert_eq!(after.text(path), text, "{path}");
        }
        after.inspect().unwrap();
        warnings = after.diagnostics().iter().map(ToString::to_string).collect();
    }
    warnings
}
