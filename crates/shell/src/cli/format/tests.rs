use std::sync::Arc;

use adapters::{Reason, SessionId};
use aggregator::{Hidden, Host, Link, Session, Snapshot, State};
use clap::ValueEnum;
use jiff::{SignedDuration, Timestamp};
use unicode_width::UnicodeWidthStr;

use super::{Bar, table};

const NOW: Timestamp = Timestamp::constant(1_800_000_000, 0);

fn session(provider: &str, id: &str, state: State, project: &str, title: &str) -> Session {
    let since = NOW - SignedDuration::from_mins(5);
    Session {
        project: Some(project.to_owned()),
        title: Some(title.to_owned()),
        ..Session::new(provider.parse().unwrap(), SessionId::new(id), state, since)
    }
}

fn snapshot(sessions: impl IntoIterator<Item = Session>) -> Snapshot {
    Snapshot { sessions: sessions.into_iter().map(Arc::new).collect(), ..Snapshot::default() }
}

fn busy() -> Snapshot {
    snapshot([
        Session {
            reason: Some(Reason::Permission),
            ..session("claude", "5f0c2a91-77aa", State::NeedsInput, "shop-api", "Run the migration")
        },
        session("codex", "0194d298-1abc", State::YourTurn, "商店", "修复登录页面的错误"),
        Session {
            host: Some(Host::new("box")),
            ..session("codex", "0194d298-2def", State::Working, "ml", "Train")
        },
        Session { acknowledged: true, ..session("claude", "c41d07be-0000", State::YourTurn, "blog", "Edit") },
    ])
}

fn hostile() -> Snapshot {
    snapshot([session("claude", "$(id)", State::Failed, "--<b>&#[x]|y", "a\n\x1b[2J~~~\"b\"")])
}

fn troubled() -> Snapshot {
    Snapshot {
        paused: true,
        remotes: vec![
            Link { host: Host::new("box"), connected: false },
            Link { host: Host::new("up"), connected: true },
        ],
        problems: vec!["The settings have an error.".to_owned()],
        ..Snapshot::default()
    }
}

fn plain_table(snapshot: &Snapshot, width: Option<usize>) -> String {
    anstream::adapter::strip_str(&table(snapshot, NOW, width)).to_string()
}

#[test]
fn the_table_aligns_wide_text_and_keeps_ids_apart() {
    let expected = "\
ID          AGENT   STATE             AGE  PROJECT   TITLE
5f0c2a91    claude  needs permission  5m   shop-api  Run the migration
0194d298-1  codex   finished          5m   商店      修复登录页面的错误
0194d298-2  codex   working           5m   box:ml    Train
c41d07be    claude  finished (seen)   5m   blog      Edit";
    assert_eq!(plain_table(&busy(), None), expected);
}

#[test]
fn no_row_is_wider_than_the_terminal() {
    for width in 0..80 {
        assert!(plain_table(&busy(), Some(width)).lines().all(|row| row.width() <= width), "{width}");
    }
    assert!(plain_table(&busy(), Some(61)).contains("商店      修复登…\n"));
}

#[test]
fn the_table_says_why_a_row_is_hidden_and_what_is_amiss() {
    let probe =
        Session { hidden: Some(Hidden::Automation), ..session("codex", "1", State::Idle, "ci", "Lint") };
    assert!(plain_table(&snapshot([probe]), None).ends_with("ci       [automation] Lint"));
    let expected = "\
No recent sessions.
Alerts are paused until `yourturn resume`.
No link to box. Trying again.
The settings have an error.";
    assert_eq!(plain_table(&troubled(), None), expected);
}

#[test]
fn a_title_cannot_steer_the_terminal() {
    assert!(table(&hostile(), NOW, None).ends_with("a  [2J~~~\"b\""));
}

#[test]
fn bars_sum_up() {
    let calm = || snapshot([session("codex", "1", State::Working, "ml", "Train")]);
    for (bar, snapshot, expected) in [
        (Bar::Short, busy(), "1 needs input, 1 finished, 1 working"),
        (Bar::Short, Snapshot::default(), "idle"),
        (Bar::Short, troubled(), "idle (paused, link lost, problem)"),
        (Bar::Tmux, busy(), "#[fg=black,bg=#d97706] shop-api needs permission +1 #[default]"),
        (Bar::Tmux, calm(), "1 working"),
        (Bar::I3blocks, busy(), "shop-api needs permission +1\n2 waiting\n#d97706"),
        (Bar::I3blocks, calm(), "1 working\nworking"),
        (
            Bar::Waybar,
            calm(),
            r#"{"alt":"working","class":["working"],"text":"1 working","tooltip":"Codex working · 5m · ml · Train"}"#,
        ),
        (
            Bar::Swiftbar,
            calm(),
            "1 working | emojize=false symbolize=false\n---\n\
             Codex working · 5m · ml · Train | emojize=false symbolize=false \
             bash=yourturn param1=open param2=1 terminal=false",
        ),
    ] {
        assert_eq!(bar.render(&snapshot, NOW), expected);
    }
}

#[test]
fn markup_in_a_session_stays_text_in_every_bar() {
    for (bar, expected) in [
        (Bar::Short, "1 failed"),
        (Bar::Tmux, "#[fg=black,bg=#e5484d] --<b>&##[x]|y failed #[default]"),
        (Bar::I3blocks, "--<b>&#[x]|y failed\n1 waiting\n#e5484d"),
        (
            Bar::Waybar,
            r#"{"alt":"failed","class":["failed"],"text":"--&lt;b&gt;&amp;#[x]|y failed","tooltip":"Claude failed · 5m · --&lt;b&gt;&amp;#[x]|y · a  [2J~~~\"b\""}"#,
        ),
        (
            Bar::Swiftbar,
            "‐‐<b>&#[x]¦y failed | emojize=false symbolize=false color=#e5484d\n---\n\
             Claude failed · 5m · ‐‐<b>&#[x]¦y · a  [2J∼∼∼\"b\" | emojize=false symbolize=false color=#e5484d",
        ),
    ] {
        assert_eq!(bar.render(&hostile(), NOW), expected);
    }
}

#[test]
fn a_streaming_bar_can_tell_updates_apart() {
    for &bar in Bar::value_variants() {
        let update = bar.render_live(&busy(), NOW);
        match bar {
            Bar::Swiftbar => assert!(update.starts_with("~~~\nshop-api needs permission +1 |")),
            _ => assert_eq!(update.lines().count(), 1, "{bar:?}"),
        }
    }
}
