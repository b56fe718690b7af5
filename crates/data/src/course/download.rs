//! One small HTTP download.

use std::time::Duration;

pub(super) fn get(url: &str) -> Result<Vec<u8>, ureq::Error> {
    let patience = Some(Duration::from_secs(5));
    let config = ureq::Agent::config_builder().timeout_resolve(patience).timeout_connect(patience);
    let agent = config.timeout_global(Some(Duration::from_secs(60))).build().new_agent();
    agent.get(url).call()?.body_mut().read_to_vec()
}
