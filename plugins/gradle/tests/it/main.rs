//! In a file's text, `«old→new»` marks what a release must change. All else must stay.

mod discovery;
mod requirements;
mod versions;

#[macro_use]
#[path = "../../../../tests/plugin_checks.rs"]
mod plugin_checks;

list_fixtures!(wasmfold_plugin_gradle::Gradle);
