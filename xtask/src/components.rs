//! Builds the committed components: the built-in plugins and the plugins that tests load.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};

use crate::{root, run, sources, target_folder};

/// The one toolchain whose output is committed.
pub const TOOLCHAIN: &str = "1.96.0";
const TARGET: &str = "wasm32-unknown-unknown";

/// Folders of plugin crates, and where their components go.
const PLACES: [(&str, &str); 2] =
    [("plugins", "host/builtins/components"), ("fixtures/plugins", "fixtures/components")];

/// These meet workspaces of thousands of packages. The others are built to be small.
const QUICK: [&str; 2] = ["nodejs", "rust"];

pub struct Component {
    name: String,
    pub folder: PathBuf,
    output: PathBuf,
}

pub fn write(names: &[&str]) -> Result<()> {
    for component in chosen(names)? {
        let (stamp, bytes) = (sources::digest(&component)?, component.build()?);
        if fs::read(&component.output).ok().as_ref() != Some(&bytes) {
            fs::write(&component.output, &bytes)?;
        }
        fs::write(component.stamp(), stamp)?;
        println!("{}: {} bytes", component.name, bytes.len());
    }
    Ok(())
}

pub fn check(names: &[&str]) -> Result<()> {
    for component in chosen(names)? {
        let name = &component.name;
        ensure!(
            component.build()? == fs::read(&component.output)?,
            "the committed `{name}` is not what its source builds; run `cargo xtask plugins {name}`"
        );
        println!("{name}: the same bytes");
    }
    Ok(())
}

/// Lints the code that only the Wasm target has, and shows that the core builds there too.
pub fn lint() -> Result<()> {
    let folder = target_folder().join("wasm");
    let packages =
        chosen(&[])?.into_iter().flat_map(|component| ["--package".into(), component.package()]);
    run(guest_cargo("clippy", "component")?
        .args(packages)
        .arg("--target-dir")
        .arg(&folder)
        .args(["--", "--deny", "warnings"]))?;
    run(guest_cargo("check", "component")?
        .args(["--package", "wasmfold-core", "--target-dir"])
        .arg(folder))
}

/// The components with these names, or all of them, or after `--except` all others.
fn chosen(names: &[&str]) -> Result<Vec<Component>> {
    let (names, is_wanted) = match names {
        ["--except", others @ ..] => (others, false),
        _ => (names, !names.is_empty()),
    };
    let mut all = Vec::new();
    for (crates, outputs) in PLACES {
        for entry in fs::read_dir(root().join(crates))? {
            let entry = entry?;
            let name = entry.file_name().display().to_string();
            let output = root().join(outputs).join(format!("{name}.wasm"));
            all.push(Component { name, folder: entry.path(), output });
        }
    }
    for name in names {
        ensure!(all.iter().any(|component| component.name == *name), "there is no plugin `{name}`");
    }
    all.retain(|component| names.contains(&component.name.as_str()) == is_wanted);
    all.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(all)
}

impl Component {
    pub fn package(&self) -> String {
        format!("wasmfold-plugin-{}", self.name)
    }

    pub fn profile(&self) -> &'static str {
        if QUICK.contains(&self.name.as_str()) { "component" } else { "small-component" }
    }

    /// The file that holds the digest of the sources it was built from.
    fn stamp(&self) -> PathBuf {
        self.output.with_extension("sources")
    }

    /// Each is built alone, so that the features of one never reach another.
    fn build(&self) -> Result<Vec<u8>> {
        let folder = target_folder().join("wasm");
        // Cargo does no link-time optimisation for a crate that is built as a Rust library too.
        run(guest_cargo("rustc", self.profile())?
            .args(["--crate-type", "cdylib", "--package", &self.package(), "--target-dir"])
            .arg(&folder))?;
        let module =
            format!("{TARGET}/{}/{}.wasm", self.profile(), self.package().replace('-', "_"));
        let module = fs::read(folder.join(module))?;
        wit_component::ComponentEncoder::default().validate(true).module(&module)?.encode()
    }
}

/// A cargo command for the Wasm target, whose output does not depend on where it runs.
///
/// The toolchain is the one in the folder `WASMFOLD_WASM_TOOLCHAIN`, or else rustup's.
fn guest_cargo(subcommand: &str, profile: &str) -> Result<Command> {
    let tool = |name: &str| match env::var_os("WASMFOLD_WASM_TOOLCHAIN") {
        Some(folder) => {
            let folder = Path::new(&folder).join("bin");
            let path = env::var_os("PATH").unwrap_or_default();
            let path = env::join_paths([folder.clone()].into_iter().chain(env::split_paths(&path)));
            let mut command = Command::new(folder.join(name));
            command.env("PATH", path.unwrap_or_default());
            command
        }
        None => {
            let mut command = Command::new("rustup");
            command.args(["run", TOOLCHAIN, name]);
            command
        }
    };
    let ask = |question: &str| {
        let answer = tool("rustc").arg(question).output().context("cannot start rustc")?;
        anyhow::Ok(String::from_utf8(answer.stdout)?.trim().to_owned())
    };
    let version = ask("-vV")?;
    ensure!(
        version.contains(&format!("release: {TOOLCHAIN}\n")),
        "components need Rust {TOOLCHAIN}: run `rustup toolchain install {TOOLCHAIN} --target {TARGET}`"
    );
    let commit = version.lines().find_map(|line| line.strip_prefix("commit-hash: "));

    let mut flags = vec!["--cfg=getrandom_backend=\"custom\"".to_owned()];
    let mut remap = |from: &Path, to: &str| {
        flags.push(format!("--remap-path-prefix={}={to}", from.display()));
    };
    remap(root(), "/wasmfold");
    remap(&target_folder(), "/target");
    // With the `rust-src` component installed, paths in the standard library are local ones.
    let library = Path::new(&ask("--print=sysroot")?).join("lib/rustlib/src/rust");
    remap(&library, &format!("/rustc/{}", commit.context("rustc names no commit")?));
    let home = env::var_os("CARGO_HOME").map(PathBuf::from);
    let home =
        home.or(env::home_dir().map(|home| home.join(".cargo"))).context("no home folder")?;
    let mut registries: Vec<_> = fs::read_dir(home.join("registry/src"))?.flatten().collect();
    registries.sort_by_key(fs::DirEntry::path);
    for registry in registries {
        remap(&registry.path(), "/registry");
    }

    let mut cargo = tool("cargo");
    cargo
        .current_dir(root())
        .env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"))
        .env_remove("RUSTC");
    cargo.args([subcommand, "--quiet", "--profile", profile, "--target", TARGET]);
    Ok(cargo)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_component_is_older_than_its_sources() {
        let mut stale = chosen(&[]).unwrap();
        stale.retain(|one| {
            fs::read_to_string(one.stamp()).ok() != Some(sources::digest(one).unwrap())
        });
        let stale: Vec<_> = stale.into_iter().map(|component| component.name).collect();
        assert!(stale.is_empty(), "run `cargo xtask plugins {}`", stale.join(" "));
    }
}
