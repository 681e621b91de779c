//! What is known before publishing decides anything. A fact is added once, and never changed.

use super::{Presence, progress::Upload, steps::Steps};
use crate::{
    RepoPath,
    version::{Level, Version},
};

/// Who asks. `ci` runs on every push, so it takes only what a committed changelog names, believes a
/// tag, and pushes its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caller {
    Operator,
    Ci,
}

/// What holds for all packages.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Run {
    pub caller: Caller,
    pub head: String,
    /// The positions of the packages that the operator has named. With none, all are meant.
    pub named: std::collections::HashSet<usize>,
    pub makes_releases: bool,
    pub is_dirty: bool,
    pub is_dry: bool,
    /// Whether a pre-check is asked even about what the tags or the record show to be out.
    pub asks_registries: bool,
    /// Whether the forge and the history have been asked, so that it is known which releases are to be made.
    pub knows_releases: bool,
}

impl Run {
    pub fn new(caller: Caller, head: String) -> Self {
        Self {
            caller,
            head,
            named: Default::default(),
            makes_releases: false,
            is_dirty: false,
            is_dry: false,
            asks_registries: false,
            knows_releases: false,
        }
    }

    pub fn includes(&self, position: usize) -> bool {
        self.named.is_empty() || self.named.contains(&position)
    }
}

/// What is known of one package's current version.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Facts {
    /// 0.0.0 for a package that has none.
    pub version: Version,
    pub tag: String,
    pub steps: Steps,
    pub changelog: Changelog,
    pub tagged: Tagged,
    /// Whether the message of its tag has its [`super::tag::receipt`]. `None` if it has nobody's.
    pub has_receipt: Option<bool>,
    /// What this clone has done about this version.
    pub upload: Option<Upload>,
    /// What the pre-check has said, once it has been asked.
    pub answer: Option<Presence>,
    /// Whether the forge has its release, and that is no draft.
    pub has_release: bool,
    /// Whether some of its assets are not there.
    pub lacks_assets: bool,
    /// A higher stable version, which makes this one a backport.
    pub superseded_by: Option<Version>,
    /// Looked up only if something is still to be done.
    pub history: Option<History>,
}

impl Facts {
    pub fn new(version: Version, tag: String, steps: Steps, changelog: Changelog) -> Self {
        Self {
            version,
            tag,
            steps,
            changelog,
            tagged: Tagged::No,
            has_receipt: None,
            upload: None,
            answer: None,
            has_release: false,
            lacks_assets: false,
            superseded_by: None,
            history: None,
        }
    }

    pub fn awaits_answer(&self) -> bool {
        self.steps.check.is_some() && self.answer.is_none()
    }
}

/// What a package's changelog says of its current version.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Changelog {
    pub path: RepoPath,
    /// What tells the package from others with the same changelog.
    pub label: Option<String>,
    pub kind: Kept,
    pub exists: bool,
    /// Whether it is as `HEAD` has it.
    pub is_committed: bool,
    /// The version's block.
    pub notes: Option<String>,
    pub is_withdrawn: bool,
    /// The releases before it, newest first.
    pub earlier: Vec<Version>,
}

/// How a package's changelog is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kept {
    /// In the usual place, or in a file that no other package has.
    Alone,
    /// In a file that the config gives to other packages too, with blocks of its own.
    Shared,
    /// In its group's blocks, which do not say who the members were.
    InGroup,
    /// It has none. The path is that of its record, which only some releases need.
    Nowhere,
}

impl Changelog {
    /// `text` is `None` if there is no such file.
    pub fn new(
        (path, label): (&RepoPath, Option<&str>),
        text: Option<&str>,
        version: &Version,
        is_committed: bool,
    ) -> Self {
        use crate::changelog::{file, notes};
        let releases = file::releases(text.unwrap_or_default(), label);
        let versions = releases.into_iter().map(|(found, _)| found);
        Self {
            path: path.clone(),
            label: label.map(Into::into),
            kind: Kept::Alone,
            exists: text.is_some(),
            is_committed,
            is_withdrawn: text.is_some_and(|text| notes::is_withdrawn(text, label, version)),
            notes: text.and_then(|text| notes::of(text, label, version)),
            earlier: versions.skip_while(|found| found != version).skip(1).collect(),
        }
    }
}

/// Whether the version's tag exists. Packages with one form of tag may come to the same version at
/// different times, so a tag need not be this package's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Tagged {
    No,
    At(String),
    /// It marks the release of another package.
    ForAnother,
    /// The clone lacks this commit, so it cannot tell whose release that is.
    OutOfSight(String),
}

impl Tagged {
    /// The commit of the package's own tag.
    pub fn commit(&self) -> Option<&String> {
        match self {
            Self::At(commit) | Self::OutOfSight(commit) => Some(commit),
            Self::No | Self::ForAnother => None,
        }
    }
}

/// How a version came to this branch, and what has happened to its package since.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct History {
    /// The release commit: the one in which the changelog gained the version.
    pub commit: String,
    pub arrival: Arrival,
    /// The folder of its changelog in that commit, if that has moved since.
    pub earlier_folder: Option<RepoPath>,
    /// False if the changelog came from elsewhere in that commit, so that the release may be older.
    pub is_certain: bool,
    /// A file that would go into the package, and that `HEAD` has in another state.
    pub changed: Option<RepoPath>,
    /// The package's name in that commit, if it has another now.
    pub earlier_name: Option<String>,
    /// A change to the package that the commit holds, though its changeset is still pending.
    pub unreviewed: Option<(RepoPath, Level)>,
    /// An earlier release of this version that was taken back, and a file in which the package differs
    /// from it. The registry's copy may be from either.
    pub reverted: Option<(String, RepoPath)>,
    /// Whether its manifest in that commit kept it from being published.
    pub was_private: bool,
}

impl History {
    pub fn new(commit: String, arrival: Arrival) -> Self {
        Self {
            commit,
            arrival,
            earlier_folder: None,
            is_certain: true,
            changed: None,
            earlier_name: None,
            unreviewed: None,
            reverted: None,
            was_private: false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Arrival {
    Release,
    /// The repository had no config yet.
    BeforeConfig,
    /// The package had the version in its changelog when the config came to list it.
    WithPackage,
    /// A shallow clone's history starts after it.
    OutOfSight,
}
