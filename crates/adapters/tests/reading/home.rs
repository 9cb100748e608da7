//! A root in a temporary folder, and a parser that is told of each change to it.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use tempfile::TempDir;
use watcher::{Now, Steady};
use yourturn_adapters::process::System;
use yourturn_adapters::{Evidence, NoPanes, Parser, Places, Provider, Reading};

use crate::dialect::Dialect;

/// The time of the clock and of every write, which records without a stamp take.
const NOW: Now = Now { wall: Timestamp::constant(1_798_880_400, 0), steady: Steady::START };

pub struct Home {
    root: TempDir,
    provider: Provider,
    parser: Parser,
}

impl Home {
    pub fn new(dialect: &Dialect) -> Home {
        let (root, provider) = (tempfile::tempdir().unwrap(), dialect.provider());
        let home = Home { parser: parser(provider, root.path()), provider, root };
        dialect.companions.iter().for_each(|(file, text)| home.append_unseen(file, text.as_bytes()));
        home
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.root.path().join(file)
    }

    /// Appends without telling the parser.
    pub fn append_unseen(&self, file: &str, bytes: &[u8]) {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        let mut file = File::options().create(true).append(true).open(self.path(file)).unwrap();
        file.write_all(bytes).unwrap();
        file.set_modified(NOW.wall.try_into().unwrap()).unwrap();
    }

    pub fn append(&mut self, file: &str, bytes: &[u8]) -> Reading {
        self.append_unseen(file, bytes);
        self.read(&[file])
    }

    /// Rewrites the file in place.
    pub fn write(&mut self, file: &str, bytes: &[u8]) -> Reading {
        self.append_unseen(file, b"");
        File::create(self.path(file)).unwrap();
        self.append(file, bytes)
    }

    pub fn read(&mut self, files: &[&str]) -> Reading {
        let changed = files.iter().map(|file| self.path(file)).collect();
        self.parser.update(&changed, true, NOW).reading
    }

    /// What a monitor that starts now makes of the file.
    pub fn read_afresh(&self, file: &str) -> Reading {
        parser(self.provider, self.root.path()).update(&[self.path(file)].into(), true, NOW).reading
    }
}

#[track_caller]
pub fn only(report: Reading) -> Evidence {
    let [evidence] = report.evidence.try_into().expect("there is one session");
    evidence
}

fn parser(provider: Provider, root: &Path) -> Parser {
    let places = Places { roots: vec![root.into()], applications: vec![root.into()] };
    Parser::new(
        provider,
        &places,
        Duration::from_hours(24 * 365),
        Arc::<System>::default(),
        Arc::new(NoPanes),
        NOW,
    )
}
