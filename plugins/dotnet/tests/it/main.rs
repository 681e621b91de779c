//! Each test is a small repository in one string. A line `--- PATH` starts a file, and
//! `«old→new»` marks what a release changes.

mod lockfiles;
mod projects;
mod versions;

use std::collections::BTreeMap;

use wasmfold_plugin_dotnet::Dotnet;
use wasmfold_sdk::testing::Repository;

/// The files before (`side` 0) or after (`side` 1) the release.
fn files(fixture: &str, side: usize) -> BTreeMap<String, String> {
    let parts = fixture.split(['«', '»']);
    let text: String = parts.map(|part| part.split('→').nth(side).unwrap_or(part)).collect();
    let text: String = text.lines().flat_map(|line| [line.trim_start(), "\n"]).collect();
    let each = text.split("--- ").skip(1).map(|part| part.split_once('\n').unwrap());
    each.map(|(path, body)| (path.into(), spelled_out(path, body))).collect()
}

/// Each of the `packages` is a `FOLDER`, which is also its id, or a `FOLDER VERSION` to release.
fn repository(packages: &[&str], files: BTreeMap<String, String>) -> Repository<Dotnet> {
    let ids = packages.iter().map(|package| package.split(' ').next().unwrap());
    ids.fold(Repository::new(files), |repository, id| repository.package(id, id))
}

/// The release must give the fixture's result, however its files are saved. Gives the warnings.
#[track_caller]
fn check(packages: &[&str], fixture: &str) -> Vec<String> {
    let forms: [fn(&str) -> String; 2] =
        [|text| format!("\u{feff}{}", text.replace('\n', "\r\n")), str::to_owned];
    let mut warnings = Vec::new();
    for form in forms {
        let saved = |side| files(fixture, side).into_iter().map(|(p, t)| (p, form(&t))).collect();
        let versions = packages.iter().filter_map(|package| package.split_once(' '));
        let after = repository(packages, saved(0)).release(versions).unwrap();
        let wanted: BTreeMap<_, _> = saved(1);
        for (path, text) in &wanted {
            assert_eq!(after.text(path), text, "{path}");
        }
        after.inspect().unwrap();
        warnings = after.diagnostics().iter().map(ToString::to_string).collect();
    }
    warnings
}

/// The error that stops the release.
#[track_caller]
fn refusal(packages: &[&str], fixture: &str) -> String {
    let versions = packages.iter().filter_map(|package| package.split_once(' '));
    let released = repository(packages, files(fixture, 0)).release(versions);
    let error = released.err().expect("the release is refused");
    assert!(error.help.is_some(), "{error}");
    error.to_string()
}

/// Each member as `FOLDER NAME`, then each warning.
fn discovered(fixture: &str) -> Vec<String> {
    let repository = repository(&[], files(fixture, 0));
    let members = repository.discover().unwrap().into_iter().map(|member| {
        let private = if member.publishable { "" } else { " (private)" };
        format!("{} {}{private}", member.path, member.name.as_deref().unwrap_or("-"))
    });
    members.chain(repository.diagnostics().iter().map(ToString::to_string)).collect()
}

/// An MSBuild file gets its `<Project>`, and `{` and `}` stand for the tags of a `PropertyGroup`.
fn spelled_out(path: &str, body: &str) -> String {
    if path.ends_with(".json") {
        return body.into();
    }
    let body = body.replace('{', "<PropertyGroup>").replace('}', "</PropertyGroup>");
    format!("<Project>\n{body}</Project>\n")
}
