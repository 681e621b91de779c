//! Uploads that run at the same time. The scripts wait for each other's files, so no test needs a clock.

use super::{KILL, amend, ran, released, statuses, step, tags, usual};
use crate::{
    prompts::converse,
    support::{Repo, has_tool, wait_until},
};

/// Fails if another command is doing the same.
const TAKE_THE_SEAT: &str = "mkdir seat || exit 8; sleep 0.2; rmdir seat";

fn parallel(tables: &str) -> Repo {
    released(&format!("[resolver.nodejs]\nparallel = true\n{tables}"))
}

/// Shell text that fails unless the file comes.
fn wait_for(file: &str) -> String {
    format!("n=0; until [ -e {file} ]; do [ $((n += 1)) -lt 1200 ] || exit 7; sleep 0.05; done")
}

#[test]
fn each_starts_once_its_dependencies_are_up_and_its_output_stays_in_one_piece() {
    let repo = parallel(&usual());
    let (b_spoke, c_spoke, a_is_up) = (wait_for("b1"), wait_for("c1"), wait_for("has-a-1.0.0"));
    repo.write("../before-up-b", format!("echo b1; touch b1; {c_spoke}; printf b2"));
    repo.write("../before-up-c", format!("{b_spoke}; echo c1; touch c1; {a_is_up}; echo c2"));
    repo.write("../before-up-a", "[ -e has-b-1.0.0 ] || exit 8");
    let run = repo.run(&["publish"]).succeeds().says("up c 1.0.0` for c:");
    assert!(run.stdout.starts_with("b1\nb2\nc1\nc2\n"), "{}", run.stdout);
    assert_eq!(tags(&repo), "a-v1.0.0 b-v1.0.0 c-v1.0.0");
}

#[test]
fn jobs_bound_them_and_only_the_config_allows_them() {
    for (repo, jobs) in [(parallel(&usual()), "1"), (released(&usual()), "4")] {
        for id in ["a", "b", "c"] {
            repo.write(&format!("../before-up-{id}"), TAKE_THE_SEAT);
        }
        let run = repo.run(&["publish", "--jobs", jobs]).succeeds();
        assert_eq!(ran(&repo), "up b, up a, up c");
        assert_eq!(run.stderr.contains("set `parallel = true`"), jobs == "4", "{}", run.stderr);
    }
    parallel("together = true").refuses(&["publish"]).says("cannot be `parallel`");
}

#[test]
fn a_failure_starts_nothing_new_and_what_is_under_way_gets_its_tag() {
    let fails = "echo 'touch failed' > before-ask-c; exit 1";
    let repo = parallel(&usual());
    repo.write("../before-up-c", format!("{}; {fails}", wait_for("used-before-up-b")));
    repo.write("../before-up-b", wait_for("failed"));
    let run = repo.run(&["publish", "--json"]).fails();
    assert_eq!(statuses(&run), "b succeeded, a not-started, c failed publish-command");
    assert_eq!((ran(&repo), tags(&repo)), ("up b".into(), "b-v1.0.0".into()));

    // A package that was still being built is not uploaded.
    let repo = parallel(&(usual() + &step("nodejs", "prepublish", "build")));
    repo.write("../before-up-c", format!("{}; {fails}", wait_for("used-before-build-b")));
    repo.write("../before-build-b", wait_for("failed"));
    let run = repo.run(&["publish", "--json"]).fails();
    assert_eq!(statuses(&run), "b not-started, a not-started, c failed publish-command");
    assert_eq!((ran(&repo), tags(&repo)), ("build c, build b".into(), String::new()));
}

#[test]
fn nothing_starts_while_the_output_of_a_failed_command_is_still_open() {
    let repo = parallel(&usual());
    let daemon = "(sleep 0.5; touch failed; sleep 3) &";
    repo.write("../before-up-c", format!("{}; {daemon} exit 1", wait_for("used-before-up-b")));
    repo.write("../before-up-b", wait_for("failed"));
    repo.run(&["publish"]).fails();
    assert_eq!(ran(&repo), "up b");
}

#[test]
fn a_package_is_not_built_at_the_same_time_as_a_development_dependency() {
    let repo = parallel(&usual());
    let manifest = r#"{"name": "c", "version": "1.0.0", "devDependencies": {"b": "^1.0.0"}}"#;
    amend(repo.write("c/package.json", manifest));
    for id in ["b", "c"] {
        repo.write(&format!("../before-up-{id}"), TAKE_THE_SEAT);
    }
    repo.run(&["publish"]).succeeds().says("Published 3 packages");
}

#[test]
fn a_shared_tag_waits_for_the_slowest() {
    let repo = parallel(&format!("{}[release]\ngit-tag = 'v{{{{ package.version }}}}'\n", usual()));
    repo.write("../before-up-a", format!("{}; sleep 0.3; exit 1", wait_for("has-c-1.0.0")));
    repo.run(&["publish"]).fails();
    assert_eq!(tags(&repo), "");
    repo.run(&["publish"]).succeeds();
    assert_eq!(tags(&repo), "v1.0.0");
}

#[test]
fn a_kill_in_the_middle_of_two_uploads_sends_neither_again() {
    let repo = parallel(&(usual() + &step("nodejs", "publish", "docs")));
    repo.write("../after-up-b", format!("{}; {KILL}; touch killed", wait_for("used-after-up-c")));
    repo.write("../after-up-c", wait_for("killed"));
    assert_eq!(repo.run(&["publish"]).code, None);
    repo.run(&["publish"]).succeeds();
    let all = ran(&repo);
    let mut all = Vec::from_iter(all.split(", "));
    all.sort_unstable();
    assert_eq!(all, ["docs a", "docs b", "docs c", "up a", "up b", "up c"]);
}

#[test]
fn a_rerun_waits_for_an_upload_that_has_outlived_a_kill_but_not_for_a_daemon() {
    let repo = released(&usual());
    let quiet = "exec >/dev/null 2>&1";
    repo.write(
        "../before-up-b",
        format!("{quiet}; trap 'touch ended' EXIT; {KILL}; {}", wait_for("go")),
    );
    repo.write("../after-up-c", format!("({quiet}; {}; rm done) &", wait_for("done")));
    assert_eq!(repo.run(&["publish"]).code, None);

    let log = std::fs::File::create(repo.root.join("../log")).unwrap();
    let mut rerun =
        repo.wasmfold(&["publish"]).stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap();
    wait_until("it waits or ends", || {
        repo.read("../log").contains("Waiting for") || rerun.try_wait().unwrap().is_some()
    });
    repo.write("../go", "");
    assert!(rerun.wait().unwrap().success());
    wait_until("the first upload has ended", || repo.root.join("../ended").exists());
    assert_eq!(ran(&repo), "up b, up a, up c", "{}", repo.read("../log"));

    repo.run(&["publish"]).succeeds().never_says("Waiting for");
    repo.write("../done", "");
    wait_until("the daemon has ended", || !repo.root.join("../done").exists());
}

#[test]
fn a_daemon_of_a_killed_run_holds_up_only_the_next_run_and_not_for_ever() {
    let repo = released(&usual());
    // It lives as long as the test's folder does.
    let daemon = "(exec >/dev/null 2>&1; while [ -e tool ]; do sleep 1; done) &";
    repo.write("../after-up-b", format!("{daemon} {KILL}"));
    assert_eq!(repo.run(&["publish"]).code, None);
    repo.run(&["publish"]).succeeds().says("a killed run has started is still running");
    repo.run(&["publish"]).succeeds().never_says("Waiting for");
    assert_eq!(ran(&repo), "up b, up a, up c");
}

#[test]
fn at_a_terminal_they_go_one_at_a_time_and_may_ask() {
    if !has_tool("script") {
        return;
    }
    let ask = "printf 'OT%s? ' P; read code </dev/tty; [ \"$code\" = 123456 ] || exit 1";
    let repo = parallel(&usual());
    repo.write("../before-up-b", ask);
    let shown = converse(&repo, "publish --jobs 4", &[("OTP? ", "123456\r")]);
    assert!(shown.contains("one at a time") && shown.contains("Published 3"), "{shown}");

    // With no input they run side by side, and one that asks all the same does not wait for ever.
    let repo = parallel(&usual());
    repo.write("../before-up-b", ask);
    let shown = converse(&repo, "publish </dev/null || true", &[]);
    assert!(shown.contains("`--jobs 1`"), "{shown}");
}
