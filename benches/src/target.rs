//! What a row is to reach. Cards and hosts vary, so nearly every target is a ratio within one run.

use serde::{Deserialize, Serialize};

use crate::record::Record;

#[derive(Clone, Serialize, Deserialize)]
pub struct Target {
    pub measure: Measure,
    pub must: Option<f64>,
    pub goal: Option<f64>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    /// Our bandwidth over the device copy's. More is better.
    OfCopy,
    /// Our speed over that of a peer. More is better.
    SpeedOf(String),
    /// Our speed over that of the fastest peer. More is better.
    SpeedOfBest,
    /// Our time over that of a peer. Less is better.
    TimeOf(String),
    /// Our time. Less is better.
    Micros,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Miss,
    /// A figure that the target needs was not measured.
    Unknown,
    Pass,
    Goal,
}

impl Target {
    pub fn of_copy() -> Self {
        Measure::OfCopy.into()
    }

    pub fn speed_of(peer: &str) -> Self {
        Measure::SpeedOf(peer.into()).into()
    }

    pub fn time_of(peer: &str) -> Self {
        Measure::TimeOf(peer.into()).into()
    }

    pub fn must(self, bound: f64) -> Self {
        Self { must: Some(bound), ..self }
    }

    pub fn goal(self, bound: f64) -> Self {
        Self { goal: Some(bound), ..self }
    }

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

    /// A value or a bound, in this target's unit.
    pub fn show(&self, value: f64) -> String {
        match self.measure {
            Measure::OfCopy => format!("{:.1}%", value * 100.0).replace(".0%", "%"),
            Measure::Micros => format!("{value:.0}"),
            _ => format!("{value:.2}"),
        }
    }

    pub fn unit(&self) -> String {
        match &self.measure {
            Measure::OfCopy => "of copy".into(),
            Measure::SpeedOf(peer) => format!("× speed of {peer}"),
            Measure::SpeedOfBest => "× speed of best peer".into(),
            Measure::TimeOf(peer) => format!("× time of {peer}"),
            Measure::Micros => "µs".into(),
        }
    }
}

impl From<Measure> for Target {
    fn from(measure: Measure) -> Self {
        Self { measure, must: None, goal: None }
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
