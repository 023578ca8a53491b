//! The places where an organisation sets Claude Code's policy:
//! <https://code.claude.com/docs/en/managed-settings>.
//!
//! The client lets one source outrank the others. All of them are read here, which hides more.

use std::fs;
use std::path::{Path, PathBuf};

use crate::base::state;

const MANAGED_FOLDER: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode"
} else if cfg!(windows) {
    r"C:\Program Files\ClaudeCode"
} else {
    "/etc/claude-code"
};

pub struct Settings {
    /// A file, or a key of the registry.
    pub place: PathBuf,
    /// JSON, whatever form it is stored in.
    pub text: String,
}

impl Settings {
    pub(super) fn in_file(place: PathBuf) -> Option<Self> {
        Some(Self { text: state::read_text(&place)?, place })
    }
}

/// From the organisation's console, from files, and from the system's device management.
pub fn managed_settings() -> Vec<Settings> {
    let managed = Path::new(MANAGED_FOLDER);
    let drop_ins = fs::read_dir(managed.join("managed-settings.d")).into_iter().flatten().flatten();
    let drop_ins = drop_ins
        .map(|entry| entry.path())
        .filter(|path| path.extension().is_some_and(|end| end == "json"));
    let remote = super::config_dir().map(|folder| folder.join("remote-settings.json"));
    let files = remote.into_iter().chain([managed.join("managed-settings.json")]).chain(drop_ins);
    files.filter_map(Settings::in_file).chain(of_device()).collect()
}

#[cfg(target_os = "macos")]
fn of_device() -> Vec<Settings> {
    let user = state::variable("USER").or_else(|| Some(state::home()?.file_name()?.into()));
    profiles(Path::new("/Library/Managed Preferences"), user.as_deref().map(Path::new))
}

#[cfg(windows)]
fn of_device() -> Vec<Settings> {
    in_registry(r"SOFTWARE\Policies\ClaudeCode")
}

#[cfg(windows)]
fn in_registry(key: &str) -> Vec<Settings> {
    use windows_registry::{CURRENT_USER, Key, LOCAL_MACHINE};

    let read = |(name, hive): (&str, &Key)| {
        let text = hive.open(key).ok()?.get_string("Settings").ok()?;
        Some(Settings { place: Path::new(name).join(key), text })
    };
    [("HKLM", LOCAL_MACHINE), ("HKCU", CURRENT_USER)].into_iter().filter_map(read).collect()
}

#[cfg(not(any(target_os = "macos", windows)))]
fn of_device() -> Vec<Settings> {
    Vec::new()
}

/// The device's profile and the user's. A profile's keys are those of a settings file.
#[cfg(any(target_os = "macos", test))]
fn profiles(folder: &Path, user: Option<&Path>) -> Vec<Settings> {
    let read = |folder: PathBuf| {
        let place = folder.join("com.anthropic.claudecode.plist");
        let text = serde_json::to_string(&plist::Value::from_file(&place).ok()?).ok()?;
        Some(Settings { place, text })
    };
    let folders = [Some(folder.to_owned()), user.map(|user| folder.join(user))];
    folders.into_iter().flatten().filter_map(read).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The real key would bind every other test, and the user's own client.
    #[cfg(windows)]
    #[test]
    fn the_registry_is_read() {
        use windows_registry::CURRENT_USER;

        let key = format!(r"SOFTWARE\codegraph-test-{}", std::process::id());
        assert!(in_registry(&key).is_empty());
        let json = r#"{"permissions":{"deny":["Read(./café)"]}}"#;
        CURRENT_USER.create(&key).unwrap().set_string("Settings", json).unwrap();
        let found = in_registry(&key);
        CURRENT_USER.remove_tree(&key).unwrap();
        assert_eq!(Vec::from_iter(found.iter().map(|it| it.text.as_str())), [json]);
    }

    #[test]
    fn profiles_are_read_as_json_from_xml_and_from_binary() {
        let xml = "<plist version=\"1.0\"><dict><key>permissions</key><dict><key>deny</key>\
                   <array><string>Read(./a&amp;b)</string></array></dict></dict></plist>";
        let folder = tempfile::tempdir().unwrap();
        let device = folder.path().join("com.anthropic.claudecode.plist");
        fs::write(&device, xml).unwrap();
        fs::create_dir(folder.path().join("ada")).unwrap();
        let own = folder.path().join("ada/com.anthropic.claudecode.plist");
        plist::Value::from_file(&device).unwrap().to_file_binary(own).unwrap();

        let texts = |user: &str| {
            Vec::from_iter(
                profiles(folder.path(), Some(user.as_ref())).into_iter().map(|it| it.text),
            )
        };
        let json = r#"{"permissions":{"deny":["Read(./a&b)"]}}"#;
        assert_eq!(texts("ada"), [json, json]);
        assert_eq!(texts("bob"), [json]);
    }
}
