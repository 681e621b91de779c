//! A real Gitea on loopback, with one user. It takes seconds to start, so let a test do much with it.

use std::{
    env, fs,
    net::TcpListener,
    path::Path,
    process::{Child, Command, Stdio},
    sync::OnceLock,
    thread,
    time::Duration,
};

use serde_json::{Value, json};
use tempfile::TempDir;
use ureq::http::Request;

use super::{Run, wait_until};

/// Owns the repositories and the packages.
pub const USER: &str = "owner";

const DATABASE: &str = "gitea.db";

pub struct Gitea {
    /// `http://127.0.0.1:PORT`. Registries are at `/api/packages/owner/npm/` and the like.
    pub url: String,
    /// A token of [`USER`], with every scope.
    pub token: String,
    server: Child,
    folder: TempDir,
}

impl Gitea {
    /// Ask `has_tool("gitea")` first.
    pub fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        // It is held during the set-up, so that no other test is given the port.
        let reserved = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = reserved.local_addr().unwrap().port();
        fs::write(folder.path().join("app.ini"), settings(port)).unwrap();
        fs::write(folder.path().join(DATABASE), "").unwrap();
        install(folder.path());
        let token = fill_database(folder.path());
        drop(reserved);

        let log = fs::File::create(folder.path().join("output")).unwrap();
        let mut web = command(folder.path());
        let server = web.arg("web").stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap();
        let mut gitea = Self { url: format!("http://127.0.0.1:{port}"), token, server, folder };
        wait_until("Gitea answers", || {
            assert!(gitea.server.try_wait().unwrap().is_none(), "{}", gitea.log());
            thread::sleep(Duration::from_millis(50));
            agent().get(format!("{}/api/healthz", gitea.url)).call().is_ok()
        });
        gitea
    }

    /// Gives the new user's token.
    pub fn add_user(&self, name: &str) -> String {
        add_user(self.folder.path(), name)
    }

    /// Makes the empty public repository `owner/NAME`. Gives a URL to push to, with the token in it.
    pub fn create_repository(&self, name: &str) -> String {
        self.api("POST", "/user/repos", json!({ "name": name, "default_branch": "main" }));
        let credential = format!("://{USER}:{}@", self.token);
        format!("{}/{USER}/{name}.git", self.url.replace("://", &credential))
    }

    /// Merges a pull request of `owner/NAME`, once Gitea has finished checking it.
    #[track_caller]
    pub fn merge(&self, name: &str, number: u64, style: &str) {
        let path = format!("/repos/{USER}/{name}/pulls/{number}/merge");
        wait_until("the pull request can be merged", || {
            thread::sleep(Duration::from_millis(100));
            let (status, reply) = self.api_as(&self.token, "POST", &path, json!({ "Do": style }));
            assert!(status == 200 || reply["message"] == "Please try again later", "{reply}");
            status == 200
        });
    }

    /// The variables that a job of Gitea Actions has in `owner/NAME`.
    pub fn variables(&self, name: &str) -> Vec<(&'static str, String)> {
        vec![
            ("GITHUB_ACTIONS", "true".into()),
            ("GITEA_ACTIONS", "true".into()),
            ("GITHUB_SERVER_URL", self.url.clone()),
            ("GITHUB_API_URL", format!("{}/api/v1", self.url)),
            ("GITHUB_REPOSITORY", format!("{USER}/{name}")),
            ("GITHUB_TOKEN", self.token.clone()),
            ("NO_PROXY", "127.0.0.1".into()),
        ]
    }

    /// The token that Gitea Actions gives a job in `owner/NAME`. It adds a workflow on a branch, and
    /// takes the job as a runner would.
    pub fn job_token(&self, name: &str) -> String {
        let repository = format!("/repos/{USER}/{name}");
        // `{on: push, jobs: {a: {runs-on: a, steps: [{run: a}]}}}`
        let content = "e29uOiBwdXNoLCBqb2JzOiB7YToge3J1bnMtb246IGEsIHN0ZXBzOiBbe3J1bjogYX1dfX19";
        let workflow = json!({ "new_branch": "job", "content": content });
        self.api("POST", &format!("{repository}/contents/.gitea/workflows/a.yml"), workflow);

        let call = |method: &str, runner: &Value, body: Value| -> Value {
            let url = format!("{}/api/actions/runner.v1.RunnerService/{method}", self.url);
            let request = agent().post(url).header("content-type", "application/json");
            let request = request
                .header("x-runner-uuid", runner["uuid"].as_str().unwrap_or_default())
                .header("x-runner-token", runner["token"].as_str().unwrap_or_default());
            serde_json::from_reader(
                request.send(body.to_string()).unwrap().into_body().into_reader(),
            )
            .unwrap()
        };
        let path = format!("{repository}/actions/runners/registration-token");
        let token = self.api("POST", &path, Value::Null)["token"].take();
        let registration = json!({ "name": "a", "labels": ["a"], "token": token });
        let runner = call("Register", &Value::Null, registration)["runner"].take();
        let mut task = Value::Null;
        wait_until("there is a job", || {
            thread::sleep(Duration::from_millis(100));
            task = call("FetchTask", &runner, json!({}))["task"].take();
            !task.is_null()
        });
        task["secrets"]["GITEA_TOKEN"].as_str().unwrap().into()
    }

    /// A call that must succeed. `path` follows `/api/v1`, and a `body` of null sends none.
    #[track_caller]
    pub fn api(&self, method: &str, path: &str, body: Value) -> Value {
        let (status, reply) = self.api_as(&self.token, method, path, body);
        assert!(status < 300, "{method} {path}: {status} {reply}");
        reply
    }

    pub fn api_as(&self, token: &str, method: &str, path: &str, body: Value) -> (u16, Value) {
        let request = Request::builder()
            .method(method)
            .uri(format!("{}/api/v1{path}", self.url))
            .header("authorization", format!("token {token}"))
            .header("content-type", "application/json");
        let body = if body.is_null() { String::new() } else { body.to_string() };
        let mut reply = agent().run(request.body(body).unwrap()).unwrap();
        let text = reply.body_mut().read_to_string().unwrap();
        (reply.status().as_u16(), serde_json::from_str(&text).unwrap_or(text.into()))
    }

    /// The bytes at one of its URLs, such as an asset's.
    #[track_caller]
    pub fn download(&self, url: &str) -> Vec<u8> {
        assert!(url.starts_with(&format!("{}/", self.url)), "{url}");
        let request = agent().get(url).header("authorization", format!("token {}", self.token));
        let mut reply = request.call().unwrap();
        assert_eq!(reply.status(), 200, "{url}");
        reply.body_mut().read_to_vec().unwrap()
    }

    fn log(&self) -> String {
        fs::read_to_string(self.folder.path().join("output")).unwrap()
    }
}

impl Drop for Gitea {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}

fn agent() -> ureq::Agent {
    let settings = ureq::Agent::config_builder().proxy(None).max_redirects(0);
    settings.http_status_as_error(false).build().into()
}

fn settings(port: u16) -> String {
    format!(
        "[server]\nHTTP_ADDR = 127.0.0.1\nHTTP_PORT = {port}\nROOT_URL = http://127.0.0.1:{port}/\n\
         DISABLE_SSH = true\nOFFLINE_MODE = true\n\
         [database]\nDB_TYPE = sqlite3\nPATH = {DATABASE}\nSQLITE_JOURNAL_MODE = MEMORY\nSQLITE_TIMEOUT = 60000\n\
         [security]\nINSTALL_LOCK = true\nPASSWORD_HASH_ALGO = pbkdf2_v1\n\
         [picture]\nDISABLE_GRAVATAR = true\nENABLE_FEDERATED_AVATAR = false\n\
         [cron.update_checker]\nENABLED = false\n\
         [packages]\nENABLED = true\n\
         [actions]\nENABLED = true\n\
         [indexer]\nISSUE_INDEXER_TYPE = db\n\
         [queue]\nTYPE = channel\n\
         [log]\nLEVEL = Warn\n"
    )
}

/// Gives the token of [`USER`]. The first server makes the tables and the user, and the others get a copy.
fn fill_database(folder: &Path) -> String {
    static FIRST: OnceLock<(Vec<u8>, String)> = OnceLock::new();
    let file = folder.join(DATABASE);
    let (bytes, token) = FIRST.get_or_init(|| {
        Run::of(command(folder).arg("migrate")).succeeds();
        let token = add_user(folder, USER);
        (fs::read(&file).unwrap(), token)
    });
    fs::write(file, bytes).unwrap();
    token.clone()
}

fn add_user(folder: &Path, name: &str) -> String {
    let mut create = command(folder);
    create.args(["admin", "user", "create", "--username", name, "--random-password"]);
    create.args(["--email", &format!("{name}@example.com")]);
    let run = Run::of(create.args(["--must-change-password=false", "--access-token"])).succeeds();
    let line = run.stdout.lines().find(|line| line.starts_with("Access token"));
    line.and_then(|line| line.split(' ').next_back()).expect(&run.stdout).into()
}

/// Gitea does not run as root, so root runs it as `nobody`, who may not reach where it is installed.
fn install(folder: &Path) {
    let installed = env::split_paths(&env::var_os("PATH").unwrap())
        .find_map(|place| place.join("gitea").canonicalize().ok())
        .expect("gitea is on the PATH");
    let own = folder.join("gitea");
    if fs::hard_link(&installed, &own).is_err() {
        // If this process wrote it, a child of another thread could hold it open, and it would not start.
        Run::of(Command::new("cp").args([&installed, &own])).succeeds();
    }
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&folder.metadata().unwrap()) == 0 {
        const NOBODY: Option<u32> = Some(65534);
        for path in [folder, &folder.join("app.ini"), &folder.join(DATABASE)] {
            std::os::unix::fs::chown(path, NOBODY, NOBODY).unwrap();
        }
    }
}

/// Runs as the folder's owner, with none of the caller's settings.
fn command(folder: &Path) -> Command {
    let mut command = Command::new(folder.join("gitea"));
    command.arg("--config").arg(folder.join("app.ini")).current_dir(folder).stdin(Stdio::null());
    command.env_clear().env("PATH", env::var_os("PATH").unwrap());
    command.env("HOME", folder).env("GITEA_WORK_DIR", folder).env("USER", "gitea");
    #[cfg(unix)]
    {
        use std::os::unix::{fs::MetadataExt, process::CommandExt};
        let owner = folder.metadata().unwrap();
        command.uid(owner.uid()).gid(owner.gid());
    }
    command
}
