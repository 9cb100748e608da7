//! One run of the command that reaches another machine.

use std::future::pending;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout};
use tokio::sync::mpsc;
use tokio::time::{sleep, timeout};

use super::protocol::{Ask, LONGEST_LINE, News, news_in, sentence};
use crate::pipeline::rim::Thread;
use crate::pipeline::worker::offload;
use crate::storage::settings::CommandLine;
use crate::system::children::Leashed;

/// Reading rests in proportion to what it has read, so a flood gets little of the processor and of the
/// actors' time. This allows 4 MB a second.
const REST_PER_BYTE: Duration = Duration::from_nanos(250);
/// What a pipe holds.
const CHUNK: usize = 64 << 10;
const LEAST_REST: Duration = Duration::from_millis(2);
/// How long a command whose output has ended has to say why.
const LAST_WORDS_WITHIN: Duration = Duration::from_millis(500);
const LAST_WORDS: usize = 1024;

/// Returns why the link ended. Dropping it ends the command, and all that it has started.
pub(super) async fn run(
    command: &CommandLine,
    asks: mpsc::Receiver<Ask>,
    thread: &dyn Thread,
    tell: impl Fn(News),
) -> String {
    let mut command = command.command();
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = match Leashed::spawn(&mut command) {
        Ok(child) => child,
        Err(error) => return format!("its command cannot be run: {error}"),
    };
    let (input, output, mut errors) = (child.stdin.take(), child.stdout.take(), child.stderr.take());
    let mut last_words = Vec::new();
    tokio::select! {
        read = read(output, thread, tell) => if let Err(error) = read {
            return format!("{error:#}");
        },
        () = async {
            tokio::join!(write(input, asks), keep_last_words(&mut errors, &mut last_words), pending::<()>());
        } => {}
    }
    let end = async { tokio::join!(child.wait(), keep_last_words(&mut errors, &mut last_words)).0.ok() };
    let status = timeout(LAST_WORDS_WITHIN, end).await.ok().flatten();
    let said = String::from_utf8_lossy(&last_words).lines().rev().find_map(sentence);
    said.unwrap_or_else(|| match status.and_then(|status| status.code()) {
        Some(code @ 1..) => format!("its command ended with status {code}"),
        _ => "its command ended".to_owned(),
    })
}

/// Returns when the output ends. Of the snapshots that have piled up, only the last is parsed.
async fn read(output: Option<ChildStdout>, thread: &dyn Thread, tell: impl Fn(News)) -> Result<()> {
    let (mut output, mut unfinished) = (output.context("its command has no output")?, Vec::new());
    loop {
        unfinished.reserve(CHUNK);
        let before = unfinished.len();
        if output.read_buf(&mut unfinished).await? == 0 {
            return Ok(());
        }
        let Some(end) = unfinished[before..].iter().rposition(|&byte| byte == b'\n') else {
            let limit = LONGEST_LINE >> 20;
            ensure!(unfinished.len() < LONGEST_LINE, "its command printed a line of over {limit} MB");
            continue;
        };
        let rest = unfinished.split_off(before + end + 1);
        let lines = std::mem::replace(&mut unfinished, rest);
        let pause = (REST_PER_BYTE * lines.len() as u32).max(LEAST_REST);
        let news = offload(thread, move || news_in(&lines)).await;
        if news.snapshot.is_some() || news.clock.is_some() {
            tell(news);
        }
        sleep(pause).await;
    }
}

/// A command that takes no input is a link like any other, so this never fails.
async fn write(mut input: Option<ChildStdin>, mut asks: mpsc::Receiver<Ask>) {
    while let (Some(input), Some(ask)) = (&mut input, asks.recv().await) {
        input.write_all(ask.line().as_bytes()).await.ok();
    }
}

async fn keep_last_words(errors: &mut Option<ChildStderr>, kept: &mut Vec<u8>) {
    let Some(errors) = errors else { return };
    let mut chunk = vec![0; 8 * LAST_WORDS];
    while let Ok(length @ 1..) = errors.read(&mut chunk).await {
        kept.extend(&chunk[..length]);
        kept.drain(..kept.len().saturating_sub(LAST_WORDS));
        sleep(LEAST_REST).await;
    }
}
