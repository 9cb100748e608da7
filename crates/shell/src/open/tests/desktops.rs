//! GNOME, KDE, macOS and Windows, each with the values that it really has.

use std::time::Duration;

use serde_json::json;

use super::*;

fn on(os: Os, chain: &[&str]) -> World {
    World::of("claude").but(|it| it.os = os).running(chain)
}

const WAYLAND: &str = "WAYLAND_DISPLAY=wayland-0 DISPLAY=:1";
const DBUS: &str = "run dbus-send --print-reply=literal --dest=:1.42";

#[test]
fn konsole_selects_the_tab_and_kwin_raises_the_window() {
    let konsole =
        "KONSOLE_DBUS_SERVICE=:1.42 KONSOLE_DBUS_WINDOW=/Windows/1 KONSOLE_DBUS_SESSION=/Sessions/3";
    let world =
        on(Os::Linux, &["9 konsole", &format!("100 claude {konsole} {WAYLAND} XDG_CURRENT_DESKTOP=KDE")])
            .answering("currentSession", "   int32 3\n");
    world.check(&[
        "Would go to Konsole tab 3.",
        &format!("{DBUS} /Windows/1 org.kde.konsole.Window.setCurrentSession int32:3"),
        "have KWin raise the terminals window",
    ]);
    assert!(!world.user_is_there());
    let x11 = world.running(&["9 konsole", &format!("100 claude {konsole} DISPLAY=:0")]).window(1, 9, "");
    assert!(x11.user_is_there());
    assert!(!x11.answering("currentSession", "   int32 1\n").user_is_there());
}

#[test]
fn gnome_terminal_selects_the_tab_and_on_wayland_that_is_all() {
    let tab = "GNOME_TERMINAL_SERVICE=:1.42 GNOME_TERMINAL_SCREEN=/org/gnome/Terminal/screen/5c1e_07ab";
    let gnome = on(
        Os::Linux,
        &["9 gnome-terminal-", &format!("100 claude {tab} {WAYLAND} XDG_CURRENT_DESKTOP=ubuntu:GNOME")],
    );
    assert!(gnome.plan().to_string().starts_with("Would change nothing"));
    assert_eq!(gnome.presence(), Presence::Unknowable);
    gnome.answering("GetResultMetas", "array [ ]").check(&[
        "Would select its tab, in GNOME Terminal. It has no window that can be raised.",
        &format!(
            "{DBUS} /org/gnome/Terminal/SearchProvider org.gnome.Shell.SearchProvider2.ActivateResult \
             string:5c1e-07ab array:string: uint32:0"
        ),
        "ring the bell of /dev/pts/1",
    ]);
}

#[test]
fn a_click_passes_its_activation_token_to_what_it_starts() {
    let clicked = World::of("codex").but(|it| it.variables.push(("XDG_ACTIVATION_TOKEN", "t1")));
    clicked.but(|it| it.session.client = adapters::Client::Desktop).check(&[
        "Would go to the conversation in the Codex app.",
        "start XDG_ACTIVATION_TOKEN=t1 xdg-open codex://threads/s1",
    ]);
    let ended = clicked.but(|it| (it.session.pid, it.session.live) = (None, Some(false)));
    assert!(ended.plan().to_string().contains("start XDG_ACTIVATION_TOKEN=t1 xterm"));
}

#[test]
fn the_terminals_of_macos_go_by_tty_and_only_with_consent() {
    for (program, app, bundle) in [
        ("/Applications/iTerm.app/Contents/MacOS/iTerm2", "iTerm2", "com.googlecode.iterm2"),
        (
            "/System/Applications/Utilities/Terminal.app/Contents/MacOS/Terminal",
            "Terminal",
            "com.apple.Terminal",
        ),
        ("/Applications/Ghostty.app/Contents/MacOS/ghostty", "Ghostty", "com.mitchellh.ghostty"),
    ] {
        let mac = on(Os::Mac, &[&format!("9 {program}"), "50 login", "100 claude"])
            .but(|it| it.tty = Some("/dev/ttys002"))
            .answering("osascript", "A\t/dev/ttys001\tfalse\t\t\nB\t/dev/ttys002\ttrue\t\t\n");
        mac.check(&[&format!("Would go to the {app} tab on /dev/ttys002."), "run osascript -e <script> B"]);
        assert!(mac.user_is_there());
        assert!(!mac.but(|it| it.tty = Some("/dev/ttys001")).user_is_there());

        assert!(!mac.but(|it| it.consent_status = -1744).user_is_there());
        mac.but(|it| it.consent_status = -1743).check(&[
            &format!(
                "Would go to {app}. To have the tab selected too, allow yourturn to control {app} in System \
                 Settings > Privacy & Security > Automation."
            ),
            &format!("run open -b {bundle}"),
        ]);
    }
}

#[test]
fn without_a_tty_a_folder_or_a_title_of_its_own_will_do() {
    let ghostty = |other_folder: &str, title: &str| {
        on(Os::Mac, &["100 claude TERM_PROGRAM=ghostty"]).answering(
            "osascript",
            format!("A\t\tfalse\t{other_folder}\tvim\nB\t\ttrue\t{FOLDER}\t{title}\n"),
        )
    };
    for unique in [ghostty("/srv", ""), ghostty(FOLDER, "✳ Fix the login")] {
        unique.check(&["Would go to the Ghostty tab on /dev/pts/1.", "run osascript -e <script> B"]);
        assert!(!unique.user_is_there());
    }
    ghostty(FOLDER, "zsh").check(&[
        "Would go to Ghostty. If it has several tabs, pick the sessions.",
        "run open -b com.mitchellh.ghostty",
    ]);
}

#[test]
fn wezterm_on_macos_may_bring_up_another_window() {
    let pane = |id: u64| json!({"pane_id": id, "window_id": id, "title": ""});
    let wezterm =
        on(Os::Mac, &["9 /Applications/WezTerm.app/Contents/MacOS/wezterm-gui", "100 claude WEZTERM_PANE=4"]);
    let plan = |panes| wezterm.clone().answering("list --", panes).plan().to_string();
    assert!(plan(json!([pane(4)])).starts_with("Would go to WezTerm pane 4.\n"));
    assert!(plan(json!([pane(4), pane(5)])).contains("Another of its windows may be in front."));
}

#[test]
fn windows_terminal_is_found_through_the_console_where_it_is_no_ancestor() {
    let world = on(Os::Windows, &["1 explorer", "50 pwsh", "100 claude"])
        .window(1, 1, "Files")
        .window(2, 9, "a")
        .window(3, 9, "b");
    assert!(!world.plan().goes_somewhere());
    assert!(world.answering("console-window 100", "3\n").plan().to_string().ends_with("raise window 0x3"));
}

#[test]
fn a_parent_that_is_younger_than_its_child_is_a_stranger() {
    let world = on(Os::Windows, &["9 notepad", "100 claude"]).window(1, 9, "Untitled");
    assert!(world.plan().goes_somewhere());
    assert!(!world.but(|it| it.processes[1].age = Duration::from_secs(600)).plan().goes_somewhere());
}
