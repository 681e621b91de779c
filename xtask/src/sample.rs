//! Temporary repositories to run wasmfold in.

use std::{fs, process::Command};

use anyhow::Result;
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::{cargo, root, run, target_folder};

pub struct Sample(TempDir);

/// Shows the plan for `fixtures/example`.
pub fn preview() -> Result<()> {
    run(&mut cargo("build --locked"))?;
    let (sample, example) = (Sample::new()?, root().join("fixtures/example"));
    for entry in
        WalkDir::new(&example).into_iter().flatten().filter(|entry| entry.file_type().is_file())
    {
        sample.write(
            &entry.path().strip_prefix(&example)?.to_string_lossy(),
            &fs::read_to_string(entry.path())?,
        )?;
    }
    run(sample.wasmfold("debug").arg("plan"))
}

impl Sample {
    pub fn new() -> Result<Self> {
        let sample = Self(tempfile::tempdir()?);
        sample.git("init --quiet")?;
        Ok(sample)
    }

    pub fn write(&self, path: &str, text: &str) -> Result<()> {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().expect("it is in the sample"))?;
        Ok(fs::write(path, text)?)
    }

    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path());
        command
    }

    pub fn git(&self, line: &str) -> Result<()> {
        let settings =
            ["user.name=Sample", "user.email=sample@example.com", "commit.gpgsign=false"];
        run(self
            .command("git")
            .args(settings.into_iter().flat_map(|setting| ["-c", setting]))
            .args(line.split(' ')))
    }

    pub fn wasmfold(&self, profile: &str) -> Command {
        self.command(target_folder().join(profile).join("wasmfold"))
    }
}
