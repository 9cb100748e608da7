//! Time, CPU and memory of other processes.

use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::report::{Figure, Unit};
use crate::process::{Process, output, status_of};

#[derive(Default)]
pub struct Samples(pub Vec<Duration>);

/// What it took to run a command to its end, many times.
#[derive(Default)]
pub struct Runs {
    pub wall: Samples,
    pub cpu: Samples,
}

/// Counts a process's CPU from the moment that it is made.
pub struct Meter {
    pid: u32,
    clock: fn(u32) -> Result<Duration>,
    since: Instant,
    before: Duration,
}

impl Samples {
    pub fn collect(count: usize, mut sample: impl FnMut() -> Result<Duration>) -> Result<Samples> {
        Ok(Samples((0..count).map(|_| sample()).collect::<Result<_>>()?))
    }

    pub fn median(&self) -> Result<Figure> {
        self.percentile(50)
    }

    /// By nearest rank.
    pub fn percentile(&self, percent: usize) -> Result<Figure> {
        let mut sorted = self.0.clone();
        sorted.sort();
        let rank = (sorted.len() * percent).div_ceil(100);
        Ok((*sorted.get(rank.saturating_sub(1)).context("there are no samples")?).into())
    }
}

impl Runs {
    pub fn of(count: usize, command: &mut Command) -> Result<Runs> {
        let mut runs = Runs::default();
        (0..count).try_for_each(|_| runs.add(command))?;
        Ok(runs)
    }

    pub fn add(&mut self, command: &mut Command) -> Result<()> {
        let (before, began) = (cpu_of_ended_children(), Instant::now());
        output(command)?;
        self.wall.0.push(began.elapsed());
        self.cpu.0.push(cpu_of_ended_children() - before);
        Ok(())
    }
}

impl Meter {
    pub fn start(pid: u32) -> Result<Meter> {
        Meter::on(pid, cpu)
    }

    /// The kernel counts the children that have ended in hundredths of a second.
    pub fn with_children(pid: u32) -> Result<Meter> {
        Meter::on(pid, |pid| Ok(cpu(pid)? + cpu_of_children(pid)?))
    }

    fn on(pid: u32, clock: fn(u32) -> Result<Duration>) -> Result<Meter> {
        Ok(Meter { pid, clock, since: Instant::now(), before: clock(pid)? })
    }

    /// As a share of one core.
    pub fn share(&self) -> Result<Figure> {
        let used = (self.clock)(self.pid)? - self.before;
        Ok(Figure(100.0 * used.div_duration_f64(self.since.elapsed()), Unit::Percent))
    }
}

/// What is its own. The rest of its resident set is code, which the system can share and drop.
pub fn memory(process: &Process) -> Result<Figure> {
    let kilobytes = status_of(process.id(), "RssAnon")? as f64;
    Ok(Figure(kilobytes / 1024.0, Unit::Megabytes))
}

/// To the nanosecond, over all of its threads, those that have ended too.
pub fn cpu(pid: u32) -> Result<Duration> {
    let (pid, mut clock, mut time) = (pid.try_into()?, 0, libc::timespec::default());
    // SAFETY: each call only writes to the variable that it is lent.
    let is_read = unsafe {
        libc::clock_getcpuclockid(pid, &mut clock) == 0 && libc::clock_gettime(clock, &mut time) == 0
    };
    ensure!(is_read, "the process has ended");
    Ok(Duration::new(time.tv_sec.try_into()?, time.tv_nsec.try_into()?))
}

fn cpu_of_children(pid: u32) -> Result<Duration> {
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat"))?;
    // Fields 16 and 17, counted from the end of the name, which is the second.
    let fields = stat.rsplit_once(')').context("it has no name")?.1.split_whitespace().skip(13).take(2);
    let ticks = fields.map(str::parse::<u64>).sum::<Result<u64, _>>()?;
    Ok(Duration::from_millis(ticks * 1000 / rustix::param::clock_ticks_per_second()))
}

fn cpu_of_ended_children() -> Duration {
    let mut usage = libc::rusage::default();
    // SAFETY: the call only writes to the variable that it is lent.
    unsafe { libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage) };
    let duration = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
    duration(usage.ru_utime) + duration(usage.ru_stime)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_percentile_is_a_sample_at_its_rank() {
        let samples = Samples((1..=200).rev().map(Duration::from_secs).collect());
        let seconds = |percent| samples.percentile(percent).unwrap().0 / 1000.0;
        assert_eq!([50, 99, 100].map(seconds), [100.0, 198.0, 200.0]);
        assert!(Samples::default().median().is_err());
    }
}
