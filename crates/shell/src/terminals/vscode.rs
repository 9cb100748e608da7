//! VS Code and its forks: the window that has the session's folder, then the agent's panel.
//!
//! `code FOLDER` is no way there: unless that very folder is open, it makes a new window.

use std::path::{Path, PathBuf};

use adapters::{Client, is_plain_word};
use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::host::Host;
use super::machine::{Lineage, Step};
use super::{Search, Seat, only, window};

pub(super) const HOST: Host =
    Host { is: |name| editor(name).is_some(), find, hides_focus: true, ..Host::MUTE };

struct Editor {
    /// Also the name of its data folder.
    name: &'static str,
    process: &'static str,
    scheme: &'static str,
}

const EDITORS: &[Editor] = &[
    Editor { name: "Code - Insiders", process: "code-insiders", scheme: "vscode-insiders" },
    Editor { name: "Code", process: "code", scheme: "vscode" },
    Editor { name: "Cursor", process: "cursor", scheme: "cursor" },
    Editor { name: "VSCodium", process: "codium", scheme: "vscodium" },
    Editor { name: "Windsurf", process: "windsurf", scheme: "windsurf" },
];

/// On macOS the panes belong to processes such as "Code Helper (Plugin)".
fn editor(process: &str) -> Option<&'static Editor> {
    let name = process.split(" helper").next()?;
    EDITORS.iter().find(|editor| name == editor.process || name.eq_ignore_ascii_case(editor.name))
}

fn find(search: &Search, lineage: &Lineage) -> Option<Seat> {
    let session = search.session;
    let editor = editor(&lineage.terminal()?.name)?;
    let cwd = Path::new(session.cwd.as_ref()?);
    let mut seat = match window::mac_app(search, lineage) {
        Some(open) => {
            let folder = only(open_folders(search, editor)?.into_iter().filter(|it| cwd.starts_with(it)))?;
            Seat { steps: vec![Step::Run(open.with(&[folder.to_str()?]))], ..Seat::default() }
        }
        // A title reads "file - folder - Visual Studio Code".
        None => window::raise(search, lineage, |it| {
            it.title.rsplit(" - ").skip(1).take(2).any(|part| cwd.iter().any(|folder| folder == part))
        }),
    };
    seat.place = format!("a window of {}", editor.name);
    seat.focused = false;
    // In any other window, the link would start the session a second time.
    if !seat.steps.is_empty() {
        match (session.client, session.provider.editor_link(), session.id.as_str()) {
            (Client::Editor, Some(link), id) if is_plain_word(id) => {
                seat.steps.push(Step::OpenLink(format!("{}://{link}{id}", editor.scheme)));
            }
            _ => seat.caveat = Some(window::PICK_THE_TAB.to_owned()),
        }
    }
    Some(seat)
}

/// The folders of the editor's windows on macOS.
fn open_folders(search: &Search, editor: &Editor) -> Option<Vec<PathBuf>> {
    let data = search.home?.join("Library/Application Support").join(editor.name);
    let storage: Value = search.facts.read(&data.join("User/globalStorage/storage.json"))?.parse().ok()?;
    let path = |folder: &Value| {
        let encoded = folder["folderUri"].as_str()?.strip_prefix("file://")?;
        Some(PathBuf::from(&*percent_decode_str(encoded).decode_utf8().ok()?))
    };
    Some(storage["backupWorkspaces"]["folders"].as_array()?.iter().filter_map(path).collect())
}
