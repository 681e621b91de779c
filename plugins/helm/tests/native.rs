//! Each test is a small repository in one string. A line `--- PATH` starts a file, and
//! `--- FOLDER VERSION` starts a Chart.yaml. `«old→new»` marks what a release changes.

use std::collections::BTreeMap;

use wasmfold_plugin_helm::Helm;
use wasmfold_sdk::{Diagnostic, Result, path, testing::Repository};

/// The files before (`side` 0) or after (`side` 1) the release.
fn files(fixture: &str, side: usize) -> BTreeMap<String, String> {
    let parts = fixture.split(['«', '»']);
    let text: String = parts.map(|part| part.split('→').nth(side).unwrap_or(part)).collect();
    let text: String = text.lines().flat_map(|line| [line.trim_start(), "\n"]).collect();
    let file = |part: &str| {
        let (head, body) = part.split_once('\n').unwrap();
        let Some((folder, version)) = head.split_once(' ') else {
            return (head.into(), body.into());
        };
        let name = folder.rsplit('/').next().unwrap();
        (
            path::child(folder, "Chart.yaml"),
            format!("# é\nname: {name}\nversion: {version}\n{body}"),
        )
    };
    text.split("--- ").skip(1).map(file).collect()
}

/// Configures each of `packages`, and releases those that are given as `FOLDER VERSION`.
fn release(packages: &[&str], files: BTreeMap<String, String>) -> Result<Repository<Helm>> {
    let folders = packages.iter().map(|package| package.split(' ').next().unwrap());
    let repository = folders.fold(Repository::new(files), |all, id| all.package(id, id));
    repository.release(packages.iter().filter_map(|package| package.split_once(' ')))
}

/// The result must be the fixture's, however its files are saved. Gives the warnings.
#[track_caller]
fn check(packages: &[&str], fixture: &str) -> Vec<String> {
    let forms: [fn(&str) -> String; 2] =
        [|text| format!("\u{feff}{}", text.replace('\n', "\r\n")), str::to_owned];
    let mut warnings = Vec::new();
    for form in forms {
        let saved = |side| files(fixture, side).into_iter().map(|(p, t)| (p, form(&t))).collect();
        let after = release(packages, saved(0)).unwrap();
        assert_eq!(after.files(), &saved(1));
        warnings = after.diagnostics().iter().map(summary).collect();
    }
    warnings
}

#[track_caller]
fn refusal(packages: &[&str], fixture: &str) -> String {
    summary(&release(packages, files(fixture, 0)).map(drop).unwrap_err())
}

fn summary(problem: &Diagnostic) -> String {
    assert!(problem.help.is_some(), "{problem}");
    format!("{} {}", problem.location.as_ref().map_or("", |place| &place.path), problem.code)
}

#[test]
fn constraints_move_by_helms_rules() {
    // The new version, then the constraint in a chart that is not released and in one that is.
    for (next, idle, released) in [
        ("1.3.0", "^1.2.0", "^1.«2→3».0"),
        ("1.3.0", "1.«2→3»", "1.x"),
        ("1.3.0", "v1.«2→3».0", "'>= 1.«0→3».0, < 2'"),
        ("1.10.0", "«1.9→~1.10»", "'1.«9→10»'"),
        ("1.2.0", "«1.10→1.2»", "'*'"),
        ("2.0.0", "«1→2».x.x", "«1.0 - 1.9→2.0.0 - 2»"),
        ("2.0.0", "«^0.9 || ^1→^2.0.0»", "^1 || ^2"),
        ("1.3.0", "«1.2.x-0→~1.3.0»", "=>1.«0→3».0 =<1.9.0"),
        ("1.3.0-rc.0", "^1.0.0-0", "~«1.2.0→1.3.0-rc.0»"),
        ("1.3.0-rc.0", "«1.x→1.3.0-rc.0»", "'>=«1.0.0→1.3.0-rc.0» <2.0.0'"),
    ] {
        let on_a = |version| {
            format!("dependencies: [{{name: a, repository: 'file://../a', version: {version} }}]")
        };
        let (idle, released) = (on_a(idle), on_a(released));
        check(
            &[&format!("a {next}"), "b", "c 1.0.1"],
            &format!("--- a v«0.0.1→{next}»\n--- b 1.0.0\n{idle}\n--- c 1.0.«0→1»\n{released}"),
        );
    }
}

#[test]
fn only_what_helm_finds_in_the_repository_is_a_sibling() {
    check(
        &["a/charts/sub 2.0.0"],
        "--- a/charts/sub «1→2».0.0
        --- a 1.0.0
        dependencies: [{name: sub, version: «1→2».0.0}, {name: sub, version: 1.0.0, repository: '@x'}]
        --- b 1.0.0
        dependencies: [{name: sub, version: 1.0.0}, {name: sub, version: 1.0.0, repository: 'file:///a/charts/sub'}]
        --- .ci/c 1.0.0
        dependencies: [{name: sub, version: «1→2».0.0, repository: 'file://../../a/charts/sub/'}]
        --- broken/Chart.yaml\n[
        --- roles/requirements.yaml\n[",
    );
}

/// The digests are those that `helm dependency update` writes.
#[test]
fn the_digest_covers_every_field() {
    let warnings = check(
        &["a 2.0.0", "b/charts/sub 0.10.0"],
        r#"--- a v«1→2».0.0
        --- b/charts/sub 0.«9→10».0
        --- b 1.0.0
        dependencies:
        - {alias: x, import-values: [data, {parent: p, child: "c&\""}], enabled: true, tags: [é, t], condition: "a.on\n", repository: 'file://../a', version: '>=«1→2».0.0 <«2→3».0.0', name: a}
        - {name: sub, version: «0.9→~0.10», enabled: false, tags: []}
        --- b/Chart.lock
        dependencies:
        - {name: a, repository: 'file://../a', version: v«1→2».0.0}
        - {name: sub, repository: "", version: "«0.9→~0.10»"}
        digest: sha256:«d53de30e996d762dabdf3a1acf03672e7cf2ea756b36587ea8a5d2f4541e0e97→d45617f9c0ca685275338646f6221d2bf427a37dbb243c0adfd95a31c68d91da»"#,
    );
    assert!(warnings.is_empty(), "{warnings:?}");
}

#[test]
fn what_cannot_follow_stays_with_a_warning() {
    let on_a = "dependencies: [{name: a, repository: 'file://../a', version: «1→2».0.0}]";
    let old = on_a.replace("«1→2»", "1");
    let warnings = check(
        &["a 2.0.0"],
        &format!(
            "--- a «1→2».0.0
            --- b 1.0.0\n{on_a}\n--- b/Chart.lock\n{old}\ndigest: sha256:00
            --- c 1.0.0\n{on_a}\n--- c/Chart.lock\n[
            --- d 1.0.0\n--- d/Chart.lock\n[
            --- tests 1.0.0\n--- tests/requirements.yaml\n{old}"
        ),
    );
    let want = [
        "tests/requirements.yaml requirements-file",
        "b/Chart.lock stale-lockfile",
        "c/Chart.lock syntax",
    ];
    assert_eq!(warnings, want);
}

#[test]
fn an_alias_moves_with_its_anchor() {
    check(
        &["a 2.0.0", "b 2.0.0"],
        "--- a «1→2».0.0
        --- b &v «1→2».0.0\ndependencies: [{name: a, repository: 'file://../a', version: *v}]",
    );
}

#[test]
fn refusals_name_the_file() {
    let on_a = |version| {
        let list =
            format!("dependencies: [{{name: a, repository: 'file://../a', version: {version}}}]");
        format!("--- a 1.0.0\n--- b 1.0.0\n{list}")
    };
    let legacy = on_a("1.0.0").replace("dependencies", "--- b/requirements.yaml\ndependencies");
    for (fixture, want) in [
        ("--- a 1.0\n--- b 1.0.0", "a/Chart.yaml invalid-version"),
        ("--- a 1.0.0", "b/Chart.yaml not-found"),
        ("--- a/Chart.yaml\nname: a", "a/Chart.yaml missing-key"),
        ("--- a 1.0.0\ndependencies: {b: 1}", "a/Chart.yaml expected-list"),
        (
            "--- b 1.0.0\n--- a &v 1.0.0\ndependencies: [{name: x, version: *v}]",
            "a/Chart.yaml shared-value",
        ),
        (
            "--- b 1.0.0\n--- a/Chart.yaml\nname: a\nappVersion: &v 1.0.0\nversion: *v",
            "a/Chart.yaml shared-value",
        ),
        (&on_a("latest"), "b/Chart.yaml invalid-requirement"),
        (&on_a("'*'"), "b/Chart.yaml unmatched-prerelease"),
        (&legacy, "b/requirements.yaml requirements-file"),
    ] {
        assert_eq!(refusal(&["a 2.0.0-rc.0", "b"], fixture), want, "{fixture}");
    }
}
