//! The format of a cache entry, which prebuilt images share.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::Result;
use crate::files::to_json;

/// What a compiler made, and what is known about it.
#[derive(Clone)]
pub(crate) struct Entry<T> {
    pub(crate) report: T,
    pub(crate) bytes: Vec<u8>,
}

/// An entry, or the errors of a compiler that refused the code.
pub(crate) type Outcome<T> = Entry<std::result::Result<T, String>>;

impl<T: Serialize + DeserializeOwned> Entry<T> {
    /// A line with a checksum of the rest, the report as a line of JSON, and the bytes.
    pub(crate) fn encode(&self) -> Result<Vec<u8>> {
        let body = [&to_json(&self.report)?[..], b"\n", &self.bytes].concat();
        Ok([blake3::hash(&body).to_hex().as_bytes(), b"\n", &body].concat())
    }

    /// `None` if the data is damaged.
    pub(crate) fn decode(data: &[u8]) -> Option<Self> {
        let (checksum, body) = split_line(data)?;
        let (report, bytes) = split_line(body)?;
        (checksum == blake3::hash(body).to_hex().as_bytes()).then_some(())?;
        Some(Self { report: serde_json::from_slice(report).ok()?, bytes: bytes.to_vec() })
    }
}

fn split_line(data: &[u8]) -> Option<(&[u8], &[u8])> {
    let end = data.iter().position(|&byte| byte == b'\n')?;
    Some((&data[..end], &data[end + 1..]))
}
