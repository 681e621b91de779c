//! The configured packages, and the projects that they belong to.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    rc::Rc,
};

use wasmfold_sdk::{Context, PackageRef, Result, Version, path};

use crate::{
    lock,
    manifest::{self, Manifest, Manifests},
    options::Options,
    platforms,
    project::Project,
};

pub struct Workspace {
    /// Those that can be read, and then the platform packages that the config does not list.
    pub configured: Vec<Configured>,
    pub options: Options,
    /// Each with its members. A manifest that two projects list belongs to the outer one.
    pub projects: Vec<(Project, Vec<Rc<Manifest>>)>,
}

pub struct Configured {
    pub id: String,
    pub manifest: Rc<Manifest>,
    pub version: Option<Version>,
    /// The folder of the package whose version it shares: its own, if it has platform packages.
    pub wrapper: Option<String>,
    /// A platform package that is not listed has the id of its wrapper, and so moves with it.
    pub is_listed: bool,
}

impl Workspace {
    /// Reports each problem, and goes on with what it can read.
    pub fn load(cx: &Context, packages: &[PackageRef]) -> Result<Self> {
        let manifests = Manifests::new(cx);
        let options = Options::read(&manifests)?;
        let mut candidates = HashMap::new();
        let mut roots = BTreeSet::new();
        for package in packages {
            let above: Vec<_> = path::ancestors(&package.path).collect();
            let found = above.into_iter().rev().enumerate().find(|&(_, root)| {
                let load = || cx.check(Project::workspace(&manifests, root)).flatten();
                let project = candidates.entry(root).or_insert_with(load);
                project.as_ref().is_some_and(|project| project.folders.contains(&package.path))
            });
            roots.insert(found.unwrap_or((usize::MAX, &package.path)));
        }

        let (mut projects, mut taken) = (Vec::new(), HashSet::new());
        for (_, root) in roots {
            let is_alone =
                || manifests.get(root).is_ok() && !Project::is_declared(&manifests, root);
            let alone = || is_alone().then(|| cx.check(Project::load(&manifests, root)))?;
            let Some(mut project) = candidates.remove(root).flatten().or_else(alone) else {
                continue;
            };
            project.folders.retain(|folder| taken.insert(folder.clone()));
            for folder in project.folders.iter().filter(|folder| *folder != root) {
                project.lockfiles.extend(lock::in_member(cx, folder, project.tool)?);
            }
            let members = project.members(&manifests);
            projects.push((project, members));
        }

        let mut configured = Vec::new();
        for package in packages {
            match manifests.get(&package.path) {
                Ok(manifest) => configured.push(Configured::new(cx, &package.id, manifest)),
                Err(error) if error.code == "not-found" => {
                    let help = format!("Correct the `path` of `{}` in the config.", package.id);
                    cx.report(error.help(help));
                }
                Err(_) => _ = taken.insert(package.path.clone()),
            }
        }
        report_unreadable(&manifests, &taken, packages, &configured);
        add_platforms(&manifests, &mut configured)?;
        Ok(Self { configured, options, projects })
    }

    /// The root of each member's project, by the member's folder.
    pub fn roots(&self) -> HashMap<&str, &str> {
        let projects = self.projects.iter().map(|(project, _)| project);
        projects.flat_map(|it| it.folders.iter().map(|folder| (&**folder, &*it.root))).collect()
    }
}

impl Configured {
    fn new(cx: &Context, id: &str, manifest: Rc<Manifest>) -> Self {
        let version = manifest.parsed_version();
        let version = version.and_then(|it| cx.check(it.map_err(|error| error.no_version_for(id))));
        Self { id: id.into(), manifest, version, wrapper: None, is_listed: true }
    }

    pub fn is_platform_of(&self, other: &Manifest) -> bool {
        self.manifest.folder != other.folder && self.wrapper.as_ref() == Some(&other.folder)
    }
}

/// A broken manifest stops the release of its own package, and of each that it seems to require.
fn report_unreadable(
    manifests: &Manifests,
    folders: &HashSet<String>,
    packages: &[PackageRef],
    configured: &[Configured],
) {
    let broken = folders.iter().filter_map(|folder| Some((folder, manifests.get(folder).err()?)));
    for (folder, error) in BTreeMap::from_iter(broken) {
        let file = manifests.cx.read(&path::child(folder, manifest::FILE));
        let strings = BTreeSet::from_iter(file.iter().flat_map(|file| file.text().split('"')));
        let is_named = |one: &&Configured| {
            one.manifest.name.as_deref().is_some_and(|name| strings.contains(name))
        };
        let own = packages.iter().filter(|package| package.path == *folder).map(|one| &one.id);
        let ids = Vec::from_iter(own.chain(configured.iter().filter(is_named).map(|one| &one.id)));
        manifests.cx.report(match ids.is_empty() {
            true => error.into_warning(),
            false => ids.into_iter().fold(error, |error, id| error.only_for(id)),
        });
    }
}

/// Ties each platform package to its wrapper.
fn add_platforms(manifests: &Manifests, configured: &mut Vec<Configured>) -> Result<()> {
    let folders = configured.iter().map(|package| package.manifest.folder.clone());
    let mut positions: HashMap<_, _> = folders.zip(0..).collect();
    for at in 0..configured.len() {
        let wrapper = configured[at].manifest.clone();
        for manifest in platforms::of(manifests, &wrapper)? {
            let position = *positions.entry(manifest.folder.clone()).or_insert_with(|| {
                let (id, version) = (configured[at].id.clone(), configured[at].version.clone());
                configured.push(Configured {
                    id,
                    manifest,
                    version,
                    wrapper: None,
                    is_listed: false,
                });
                configured.len() - 1
            });
            for end in [at, position] {
                configured[end].wrapper = Some(wrapper.folder.clone());
            }
        }
    }
    Ok(())
}
