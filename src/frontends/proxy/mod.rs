//! An opt-in proxy between Claude Code and the API, which leaves out tool results that repeat or
//! were superseded.
//!
//! A request passes through [`relay`], which has [`shrink`] read its [`history`], [`plan`] the
//! changes and splice them in, and then sends it to the [`upstream`].

mod conversation;
mod history;
mod plan;
mod relay;
mod rewrite;
mod shrink;
#[cfg(test)]
mod tests;
mod upstream;
mod wrap;

use std::convert::Infallible;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use http_body_util::BodyExt;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Runtime;
use tokio::sync::watch;
pub use wrap::wrap;

use self::relay::Relay;
use self::upstream::Upstream;
use crate::base::state;

pub const ANTHROPIC: &str = "https://api.anthropic.com";

pub struct Options {
    pub upstream: String,
    pub may_rewrite: bool,
}

struct Proxy {
    listener: TcpListener,
    relay: Arc<Relay>,
}

/// Serves until nothing has been asked for `idle`. `announce` is told the address once it is bound.
pub fn serve(
    port: u16,
    options: &Options,
    idle: Option<Duration>,
    announce: impl FnOnce(SocketAddr),
) -> Result<()> {
    runtime()?.block_on(async {
        let proxy = Proxy::bind(port, options).await?;
        announce(proxy.listener.local_addr()?);
        proxy.run(idle).await;
        Ok(())
    })
}

fn runtime() -> Result<Runtime> {
    Ok(tokio::runtime::Builder::new_current_thread().enable_all().build()?)
}

impl Proxy {
    async fn bind(port: u16, options: &Options) -> Result<Self> {
        let upstream = Upstream::new(&options.upstream)?;
        let is_here = |host| upstream.url.split('/').nth(2) == Some(&format!("{host}:{port}"));
        ensure!(
            !["127.0.0.1", "localhost"].into_iter().any(is_here),
            "the upstream is this proxy itself"
        );
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
            .await
            .with_context(|| format!("cannot listen on port {port}; choose another with --port"))?;
        let is_on = state::variable("CODEGRAPH_NO_PROXY").is_none_or(|value| value == "0");
        let journals = is_on.then(|| state::data_home().join("conversations"));
        if let Some(folder) = &journals {
            conversation::prune(folder);
        }
        let relay = Relay {
            upstream,
            journals,
            may_rewrite: options.may_rewrite,
            totals: Default::default(),
        };
        Ok(Self { listener, relay: Arc::new(relay) })
    }

    async fn run(self, idle: Option<Duration>) {
        let (activity, watched) = watch::channel(Activity { in_flight: 0, last: Instant::now() });
        let accept = async {
            loop {
                match self.listener.accept().await {
                    Ok((stream, _)) => drop(tokio::spawn(serve_connection(
                        stream,
                        Arc::clone(&self.relay),
                        activity.clone(),
                    ))),
                    // Out of descriptors, most likely, which passes.
                    Err(_) => tokio::time::sleep(Duration::from_millis(50)).await,
                }
            }
        };
        tokio::select! {
            () = accept => {}
            () = until_idle(watched, idle.unwrap_or_default()), if idle.is_some() => {}
        }
    }
}

async fn serve_connection(stream: TcpStream, relay: Arc<Relay>, activity: watch::Sender<Activity>) {
    let _ = stream.set_nodelay(true);
    let service = service_fn(move |request| {
        let relay = Arc::clone(&relay);
        let busy = Busy::begin(&activity);
        async move {
            // The reply's body owns `busy`, so a long stream counts as work to its end.
            let hold = move |error: hyper::Error| {
                let _ = &busy;
                error
            };
            Ok::<_, Infallible>(relay.handle(request).await.map(|body| body.map_err(hold)))
        }
    });
    let _ = http1::Builder::new()
        .auto_date_header(false)
        .serve_connection(TokioIo::new(stream), service)
        .await;
}

#[derive(Clone, Copy)]
struct Activity {
    in_flight: usize,
    last: Instant,
}

/// Counts one request as in flight until it is dropped.
struct Busy(watch::Sender<Activity>);

impl Busy {
    fn begin(activity: &watch::Sender<Activity>) -> Self {
        activity.send_modify(|activity| activity.in_flight += 1);
        Self(activity.clone())
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        self.0.send_modify(|activity| {
            *activity = Activity { in_flight: activity.in_flight - 1, last: Instant::now() }
        });
    }
}

async fn until_idle(mut activity: watch::Receiver<Activity>, idle: Duration) {
    while let Ok(quiet_for) =
        activity.wait_for(|now| now.in_flight == 0).await.map(|now| now.last.elapsed())
    {
        match idle.checked_sub(quiet_for) {
            Some(left) => tokio::time::sleep(left).await,
            None => return,
        }
    }
}
