//! The configured packages of all ecosystems, and the graph between them.

mod fault;

use std::collections::HashMap;

pub use self::fault::{Fault, Limit};
use super::order;
use crate::{
    Error, Problem, Result,
    config::{self, Config, MoveRanges, SnapshotSuffix},
    ecosystem::{Edge, Inspection, Order, PackageInfo, PackageRef, VersionIn, VersionSource},
    version::{ChannelBump, Version},
};

#[derive(Clone, Debug)]
pub struct Workspace {
    /// Sorted by id. Everything else names a package by its position here.
    pub packages: Vec<Package>,
    pub edges: Vec<Edge>,
    /// Every package, each after those that it depends on.
    pub order: Vec<usize>,
    pub faults: Vec<Fault>,
    /// The config's rule for most ranges, and that for those of peers.
    pub(crate) move_ranges: (MoveRanges, MoveRanges),
    /// Whether the config finds its packages by rule.
    by_rule: bool,
}

#[derive(Clone, Debug)]
pub struct Package {
    pub reference: PackageRef,
    pub ecosystem: String,
    pub info: PackageInfo,
    /// `None` if it has no version, and so is never released.
    pub current: Option<Version>,
    /// What the config says, or else the manifest.
    pub publishable: bool,
    pub channel_bump: Option<ChannelBump>,
    pub depends_on: Vec<usize>,
    /// The text before and after the version in its tags, if the config sets that.
    pub tag_form: Option<(String, String)>,
    /// Where its version is defined, by its `version-from` or else by its plugin.
    pub source: Option<VersionSource>,
    /// Where its plugin finds its version, if it has a `version-from`.
    pub reported: Option<VersionIn>,
    /// Whether those tags leave out a patch number of 0.
    pub has_short_tags: bool,
    /// `release.snapshot-suffix`, by which its snapshots are known.
    pub snapshot_suffix: Option<SnapshotSuffix>,
    /// Whether its plugin is one that the repository brings.
    pub has_own_plugin: bool,
}

impl Package {
    pub fn id(&self) -> &str {
        &self.reference.id
    }

    pub fn tag(&self, version: &Version) -> String {
        match &self.tag_form {
            Some((before, after)) if self.has_short_tags => {
                format!("{before}{}{after}", crate::version::short(version))
            }
            Some((before, after)) => format!("{before}{version}{after}"),
            None => format!("{}{version}", self.info.tag_prefix),
        }
    }

    pub fn has_version_in_tags(&self) -> bool {
        matches!(self.info.version, VersionIn::Tags { .. })
    }

    /// What every template sees of it.
    pub(crate) fn variables(&self) -> minijinja::Value {
        minijinja::context! {
            id => self.id(),
            name => self.info.name,
            ecosystem => self.ecosystem,
            path => self.reference.path,
            private => !self.publishable,
        }
    }
}

/// One plugin's answer, with the packages that it was asked about.
pub struct Inspected {
    pub ecosystem: String,
    pub references: Vec<PackageRef>,
    pub inspection: Inspection,
}

impl Workspace {
    /// `inspected` covers every configured package. One whose version is in tags has none until
    /// [`set_tagged_versions`](Self::set_tagged_versions).
    pub fn new(config: &Config, inspected: Vec<Inspected>) -> Result<Self> {
        let positions: HashMap<&str, usize> =
            config.packages.keys().map(String::as_str).zip(0..).collect();
        let (mut packages, mut edges, mut errors) = (Vec::new(), Vec::new(), Error::default());
        for Inspected { ecosystem, references, inspection } in inspected {
            errors.take(distinct_names(config, &references, &inspection));
            let position = |local: usize| positions[references[local].id.as_str()];
            edges.extend(inspection.edges.into_iter().map(|edge| Edge {
                dependent: edge.dependent.map(position),
                dependency: position(edge.dependency),
                ..edge
            }));
            packages.extend(references.into_iter().zip(inspection.packages).map(
                |(reference, info)| {
                    let settings = &config.packages[&reference.id];
                    Package {
                        ecosystem: ecosystem.clone(),
                        current: if let VersionIn::Files(version) = &info.version {
                            Some(version.clone())
                        } else {
                            None
                        },
                        publishable: settings.publish.unwrap_or(info.publishable),
                        channel_bump: settings.channel_bump,
                        depends_on: settings
                            .depends_on
                            .iter()
                            .map(|id| positions[id.as_str()])
                            .collect(),
                        tag_form: None,
                        source: info.version_source.clone(),
                        reported: None,
                        has_short_tags: false,
                        snapshot_suffix: config.release.snapshot_suffix.clone(),
                        has_own_plugin: config
                            .plugins
                            .get(&ecosystem)
                            .is_some_and(|it| it.path.is_some()),
                        reference,
                        info,
                    }
                },
            ));
        }
        packages.sort_by(|a, b| a.id().cmp(b.id()));
        let plain = config.release.move_ranges;
        let move_ranges = (plain, config.release.move_peer_ranges.unwrap_or(plain));
        let by_rule = config.has_rule();
        let mut workspace =
            Self { packages, edges, order: Vec::new(), faults: Vec::new(), move_ranges, by_rule };
        workspace.order = errors.take(workspace.ordered(config)).unwrap_or_default();
        errors.or(workspace)
    }

    pub fn position(&self, id: &str) -> Option<usize> {
        self.packages.binary_search_by(|package| package.id().cmp(id)).ok()
    }

    /// The position of a package that the user names.
    pub fn find(&self, id: &str) -> Result<usize, Problem> {
        self.packages.binary_search_by(|package| package.id().cmp(id)).map_err(|at| {
            let (before, after) = self.packages.split_at(at);
            config::unknown_package(
                id,
                self.by_rule,
                before.iter().map(Package::id),
                after.iter().map(Package::id),
            )
        })
    }

    /// The packages that have each version source.
    pub fn sharing(&self) -> HashMap<&VersionSource, Vec<usize>> {
        let mut groups: HashMap<_, Vec<_>> = HashMap::new();
        for (position, package) in self.packages.iter().enumerate() {
            if let Some(source) =
                package.source.as_ref().filter(|_| package.info.version != VersionIn::Nowhere)
            {
                groups.entry(source).or_default().push(position);
            }
        }
        groups
    }

    /// Settles the versions that are in no file, from what `found` gives for each such package.
    /// Those that share a source take the highest among them.
    pub fn set_tagged_versions(&mut self, found: Vec<(usize, Option<Version>)>) -> Result<()> {
        let mut highest: HashMap<VersionSource, Option<Version>> = HashMap::new();
        for (position, version) in &found {
            if let Some(source) = &self.packages[*position].source {
                let shared = highest.entry(source.clone()).or_default();
                *shared = shared.take().max(version.clone());
            }
        }
        let mut errors = Error::default();
        for (position, version) in found {
            let package = &mut self.packages[position];
            let VersionIn::Tags { fallback, .. } = &package.info.version else { continue };
            let shared = package.source.as_ref().and_then(|source| highest[source].clone());
            package.current = shared.or(version).or(fallback.clone());
            if package.current.is_none() {
                let tag = |major| package.tag(&Version::new(major, 0, 0));
                let message = format!(
                    "`{}` takes its version from Git tags, but there is no tag such as `{}`",
                    package.id(),
                    tag(1)
                );
                let help = format!(
                    "Run `git fetch --tags`. If it has never been released, run `git tag {}`.",
                    tag(0)
                );
                let problem = Problem::error(crate::Kind::NoVersionTag, message)
                    .at(package.info.place.clone())
                    .help(help);
                let limits = vec![Limit { package: position, is_version: true }];
                match package.reported {
                    Some(_) => self.faults.push(Fault { problem, limits }),
                    None => errors.add(problem),
                }
            }
        }
        errors.or(())
    }

    fn ordered(&self, config: &Config) -> Result<Vec<usize>> {
        let with = |order| {
            let edges = self.edges.iter().filter(move |edge| edge.order == order);
            edges
                .filter_map(|edge| Some((edge.dependent?, edge.dependency)))
                .filter(|(from, to)| from != to)
        };
        let configured = self
            .packages
            .iter()
            .zip(0..)
            .flat_map(|(package, at)| package.depends_on.iter().map(move |&to| (at, to)));
        let strict: Vec<_> = with(Order::Strict).chain(configured).collect();
        order::dependencies_first(
            self.packages.len(),
            &strict,
            &with(Order::Loose).collect::<Vec<_>>(),
        )
        .map_err(|cycles| Error(cycles.iter().map(|cycle| self.cycle(config, cycle)).collect()))
    }

    fn cycle(&self, config: &Config, members: &[usize]) -> Problem {
        let within = |position: &usize| members.binary_search(position).is_ok();
        let mut packages = members.iter().map(|&member| &self.packages[member]);
        let ids: Vec<_> = packages.clone().map(|package| format!("`{}`", package.id())).collect();
        let place = match packages.find(|package| package.depends_on.iter().any(within)) {
            Some(package) => Some(config.file.place(&["packages", package.id(), "depends-on"])),
            None => {
                let mut edges = self.edges.iter().filter(|edge| edge.order == Order::Strict);
                let edge = edges.find(|edge| {
                    edge.dependent.as_ref().is_some_and(within) && within(&edge.dependency)
                });
                edge.and_then(|edge| edge.place.clone())
            }
        };
        Problem::error(
            "plan::cycle",
            format!("a cycle of dependencies leaves no order for {}", ids.join(", ")),
        )
        .at(place)
        .help("Remove one of the dependencies, or make it a development dependency.")
    }
}

fn distinct_names(
    config: &Config,
    references: &[PackageRef],
    inspection: &Inspection,
) -> Result<()> {
    let (mut named, mut errors) = (HashMap::new(), Error::default());
    for (PackageRef { id, .. }, info) in references.iter().zip(&inspection.packages) {
        if let Some(other) = named.insert(&info.name, id) {
            let message =
                format!("`{other}` and `{id}` are both named `{}` in their manifests", info.name);
            let problem = Problem::error("config::same-name", message)
                .at(config.file.place(&["packages", id]));
            errors.add(problem.help("Rename one of the packages, or remove it from the config."));
        }
    }
    errors.or(())
}
