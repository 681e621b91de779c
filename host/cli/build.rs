//! Makes a release build a smaller download, where the linker is a recent LLD.

use std::{env, fs, io, path::Path, process::Command};

/// Merges equal functions, and puts similar code and data side by side, where gzip can see both.
const FLAGS: &str = "-Wl,--icf=all,--bp-compression-sort=both";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    if variable("PROFILE") == "release" && variable("CARGO_CFG_TARGET_OS") == "linux" && links()? {
        println!("cargo::rustc-link-arg-bins={FLAGS}");
    }
    Ok(())
}

/// Whether an empty program links with those flags.
fn links() -> io::Result<bool> {
    let folder = variable("OUT_DIR");
    fs::write(Path::new(&folder).join("empty.rs"), "fn main() {}")?;
    let mut rustc = Command::new(variable("RUSTC"));
    rustc.current_dir(folder).args(["empty.rs", "--target", &variable("TARGET")]);
    rustc.args(variable("CARGO_ENCODED_RUSTFLAGS").split_terminator('\x1f'));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    Ok(rustc.arg(format!("-Clink-arg={FLAGS}")).output()?.status.success())
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}
