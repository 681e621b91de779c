//! `discover` and `inspect`.

use std::collections::HashMap;

use serde_json::json;

use crate::{
    plugin::{Failure, Plugin, expect, location, with_options},
    protocol::{
        Dependency, DependencySource, Discovered, Inspected, Kind, Operation, Package,
        VersionSource,
    },
    wit,
};

pub fn discover(plugin: &mut Plugin) -> Option<Vec<wit::Member>> {
    plugin.attempt("`discover`", |plugin| {
        let Discovered { packages } = plugin.call(Operation::Discover, json!({}))?;
        for package in &packages {
            check(plugin, package)?;
        }
        let members = packages.into_iter().map(|package| wit::Member {
            path: package.path,
            name: Some(package.manifest_name.0),
            id: Some(package.id.0),
            versioned: true,
            publishable: package.publishable,
            extra: Vec::new(),
        });
        Ok(members.collect())
    })
}

/// Calls the script once for each package, and goes on after a failure so that all are reported.
pub fn inspect(
    plugin: &mut Plugin,
    references: &[wit::PackageRef],
) -> Option<(Vec<wit::PackageInfo>, Vec<wit::Edge>)> {
    let results: Vec<_> = references.iter().map(|package| inspect_one(plugin, package)).collect();
    let packages: Vec<Package> = results.into_iter().collect::<Option<_>>()?;
    let ids_by_name: HashMap<_, _> = packages
        .iter()
        .map(|package| (package.manifest_name.0.as_str(), package.id.0.as_str()))
        .collect();

    let mut infos = Vec::new();
    let mut edges = Vec::new();
    for package in &packages {
        let dependencies = resolve(package, &ids_by_name);
        infos.push(info(package, &dependencies));
        edges.extend(dependencies.into_iter().map(|dependency| edge(package, dependency)));
    }
    Some((infos, edges))
}

fn inspect_one(plugin: &mut Plugin, reference: &wit::PackageRef) -> Option<Package> {
    let wit::PackageRef { id, path, options, .. } = reference;
    plugin.attempt(&format!("`inspect` of package `{id}`"), |plugin| {
        let input = json!({ "package": with_options(json!({ "id": id, "path": path }), options) });
        let Inspected { package } = plugin.call(Operation::Inspect, input)?;
        expect("the package's `id`", &package.id.0, id)?;
        expect("the package's `path`", &package.path, path)?;
        check(plugin, &package)?;
        Ok(package)
    })
}

fn check(plugin: &mut Plugin, package: &Package) -> Result<(), Failure> {
    expect(&format!("the `ecosystem` of `{}`", package.id.0), &package.ecosystem, &plugin.id)?;
    match &package.version_source {
        VersionSource::PackageManifest => Ok(()),
        VersionSource::Shared { manifest, .. } => plugin.check_shared_manifest(manifest),
    }
}

/// The dependencies of `package` on configured packages. Any other name means a registry.
fn resolve(package: &Package, ids_by_name: &HashMap<&str, &str>) -> Vec<Dependency> {
    let resolved = package.dependencies.iter().filter_map(|dependency| {
        Some(Dependency {
            package: ids_by_name.get(dependency.manifest_name.0.as_str())?.to_string(),
            kind: dependency.kind,
            source: DependencySource::Manifest,
            requirement: dependency.requirement.clone(),
        })
    });
    resolved.collect()
}

fn info(package: &Package, dependencies: &[Dependency]) -> wit::PackageInfo {
    let version_source = match &package.version_source {
        VersionSource::PackageManifest => None,
        VersionSource::Shared { manifest, field } => Some(wit::VersionSource {
            manifest: manifest.0.clone(),
            field: field.0.clone(),
            extra: Vec::new(),
        }),
    };
    let place = version_source.as_ref().map_or(&package.path, |source| &source.manifest);
    wit::PackageInfo {
        id: package.id.0.clone(),
        name: package.manifest_name.0.clone(),
        location: location(place.clone()),
        version: Some(package.version.to_string()),
        tagged: None,
        version_source,
        publishable: package.publishable,
        tag_prefix: None,
        memo: json!(dependencies).to_string(),
        extra: Vec::new(),
    }
}

/// In the protocol a manifest's dependency never releases its dependent. Only `depends-on` does.
fn edge(dependent: &Package, dependency: Dependency) -> wit::Edge {
    let (kind, order) = match dependency.kind {
        Kind::Unspecified | Kind::Runtime => ("runtime", "loose"),
        Kind::Development => ("development", "none"),
        Kind::Build => ("build", "loose"),
        Kind::Optional => ("optional", "loose"),
        Kind::Peer => ("peer", "loose"),
    };
    wit::Edge {
        dependent: Some(dependent.id.0.clone()),
        dependency: dependency.package,
        kind: kind.into(),
        order: order.into(),
        release: "never".into(),
        requirement: dependency.requirement,
        published: None,
        location: None,
        extra: Vec::new(),
    }
}
