//! Development commands, run as `cargo xtask`.

#![forbid(unsafe_code)]

#[cfg(unix)]
mod bench;
mod components;
mod dist;
mod fuzz;
#[cfg(test)]
mod layers;
mod package;
mod platforms;
mod sample;
mod sources;
mod suite;

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, bail, ensure};

const USAGE: &str = "\
usage: cargo xtask COMMAND

  example                      preview the release of a small Cargo workspace
  test [FLAG...]               run the tests; the flags are for `cargo test`
  toolchains                   have the ecosystems' own tools check released workspaces
  runner                       have act run the workflows that init writes
  lint                         run rustfmt, clippy and cargo check
  package                      install from the packed crates and from Git, and release with each
  dist [PROGRAM]               make the archive, the npm packages and the wheel for this platform
  installs [PROGRAM]           publish those on loopback, and install with npm, pnpm, pip and uvx
  platforms [NAME...]          build for windows, macos and arm, and run what an emulator can
  plugins [--check] [NAME...]  make the components again, or compare them with their sources;
                               `--except NAME...` takes all others
  bench [PART...]              time wasmfold against its peers and Git's own floor
  fuzz SECONDS [TARGET...]     run each fuzz target for that long";

fn main() -> Result<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    match arguments[..] {
        ["example"] => sample::preview(),
        ["test", ref flags @ ..] => suite::test(flags),
        ["toolchains"] => run(&mut suite::ignored("toolchains::")),
        ["runner"] => run(&mut suite::ignored("workflows::runner::")),
        ["lint"] => suite::lint(),
        ["package"] => package::check(),
        ["dist", ref program @ ..] if program.len() < 2 => dist::make(program.first().copied()),
        ["installs", ref program @ ..] if program.len() < 2 => {
            dist::try_installs(program.first().copied())
        }
        ["platforms", ref names @ ..] => platforms::check(names),
        ["plugins", "--check", ref names @ ..] => components::check(names),
        ["plugins", ref names @ ..] => components::write(names),
        #[cfg(unix)]
        ["bench", ref choices @ ..] => bench::run(choices),
        #[cfg(unix)]
        [bench::stopwatch::COMMAND, program, ref arguments @ ..] => {
            bench::stopwatch::serve(program, arguments)
        }
        ["fuzz", seconds, ref targets @ ..] => fuzz::run(seconds.parse()?, targets),
        _ => bail!("{USAGE}"),
    }
}

/// The root of the repository.
fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies in the repository")
}

/// The workspace's `Cargo.toml`.
fn manifest() -> Result<toml::Table> {
    Ok(fs::read_to_string(root().join("Cargo.toml"))?.parse()?)
}

fn target_folder() -> PathBuf {
    root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

/// A cargo command at the root, with the words of `line` as its arguments.
fn cargo(line: &str) -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    // Some build scripts watch the variables that `cargo run` gave this program, and would run again.
    let own = |name: &str| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_");
    for (name, _) in env::vars_os().filter(|(name, _)| name.to_str().is_some_and(own)) {
        command.env_remove(name);
    }
    command.env("WASMFOLD_NATIVE_CACHE", target_folder().join("native"));
    command.current_dir(root()).args(line.split(' '));
    command
}

fn run(command: &mut Command) -> Result<()> {
    let program = command.get_program().display().to_string();
    let status = command.status().with_context(|| format!("cannot start {program}"))?;
    ensure!(status.success(), "{program} failed");
    Ok(())
}
