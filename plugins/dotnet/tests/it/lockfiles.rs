use crate::check;

/// A lockfile in which the project `Mid` has `range` on `Core`, an entry of the type `core`.
fn lockfile(path: &str, range: &str, core: &str) -> String {
    format!(
        r#"--- {path}
        {{"version": 2, "dependencies": {{"net10.0": {{
            "Feed": {{"type": "Direct", "dependencies": {{"Core": "[1.2.0, )"}}}},
            "mid": {{"type": "Project", "dependencies": {{"Core": "[{range}, )", "Feed": "[1.2.0, )"}}}},
            "core": {{"type": "{core}"}}
        }}}}}}
        "#
    )
}

const CORE: &str = "--- core/Core.csproj\n{<Version>«1.2→1.3.0-rc.0»</Version>}\n";
const MOVES: &str = "«1.2.0→1.3.0-rc.0»";

#[test]
fn project_entries_follow_wherever_the_lockfile_lies() {
    let fixture = [
        CORE,
        &lockfile("tests/packages.lock.json", MOVES, "Project"),
        &lockfile(".build/packages.Build.lock.json", MOVES, "Project"),
        &lockfile("sample/packages.lock.json", "1.2.0", "Transitive"),
    ];
    assert_eq!(check(&["core 1.3.0-rc.0"], &fixture.concat()), [""; 0]);
}

#[test]
fn an_unlisted_project_that_shares_the_version_follows() {
    let projects = "--- Directory.Build.props\n{<VersionPrefix>«1.2.0→1.3.0»</VersionPrefix>}
        --- a/A.csproj\n--- core/Core.csproj\n--- broken/B.csproj\n{\n";
    let lockfile = lockfile("a/packages.lock.json", "«1.2.0→1.3.0»", "Project");
    check(&["a 1.3.0"], &[projects, &lockfile].concat());
}

#[test]
fn the_range_of_a_package_reference_stays_when_a_project_stands_in() {
    let mid = "--- mid/Mid.csproj\n<ItemGroup><PackageReference Include='core' /></ItemGroup>\n";
    let lockfile = lockfile("app/packages.lock.json", "1.2.0", "Project");
    check(&["core 1.3.0-rc.0"], &[CORE, mid, &lockfile].concat());
}

#[test]
fn references_tell_apart_projects_with_one_name() {
    let fixture = [
        CORE,
        "--- old/Core.csproj\n{<Version>1.2.0</Version>}
        --- mid/Mid.csproj\n<ItemGroup><ProjectReference Include='../core/Core.csproj' /></ItemGroup>
        --- a/A.csproj\n<ItemGroup><ProjectReference Include='../mid/Mid.csproj' /></ItemGroup>
        --- b/B.csproj\n<ItemGroup><ProjectReference Include='../old/Core.csproj' /></ItemGroup>\n",
        &lockfile("a/packages.lock.json", MOVES, "Project"),
        &lockfile("b/packages.lock.json", "1.2.0", "Project"),
    ];
    check(&["core 1.3.0-rc.0"], &fixture.concat());
}

#[test]
fn a_lockfile_that_cannot_be_read_stays_with_a_warning() {
    let newer = lockfile("a/packages.lock.json", "1.2.0", "Project").replace(": 2,", ": 9,");
    let broken = "--- b/packages.lock.json\n{\"type\": \"Project\"";
    let warnings = check(&["core 1.3.0-rc.0"], &[CORE, &newer, broken].concat());
    assert_eq!(warnings[0], "a/packages.lock.json: this format of lockfile is not known");
    assert!(warnings[1].starts_with("b/packages.lock.json: this is not valid JSON"));
}

#[test]
fn format_3_has_its_frameworks_at_the_top() {
    let lockfile = lockfile("a/packages.lock.json", MOVES, "Project").replace(
        r#"2, "dependencies": {"net10.0""#,
        r#"3, "alias": {"framework": "net10.0", "dependencies""#,
    );
    assert_eq!(check(&["core 1.3.0-rc.0"], &[CORE, &lockfile].concat()), [""; 0]);
}
