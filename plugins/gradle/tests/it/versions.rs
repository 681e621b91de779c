use crate::*;

/// Writes `@V` as the version that moves.
fn files<'a>(texts: &[(&'a str, &str)]) -> Vec<(&'a str, String)> {
    texts.iter().map(|(path, text)| (*path, text.replace("@V", "«1.0→1.1.0»"))).collect()
}

#[test]
fn the_last_top_level_assignment_changes() {
    for (path, script) in [
        ("build.gradle", "#!/bin/it's\nversion '@V'"),
        ("build.gradle", "version = '0.1'; project.version =\n  \"@V\" // é"),
        ("build.gradle", "version = '@V'\nif (x)\n  version = '1.0'\nelse\n  version = '1.0'"),
        ("build.gradle", "x = '''\nversion = '1.0' {\n'''\ny = a =~ /\"{\\//\nsetVersion('@V')"),
        ("build.gradle", "/* /* */ x = \"${a(\"}\")} \\\" ${4 / 2}\"\ni++\nversion = '@V'"),
        ("build.gradle", "version = '@V'\nandroid.version = '1.0'\nx = $/ ' /$"),
        ("build.gradle.kts", "version = \"@V\"\n/* /* */\nversion = \"1.0\" */"),
        ("build.gradle.kts", "val q = '\"'\nval r = \"\"\"\\ \"a\"\"\"\"\nversion = \"@V\""),
    ] {
        check(&files(&[(path, script)]), &[". 1.1.0"]);
    }
}

#[test]
fn one_property_is_followed() {
    for script in [
        "version = v",
        "version = \"$v\"",
        "version = \"${project.v}\"",
        "version = property(\"v\") as String",
        "version = project.findProperty(\"v\")!!.toString()",
        "version = providers.gradleProperty(\"v\")\n  .get()",
        "val v: String by project\nversion = v",
        "val mine = property(\"v\")\nversion = mine",
    ] {
        let texts = [("build.gradle.kts", script), ("gradle.properties", "version=1.0\nv=@V\n")];
        check(&files(&texts), &[". 1.1.0"]);
    }
}

#[test]
fn properties_are_read_as_java_reads_them() {
    for text in [
        "version=0.1\n\tversion : @V  \n",
        "version @V",
        "# a \\\nversion=@V\nnote=b \\\n  version=1.0\n",
        "path=C:\\\\\nversion=\\\n  @V\n",
    ] {
        check(&files(&[("build.gradle", ""), ("gradle.properties", text)]), &[". 1.1.0"]);
    }
}

#[test]
fn the_nearest_definition_counts() {
    for (root, own, own_properties, root_properties) in [
        ("allprojects { version = '1.0' }", "version = '@V'", "version=1.0", "version=1.0"),
        ("allprojects { version = '@V' }", "", "version=1.0", "version=1.0"),
        ("allprojects { version = '1.0' }\nsubprojects { version = '@V' }", "", "", ""),
        ("subprojects { version = '1.0' }\nproject(':a') { version = '@V' }", "", "", ""),
        ("version = '@V'\nallprojects { version = rootProject.version }", "", "", ""),
        ("version = '1.0'", "", "version=@V", "version=1.0"),
        ("subprojects { jar { version = '1.0' } }", "", "", "version=@V"),
        ("subprojects { version = v }", "", "v=@V", "v=1.0"),
        ("", "version = providers.gradleProperty('v').get()", "v=1.0", "v=@V"),
    ] {
        let texts = [
            ("settings.gradle", "include 'a'"),
            ("build.gradle", root),
            ("gradle.properties", root_properties),
            ("a/build.gradle", own),
            ("a/gradle.properties", own_properties),
        ];
        check(&files(&texts), &["a 1.1.0"]);
    }
}

#[test]
fn subprojects_share_a_version_that_the_root_does_not_have() {
    let script = "version = '3.0'\nsubprojects { version = '3.0' }";
    let files = files(&[("settings.gradle", "include 'a', 'b'"), ("build.gradle", script)]);
    let found = repository(&files, &[".", "a", "b"]).inspect().unwrap().packages;
    assert_ne!(found[0].version_source, found[1].version_source);
    assert_eq!(found[1].version_source, found[2].version_source);
}

#[test]
fn a_version_that_cannot_be_edited_is_refused() {
    for (script, code) in [
        ("version = '1.2.3.RELEASE'", "invalid-version"),
        ("version = \"$v-SNAPSHOT\"", "computed-version"),
        ("version = '1.0' +\n suffix", "computed-version"),
        ("version = '1.0'\n  .trim()", "computed-version"),
        ("version = '1.0'\nversion += '-x'", "computed-version"),
        ("version = findProperty('v') ?: '1.0'", "computed-version"),
        ("version = System.getenv('V')", "computed-version"),
        ("def v = '2.0'\nversion = v", "computed-version"),
        ("ext { v = '2.0' }\nversion = property('v')", "computed-version"),
        ("version = missing", "outside-version"),
        ("version = '1.0", "syntax"),
        ("}", "syntax"),
        ("/*", "syntax"),
        (&"\"${".repeat(100_000), "too-large"),
    ] {
        let files = files(&[("build.gradle", script), ("gradle.properties", "v=1.0")]);
        assert_eq!(refusal(&files, &["."]), format!("{code} build.gradle"));
    }
}

#[test]
fn a_channel_that_maven_sorts_after_the_release_is_refused() {
    let files = files(&[("build.gradle", "version = '1.0'")]);
    assert_eq!(release(&files, &[". 1.1.0-next.0"]).err().unwrap().code, "unsupported-channel");
}
