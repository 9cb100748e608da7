use aggregator::Host;
use anyhow::bail;

use super::*;

const LIST: &str = "['ssh', '-o', 'BatchMode=yes', 'dev@box.lan', 'yourturn', 'watch', '--json']";
const ATTACH: [&str; 2] = ["Would go to the session on box.", "start kitty ssh box open s1"];

pub fn remote(command: &str) -> World {
    let remote =
        format!("name = 'box'\ncommand = {command}\nattach = ['kitty', 'ssh', 'box', 'open', '{{id}}']");
    World::of("claude").but(|it| {
        it.session.host = Some(Host::new("box"));
        it.settings.remote = vec![toml_edit::de::from_str(&remote).unwrap()];
    })
}

fn connected(command: &str, connection: &str) -> World {
    remote(command).running(&["5 xterm", "6 sh DISPLAY=:0", &format!("7 {connection}")]).window(1, 5, "").but(
        |it| {
            it.processes[2].leader = it.processes[1].leader;
        },
    )
}

#[test]
fn the_connection_that_the_user_has_is_switched_and_raised() {
    let world = connected(LIST, "ssh box.lan");
    world.check(&[
        "Would go to the session on box, in xterm (process 5).",
        "run ssh -o BatchMode=yes dev@box.lan yourturn open s1",
        "raise window 0x1",
        &format!("If that fails: {}", ATTACH[0]),
        ATTACH[1],
    ]);
    let outcome = world.plan().carry_out(&mut |step| match step {
        Step::Start(_) => Ok(()),
        _ => bail!("nobody is attached"),
    });
    assert!(outcome.is_reached());
    let script =
        connected("'exec ssh -p22 box.lan \"yourturn watch --json\"'", "ssh box.lan").plan().to_string();
    assert!(script.contains("yourturn open s1") && script.contains("raise window"), "{script}");
}

#[test]
fn only_a_login_to_that_machine_is_a_connection() {
    for (connection, is_one) in [
        ("ssh -At -p 22 me@box.lan tmux attach", true),
        ("ssh box -t tmux attach", true),
        ("mosh-client '-# box |' 10.0.0.2 60001", true),
        ("ssh -J box other", false),
        ("ssh -NL 80:localhost:80 box", false),
        ("ssh box.lan yourturn watch --json", false),
        ("ssh box git-upload-pack -t", false),
    ] {
        let plan = connected(LIST, connection).plan().to_string();
        assert_eq!(plan.contains("raise window"), is_one, "{connection}: {plan}");
    }
}

#[test]
fn with_no_connection_it_attaches() {
    remote(LIST).check(&ATTACH);
    remote("'cat feed'").check(&ATTACH);
    remote("'cat feed'").but(|it| it.settings.remote[0].attach.clear()).check(&[
        "Would change nothing: the session is on box (folder /home/dev/shop), and that remote has no \
         `attach` command.",
    ]);
    // Its pid is one of the other machine's.
    assert!(!remote(LIST).running(&["5 xterm", "100 claude DISPLAY=:0"]).window(1, 5, "").user_is_there());
}
