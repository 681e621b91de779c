//! `ci`, with a loopback GitHub, a bare repository for `origin`, and a script for a package manager.

mod announcements;
mod branch;
mod lines;
mod named;
mod next_snapshot;
mod one_product;

use std::process::Command;

use crate::{
    publish::{KILL, ran, released, step, usual},
    support::{
        Repo, Run, changeset,
        github::{GitHub, TOKEN},
        server::{Reply, Server},
    },
};

struct Job {
    repo: Repo,
    github: GitHub,
}

impl Job {
    fn new(tables: &str) -> Self {
        let (repo, github) = (released(tables), GitHub::start());
        repo.git(&["clone", "-q", "--bare", ".", "../origin.git"]);
        repo.git(&["remote", "add", "origin", "../origin.git"]);
        github.state().origin = Some(repo.root.join("../origin.git"));
        Self { repo, github }
    }

    fn push(&self) -> &Self {
        self.repo.commit().git(&["push", "-q", "origin", "main"]);
        self
    }

    fn with_changeset(&self) -> &Self {
        self.repo.write(".changes/one.md", changeset("c: minor"));
        self.push()
    }

    fn command(&self, arguments: &[&str], reference: &str) -> Command {
        self.repo.write("../output", "");
        let mut command = self.repo.wasmfold(arguments);
        command
            .envs(self.github.variables())
            .env("GITHUB_REF_NAME", reference)
            .env("GITHUB_OUTPUT", self.repo.root.join("../output"))
            .env_remove("GIT_AUTHOR_NAME");
        command
    }

    fn run(&self, arguments: &[&str], reference: &str) -> Run {
        Run::of(&mut self.command(arguments, reference))
    }

    fn ci(&self) -> Run {
        self.run(&["ci"], "main")
    }

    fn origin(&self, arguments: &[&str]) -> String {
        self.repo.git(&[&["--git-dir=../origin.git"], arguments].concat())
    }

    /// Replaces a text in the config, on the current branch.
    fn configure(&self, old: &str, new: &str) -> &Self {
        crate::support::home::edit_config(&self.repo, old, new);
        self
    }

    /// The base and the branch of each open pull request.
    fn open(&self) -> Vec<String> {
        let pulls = self.github.state().pulls.clone();
        let open = pulls.iter().filter(|pull| !pull.closed);
        open.map(|pull| format!("{} < {}", pull.base, pull.head)).collect()
    }

    /// Merges the open pull request from `branch` into main, which is then checked out.
    fn merge(&self, branch: &str) -> &Self {
        self.repo.git(&["checkout", "-q", "main"]);
        self.repo.git(&["pull", "-q", "--no-rebase", "--no-ff", "--no-edit", "origin", branch]);
        self.repo.git(&["push", "-q", "origin", "main"]);
        let mut state = self.github.state();
        let pull = state.pulls.iter_mut().find(|it| it.head == branch && !it.closed).unwrap();
        (pull.closed, pull.merged) = (true, true);
        self
    }

    /// The step's outputs by their older names. Each must be there by its own name too.
    fn records(&self) -> Vec<String> {
        let text = self.repo.read("../output");
        let outputs = Vec::from_iter(text.split_terminator("\nWASMFOLD_END\n"));
        let names = outputs.chunks(2).map(|pair| {
            assert_eq!(pair[0].replacen("semifold-", "wasmfold-", 1), pair[1]);
            pair[0].split_once("<<").unwrap().0.into()
        });
        names.collect()
    }
}

#[test]
fn it_publishes_first_and_then_proposes_only_what_the_release_changed() {
    let job = Job::new(&format!(
        "{}[[resolver.nodejs.post-version]]\ncommand = 'touch'\nargs = ['stamp']\n",
        usual()
    ));
    job.with_changeset().repo.write("../after-up-a", "touch repo/a/a.tgz");
    let config = job.repo.read(".git/config");
    job.ci().succeeds().says("Opened the release pull request").says("a/a.tgz");

    assert_eq!(
        (ran(&job.repo), job.records()),
        ("up b, up a, up c".into(), vec!["semifold-publish".into(), "semifold-version".into()])
    );
    assert_eq!(job.origin(&["rev-parse", "c-v1.0.0^{commit}"]), job.origin(&["rev-parse", "main"]));
    assert_eq!(
        job.origin(&["show", "--format=%an: %s", "--name-only", "release"]),
        "github-actions[bot]: chore(release): bump versions\n\n.changes/one.md\nc/CHANGELOG.md\nc/package.json\nc/stamp"
    );
    assert_eq!(job.repo.read(".git/config"), config);
    let state = job.github.state();
    assert!(
        state.pulls[0].body.starts_with("# Releases\n\n## c\n\n## v1.1.0\n"),
        "{}",
        state.pulls[0].body
    );
    assert_eq!(
        (&*state.releases[0].title, &*state.releases[0].body),
        ("b v1.0.0", "## v1.0.0\n\n- First b.")
    );
}

#[test]
fn a_second_run_in_the_clone_never_publishes_the_unmerged_release() {
    let hook =
        "[[resolver.nodejs.post-version]]\ncommand = 'sh'\nargs = ['../../tool', 'hook', 'c']\n";
    for ending in ["", "exit 1", KILL] {
        let job = Job::new(&(usual() + hook));
        job.with_changeset().repo.write(
            "../after-hook-c",
            format!("echo more >> repo/c/CHANGELOG.md; touch repo/c/stamp; {ending}"),
        );
        job.ci();
        ran(&job.repo);
        job.run(&["ci", "--dry-run"], "main").fails().says("an earlier `ci`");
        job.ci().succeeds();
        let first = job.origin(&["rev-parse", "release"]);
        job.ci().succeeds().says("Updated the release pull request");
        assert_eq!(
            (ran(&job.repo), job.records()),
            ("hook c, hook c".into(), vec!["semifold-version".into()]),
            "{ending}"
        );
        assert_eq!(
            (job.origin(&["rev-parse", "release"]), job.github.state().pulls.len()),
            (first, 1)
        );
    }
}

#[test]
fn the_release_commit_leaves_no_maintenance_running() {
    let job = Job::new(&usual());
    job.with_changeset().repo.git(&["config", "maintenance.auto", "true"]);
    let mut ci = job.command(&["ci"], "main");
    Run::of(ci.env("GIT_TRACE", job.repo.root.join("../trace"))).succeeds();
    let trace = job.repo.read("../trace");
    assert!(trace.contains("git commit") && !trace.contains("maintenance run"), "{trace}");
}

#[test]
fn nothing_is_proposed_while_a_release_is_not_out() {
    let job = Job::new(&usual());
    job.with_changeset().repo.write("../before-up-c", "exit 1");
    job.ci().fails();
    assert_eq!(
        (job.origin(&["branch", "--list", "release"]), job.origin(&["tag"])),
        (String::new(), "a-v1.0.0\nb-v1.0.0".into())
    );
}

#[test]
fn only_a_committed_changelog_entry_is_published() {
    let job = Job::new(&usual());
    job.repo.write("c/package.json", r#"{"name": "c", "version": "2.0.0"}"#);
    job.push().ci().succeeds().says("`c` 2.0.0 is left out");
    job.repo.write("c/CHANGELOG.md", "## v2.0.0\n");
    job.ci().fails().says("is in no commit yet");
    assert_eq!(ran(&job.repo), "up b, up a");
}

#[test]
fn with_no_pre_check_the_tags_at_origin_keep_a_fresh_clone_from_publishing_again() {
    let job = Job::new(&step("nodejs", "publish", "up"));
    job.ci().succeeds();
    job.repo.git(&["tag", "-d", "a-v1.0.0", "b-v1.0.0", "c-v1.0.0"]);
    std::fs::remove_dir_all(job.repo.root.join(".git/wasmfold")).unwrap();
    job.ci().succeeds();
    assert_eq!(
        (ran(&job.repo), job.github.count("POST /releases")),
        ("up b, up a, up c".into(), 3)
    );
}

#[test]
fn another_branch_a_dry_run_and_an_outdated_run_propose_nothing() {
    let job = Job::new(&usual());
    job.with_changeset().repo.refuses(&["ci"]).says("GITHUB_REF_NAME");
    job.run(&["ci", "--profile", "sandboxed"], "main").fails().says("refused under the sandboxed");
    job.run(&["ci"], "topic").succeeds().says("nothing to do");
    let mut for_tag = job.command(&["ci"], "main");
    Run::of(for_tag.env("GITHUB_REF_TYPE", "tag")).succeeds().says("nothing to do");
    job.run(&["ci", "--dry-run"], "main")
        .succeeds()
        .says("would be proposed on the branch `release`");
    assert_eq!(
        (ran(&job.repo), job.repo.git(&["status", "--porcelain"]), job.github.requests().len()),
        (String::new(), String::new(), 0)
    );

    job.push().repo.git(&["reset", "-q", "--hard", "HEAD^"]);
    job.ci().succeeds().says("has moved on");
    assert!(job.github.state().pulls.is_empty());
}

#[test]
fn a_release_pull_request_is_closed_when_its_changesets_are_gone() {
    let job = Job::new(&usual());
    job.with_changeset().ci().succeeds();
    job.repo.git(&["checkout", "-q", "main"]);
    job.repo.git(&["rm", "-q", ".changes/one.md"]);
    job.push().ci().succeeds();
    assert!(job.github.state().pulls[0].closed);
}

#[test]
fn a_stray_change_to_a_file_of_the_release_is_refused() {
    let job = Job::new(&usual());
    job.with_changeset()
        .repo
        .write("c/package.json", r#"{"name": "c", "version": "1.0.0", "stray": 1}"#);
    job.ci().fails().says("the release changes c/package.json");
}

#[test]
fn assets_lie_in_the_work_tree_and_their_upload_resumes() {
    let job = Job::new(&format!(
        "assets = ['dist/*', {{ path = 'notes[1]', name = 'notes.txt' }}]\n{}",
        usual()
    ));
    job.repo.write(".gitignore", "dist\n").write("notes[1]", "n");
    job.push().ci().fails().says("the asset dist/* of `c` matches no file");
    for target in ["../.git/config", "../../tool"] {
        job.repo.link("dist/link", target);
        job.ci().fails().says("leads out of the work tree");
        std::fs::remove_file(job.repo.root.join("dist/link")).unwrap();
    }
    job.repo.write("dist/notes.txt", "");
    job.ci().fails().says("two assets would be named notes.txt");
    std::fs::remove_file(job.repo.root.join("dist/notes.txt")).unwrap();

    job.repo.write("dist/one", "1").write("dist/.env", "secret");
    job.github.refuse("POST /assets", crate::support::github::error(401, "Bad credentials"));
    job.ci().fails();
    assert!(
        job.repo.read("../output").contains("asset-upload") && job.github.state().releases[2].draft
    );
    job.ci().succeeds();
    let release = job.github.state().releases[2].clone();
    assert_eq!(
        (release.draft, Vec::from_iter(release.assets.iter().map(|asset| &*asset.name))),
        (false, vec!["one", "notes.txt"])
    );

    job.repo.write("dist/later", "2");
    job.push().ci().succeeds();
    assert_eq!(job.github.count("POST /assets"), 3);
}

#[test]
fn git_gives_the_token_to_the_forge_alone() {
    let (job, other) = (Job::new(&usual()), Server::plain(|_| Reply::new(404, "")));
    job.repo.git(&["remote", "set-url", "origin", &format!("{}/owner/name", other.origin)]);
    job.ci().fails().says("git ls-remote");
    assert_eq!(other.requests()[0].header("authorization"), None);

    job.repo.git(&["remote", "set-url", "origin", &format!("{}/owner/name", job.github.url)]);
    job.repo.git(&[
        "config",
        &format!("http.{}/.extraheader", job.github.url),
        "Authorization: stored",
    ]);
    job.ci().fails().never_says(TOKEN);
    let sent = Vec::from_iter(
        job.github.requests()[0]
            .headers
            .clone()
            .into_iter()
            .filter(|(name, _)| name == "authorization"),
    );
    assert!(matches!(&sent[..], [(_, value)] if value != "stored"), "{sent:?}");
}

#[test]
fn an_answer_that_quotes_the_encoded_token_is_masked() {
    let job = Job::new(&usual());
    let server = Server::plain(|request| {
        let quote = format!("refused {}", request.header("authorization").unwrap());
        Reply::new(403, quote).with("content-type", "text/plain")
    });
    job.repo.git(&["remote", "set-url", "origin", &format!("{}/owner/name", server.origin)]);
    let mut ci = job.command(&["ci"], "main");
    Run::of(ci.env("GITHUB_SERVER_URL", &server.origin)).fails().says("refused Basic ***");
}

#[test]
fn a_fresh_clone_builds_the_assets_of_a_published_version_again() {
    let build = step("nodejs", "prepublish", "build");
    let job = Job::new(&format!("assets = ['built']\n{}{build}", usual()));
    job.repo.write("../after-build-c", "echo 1 > repo/built");
    job.github.refuse("POST /assets", crate::support::github::error(401, "Bad credentials"));
    job.ci().fails().says("published, but not announced");
    std::fs::remove_dir_all(job.repo.root.join(".git/wasmfold")).unwrap();
    job.repo.git(&["clean", "-qf"]);
    ran(&job.repo);
    job.repo.write("../after-build-c", "echo 1 > repo/built");
    job.ci().succeeds();
    assert_eq!((ran(&job.repo), job.github.state().releases[2].draft), ("build c".into(), false));
}

#[test]
fn a_clone_that_a_runner_has_reset_goes_on() {
    let hook = "[[resolver.nodejs.post-version]]\ncommand = 'test'\nargs = ['-e', 'mended']\n";
    let job = Job::new(&(usual() + hook));
    job.with_changeset().ci().fails();
    job.repo.git(&["reset", "-q", "--hard"]);
    job.repo.write("c/mended", "");
    job.push().ci().succeeds().says("Opened the release pull request");
    job.repo.refuses(&["publish"]).says("which is not merged");
}

#[test]
fn an_older_tag_keeps_later_files_from_going_out_in_its_name() {
    let job = Job::new(&usual());
    job.repo.git(&["tag", "c-v1.0.0"]);
    job.push().ci().succeeds().says("`c-v1.0.0` marks another commit");
    assert_eq!(ran(&job.repo), "up b, up a");
}

#[test]
fn a_bare_tag_is_announced_only_once_the_registry_has_its_version() {
    let job = Job::new(&usual());
    ["a", "b", "c"].iter().for_each(|id| _ = job.repo.git(&["tag", &format!("{id}-v1.0.0")]));
    job.repo.write("../has-a-1.0.0", "").write("../has-b-1.0.0", "");
    let announced = || Vec::from_iter(job.github.state().releases.iter().map(|it| it.tag.clone()));
    job.push().ci().succeeds();
    assert_eq!(announced(), ["b-v1.0.0", "a-v1.0.0"]);

    // What has its release is asked about no more.
    job.repo.write("../has-c-1.0.0", "").write("../before-ask-a", "exit 9");
    job.ci().succeeds().says("2 packages are published. `--ask-registries`");
    assert_eq!((announced().len(), ran(&job.repo)), (3, String::new()));
}

#[test]
fn a_shared_bare_tag_is_announced_only_once_the_registry_has_all_of_its_packages() {
    let job = Job::new(&usual());
    for id in ["b", "c"] {
        let path = format!("path = \"{id}\"");
        job.configure(&path, &format!("{path}\ngit-tag = 'v{{{{ package.version }}}}'"));
    }
    job.repo.commit().git(&["tag", "v1.0.0"]);
    job.push().repo.write("../has-b-1.0.0", "");
    job.run(&["publish", "--package", "b"], "main").succeeds().says("`v1.0.0` waits for `c`");
    assert_eq!(job.github.state().releases.len(), 0);
}

#[test]
fn a_proposal_warns_of_a_dependency_that_was_never_released() {
    let job = Job::new(&usual());
    job.repo.git(&["rm", "-q", "a/CHANGELOG.md", "b/CHANGELOG.md"]);
    job.repo.write(".changes/one.md", changeset("a: minor"));
    job.push().ci().succeeds().says("`b` at run time, which has never been released");
}
