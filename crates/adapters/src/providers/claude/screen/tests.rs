use super::*;

/// `=` stands for the solid rule, `~` for a dashed one, and `|` for a line break.
fn quoted(sketch: &str, named: Reason) -> Option<(Reason, String)> {
    let line = |line| match line {
        "=" => "─".repeat(40),
        "~" => "╌".repeat(40),
        text => format!(" {text}"),
    };
    let prompt = read(&Vec::from_iter(sketch.split('|').map(line)).join("\n"), named)?;
    Some((prompt.reason, prompt.excerpt?.as_str().to_owned()))
}

#[test]
fn each_kind_of_permission_is_quoted_as_its_call_would_be() {
    for (dialog, expected) in [
        ("Bash command|Clean up|~|│ rm -r build|│ make|~", "Bash: rm -r build make"),
        ("Edit file|src/app.py|~|1 -PORT = 8000|1 +PORT = 8080|~", "Edit: src/app.py"),
        ("Create file|src/new.py|~|1 print(1)|~", "Write: src/new.py"),
        ("Read file|~|Read(/etc/hosts)|~", "Read: /etc/hosts"),
        (
            "Fetch|Claude wants to fetch content|~|url: http://localhost/|prompt: Sum up|~",
            "WebFetch: http://localhost/",
        ),
        ("Tool use|ops — Release Tool: (MCP)|~|target: \"shop\"|~|About it", "ops Release: target: \"shop\""),
    ] {
        let screen = format!("An earlier answer|=|{dialog}|Do you want to proceed?|❯ 1. Yes|2. No");
        for screen in [format!("{screen}|=||"), screen] {
            assert_eq!(quoted(&screen, Reason::Permission), Some((Reason::Permission, expected.to_owned())));
        }
    }
}

#[test]
fn a_question_is_quoted_without_its_tabs_and_choices() {
    let screen = "=|Ask  Cache  Queue|│ Which cache do|│ you want?|❯ 1. Redis|2. None|esc to cancel";
    assert_eq!(
        quoted(screen, Reason::Question),
        Some((Reason::Question, "Which cache do you want?".to_owned()))
    );
}

#[test]
fn anything_else_is_not_quoted() {
    for (screen, named) in [
        ("=|❯ 1. a list that the user is typing|=|esc to interrupt", Reason::Question),
        (
            "the end of a command that is taller than the pane|~|Do you want to proceed?|❯ 1. Yes",
            Reason::Permission,
        ),
        ("=|Bash command|Half drawn|~|rm -r", Reason::Permission),
        ("=|Bash command|Of another kind|~|make|~|Proceed?|❯ 1. Yes", Reason::Question),
        ("=|Ask · Cache|Of another kind?|❯ 1. Yes", Reason::Permission),
    ] {
        assert_eq!(quoted(screen, named), None, "{screen}");
    }
}
