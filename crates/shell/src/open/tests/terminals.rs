use adapters::{Client, Panes};
use serde_json::json;

use super::*;
use crate::terminals::PanesOf;

fn claude(chain: &[&str]) -> World {
    World::of("claude").running(chain)
}

fn on(os: Os, chain: &[&str]) -> World {
    World::of("claude").but(|it| it.os = os).running(chain)
}

#[test]
fn tmux_uses_the_client_that_has_the_session_and_finds_the_window_from_that() {
    let tmux = |clients: &str| {
        claude(&["9 tmux", "100 claude TMUX=/sock,9,0 DISPLAY=:0 WINDOWID=2"])
            .running(&["1 xterm", "11 tmux DISPLAY=:0"])
            .running(&["2 xterm", "12 tmux DISPLAY=:0"])
            .window(1, 1, "")
            .window(2, 2, "")
            .answering("list-panes", format!("pane 100 $1 @2 %3 11 work:0.1 x\n{clients}").replace(' ', "\t"))
    };
    let switch = |client| format!("run tmux -S /sock switch-client -c {client} -t $1:@2.%3");
    let both = tmux("client 11 $1 5 focused a\nclient 12 $0 9 focused b");
    both.check(&["Would go to tmux pane work:0.1, in xterm (process 1).", &switch("a"), "raise window 0x1"]);
    assert!(both.user_is_there());
    let elsewhere = tmux("client 11 $0 5 focused a\nclient 12 $0 9 focused b");
    elsewhere.check(&[
        "Would go to tmux pane work:0.1, in xterm (process 2).",
        &switch("b"),
        "raise window 0x2",
    ]);
    for unproven in
        [elsewhere, tmux("client 12 $1 5 focused b"), tmux("client 11 $1 5 control-mode a"), tmux("")]
    {
        assert!(!unproven.user_is_there());
    }
    both.but(|it| (it.has_terminal, it.variables) = (true, vec![("SSH_TTY", "/dev/pts/9")])).check(&[
        "Would go to tmux pane work:0.1, in this terminal.",
        "run tmux -S /sock attach -t $1:@2.%3",
    ]);
}

/// The agent's pane, and one client with these variables, last use and flags.
fn tmux_with_client(variables: &str, used_and_flags: &str) -> World {
    let listing = format!("pane 100 $1 @2 %3 11 work:0.1 Ready\nclient 11 $1 {used_and_flags} a");
    claude(&["9 tmux", "100 claude TMUX=/sock,9,0 TMUX_PANE=%3"])
        .running(&["1 terminal", &format!("11 tmux {variables}")])
        .answering("list-panes", listing.replace(' ', "\t"))
}

#[test]
fn with_no_desktop_the_user_is_at_a_client_that_was_used_lately() {
    for (variables, used_and_flags, expected) in [
        ("SSH_TTY=/dev/pts/1 DISPLAY=localhost:10", "971 attached,focused", true),
        ("", "971 attached,focused", true),
        ("", "970 attached,focused", false),
        ("", "999 attached", false),
        ("WAYLAND_DISPLAY=wayland-0", "999 attached,focused", false),
    ] {
        let world = tmux_with_client(variables, used_and_flags);
        assert_eq!(world.user_is_there(), expected, "{variables} {used_and_flags}");
    }
}

#[test]
fn a_server_whose_socket_shows_no_client_is_not_asked() {
    let world = tmux_with_client("", "999 attached,focused");
    assert!(world.but(|it| it.is_executable = Some(true)).user_is_there());
    assert!(!world.but(|it| it.is_executable = Some(false)).user_is_there());
}

#[test]
fn a_pane_in_a_window_that_cannot_be_raised_is_reached_only_from_within() {
    let gnome = tmux_with_client("WAYLAND_DISPLAY=wayland-0", "5 focused");
    let switch = "run tmux -S /sock switch-client -c a -t $1:@2.%3";
    gnome.check(&[
        "Would select tmux pane work:0.1, in terminal (process 1). It has no window that can be raised.",
        switch,
        "ring the bell of /dev/pts/1",
    ]);
    assert!(!gnome.plan().carry_out(&mut |_| Ok(())).is_reached());
    gnome
        .but(|it| it.variables.push(("TMUX", "/sock,9,0")))
        .check(&["Would go to tmux pane work:0.1.", switch]);
}

#[test]
fn a_pane_is_read_only_if_it_is_the_agents_own() {
    let read = |world: &World| (PanesOf(world).title(Pid(AGENT)), PanesOf(world).text(Pid(AGENT)));
    let tmux = tmux_with_client("", "5 focused");
    let own = tmux.clone().answering("capture-pane", "100\nProceed?\n");
    assert_eq!(read(&own), (Some("Ready".into()), Some("Proceed?\n".into())));
    assert_eq!(read(&tmux.answering("capture-pane", "77\nProceed?\n")).1, None);
    let in_vim = own.running(&["9 tmux", "50 nvim", "100 claude TMUX=/sock,9,0 TMUX_PANE=%3"]);
    assert_eq!(read(&in_vim), (None, None));
    let window = |terminal| claude(&[terminal, "100 claude DISPLAY=:0"]).window(1, 9, "Ready");
    assert_eq!(read(&window("9 xterm")), (Some("Ready".into()), None));
    assert_eq!(read(&window("9 terminal-with-tabs")), (None, None));
}

#[test]
fn zellij_selects_the_pane_if_it_can() {
    let zellij = claude(&["9 zellij --server", "100 claude ZELLIJ_SESSION_NAME=work ZELLIJ_PANE_ID=3"])
        .running(&["1 xterm", "11 zellij DISPLAY=:0"])
        .window(1, 1, "")
        .answering("list-clients", "CLIENT_ID ZELLIJ_PANE_ID RUNNING_COMMAND\n1 terminal_2 vim")
        .answering("--version", "zellij 0.44.1");
    let goal = "Would go to pane 3 of zellij session work, in xterm (process 1).";
    zellij.check(&[goal, "run zellij --session=work action focus-pane-id terminal_3", "raise window 0x1"]);
    assert!(!zellij.user_is_there());
    let old = zellij.answering("--version", "zellij 0.43.1");
    old.check(&[
        &format!("{goal} Pick the pane there: selecting it takes zellij 0.44.1."),
        "raise window 0x1",
    ]);
    assert!(old.answering("list-clients", "CLIENT_ID\n1 terminal_3 claude").user_is_there());
}

#[test]
fn kitty_selects_the_pane_only_with_remote_control() {
    let kitty = claude(&["9 kitty", "100 claude KITTY_LISTEN_ON=unix:/k DISPLAY=:0 WINDOWID=2"]);
    let kitty = kitty.window(2, 9, "").window(1, 9, "");
    kitty.check(&[
        "Would go to kitty (process 9). If it has several tabs, pick the sessions.",
        "raise window 0x2",
    ]);
    assert!(!kitty.user_is_there());
    for in_front in [true, false] {
        let pane = json!({"id": 4, "pid": 100, "title": "", "is_focused": true});
        let tab = json!({"title": "", "is_focused": in_front, "windows": [pane]});
        let listing = json!([{"platform_window_id": 1, "is_focused": true, "tabs": [tab]}]);
        let kitty = kitty.clone().answering("socket /k", json!({"ok": true, "data": listing.to_string()}));
        let select = "run kitty @ --to unix:/k focus-window --match id:4";
        kitty.check(&["Would go to kitty pane 4.", select, "raise window 0x1"]);
        assert_eq!(kitty.user_is_there(), in_front);
    }
}

#[test]
fn wezterm_activates_the_pane() {
    let wezterm =
        claude(&["9 /bin/wezterm-gui", "100 claude WEZTERM_PANE=4 WEZTERM_UNIX_SOCKET=/w DISPLAY=:0"])
            .window(1, 9, "[1/2] vim")
            .window(2, 9, "top")
            .answering("list --", json!([{"pane_id": 4, "title": "", "window_title": "vim"}]))
            .answering("list-clients", json!([{"focused_pane_id": 4}]));
    wezterm.check(&[
        "Would go to WezTerm pane 4.",
        "run WEZTERM_UNIX_SOCKET=/w /bin/wezterm cli --no-auto-start activate-pane --pane-id 4",
        "raise window 0x1",
    ]);
    assert!(wezterm.user_is_there());
    assert!(!wezterm.answering("list-clients", json!([{"focused_pane_id": 5}])).user_is_there());
}

#[test]
fn an_editor_gets_its_link_only_in_the_right_window() {
    let code = claude(&["8 code", "9 code", "100 claude DISPLAY=:0"])
        .but(|it| it.session.client = Client::Editor)
        .window(1, 8, "shop.rs - web - Visual Studio Code")
        .window(2, 8, "main.rs - shop - Visual Studio Code");
    let (goal, link) =
        ("Would go to a window of Code.", "open vscode://anthropic.claude-code/open?session=s1");
    code.check(&[goal, "raise window 0x2", link]);
    code.window(3, 8, "shop - Visual Studio Code").check(&[
        "Would change nothing: the session is in a window of Code (folder /home/dev/shop). Any of its 3 \
         windows could be the one.",
        "ring the bell of /dev/pts/1",
    ]);
    let storage = r#"{"backupWorkspaces": {"folders": [{"folderUri": "file:///home/%64ev"}]}}"#;
    on(Os::Mac, &["9 '/Apps/VS.app/Helper.app/Code Helper'", "100 claude"])
        .but(|it| it.files.push(("Code/User/globalStorage/storage.json", storage)))
        .check(&[
            &format!("{goal} If it has several tabs, pick the sessions."),
            "run open -a /Apps/VS.app /home/dev",
        ]);
}

#[test]
fn a_terminal_with_tabs_is_raised_by_title_and_never_proves_presence() {
    let terminal = on(Os::Windows, &["1 explorer", "9 WindowsTerminal", "100 claude"]);
    let terminal = terminal.window(2, 9, "✳ Fix the login").window(1, 1, "Files").window(3, 9, "PowerShell");
    assert!(terminal.plan().to_string().ends_with("raise window 0x2"));
    assert_eq!(terminal.presence(), Presence::Unknowable);
    assert!(terminal.window(4, 9, "Fix the login").plan().to_string().starts_with("Would change nothing"));
}

#[test]
fn the_terminal_that_started_the_terminal_is_the_wrong_one() {
    claude(&["1 xterm", "9 ptyxis", "100 claude DISPLAY=:0 WINDOWID=1 TMUX=/sock,3,0"]).window(1, 1, "").check(&[
        "Would change nothing: the session is in ptyxis (process 9) (folder /home/dev/shop). It has no window \
         that can be raised.",
        "ring the bell of /dev/pts/1",
    ]);
}

#[test]
fn an_editor_in_between_leaves_presence_unproven() {
    let behind = |wrapper| claude(&["1 xterm", wrapper, "100 claude DISPLAY=:0"]).window(1, 1, "");
    assert!(behind("9 sudo").user_is_there());
    assert!(!behind("9 nvim").check(&["Would go to xterm (process 1).", "raise window 0x1"]).user_is_there());
}

#[test]
fn sway_and_hyprland_focus_the_window() {
    let goal = "Would go to foot (process 9).";
    let tree = json!({"id": 1, "focused": false, "floating_nodes": [{"id": 7, "pid": 9, "focused": true}]});
    let sway = claude(&["9 foot", "100 claude SWAYSOCK=/s"]).answering("get_tree", tree);
    assert!(sway.check(&[goal, "run swaymsg -s /s [con_id=7] focus"]).user_is_there());

    let hyprland = claude(&["9 foot", "100 claude HYPRLAND_INSTANCE_SIGNATURE=h"])
        .answering("clients", json!([{"address": "0xab", "pid": 9, "title": ""}]));
    let dispatch = "run HYPRLAND_INSTANCE_SIGNATURE=h hyprctl dispatch";
    assert!(!hyprland.check(&[goal, &format!("{dispatch} focuswindow address:0xab")]).user_is_there());
    hyprland
        .answering("status", "configProvider: lua")
        .check(&[goal, &format!("{dispatch} hl.dsp.focus({{ window = address:0xab }})")]);
}
