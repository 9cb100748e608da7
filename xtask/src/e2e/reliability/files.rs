//! Huge files and odd folders, with the kernel's own file events.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use aggregator::State;
use anyhow::{Context, Result, ensure};

use super::{ensure_alerts_work, ensure_has, expect_problem, finish_turn, reply, start_in_namespace};
use crate::agents::{Action, Agent};
use crate::home::{Home, Resident};
use crate::process::{status_of, wait_until};

/// In kB, over what the same work takes with small files.
const MOST_GROWTH: u64 = 2048;
const QUICK_RECOVERY: &str = "watch.recovery = '200ms'";

pub(super) fn huge_line(program: &Path) -> Result<()> {
    ensure_memory_stays(program, |home, agent| {
        home.play(agent, Action::Calls)?;
        agent.does(&mut home.stage, Action::Returns, &"x".repeat(30 << 20))
    })
}

pub(super) fn huge_transcript(program: &Path) -> Result<()> {
    ensure_memory_stays(program, |home, agent| {
        // Sparse, and swapped in whole, since a real one is never 2 GB without a record at its end.
        let (transcript, draft) = (home.path(&agent.transcript), home.path("draft"));
        let records = fs::read(&transcript)?;
        fs::write(&draft, &records)?;
        let mut file = File::options().append(true).open(&draft)?;
        file.set_len(2 << 30)?;
        file.write_all(&[b"\n", &records[..]].concat())?;
        Ok(fs::rename(draft, transcript)?)
    })
}

/// The turn in which a transcript is made to `grow` alerts once, and is seen by a later start too.
fn ensure_memory_stays(program: &Path, grow: fn(&mut Home, &mut Agent) -> Result<()>) -> Result<()> {
    let mut home = Home::new(program)?;
    let mut monitor = home.start()?;
    let mut agents = ensure_alerts_work(&mut home, &mut monitor.stream)?;
    let limit = status_of(monitor.process.id(), "VmHWM")? + MOST_GROWTH;
    let ensure_small = |monitor: Resident| {
        let peak = status_of(monitor.process.id(), "VmHWM")?;
        ensure!(peak <= limit, "the peak of {peak} kB is over {limit} kB");
        Ok(())
    };
    for agent in &mut agents {
        grow(&mut home, agent)?;
        finish_turn(&mut home, &mut monitor.stream, agent)?;
    }
    ensure_small(monitor)?;
    let monitor = home.start()?;
    agents.iter().try_for_each(|agent| home.expect_state(agent, State::YourTurn))?;
    ensure_small(monitor)
}

pub(super) fn roots_come_and_go(program: &Path) -> Result<()> {
    let mut home = Home::new(program)?;
    home.configure(QUICK_RECOVERY)?;
    home.sh("rmdir .claude .codex")?;
    let mut monitor = home.start()?;
    let [mut agent, _] = ensure_alerts_work(&mut home, &mut monitor.stream)?;
    finish_turn(&mut home, &mut monitor.stream, &mut agent)?;
    home.sh("rm -r .claude/sessions .claude .codex")?;
    wait_until("the sessions are gone", || Ok(home.snapshot()?.sessions.is_empty()))?;
    monitor.stream.expect(&agent, &["retracts ended"])?;
    let agents = ensure_alerts_work(&mut home, &mut monitor.stream)?;
    expect_watched(&home, &monitor, &agents)
}

/// No event tells of this, since the watched folders live on under another name.
pub(super) fn roots_replaced(program: &Path) -> Result<()> {
    let mut home = Home::new(program)?;
    home.configure(QUICK_RECOVERY)?;
    let mut monitor = home.start()?;
    let mut agents = ensure_alerts_work(&mut home, &mut monitor.stream)?;
    let pid = monitor.process.id();
    let swap = "for root in .claude .codex; do cp -a $root copy; mv $root $root.old; mv copy $root; done";
    home.sh(&format!("kill -STOP {pid}; {swap}; kill -CONT {pid}"))?;
    expect_watched(&home, &monitor, &agents)?;
    finish_turn(&mut home, &mut monitor.stream, &mut agents[0])
}

pub(super) fn links_and_fifos(program: &Path) -> Result<()> {
    let mut home = Home::new(program)?;
    home.sh("mkdir -p disk/claude/projects/a disk/claude/sessions disk/codex/sessions/2020/01
        rmdir .claude .codex; ln -s disk/claude .claude; ln -s disk/codex .codex")?;
    let add_oddities = |home: &Home, n: u8| {
        home.sh(&format!(
            "cd .claude/projects; ln -s . self{n}; ln -s ../.. a/up{n}; ln -s loop{n} loop{n}
            ln -s loop{n}.jsonl a/loop{n}.jsonl; ln -s missing a/dangling{n}.jsonl; ln -s /dev/zero a/zero{n}.jsonl
            mkfifo a/fifo{n}.jsonl ../sessions/{n}.json; mkdir a/folder{n}.jsonl
            cd ~/.codex/sessions; ln -s ../2020 2020/up{n}; ln -s b{n} a{n}; ln -s a{n} b{n}
            mkfifo 2020/01/rollout-{n}.jsonl"
        ))
    };
    add_oddities(&home, 1)?;
    home.sh("mkfifo .codex/session_index.jsonl")?;
    let mut monitor = home.start()?;
    add_oddities(&home, 2)?;
    let agents = ensure_alerts_work(&mut home, &mut monitor.stream)?;
    let snapshot = home.snapshot()?;
    // A transcript that is a loop cannot be read, and that may be said.
    let is_harmed = snapshot.problems.iter().any(|problem| !problem.contains("/loop"));
    ensure!(snapshot.sessions.len() == 2 && !is_harmed, "it shows {snapshot:?}");
    expect_watched(&home, &monitor, &agents)
}

pub(super) fn unreadable_roots(program: &Path) -> Result<()> {
    let mut home = Home::new(program)?;
    home.configure(QUICK_RECOVERY)?;
    home.sh("chmod 000 .codex")?;
    // Root can read anything, unless it is nobody in a namespace of its own.
    let mut monitor =
        home.start_with(home.script("[ $(id -u) = 0 ] && exec unshare --user $0 || exec $0"))?;
    expect_problem(&home, Some("Permission denied"))?;
    home.sh("chmod 700 .codex")?;
    expect_problem(&home, None)?;
    let [mut claude, mut codex] = ensure_alerts_work(&mut home, &mut monitor.stream)?;
    for folder in [".claude", ".claude/projects"] {
        home.sh(&format!("chmod 000 {folder}"))?;
        expect_problem(&home, Some("Permission denied"))?;
        ensure_has(&home.refusal(&["doctor"])?, &["Cannot read"])?;
        finish_turn(&mut home, &mut monitor.stream, &mut codex)?;
        reply(&mut home, &mut monitor.stream, &mut codex)?;
        home.sh(&format!("chmod 700 {folder}"))?;
        expect_problem(&home, None)?;
        finish_turn(&mut home, &mut monitor.stream, &mut claude)?;
        reply(&mut home, &mut monitor.stream, &mut claude)?;
    }
    expect_watched(&home, &monitor, &[claude, codex])
}

pub(super) fn not_utf8(program: &Path) -> Result<()> {
    let mut home = Home::new(program)?;
    let odd = r"odd=$(printf 'caf\351')";
    home.sh(&format!(
        "{odd}; ln -s . $odd; mkdir -p .claude/projects/$odd .codex/sessions/$odd
        echo {{}} | tee .claude/projects/$odd/$odd.jsonl .codex/sessions/$odd/rollout-$odd.jsonl"
    ))?;
    // The program knows the home by the odd name alone.
    home.wrap(&format!("{odd}; HOME=$HOME/$odd exec"))?;
    let mut monitor = home.start()?;
    let [mut agent, _] = ensure_alerts_work(&mut home, &mut monitor.stream)?;
    finish_turn(&mut home, &mut monitor.stream, &mut agent)?;
    home.sh(&format!("{odd}; mv {} .claude/projects/$odd", agent.transcript.display()))?;
    wait_until("the moved transcript is followed", || {
        let why = home.run(&["why", &agent.id]).unwrap_or_default();
        Ok(why.contains("projects/caf\u{fffd}") && why.contains("the turn completed"))
    })?;
    ensure_has(&home.run(&["doctor"])?, &["caf\u{fffd}"])
}

/// The recovery scan is put off, so it is events that find these.
pub(super) fn nested_and_held_open(program: &Path) -> Result<()> {
    let mut home = Home::new(program)?;
    home.configure("watch.recovery = '30s'")?;
    home.sh("mkdir -p .codex/sessions")?;
    let mut monitor = home.start()?;
    let mut agent = home.working("codex", "blog")?;
    let mut held = File::options().append(true).open(home.path(&agent.transcript))?;
    for piece in
        [r#"{"type":"event_msg","payload":{"type":"task_co"#, "mplete\",\"last_agent_message\":\"\"}}\n"]
    {
        home.expect_state(&agent, State::Working)?;
        held.write_all(piece.as_bytes())?;
    }
    monitor.stream.expect(&agent, &["alerts your_turn"])?;
    reply(&mut home, &mut monitor.stream, &mut agent)?;
    expect_watched(&home, &monitor, &[agent])
}

pub(super) fn no_watches(program: &Path) -> Result<()> {
    for limit in ["watches", "instances"] {
        let mut home = Home::new(program)?;
        home.configure("watch.poll = '100ms'")?;
        let set_up = format!("echo 0 >/proc/sys/user/max_inotify_{limit}");
        let mut monitor = start_in_namespace(&home, &set_up)?;
        ensure_alerts_work(&mut home, &mut monitor.stream)?;
        expect_problem(&home, Some(&format!("fs.inotify.max_user_{limit}")))?;
    }
    Ok(())
}

/// Waits until inotify watches each transcript's folder, so that no alert waits for the recovery scan.
fn expect_watched(home: &Home, monitor: &Resident, agents: &[Agent]) -> Result<()> {
    for agent in agents {
        let folder = agent.transcript.parent().context("no folder")?.display();
        let inode = home.sh(&format!("printf %x $(stat -c %i {folder})"))?;
        let find =
            format!("grep -s '^inotify.* ino:{inode} ' /proc/{}/fdinfo/* || true", monitor.process.id());
        wait_until(&format!("{folder} is watched"), || Ok(!home.sh(&find)?.is_empty()))?;
    }
    Ok(())
}
