//! What differs while an author tests a plugin: fetches are recorded or replayed, and what the
//! plugin prints is kept.

use std::sync::{Mutex, MutexGuard};

use serde::{Deserialize, Serialize};
use url::Url;

use crate::{
    fetch::{Request, Response},
    meter::Failure,
};

/// Response headers that are not recorded: they are secret, or describe one transfer.
const UNRECORDED: [&str; 6] =
    ["set-cookie", "date", "connection", "content-length", "content-encoding", "transfer-encoding"];

pub struct Rehearsal {
    /// `None` if requests are really sent.
    replayed: Option<Vec<Exchange>>,
    log: Mutex<Log>,
}

/// What has happened so far.
#[derive(Clone, Debug, Default)]
pub struct Log {
    /// The first answer to each request that was sent.
    pub exchanges: Vec<Exchange>,
    /// The requests for which there was nothing to replay.
    pub unanswered: Vec<String>,
    /// The name of an export, and what it printed.
    pub printed: Vec<(&'static str, String)>,
}

/// A request and its response. The request's headers are left out, since they may be credentials.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub struct Exchange {
    method: String,
    url: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    request_body: Option<Body>,
    status: u16,
    #[serde(default)]
    headers: Vec<(String, String)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    body: Option<Body>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged, expecting = "a string, or a list of bytes")]
enum Body {
    Text(String),
    Bytes(Vec<u8>),
}

impl Body {
    fn of(bytes: &[u8]) -> Option<Self> {
        let body = str::from_utf8(bytes).map(|text| Self::Text(text.into()));
        (!bytes.is_empty()).then(|| body.unwrap_or_else(|_| Self::Bytes(bytes.into())))
    }

    fn bytes(body: Option<&Self>) -> &[u8] {
        match body {
            None => &[],
            Some(Self::Text(text)) => text.as_bytes(),
            Some(Self::Bytes(bytes)) => bytes,
        }
    }
}

impl Rehearsal {
    pub fn recording() -> Self {
        Self { replayed: None, log: Mutex::default() }
    }

    /// No request leaves the process.
    pub fn replaying(exchanges: Vec<Exchange>) -> Self {
        Self { replayed: Some(exchanges), log: Mutex::default() }
    }

    pub fn log(&self) -> MutexGuard<'_, Log> {
        self.log.lock().expect("no thread panics")
    }

    /// Answers a request that the grant allows.
    pub(crate) fn exchange(
        &self,
        request: &Request,
        url: &Url,
        send: impl FnOnce() -> Result<Response, Failure>,
    ) -> Result<Response, Failure> {
        let answers = |known: &&Exchange| {
            known.method == request.method
                && Url::parse(&known.url).as_ref() == Ok(url)
                && Body::bytes(known.request_body.as_ref()) == request.body
        };
        if let Some(replayed) = &self.replayed {
            let Some(known) = replayed.iter().find(answers) else {
                self.log().unanswered.push(format!("{} {url}", request.method));
                return Err(Failure::refused("failed", "the case has no recording of it"));
            };
            let (headers, body) = (known.headers.clone(), Body::bytes(known.body.as_ref()).into());
            return Ok(Response { status: known.status, url: url.clone(), headers, body });
        }
        let mut response = send()?;
        response.headers.retain(|(name, _)| !UNRECORDED.contains(&name.as_str()));
        let mut log = self.log();
        if !log.exchanges.iter().any(|known| answers(&known)) {
            log.exchanges.push(Exchange {
                method: request.method.clone(),
                url: url.to_string(),
                request_body: Body::of(&request.body),
                status: response.status,
                headers: response.headers.clone(),
                body: Body::of(&response.body),
            });
        }
        Ok(response)
    }
}
