//! The data that comes with a built-in plugin.

pub mod ci;

use std::{collections::BTreeMap, sync::LazyLock};

use serde::Deserialize;
use wasmfold_core::{Glob, config::Command, publish::registry_error::Trouble};
use wasmfold_sandbox::{Builtin, builtins};

use crate::project::recipes::Publishing;

/// The data file beside a built-in component, `host/builtins/components/ID.toml`.
#[derive(Default, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields, default)]
pub struct BuiltinData {
    pub allow_rewrite: Vec<Glob>,
    /// Whether finding its files says too little for `init` to choose it.
    pub only_when_asked: bool,
    /// Whether its manifest says what a folder is, whatever other manifests lie beside it.
    pub owns_its_folder: bool,
    /// What a publish command needs once a package is in a channel.
    pub channel_flag: Option<ChannelFlag>,
    pub unfit: Vec<Unfit>,
    /// How to keep a stable version from becoming the latest, where a command does not see to that.
    pub label: Option<Label>,
    /// How each command is told to pack another folder than the one that it runs in.
    pub folder_argument: Vec<FolderArgument>,
    /// The files, in a package's folder or above, that say where and as whom its tools publish.
    pub registry_settings: Vec<String>,
    /// What its tools print when a registry refuses their credentials.
    pub refused_login: Vec<String>,
    /// What its tools print when a registry refuses a version that it has.
    pub duplicate: Vec<String>,
    /// What they print before the HTTP date at which a rate limit ends.
    pub retry_after: Option<String>,
    pub advice: Vec<Advice>,
    pub provenance: Option<Provenance>,
    /// Whether a published package holds its dependencies, so that they need no publishing.
    pub bundles_dependencies: bool,
    /// Whether a Git tag is all that publishing takes.
    pub published_by_tag: bool,
    /// What `init` writes for publishing.
    pub publishing: Option<Publishing>,
    pub withdraw: Option<Withdraw>,
    /// What the workflows and the pipeline that `init` writes need for it.
    pub ci: Vec<ci::Need>,
}

/// How to take a version back in its registry. `{name}`, `{version}`, `{folder}`, `{reason}` and the
/// keys of a package's `extra` are filled in.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Withdraw {
    /// A word is left out if what it would hold is empty.
    #[serde(default)]
    pub command: Vec<String>,
    pub advice: String,
}

/// The next step after a refusal that has one of these texts.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Advice {
    pub output: Vec<String>,
    pub help: String,
}

/// When its tools sign for a package in CI, so that the package must name the job's repository.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Provenance {
    /// The fact by which the plugin reports the repository that a manifest names.
    pub extra: String,
    /// Variables that turn it on with `true`, or off with `false`.
    pub switches: Vec<String>,
    /// If one of these variables is set and empty, the job is a trusted publisher, and so signs.
    pub tokens: Vec<String>,
    /// `{}` stands for the job's repository.
    pub help: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ChannelFlag {
    /// The words that a command must have, side by side, for this to apply.
    command: Vec<String>,
    pub flag: String,
    /// What happens without the flag.
    otherwise: String,
}

impl ChannelFlag {
    /// Says what follows if the command needs the flag and does not have it.
    pub fn lack_in(&self, command: &Command) -> Option<String> {
        // A template may have the flag after a block, such as `{% if %}`.
        let mut parts = command.words().flat_map(|word| word.split(['=', '{', '}']));
        (position(command, &self.command).is_some() && !parts.any(|part| part == self.flag))
            .then(|| format!("`{}` has no `{}`, so {}", command.line(), self.flag, self.otherwise))
    }
}

/// Where `words` stand side by side in a command, whose program is at 0. One that ends in `?` may be missing.
fn position(command: &Command, words: &[String]) -> Option<usize> {
    (0..=command.args.len()).find(|&start| {
        let mut found = command.words().skip(start).peekable();
        words.iter().all(|word| {
            let optional = word.strip_suffix('?');
            found.next_if_eq(&optional.unwrap_or(word)).or(optional).is_some()
        })
    })
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Label {
    /// The words, side by side, of each command that takes `flag`.
    commands: Vec<Vec<String>>,
    flag: String,
    /// The label that a version gets unless it is given another.
    default: String,
    /// What a package manager reads when a script starts it.
    variable: String,
}

impl Label {
    /// Gives a command `label`, unless it has chosen one that is not the default.
    pub fn give(&self, command: &mut Command, label: &str) {
        command.extra_env.entry(self.variable.clone()).or_insert(label.into());
        if !self.commands.iter().any(|words| position(command, words).is_some()) {
            return;
        }
        let joined = |label| format!("{}={label}", self.flag);
        let args = &mut command.args;
        if let Some(at) = args.iter().position(|word| *word == self.flag) {
            args.get_mut(at + 1)
                .filter(|word| **word == self.default)
                .into_iter()
                .for_each(|word| *word = label.into());
        } else if let Some(word) = args.iter_mut().find(|word| word.starts_with(&joined(""))) {
            if *word == joined(&self.default) {
                *word = joined(label);
            }
        } else {
            args.push(joined(label));
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FolderArgument {
    /// The command's first words.
    command: Vec<String>,
    /// What goes before the folder, in the same argument.
    #[serde(default)]
    prefix: String,
}

impl FolderArgument {
    pub fn give(&self, command: &mut Command, folder: &str) {
        let names_it = command.args.iter().any(|word| word.trim_end_matches('/').ends_with(folder));
        if position(command, &self.command) == Some(0) && !names_it {
            command.args.insert(self.command.len() - 1, format!("{}./{folder}", self.prefix));
        }
    }
}

/// A publish command that would spoil a package of which the plugin reports the fact `extra`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Unfit {
    /// Its first words.
    command: Vec<String>,
    extra: String,
    /// Continues a sentence that names the command. `{}` stands for the fact.
    cause: String,
    pub help: String,
}

impl Unfit {
    /// Says what the command would do to a package with these facts.
    pub fn harm(&self, command: &Command, extra: &BTreeMap<String, String>) -> Option<String> {
        let fact =
            extra.get(&self.extra).filter(|_| position(command, &self.command) == Some(0))?;
        Some(format!("`{}` {}", command.line(), self.cause.replace("{}", fact)))
    }
}

impl BuiltinData {
    /// Why a registry has turned a command down. Any ecosystem may run any package manager.
    pub fn trouble_in(output: &str) -> Option<Trouble> {
        let login = builtins().flat_map(|builtin| Self::of(builtin.id).refused_login);
        Trouble::in_output_with(output, &Vec::from_iter(login))
    }

    /// Tells whether the packages of an ecosystem hold their dependencies.
    pub fn bundlers() -> impl Fn(&str) -> bool {
        static IDS: LazyLock<Vec<&str>> = LazyLock::new(|| {
            let ids = builtins().map(|builtin| builtin.id);
            ids.filter(|id| BuiltinData::of(id).bundles_dependencies).collect()
        });
        |id| IDS.contains(&id)
    }

    /// An ecosystem that is not built in has none.
    pub fn of(id: &str) -> Self {
        builtin(id)
            .map(|builtin| toml::from_str(builtin.data).expect("a built-in's data is valid"))
            .unwrap_or_default()
    }
}

pub fn builtin(id: &str) -> Option<&'static Builtin> {
    builtins().find(|builtin| builtin.id == id)
}
