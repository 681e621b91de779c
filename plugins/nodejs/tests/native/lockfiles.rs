use crate::{check, problems, release};

/// `a` goes to 2.0.0. `b` has the requirements given, and `c` one that its lockfile decides.
fn workspace(b: &str, rest: &str) -> String {
    format!(
        r#"
== package.json
{{"name": "root", "workspaces": ["p/*"]}}
== p/a/package.json
{{"name": "a", "version": "«1.0.0→2.0.0»"}}
== p/b/package.json
{{"name": "b", {b}}}
{rest}"#
    )
}

const MOVES: &str = r#""dependencies": {"a": "^«1.0.0→2.0.0»"}"#;
const STAYS: &str = r#""dependencies": {"a": "^1.0.0"}"#;
const YARN: &str = "== yarn.lock\n__metadata:\n  version: 8\n";

#[test]
fn npm_follows_in_both_layouts_of_version_2() {
    for name in ["package-lock.json", "npm-shrinkwrap.json"] {
        let lock = format!(
            r#"== {name}
{{"lockfileVersion": 2, "packages": {{
  "node_modules/a": {{"resolved": "p/a", "link": true}},
  "node_modules/x": {{"version": "1.0.0", {STAYS}}},
  "node_modules/x/node_modules/a": {{"version": "1.0.0"}},
  "node_modules/copy": {{"version": "«1.0.0→2.0.0»", "resolved": "file:p/a"}},
  "p/a": {{"version": "«1.0.0→2.0.0»"}},
  "p/b": {{{MOVES}}}}},
 "dependencies": {{
  "b": {{"version": "file:p/b", "requires": {{"a": "^«1.0.0→2.0.0»"}}}},
  "x": {{"version": "1.0.0", "requires": {{"a": "^1.0.0"}}}}}}}}"#
        );
        check("p/a=2.0.0", &workspace(MOVES, &lock));
    }
}

#[test]
fn npm_records_a_lone_package_twice() {
    check(
        ".web=1.0.1",
        r#"
== .web/package.json
{"name": "a", "version": "«1.0.0→1.0.1»"}
== .web/package-lock.json
{"version": "«1.0.0→1.0.1»", "lockfileVersion": 3, "packages": {"": {"version": "«1.0.0→1.0.1»"}}}"#,
    );
}

#[test]
fn a_requirement_that_is_locked_to_the_registry_stays() {
    for lock in [
        r#"== package-lock.json
{"lockfileVersion": 3, "packages": {
  "node_modules/a": {"resolved": "p/a", "link": true}, "p/b/node_modules/a": {"version": "1.0.1"}}}"#,
        r#"== bun.lock
{"lockfileVersion": 1, "packages": {"a": ["a@workspace:p/a"], "b/a": ["a@1.0.1", "", {}, ""],}}"#,
        "== pnpm-lock.yaml\nlockfileVersion: '9.0'\nimporters:\n  p/b:\n    dependencies:\n      \
         a: {specifier: ^1.0.0, version: 1.0.0}",
        &format!("{YARN}\"a@npm:^1.0.0\":\n  resolution: \"a@npm:1.0.1\""),
    ] {
        check("p/a=2.0.0", &workspace(STAYS, lock));
    }
}

#[test]
fn the_lockfile_tells_members_of_one_name_apart() {
    let lock = r#"== p/twin/package.json
{"name": "a", "version": "1.5.0"}
== pnpm-lock.yaml
lockfileVersion: '9.0'
importers:
  p/b:
    dependencies:
      a: {specifier: workspace:^1.0.0, version: link:../twin}"#;
    check("p/a=2.0.0", &workspace(r#""dependencies": {"a": "workspace:^1.0.0"}"#, lock));
}

#[test]
fn pnpm_follows_in_its_last_document() {
    check(
        "a=2.0.0-rc.0",
        r#"
== pnpm-workspace.yaml
packages: ['*']
catalogs: {ten: {a: ^«1.0.0→2.0.0-rc.0»}, twelve: {a: ~«1.0.0→2.0.0-rc.0»}}
overrides: {x>a: $a}
== package.json
{"devDependencies": {"a": "workspace:«1.0.0→2.0.0-rc.0»"}}
== a/package.json
{"name": "a", "version": "«1.0.0→2.0.0-rc.0»", "publishConfig": {"directory": "dist"}}
== b/package.json
{"name": "b", "dependencies": {"a": "«1→2.0.0-rc.0»"}, "peerDependencies": {"a": ">=«1→2.0.0-rc.0»"}}
== pnpm-lock.yaml
---
lockfileVersion: '9.0'
importers: {.: {}}
---
lockfileVersion: '9.0'
catalogs:
  ten:
    a: {specifier: ^«1.0.0→2.0.0-rc.0», version: «1.0.0→2.0.0-rc.0»}
  twelve:
    a: {specifier: ~«1.0.0→2.0.0-rc.0», version: ~«1.0.0→2.0.0-rc.0»}
overrides:
  x>a: workspace:«1.0.0→2.0.0-rc.0»
importers:
  b:
    dependencies:
      a:
        specifier: '«1→2.0.0-rc.0»'
        version: link:../a/dist
packages:
  b@file:b:
    resolution: {directory: b, type: directory}
    peerDependencies:
      a: '>=«1→2.0.0-rc.0»'
  x@1.0.0:
    peerDependencies:
      a: workspace:«1.0.0→2.0.0-rc.0»
  y@1.0.0:
    peerDependencies:
      a: '>=1'"#,
    );
}

#[test]
fn pnpm_keeps_the_specifier_of_an_override_that_stays() {
    check(
        "a=1.1.0 b=1.0.1",
        r#"
== pnpm-workspace.yaml
packages: ['*']
overrides: {a: ^1.0.0}
== a/package.json
{"name": "a", "version": "«1.0.0→1.1.0»"}
== b/package.json
{"name": "b", "version": "«1.0.0→1.0.1»", "dependencies": {"a": "^«1.0.0→1.1.0»"}}
== pnpm-lock.yaml
lockfileVersion: '9.0'
importers:
  b:
    dependencies:
      a: {specifier: ^1.0.0, version: link:../a}"#,
    );
}

#[test]
fn pnpm_is_not_given_a_specifier_that_it_would_misread() {
    for (old, new) in [("^0.1 || 1", "2"), ("^0.1 || >=1 <2", ">=2.0.0 <3")] {
        let lock = format!(
            "== pnpm-lock.yaml\nlockfileVersion: '9.0'\nimporters:\n  p/b:\n    dependencies:\n      \
             a:\n        specifier: {old}\n        version: link:../a"
        );
        let fixture = workspace(&format!(r#""dependencies": {{"a": "«{old}→{new}»"}}"#), &lock);
        assert_eq!(release("p/a=2.0.0", &fixture)[0].code, "stale-lockfile");
    }
}

#[test]
fn pnpm_may_keep_a_lockfile_in_each_member() {
    let lock = "== pnpm-workspace.yaml\npackages: [p/*]\n== p/b/pnpm-lock.yaml\nlockfileVersion: '6.0'\n\
                dependencies:\n  a:\n    specifier: ^«1.0.0→2.0.0»\n    version: link:../a";
    check("p/a=2.0.0", &workspace(MOVES, lock));
}

#[test]
fn yarn_splits_a_descriptor_that_only_some_users_leave() {
    check(
        "a=1.1.0 b=1.0.1",
        r#"
== package.json
{"name": "root", "workspaces": ["*"], "dependencies": {"a": "^1.0.0"}}
== a/package.json
{"name": "a", "version": "«1.0.0→1.1.0»"}
== b/package.json
{"name": "b", "version": "«1.0.0→1.0.1»", "dependencies": {"a": "^«1.0.0→1.1.0»"}, "peerDependencies": {"a": "«1.0→1.1»"}}
== yarn.lock
__metadata:
  version: 6

"a@^1.0.0, «→a@^1.1.0, »a@workspace:a":
  resolution: "a@workspace:a"

"b@workspace:b":
  resolution: "b@workspace:b"
  dependencies:
    a: ^«1.0.0→1.1.0»
  peerDependencies:
    a: «1.0→1.1»

"root@workspace:.":
  resolution: "root@workspace:."
  dependencies:
    a: ^1.0.0"#,
    );
}

#[test]
fn yarn_sorts_its_entries_again() {
    let old = "\"a@npm:^1.5.0\":\n  resolution: \"a@npm:1.5.0\"\n\n";
    let lock = format!(
        r#"{YARN}
«→{old}»"a@npm:^«1.0.0→2.0.0», a@workspace:p/a":
  resolution: "a@workspace:p/a"

«{old}→»"b@workspace:p/b":
  resolution: "b@workspace:p/b"
  dependencies:
    a: "npm:^«1.0.0→2.0.0»""#
    );
    check("p/a=2.0.0", &workspace(MOVES, &lock));
}

#[test]
fn yarn_spells_a_long_key_with_a_question_mark() {
    let long = "z".repeat(1024 - "\"a@npm:^1.0.0, a@workspace:p/a, @workspace:p/a\"".len() + 1);
    let lock = format!(
        r#"{YARN}
«→? »"a@npm:^«1→2.0.0», a@workspace:p/a, {long}@workspace:p/a"«→
»:
  resolution: "a@workspace:p/a"

"b@workspace:p/b":
  resolution: "b@workspace:p/b"
  dependencies:
    a: "npm:^«1→2.0.0»""#
    );
    check("p/a=2.0.0", &workspace(r#""dependencies": {"a": "^«1→2.0.0»"}"#, &lock));
}

#[test]
fn a_lockfile_that_will_be_stale_names_the_command_to_refresh_it() {
    let npm = format!(
        r#"== package-lock.json
{{"lockfileVersion": 3, "packages": {{"node_modules/a": {{"resolved": "p/a", "link": true}}, "node_modules/x": {{{STAYS}}}}}}}"#
    );
    let member = format!(
        r#"== p/b/package-lock.json
{{"lockfileVersion": 3, "packages": {{"": {{{MOVES}}}, "node_modules/a": {{"version": "1.0.0"}}}}}}"#
    );
    let bun = format!(
        r#"== bun.lock
{{"lockfileVersion": 1, "packages": {{"a": ["a@workspace:p/a"], "@s/x": ["@s/x@1.0.0", "", {{{STAYS}}}, ""]}}}}"#
    );
    let packed = format!(
        "{YARN}\"a@file:../a\":\n  resolution: \"a@file:../a#../a::hash=1&locator=b%40workspace%3Ap%2Fb\""
    );
    for (lock, command) in [
        (&*npm, "npm install"),
        (&member, "npm install"),
        (&bun, "bun install"),
        (&format!("{YARN}\"b@workspace:p/b\": {{resolution: x}}"), "yarn install --mode"),
        (&packed, "yarn install --mode"),
        ("== package-lock.json\n{\"lockfileVersion\": 1}", "npm install"),
        ("== pnpm-lock.yaml\nlockfileVersion: 5.4", "pnpm install"),
        (
            "== pnpm-lock.yaml\nlockfileVersion: '9.0'\nsnapshots:\n  b@file:p/b:\n    dependencies: {a: 1.0.0}",
            "pnpm install",
        ),
        ("== yarn.lock\n__metadata:\n  version: 99", "yarn install --mode"),
        ("== yarn.lock\nx@^1.0.0:\n  dependencies:\n    a \"^1.0.0\"", "yarn install`"),
        ("== yarn.lock\n\"a@file:p/a\":\n  version \"1.0.0\"", "yarn install`"),
        ("== bun.lockb\n", "bun install"),
    ] {
        let warnings = release("p/a=2.0.0", &workspace(MOVES, lock));
        let [warning] = &warnings[..] else { panic!("{lock} gave {warnings:?}") };
        assert!(warning.help.as_ref().unwrap().contains(command), "{warning:?}");
    }
}

#[test]
fn one_that_holds_nothing_of_the_release_is_passed_over() {
    check("p/a=2.0.0", &workspace(MOVES, "== yarn.lock\na@^0.1.0:\n  version \"0.1.0\""));
    let star = r#""dependencies": {"a": "workspace:*"}"#;
    check("p/a=2.0.0", &workspace(star, "== pnpm-lock.yaml\nlockfileVersion: 5.4"));
}

#[test]
fn a_broken_lockfile_is_an_error() {
    let fixture = workspace(MOVES, "== package-lock.json\n{\n<<<<<<< HEAD");
    assert_eq!(problems("p/a", &fixture), ["package-lock.json syntax"]);
}
