use wasmfold_plugin_go::Go;
use wasmfold_sdk::{Order, Plugin, Trigger};

use crate::{check, files, repository};

#[test]
fn a_replaced_requirement_moves_in_every_module() {
    let warnings = check(
        &["é 1.3.0-beta.0"],
        r#"--- é/go.mod
        module x.org/a
        retract [v1.0.0, v1.1.0]
        --- go.mod
        module x.org/m
        require ()
        require(
            "x.org/a" "«v1.2.0→v1.3.0-beta.0»" // indirect; was v1.2.0
            x.org/a/other v1.2.0
        )
        exclude x.org/a v1.1.0
        replace x.org/a «v1.2.0→v1.3.0-beta.0» => "./é"
        --- .tools/go.mod
        module tools
        replace x.org/a => ..\é
        require x.org/a «v0.0.0-00010101000000-000000000000→v1.3.0-beta.0»
        --- é/testdata/go.mod
        module sample
        require x.org/a «v1.9.0→v1.3.0-beta.0»
        replace x.org/a => .."#,
    );
    assert_eq!(warnings, [""; 0]);
}

#[test]
fn one_that_go_takes_from_elsewhere_stays() {
    let warnings = check(
        &["a/v2 2.1.0"],
        "--- go.work
        use ./a/v2
        use ./plain
        --- a/v2/go.mod
        module x.org/a/v2
        --- plain/go.mod
        require x.org/a/v2 v2.0.0
        --- other-version/go.mod
        require x.org/a/v2 v2.0.1
        replace x.org/a/v2 v2.0.0 => ../a/v2
        --- fork/go.mod
        require x.org/a/v2 v2.0.0
        replace x.org/a/v2 v2.0.0 => y.org/fork/v2 v2.0.0
        replace x.org/a/v2 => ../a/v2
        --- old-path/go.mod
        require x.org/a v1.0.0
        replace x.org/a => ../a/v2
        --- testdata/go.mod
        require x.org/a/v2 v2.0.0
        --- testdata/broken/go.mod
        require (
        --- broken/go.mod
        require x.org/a/v2",
    );
    let unreplaced = "no `replace` in this file leads to its folder";
    assert_eq!(
        warnings,
        [
            "broken/go.mod: this `require` has the wrong arguments",
            "old-path/go.mod: `x.org/a` stays at v1.0.0: the module that replaces it is `x.org/a/v2`",
            &format!("other-version/go.mod: `x.org/a/v2` stays at v2.0.1: {unreplaced}"),
            &format!("plain/go.mod: `x.org/a/v2` stays at v2.0.0: {unreplaced}"),
        ]
    );
}

#[test]
fn a_vendor_list_follows_its_module() {
    check(
        &["a 1.3.0+7"],
        "--- a/go.mod
        module x.org/a
        --- b/go.mod
        require x.org/a «v1.2.0→v1.3.0»
        replace x.org/a => ../a
        --- b/vendor/modules.txt
        # x.org/a «v1.2.0→v1.3.0» => ../a
        ## explicit; go 1.22
        x.org/a
        # x.org/a v1.1.0 => ../a
        # x.org/a => ../a
        --- c/vendor/modules.txt
        # x.org/a v1.2.0
        --- d/vendor/modules.txt
        # x.org/a v1.2.0 => ../fork",
    );
}

#[test]
fn a_requirement_is_a_minimum_that_may_form_a_cycle_and_releases_nothing() {
    let fixture = "--- a/go.mod\nmodule a\nrequire b v1.2.0\nreplace b => ../b
        --- b/go.mod\nmodule b\nrequire a v0.1.0\nreplace a => ../a";
    let edges = repository(&["a", "b"], files(fixture, 0)).inspect().unwrap().edges;
    let policies: Vec<_> = edges.iter().map(|edge| (edge.order, edge.trigger)).collect();
    assert_eq!(policies, [(Order::Loose, Trigger::Never); 2]);
    let admits = |version: &str| Go::admits(edges[0].requirement.as_ref()?, &version.parse().ok()?);
    assert_eq!(["1.2.0-rc.0", "1.2.0", "1.3.0-rc.0"].map(admits), [false, true, true].map(Some));
}
