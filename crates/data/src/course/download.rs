//! One small HTTP download, which outlasts a busy server and a slow line.

use std::cell::Cell;
use std::io::ErrorKind;
use std::sync::Arc;
use std::time::Duration;

use backon::{BlockingRetryable, ExponentialBuilder};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Error};

const TO_CONNECT: Duration = Duration::from_secs(10);
/// Only silence ends a download, however long it takes in all.
const STALL: Duration = Duration::from_secs(30);
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
const RETRIES: usize = 5;

pub(super) fn get(url: &str) -> Result<Vec<u8>, Error> {
    let agent = agent();
    let asked_pause = Cell::new(Duration::ZERO);
    let attempt = || {
        let mut response = agent.get(url).call()?;
        if response.status().is_success() {
            return response.body_mut().read_to_vec();
        }
        let seconds = response.headers().get("retry-after").and_then(|value| value.to_str().ok()?.parse().ok());
        asked_pause.set(Duration::from_secs(seconds.unwrap_or(0)).min(LONGEST_PAUSE));
        Err(Error::StatusCode(response.status().as_u16()))
    };
    attempt
        .retry(ExponentialBuilder::new().with_min_delay(FIRST_PAUSE).with_max_times(RETRIES))
        .when(may_pass)
        .notify(|_, pause| std::thread::sleep(asked_pause.take().saturating_sub(pause)))
        .call()
}

/// It trusts the system's certificates, among which a campus puts that of its proxy.
#[expect(
    deprecated,
    reason = "`ring` builds in a fifth of the time, and files this public need no post-quantum secrecy"
)]
fn agent() -> Agent {
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
    Agent::config_builder()
        .tls_config(tls.build())
        .http_status_as_error(false)
        .timeout_resolve(Some(TO_CONNECT))
        .timeout_connect(Some(TO_CONNECT))
        .timeout_per_read(Some(STALL))
        .timeout_per_write(Some(STALL))
        .build()
        .new_agent()
}

/// A busy server or a broken transfer. With no network at all, waiting would not help.
fn may_pass(error: &Error) -> bool {
    match error {
        Error::StatusCode(status) => matches!(status, 408 | 429 | 500 | 502 | 503 | 504),
        Error::Io(error) => matches!(error.kind(), ErrorKind::ConnectionReset | ErrorKind::UnexpectedEof),
        _ => false,
    }
}
