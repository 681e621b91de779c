//! The command line. Doc comments here are the text of `--help`.

pub mod ci;
mod examples;
pub mod plugin;

use std::{num::NonZeroUsize, path::PathBuf};

use clap::{
    Args, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum, builder::FalseyValueParser,
};
use wasmfold_core::{
    Digest, Glob,
    origin::Origin,
    security::policy::{self, CommandPattern, Policy},
    version::{Channel, ChannelBump, Level},
};
use wasmfold_engine::publish;

/// Turns changesets into new versions, requirements, lockfiles and changelogs
#[derive(Parser)]
#[command(name = "wasmfold", version, max_term_width = 100)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub global: Global,
}

impl Arguments {
    /// Parses the command line. On bad usage or a request for help, prints that and exits.
    pub fn read() -> Self {
        let command = examples::add(Self::command()).after_help(FIRST_STEPS);
        // `-h` is for a command's own flags. The sandbox's are the same for all, and seldom needed.
        let mut command = command.mut_args(|argument| {
            let is_sandbox = argument.get_help_heading() == Some(SANDBOX);
            argument.hide_short_help(is_sandbox)
        });
        let mut matches = command.get_matches_mut();
        Self::from_arg_matches_mut(&mut matches)
            .unwrap_or_else(|error| error.format(&mut command).exit())
    }
}

fn at_least_one(text: &str) -> Result<NonZeroUsize, &'static str> {
    text.parse().map_err(|_| "write a whole number, 1 or more")
}

const FIRST_STEPS: &str = "\
A first release:
  wasmfold init       once, to write the config
  wasmfold commit     with each change, to write its changeset
  wasmfold version    to write the release, which you then commit
  wasmfold publish    to upload and tag it";

#[derive(Subcommand)]
pub enum Command {
    /// Find the packages and write .changes/config.toml
    Init(Init),
    /// Write a changeset (not a Git commit)
    #[command(visible_alias = "add")]
    Commit(Commit),
    /// Show which packages would be released, and why
    Status {
        #[command(flatten)]
        scope: Scope,
        /// Show only the chain from the changesets to this package
        #[arg(long, value_name = "ID")]
        why: Option<String>,
        /// Print a Mermaid graph in place of the table
        #[arg(long)]
        graph: bool,
        /// In a pull request's CI run, post the whole plan as a comment [default]
        #[arg(short, long)]
        comment: bool,
        /// Post no comment
        #[arg(long, conflicts_with = "comment")]
        no_comment: bool,
    },
    /// Show the diff of every file that a release would change
    Plan {
        #[command(flatten)]
        scope: Scope,
        /// Save the plan for `apply`, and print its SHA-256
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
    },
    /// Write the release, or finish one that was interrupted
    Version {
        #[command(flatten)]
        scope: Scope,
        /// Go on although there are uncommitted changes
        #[arg(long)]
        allow_dirty: bool,
        /// After a release is committed: write the -SNAPSHOT that the config's `next-snapshot` asks for
        #[arg(long, conflicts_with_all = ["packages", "first", "graduate", "snapshot", "allow_dirty"])]
        next_snapshot: bool,
    },
    /// Write the release that `plan --out` saved
    Apply {
        /// The saved plan
        file: PathBuf,
        /// Refuse the plan unless it has this digest
        #[arg(long, value_name = "SHA256")]
        expect: Option<Digest>,
    },
    /// Upload each released version that is not yet published, and tag it
    Publish(Publish),
    /// Publish what is released, then open or update the release pull request
    Ci(ci::Ci),
    /// Mark a bad release in its changelog, and show how to take it back in its registry
    Withdraw {
        /// The package and its version, as in @acme/hull@1.2.0
        #[arg(value_name = "ID@VERSION")]
        release: String,
        /// Why, for the changelog and the registry
        #[arg(short = 'm', long, value_name = "TEXT")]
        reason: Option<String>,
    },
    /// Make the last releases again under this config, and show where they would differ
    Replay {
        /// How many releases
        #[arg(long, value_name = "N", default_value = "5", value_parser = at_least_one)]
        last: NonZeroUsize,
    },
    /// Show a release that was interrupted, or undo it
    Recover {
        /// Restore every file to what it was before
        #[arg(long)]
        rollback: bool,
        /// Forget the release, and leave the files as they are
        #[arg(long, conflicts_with = "rollback")]
        discard: bool,
    },
    /// Fail if a package has changed with no changeset, or is missing from the config
    Check {
        /// The branch or commit to compare with, such as origin/main
        #[arg(long, value_name = "REF")]
        since: String,
    },
    /// Show what plugins may read, fetch and rewrite, and which commands would run
    Capabilities {
        /// Show what the config allows now that it did not at this commit, and fail if there is anything
        #[arg(long, value_name = "REF")]
        since: Option<String>,
    },
    /// Change the config, keeping its comments
    #[command(subcommand)]
    Config(Config),
    /// Write, test and install plugins
    #[command(subcommand)]
    Plugin(plugin::Command),
    /// Serve changesets and plans to an MCP client, on standard input and output
    Mcp {
        /// The folder to work in [default: the current one]
        #[arg(short = 'C', long, visible_alias = "cd", value_name = "DIR")]
        project_root: Option<PathBuf>,
    },
    /// Print a JSON Schema
    Schema {
        /// What it describes
        of: Schema,
    },
    /// Print a shell's completion script
    Completions {
        /// The shell that will load it
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub struct Scope {
    /// Release only this package, and those that have to go with it (repeatable)
    #[arg(short, long = "package", value_name = "ID", num_args = 1..)]
    pub packages: Vec<String>,
    /// Also release this new package, at the version that it has (repeatable)
    #[arg(long, value_name = "ID", num_args = 1..)]
    pub first: Vec<String>,
    /// Also release this prerelease as stable, and take it out of its channel (repeatable)
    #[arg(long, value_name = "ID", num_args = 1..)]
    pub graduate: Vec<String>,
    /// Use versions such as 1.2.0-TAG.g1a2b3c4, and leave changesets and changelogs alone
    #[arg(long, value_name = "TAG", conflicts_with_all = ["first", "graduate"])]
    pub snapshot: Option<Channel>,
}

#[derive(Args)]
pub struct Publish {
    /// Publish only this package (repeatable)
    #[arg(short, long = "package", value_name = "ID", num_args = 1..)]
    pub packages: Vec<String>,
    /// Upload nothing: list the packages in the order of publishing, and say which are published
    #[arg(long, conflicts_with_all = ["no_tag", "github_release", "no_github_release"])]
    pub list: bool,
    /// Go on although there are uncommitted changes
    #[arg(short = 'd', long)]
    pub allow_dirty: bool,
    /// Leave no new tag in this clone
    #[arg(long)]
    pub no_tag: bool,
    /// In a workflow, make each package's release on the forge [default]
    #[arg(short = 'r', long)]
    pub github_release: bool,
    /// Make no releases on the forge
    #[arg(long, conflicts_with = "github_release")]
    pub no_github_release: bool,
    #[command(flatten)]
    pub pace: Pace,
}

#[derive(Args)]
pub struct Pace {
    /// Upload at most this many packages at a time [default: 10, where that is safe]
    #[arg(short, long, value_name = "N", env = "WASMFOLD_JOBS", value_parser = at_least_one)]
    jobs: Option<NonZeroUsize>,
    /// Ask the registries even about versions that tags or this clone's record show to be published
    #[arg(long, env = "WASMFOLD_ASK_REGISTRIES", value_parser = FalseyValueParser::new())]
    ask_registries: bool,
}

impl From<Pace> for publish::Pace {
    fn from(Pace { jobs, ask_registries }: Pace) -> Self {
        let mut pace = Self::default();
        (pace.jobs, pace.asks_registries) = (jobs, ask_registries);
        pace
    }
}

#[derive(Args)]
pub struct Init {
    /// Ask nothing: detect the ecosystems and the base branch, and take the defaults
    #[arg(short, long)]
    pub yes: bool,
    /// Convert another tool's config and pending changesets, asking nothing
    #[arg(long, value_name = "TOOL", value_parser = ["changesets", "release-please", "release-plz", "lerna", "knope"])]
    pub from: Option<String>,
    /// The changeset folder [default: .changes]
    #[arg(short, long, value_name = "DIR")]
    pub target: Option<PathBuf>,
    /// An ecosystem to find packages of (repeatable)
    #[arg(short, long, visible_alias = "resolver", value_name = "ECOSYSTEM", num_args = 1.., value_delimiter = ',')]
    pub resolvers: Vec<String>,
    /// List no packages yet
    #[arg(long, conflicts_with_all = ["resolvers", "from"])]
    pub no_resolvers: bool,
    /// Add changelog sections for the tags chore, feat, fix, perf and refactor
    #[arg(long)]
    pub default_tags: bool,
    /// Add no such sections
    #[arg(long, conflicts_with = "default_tags")]
    pub no_default_tags: bool,
    /// The branch that releases are made from
    #[arg(long, value_name = "NAME")]
    pub base_branch: Option<String>,
    /// The branch that holds a release until it is merged
    #[arg(long, value_name = "NAME")]
    pub release_branch: Option<String>,
    /// Write the workflows that check pull requests and make releases
    #[arg(long)]
    pub github_actions: bool,
    /// Write no GitHub workflows
    #[arg(long, conflicts_with = "github_actions")]
    pub no_github_actions: bool,
    #[command(flatten)]
    pub definitions: ci::Definitions,
    /// Write a short config that need not list the packages [default on a terminal, without --yes]
    #[arg(long)]
    pub compact: bool,
    /// List each package, and write each command out
    #[arg(long, conflicts_with = "compact")]
    pub no_compact: bool,
    /// Replace an existing config and workflows
    #[arg(short, long)]
    pub force: bool,
    /// From a subfolder, work at the repository's root without asking
    #[arg(long)]
    pub allow_non_root: bool,
}

#[derive(Args)]
pub struct Commit {
    /// A few words, from which the file's name is made
    #[arg(short, long)]
    pub name: Option<String>,
    /// A package to release (repeatable). ID=first releases a new one at the version that it has
    #[arg(short, long = "package", value_name = "ID[=LEVEL]")]
    pub packages: Vec<String>,
    /// The level of each package that is given none: major, minor or patch
    #[arg(short, long)]
    pub level: Option<Level>,
    /// A key of the config's [tags], which picks the changelog section
    #[arg(long)]
    pub tag: Option<String>,
    /// Use no tag
    #[arg(long, conflicts_with = "tag")]
    pub no_tag: bool,
    /// A paragraph of the summary (repeatable)
    #[arg(short = 'm', long, value_name = "TEXT", allow_hyphen_values = true)]
    pub summary: Vec<String>,
    /// Write a changeset for each Conventional Commit that has none, for the packages that it touches
    #[arg(long, conflicts_with_all = ["name", "packages", "level", "tag", "no_tag", "summary"])]
    pub from_commits: bool,
    /// With --from-commits: read only the commits after this one
    #[arg(long, value_name = "REF", requires = "from_commits")]
    pub since: Option<String>,
}

#[derive(Subcommand)]
pub enum Config {
    /// Add new workspace members, and follow those that were moved or renamed
    Sync {
        /// Write nothing, and fail if anything is out of step
        #[arg(long)]
        check: bool,
        /// Remove the packages that are no longer found
        #[arg(long, conflicts_with = "check")]
        prune: bool,
        /// Scan only this ecosystem (repeatable)
        #[arg(long = "resolver", visible_alias = "resolvers", value_name = "ECOSYSTEM")]
        resolvers: Vec<String>,
    },
    /// Shorten the config, so that it need not list the packages or the usual publish commands
    Compact {
        /// Write nothing, and fail if the config could be shorter
        #[arg(long)]
        check: bool,
    },
    /// Replace older spellings of settings
    Migrate {
        /// Write nothing, and fail if there are any
        #[arg(long)]
        check: bool,
    },
    /// Put packages in a prerelease channel, or take them out
    #[command(subcommand)]
    Channel(ChannelCommand),
}

#[derive(Subcommand)]
pub enum ChannelCommand {
    /// Release the packages as prereleases from now on
    Set {
        /// The channel, such as beta
        name: Channel,
        /// How far its first prerelease raises the version, whatever the changesets say: preserve, patch, minor or major
        #[arg(long)]
        bump: Option<ChannelBump>,
        #[command(flatten)]
        chosen: Chosen,
    },
    /// Make the packages stable with the next release, which then needs no changeset
    Clear(Chosen),
}

#[derive(Args)]
pub struct Chosen {
    /// A package (repeatable)
    #[arg(short, long = "package", value_name = "ID", required_unless_present = "all")]
    pub packages: Vec<String>,
    /// Every package
    #[arg(long, conflicts_with = "packages")]
    pub all: bool,
    /// Write nothing, and fail if the config would change
    #[arg(long)]
    pub check: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Schema {
    /// .changes/config.toml
    Config,
    /// What `plan --out` saves
    Plan,
    /// What `--json` prints
    Output,
}

#[derive(Args)]
#[command(next_help_heading = "Global options")]
pub struct Global {
    /// Print one JSON object in place of text
    #[arg(long, global = true)]
    pub json: bool,
    /// Write nothing, and run only the pre-checks and the commands marked `dry-run = true`
    #[arg(long, global = true)]
    pub dry_run: bool,
    /// Show each step with its time
    #[arg(long, global = true)]
    pub debug: bool,

    /// With `sandboxed`, what the config asks for also needs an `--allow-…` flag
    #[arg(long, global = true, default_value = "trusted", help_heading = SANDBOX)]
    profile: Profile,
    /// Take plugins, grants and commands from this commit
    #[arg(long, global = true, value_name = "REF", help_heading = SANDBOX)]
    pub config_from: Option<String>,
    /// Allow a program with these arguments, each exact or ending in `*`
    #[arg(long, global = true, value_name = "WORDS", help_heading = SANDBOX)]
    allow_command: Vec<CommandPattern>,
    /// Let commands see or set this variable (the forge's token needs it in either profile)
    #[arg(long, global = true, value_name = "NAME", help_heading = SANDBOX)]
    allow_env: Vec<String>,
    /// Honour this origin in `allowed-origins`
    #[arg(long, global = true, value_name = "ORIGIN", help_heading = SANDBOX)]
    allow_origin: Vec<Origin>,
    /// The same, even if its address is not public (needed in either profile)
    #[arg(long, global = true, value_name = "ORIGIN", help_heading = SANDBOX)]
    allow_private_origin: Vec<Origin>,
    /// Honour `allow-rewrite` for these files
    #[arg(long, global = true, value_name = "GLOB", help_heading = SANDBOX)]
    allow_rewrite: Vec<Glob>,
    /// Deny fetches by plugins and `http` pre-checks, whatever is granted
    #[arg(long, global = true, help_heading = SANDBOX)]
    no_fetch: bool,
    /// Deny every command, whatever is granted
    #[arg(long, global = true, help_heading = SANDBOX)]
    no_commands: bool,
    /// Record each listing, read, fetch and refusal in this file, as JSON Lines
    #[arg(long, global = true, value_name = "FILE", help_heading = SANDBOX)]
    pub audit: Option<PathBuf>,
}

const SANDBOX: &str = "Sandbox options";

#[derive(Clone, Copy, ValueEnum)]
enum Profile {
    Trusted,
    Sandboxed,
}

impl Global {
    pub fn policy(&self) -> Policy {
        Policy {
            profile: match self.profile {
                Profile::Trusted => policy::Profile::Trusted,
                Profile::Sandboxed => policy::Profile::Sandboxed,
            },
            allow_commands: self.allow_command.clone(),
            allow_env: self.allow_env.clone(),
            allow_origins: self.allow_origin.clone(),
            allow_private_origins: self.allow_private_origin.clone(),
            allow_rewrite: self.allow_rewrite.clone(),
            no_fetch: self.no_fetch,
            no_commands: self.no_commands,
        }
    }
}
