//! Reads what `nvcc --resource-usage` prints.

/// What one entry point needs on one architecture.
#[derive(Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Resources {
    pub(crate) symbol: String,
    pub(crate) arch: u32,
    pub(crate) registers: u32,
    pub(crate) stack_bytes: u32,
    pub(crate) spilled_bytes: u32,
    pub(crate) static_shared_bytes: u32,
}

pub(crate) fn parse(report: &str) -> Vec<Resources> {
    let sections = report.split("Compiling entry function '").skip(1);
    let mut all: Vec<_> = sections.filter_map(entry_point).collect();
    all.sort();
    all
}

fn entry_point(section: &str) -> Option<Resources> {
    let (symbol, rest) = section.split_once("' for 'sm_")?;
    // The first of each is the entry point's; those of the functions that it calls follow.
    let before = |unit: &str| {
        let number = rest.split_once(unit).and_then(|(head, _)| head.split_whitespace().last());
        number.and_then(|number| number.parse().ok()).unwrap_or(0)
    };
    Some(Resources {
        symbol: symbol.to_owned(),
        arch: before("'"),
        registers: before(" registers"),
        stack_bytes: before(" bytes stack frame"),
        spilled_bytes: before(" bytes spill stores"),
        static_shared_bytes: before(" bytes smem"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_points_numbers_are_its_own() {
        let report = "\
ptxas info    : 0 bytes gmem
ptxas info    : Compiling entry function 'sum_rows' for 'sm_90'
ptxas info    : Function properties for sum_rows
    16 bytes stack frame, 8 bytes spill stores, 12 bytes spill loads
ptxas info    : Used 58 registers, used 1 barriers, 128 bytes smem
ptxas info    : Function properties for slow_division
    32 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
ptxas info    : Compiling entry function 'add_wide' for 'sm_100'
ptxas info    : Used 20 registers, used 0 barriers
";
        let add = Resources {
            symbol: "add_wide".into(),
            arch: 100,
            registers: 20,
            ..Resources::default()
        };
        let sum = Resources {
            symbol: "sum_rows".into(),
            arch: 90,
            registers: 58,
            stack_bytes: 16,
            spilled_bytes: 8,
            static_shared_bytes: 128,
        };
        assert_eq!(parse(report), [add, sum]);
    }
}
