use fastrand::Rng;

use super::*;
use crate::simulate::machine::Flaw;

#[test]
fn whatever_goes_wrong_each_handoff_alerts_once_and_each_alert_is_retracted() {
    for seed in 0..12 {
        let alerts = simulate(MONDAY, async |run| play_with_mishaps(run, seed).await);
        let alerts = alerts.unwrap_or_else(|error| panic!("seed {seed}: {error:#}"));
        assert!(alerts > 10, "seed {seed} raised only {alerts} alerts");
    }
}

#[test]
fn a_monitor_that_misses_alerts_fails_the_audit() {
    let outcome = simulate(MONDAY, async |run| {
        let mut crowd = small_crowd(run, 0).await?;
        run.monitor()?.respond(notifier::Response::Pause { length: None, screen_only: false }).await?;
        while crowd.due() < Duration::from_mins(30) {
            play_next(run, &mut crowd).await?;
        }
        Ok(())
    });
    assert!(format!("{:#}", outcome.unwrap_err()).contains("alerted"));
}

async fn small_crowd(run: &mut Run, seed: u64) -> Result<Crowd> {
    run.start_monitor().await?;
    // Long enough for the recovery scan to find what lost events hid.
    let step = Duration::from_secs(15)..Duration::from_secs(30);
    Crowd::new(6, Pace { rest: step.start..Duration::from_mins(1), step }, seed, &mut run.machine)
}

async fn play_with_mishaps(run: &mut Run, seed: u64) -> Result<usize> {
    let (mut crowd, mut random) = (small_crowd(run, seed).await?, Rng::with_seed(!seed));
    let mut now = Duration::ZERO;
    while crowd.due() < Duration::from_mins(20) {
        now = play_next(run, &mut crowd).await?;
        let flaw = random.choice([Flaw::LosesEvents, Flaw::LosesEvents, Flaw::IsSilentAboutOpenFiles]);
        match random.u8(..40) {
            0 => {
                now = crowd.due().min(now + Duration::from_millis(random.u64(1..1000)));
                listen_until(run, &mut crowd, now).await?;
                run.start_monitor().await?;
                crowd.audit.monitor_restarted();
            }
            1..4 => run.machine.state().flaws.extend(flaw),
            4..7 => run.machine.state().flaws.clear(),
            7 => run.machine.overflow_events(),
            8..11 => {
                let mut machine = run.machine.state();
                machine.crash_at = Some(machine.crash_points + random.usize(1..10));
            }
            _ => {}
        }
    }
    wind_up(run, &mut crowd, now).await?;
    Ok(crowd.audit.counts.alerts)
}
