//! A worker thread uploads batches from pinned memory on its own stream, while the main thread
//! computes on earlier ones.
//!
//! An array is sent as soon as its upload is queued. The main thread's stream waits for the upload
//! by itself, and the memory is reused only after both streams are done with it.

use std::error::Error;
use std::sync::mpsc::{self, SyncSender};
use std::thread;
use std::time::Instant;

use kernsmith::{Array, PinnedBuffer, Result, reduction};

reduction! {
    /// Adds to what `total` holds.
    fn add_brightness("u8 pixel -> u64 total",
        reduce = "a + b", post = "total += a", identity = "0");
}

const BATCHES: usize = 32;
const SHAPE: [usize; 3] = [256, 128, 128];
const LEN: usize = SHAPE[0] * SHAPE[1] * SHAPE[2];

fn main() -> Result<(), Box<dyn Error>> {
    add_brightness::preload()?;
    let mut total = Array::<u64>::zeros([])?;
    let start = Instant::now();

    let (sender, batches) = mpsc::sync_channel(2);
    let loader = thread::spawn(move || load(&sender));
    for batch in batches {
        add_brightness::into(&batch, .., &mut total)?;
    }
    loader.join().map_err(|_| "the loader panicked")??;

    let (found, seconds) = (total.item()?, start.elapsed().as_secs_f64());
    let rate = (BATCHES * LEN) as f64 / seconds / 1e9;
    println!("{BATCHES} batches of {SHAPE:?} on {}: {rate:.1} GB/s", total.device());
    let expected = (LEN * (0..BATCHES).sum::<usize>()) as u64;
    if found == expected { Ok(()) } else { Err(format!("got {found}, not {expected}").into()) }
}

/// Fills one buffer while the other is being copied.
fn load(batches: &SyncSender<Array<u8>>) -> Result<()> {
    let mut buffers = [PinnedBuffer::zeros(LEN)?, PinnedBuffer::zeros(LEN)?];
    for index in 0..BATCHES {
        let buffer = &mut buffers[index % 2];
        // Borrowing waits for this buffer's last upload. A real loader would decode files here.
        buffer.as_mut_slice()?.fill(index as u8);
        if batches.send(Array::from_pinned(buffer, SHAPE)?).is_err() {
            break;
        }
    }
    Ok(())
}
