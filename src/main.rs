/// A run makes many small allocations, which take the system's allocator a tenth of its time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    // SAFETY: there is no other thread yet.
    unsafe { store::stop_counting_memory() };
    xtalrho::main()
}
