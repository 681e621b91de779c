//! What a plugin says about packages and the requirements between them.

use crate::{Location, Version};

/// A package that the ecosystem's own tool finds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Member {
    pub path: String,
    pub name: Option<String>,
    /// Whether it has a version, in its files or in Git tags. `init` leaves out one that does not.
    pub versioned: bool,
    pub publishable: bool,
}

impl Member {
    /// A versioned, publishable member.
    pub fn new(path: &str, name: Option<&str>) -> Self {
        Self { path: path.into(), name: name.map(Into::into), versioned: true, publishable: true }
    }
}

/// A package as the config names it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PackageRef {
    pub id: String,
    /// Its folder. The root is `.`.
    pub path: String,
    /// Its prerelease channel. `None` means stable.
    pub channel: Option<String>,
    /// The package's `options` table from the config, as a JSON object.
    pub options: String,
}

/// The configured packages of one ecosystem, and the requirements on them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Inspection {
    pub packages: Vec<Package>,
    pub edges: Vec<Edge>,
}

/// A configured package as its files describe it.
///
/// One with neither `version` nor `tagged` is never released.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Package {
    pub id: String,
    pub name: String,
    /// The place that a message about its version points to.
    pub location: Location,
    pub version: Option<Version>,
    /// Set when the version is in no file.
    pub tagged: Option<Tagged>,
    pub version_source: Option<VersionSource>,
    pub publishable: bool,
    /// The text before the version in its Git tag. `None` means `<name>-v`.
    pub tag_prefix: Option<String>,
    /// The plugin's own note, given back in [`Proposal`](crate::Proposal) and
    /// [`Planned`](crate::Planned).
    pub memo: String,
}

impl Package {
    /// A publishable package with no version yet.
    pub fn new(id: &str, name: &str, location: Location) -> Self {
        Self {
            id: id.into(),
            name: name.into(),
            location,
            version: None,
            tagged: None,
            version_source: None,
            publishable: true,
            tag_prefix: None,
            memo: String::new(),
        }
    }
}

/// Asks the host for the higher of the newest changelog heading and the highest Git tag.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tagged {
    /// Tags with a higher major are passed over.
    pub highest_major: Option<u64>,
    /// The version when there is no heading and no tag. With `None`, that is an error.
    pub fallback: Option<Version>,
}

/// Where a version is defined. Packages of any ecosystem with the same source are released together.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct VersionSource {
    pub manifest: String,
    pub field: String,
}

impl VersionSource {
    pub fn new(manifest: &str, field: &str) -> Self {
        Self { manifest: manifest.into(), field: field.into() }
    }
}

/// A requirement on a configured package of the same ecosystem.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Edge {
    /// The id of the package that has it. `None` in a root manifest, a catalog, or a member that
    /// the config does not list.
    pub dependent: Option<String>,
    /// The id of the package that it resolves to.
    pub dependency: String,
    pub kind: Kind,
    pub order: Order,
    pub trigger: Trigger,
    /// The range as written, in the form that [`Plugin::admits`](crate::Plugin::admits) reads.
    pub requirement: Option<String>,
    /// The range that publishing would write, if that differs.
    pub published: Option<String>,
    pub location: Option<Location>,
}

impl Edge {
    /// An edge with no range, under the usual policy: development edges set no order, and only
    /// those that ship release their dependent, when they no longer match.
    pub fn new(dependent: Option<&str>, dependency: &str, kind: Kind) -> Self {
        let (order, trigger) = match kind {
            Kind::Development => (Order::None, Trigger::Never),
            Kind::Build => (Order::Loose, Trigger::Never),
            Kind::Runtime | Kind::Optional | Kind::Peer => (Order::Loose, Trigger::Unmatched),
        };
        Self {
            dependent: dependent.map(Into::into),
            dependency: dependency.into(),
            kind,
            order,
            trigger,
            requirement: None,
            published: None,
            location: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    Runtime,
    Optional,
    Peer,
    Build,
    Development,
}

/// Whether the dependency is released before its dependent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Order {
    /// It is, and a cycle is an error.
    Strict,
    /// It is, unless that closes a cycle.
    Loose,
    None,
}

/// When a new version of the dependency releases its dependent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Trigger {
    Never,
    /// When the requirement does not admit it.
    Unmatched,
    Always,
}
