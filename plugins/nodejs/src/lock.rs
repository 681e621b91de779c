//! Lockfiles: where they say that a requirement leads, and how they follow a release.
//!
//! A lockfile is parsed only when one of those is asked, and then once.

mod bun;
mod npm;
mod pnpm;
mod update;
mod yarn;
mod yarn_classic;

use std::{cell::OnceCell, collections::BTreeMap};

use wasmfold_sdk::{Context, Diagnostic, Edits, File, Result, path};

use self::update::Update;
use crate::{
    manifest::Manifest,
    moves::Moves,
    project::{Project, Tool},
    workspace::Workspace,
};

const BINARY: &str = "bun.lockb";
/// Where a project has several, the earlier one decides.
const NAMES: [(Tool, &str); 6] = [
    (Tool::Pnpm, "pnpm-lock.yaml"),
    (Tool::Bun, "bun.lock"),
    (Tool::Bun, BINARY),
    (Tool::Yarn, "yarn.lock"),
    (Tool::Npm, "npm-shrinkwrap.json"),
    (Tool::Npm, "package-lock.json"),
];

pub fn in_root(cx: &Context, root: &str) -> Result<Vec<(Tool, File)>> {
    read(cx, root, |_| true)
}

/// A member may have a lockfile of npm's to publish, and pnpm can be set to write one for each.
pub fn in_member(cx: &Context, folder: &str, project: Tool) -> Result<Vec<(Tool, File)>> {
    read(cx, folder, |tool| tool == Tool::Npm || (tool, project) == (Tool::Pnpm, Tool::Pnpm))
}

fn read(cx: &Context, folder: &str, wanted: impl Fn(Tool) -> bool) -> Result<Vec<(Tool, File)>> {
    let mut found = Vec::new();
    for (tool, name) in NAMES.into_iter().filter(|(tool, _)| wanted(*tool)) {
        let path = path::child(folder, name);
        let file = match cx.read_optional(&path) {
            Err(error) if name == BINARY && error.code == "not-text" => Some(File::new(path, "")),
            result => result?,
        };
        found.extend(file.map(|file| (tool, file)));
    }
    Ok(found)
}

/// What a lockfile installs for a requirement.
pub enum Source {
    Folder(String),
    Elsewhere,
}

impl Source {
    /// The folder that `written` leads to from `base`.
    fn at(base: &str, written: &str) -> Self {
        path::join(base, written).map_or(Self::Elsewhere, Self::Folder)
    }

    fn folder(&self) -> Option<&str> {
        match self {
            Self::Folder(folder) => Some(folder),
            Self::Elsewhere => None,
        }
    }

    pub fn is(&self, manifest: &Manifest) -> bool {
        self.folder().is_some_and(|folder| {
            folder == manifest.folder || Some(folder) == manifest.publish_folder.as_deref()
        })
    }
}

/// A parsed lockfile.
trait Format {
    /// What it installs for a requirement of `user`, or of the project as a whole.
    fn source(&self, _user: Option<&Manifest>, _key: &str, _spec: &str) -> Option<&Source> {
        None
    }

    fn follow(&self, update: &mut Update) -> Result<()>;
}

/// A kind or version of lockfile that cannot be edited.
struct Unsupported {
    what: String,
    /// Whether it holds the members' versions, beside their requirements.
    has_versions: bool,
}

impl Unsupported {
    fn version(version: Option<&str>, has_versions: bool) -> Box<dyn Format> {
        let what = version.map_or("a lockfile with no format version".into(), |version| {
            format!("version {version} of its format")
        });
        Box::new(Self { what, has_versions })
    }
}

impl Format for Unsupported {
    fn follow(&self, update: &mut Update) -> Result<()> {
        if update.moves_requirements() || (self.has_versions && update.moves_versions()) {
            update.stale(format!("{} cannot be edited", self.what));
        }
        Ok(())
    }
}

pub struct Lockfiles<'a> {
    cx: &'a Context<'a>,
    by_folder: BTreeMap<&'a str, Vec<Lockfile<'a>>>,
}

struct Lockfile<'a> {
    tool: Tool,
    file: &'a File,
    project: &'a Project,
    parsed: OnceCell<Option<Box<dyn Format + 'a>>>,
}

impl<'a> Lockfiles<'a> {
    pub fn new(cx: &'a Context<'a>, workspace: &'a Workspace) -> Self {
        let mut by_folder = BTreeMap::<_, Vec<Lockfile>>::new();
        for (project, _) in &workspace.projects {
            for (tool, file) in &project.lockfiles {
                let beside = by_folder.entry(path::parent(file.path())).or_default();
                // The root of one project may be a member of another, which comes first.
                beside.retain(|other| other.file.path() != file.path());
                beside.push(Lockfile { tool: *tool, file, project, parsed: OnceCell::new() });
            }
        }
        Self { cx, by_folder }
    }

    /// What the project's own package manager has locked for a requirement.
    pub fn source(
        &self,
        project: &Project,
        user: Option<&Manifest>,
        key: &str,
        spec: &str,
    ) -> Option<&Source> {
        let of =
            |folder: &str| self.by_folder.get(folder)?.iter().find(|one| one.tool == project.tool);
        let ask = |folder| of(folder)?.parsed(self.cx)?.source(user, key, spec);
        ask(&project.root).or_else(|| ask(&user.filter(|_| project.tool == Tool::Pnpm)?.folder))
    }

    pub fn follow(&self, moves: &Moves, edits: &mut Edits) {
        for (folder, lockfile) in
            self.by_folder.iter().flat_map(|(folder, all)| all.iter().map(move |one| (folder, one)))
        {
            let Some(format) = lockfile.parsed(self.cx) else { continue };
            let mut update = Update::new(lockfile.project, folder, moves, edits);
            self.cx.check(format.follow(&mut update));
            if let Some(reason) = update.finish() {
                let path = lockfile.file.path();
                self.cx.report(Diagnostic::stale_lockfile(path, &reason, lockfile.refresh()));
            }
        }
    }
}

impl<'a> Lockfile<'a> {
    fn parsed(&self, cx: &Context) -> Option<&(dyn Format + 'a)> {
        let parse = || match self.tool {
            Tool::Bun if self.file.path().ends_with(BINARY) => {
                Ok(Box::new(Unsupported { what: "a binary lockfile".into(), has_versions: true })
                    as _)
            }
            Tool::Bun => bun::parse(self.file),
            Tool::Npm => npm::parse(self.file),
            Tool::Pnpm => pnpm::parse(self.file),
            Tool::Yarn if yarn_classic::is(self.file) => Ok(yarn_classic::parse(self.file)),
            Tool::Yarn => yarn::parse(self.file),
        };
        let help = |error: Diagnostic| {
            error.help(format!("Correct the file, or run `{}`.", self.refresh()))
        };
        self.parsed.get_or_init(|| cx.check(parse().map_err(help))).as_deref()
    }

    fn refresh(&self) -> &'static str {
        match self.tool {
            Tool::Npm => "npm install --package-lock-only",
            Tool::Pnpm => "pnpm install --lockfile-only",
            Tool::Yarn if yarn_classic::is(self.file) => "yarn install",
            Tool::Yarn => "yarn install --mode update-lockfile",
            Tool::Bun => "bun install --lockfile-only",
        }
    }
}
