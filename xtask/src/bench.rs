//! Times whole runs of `version` on a Cargo workspace, in turns with the floor: `git status`, and
//! `git apply` of the same diff.

use std::{
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use anyhow::Result;

use crate::{cargo, sample::Sample};

const ROUNDS: usize = 9;

pub fn run(packages: usize) -> Result<()> {
    crate::run(&mut cargo("build --locked --release"))?;
    let sample = workspace(packages)?;
    sample.write(
        ".git/release.diff",
        &String::from_utf8(sample.wasmfold("release").arg("plan").output()?.stdout)?,
    )?;
    let git = |line: &str| {
        let mut command = sample.command("git");
        command.args(line.split(' '));
        command
    };
    let wasmfold = |name: &str| {
        let mut command = sample.wasmfold("release");
        command.arg(name);
        command
    };
    let mut times = [const { Vec::new() }; 3];
    for _ in 0..ROUNDS {
        let runs = [
            vec![git("status --porcelain"), git("apply .git/release.diff")],
            vec![wasmfold("version")],
            vec![wasmfold("status")],
        ];
        for (commands, times) in runs.into_iter().zip(&mut times) {
            times.push(timed(commands)?);
            restore(&sample)?;
        }
    }
    let medians = times.map(|mut times| {
        times.sort();
        times[ROUNDS / 2].as_secs_f64()
    });
    println!("{packages} crates, {} changesets, median of {ROUNDS}", packages / 2);
    for (name, median) in ["floor", "version", "status"].into_iter().zip(medians) {
        println!("{name:8} {:7.1} ms  {:.1} times the floor", median * 1000.0, median / medians[0]);
    }
    Ok(())
}

fn timed(commands: Vec<Command>) -> Result<Duration> {
    let began = Instant::now();
    commands.into_iter().try_for_each(|mut command| crate::run(command.stdout(Stdio::null())))?;
    Ok(began.elapsed())
}

/// Leaves nothing unsynced, so that no run pays for the one before it.
fn restore(sample: &Sample) -> Result<()> {
    sample.git("reset --quiet --hard")?;
    crate::run(&mut Command::new("sync"))?;
    sample.git("update-index -q --refresh")
}

/// Each crate has a changelog, three sources, and up to four dependencies on earlier crates.
fn workspace(packages: usize) -> Result<Sample> {
    let (sample, mut random) = (Sample::new()?, fastrand::Rng::with_seed(1));
    let name = |number: usize| format!("crate-{number:05}");
    let version = |number: usize| format!("{}.{}.0", number % 3, number % 11 + 1);
    let mut config = String::from("[branches]\nbase = 'main'\nrelease = 'release'\n");
    let mut lock = String::from("version = 4\n");
    for number in 0..packages {
        let (own, current) = (name(number), version(number));
        let count = random.usize(1..5);
        let mut needs = random.choose_multiple(0..number, count);
        needs.sort_unstable();
        let lines = |line: &dyn Fn(String, String) -> String| {
            String::from_iter(needs.iter().map(|&need| line(name(need), version(need))))
        };
        let required = lines(&|name, version| {
            format!("{name} = {{ path = \"../{name}\", version = \"{version}\" }}\n")
        });
        let head = format!("name = \"{own}\"\nversion = \"{current}\"\n");
        sample.write(
            &format!("crates/{own}/Cargo.toml"),
            &format!("[package]\n{head}edition = \"2024\"\n\n[dependencies]\n{required}"),
        )?;
        sample.write(
            &format!("crates/{own}/CHANGELOG.md"),
            &format!("# Changelog\n\n## v{current}\n\n- Earlier work.\n"),
        )?;
        for module in ["lib", "model", "util"] {
            sample.write(&format!("crates/{own}/src/{module}.rs"), "pub fn step() {}\n")?;
        }
        lock += &format!(
            "\n[[package]]\n{head}dependencies = [\n{}]\n",
            lines(&|name, _| format!(" \"{name}\",\n"))
        );
        config += &format!("\n[packages.{own}]\npath = 'crates/{own}'\nresolver = 'rust'\n");
    }
    for number in 0..packages / 2 {
        let level =
            ["major", "minor", "patch"][[1, 6].partition_point(|&bound| bound <= number % 20)];
        sample.write(
            &format!(".changes/{number}.md"),
            &format!("---\n{}: {level}\n---\n\nChange {number}.\n", name(random.usize(..packages))),
        )?;
    }
    sample.write("Cargo.toml", "[workspace]\nmembers = [\"crates/*\"]\n")?;
    sample.write("Cargo.lock", &lock)?;
    sample.write(".changes/config.toml", &config)?;
    sample.git("add --all")?;
    sample.git("commit --quiet --message Start")?;
    restore(&sample).map(|()| sample)
}
