//! Hands libFuzzer's inputs to the target that `FUZZ_TARGET` names.
#![no_main]

mod mutate;

use std::path::PathBuf;
use std::sync::{LazyLock, Mutex};
use std::{env, fs, panic};

/// The place and text of the latest panic, even one that the library caught.
static PANIC: Mutex<Option<(String, String)>> = Mutex::new(None);

struct Harness {
    target: fn(&[u8]),
    scratch: PathBuf,
    faults: PathBuf,
}

static HARNESS: LazyLock<Harness> = LazyLock::new(|| {
    let name = env::var("FUZZ_TARGET").expect("FUZZ_TARGET is set");
    let target = tertulia::cli::fuzzing::target(&name).expect("FUZZ_TARGET names a target");
    let faults = env::current_dir().unwrap();
    let scratch = env::temp_dir().join(format!("tertulia-fuzz-{}", std::process::id()));
    fs::create_dir_all(&scratch).and_then(|()| env::set_current_dir(&scratch)).unwrap();
    panic::set_hook(Box::new(|info| {
        let place = info.location().map(|it| format!("{}-{}", it.file(), it.line()));
        let place = place.unwrap_or_default().rsplit("src/").next().unwrap().replace('/', "-");
        *PANIC.lock().unwrap() = Some((place, info.to_string()));
    }));
    Harness { target, scratch, faults }
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Harness { target, scratch, faults } = &*HARNESS;
    let _ = panic::catch_unwind(|| target(input));
    // Going on after a panic is much cheaper than a restart. The shortest input for a line is kept.
    let panicked = PANIC.lock().unwrap().take();
    if let Some((place, text)) = panicked {
        eprintln!("{text}");
        let file = faults.join(format!("panic-{place}"));
        if fs::metadata(&file).map_or(true, |old| old.len() > input.len() as u64) {
            fs::write(file, input).unwrap();
        }
    }
    for entry in fs::read_dir(scratch).unwrap() {
        fs::remove_file(entry.unwrap().path()).unwrap();
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    let share = match env::var("FUZZ_TARGET").as_deref() {
        Ok("run") => 7,
        Ok("repl" | "syntax" | "format" | "ontology") => 3,
        _ => 0,
    };
    let mut mutator = mutate::Mutator(seed.into());
    let text = str::from_utf8(&data[..size]).ok().filter(|_| mutator.below(8) < share);
    match text.and_then(|text| mutator.change(text)).filter(|text| text.len() <= most) {
        Some(text) => {
            data[..text.len()].copy_from_slice(text.as_bytes());
            text.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(data, size, most),
    }
});
