//! Gradle reads the planned versions from a released composite build, and resolves its siblings.

use crate::support::{Repo, Run, changeset, config};

#[test]
#[ignore = "needs gradle"]
fn gradle_finds_each_version_and_sibling() {
    let packages = ["lib", "shared", "pinned", "own"].map(|name| (name, name, "gradle"));
    let (config, changeset) = (config(&packages), changeset("lib: major\nshared: minor"));
    let repo = Repo::with([
        (".changes/config.toml", config.as_str()),
        (".changes/change.md", changeset.as_str()),
        ("settings.gradle", "includeBuild 'lib'\ninclude 'shared', 'pinned', 'own'\n"),
        ("gradle.properties", "release = 0.4.1-SNAPSHOT\n"),
        ("build.gradle", "subprojects {\n  apply plugin: 'java-library'\n  version = release\n}\n"),
        ("lib/settings.gradle", "rootProject.name = 'lib'\n"),
        (
            "lib/build.gradle",
            "apply plugin: 'java-library'\ngroup = 'com.example'\nversion = '1.2'\n",
        ),
        ("shared/build.gradle", "dependencies { api 'com.example:lib:[1.2,2.0)' }\n"),
        (
            "pinned/build.gradle",
            "version = '3.0.0'\ndependencies { api 'com.example:lib:1.2!!' }\n",
        ),
        ("own/build.gradle", "version = '0.4.1'\ndependencies { api project(':shared') }\n"),
    ]);
    repo.run(&["version"]).succeeds();

    let home = tempfile::tempdir().unwrap();
    let gradle = |tasks: &[&str]| {
        let mut command = repo.command("gradle");
        command.env("GRADLE_USER_HOME", home.path());
        Run::of(command.args(["--offline", "--no-daemon", "-q"]).args(tasks)).succeeds()
    };
    // An included build runs beside the main one, and their output would be mixed.
    gradle(&[":lib:properties"]).says("\nversion: 2.0.0");
    let shown = gradle(&[":own:properties", ":pinned:properties", ":shared:properties"]).stdout;
    let versions: Vec<_> =
        shown.lines().filter_map(|line| line.strip_prefix("version: ")).collect();
    assert_eq!(versions, ["0.4.1", "3.0.1", "0.5.0"]);

    gradle(&[":own:dependencies", ":pinned:dependencies"])
        .says("com.example:lib:[2.0.0,3.0) -> project ")
        .says("com.example:lib:{strictly 2.0.0} -> project ")
        .never_says("FAILED");
}
