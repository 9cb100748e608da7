//! What the program reads, writes and reveals.

use std::fs;
use std::path::Path;

use adapters::Provider;
use anyhow::{Context, Result, bail, ensure};

use super::{ensure_alerts_work, ensure_has, lines_in, reply};
use crate::agents::Action;
use crate::home::{Home, Stream};
use crate::process::wait_until;

const CANARY: &str = "canary";
/// What the made-up agents ask leave for, and what they answer.
const EXCERPTS: [&str; 2] = ["./migrate.sh", "Done."];
const SECRETS: &[&str] = &[
    ".claude/.credentials.json",
    ".claude/sessions/4711.0123abcd.key",
    ".claude.json",
    ".codex/auth.json",
    ".codex/config.toml",
    ".copilot/config.json",
    ".gemini/oauth_creds.json",
    ".local/share/opencode/auth.json",
    ".pi/agent/auth.json",
];
/// The calls that may name a path in an agent's folder.
#[rustfmt::skip]
const LOOKING: &[&str] = &[
    "open", "openat", "stat", "lstat", "statx", "newfstatat", "readlink", "readlinkat", "access", "faccessat",
    "faccessat2", "inotify_add_watch",
];

pub(super) fn modes(program: &Path) -> Result<()> {
    let mut home = Home::with_every_agent(program)?;
    let mut monitor = home.start_with(home.script("umask 000; $0 config; exec $0"))?;
    use_everything(&mut home, &mut monitor.stream)?;
    let ours = "find .local/state/yourturn .config/yourturn $XDG_RUNTIME_DIR/yourturn";
    ensure_has(&home.sh(ours)?, &["state.json", "reminders.log", "config.toml", ".sock"])?;
    let open = home.sh(&format!("{ours} -perm /077"))?;
    ensure!(open.is_empty(), "others can reach:\n{open}");
    Ok(())
}

pub(super) fn canary(program: &Path) -> Result<()> {
    let mut home = Home::with_every_agent(program)?;
    home.configure("[commands]\non_alert = 'tee -a /dev/stderr ~/pushed; exit 1'\non_retract = 'true'")?;
    let mut monitor = home.start()?;
    use_everything(&mut home, &mut monitor.stream)?;
    ensure_has(&home.run(&["status", "--json"])?, &[CANARY])?;
    ensure_has(&fs::read_to_string(&monitor.stream.file)?, &EXCERPTS)?;
    for alert in lines_in(&home, "pushed", 10)? {
        ensure_has(&alert, &[r#""excerpt":null"#])?;
    }
    let report = home.run(&["doctor", "--report"])?;
    ensure_has(&report, &["session 2", "1 damaged"])?;
    ensure!(!report.contains(&*home.scratch.path().to_string_lossy()), "the report has a path:\n{report}");
    let stored = home.sh("find .local/state $XDG_RUNTIME_DIR/stderr -type f -exec cat {} +")?;
    ensure_has(&stored, &["alert", "acknowledged", "delayed_since", "outcome"])?;
    let leak = report
        .lines()
        .chain(stored.lines())
        .find(|line| line.contains(CANARY) || EXCERPTS.iter().any(|excerpt| line.contains(excerpt)));
    ensure!(leak.is_none(), "it leaked: {leak:?}");
    Ok(())
}

pub(super) fn excerpts_when_asked(program: &Path) -> Result<()> {
    let mut home = Home::new(program)?;
    home.configure("[commands]\non_alert = 'cat >>~/pushed'\nexcerpts = true")?;
    let _monitor = home.start()?;
    let mut agent = home.working("claude", "shop")?;
    agent.does(&mut home.stage, Action::Completes, CANARY)?;
    ensure_has(&lines_in(&home, "pushed", 1)?[0], &[r#""excerpt":"canary""#])
}

pub(super) fn system_calls(program: &Path) -> Result<()> {
    let mut home = Home::with_every_agent(program)?;
    home.sh("strace -V").context("this needs the Debian package strace")?;
    let write_secrets = format!("mkdir -p .claude/sessions; echo {{}} | tee {}", SECRETS.join(" "));
    home.sh(&write_secrets)?;
    // The monitor and every command run under it. With -D, the program stays our own child.
    let strace =
        "strace -D -ff -y -o $XDG_RUNTIME_DIR/trace -e trace=%file,%network,flock,ftruncate,pwrite64";
    home.wrap(&format!("exec {strace}"))?;
    let mut monitor = home.start()?;
    home.sh(&write_secrets)?;
    use_everything(&mut home, &mut monitor.stream)?;
    drop(monitor);
    for command in ["status", "doctor", "why shop", "wait --timeout 9s"] {
        home.run(&Vec::from_iter(command.split(' ')))?;
    }
    let read_trace = || home.sh("cat $XDG_RUNTIME_DIR/trace.*");
    wait_until("the monitor's end is traced", || Ok(read_trace()?.contains("SIGTERM")))?;
    let trace = read_trace()?;
    ensure_has(&trace, &["inotify_add_watch", "bind(", "session_index.jsonl", "opencode.db", "state.json"])?;
    for line in trace.lines() {
        if let Some(fault) = fault_in(line) {
            bail!("it {fault}: {line}");
        }
    }
    Ok(())
}

fn fault_in(line: &str) -> Option<&'static str> {
    let (call, arguments) = line.split_once('(')?;
    let is_agents = Provider::ALL.iter().any(|it| arguments.contains(&format!("/{}", it.root().in_home)));
    let writes = ["O_WRONLY", "O_RDWR", "O_CREAT", "O_TRUNC"].iter().any(|flag| arguments.contains(flag));
    match call {
        "socket" if !arguments.starts_with("AF_UNIX") => Some("opens a network socket"),
        "open" | "openat" if SECRETS.iter().any(|secret| arguments.contains(secret)) => {
            Some("reads a secret")
        }
        // SQLite opens its log like this even to read it. A write would show as a call of its own.
        "open" | "openat" if arguments.contains(".db-wal") && !arguments.contains("O_TRUNC") => None,
        _ if is_agents && (writes || !LOOKING.contains(&call)) => Some("changes an agent's files"),
        _ => None,
    }
}

/// Sessions of every agent, with the canary in prompts, titles, commands, output and damage.
/// It leaves one acknowledged and one waiting.
fn use_everything(home: &mut Home, stream: &mut Stream) -> Result<()> {
    for provider in Provider::ALL.iter().filter(|provider| !provider.is_always_listed()) {
        let mut agent = home.working_on(provider.name(), provider.name(), CANARY)?;
        for action in [Action::Calls, Action::Returns, Action::Completes] {
            agent.does(&mut home.stage, action, CANARY)?;
        }
        stream.expect(&agent, &["alerts your_turn"])?;
        reply(home, stream, &mut agent)?;
    }
    let mut agents = ensure_alerts_work(home, stream)?;
    for agent in &mut agents {
        for action in [Action::Prompts, Action::IsRenamed, Action::Thinks, Action::Calls, Action::Returns] {
            agent.does(&mut home.stage, action, CANARY)?;
        }
        for record in [r#"{"type":"novel","text":"canary"}"#, r#"{"type":"A canary"}"#, r#"{"canary"#] {
            agent.does(&mut home.stage, Action::Writes, record)?;
        }
        home.play(agent, Action::AsksPermission)?;
        stream.expect(agent, &["alerts needs_input"])?;
        reply(home, stream, agent)?;
        agent.does(&mut home.stage, Action::Completes, CANARY)?;
        stream.expect(agent, &["alerts your_turn"])?;
    }
    home.run(&["ack", "shop"])?;
    stream.expect(&agents[0], &["retracts acknowledged"])
}
