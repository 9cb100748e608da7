//! Ghostty 1.3 and later on macOS: by tty where it tells that, else by a folder or title that one pane has.

use super::apple::Scripts;
use super::host::Host;

pub(super) const HOST: Host = Host {
    is: |name| name == "ghostty",
    term_program: Some("ghostty"),
    find: |search, lineage| SCRIPTS.find(search, lineage),
    title: |facts, lineage| SCRIPTS.title(facts, lineage),
    ..Host::MUTE
};

pub(super) const SCRIPTS: Scripts = Scripts {
    app: "Ghostty",
    bundle: "com.mitchellh.ghostty",
    list: r#"on run {gap}
set found to ""
tell application id "com.mitchellh.ghostty"
    set inFront to ""
    try
        if frontmost then set inFront to id of focused terminal of selected tab of front window
    end try
    repeat with t in terminals
        set device to ""
        try
            set device to tty of t
        end try
        set paneId to id of t
        set found to found & paneId & gap & device & gap & (paneId is inFront) & gap & (working directory of t) & gap & (name of t) & linefeed
    end repeat
end tell
return found
end run"#,
    select: r#"on run {wanted}
tell application id "com.mitchellh.ghostty"
    focus (first terminal whose id is wanted)
    activate
end tell
end run"#,
};
