//! Turns the PTX of one pass of the front end into machine code for several generations.
//!
//! Under `KS_SHARED_PASS`, `ks/ptx.cuh` writes both forms of an instruction that older GPUs lack.
//! Each generation's PTX keeps one, and is assembled on its own.

/// The size of a fatbin's header, whose second half is the size of the members that follow.
const HEADER_BYTES: usize = 16;
/// Its first half: the magic number, version 1, and its own size.
const SIGNATURE: [u8; 8] = [0x50, 0xed, 0x55, 0xba, 1, 0, HEADER_BYTES as u8, 0];

/// `ptx`, which the front end wrote for an architecture no newer than `arch`, as for `arch`.
pub(super) fn retarget(ptx: &str, written_for: u32, arch: u32) -> String {
    let (old, new) = (format!("\n.target sm_{written_for}"), format!("\n.target sm_{arch}"));
    let mut pieces = ptx.split("//ks-since ");
    let mut chosen = pieces.next().unwrap_or_default().replacen(&old, &new, 1);
    for piece in pieces {
        let choice = piece.split_once('\n').and_then(|(since, rest)| {
            let (newer, rest) = rest.split_once("//ks-before")?;
            let (older, rest) = rest.split_once("//ks-end")?;
            Some([if arch >= since.parse().ok()? { newer } else { older }, rest])
        });
        // Anything else is a comment in a user's own assembly.
        chosen.extend(choice.unwrap_or(["//", piece]));
    }
    chosen
}

/// One fatbin with the members of all, unless they are in an unknown format.
pub(super) fn join(fatbins: &[Vec<u8>]) -> Option<Vec<u8>> {
    let mut members = Vec::new();
    for fatbin in fatbins {
        let (size, rest) = fatbin.strip_prefix(&SIGNATURE)?.split_first_chunk()?;
        (u64::from_le_bytes(*size) == rest.len() as u64).then_some(())?;
        members.extend_from_slice(rest);
    }
    Some([&SIGNATURE[..], &(members.len() as u64).to_le_bytes(), &members].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_generation_keeps_its_own_form() {
        let ptx = "\n.target sm_75\na;\n//ks-since 90\nb;\n//ks-before\n//ks-end\n\
                   //ks-since 80\nc;\n//ks-before\nd;\n//ks-end\ne;";
        let words = |arch| retarget(ptx, 75, arch).split_whitespace().collect::<String>();
        assert_eq!(words(75), ".targetsm_75a;d;e;");
        assert_eq!(words(86), ".targetsm_86a;c;e;");
        assert_eq!(words(90), ".targetsm_90a;b;c;e;");
    }

    #[test]
    fn only_whole_fatbins_of_the_known_format_are_joined() {
        let fatbin =
            |size: u64, members: &[u8]| [&SIGNATURE, &size.to_le_bytes(), members].concat();
        assert_eq!(join(&[fatbin(2, b"ab"), fatbin(1, b"c")]), Some(fatbin(3, b"abc")));
        assert_eq!(join(&[fatbin(3, b"ab")]), None);
        assert_eq!(join(&[vec![0; 16]]), None);
    }
}
