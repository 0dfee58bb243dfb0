//! Whether a record meets its targets.

use crate::record::Record;
use crate::target::{Measure, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Miss,
    /// A figure that the target needs was not measured.
    Unknown,
    Pass,
    Goal,
}

impl Target {
    pub fn value(&self, record: &Record) -> Option<f64> {
        let ours = record.ours().micros()?;
        match &self.measure {
            Measure::OfCopy => record.of_copy(),
            Measure::SpeedOf(peer) => Some(record.micros(peer)? / ours),
            Measure::SpeedOfBest => Some(record.best_peer()?.1 / ours),
            Measure::TimeOf(peer) => Some(ours / record.micros(peer)?),
            Measure::Micros => Some(ours),
        }
    }

    pub fn verdict(&self, record: &Record) -> Verdict {
        let Some(value) = self.value(record) else {
            return match self.must {
                _ if record.ours().is_failure() => Verdict::Miss,
                Some(_) => Verdict::Unknown,
                None => Verdict::Pass,
            };
        };
        let meets = |bound| match self.measure {
            Measure::TimeOf(_) | Measure::Micros => value <= bound,
            _ => value >= bound,
        };
        match (self.must.is_none_or(meets), self.goal.is_none_or(meets)) {
            (false, _) => Verdict::Miss,
            (true, false) => Verdict::Pass,
            (true, true) => Verdict::Goal,
        }
    }
}

impl Record {
    /// The worst of the targets' verdicts, or `None` for a row that is only there to be looked at.
    pub fn verdict(&self) -> Option<Verdict> {
        let worst = self.targets.iter().map(|target| target.verdict(self)).min()?;
        let any =
            |bound: fn(&Target) -> Option<f64>| self.targets.iter().any(|t| bound(t).is_some());
        let worst = if any(|target| target.goal) { worst } else { worst.min(Verdict::Pass) };
        any(|target| target.must).then_some(worst)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::record::{OURS, Outcome};

    fn verdict(ours: Outcome, target: Target) -> Option<Verdict> {
        let outcomes = [(OURS.into(), ours), ("peer".into(), Outcome::Micros(10.0))].into();
        Record { outcomes, targets: vec![target], ..Record::default() }.verdict()
    }

    #[test]
    fn speeds_are_floors_and_times_are_ceilings() {
        let speed = || Target::speed_of("peer").must(0.5).goal(1.0);
        let time = || Target::time_of("peer").must(2.0).goal(1.0);
        for (micros, expected) in
            [(21.0, Verdict::Miss), (20.0, Verdict::Pass), (9.0, Verdict::Goal)]
        {
            assert_eq!(verdict(Outcome::Micros(micros), speed()), Some(expected));
            assert_eq!(verdict(Outcome::Micros(micros), time()), Some(expected));
        }
    }

    #[test]
    fn neither_a_missing_peer_nor_a_wrong_result_passes() {
        let target = |peer| Target::speed_of(peer).must(0.5);
        assert_eq!(verdict(Outcome::Micros(1.0), target("absent")), Some(Verdict::Unknown));
        assert_eq!(verdict(Outcome::Failed("wrong".into()), target("peer")), Some(Verdict::Miss));
    }
}
