//! Compiles the API with protox, so that no `protoc` is needed.

use std::error::Error;
use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

use heck::ToSnakeCase;
use prost_types::{FileDescriptorProto, FileDescriptorSet};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo:rerun-if-changed=proto");
    // `sqlx::migrate!` does not notice a new file by itself.
    println!("cargo:rerun-if-changed=migrations");
    // Nor does `include_dir!`.
    println!("cargo:rerun-if-changed=library");

    let mut files: Vec<PathBuf> =
        fs::read_dir("proto/snapjudge/v1")?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<_>>()?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "proto"));
    files.sort();

    let mut compiler = protox::Compiler::new(["proto"])?;
    compiler.include_imports(true).include_source_info(true).open_files(files)?;
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let descriptors = compiler.file_descriptor_set();
    fs::write(out.join("descriptors.bin"), compiler.encode_file_descriptor_set())?;
    fs::write(out.join("methods.rs"), methods(&descriptors)?)?;
    // The generated clients are for the tests, which call as any other program would.
    tonic_prost_build::configure().bytes(".").build_server(false).compile_fds(descriptors)?;
    Ok(())
}

/// Lists every RPC, as the input of a macro `methods` that whoever includes it defines.
fn methods(descriptors: &FileDescriptorSet) -> Result<String, std::fmt::Error> {
    let mut lines = String::new();
    for (file, service) in descriptors.file.iter().flat_map(|file| std::iter::repeat(file).zip(&file.service))
    {
        for method in &service.method {
            let path = format!("/{}.{}/{}", file.package(), service.name(), method.name());
            let [request, reply] = [
                (method.client_streaming(), method.input_type()),
                (method.server_streaming(), method.output_type()),
            ]
            .map(|(is_stream, message)| {
                let how_many = if is_stream { "many" } else { "one" };
                format!("{how_many} {}", message.rsplit('.').next().unwrap_or(message))
            });
            let name = method.name().to_snake_case();
            let removed = removed_fields(file, method.input_type());
            writeln!(lines, "{path:?}: {name}({request} {removed:?}) -> {reply};")?;
        }
    }
    Ok(format!("methods! {{\n{lines}}}\n"))
}

/// The number and name of each field that a request has reserved. The two must be listed in the same order.
fn removed_fields<'a>(file: &'a FileDescriptorProto, request: &str) -> Vec<(i32, &'a str)> {
    let is_it = |message: &&prost_types::DescriptorProto| request.rsplit('.').next() == Some(message.name());
    let Some(message) = file.message_type.iter().find(is_it) else { return Vec::new() };
    let numbers = message.reserved_range.iter().flat_map(|range| range.start()..range.end());
    numbers.zip(message.reserved_name.iter().map(String::as_str)).collect()
}
