//! Add-ons, each with an `addon.json`. A registry never takes one version twice, so before a release
//! is written the plugin asks it whether the new version is still free.

use wasmfold_sdk::*;

const MANIFESTS: &str = "**/addon.json";

pub struct Addons;

/// The name and the version.
fn read(cx: &Context, folder: &str) -> Result<(Text, Text)> {
    let file = cx.read(&path::child(folder, "addon.json"))?;
    let root = tree::json(&file)?;
    Ok((root.require("name")?.text()?, root.require("version")?.text()?))
}

fn refuse_taken(cx: &Context, package: &Planned, release: &Release, at: &Text) -> Result<()> {
    let Some(registry) = cx.package_option::<String>(package, "registry")? else { return Ok(()) };
    let (name, version) = (&package.name, &release.spelling);
    let url = format!("{}/addons/{name}/{version}", registry.trim_end_matches('/'));
    debug!("asking {url}");
    match cx.fetch(Request::get(&url))?.status {
        404 => Ok(()),
        200 => Err(at
            .error("taken", format!("{name} {version} is in the registry already"))
            .help("Set this to the newest published version, then release again.")),
        status => Err(Diagnostic::error("registry", format!("{url} answers {status}"))
            .help("Check the `registry` option, or try again later.")),
    }
}

impl Plugin for Addons {
    const ID: &str = "example.addons";
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    const READ_PATTERNS: &[&str] = &[MANIFESTS];

    fn discover(cx: &Context) -> Result<Vec<Member>> {
        let files = cx.list_files(MANIFESTS)?;
        let folders = files.iter().map(|file| path::parent(file));
        folders.map(|folder| Ok(Member::new(folder, Some(&read(cx, folder)?.0)))).collect()
    }

    fn inspect(cx: &Context, packages: &[PackageRef]) -> Result<Inspection> {
        let mut found = Inspection::default();
        for reference in packages {
            let Some((name, version)) = cx.check(read(cx, &reference.path)) else { continue };
            let mut package = Package::new(&reference.id, &name, version.location());
            package.version = cx.check(version.version());
            found.packages.push(package);
        }
        Ok(found)
    }

    fn plan_edits(cx: &Context, plan: &Plan, edits: &mut Edits) -> Result<()> {
        for (package, release) in plan.released() {
            let (_, version) = read(cx, &package.path)?;
            cx.check(refuse_taken(cx, package, release, &version));
            edits.replace(&version, &release.spelling, &package.id)?;
        }
        Ok(())
    }
}

export!(Addons);
