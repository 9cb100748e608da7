//! What a row says beside its state.

use adapters::{Checkout, Evidence, Owner};

use crate::snapshot::{Session, State};

pub(crate) fn describe(session: Session, evidence: &Evidence) -> Session {
    let Evidence { details, turn, owner, file, .. } = evidence;
    // The folder may be a path of another system, as in a home shared with WSL.
    let project = details.cwd.as_ref().and_then(|cwd| cwd.rsplit(['/', '\\']).find(|name| !name.is_empty()));
    let has_ended = matches!(session.state, State::YourTurn | State::Failed);
    let took = turn
        .heard
        .zip(turn.began)
        .and_then(|(end, start)| end.duration_since(start).as_secs().try_into().ok());
    Session {
        title: details.title.clone(),
        project: project.map(str::to_owned),
        label: details.checkout.as_ref().map(label).or(project.map(str::to_owned)),
        repo: details.checkout.as_ref().map(|checkout| checkout.repo.clone()),
        cwd: details.cwd.clone(),
        branch: details.branch.clone(),
        pid: owner.pid(),
        live: if matches!(owner, Owner::Gone { .. }) { Some(false) } else { owner.pid().map(|_| true) },
        tool: turn
            .calls
            .first()
            .filter(|_| !has_ended && session.state != State::Idle)
            .map(|call| call.tool.clone()),
        context: details.context,
        rate_limits: details.rate_limits.clone(),
        turn_seconds: took.filter(|_| has_ended),
        client: details.client,
        client_id: details.client_id.clone(),
        root: details.root.to_str().map(str::to_owned),
        file: file
            .as_ref()
            .filter(|_| session.state.is_handoff())
            .and_then(|it| it.to_str().map(str::to_owned)),
        ..session
    }
}

fn label(Checkout { repo, worktree }: &Checkout) -> String {
    worktree.as_ref().map_or_else(|| repo.clone(), |worktree| format!("{repo}/{worktree}"))
}
