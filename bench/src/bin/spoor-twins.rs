//! The tests of `native.php`, in Rust.

#![forbid(unsafe_code)]

use std::fs::{self, File};
use std::hint::black_box;
use std::io::{self, BufReader, Read, Write};
use std::time::Instant;

fn recurrence(rounds: usize) -> io::Result<usize> {
    let (mut state, mut mixed) = (1u32, 2u32);
    for round in 0..rounds {
        state = state.wrapping_mul(1_664_525).wrapping_add(mixed);
        state ^= state >> 15;
        mixed = mixed.rotate_left(7) ^ round as u32;
    }
    Ok(state as usize)
}

fn counting(rounds: usize) -> io::Result<usize> {
    let mut count = 0;
    for _ in 0..rounds {
        count += 3;
    }
    Ok(count)
}

fn buffer_copy(rounds: usize) -> io::Result<usize> {
    const SIZE: usize = 10240;
    let (buffer, mut sum) = (vec![b'a'; SIZE], 0);
    for round in 0..rounds {
        // The copy is the work that is measured, so it must not be optimized away.
        let mut copy = black_box(buffer.clone());
        copy[round % SIZE] = b'b';
        sum += usize::from(copy[round * 7 % SIZE]);
    }
    Ok(sum)
}

/// Buffered as in PHP: each write goes straight to the system, and reads fetch 8 KiB at a time.
fn file_blocks(blocks: usize) -> io::Result<usize> {
    let path = std::env::temp_dir().join(format!("spoor-blocks-{}", std::process::id()));
    let (mut block, mut file) = ([b'x'; 512], File::create_new(&path)?);
    (0..blocks).try_for_each(|_| file.write_all(&block))?;
    drop(file);
    let (mut file, mut sum) = (BufReader::with_capacity(8192, File::open(&path)?), 0);
    for index in 0..blocks {
        file.read_exact(&mut block)?;
        sum += usize::from(block[index & 511]);
    }
    drop(file);
    fs::remove_file(path)?;
    Ok(sum)
}

fn time(name: &str, test: fn(usize) -> io::Result<usize>, size: usize) -> io::Result<()> {
    let start = Instant::now();
    let checksum = black_box(test(black_box(size))?);
    let milliseconds = start.elapsed().as_secs_f64() * 1000.0;
    writeln!(io::stdout(), "{name:20} {checksum:16} {milliseconds:12.6} ms")
}

fn main() -> io::Result<()> {
    time("recurrence", recurrence, 100_000_000)?;
    time("counting", counting, 1_000_000_000)?;
    time("buffer_copy", buffer_copy, 2_000_000)?;
    time("file_blocks", file_blocks, 200_000)
}
