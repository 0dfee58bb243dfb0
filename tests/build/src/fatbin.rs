//! Lists the contents of the fatbins in a program, independently of what its descriptors claim.

use std::path::Path;

/// The magic number, version 1, and a header of 16 bytes.
const START: &[u8] = &[0x50, 0xed, 0x55, 0xba, 1, 0, 16, 0];

/// For each fatbin in the file, its members: `sm_90` for a cubin, and `compute_90` for PTX.
pub fn contents(program: &Path) -> Vec<Vec<String>> {
    let names = |members: Vec<(String, _)>| members.into_iter().map(|(name, _)| name).collect();
    fatbins(program).into_iter().map(names).collect()
}

/// The bytes of every member of the file's fatbins, as they are stored.
pub fn cubins(program: &Path) -> Vec<Vec<u8>> {
    fatbins(program).into_iter().flatten().map(|(_, bytes)| bytes).collect()
}

fn fatbins(program: &Path) -> Vec<Vec<(String, Vec<u8>)>> {
    let bytes = std::fs::read(program).unwrap();
    let number = |at: usize, size: usize| {
        bytes[at..at + size].iter().rev().fold(0, |number, &byte| number << 8 | usize::from(byte))
    };
    let members = |start: usize| {
        let (mut at, end) = (start + 16, start + 16 + number(start + 8, 8));
        let mut members = Vec::new();
        while at < end {
            let name = format!("{}_{}", ["", "compute", "sm"][number(at, 2)], number(at + 28, 4));
            let first = at + number(at + 4, 4);
            at = first + number(at + 8, 8);
            members.push((name, bytes[first..at].to_vec()));
        }
        members
    };
    (0..bytes.len()).step_by(8).filter(|&at| bytes[at..].starts_with(START)).map(members).collect()
}
