//! Programs that wait until the test lets them go, so that a test can act while they are certain to be unfinished.
#![cfg(target_os = "linux")]

use crate::harness::Desk;

/// Adds the language `gated`, which is Perl that can see the desk's folder `gate`.
pub fn add_language(desk: &Desk) {
    let settings = format!(
        "gated:\n  extensions: [pl]\n  run: perl {{source}}\n  test: print \"ok\"\n  reads: [{}]\n",
        desk.path("gate").display()
    );
    desk.write("gate/closed", "").write("data/languages.yaml", settings);
}

/// Solves `snap`. If it `waits`, it does so on an input that begins with 9, for up to 100 s.
pub fn program(desk: &Desk, waits: bool) -> String {
    format!(
        "my @n = split ' ', <STDIN>;\n\
         for (1 .. 2000) {{ last if !{} || $n[0] != 9 || -e '{}'; select undef, undef, undef, 0.05 }}\n\
         print(($n[2] + $n[3] + $n[4] + $n[5]) % 2 ? 'ROSE' : 'SCARLET');\n",
        u8::from(waits),
        desk.path("gate/open").display()
    )
}

pub fn open(desk: &Desk) {
    desk.write("gate/open", "");
}
