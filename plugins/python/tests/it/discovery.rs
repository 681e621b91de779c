use crate::{CLEAN, inspect, problems, project, repository};

fn packages(folders: &[&str]) -> String {
    folders.iter().map(|folder| project(&format!("{folder}/pyproject.toml"), "x", "1")).collect()
}

#[track_caller]
fn check(fixture: &str, want: &[&str]) {
    let members = repository(fixture, CLEAN).discover().unwrap();
    assert_eq!(members.iter().map(|member| &member.path).collect::<Vec<_>>(), want);
}

#[test]
fn a_workspace_has_the_members_that_uv_lists() {
    let root =
        "[tool.uv.workspace]\nmembers = ['./p/*', 'q/*/*', 'é/']\nexclude = ['p/no', 'q/e*']";
    let rest =
        packages(&["p/a", "p/.b", "p/no", "p/a/deep", "q/d/x", "q/e/x", "é", "libs/x", "p/c"])
            + "[tool.uv]\nmanaged = false";
    check(&format!("\n--- pyproject.toml\n{root}{rest}"), &["p/.b", "p/a", "q/d/x", "é"]);
    let root = project("pyproject.toml", "root", "1") + root;
    check(&(root + &rest), &[".", "p/.b", "p/a", "q/d/x", "é"]);
}

#[test]
fn with_no_workspace_the_usual_folders_are_searched() {
    let fixture = packages(&["apps/a", "packages/b", "packages/b/deep", "other/c"])
        + "\n--- setup.cfg\n[flake8]\n--- libs/d/setup.cfg\n[metadata]\nname = d"
        + "\n--- libs/broken/pyproject.toml\n[project"
        + "\n--- tests/w/pyproject.toml\n[tool.uv.workspace]\nmembers = ['../../other/*']";
    check(&fixture, &["apps/a", "libs/d", "packages/b"]);
}

#[test]
fn with_nothing_else_the_outermost_projects_count() {
    let workspace =
        |folder| format!("\n--- {folder}/pyproject.toml\ntool.uv.workspace.members = ['*']");
    let rest = packages(&["py/a", "py/a/deep", "tests/w/b", "bindings/c"]);
    check(&(workspace("py") + &workspace("tests/w") + &rest), &["bindings/c", "py/a"]);
}

#[test]
fn a_broken_workspace_is_an_error() {
    for (root, want) in [
        (
            "[tool.uv.workspace]\nmembers = ['*']\n--- b/pyproject.toml\n= 1",
            "syntax b/pyproject.toml",
        ),
        ("[tool.uv.workspace]\nmembers = ['*'", "syntax pyproject.toml"),
        ("[tool.uv.workspace]\nmembers = ['[']", "invalid-glob pyproject.toml"),
    ] {
        let fixture = project("a/pyproject.toml a", "a", "1") + "\n--- pyproject.toml\n" + root;
        assert!(repository(&fixture, CLEAN).inspect().is_err(), "{root}");
        assert!(problems(&fixture)[0].starts_with(want), "{root}");
    }
}

#[test]
fn members_say_whether_they_have_a_version() {
    for (rest, versioned) in [
        ("version = '1'", true),
        ("[tool.setuptools_scm]", true),
        ("", false),
        ("version = '1.2.3.4'", false),
    ] {
        let fixture = format!("\n--- pyproject.toml\n[project]\nname = 'a'\n{rest}");
        assert_eq!(
            repository(&fixture, CLEAN).discover().unwrap()[0].versioned,
            versioned,
            "{rest}"
        );
    }
}

#[test]
fn each_tools_mark_makes_a_package_private() {
    for (rest, publishable) in [
        ("classifiers = ['Topic :: Private :: Do Not Upload']\n[tool.uv]\npackage = true", true),
        ("classifiers = ['Private :: Do Not Upload']", false),
        ("[tool.uv]\npackage = false", false),
        ("[tool.poetry]\npackage-mode = false", false),
        ("[tool.poetry]\nclassifiers = ['Private :: Do Not Upload']", false),
        ("--- setup.cfg\n[metadata]\nclassifiers =\n  Private :: Do Not Upload", false),
    ] {
        let fixture = project("pyproject.toml a", "a", "1") + rest;
        assert_eq!(inspect(&fixture).packages[0].publishable, publishable, "{rest}");
        assert_eq!(repository(&fixture, CLEAN).discover().unwrap()[0].publishable, publishable);
    }
}
