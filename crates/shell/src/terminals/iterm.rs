//! iTerm2: the session that has the process's tty.

use super::apple::Scripts;
use super::host::Host;

pub(super) const HOST: Host = Host {
    is: |name| name == "iterm2" || name.starts_with("itermserver"),
    term_program: Some("iTerm.app"),
    find: |search, lineage| SCRIPTS.find(search, lineage),
    title: |facts, lineage| SCRIPTS.title(facts, lineage),
    ..Host::MUTE
};

pub(super) const SCRIPTS: Scripts = Scripts {
    app: "iTerm2",
    bundle: "com.googlecode.iterm2",
    list: r#"on run {gap}
set found to ""
tell application id "com.googlecode.iterm2"
    set inFront to ""
    try
        if frontmost then set inFront to unique id of current session of current window
    end try
    repeat with w in windows
        repeat with t in tabs of w
            repeat with s in sessions of t
                set paneId to unique id of s
                set found to found & paneId & gap & (tty of s) & gap & (paneId is inFront) & gap & gap & (name of s) & linefeed
            end repeat
        end repeat
    end repeat
end tell
return found
end run"#,
    select: r#"on run {wanted}
tell application id "com.googlecode.iterm2"
    repeat with w in windows
        repeat with t in tabs of w
            repeat with s in sessions of t
                if unique id of s is wanted then
                    select s
                    select t
                    select w
                    activate
                    return
                end if
            end repeat
        end repeat
    end repeat
end tell
error "the pane has closed"
end run"#,
};
