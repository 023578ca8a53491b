//! The API, or the gateway in front of it.

use std::error::Error;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use bytes::Bytes;
use http_body_util::Full;
use hyper::body::Incoming;
use hyper::header::{self, HeaderMap, HeaderName};
use hyper::http::request::Parts;
use hyper::{Request, Response, Uri};
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::Client;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::{TokioExecutor, TokioTimer};
use rustls::crypto::ring;

const CONNECT_DEADLINE: Duration = Duration::from_secs(5);
/// This is shorter than a load balancer's, so that a request seldom meets a connection that is
/// being closed.
const KEPT_OPEN_FOR: Duration = Duration::from_secs(30);
/// These describe one connection, and not the message.
const HOP_BY_HOP: [&str; 7] = [
    "connection",
    "keep-alive",
    "proxy-connection",
    "proxy-authorization",
    "te",
    "transfer-encoding",
    "upgrade",
];

pub struct Upstream {
    /// It has no slash at its end.
    pub url: String,
    client: Transport,
}

/// Plain HTTP needs no root certificates, and a machine may have none.
enum Transport {
    Plain(Client<HttpConnector, Full<Bytes>>),
    Tls(Client<HttpsConnector<HttpConnector>, Full<Bytes>>),
}

impl Upstream {
    /// No error quotes the URL, which may hold a password.
    pub fn new(url: &str) -> Result<Self> {
        let uri: Uri = url.parse().context("the upstream is not a URL")?;
        let authority =
            uri.authority().filter(|_| matches!(uri.scheme_str(), Some("http" | "https")));
        let authority = authority.context("the upstream must start with https:// or http://")?;
        ensure!(
            !authority.as_str().contains('@') && uri.query().is_none(),
            "the upstream may hold no login or query"
        );

        let mut tcp = HttpConnector::new();
        tcp.set_connect_timeout(Some(CONNECT_DEADLINE));
        tcp.set_nodelay(true);
        tcp.set_keepalive(Some(KEPT_OPEN_FOR));
        tcp.enforce_http(false);
        let mut builder = Client::builder(TokioExecutor::new());
        builder.pool_idle_timeout(KEPT_OPEN_FOR).pool_timer(TokioTimer::new());
        let client = if uri.scheme_str() == Some("https") {
            #[expect(
                deprecated,
                reason = "ring has no post-quantum key exchange; docs/proxy.md says so"
            )]
            let tls = HttpsConnectorBuilder::new()
                .with_provider_and_native_roots(ring::default_provider());
            let tls =
                tls.context("found no root certificates; install them, or set SSL_CERT_FILE")?;
            Transport::Tls(builder.build(tls.https_only().enable_http1().wrap_connector(tcp)))
        } else {
            Transport::Plain(builder.build(tcp))
        };
        Ok(Self { url: url.trim_end_matches('/').into(), client })
    }

    /// `target` is a path with its query.
    pub async fn send(
        &self,
        head: &Parts,
        target: &str,
        body: Bytes,
    ) -> Result<Response<Incoming>> {
        let mut headers = head.headers.clone();
        remove_hop_by_hop(&mut headers);
        headers.remove(header::HOST);
        // The body is here already, so there is nothing to wait for.
        headers.remove(header::EXPECT);
        if let Some(length) = headers.get_mut(header::CONTENT_LENGTH) {
            *length = body.len().into();
        }
        let request = Request::builder().method(&head.method).uri(format!("{}{target}", self.url));
        let mut request = request.body(Full::new(body))?;
        *request.headers_mut() = headers;
        let sent = match &self.client {
            Transport::Plain(client) => client.request(request),
            Transport::Tls(client) => client.request(request),
        };
        let mut response = sent.await.map_err(|error| anyhow!("{}", root_cause(&error)))?;
        remove_hop_by_hop(response.headers_mut());
        Ok(response)
    }
}

fn remove_hop_by_hop(headers: &mut HeaderMap) {
    let lists = headers.get_all(header::CONNECTION).iter().filter_map(|value| value.to_str().ok());
    let names = lists.flat_map(|list| list.split(',')).chain(HOP_BY_HOP);
    for name in names.filter_map(|name| name.trim().parse().ok()).collect::<Vec<HeaderName>>() {
        headers.remove(name);
    }
}

fn root_cause<'a>(error: &'a (dyn Error + 'static)) -> &'a dyn Error {
    std::iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error)
}
