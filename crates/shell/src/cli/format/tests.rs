use adapters::Excerpt;
use aggregator::{Hidden, Host, Link, Session, Snapshot, State};
use clap::ValueEnum;
use unicode_width::UnicodeWidthStr;

use super::{Bar, table};
use crate::inbox::Inbox;
use crate::inbox::samples::{NOW, busy, session, snapshot};

fn hostile(text: &str) -> Snapshot {
    let title = Some("a\n\x1b[2J~~~\"b\"".to_owned());
    let failed = session("claude/$(id)", State::Failed, 5, "--<b>&#[x]|y", "");
    snapshot([Session { title, excerpt: Excerpt::of(text), ..failed }])
}

fn troubled() -> Snapshot {
    Snapshot {
        paused: true,
        remotes: vec![Link { connected: false, ..link("box") }, link("up")],
        problems: vec!["The settings have an error.".to_owned()],
        ..Snapshot::default()
    }
}

fn link(host: &str) -> Link {
    Link { host: Host::new(host), connected: true }
}

fn plain_table(snapshot: Snapshot, width: Option<usize>) -> String {
    anstream::adapter::strip_str(&table(&Inbox::new(snapshot), NOW, width)).to_string()
}

#[test]
fn the_table_aligns_wide_text_and_keeps_ids_apart() {
    let expected = "\
2 blocked · 1 finished · 1 working · 1 muted
 5m  permission       shop/auth  Claude  5f0c2a91    Bash: ./migrate.sh --env staging
 9m  finished         商店       Codex   0194d298-1  修复了登录页面的错误
47m  question (seen)  web/auth   Claude  77b1e0c4    Follow the OS, or a toggle?
 2m  working          box:ml     Codex   0194d298-2  Train
 1h  finished (seen)  blog       Claude  c41d07be    Done.
 3m  blocked (muted)  loop       Claude  d00d07be    Go on?";
    assert_eq!(plain_table(busy(), None), expected);
}

#[test]
fn in_a_narrow_terminal_the_label_and_the_excerpt_stay() {
    let expected = "\
2 blocked · 1 finished · 1 working · 1 muted
 5m  permission  shop/auth  Bash: ./migrate.sh --env staging
 9m  finished    商店       修复了登录页面的错误
47m  question    web/auth   Follow the OS, or a toggle?
 2m  working     box:ml     Train
 1h  seen        blog       Done.
 3m  muted       loop       Go on?";
    assert_eq!(plain_table(busy(), Some(60)), expected);
    for width in 1..120 {
        assert!(plain_table(busy(), Some(width)).lines().all(|row| row.width() <= width), "{width}");
    }
}

#[test]
fn the_table_says_why_a_row_is_hidden_and_what_is_amiss() {
    let probe =
        Session { hidden: Some(Hidden::Automation), ..session("codex/1", State::Idle, 5, "ci", "Lint") };
    assert_eq!(
        plain_table(snapshot([probe]), None),
        "Nothing needs you.\n 5m  idle  ci  1  [automation] Lint"
    );
    let expected = "\
No recent sessions.
Alerts are paused until `yourturn resume`.
No link to box. Trying again.
The settings have an error.";
    assert_eq!(plain_table(troubled(), None), expected);
}

#[test]
fn bars_sum_up() {
    let one = |state| snapshot([session("codex/1", state, 5, "ml", "exec: make")]);
    let headline = "2 blocked 47m (shop/auth) · 1 finished · 1 working · 1 muted";
    for (bar, snapshot, expected) in [
        (Bar::Short, busy(), "2 blocked 47m · 1 finished · 1 working · 1 muted"),
        (Bar::Short, Snapshot::default(), "idle"),
        (Bar::Short, troubled(), "idle (paused, link lost, problem)"),
        (Bar::Tmux, busy(), &format!("#[bg=colour214]#[fg=colour16]#[bold] {headline} #[default]")),
        (Bar::Tmux, one(State::YourTurn), "#[bg=colour22]#[fg=colour231]#[bold] 1 finished (ml) #[default]"),
        (Bar::Tmux, one(State::Working), "1 working"),
        (Bar::I3blocks, busy(), &format!("{headline}\n2 blocked\n#d97706")),
        (Bar::I3blocks, Snapshot::default(), "idle\nidle"),
        (
            Bar::Waybar,
            one(State::Working),
            r#"{"alt":"working","class":["working"],"text":"1 working","tooltip":"working · 5m · ml · exec: make"}"#,
        ),
        (
            Bar::Swiftbar,
            one(State::Working),
            "1 working | emojize=false symbolize=false\n---\n\
             working · 5m · ml · exec: make | emojize=false symbolize=false \
             bash=yourturn param1=open param2=1 terminal=false",
        ),
    ] {
        assert_eq!(bar.render(&Inbox::new(snapshot), NOW), expected);
    }
}

#[test]
fn markup_in_a_session_stays_text_in_every_bar() {
    for (bar, expected) in [
        (Bar::Short, "1 failed"),
        (Bar::Tmux, "#[bg=colour160]#[fg=colour231]#[bold] 1 failed (--<b>&##[x]|y) #[default]"),
        (Bar::I3blocks, "1 failed (--<b>&#[x]|y)\n1 failed\n#e5484d"),
        (
            Bar::Waybar,
            r#"{"alt":"failed","class":["failed"],"text":"1 failed (--&lt;b&gt;&amp;#[x]|y)","tooltip":"failed · 5m · --&lt;b&gt;&amp;#[x]|y · a  [2J~~~\"b\""}"#,
        ),
        (
            Bar::Swiftbar,
            "1 failed (‐‐<b>&#[x]¦y) | emojize=false symbolize=false color=#e5484d\n---\n\
             failed · 5m · ‐‐<b>&#[x]¦y · a  [2J∼∼∼\"b\" | emojize=false symbolize=false color=#e5484d",
        ),
    ] {
        assert_eq!(bar.render(&Inbox::new(hostile("")), NOW), expected);
    }
}

#[test]
fn a_hostile_or_huge_excerpt_stays_one_line_everywhere() {
    let huge = "<i>x</i> | bash=rm\n---\r\x1b]0;y\x07\u{202e}#(id)\u{2028}".repeat(25_000);
    let (tame, wild) = (Inbox::new(hostile("tame")), Inbox::new(hostile(&huge)));
    let everywhere = |inbox: &Inbox| {
        let bars = Bar::value_variants().iter().map(|bar| bar.render(inbox, NOW));
        bars.chain([plain_table((*inbox.snapshot).clone(), None)]).collect::<Vec<_>>()
    };
    for (tame, wild) in everywhere(&tame).into_iter().zip(everywhere(&wild)) {
        assert_eq!(wild.lines().count(), tame.lines().count(), "{wild}");
        assert!(wild.len() < tame.len() + 400, "{wild}");
        assert!(!wild.contains(|c| c != '\n' && adapters::is_unprintable(c)), "{wild}");
    }
    assert!(!Bar::Waybar.render(&wild, NOW).contains("<i>"));
    assert!(!Bar::Swiftbar.render(&wild, NOW).contains("| bash"));
}

#[test]
fn a_streaming_bar_can_tell_updates_apart() {
    for &bar in Bar::value_variants() {
        let update = bar.render_live(&Inbox::new(busy()), NOW);
        match bar {
            Bar::Swiftbar => assert!(update.starts_with("~~~\n2 blocked 47m (shop/auth) ")),
            _ => assert_eq!(update.lines().count(), 1, "{bar:?}"),
        }
    }
}
