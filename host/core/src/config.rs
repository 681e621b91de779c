//! `config.toml`. These types are also the source of its JSON Schema.

pub mod edit;
mod groups;
mod keys;
mod load;
pub mod migrate;
pub mod starter;
pub mod sync;

use std::{
    collections::BTreeMap,
    num::NonZeroU32,
    sync::{Arc, OnceLock},
};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::load::{RESERVED, check_ecosystem_id};
use crate::{
    Digest, Glob, Place, Problem, RepoPath, Source,
    budgets::{Budget, Budgets},
    extra_files::VersionPattern,
    origin::Origin,
    version::{Channel, ChannelBump},
};

pub const FILE_NAME: &str = "config.toml";

/// The largest config, in bytes.
pub const LARGEST: u64 = 16 << 20;

/// The settings of wasmfold, in `.changes/config.toml`.
#[derive(Clone, Debug, JsonSchema)]
#[schemars(title = "wasmfold config", deny_unknown_fields)]
pub struct Config {
    pub branches: Branches,
    #[schemars(default)]
    pub release: ReleaseSettings,
    /// The changelog section of each tag that a changeset may use.
    #[schemars(default)]
    pub tags: BTreeMap<String, String>,
    #[schemars(default)]
    pub changelog: ChangelogSettings,
    /// The packages to release, by the id that changesets use.
    #[schemars(default)]
    pub packages: BTreeMap<String, PackageConfig>,
    /// Packages that have one version, by the group's name.
    #[schemars(default)]
    pub groups: BTreeMap<String, Group>,
    #[schemars(default)]
    pub check: Check,
    #[schemars(default)]
    pub discovery: Discovery,
    /// The commands and options of each ecosystem.
    #[schemars(default)]
    pub resolver: BTreeMap<String, Resolver>,
    /// The code, grants and budgets of each plugin, by ecosystem id.
    #[schemars(default)]
    pub plugins: BTreeMap<String, PluginConfig>,
    #[schemars(skip)]
    pub file: ConfigFile,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub struct Branches {
    /// The branch that releases are made from.
    pub base: String,
    /// A template for the branch that holds a release until it is merged.
    pub release: String,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct ReleaseSettings {
    /// When a new version releases the packages that depend on it.
    #[serde(default)]
    pub dependents: Dependents,
    /// A template for the message of a release commit.
    pub commit_message: Option<String>,
    /// A template for the title of a release pull request.
    pub pull_request_title: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct ChangelogSettings {
    /// A changelog that also gets each whole release, as one dated block.
    pub root: Option<RepoPath>,
    /// A template for one package's block in its changelog.
    pub template: Option<String>,
    /// A template for one entry of a block.
    pub changeset_template: Option<String>,
}

impl ChangelogSettings {
    pub fn has_templates(&self) -> bool {
        self.template.is_some() || self.changeset_template.is_some()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Dependents {
    /// When their requirement, as written, does not admit it.
    #[default]
    Unmatched,
    /// When the requirement that publishing would write does not admit it.
    Published,
    /// Always, unless it is a development or build dependency.
    Always,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Group {
    /// Ids, or globs of ids.
    pub packages: Vec<String>,
    pub mode: GroupMode,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum GroupMode {
    /// All members are released together.
    Fixed,
    /// Only the members that have a reason are released.
    Linked,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Check {
    /// Globs of the files whose changes need no changeset, from the repository's root.
    pub ignore: Vec<Glob>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Discovery {
    /// Globs of the folders whose members `config sync` does not add, and `check` does not ask for.
    pub exclude: Vec<Glob>,
}

/// A version outside the manifest.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct ExtraFile {
    /// From the repository's root.
    pub path: RepoPath,
    /// Literal text around `{version}`.
    pub pattern: VersionPattern,
}

/// Settings that only the plugin understands.
pub type Options = serde_json::Map<String, serde_json::Value>;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct PackageConfig {
    /// The package's folder. The repository's root is `.`.
    pub path: RepoPath,
    /// The id of its ecosystem: a built-in one, or a key of `plugins`.
    pub resolver: String,
    /// Whether it goes to a registry, whatever its manifest says.
    pub publish: Option<bool>,
    /// Its prerelease channel, such as `beta`. The default is `stable`.
    channel: Option<Channel>,
    /// The step that it takes on entering the channel. `version` removes this once it is used.
    pub channel_bump: Option<ChannelBump>,
    /// The ids of packages, of any ecosystem, whose every release releases this one.
    #[serde(default)]
    pub depends_on: Vec<String>,
    /// Whether it gets a release on the forge. The default is true if it is publishable.
    pub github_release: Option<bool>,
    /// Files to attach to that release, from the repository's root.
    #[serde(default)]
    pub assets: Vec<Asset>,
    /// Other files in which its version follows.
    #[serde(default)]
    pub extra_files: Vec<ExtraFile>,
    /// Settings for the plugin, for this package.
    #[serde(default)]
    pub options: Options,
    /// An older spelling of `channel`, which `config migrate` replaces.
    #[schemars(extend("deprecated" = true))]
    version_mode: Option<VersionMode>,
}

impl PackageConfig {
    /// Its prerelease channel. `None` means stable.
    pub fn channel(&self) -> Option<&str> {
        match (&self.channel, &self.version_mode) {
            (Some(channel), _) | (None, Some(VersionMode::PreRelease { tag: channel })) => {
                channel.prerelease()
            }
            (None, _) => None,
        }
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum VersionMode {
    Semantic,
    PreRelease { tag: Channel },
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "a glob, or a table with `path` and `name`; a path stays inside the repository"
)]
pub enum Asset {
    Glob(RepoPath),
    Named { path: RepoPath, name: String },
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", default)]
pub struct Resolver {
    /// How to ask whether a version is published already.
    pub pre_check: Option<PreCheck>,
    /// Commands to run before a package is published.
    pub prepublish: Vec<Command>,
    /// Commands that publish a package.
    pub publish: Vec<Command>,
    /// Commands to run in the folder of each released package, once the files are written.
    pub post_version: Vec<Command>,
    /// Settings for the plugin, for the whole ecosystem.
    pub options: Options,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", default)]
pub struct PreCheck {
    #[serde(rename = "type")]
    #[schemars(required)]
    pub kind: Option<PreCheckKind>,
    /// For `http`: a template for an address that answers 200 if it is published and 404 if not.
    pub url: Option<String>,
    pub extra_headers: BTreeMap<String, String>,
    /// For `http`: the seconds to wait before each retry.
    pub retry: Vec<u64>,
    /// For `command`: a program that prints `{"exists": true}` or `{"exists": false}`.
    pub command: Option<String>,
    pub args: Vec<String>,
    pub extra_env: BTreeMap<String, String>,
    pub timeout_seconds: Option<NonZeroU32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum PreCheckKind {
    Http,
    Command,
}

impl PreCheck {
    /// The limit for a pre-check that sets none, in either profile.
    const TIMEOUT_SECONDS: NonZeroU32 = NonZeroU32::new(60).unwrap();

    /// The command that it runs, if it is of that type.
    pub fn as_command(&self) -> Option<Command> {
        Some(Command {
            command: self.command.clone().filter(|_| self.kind == Some(PreCheckKind::Command))?,
            args: self.args.clone(),
            extra_env: self.extra_env.clone(),
            stdout: Stream::Pipe,
            stderr: Stream::Inherit,
            dry_run: true,
            timeout_seconds: self.timeout_seconds.or(Some(Self::TIMEOUT_SECONDS)),
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub struct Command {
    /// The program. It is run with no shell, in the package's folder.
    pub command: String,
    #[serde(default)]
    pub args: Vec<String>,
    /// Variables to add to its environment. The values are literal.
    #[serde(default)]
    pub extra_env: BTreeMap<String, String>,
    #[serde(default)]
    pub stdout: Stream,
    #[serde(default)]
    pub stderr: Stream,
    /// Whether it also runs, for real, under `--dry-run`.
    #[serde(default)]
    pub dry_run: bool,
    /// Ends it, and all that it started, after this long.
    pub timeout_seconds: Option<NonZeroU32>,
}

impl Command {
    /// The program and its arguments.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.command).chain(&self.args).map(String::as_str)
    }

    /// Those words as a shell would quote them.
    pub fn line(&self) -> String {
        shell_words::join(self.words())
    }
}

/// Where a command's output goes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Stream {
    /// To wasmfold's own.
    #[default]
    Inherit,
    /// Nowhere.
    Null,
    /// Its end is kept, and shown if the command fails.
    Pipe,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", default)]
pub struct PluginConfig {
    /// A component (`.wasm`) or a JavaScript module (`.js`). A built-in ecosystem has none.
    pub path: Option<RepoPath>,
    /// The SHA-256 that the file must have.
    pub sha256: Option<Digest>,
    /// The only read patterns that the plugin may declare.
    pub read_patterns: Option<Vec<Glob>>,
    /// The HTTPS origins that it may fetch from.
    pub allowed_origins: Vec<Origin>,
    /// Globs of the files in which it may change more than versions, or that it may create.
    pub allow_rewrite: Vec<Glob>,
    /// Seconds for one call.
    timeout_seconds: Option<NonZeroU32>,
    /// MiB of memory.
    memory_mib: Option<NonZeroU32>,
    /// Elements in all of its Wasm tables.
    table_elements: Option<NonZeroU32>,
    /// MiB in one file that it reads.
    file_mib: Option<NonZeroU32>,
    /// MiB read in one call.
    read_mib: Option<NonZeroU32>,
    /// Paths listed or read in one call.
    paths: Option<NonZeroU32>,
    /// HTTP requests in one call, each redirect counting.
    requests: Option<NonZeroU32>,
    /// MiB sent and received in one call, after decompression.
    fetch_mib: Option<NonZeroU32>,
    /// Edits in one plan.
    edits: Option<NonZeroU32>,
    /// MiB in one reply.
    reply_mib: Option<NonZeroU32>,
}

impl PluginConfig {
    pub fn budgets(&self) -> Budgets {
        let set = Budget::ALL.into_iter().filter_map(|budget| {
            let value = match budget {
                Budget::Time => self.timeout_seconds,
                Budget::Memory => self.memory_mib,
                Budget::TableElements => self.table_elements,
                Budget::FileSize => self.file_mib,
                Budget::TotalRead => self.read_mib,
                Budget::Paths => self.paths,
                Budget::Requests => self.requests,
                Budget::TotalFetched => self.fetch_mib,
                Budget::Edits => self.edits,
                Budget::ReplySize => self.reply_mib,
            };
            Some((budget, value?.get()))
        });
        Budgets(set.collect())
    }

    pub fn is_javascript(&self) -> bool {
        self.path
            .as_ref()
            .is_some_and(|path| [".js", ".mjs"].iter().any(|end| path.as_str().ends_with(end)))
    }
}

impl Config {
    pub fn package(&self, id: &str) -> Result<&PackageConfig, Problem> {
        self.packages.get(id).ok_or_else(|| {
            // Comparing with every id would take quadratic time when many are unknown.
            let (before, after) =
                (self.packages.range(..id.to_owned()).rev(), self.packages.range(id.to_owned()..));
            let neighbours = before.take(50).chain(after.take(50)).map(|(id, _)| id.as_str());
            Problem::error(
                "config::unknown-package",
                format!("there is no package `{id}` in {}", self.file.path()),
            )
            .suggest(id, neighbours, "If it is new, run `wasmfold config sync`.")
        })
    }

    /// The key of `tags` that `tag` means, in any letter case.
    pub fn tag(&self, tag: &str) -> Result<&str, Problem> {
        let known = || self.tags.keys().map(String::as_str);
        let mut alike = known().filter(|key| key.eq_ignore_ascii_case(tag));
        let only = alike.next().filter(|_| alike.next().is_none());
        known().find(|key| *key == tag).or(only).ok_or_else(|| {
            let list = known().take(20).collect::<Vec<_>>().join(", ");
            let help = if list.is_empty() {
                "Add it under `[tags]`.".into()
            } else {
                format!("The tags are {list}.")
            };
            Problem::error(
                "config::unknown-tag",
                format!("there is no tag `{tag}` in {}", self.file.path()),
            )
            .suggest(tag, known(), help)
        })
    }
}

/// The text of the config, for errors that point into it.
#[derive(Clone, Debug)]
pub struct ConfigFile {
    pub source: Source,
    /// Parsed when the first error needs it.
    spans: Arc<OnceLock<Option<toml_edit::Document<Arc<str>>>>>,
}

impl ConfigFile {
    pub fn path(&self) -> &RepoPath {
        &self.source.path
    }

    /// The place of the key that `keys` lead to, or of the last one on the way that exists.
    pub fn place(&self, keys: &[&str]) -> Place {
        let document =
            self.spans.get_or_init(|| toml_edit::Document::parse(self.source.text.clone()).ok());
        let (mut item, mut span) = (document.as_ref().map(|document| document.as_item()), None);
        for key in keys {
            let Some(parent) = item else { break };
            let entry = parent.as_table_like().and_then(|table| table.get_key_value(key));
            item = entry.map(|(_, item)| item).or_else(|| parent.get(key.parse::<usize>().ok()?));
            span = entry.and_then(|(key, _)| key.span()).or_else(|| item?.span()).or(span);
        }
        self.source.place(span.unwrap_or_default())
    }
}
