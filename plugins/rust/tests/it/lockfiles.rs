use crate::check;

const WORKSPACE: &str = r#"
    --- . app 1.0.0
    [workspace]
    [dependencies]
    a = { path = "a" }
    --- a a «0.9.0→0.10.0»
    --- Cargo.lock"#;

#[track_caller]
fn check_lockfile(lockfile: &str) -> Vec<String> {
    check(&["a 0.10.0"], &format!("{WORKSPACE}{lockfile}"))
}

#[test]
fn entries_sort_by_version_and_references_by_text() {
    let warnings = check_lockfile(
        r#"
        version = 4

        [[package]]
        name = "a"
        «version = "0.9.0"→version = "0.9.5"
        source = "registry+r"
        checksum = "c"»

        [[package]]
        name = "a"
        «version = "0.9.5"
        source = "registry+r"
        checksum = "c"→version = "0.10.0"»

        [[package]]
        name = "app"
        version = "1.0.0"
        dependencies = [
         "a «0.9.0→0.10.0»",
         "a 0.9.5",
        ]
        "#,
    );
    assert_eq!(warnings, [""; 0]);
}

#[test]
fn a_twin_is_named_with_its_source_only_while_the_versions_are_equal() {
    check_lockfile(
        r#"
        version = 3
        [[package]]
        name = "a"
        version = "0.9.0"«→
        source = "registry+r"»
        [[package]]
        name = "a"
        «version = "0.9.0"
        source = "registry+r"→version = "0.10.0"»
        [[package]]
        name = "a"
        version = "0.10.0"
        source = "git+g?rev=1#abc"
        [[package]]
        name = "app"
        version = "1.0.0"
        dependencies = [
         "a «0.10.0→0.10.0»",
         "a «0.9.0→0.10.0 (git+g?rev=1)»",
         "a «0.9.0 (registry+r)→0.9.0»",
        ]
        "#,
    );
}

#[test]
fn format_1_keeps_every_source() {
    check_lockfile(
        r#"
        [[package]]
        name = "a"
        version = "0.1.0"
        source = "registry+r"
        [[package]]
        name = "a"
        version = "«0.9.0→0.10.0»"
        [[package]]
        name = "app"
        version = "1.0.0"
        dependencies = [
         "a 0.1.0 (registry+r)",
         "a «0.9.0→0.10.0»",
        ]
        [metadata]
        "checksum a 0.1.0 (registry+r)" = "c"
        "#,
    );
}

#[test]
fn an_entry_that_was_behind_catches_up() {
    check_lockfile("\n[[package]]\nname = \"a\"\nversion = \"«0.8.0→0.10.0»\"");
}

#[test]
fn only_lockfiles_that_reach_the_crate_follow() {
    check_lockfile(
        r#"
        --- a/Cargo.lock
        [[package]]
        name = "a"
        version = "0.9.0"
        --- fuzz fuzz 0.0.0
        [workspace]
        [dependencies]
        app = { path = ".." }
        --- fuzz/Cargo.lock
        [[package]]
        name = "a"
        version = "«0.9.0→0.10.0»"
        --- idle idle 0.0.0
        [workspace]
        [patch.crates-io]
        a = { path = "../a" }
        --- idle/Cargo.lock
        [[patch.unused]]
        name = "a"
        version = "«0.9.0→0.10.0»"
        --- namesake a 0.9.0
        [workspace]
        --- namesake/Cargo.lock
        [[package]]
        name = "a"
        version = "0.9.0"
        "#,
    );
}

#[test]
fn a_registry_crate_that_may_lose_its_patch_is_a_warning() {
    let warnings = check_lockfile(
        r#"
        [[package]]
        name = "a"
        version = "«0.9.0→0.10.0»"
        [[package]]
        name = "outsider"
        version = "1.0.0"
        source = "registry+r"
        dependencies = ["a"]
        "#,
    );
    let wanted = "Cargo.lock: `outsider` uses `a` through `[patch]`, and may not accept 0.10.0";
    assert_eq!(warnings, [wanted]);
}

#[test]
fn an_unknown_or_broken_lockfile_is_left_with_a_warning() {
    let inline = "package = [{ name = \"a\", version = \"0.9.0\" }]";
    for start in ["version = 5", "[root]", "<<<<<<< HEAD", "[[package]]", inline] {
        let warnings =
            check_lockfile(&format!("\n{start}\n[[package]]\nname = \"a\"\nversion = \"0.9.0\""));
        assert!(warnings[0].starts_with("Cargo.lock: Cargo.lock will be out of date"), "{start}");
    }
}
