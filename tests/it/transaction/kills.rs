//! The real binary, killed and raced.

use std::{process::Stdio, thread, time::Instant};

use crate::support::{Repo, Run, changeset, config, wait_until};

/// Every package is released, and every other one has a changelog already.
fn workspace(count: usize) -> Repo {
    let names: Vec<_> = (0..count).map(|number| format!("p{number}")).collect();
    let repo = Repo::in_memory();
    for (number, name) in names.iter().enumerate() {
        repo.write(
            &format!("{name}/package.json"),
            format!("{{\"name\": \"{name}\", \"version\": \"1.0.0\"}}\n"),
        );
        repo.write(&format!(".changes/{name}.md"), changeset(&format!("{name}: minor")));
        if number % 2 == 0 {
            repo.write(&format!("{name}/CHANGELOG.md"), "# Changelog\n\n## v1.0.0\n");
        }
    }
    let packages: Vec<_> = names.iter().map(|name| (&**name, &**name, "nodejs")).collect();
    repo.write(".changes/config.toml", config(&packages)).commit();
    repo
}

/// It is the longest test, so it is shared among threads.
#[test]
fn kill_9_at_200_random_moments_of_a_300_package_release() {
    let threads = [0, 1, 2, 3].map(|seed| thread::spawn(move || kill_50_times(seed)));
    let pending: usize = threads.into_iter().map(|thread| thread.join().unwrap()).sum();
    assert!(pending > 0, "no kill fell inside a transaction");
}

/// Time only spreads the kills over the run. What is asserted holds wherever they fall.
/// Gives the number that fell inside a transaction.
fn kill_50_times(seed: u64) -> usize {
    let repo = workspace(300);
    let (stage, journal) =
        (repo.root.join(".wasmfold-stage"), repo.root.join(".git/wasmfold/journal"));
    let start =
        || repo.wasmfold(&["version"]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let wait_for_writing = |child: &mut std::process::Child| {
        wait_until("it writes", || stage.exists() || child.try_wait().unwrap().is_some())
    };
    let restore = || {
        [&["reset", "-q", "--hard"][..], &["clean", "-qfd"]].map(|arguments| repo.git(arguments))
    };

    let (before, began, mut child) = (repo.snapshot(), Instant::now(), start());
    wait_for_writing(&mut child);
    let planning = began.elapsed();
    assert!(child.wait().unwrap().success());
    let (writing, after) = (began.elapsed() - planning, repo.snapshot());
    restore();

    let (mut random, mut pending) = (fastrand::Rng::with_seed(seed), 0);
    for round in 0..50 {
        let mut child = start();
        // Most of a run only reads, so most kills are aimed at the part that writes.
        let span =
            if round % 5 == 0 { planning } else { (wait_for_writing(&mut child), writing).1 };
        thread::sleep(span.mul_f64(random.f64()));
        child.kill().unwrap();
        child.wait().unwrap();
        assert!(
            !repo.git(&["status", "--porcelain", "--untracked-files=all"]).contains("wasmfold"),
            "round {round}"
        );

        let is_pending = journal.exists();
        pending += usize::from(is_pending);
        let had_ended = !is_pending && !repo.root.join(".changes/p0.md").exists();
        if had_ended || random.bool() {
            _ = (!had_ended).then(|| repo.run(&["version"]).succeeds());
            assert!(repo.snapshot() == after && !stage.exists(), "round {round}");
            restore();
        } else {
            repo.run(&["recover", "--rollback"]).succeeds();
            assert!(repo.snapshot() == before && !stage.exists(), "round {round}");
        }
    }
    pending
}

#[test]
fn eight_concurrent_runs_raise_each_version_once() {
    let repo = workspace(30);
    let start = |_| {
        repo.wasmfold(&["version", "--allow-dirty"])
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    };
    let runs = [(); 8].map(start).map(|child| Run::from(child.wait_with_output().unwrap()));
    let (wrote, others): (Vec<_>, Vec<_>) =
        runs.iter().partition(|run| run.stdout.contains("Wrote"));
    assert_eq!(wrote.len(), 1);
    assert!(
        others.iter().all(|run| run.stderr.contains("another wasmfold")
            || run.stdout.contains("nothing to release")),
        "{others:?}"
    );
    assert!((0..30).all(|number| repo.read(&format!("p{number}/package.json")).contains("1.1.0")));
}
