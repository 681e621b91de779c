//! Decides which requirements point at a configured package.

use std::{
    cell::LazyCell,
    collections::{HashMap, HashSet},
    rc::Rc,
};

use wasmfold_sdk::{Kind, Text, path};

use crate::{
    lock::{Lockfiles, Source},
    manifest::Manifest,
    options::{Options, Place, PlainRanges, Rewrite},
    project::{Project, Tool},
    specifier::{self, Specifier},
    workspace::{Configured, Workspace},
};

/// A requirement on a configured package.
pub struct Link<'a> {
    /// The id of the configured package that has it.
    pub dependent: Option<&'a str>,
    pub target: &'a Configured,
    pub kind: Kind,
    pub owner: Owner<'a>,
    pub key: &'a str,
    /// Where it is defined, which for `catalog:` is in the catalog.
    pub spec: &'a Text,
    /// The end of `spec`, if that is a range. A `*` is one only where it admits no prerelease.
    pub range: Option<&'a str>,
    /// The operator that publishing puts before the version, where `spec` has no range.
    pub published: Option<&'a str>,
    pub standing: Standing,
    /// Whether a new version of its target may release the package that has it.
    pub releases: bool,
    /// Whether it moves with the other ranges of its manifest, whatever the host says of matching ones.
    pub always_moves: bool,
    /// Whether the lockfile takes it from the registry, and so cannot follow it.
    pub is_locked_elsewhere: bool,
}

impl Link<'_> {
    /// Whether its range lies below the package's version, and so admits no later one either.
    pub fn is_behind(&self) -> bool {
        let known = self.range.zip(self.target.version.as_ref());
        self.standing == Standing::Loose
            && known.is_some_and(|(range, version)| !specifier::starts_above(range, version))
    }

    /// Its range, in a form that says whether it admits prereleases.
    pub fn requirement(&self) -> Option<&str> {
        self.range.map(|range| if range == "*" { specifier::ANY_STABLE } else { range })
    }

    /// The range that publishing writes, where it has none.
    pub fn published_range(&self) -> Option<String> {
        Some(format!("{}{}", self.published?, self.target.version.as_ref()?))
    }
}

/// How closely a requirement follows the package that it names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    /// It must go on admitting the package.
    Bound,
    /// It does not admit the package's current version. It releases nothing, and moves only with the
    /// other ranges of its manifest.
    Loose,
    /// It never moves.
    Apart,
}

/// What a requirement is part of, as lockfiles group them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Owner<'a> {
    Manifest { folder: &'a str },
    Catalog { root: &'a str, name: &'a str },
    Overrides { root: &'a str },
}

pub fn resolve<'a>(workspace: &'a Workspace, lockfiles: &Lockfiles<'a>) -> Vec<Link<'a>> {
    let all = || workspace.configured.iter();
    let by_folder = all().map(|package| (&*package.manifest.folder, package)).collect();
    let by_name = all().filter_map(|one| Some((one.manifest.name.as_deref()?, one))).collect();
    let mut links = Vec::new();
    for (project, members) in &workspace.projects {
        let mut names = HashMap::new();
        for name in members.iter().filter_map(|member| member.name.as_deref()) {
            *names.entry(name).or_default() += 1;
        }
        let folders = project.folders.iter().map(String::as_str).collect();
        let (options, by_folder, by_name) = (&workspace.options, &by_folder, &by_name);
        Resolver { project, options, lockfiles, by_folder, by_name, folders, names }
            .add_links(members, &mut links);
    }
    links
}

struct Resolver<'a, 'b> {
    project: &'a Project,
    options: &'a Options,
    lockfiles: &'b Lockfiles<'a>,
    by_folder: &'b HashMap<&'a str, &'a Configured>,
    by_name: &'b HashMap<&'a str, &'a Configured>,
    /// Those of the project's members.
    folders: HashSet<&'a str>,
    /// How many of the project's members have each name.
    names: HashMap<&'a str, usize>,
}

impl<'a> Resolver<'a, '_> {
    fn add_links(&self, members: &'a [Rc<Manifest>], links: &mut Vec<Link<'a>>) {
        let (root, shared) = (&*self.project.root, &self.project.shared);
        let mut used = HashSet::new();
        for member in members {
            let dependent = self.by_folder.get(&*member.folder).map(|package| &*package.id);
            for requirement in &member.requirements {
                let key = &*requirement.key;
                let (owner, spec) = match shared.entry(key, &requirement.spec) {
                    Some((name, entry)) => {
                        used.insert((name, key));
                        (Owner::Catalog { root, name }, entry)
                    }
                    None => (Owner::Manifest { folder: &member.folder }, &requirement.spec),
                };
                let link = self.link(Some(member), owner, key, spec);
                links.extend(link.map(|link| Link { dependent, kind: requirement.kind, ..link }));
            }
        }
        for (name, catalog) in &shared.catalogs {
            let unused = catalog.iter().filter(|(key, _)| !used.contains(&(&**name, &***key)));
            let owner = Owner::Catalog { root, name };
            links.extend(unused.filter_map(|(key, spec)| self.link(None, owner, key, spec)));
        }
        for (key, overrides) in &shared.overrides {
            let owner = Owner::Overrides { root };
            links.extend(overrides.iter().filter_map(|one| self.link(None, owner, key, &one.spec)));
        }
    }

    fn link(
        &self,
        user: Option<&Manifest>,
        owner: Owner<'a>,
        key: &'a str,
        spec: &'a Text,
    ) -> Option<Link<'a>> {
        let project = self.project;
        let at = |base: &str, written| self.by_folder.get(&*path::join(base, written)?).copied();
        let base = path::parent(spec.file().path());
        let source = LazyCell::new(|| self.lockfiles.source(project, user, key, spec));
        let (mut standing, mut is_locked_elsewhere) = (Standing::Bound, false);
        let parsed = Specifier::parse(key, spec);
        let is_ignored = self.options.ignore_aliases
            && matches!(owner, Owner::Manifest { .. })
            && match parsed {
                Specifier::Name { .. } => spec.starts_with("npm:"),
                Specifier::Workspace { name, .. } => name != key,
                Specifier::WorkspacePath(written) => at(&project.root, written).is_none(),
                Specifier::Path(_) | Specifier::Foreign => false,
            };
        let (target, range, published) = match parsed {
            // It stays too, since the registry has what it asks for.
            Specifier::Name { .. } if is_ignored => return None,
            Specifier::Foreign => return None,
            Specifier::Path(written) => (at(base, written)?, None, None),
            Specifier::WorkspacePath(written) => {
                let from_root = project.tool == Tool::Yarn || !written.starts_with('.');
                (at(if from_root { &project.root } else { base }, written)?, None, Some(""))
            }
            Specifier::Workspace { name, range } => {
                let target = self.named(name)?;
                let has_twin = self.names.get(name).is_some_and(|&count| count > 1);
                if has_twin && source.is_some_and(|source| !source.is(&target.manifest)) {
                    return None;
                }
                match range {
                    "^" | "~" if self.options.exact_shorthands => (target, None, Some("")),
                    "^" | "~" => (target, None, Some(range)),
                    _ if specifier::is_any(range) => (target, None, Some("")),
                    _ => (target, Some(range), None),
                }
            }
            Specifier::Name { name, range } => {
                let target = self.named(name)?;
                let admitted = match &target.version {
                    Some(version) => specifier::admits(range, version)?,
                    None => specifier::is_any(range),
                };
                let is_platform_pin = user.is_some_and(|user| target.is_platform_of(user));
                standing = match self.plain_ranges(target, user, owner, name == key) {
                    _ if admitted && is_platform_pin => Standing::Bound,
                    PlainRanges::Installed => {
                        let is_meant = admitted && self.leads_to(target, user, key, *source);
                        is_meant.then_some(Standing::Bound)?
                    }
                    PlainRanges::Members if admitted => Standing::Bound,
                    PlainRanges::Members => Standing::Loose,
                    PlainRanges::Registry => Standing::Apart,
                };
                is_locked_elsewhere = source.is_some_and(|source| !source.is(&target.manifest));
                // Yarn looks in the registry for `*` once the member is a prerelease. It installs no peer.
                let is_stable = target.version.as_ref().is_some_and(|it| it.pre.is_empty());
                let is_installed = |user: &Manifest| {
                    user.requirements.iter().any(|it| it.key == *key && it.kind != Kind::Peer)
                };
                let is_stable_only = self.options.rewrite != Rewrite::InPlace
                    || (project.tool == Tool::Yarn && user.is_none_or(is_installed));
                let is_bounded =
                    !specifier::is_any(range) || (range == "*" && is_stable && is_stable_only);
                (target, is_bounded.then_some(range), None)
            }
        };
        Some(Link {
            dependent: None,
            target,
            kind: Kind::Runtime,
            owner,
            key,
            spec,
            range,
            published,
            standing,
            releases: !is_ignored,
            always_moves: self.options.move_workspace_ranges && spec.starts_with("workspace:"),
            is_locked_elsewhere,
        })
    }

    /// The rule for one plain range. The option is about what a member writes in its own manifest,
    /// under the name of another member.
    fn plain_ranges(
        &self,
        target: &Configured,
        user: Option<&Manifest>,
        owner: Owner,
        has_own_name: bool,
    ) -> PlainRanges {
        if self.options.plain_ranges == PlainRanges::Installed {
            return PlainRanges::Installed;
        }
        let is_member = |manifest: &Manifest| {
            let folder = &manifest.folder;
            self.options.is_member(folder)
                && (self.options.members.is_some() || self.folders.contains(&**folder))
        };
        let is_between_members = user.is_some_and(|user| {
            let is_root =
                user.folder == self.project.root && self.options.move_in.contains(&Place::Root);
            (is_root || is_member(user))
                && is_member(&target.manifest)
                && user.folder != target.manifest.folder
        });
        match is_between_members && has_own_name && matches!(owner, Owner::Manifest { .. }) {
            true => self.options.plain_ranges,
            false => PlainRanges::Installed,
        }
    }

    /// The configured package of that name, unless the project has another of its own.
    fn named(&self, name: &str) -> Option<&'a Configured> {
        self.by_name.get(name).copied().filter(|package| {
            self.folders.contains(&*package.manifest.folder) || !self.names.contains_key(name)
        })
    }

    /// Whether a plain range that admits `target` means it, and not a copy in the registry.
    fn leads_to(
        &self,
        target: &Configured,
        user: Option<&Manifest>,
        key: &'a str,
        locked: Option<&Source>,
    ) -> bool {
        if let Some(source) = locked {
            return source.is(&target.manifest);
        }
        let Some(user) = user else { return self.project.links_by_name };
        let mut overrides = self.project.shared.overriding(user.name.as_deref(), key);
        match overrides.find(|one| one.range.is_none()) {
            Some(one) => self
                .link(None, Owner::Overrides { root: &self.project.root }, key, &one.spec)
                .is_some_and(|link| link.target.id == target.id),
            // A package that names itself wants an earlier release.
            None => self.project.links_by_name && user.folder != target.manifest.folder,
        }
    }
}
