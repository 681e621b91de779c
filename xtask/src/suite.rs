//! The tests and the lints.

use std::process::Command;

use anyhow::Result;

use crate::{cargo, components, run};

/// These are built apart from the plugins, whose dependencies would change the features of
/// wasmtime's, and so have it compiled once more.
pub const HOST: [&str; 6] = [
    "wasmfold",
    "wasmfold-builtins",
    "wasmfold-core",
    "wasmfold-engine",
    "wasmfold-forge",
    "wasmfold-sandbox",
];

fn each<'a>(flag: &'a str, names: &'a [&str]) -> impl Iterator<Item = &'a str> {
    names.iter().flat_map(move |name| [flag, name])
}

pub fn host_packages() -> impl Iterator<Item = &'static str> {
    each("--package", &HOST)
}

/// A cargo command for the host's crates, and the same for all others but `left_out`.
fn both_sides(line: &str, left_out: &[&str]) -> [Command; 2] {
    let (mut host, mut others) = (cargo(line), cargo(line));
    host.args(["--locked", "--package", "xtask"]).args(host_packages());
    others.args(["--locked", "--workspace", "--all-features", "--exclude", "xtask"]);
    others.args(each("--exclude", &HOST)).args(each("--exclude", left_out));
    [others, host]
}

pub fn test(flags: &[&str]) -> Result<()> {
    both_sides("test --no-fail-fast", &["wasmfold-fuzz"])
        .map(|mut side| run(side.args(flags)))
        .into_iter()
        .collect()
}

/// Runs the integration tests with this in their names, which `test` leaves out.
pub fn ignored(filter: &str) -> Command {
    cargo(&format!("test --locked --test it -- --ignored {filter}"))
}

pub fn lint() -> Result<()> {
    run(&mut cargo("fmt --all --check"))?;
    for mut side in both_sides("clippy --all-targets", &[]) {
        run(side.args(["--", "--deny", "warnings"]))?;
    }
    both_sides("check", &[]).iter_mut().try_for_each(run)?;
    components::lint()
}
