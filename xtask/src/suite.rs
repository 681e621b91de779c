//! The tests and the lints.

use anyhow::Result;

use crate::{cargo, components, run};

/// These are tested apart from the plugins, whose dependencies would change the features of
/// wasmtime's, and so have it compiled once more.
const HOST: [&str; 5] =
    ["wasmfold", "wasmfold-core", "wasmfold-engine", "wasmfold-sandbox", "xtask"];

pub fn test() -> Result<()> {
    let others = HOST.into_iter().chain(["wasmfold-builtins", "wasmfold-fuzz"]);
    let guests = run(cargo("test --locked --no-fail-fast --all-features --workspace")
        .args(others.flat_map(|name| ["--exclude", name])));
    let host = run(cargo("test --locked --no-fail-fast")
        .args(HOST.into_iter().flat_map(|name| ["--package", name])));
    guests.and(host)
}

pub fn toolchains() -> Result<()> {
    run(&mut cargo("test --locked --test it -- --ignored toolchains::"))
}

pub fn lint() -> Result<()> {
    run(&mut cargo("fmt --all --check"))?;
    run(&mut cargo("clippy --locked --workspace --all-targets -- --deny warnings"))?;
    run(&mut cargo("check --locked --workspace"))?;
    components::lint()
}
