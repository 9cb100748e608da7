//! What a released version wrote still opens whole, and all that it printed is still printed. Fields may be added.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use yourturn::pipeline::Event;
use yourturn::storage::files;
use yourturn::storage::folders::Folders;
use yourturn::storage::settings::Settings;
use yourturn::storage::state::{self, Store};

fn released(file: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/released/0.1.0").join(file)
}

fn json(file: &Path) -> Value {
    serde_json::from_slice(&fs::read(file).unwrap()).unwrap()
}

fn install(file: &str, at: &Path) {
    files::write_atomically(at, &fs::read(released(file)).unwrap()).unwrap();
}

/// `new` has every field of `old`, and `agree` holds for each pair of plain values, given the field's name.
fn assert_has_all(new: &Value, old: &Value, name: &str, agree: fn(&str, &Value, &Value) -> bool) {
    match old {
        Value::Object(fields) => fields.iter().for_each(|(name, old)| {
            assert_has_all(new.get(name).unwrap_or_else(|| panic!("`{name}` is gone")), old, name, agree);
        }),
        Value::Array(items) => {
            assert_eq!(new.as_array().map(Vec::len), Some(items.len()), "the length of `{name}`");
            items.iter().enumerate().for_each(|(index, old)| assert_has_all(&new[index], old, name, agree));
        }
        _ => assert!(agree(name, new, old), "`{name}` was {old}, and is {new}"),
    }
}

#[test]
fn each_event_is_read_and_printed_as_it_was() {
    let lines =
        ["status.json", "watch.jsonl"].map(|file| fs::read_to_string(released(file)).unwrap()).concat();
    for line in lines.lines() {
        let event: Event = serde_json::from_str(line).unwrap();
        let old = serde_json::from_str(line).unwrap();
        assert_has_all(&serde_json::to_value(event).unwrap(), &old, "", |_, new, old| new == old);
    }
}

#[test]
fn the_state_is_read_and_written_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let ledger = Store::new(released("state.json")).load(false).unwrap().unwrap();
    let file = folder.path().join("state.json");
    Store::new(file.clone()).save(&ledger).unwrap();
    assert_has_all(&json(&file), &json(&released("state.json")), "", |_, new, old| new == old);
}

#[test]
fn the_acknowledgements_of_another_root_are_carried_over_once() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("state.json");
    fs::write(&file, r#"{"version":1,"acknowledged":{"ours":null},"pause":null}"#).unwrap();
    install("state.json", &folder.path().join("0badcafe/state.json"));
    state::carry_over(&file).unwrap();
    let mut expected = json(&released("state.json"))["acknowledged"].take();
    expected["ours"] = Value::Null;
    assert_eq!((&json(&file)["acknowledged"], &json(&file)["pause"]), (&expected, &Value::Null));

    fs::remove_file(&file).unwrap();
    state::carry_over(&file).unwrap();
    assert!(!file.exists());
}

#[test]
fn every_setting_is_still_known() {
    let home = tempfile::tempdir().unwrap();
    let folders = Folders::under(home.path());
    let template = fs::read_to_string(released("config.toml")).unwrap();
    for (text, remotes) in [(template.clone(), 0), (template.replace("\n# ", "\n"), 1)] {
        files::write_atomically(&folders.settings_file(), text.as_bytes()).unwrap();
        let settings = Settings::load(&folders);
        assert_eq!((settings.mistakes, settings.remote.len()), (Vec::new(), remotes));
    }
}

/// Above all, each handoff has the key that it had, or an upgrade would lose the acknowledgements.
#[test]
#[cfg(target_os = "linux")]
fn the_same_home_has_the_same_status() -> std::io::Result<()> {
    use std::process::Command;

    let home = tempfile::tempdir()?;
    let folders = Folders::under(home.path());
    for agent in ["claude", "codex"] {
        Command::new("cp")
            .arg("-r")
            .arg(released(agent))
            .arg(home.path().join(format!(".{agent}")))
            .status()?;
    }
    install("state.json", &folders.state_file());
    files::write_atomically(&folders.settings_file(), b"ageing.handoff_unattended = '100years'").unwrap();
    let mut status = Command::new(env!("CARGO_BIN_EXE_yourturn"));
    let printed = status.args(["status", "--json"]).env_clear().env("HOME", home.path()).output()?.stdout;

    let mut both = [serde_json::from_slice(&printed)?, json(&released("status.json"))];
    for snapshot in &mut both {
        snapshot["sessions"].as_array_mut().unwrap().sort_by_key(|session| session["id"].to_string());
    }
    assert_has_all(&both[0], &both[1], "", |name, new, old| {
        new == old || (name == "root" && new.is_string())
    });
    Ok(())
}
