//! Pinned buffers: copies that do not block, and that safe code cannot get ahead of.

use kernsmith::{Array, Error, PinnedBuffer, Result, Stream, s};

use crate::kernels::add;
use crate::support::{Gate, assert_all, delay, turn};

const LEN: usize = 1 << 18;

#[test]
fn pinned_copies_do_not_block_the_host() -> Result<()> {
    let _turn = turn()?;
    let (input, mut output) = (PinnedBuffer::from_slice(&[1u32; LEN])?, PinnedBuffer::zeros(LEN)?);
    let gate = Gate::close(&Stream::current()?)?;
    add(&Array::from_pinned(&input, [LEN])?, 1)?.copy_to_pinned(&mut output)?;
    gate.open();
    assert!(output.as_slice()?.iter().all(|&value| value == 2));
    Ok(())
}

#[test]
fn a_buffer_cannot_be_changed_or_reused_before_its_upload() -> Result<()> {
    let _turn = turn()?;
    let (stream, mut buffer) = (Stream::current()?, PinnedBuffer::from_slice(&[1u32; 100])?);
    delay(&stream)?;
    let first = Array::from_pinned(&buffer, [100])?;
    buffer.as_mut_slice()?.fill(2);

    delay(&stream)?;
    let second = Array::from_pinned(&buffer, [100])?;
    drop(buffer);
    let _next = PinnedBuffer::from_slice(&[3u32; 100])?;
    assert_all(&first, 1);
    assert_all(&second, 2);
    Ok(())
}

#[test]
fn an_ordinary_upload_from_pinned_memory_is_over_when_it_returns() -> Result<()> {
    let _turn = turn()?;
    for len in [LEN, 5 * LEN] {
        let mut buffer = PinnedBuffer::from_slice(&vec![1u32; len])?;
        let elements = buffer.as_mut_slice()?;
        delay(&Stream::current()?)?;
        let x = Array::from_slice(elements, [len])?;
        elements.fill(2);
        assert_all(&x, 1);
    }
    Ok(())
}

#[test]
fn pinned_copies_take_any_layout_but_only_the_right_length() -> Result<()> {
    let _turn = turn()?;
    let mut buffer = PinnedBuffer::from_slice(&[1u32, 2, 3])?;
    let mut x = Array::<u32>::zeros([3, 2])?;
    x.slice_mut(s![.., 1])?.copy_from_pinned(&buffer)?;
    x.slice(s![..;-1, 1])?.copy_to_pinned(&mut buffer)?;
    assert_eq!(buffer.as_slice()?, [3, 2, 1]);
    assert_eq!(x.to_vec()?, [0, 1, 0, 2, 0, 3]);

    assert!(matches!(x.copy_to_pinned(&mut buffer), Err(Error::DataLength { .. })));
    assert!(matches!(x.copy_from_pinned(&buffer), Err(Error::DataLength { .. })));
    assert!(matches!(PinnedBuffer::<u8>::zeros(1 << 50), Err(Error::OutOfHostMemory { .. })));
    Ok(())
}
