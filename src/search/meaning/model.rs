//! Getting the model. This is the only place where codegraph itself reaches the network, and only
//! when asked to.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use ring::digest::{self, SHA256};
use ureq::tls::{RootCerts, TlsConfig};

use crate::base::state;

const NAME: &str = "sentence-transformers/all-MiniLM-L6-v2";
const HUB: &str = "https://huggingface.co";

pub struct ModelFile {
    pub name: &'static str,
    size: usize,
    sha256: &'static str,
}

pub const TOKENIZER: ModelFile = ModelFile {
    name: "tokenizer.json",
    size: 466_247,
    sha256: "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
};
pub const WEIGHTS: ModelFile = ModelFile {
    name: "model.safetensors",
    size: 90_868_376,
    sha256: "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
};

pub fn folder() -> PathBuf {
    state::cache_home().join("models").join(NAME.replace('/', "--"))
}

pub fn is_present() -> bool {
    [TOKENIZER, WEIGHTS].iter().all(|model_file| folder().join(model_file.name).is_file())
}

/// Downloads the model, or copies it from a folder, and gives its place. `progress` is told bytes,
/// and of how many.
pub fn fetch(from: Option<&Path>, progress: &dyn Fn(usize, usize)) -> Result<PathBuf> {
    let folder = folder();
    state::create_private_dir(&folder)
        .with_context(|| format!("cannot write to {}", folder.display()))?;
    for model_file in [TOKENIZER, WEIGHTS] {
        let target = folder.join(model_file.name);
        if File::open(&target)
            .is_ok_and(|file| model_file.copy(file, std::io::sink(), &|_, _| {}).is_ok())
        {
            continue;
        }
        let mut draft = tempfile::NamedTempFile::new_in(&folder)?;
        match from.map(|from| from.join(model_file.name)) {
            Some(path) => {
                let copied = fs::File::open(&path)
                    .map_err(Into::into)
                    .and_then(|it| model_file.copy(it, &mut draft, progress));
                copied.with_context(|| {
                    format!("cannot take {} of {NAME} from {}", model_file.name, path.display())
                })?;
            }
            None => {
                let url = model_file.url();
                let copied =
                    download(&url).and_then(|body| model_file.copy(body, &mut draft, progress));
                let advice = "set HF_ENDPOINT to a mirror, or pass --from with a folder that \
                              holds the model";
                copied.map_err(|error| {
                    anyhow::anyhow!("cannot download {url}: {error:#}; {advice}")
                })?;
            }
        }
        draft.persist(&target)?;
    }
    Ok(folder)
}

fn download(url: &str) -> Result<impl Read + use<>> {
    let patience = Some(Duration::from_secs(60));
    #[expect(
        deprecated,
        reason = "ring has no post-quantum key exchange, but the download is public and \
                  checksummed"
    )]
    let crypto = rustls::crypto::ring::default_provider().into();
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(crypto);
    let config = ureq::Agent::config_builder()
        .tls_config(tls.build())
        .timeout_connect(patience)
        .timeout_recv_response(patience.map(|patience| patience * 5));
    Ok(config.build().new_agent().get(url).call()?.into_body().into_reader())
}

impl ModelFile {
    fn url(&self) -> String {
        let hub = state::variable("HF_ENDPOINT")
            .map_or_else(|| HUB.into(), |hub| hub.to_string_lossy().into_owned());
        format!("{}/{NAME}/resolve/main/{}", hub.trim_end_matches('/'), self.name)
    }

    /// Stored vectors are only comparable with those of the very same model, so nothing else is
    /// accepted.
    fn copy(
        &self,
        from: impl Read,
        mut to: impl Write,
        progress: &dyn Fn(usize, usize),
    ) -> Result<()> {
        let mut from = from.take(self.size as u64 + 1);
        let mut hasher = digest::Context::new(&SHA256);
        let mut buffer = vec![0; 1 << 16];
        let mut done = 0;
        while let length @ 1.. = from.read(&mut buffer)? {
            hasher.update(&buffer[..length]);
            to.write_all(&buffer[..length])?;
            done += length;
            progress(done, self.size);
        }
        let found: String =
            hasher.finish().as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
        ensure!(
            found == self.sha256,
            "it is not the expected file, whose SHA-256 is {}",
            self.sha256
        );
        Ok(())
    }
}
