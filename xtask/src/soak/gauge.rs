//! Readings of what a process holds, taken at even intervals.

use std::time::Duration;

use anyhow::{Result, ensure};

use crate::process::{Descriptors, status_of};

const READINGS: u32 = 40;
/// What is read, and by how much it may rise. A database is three files, which are open only while it is in use.
/// The descriptors that await an agent's end are left out, since their number follows the sessions.
const QUANTITIES: [(&str, u64); 3] = [("kB of memory", 1024), ("descriptors", 3), ("threads", 1)];

pub struct Gauge {
    pid: u32,
    interval: Duration,
    readings: Vec<[u64; 3]>,
}

impl Gauge {
    pub fn new(pid: u32, length: Duration) -> Gauge {
        Gauge { pid, interval: length / READINGS, readings: Vec::new() }
    }

    pub fn read_if_due(&mut self, now: Duration) -> Result<()> {
        if now >= self.interval * self.readings.len() as u32 {
            let descriptors = Descriptors::of(self.pid)?.others;
            self.readings.push([
                status_of(self.pid, "RssAnon")?,
                descriptors,
                status_of(self.pid, "Threads")?,
            ]);
        }
        Ok(())
    }

    /// Compares the medians of the second quarter and the last. The first quarter is for warming up.
    pub fn ensure_flat(&self) -> Result<()> {
        let quarter = self.readings.len() / 4;
        ensure!(quarter > 0, "the run is too short to show a trend");
        let mut risen = Vec::new();
        for (index, (name, allowance)) in QUANTITIES.into_iter().enumerate() {
            let [early, late] = [quarter, self.readings.len() - quarter].map(|start| {
                let mut values: Vec<u64> =
                    self.readings[start..][..quarter].iter().map(|all| all[index]).collect();
                *values.select_nth_unstable(quarter / 2).1
            });
            println!("  {name}: {early} early, {late} late");
            risen.extend((late > early + allowance).then_some(name));
        }
        ensure!(risen.is_empty(), "not flat: {}", risen.join(", "));
        Ok(())
    }
}
