fn main() -> kernsmith::Result<()> {
    let guard = kernsmith::Stream::new()?.enter();
    std::thread::spawn(move || drop(guard));
    Ok(())
}
