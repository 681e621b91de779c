use crate::{files, repository};

#[track_caller]
fn check(members: &[&str], fixture: &str) {
    let found = repository(&[], files(fixture, 0)).discover().unwrap();
    assert_eq!(found.iter().map(|member| member.path.as_str()).collect::<Vec<_>>(), members);
}

#[test]
fn globs_the_root_package_and_path_dependencies_are_members() {
    check(
        &[".", ".tools/gen", "crates/.hidden", "crates/a", "crates/a/macros", "shared", "é/b"],
        r#"
        --- . top 1.0.0
        [workspace]
        members = ["./crates/*/", ".tools/gen", "[éx]/?"]
        [workspace.dependencies]
        shared = { path = "shared" }
        unused = { path = "unused" }
        --- crates/a a 1.0.0
        [target.'cfg(unix)'.dev_dependencies]
        macros = { path = "macros" }
        --- crates/a/macros macros 1.0.0
        [dependencies]
        shared.workspace = true
        --- crates/a/stray stray 1.0.0
        --- crates/.hidden hidden 1.0.0
        --- .tools/gen gen 1.0.0
        --- é/b b 1.0.0
        --- shared shared 1.0.0
        --- unused unused 1.0.0
        --- broken/Cargo.toml
        {{ template }}
        "#,
    );
}

#[test]
fn exclude_is_a_prefix_that_only_a_literal_member_beats() {
    check(
        &["crates/a", "crates/globbed", "old/kept"],
        r#"
        --- Cargo.toml
        [workspace]
        members = ["crates/*", "old/kept"]
        exclude = ["crates/b/", "crates/glob*", "old"]
        --- crates/a a 1.0.0
        [dependencies]
        gone = { path = "../../old/gone" }
        --- crates/b b 1.0.0
        --- crates/globbed globbed 1.0.0
        --- old/kept kept 1.0.0
        --- old/gone/Cargo.toml
        not TOML
        "#,
    );
}

#[test]
fn a_lone_package_has_no_other_members() {
    let fixture = r#"
        --- Cargo.toml
        [project]
        name = "top"
        [dependencies]
        a = { path = "a" }
        --- a a 1.0.0
        "#;
    check(&["."], fixture);
}

#[test]
fn workspaces_below_the_root_are_found() {
    check(
        &["app/tauri", "rust/a", "tests/beside"],
        r#"
        --- rust/Cargo.toml
        [workspace]
        members = ["a"]
        --- rust/a a 1.0.0
        [dependencies]
        beside = { path = "../../tests/beside" }
        foreign = { path = "../../vendor/foreign" }
        --- rust/stray stray 1.0.0
        --- tests/beside beside 1.0.0
        workspace = "../../rust"
        --- app/tauri app 1.0.0
        --- vendor/foreign foreign 1.0.0
        --- web/test/sample sample 1.0.0
        --- broken/Cargo.toml
        {{ template }}
        "#,
    );
}

#[test]
fn publish_and_version_may_be_inherited_listed_or_absent() {
    let fixture = r#"
        --- Cargo.toml
        [workspace]
        members = ["*"]
        package = { version = "2.0.0", publish = false }
        --- a a inherited
        publish = ["in-house"]
        --- b b 1.0.0
        publish = []
        --- c c 1.0.0
        publish.workspace = true
        --- d d none
        "#;
    let repository = repository(&["a", "b", "c", "d"], files(fixture, 0));
    let members = repository.discover().unwrap();
    let flags: Vec<_> = members.iter().map(|m| (m.versioned, m.publishable)).collect();
    assert_eq!(flags, [(true, true), (true, false), (true, false), (false, false)]);
    let packages = repository.inspect().unwrap().packages.into_iter();
    let sources = packages.filter_map(|package| {
        let source = package.version_source?;
        Some(format!("{} {} {}", package.version?, source.manifest, source.field))
    });
    let wanted = [
        "2.0.0 Cargo.toml workspace.package.version",
        "1.0.0 b/Cargo.toml package.version",
        "1.0.0 c/Cargo.toml package.version",
    ];
    assert_eq!(sources.collect::<Vec<_>>(), wanted);
}

#[test]
fn an_absent_member_is_a_warning() {
    let fixture = "--- . top 1.0.0\n[workspace]\nmembers = [\"gone\", \"none/*\"]";
    let repository = repository(&[], files(fixture, 0));
    assert_eq!(repository.discover().unwrap().len(), 1);
    let codes: Vec<_> = repository.diagnostics().iter().map(|found| found.code).collect();
    assert_eq!(codes, ["missing-member"]);
}

#[test]
fn every_problem_is_reported_with_its_file() {
    let fixture = r#"
        --- Cargo.toml
        [workspace]
        members = ["*", "a**"]
        --- a a 1.0
        --- b b inherited
        --- c c 1.0.0
        [dependencies]
        a = { path = "../a", version = "one" }
        b.workspace = true
        --- d/Cargo.toml
        [package
        --- e e 1.0.0
        publish = "no"
        --- f f 1.0.0
        workspace = "../nowhere"
        --- g g none
        version.workspace = false
        --- h/Cargo.toml
        [lib]
        --- i/Cargo.toml
        [workspace]
        members = "x"
        "#;
    let repository = repository(&[".", "a", "c", "z"], files(fixture, 0));
    repository.inspect().unwrap_err();
    let found = repository.diagnostics().into_iter();
    let mut found: Vec<_> =
        found.map(|d| format!("{} {}", d.location.unwrap().path, d.code)).collect();
    found.sort();
    let wanted = [
        "Cargo.toml invalid-glob",
        "Cargo.toml missing-package",
        "a/Cargo.toml invalid-version",
        "b/Cargo.toml not-inherited",
        "c/Cargo.toml invalid-requirement",
        "c/Cargo.toml not-inherited",
        "d/Cargo.toml syntax",
        "e/Cargo.toml invalid-publish",
        "f/Cargo.toml missing-workspace",
        "g/Cargo.toml invalid-inheritance",
        "h/Cargo.toml missing-package",
        "i/Cargo.toml expected-list",
        "z/Cargo.toml missing-package",
    ];
    assert_eq!(found, wanted);
}
