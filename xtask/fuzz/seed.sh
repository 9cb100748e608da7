#!/bin/sh
# Fills corpus/ from the tapes in fixtures/. Needs jq.
set -eu
cd "$(dirname "$0")"
mkdir -p corpus/claude corpus/codex corpus/copilot corpus/gemini corpus/opencode corpus/pi corpus/remote
id=01a00000-0000-7000-8000-000000000000

for tape in ../../fixtures/tapes/*.tape.jsonl; do
    name=$(basename "$tape" .tape.jsonl)
    [ -d "corpus/${name%%-*}" ] || continue
    if [ "${name%%-*}" = opencode ]; then
        jq --join-output '(.statements[]? | {message: "2", part: "3", session_message: "4"}[.[0] | split(" ")[2]] as $row |
            select($row) | (if .[1][2] == "idle" then "5" else $row end) + "a" + .[1][-1] + "\u001e"),
            (select(.op == "append") | "6a" + (.data | gsub("ses_\\w+"; "a")) + "\u001e")' "$tape" >"corpus/opencode/$name"
        continue
    fi
    jq --join-output --slurp --arg id $id '
        (map(.session // empty)[0] // $id) as $session | .[] | select(.path) |
        (.path | if test("subagents|archived|inuse|chats/.*/") then "2" elif test("\\.(json|lock)$") then "1"
                 elif test("session_index|workspace|project_root") then "3" else "0" end)
        + .op[:1] + (.data // "" | split($session) | join($id)) + "\u001e"' "$tape" >"corpus/${name%%-*}/$name"
    jq --compact-output 'select(.op == "truth") | {event: "snapshot", schema: 1, sessions: [{
        provider: "codex", id: .session, state, reason: "plan", acknowledged: false,
        since: "2027-01-02T13:31:57.016Z", title: "Caf\u00e9 \u001b[31m <b>", project: "shop", cwd: "/shop",
        branch: "main", pid, host: null, key: "\(.t)", live: true, tool: "Bash", turn_seconds: 4,
        context: {tokens: 9, window: 20}, client: "editor", rule: "completed",
        rate_limits: [{used_percent: 4.5, window_minutes: 300, resets_at: "2027-01-02T15:00:00Z"}],
        recent: [{state: "working", at: "2027-01-02T13:31:00Z"}]}]}' "$tape" >"corpus/remote/$name"
done
printf '3w{"sessionId":"local_a","cliSessionId":"%s","title":"T","isArchived":false,"lastActivityAt":1,"priorCliSessionIds":["b"]}\036' $id |
    cat - corpus/claude/claude-command-model >corpus/claude/desktop
