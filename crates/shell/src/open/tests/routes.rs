use adapters::{Client, SessionId};
use anyhow::bail;

use super::remotes::remote;
use super::*;
use crate::open::Outcome;

const RESUMED: &str = "Would resume it in a new terminal.";
const IN_FOLDER: &str = "sh -c cd $1 && shift && exec $@ sh /home/dev/shop";
const REGISTERED: &str = r#"{"pid":7,"sessionId":"s1"}"#;

fn ended(provider: &str) -> World {
    World::of(provider).but(|it| (it.session.pid, it.session.live) = (None, Some(false)))
}

fn desktop(provider: &str) -> World {
    World::of(provider).but(|it| it.session.client = Client::Desktop)
}

#[test]
fn an_ended_session_resumes_in_a_terminal() {
    let claude = ended("claude");
    claude.check(&[RESUMED, &format!("start xterm -e {IN_FOLDER} claude --resume s1")]);
    claude.but(|it| it.session.root = Some("/work".into())).check(&[
        RESUMED,
        &format!("start xterm -e {IN_FOLDER} env CLAUDE_CONFIG_DIR=/work claude --resume s1"),
    ]);
    claude.but(|it| it.settings.commands.terminal = vec!["foot".into()]).check(&[
        "Would resume it in a new foot window.",
        &format!("start foot {IN_FOLDER} claude --resume s1"),
    ]);
    claude
        .but(|it| it.os = Os::Mac)
        .check(&[RESUMED, &format!("start osascript -e <script> {IN_FOLDER} claude --resume s1")]);
    claude.but(|it| it.os = Os::Windows).check(&[
        RESUMED,
        "start NoDefaultCurrentDirectoryInExePath=1 cmd /C start claude --resume s1 (in /home/dev/shop)",
    ]);
    claude
        .but(|it| (it.variables, it.has_terminal) = (vec![], true))
        .check(&["Would resume it in this terminal.", "run claude --resume s1 (in /home/dev/shop)"]);
    ended("codex")
        .but(|it| it.variables.push(("SHELL", "zsh")))
        .check(&[RESUMED, &format!("start xterm -e zsh -l -i -c exec $@ sh {IN_FOLDER} codex resume s1")]);
    claude.but(|it| it.session.cwd = Some("/gone".into())).check(&[
        "Would change nothing: its folder is not there. To resume the session, run `claude --resume s1` \
         (folder /gone).",
    ]);
}

#[test]
fn a_background_session_is_attached_unless_a_terminal_has_done_that() {
    let background = World::of("claude")
        .running(&["7 claude"])
        .but(|it| it.registry_entry = Some(r#"{"pid":7,"sessionId":"s1","jobId":"9d30"}"#));
    assert!(background.plan().to_string().contains(" claude attach 9d30"), "{}", background.plan());
    let attached = background.running(&["5 xterm", "8 claude attach 9d30 DISPLAY=:0"]).window(1, 5, "");
    assert!(attached.plan().to_string().starts_with("Would go to xterm"), "{}", attached.plan());
}

#[test]
fn claude_is_never_started_on_a_session_that_may_be_alive() {
    let unknown = ended("claude").but(|it| it.session.live = None);
    let stays = "Would change nothing";
    let other = r#"{"pid":7,"sessionId":"s2"}"#;
    let with_claude =
        |world: &World| world.clone().running(&["5 xterm", "7 claude DISPLAY=:0"]).window(1, 5, "");
    for (index, (world, expected)) in [
        (unknown.clone(), RESUMED),
        (with_claude(&unknown), stays),
        (with_claude(&unknown).but(|it| it.registry_entry = Some(other)), RESUMED),
        (with_claude(&unknown).but(|it| it.processes[1].cwd = Some("/srv".into())), RESUMED),
        (with_claude(&ended("claude")).but(|it| it.registry_entry = Some(REGISTERED)), "Would go to xterm"),
        (ended("claude").running(&["7 claude --resume s1"]), stays),
        (unknown.clone().running(&["7 node /lib/claude-code/cli.js"]), stays),
        (unknown.but(|it| it.registry_entry = Some(REGISTERED)), stays),
        (unknown.but(|it| it.session.live = Some(true)), stays),
        (ended("claude").but(|it| it.registry_entry = Some(REGISTERED)), RESUMED),
    ]
    .into_iter()
    .enumerate()
    {
        assert!(world.plan().to_string().starts_with(expected), "{index}: {}", world.plan());
    }
}

#[test]
fn a_thread_of_the_codex_daemon_is_found_by_title_or_by_a_folder_of_its_own() {
    let clients = |first: &str, second: &str| {
        World::of("codex")
            .running(&["1 xterm", "11 codex DISPLAY=:0", "100 codex app-server"])
            .running(&["2 xterm", "12 codex DISPLAY=:0"])
            .window(1, 1, first)
            .window(2, 2, second)
    };
    let (first, second) = ("Would go to xterm (process 1).", "Would go to xterm (process 2).");
    let either = "Would change nothing: the session could be in xterm (process 1) or xterm (process 2)";
    for (world, expected, is_there) in [
        (clients("Fix the login | shop", "Other | shop"), first, true),
        (clients("Other | shop", "[ ! ] Action Required | Fix the login | shop"), second, false),
        (clients("shop", "⠙ Fix the... | shop"), second, false),
        (clients("shop", "Fix the login page | shop"), first, false),
        (clients("Fix the login | shop", "Fix the login | shop"), either, false),
        (clients("shop", "shop"), either, false),
        (clients("shop", "web").but(|it| it.processes[4].cwd = Some("/web".into())), first, false),
        (clients("Other | shop", "Another | shop"), RESUMED, false),
    ] {
        assert!(world.plan().to_string().starts_with(expected), "{:?}: {}", world.windows, world.plan());
        assert_eq!(world.user_is_there(), is_there, "{:?}", world.windows);
    }
}

#[test]
fn desktop_apps_get_their_own_link() {
    desktop("claude").but(|it| it.session.client_id = Some("local_1".into())).check(&[
        "Would go to the conversation in Claude Desktop.",
        "open claude://claude.ai/epitaxy/local_1",
    ]);
    desktop("codex").but(|it| it.os = Os::Mac).check(&[
        "Would go to the conversation in the Codex app.",
        "run open -b com.openai.codex codex://threads/s1",
    ]);
    desktop("claude").but(|it| it.session.client_id = Some("local_1&prompt=x".into())).check(&[
        "Would go to Claude Desktop. The conversation has no link: search for its title, which is on the \
         clipboard.",
        "open claude://",
        "copy the title with xclip -selection clipboard",
    ]);
}

#[test]
fn an_odd_id_goes_nowhere() {
    for id in ["", "-x", "a b", "a;b", "$(a)", "../a", "a\n", "é"] {
        for world in [remote("'ssh'"), ended("claude"), ended("codex")] {
            world
                .but(|it| it.session.id = SessionId::new(id))
                .check(&["Would change nothing: the sessions id is not safe to pass on."]);
        }
    }
}

#[test]
fn the_outcome_owns_up_to_a_step_that_failed() {
    let plan = desktop("claude").plan();
    let mut no_clipboard = |step: &Step| match step {
        Step::Copy { .. } => bail!("cannot run xclip"),
        _ => Ok(()),
    };
    let outcome = plan.clone().carry_out(&mut no_clipboard);
    assert!(outcome.is_reached());
    assert_eq!(
        outcome.to_string(),
        "Went to Claude Desktop. Its title could not be copied: cannot run xclip."
    );

    let refused = Outcome::NotReached("Cannot go to Claude Desktop: no app.".to_owned());
    assert_eq!(plan.carry_out(&mut |_| bail!("no app")), refused);
    let nowhere = remote("'ssh'").but(|it| it.settings.remote.clear()).plan().carry_out(&mut |_| Ok(()));
    assert!(!nowhere.is_reached() && nowhere.to_string().starts_with("Changed nothing"));
}

#[test]
fn a_window_that_does_not_come_forward_rings_and_is_not_reached() {
    let xterm = World::of("claude").running(&["5 xterm", "100 claude DISPLAY=:0"]).window(1, 5, "");
    let outcome = xterm.plan().carry_out(&mut |step| match step {
        Step::Raise { .. } => bail!("refused"),
        _ => Ok(()),
    });
    let why = "Cannot go to xterm (process 5): refused. Its terminal's bell has rung.";
    assert_eq!(outcome, Outcome::NotReached(why.to_owned()));
}
