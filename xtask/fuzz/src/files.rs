//! The fuzzer's bytes as a series of writes to an agent's files.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use adapters::process::{Claim, Presence, Process, Processes};
use adapters::{NoPanes, Parser, Pid, Places};

use crate::Downstream;

/// ASCII's record separator, which JSON never holds.
const SEPARATOR: u8 = 0x1e;
const MOST_WRITES: usize = 64;
/// Enough for a line to be abridged and a file to be read from its end.
const STRETCHED: usize = 160 << 10;

/// Each write is a byte that picks one of `files`, a byte that says how to write, and then the text.
pub fn write_and_parse(provider: &str, files: &[&str], input: &[u8]) {
    parse_after_each(provider, input, |root, file, how, text| {
        change(root.join(files[usize::from(file) % files.len()]), how, text)
    });
}

/// `apply` carries out one write under the root, and returns the file that it changed. The parser sets a
/// record aside if it panics, but the fuzzer's panic hook aborts before that.
pub fn parse_after_each(
    provider: &str,
    input: &[u8],
    mut apply: impl FnMut(&Path, u8, u8, &[u8]) -> PathBuf,
) {
    let root = tempfile::tempdir().unwrap();
    let places = Places { roots: vec![root.path().into()], applications: vec![root.path().into()] };
    let mut downstream = Downstream::new(&[]);
    let processes = Arc::new(AllAlike(input.len() % 3, provider.to_owned()));
    let mut parser = Parser::new(
        provider.parse().unwrap(),
        &places,
        Duration::from_hours(1),
        processes,
        Arc::new(NoPanes),
        downstream.now,
    );
    for write in input.split(|&byte| byte == SEPARATOR).take(MOST_WRITES) {
        let [file, how, text @ ..] = write else { continue };
        let path = apply(root.path(), *file, *how, text);
        let report = parser.update(&[path].into(), true, downstream.now);
        downstream.board.report(report, downstream.now);
        downstream.wait(Duration::from_secs(1));
    }
    parser.interest();
    parser.deadline();
    downstream.finish();
}

pub fn change(path: PathBuf, how: u8, text: &[u8]) -> PathBuf {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let mut file = File::options().create(true).append(true).open(&path).unwrap();
    match how {
        b'w' => fs::write(&path, text),
        b'r' => fs::remove_file(&path),
        b's' => file.write_all(&text.repeat(STRETCHED / text.len().max(1))),
        _ => file.write_all(text),
    }
    .unwrap();
    path
}

/// Every process is running, or absent, or out of sight. Each has the agent's name, in the tapes' folder.
struct AllAlike(usize, String);

impl AllAlike {
    fn presence(&self) -> Presence {
        [Presence::Running(Pid(15)), Presence::Absent, Presence::Unknown][self.0]
    }
}

impl Processes for AllAlike {
    fn check(&self, _: &Claim) -> Presence {
        self.presence()
    }

    fn process(&self, pid: Pid, _: &[&str]) -> Option<Process> {
        let cwd = Some("/home/dev/shop-api".into());
        Some(Process { age: Duration::from_hours(1), cwd, ..Process::new(pid, &self.1) })
    }

    fn named(&self, _: &dyn Fn(&str) -> bool) -> Option<Vec<Pid>> {
        Some(vec![Pid(15)])
    }

    fn lock_holders(&self, locks: &[PathBuf], _: &str) -> Vec<Presence> {
        vec![self.presence(); locks.len()]
    }

    fn writer(&self, _: &Path, _: &str) -> Presence {
        self.presence()
    }

    fn children(&self, _: Pid) -> Option<Vec<Pid>> {
        Some(Vec::new())
    }
}
