//! Decides which packages are released, at which versions, and why.

use std::collections::{BTreeMap, HashMap};

use crate::{
    Digest, Error, Problem, Result,
    changeset::Changeset,
    config::Config,
    ecosystem::{Edge, Judge, Proposal, Question, Spelled, Trigger, VersionSource},
    version::{self, Level, Version},
    workspace::{Package, Workspace},
};

#[derive(Clone, Debug)]
pub struct Plan {
    pub workspace: Workspace,
    /// Sorted by id. The release consumes them all.
    pub changesets: Vec<Changeset>,
    /// By position in the workspace, and so by id.
    pub releases: BTreeMap<usize, Release>,
}

#[derive(Clone, Debug)]
pub struct Release {
    pub current: Version,
    pub next: Spelled,
    pub level: Level,
    /// Changesets by id, then a shared version, then dependencies by id.
    pub reasons: Vec<Reason>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    /// By position in the plan, with the position of the package's entry in it.
    Changeset {
        changeset: usize,
        entry: usize,
    },
    Shared(VersionSource),
    Dependency {
        dependency: usize,
        cause: Cause,
    },
}

/// Why the release of a dependency releases its dependent.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    /// This requirement does not admit the new version.
    Unmatched(String),
    /// The manifest's edge always does.
    Always,
    DependsOn,
}

impl Plan {
    pub fn new(
        config: &Config,
        workspace: Workspace,
        mut changesets: Vec<Changeset>,
        judge: &dyn Judge,
    ) -> Result<Self> {
        changesets.sort_by(|a, b| a.id.cmp(&b.id));
        let mut planner = Planner::new(config, &workspace);
        let mut round = planner.seed(&changesets)?;
        while !round.is_empty() {
            planner.share(&mut round)?;
            round = planner.propagate(round, judge)?;
        }
        let releases = planner.finish();
        Ok(Self { workspace, changesets, releases })
    }

    /// The released packages, by id.
    pub fn released(&self) -> impl Iterator<Item = (&Package, &Release)> + Clone {
        self.releases
            .iter()
            .map(|(&position, release)| (&self.workspace.packages[position], release))
    }

    /// The id and new version of a released package.
    pub fn outcome(&self, position: usize) -> (&str, &Version) {
        (self.workspace.packages[position].id(), &self.releases[&position].next.version)
    }

    /// A short name for the plan, which changes with any new version or changeset id.
    pub fn fingerprint(&self) -> String {
        let record = |kind: &str, value: &str| format!("{kind}\0{}:{value}", value.len());
        let packages = self.released().map(|(package, release)| {
            record("package", package.id()) + &record("version", &release.next.version.to_string())
        });
        let changesets = self.changesets.iter().map(|changeset| record("changeset", &changeset.id));
        Digest::of(packages.chain(changesets).collect::<String>()).to_string()[..12].into()
    }

    /// The packages that enter a channel, and so use up their `channel-bump`.
    pub fn used_channel_bumps(&self) -> impl Iterator<Item = &str> {
        let entering = self.released().filter(|(package, release)| {
            package.channel_bump.is_some()
                && release.current.pre.is_empty()
                && package.reference.channel.is_some()
        });
        entering.map(|(package, _)| package.id())
    }
}

/// The packages whose level is settled in one round. Propagation gives only the lowest level, so no
/// package comes up twice.
type Round = BTreeMap<usize, Level>;

struct Planner<'a> {
    config: &'a Config,
    packages: &'a [Package],
    sharing: HashMap<&'a VersionSource, Vec<usize>>,
    /// For each package, the edges to it that can release their dependent.
    edges_to: Vec<Vec<(usize, &'a Edge)>>,
    /// For each package, those that name it in `depends-on`.
    followers: Vec<Vec<usize>>,
    reasons: Vec<Vec<Reason>>,
    triggers: Vec<BTreeMap<usize, Cause>>,
    settled: BTreeMap<usize, (Level, Spelled)>,
}

impl<'a> Planner<'a> {
    fn new(config: &'a Config, workspace: &'a Workspace) -> Self {
        let packages = &workspace.packages;
        let (mut edges_to, mut followers) =
            (vec![Vec::new(); packages.len()], vec![Vec::new(); packages.len()]);
        for edge in workspace.edges.iter().filter(|edge| edge.trigger != Trigger::Never) {
            if let Some(dependent) =
                edge.dependent.filter(|&dependent| dependent != edge.dependency)
            {
                edges_to[edge.dependency].push((dependent, edge));
            }
        }
        for (position, package) in packages.iter().enumerate() {
            package.depends_on.iter().for_each(|&dependency| followers[dependency].push(position));
        }
        Self {
            config,
            packages,
            sharing: workspace.sharing(),
            edges_to,
            followers,
            reasons: vec![Vec::new(); packages.len()],
            triggers: vec![BTreeMap::new(); packages.len()],
            settled: BTreeMap::new(),
        }
    }

    /// Gives each package the highest level of its changesets.
    fn seed(&mut self, changesets: &[Changeset]) -> Result<Round> {
        let (mut round, mut errors) = (Round::new(), Error::default());
        for (changeset, found) in changesets.iter().enumerate() {
            for (entry, named) in found.entries.iter().enumerate() {
                let position =
                    self.packages.partition_point(|package| package.id() < named.package.as_str());
                let package = &self.packages[position];
                if package.current.is_none() {
                    let manifest = package
                        .info
                        .place
                        .as_ref()
                        .map_or("its manifest", |place| place.path.as_str());
                    errors.add(
                        Problem::error(
                            "plan::no-version",
                            format!("`{}` has no version to raise", package.id()),
                        )
                        .at(named.place.clone())
                        .help(format!(
                            "Give it one in {manifest}, or take it out of this changeset."
                        )),
                    );
                }
                let level = round.entry(position).or_insert(named.level);
                *level = named.level.max(*level);
                self.reasons[position].push(Reason::Changeset { changeset, entry });
            }
        }
        errors.or(round)
    }

    /// Raises all the packages that share a version to the highest level among them.
    fn share(&mut self, round: &mut Round) -> Result<()> {
        let mut errors = Error::default();
        for position in round.keys().copied().collect::<Vec<_>>() {
            let source = self.packages[position].info.version_source.as_ref();
            let Some((source, group)) = source.and_then(|source| self.sharing.remove_entry(source))
            else {
                continue;
            };
            let highest = group
                .iter()
                .filter_map(|member| round.get(member).copied())
                .max()
                .expect("one is in the round");
            errors.take(self.agree(source, &group));
            for member in group {
                if round.insert(member, highest) != Some(highest) {
                    self.reasons[member].push(Reason::Shared(source.clone()));
                }
            }
        }
        errors.or(())
    }

    fn agree(&self, source: &VersionSource, group: &[usize]) -> Result<(), Problem> {
        let settings = |package: &'a Package| (&package.reference.channel, package.channel_bump);
        let first = &self.packages[group[0]];
        let Some(other) = group
            .iter()
            .map(|&member| &self.packages[member])
            .find(|other| settings(other) != settings(first))
        else {
            return Ok(());
        };
        let message = format!(
            "`{}` and `{}` share the version in {}, but not their channel",
            first.id(),
            other.id(),
            source.manifest
        );
        Err(Problem::error("plan::shared-channel", message)
            .at(self.config.file.place(&["packages", other.id(), "channel"]))
            .help("Give them the same `channel` and `channel-bump`, with `wasmfold config channel set`."))
    }

    /// Settles the versions of a round, with one call to each plugin, and gives the next round.
    fn propagate(&mut self, round: Round, judge: &dyn Judge) -> Result<Round> {
        let mut by_ecosystem: BTreeMap<&str, Vec<_>> = BTreeMap::new();
        let mut errors = Error::default();
        for (&position, &level) in &round {
            if let Some(proposal) = errors.take(self.proposal(position, level)) {
                by_ecosystem
                    .entry(&self.packages[position].ecosystem)
                    .or_default()
                    .push((position, proposal));
            }
        }
        let mut triggered = Vec::new();
        for (ecosystem, proposals) in by_ecosystem {
            let (positions, proposals): (Vec<usize>, Vec<Proposal>) = proposals.into_iter().unzip();
            let (mut questions, mut askers) = (Vec::new(), Vec::new());
            for (&position, proposal) in positions.iter().zip(&proposals) {
                triggered.extend(
                    self.followers[position]
                        .iter()
                        .map(|&follower| (follower, position, Cause::DependsOn)),
                );
                for &(dependent, edge) in &self.edges_to[position] {
                    if edge.trigger == Trigger::Always {
                        triggered.push((dependent, position, Cause::Always));
                    } else if let Some(requirement) = &edge.requirement {
                        questions.push(Question { requirement, version: proposal.next.clone() });
                        askers.push((dependent, position, requirement));
                    }
                }
            }
            let verdicts = judge.judge(ecosystem, &proposals, &questions)?;
            for (position, release) in positions.into_iter().zip(verdicts.releases) {
                self.settled.extend(
                    errors.take(release).map(|release| (position, (round[&position], release))),
                );
            }
            let unmatched = askers
                .into_iter()
                .zip(verdicts.answers)
                .filter(|(_, answer)| *answer == Some(false));
            triggered.extend(
                unmatched.map(|((from, to, range), _)| (from, to, Cause::Unmatched(range.clone()))),
            );
        }

        let mut next = Round::new();
        triggered.sort();
        for (dependent, dependency, cause) in triggered {
            self.triggers[dependent].entry(dependency).or_insert(cause);
            if self.packages[dependent].current.is_some() && !self.settled.contains_key(&dependent)
            {
                next.insert(dependent, Level::Patch);
            }
        }
        errors.or(next)
    }

    fn proposal(&self, position: usize, level: Level) -> Result<Proposal<'a>, Problem> {
        let package = &self.packages[position];
        let (id, current) =
            (package.id(), package.current.as_ref().expect("a package in a round has a version"));
        match version::next(current, level, package.reference.channel.as_deref(), package.channel_bump) {
            Ok(next) => Ok(Proposal { id, info: &package.info, current, next }),
            Err(cause) => Err(Problem::error("plan::no-next-version", format!("`{id}` cannot be released: {cause}"))
                .at(self.config.file.place(&["packages", id, "channel"]))
                .help("Choose a channel that sorts after its current one, raise the level, or correct its version.")),
        }
    }

    fn finish(mut self) -> BTreeMap<usize, Release> {
        let releases = self.settled.into_iter().map(|(position, (level, next))| {
            let mut reasons = std::mem::take(&mut self.reasons[position]);
            let triggers = std::mem::take(&mut self.triggers[position]).into_iter();
            reasons.extend(
                triggers.map(|(dependency, cause)| Reason::Dependency { dependency, cause }),
            );
            let current =
                self.packages[position].current.clone().expect("a released package has a version");
            (position, Release { current, next, level, reasons })
        });
        releases.collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{CargoRanges, plan};

    fn versions(plan: &Plan) -> Vec<String> {
        plan.released()
            .map(|(package, release)| format!("{} {}", package.id(), release.next.version))
            .collect()
    }

    #[test]
    fn only_an_unmatched_requirement_releases_its_dependent_and_that_spreads() {
        let packages = [
            "a 1.0.0",
            "b 1.0.0 a:^1",
            "c 1.0.0 b:=1.0.0",
            "d 1.0.0 b:^1",
            "e 1.0.0 a:unknown",
            "f - a:^1",
            "g 1.0.0 f:=0",
        ];
        let plan = plan(&packages, &["a: major", "a: minor"]).unwrap();
        assert_eq!(versions(&plan), ["a 2.0.0", "b 1.0.1", "c 1.0.1"]);
        assert_eq!(
            plan.releases[&2].reasons,
            [Reason::Dependency { dependency: 1, cause: Cause::Unmatched("=1.0.0".into()) }]
        );
    }

    #[test]
    fn a_shared_version_takes_the_highest_level_also_when_it_is_reached_later() {
        let packages =
            ["a 1.0.0 @one", "b 1.0.0 @one", "c 2.0.0 @two b:=1.0.0", "d 2.0.0 @two", "e 1.0.0"];
        let plan = plan(&packages, &["a: minor", "b: patch"]).unwrap();
        assert_eq!(versions(&plan), ["a 1.1.0", "b 1.1.0", "c 2.0.1", "d 2.0.1"]);
        assert!(matches!(plan.releases[&3].reasons[..], [Reason::Shared(_)]));
    }

    #[test]
    fn what_cannot_be_released_is_an_error() {
        let code = |packages: &[&str]| plan(packages, &["a: patch"]).unwrap_err().0[0].code.clone();
        assert_eq!(code(&["a -"]), "plan::no-version");
        assert_eq!(code(&["a 1.0.0 @one", "b 1.0.0 @one #rc"]), "plan::shared-channel");
        assert_eq!(code(&["a 1.0.0-rc.1 #beta"]), "plan::no-next-version");
    }

    #[test]
    fn the_fingerprint_is_the_digest_of_the_records() {
        let records = "package\x001:aversion\x005:1.1.0changeset\x002:c0";
        assert_eq!(
            plan(&["a 1.0.0"], &["a: minor"]).unwrap().fingerprint(),
            Digest::of(records).to_string()[..12]
        );
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn no_unreleased_package_is_left_with_an_unmatched_requirement(
            needs in prop::collection::vec(prop::collection::vec((0..6_usize, "[=~^]"), 0..3), 6),
            changes in prop::collection::vec("p[0-5]: (major|minor|patch)", 1..4),
        ) {
            let packages = needs.iter().enumerate().map(|(number, needs)| {
                needs.iter().fold(format!("p{number} 1.0.0"), |text, (to, operator)| format!("{text} p{to}:{operator}1.0.0"))
            });
            let packages: Vec<String> = packages.collect();
            let plan = plan(&packages, &changes).unwrap();
            for edge in &plan.workspace.edges {
                if let Some(release) = plan.releases.get(&edge.dependency) {
                    let admitted = CargoRanges::admits(edge.requirement.as_ref().unwrap(), &release.next.version);
                    prop_assert!(admitted.unwrap() || plan.releases.contains_key(&edge.dependent.unwrap()));
                }
            }
            prop_assert!(plan.releases.values().all(|release| release.next.version > release.current && !release.reasons.is_empty()));
        }
    }
}
