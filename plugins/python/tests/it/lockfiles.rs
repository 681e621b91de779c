use crate::{check, project, release};

const MAJOR: &[(&str, &str)] = &[("lib", "2.0.0")];

fn lib() -> String {
    project("lib/pyproject.toml lib", "Lib", "«1.2.0|2.0.0»")
}

#[test]
fn uv_lock_follows_versions_and_recorded_ranges() {
    let fixture = lib()
        + r#"
--- pyproject.toml
[tool.uv]
workspace.members = ["lib"]
constraint-dependencies = ["lib < «2|3»"]
sources.far = { path = "far" }
--- far/pyproject.toml
project = { name = "far", version = "1.2.0", dependencies = ["lib <«2, >= 1.0.0-alpha.1|3, >= 2.0.0»"] }
--- uv.lock
version = 1

[manifest]
constraints = [{ name = "lib", specifier = "<«2|3»" }]

[[package]]
name = "far"
version = "1.2.0"
source = { directory = "far" }

[package.metadata]
requires-dist = [
    { name = "lib", specifier = "«>=1.0.0a1,<2|>=2.0.0,<3»" },
    { name = "six", specifier = ">=1.0.0a1,<2" },
]

[[package]]
name = "lib"
version = "«1.2.0|2.0.0»"
source = { editable = "lib" }"#;
    check(&fixture, MAJOR);
}

#[test]
fn a_registry_twin_stays_and_references_follow() {
    let fixture = |twin: &str| {
        lib()
            + &r#"
--- lib/uv.lock
version = 1
[[package]]
name = "lib"
version = "«1.2.0|2.0.0»"
source = { editable = "." }
[[package]]
name = "lib"
version = "TWIN"
source = { registry = "https://example.com" }
[[package]]
name = "plugin"
source = { registry = "https://example.com" }
dependencies = [
    { name = "lib", version = "«1.2.0|2.0.0»", source = { editable = "." } },
    { name = "lib", version = "TWIN", source = { registry = "https://example.com" } },
]"#
            .replace("TWIN", twin)
    };
    check(&fixture("3.0"), MAJOR);
    assert!(release(&fixture("1.2.0"), MAJOR)[0].message.contains("another order"));
}

#[test]
fn poetry_lock_prints_each_range_as_poetry_does() {
    let fixture = lib()
        + r#"
--- pyproject.toml
[tool.poetry.dependencies]
new = { path = "new" }
old = { path = "old" }
--- new/pyproject.toml
[project]
dependencies = ["lib ~= «1.2|2.0»"]
optional-dependencies.x = ["lib[y]==«1.2.0|2.0.0»"]
--- old/pyproject.toml
[tool.poetry.dependencies]
Lib = ">= «1.0, <2|2.0.0, <3»"
[tool.poetry.group.x.dependencies]
Lib = { version = "^«1.2|2.0.0»", optional = true }
--- poetry.lock
[[package]]
name = "lib"
version = "«1.2.0|2.0.0»"
[package.source]
type = "directory"
url = "lib"

[[package]]
name = "new"
[package.dependencies]
lib = [
    {version = "«>=1.2,<2.0|>=2.0,<3.0»"},
    {version = "«1.2.0|2.0.0»", extras = ["y"], optional = true, markers = "extra == \"x\""},
]
[package.extras]
x = ["lib[y] (==«1.2.0|2.0.0») ; python_version > \"3\""]
[package.source]
type = "directory"
url = "new"

[[package]]
name = "old"
[package.dependencies]
Lib = ">= «1.0, <2|2.0.0, <3»"
[package.extras]
x = ["Lib («>=1.2,<2.0|>=2.0.0,<3.0.0»)"]
[package.source]
type = "directory"
url = "old"

[metadata]
lock-version = "2.1"
content-hash = "unchanged""#;
    check(&fixture, MAJOR);
}

#[test]
fn a_range_that_poetry_prints_as_a_union_is_left_to_poetry() {
    let fixture = lib()
        + "
--- pyproject.toml
tool.poetry.dependencies.app.path = 'app'
--- app/pyproject.toml
project.dependencies = ['lib!=1.1.*,<«2|3»']
--- poetry.lock
[[package]]
name = 'app'
dependencies.lib = '<1.1 || >=1.2.dev0,<2'
[package.source]
type = 'directory'
url = 'app'
[metadata]
lock-version = '2.1'";
    assert!(release(&fixture, MAJOR)[0].message.contains("`!=` and `*`"));
}

#[test]
fn the_content_hash_stays_as_fresh_as_it_was() {
    let fixture = |hash: &str| {
        lib()
            + r#"
--- pyproject.toml
[project]
requires-python = '>=3.9'
[dependency-groups]
x = ['six']
[tool.poetry.dependencies]
lib = { version = '^«1.2|2.0.0»', optional = false, markers = 'a == "é"' }
--- poetry.lock
# Generated.
[metadata]
lock-version = '2.0'
"# + &format!("content-hash = '{hash}'")
    };
    // From Poetry's own code: over its own table, with `[project]`, and with the groups too.
    for hash in [
        "«26554c0db506912d63cb7e2efeca0de5c962f2eadcbe14ebf5584b6c9b0bab02|2f80ab0d5e4e8e50dd841863a95b2f37a0b181db9366894be5d5f418f61f9fda»",
        "«0479f9e93a69401eebf37fc8deac3f7962a03570d6f5940274e6cb823ee818fb|ec68d5c7cd9cb765aabd3ef29226024171b83d9eb529073f89416407cfef2308»",
        "«ecc7ebfb5894c0105730f2760ccaa77f96ae3a1c062abcce157df2394e225369|7c80cad35f89d19772588eb0d60d3ab7001aa735c5bfa1ec05e61974ae470d45»",
    ] {
        check(&fixture(hash), MAJOR);
    }
    assert!(release(&fixture("stale"), MAJOR)[0].message.contains("content-hash"));
}

#[test]
fn another_lockfile_is_left_alone_with_the_command_to_refresh_it() {
    const ENTRY: &str = "[[package]]\nname = 'lib'\nversion = '1.2.0'\nsource = { editable = '.' }";
    for (name, text, command) in [
        ("uv.lock", format!("version = 2\n{ENTRY}"), "`uv lock`"),
        ("poetry.lock", format!("{ENTRY}\n[metadata]\nlock-version = '1.1'"), "`poetry lock`"),
        ("pdm.lock", ENTRY.into(), "`pdm lock"),
    ] {
        let warnings = release(&format!("{}\n--- lib/{name}\n{text}", lib()), MAJOR);
        assert!(warnings[0].help.as_ref().unwrap().contains(command), "{name}");
    }
    check(&(lib() + "\n--- lib/pdm.lock\n[[package]]\nname = 'lib-other'"), MAJOR);
}
