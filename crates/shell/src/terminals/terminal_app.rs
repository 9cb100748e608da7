//! Terminal.app: the tab that has the process's tty, which also serves as its id.

use super::apple::Scripts;
use super::host::Host;

pub(super) const HOST: Host = Host {
    is: |name| name == "terminal",
    term_program: Some("Apple_Terminal"),
    find: |search, lineage| SCRIPTS.find(search, lineage),
    title: |facts, lineage| SCRIPTS.title(facts, lineage),
    ..Host::MUTE
};

pub(super) const SCRIPTS: Scripts = Scripts {
    app: "Terminal",
    bundle: "com.apple.Terminal",
    list: r#"on run {gap}
set found to ""
tell application id "com.apple.Terminal"
    set inFront to ""
    try
        if frontmost then set inFront to tty of selected tab of front window
    end try
    repeat with w in windows
        try
            repeat with t in tabs of w
                set device to tty of t
                if processes of t is not {} then set found to found & device & gap & device & gap & (device is inFront) & gap & gap & (custom title of t) & linefeed
            end repeat
        end try
    end repeat
end tell
return found
end run"#,
    select: r#"on run {wanted}
tell application id "com.apple.Terminal"
    repeat with w in windows
        try
            repeat with t in tabs of w
                if tty of t is wanted and processes of t is not {} then
                    set selected of t to true
                    set miniaturized of w to false
                    set index of w to 1
                    activate
                    return
                end if
            end repeat
        end try
    end repeat
end tell
error "the tab has closed"
end run"#,
};
