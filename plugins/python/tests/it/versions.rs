use crate::{CLEAN, check, inspect, problems, project, repository};

fn package(version: &str, channel: &str) -> String {
    project(format!("pyproject.toml a {channel}").trim_end(), "a", version)
}

#[test]
fn every_legal_spelling_is_read() {
    for (written, channel, want) in [
        ("1", "", "1.0.0"),
        ("v1.2", "", "1.2.0"),
        ("0!2024.01.5", "", "2024.1.5"),
        ("1.0.0-alpha.13", "", "1.0.0-alpha.13"),
        ("1.3.0.RC1", "", "1.3.0-rc.1"),
        ("1.3c2", "", "1.3.0-rc.2"),
        ("1.3.0_b", "", "1.3.0-beta.0"),
        ("1.2.0.dev1", "", "1.2.0-dev.1"),
        ("1.2.0.dev1", "alpha", "1.2.0-0.dev.1"),
        ("1.2.0rc1.dev2", "", "1.2.0-rc.1+dev.2"),
        ("1.2.0.post1", "post", "1.2.0-post.1"),
        ("1.2.0-1", "", "1.2.0+post.1"),
        ("1.2.0+CPU_1", "", "1.2.0+cpu.1"),
    ] {
        let version = inspect(&package(written, channel)).packages.remove(0).version;
        assert_eq!(version.unwrap().to_string(), want, "{written}");
    }
}

#[test]
fn a_release_is_written_in_the_normal_form() {
    for (change, channel, next) in [
        ("«1.2|1.3.0»", "", "1.3.0"),
        ("v«1.2.0|1.3.0a0»", "alpha", "1.3.0-alpha.0"),
        ("«1.2.0|1.2.0b0»", "beta", "1.2.0-beta.0"),
        ("«1.2.0.dev1|1.2.0.dev2»", "dev", "1.2.0-dev.2"),
        ("«1.2.0.dev1|1.2.0a0»", "alpha", "1.2.0-alpha.0"),
        ("«1.2.0|1.2.0.post0»", "post", "1.2.0-post.0"),
        ("«1.2.0+cpu|1.2.1+cpu»", "", "1.2.1+cpu"),
    ] {
        check(&package(change, channel), &[("a", next)]);
    }
}

#[test]
fn a_post_release_is_not_carried_into_the_next_version() {
    let repository = repository(&package("1.2.0.post1+cpu", ""), CLEAN);
    let after = repository.release([("a", "1.2.1+post.1.cpu")]).unwrap();
    assert!(after.text("pyproject.toml").contains("'1.2.1+cpu'"));
}

#[test]
fn a_version_with_no_spelling_or_a_lower_rank_is_refused() {
    for (current, next, code) in [
        ("1.2.0", "1.3.0-canary.0", "unsupported-channel"),
        ("1.2.0", "1.3.0-a.0", "unsupported-channel"),
        ("1.2.0", "1.3.0-rc.x", "unsupported-channel"),
        ("1.3.0b1", "1.3.0-dev.0", "version-goes-down"),
        ("1.2.0.post1", "1.2.0-post.0", "version-goes-down"),
        ("1.2.0.post1", "1.2.0-rc.0", "version-goes-down"),
    ] {
        let error = repository(&package(current, ""), CLEAN).release([("a", next)]).err();
        assert_eq!(error.map(|error| error.code), Some(code), "{current} to {next}");
    }
}

#[test]
fn every_unusable_version_is_reported_in_one_run() {
    let fixture = [("a", "1!2.0"), ("b", "1.2.3.4"), ("c", "soon")]
        .map(|(name, version)| project(&format!("{name}/pyproject.toml {name}"), name, version));
    let want = [
        "unsupported-version a/pyproject.toml: 1!2.0",
        "unsupported-version b/pyproject.toml: 1.2.3.4",
        "invalid-version c/pyproject.toml: soon",
    ];
    assert_eq!(problems(&fixture.concat()), want);
}
