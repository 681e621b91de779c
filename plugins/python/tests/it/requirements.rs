use wasmfold_sdk::{Kind, Order};

use crate::{CLEAN, check, inspect, problems, project, repository};

/// `Sea_Lib` on its way to `next`, and the start of a manifest that may require it.
fn pair(next: &str, user: &str) -> String {
    project("lib/pyproject.toml lib", "Sea_Lib", &format!("«1.2.0|{next}»"))
        + &project("app/pyproject.toml app", "app", user)
}

#[test]
fn a_released_user_moves_its_range_and_keeps_its_form() {
    for requirement in [
        "sea-lib>=«1.0|1.3.0»,<2",
        "SEA.LIB [x, y] ( == «1.2.0|1.3.0» ) ; python_version == \\\"1.2.0\\\"",
        "sea_lib~=«1.2|1.3»",
        "sea-lib~=«1.2.0|1.3.0»",
        "sea-lib==«1.2|1.3».*",
        "sea-lib==1.*",
        "sea-lib«>1|>=1.3.0»,!=1.5",
        "sea-lib«!=1.3|>=1.3.0»",
        "sea-lib«<2,!=1.3|>=1.3.0,<2»",
        "sea-lib",
        "sea-lib<1",
        "sea-lib-extra==1.2.0",
        "sea-lib @ https://example.com/sea-lib-1.2.0.whl",
    ] {
        let fixture = pair("1.3.0", "«1|1.0.1»") + &format!("dependencies = [\"{requirement}\"]");
        check(&fixture, &[("lib", "1.3.0"), ("app", "1.0.1")]);
    }
}

#[test]
fn another_user_moves_only_what_no_longer_matches() {
    let fixture =
        pair("2.0.0rc0", "1") + "dependencies = ['sea-lib>=1', 'sea-lib>=«1,<2|2.0.0rc0,<3»']";
    check(&fixture, &[("lib", "2.0.0-rc.0")]);
}

#[test]
fn every_table_is_followed_with_its_kind() {
    use Kind::{Build, Development, Optional, Runtime};
    for (table, kind) in [
        ("optional-dependencies.x = ['@']", Optional),
        ("[dependency-groups]\nx = [{ include-group = 'y' }, '@']", Development),
        ("[build-system]\nrequires = ['@']", Build),
        ("[tool.uv]\ndev-dependencies = ['@']", Development),
        ("[tool.uv]\nconstraint-dependencies = ['@']", Development),
        ("[tool.pdm.dev-dependencies]\nx = ['@']", Development),
        ("[tool.hatch.envs.x]\ndependencies = ['@']", Development),
        ("[tool.poetry.dependencies]\nSea_Lib = '^«1.1|2.0.0»'", Runtime),
        (
            "[tool.poetry.dependencies]\nsea-lib = { version = '~«1.2|2.0.0»', optional = true }",
            Optional,
        ),
        (
            "[tool.poetry.group.x.dependencies]\nsea-lib = [{ version = '«1.2.0|2.0.0»' }]",
            Development,
        ),
        ("[tool.poetry.dev-dependencies]\nsea-lib = '«^0.9 || ^1|^2.0.0»'", Development),
        (
            "--- app/setup.cfg\n[options]\ninstall_requires =\n  six\n  # x\n  @ ; os_name=='nt'",
            Runtime,
        ),
        ("--- app/setup.cfg\n[options.extras_require]\nx = six; @", Optional),
        (
            "[tool.setuptools.dynamic]\ndependencies.file = 'requirements.txt'\n\
             --- app/requirements.txt\n# sea-lib==1.2.0\n@  # pinned",
            Runtime,
        ),
    ] {
        let fixture = pair("2.0.0", "1") + &table.replace('@', "sea-lib==«1.2.0|2.0.0»");
        let edges = inspect(&fixture).edges;
        assert_eq!(edges.iter().map(|edge| edge.kind).collect::<Vec<_>>(), [kind], "{table}");
        assert_ne!(edges[0].order, Order::Strict);
        check(&fixture, &[("lib", "2.0.0")]);
    }
}

#[test]
fn a_source_or_a_lockfile_decides_what_a_name_means() {
    const UV_LOCK: &str = "--- app/uv.lock\nversion = 1\n[[package]]\nname = 'sea-lib'\n";
    const POETRY_LOCK: &str = "--- app/poetry.lock\n[[package]]\nname = 'sea-lib'\n";
    const METADATA: &str = "[metadata]\nlock-version = '2.1'";
    for (range, rest, edges) in [
        ("<1", "[tool.uv.sources]\nsea_lib = { path = '../lib/' }".into(), 1),
        (">1", "[tool.uv.sources]\nsea-lib = { path = '../other' }".into(), 0),
        (">1", "[tool.uv.sources]\nsea-lib = { index = 'x' }".into(), 0),
        (">1", "[tool.uv.sources]\nsea-lib = [{ git = 'x' }, { path = '../lib' }]".into(), 1),
        (">1", "[tool.poetry.dependencies]\nsea-lib = { source = 'x' }".into(), 0),
        ("<1", "[tool.poetry.dependencies]\nsea-lib = { path = '../lib' }".into(), 2),
        (" @ {root:uri}/../lib", String::new(), 1),
        ("=={{ version }}", String::new(), 1),
        (">1", format!("{UV_LOCK}source = {{ registry = 'x' }}"), 0),
        (">1", format!("{UV_LOCK}source = {{ directory = '../lib' }}"), 1),
        (">1", format!("{POETRY_LOCK}{METADATA}"), 0),
        (
            ">1",
            format!(
                "{POETRY_LOCK}[package.source]\ntype = 'directory'\nurl = '../lib'\n{METADATA}"
            ),
            1,
        ),
    ] {
        let fixture = pair("", "1") + &format!("dependencies = ['sea-lib{range}']\n{rest}");
        assert_eq!(inspect(&fixture).edges.len(), edges, "{range} {rest}");
    }
}

#[test]
fn the_root_and_unlisted_members_move_with_no_owner() {
    let fixture = "
--- py/pyproject.toml
[tool.uv]
workspace.members = ['*']
constraint-dependencies = ['lib<«2|3»']
sources = { lib = { workspace = true }, far = { path = '../far' } }
--- py/lib/pyproject.toml lib
[project]
name = 'lib'
dynamic = ['version']
optional-dependencies.all = ['lib[x]>=«1|2.0.0»']
[tool.setuptools_scm]
--- py/app/pyproject.toml
project = { name = 'app', dependencies = ['lib==«1.2.0|2.0.0»'] }
--- far/pyproject.toml
project = { name = 'far', dependencies = ['lib<«2|3»'] }
--- fixture/pyproject.toml
project = { name = 'fixture', dependencies = ['lib<2'] }
--- broken/pyproject.toml
[project";
    let owners: Vec<_> = inspect(fixture).edges.into_iter().map(|edge| edge.dependent).collect();
    assert_eq!(owners, [None, None, None]);
    check(fixture, &[("lib", "2.0.0")]);
}

#[test]
fn a_workspace_source_leads_only_into_that_workspace() {
    let fixture = pair("", "1")
        + "dependencies = ['sea-lib']\n[tool.uv]\nworkspace = {}\nsources.sea-lib.workspace = true";
    assert_eq!(inspect(&fixture).edges, []);
}

#[test]
fn a_name_alone_must_admit_the_version_in_tags() {
    let fixture = project("app/pyproject.toml app", "app", "1")
        + "dependencies = ['lib>=5', 'lib<1']
--- lib/pyproject.toml lib
project.name = 'lib'
tool.setuptools_scm = {}";
    let after = repository(&fixture, CLEAN).release([("lib", "2.0.0")]).unwrap();
    assert!(after.text("app/pyproject.toml").contains("['lib>=5', 'lib<3']"));
}

#[test]
fn a_pin_admits_the_new_version_alone() {
    let repository = repository(&(pair("", "1") + "dependencies = ['sea-lib>=1,<2']"), CLEAN);
    let after = repository.pinned().release([("lib", "1.3.0-dev.7")]).unwrap();
    assert!(after.text("app/pyproject.toml").contains("['sea-lib==1.3.0.dev7']"));
}

#[test]
fn bad_ranges_and_names_are_reported() {
    let fixture = pair("", "1")
        + "dependencies = ['sea-lib>=one', 'other>=two']"
        + &project("twin/pyproject.toml twin", "APP", "3")
        + "\n--- unnamed/pyproject.toml unnamed\n[tool.x]\n--- void/x void\n";
    let want = [
        "missing-name unnamed/pyproject.toml: ",
        "missing-manifest void/pyproject.toml: ",
        "duplicate-name twin/pyproject.toml: 3",
        "invalid-requirement app/pyproject.toml: sea-lib>=one",
    ];
    assert_eq!(problems(&fixture), want);
}
