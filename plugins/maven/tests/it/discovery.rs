use crate::*;

#[test]
fn modules_are_followed_through_profiles_files_and_dot_folders() {
    let profile = within("profiles/profile", &modules("./b/pom-lib.xml .ci gone"));
    let files = [
        ("pom.xml", pom("root", "1.0", &(modules("a/") + &profile))),
        ("a/pom.xml", pom("a", "", &(parent("root", "1.0") + &modules("../c ..")))),
        ("b/pom-lib.xml", pom("b", "2.0", "")),
        ("c/pom.xml", pom("c", "1.2.3.Final", "")),
        (".ci/pom.xml", pom("ci", "1", "")),
        ("unlisted/pom.xml", pom("unlisted", "1.0", "")),
        ("broken/pom.xml", "<".into()),
    ];
    assert_eq!(members(&files), [". root", ".ci ci", "a a", "b b"]);
}

#[test]
fn a_build_may_lie_below_the_root() {
    let files = [
        ("java/pom.xml", pom("root", "1.0", &modules("a"))),
        ("java/a/pom.xml", pom("a", "1.0", "")),
        ("examples/x/pom.xml", pom("x", "1.0", "")),
    ];
    assert_eq!(members(&files), ["java root", "java/a a"]);
}

#[test]
fn a_broken_pom_stops_only_its_own_build() {
    let files = |listed| {
        [
            ("pom.xml", pom("root", "«1.0→1.1.0»", &modules(listed))),
            ("a/pom.xml", pom("a", "1.0", "")),
            ("b/pom.xml", "<project>".into()),
        ]
    };
    check(&files("a"), &[". 1.1.0"]);
    assert_eq!(refusal(&files("a b"), &[". 1.1.0"]), "syntax b/pom.xml");
    assert_eq!(refusal(&files("a"), &["c"]), "missing-manifest c/pom.xml");
    let above = [("pom.xml", "<".into()), ("a/pom.xml", pom("a", "1.0", ""))];
    assert_eq!(refusal(&above, &["a"]), "syntax pom.xml");
}
