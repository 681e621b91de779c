//! In a file's text, `«old→new»` marks what a release must change. All else must stay.

mod discovery;
mod requirements;
mod versions;

use wasmfold_plugin_gradle::Gradle;
use wasmfold_sdk::{Diagnostic, testing::Repository};

type Files<'a> = [(&'a str, String)];

/// Each package is a folder, which is also its id, and perhaps a new version after a space.
fn repository(files: &Files, packages: &[&str]) -> Repository<Gradle> {
    let repository = Repository::new(files.iter().map(|(path, text)| (*path, side(text, 0))));
    let folders = packages.iter().filter_map(|package| package.split(' ').next());
    folders.fold(repository, |repository, folder| repository.package(folder, folder))
}

fn release(files: &Files, packages: &[&str]) -> Result<Repository<Gradle>, Diagnostic> {
    let versions = packages.iter().filter_map(|package| package.split_once(' '));
    repository(files, packages).release(versions)
}

fn side(text: &str, which: usize) -> String {
    let parts = text.split(['«', '»']).map(|part| part.split('→').nth(which).unwrap_or(part));
    parts.collect()
}

/// Releases the files as they are, then with CRLF and a byte-order mark. Gives the warnings' codes.
#[track_caller]
fn check(files: &Files, packages: &[&str]) -> Vec<&'static str> {
    let saved = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let windows: Vec<_> = files.iter().map(|(path, text)| (*path, saved(text))).collect();
    let mut warnings = Vec::new();
    for files in [files, &windows] {
        let after = release(files, packages).unwrap();
        for (path, text) in files {
            assert_eq!(after.text(path), side(text, 1), "{path}");
        }
        after.inspect().unwrap();
        warnings = after.diagnostics().iter().map(|warning| warning.code).collect();
    }
    warnings.dedup();
    warnings
}

/// The code of the error that a release ends with, and its file.
#[track_caller]
fn refusal(files: &Files, packages: &[&str]) -> String {
    let Err(error) = release(files, packages) else { panic!("accepted: {files:?}") };
    assert!(error.help.is_some(), "{error}");
    format!("{} {}", error.code, error.location.unwrap().path)
}

fn edges(files: &Files, packages: &[&str]) -> Vec<String> {
    let edges = repository(files, packages).inspect().unwrap().edges.into_iter().map(|edge| {
        let (from, range) = (edge.dependent.unwrap_or("-".into()), edge.requirement);
        let range = range.unwrap_or("-".into());
        format!("{from} {} {range} {:?} {:?}", edge.dependency, edge.order, edge.trigger)
    });
    edges.collect()
}

/// The folder and name of each member that has a version.
fn members(files: &Files) -> Vec<String> {
    let found = repository(files, &[]).discover().unwrap().into_iter();
    let versioned = found.filter(|member| member.versioned);
    versioned.map(|member| format!("{} {}", member.path, member.name.unwrap_or_default())).collect()
}
