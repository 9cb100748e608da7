//! An ending that the agent's very next record can take back is not believed at once.

use std::time::Duration;

use crate::source::World;
use crate::turn::Turn;

impl Turn {
    /// What is left of `hold` after the turn's last event. A stamp far in the future holds nothing back.
    pub(crate) fn rest_of(&self, hold: Duration, world: &World) -> Option<Duration> {
        let end = self.heard?.checked_add(hold).ok()?;
        let rest = Duration::try_from(end.duration_since(world.now.wall)).ok()?;
        (!rest.is_zero() && rest <= 2 * hold).then_some(rest)
    }
}
