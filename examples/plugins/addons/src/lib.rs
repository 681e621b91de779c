//! Add-ons, each with an `addon.json`. A registry never takes one version twice, so before a release
//! is written the plugin asks it whether the new version is still free.

#![forbid(unsafe_code)]

use wasmfold_sdk::*;

/// The second stands for each value that the config gives the option `manifest`.
const MANIFESTS: &[&str] = &["**/addon.json", "**/{manifest}"];

const RECIPE: &str = r#"
pre-check = { type = "http", url = "https://registry.example/addons/{{ package.name }}/{{ package.spelling }}" }
publish = [{ command = "addon", args = ["upload", "--version={{ package.spelling }}"] }]
"#;

pub struct Addons;

/// The name and the version.
fn read(cx: &Context, manifest: &str) -> Result<(Text, Text)> {
    let file = cx.read(manifest)?;
    let root = tree::json(&file)?;
    Ok((root.require("name")?.text()?, root.require("version")?.text()?))
}

fn manifest(cx: &Context, package: &PackageRef) -> Result<String> {
    let name: Option<String> = cx.package_option(package, "manifest")?;
    Ok(path::child(&package.path, name.as_deref().unwrap_or("addon.json")))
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
    const READ_PATTERNS: &[&str] = MANIFESTS;

    fn declare() -> Declarations {
        Declarations::new()
            .option(OptionSpec::string("manifest", "The manifest's name.").per_package())
            .option(OptionSpec::string("registry", "The address to ask.").per_package())
            .origin("https://registry.example", "To ask whether a version is taken.")
            .recipe(RECIPE)
    }

    fn discover(cx: &Context) -> Result<Vec<Member>> {
        let files = cx.list_all(MANIFESTS)?;
        let member = |file: &String| Ok(Member::new(path::parent(file), Some(&read(cx, file)?.0)));
        files.iter().map(member).collect()
    }

    fn inspect(cx: &Context, packages: &[PackageRef]) -> Result<Inspection> {
        let mut found = Inspection::default();
        for reference in packages {
            let Some((name, version)) = cx.check(read(cx, &manifest(cx, reference)?)) else {
                continue;
            };
            let mut package = Package::new(&reference.id, &name, version.location());
            package.version = cx.check(version.version());
            found.packages.push(package);
        }
        Ok(found)
    }

    fn plan_edits(cx: &Context, plan: &Plan, edits: &mut Edits) -> Result<()> {
        for (package, release) in plan.released() {
            let (_, version) = read(cx, &manifest(cx, package)?)?;
            cx.check(refuse_taken(cx, package, release, &version));
            edits.replace(&version, &release.spelling, &package.id)?;
        }
        Ok(())
    }
}

export!(Addons);
