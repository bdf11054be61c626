//! Talks to a running program from the terminal.

use std::io::{self, BufRead, IsTerminal};

use anyhow::Result;
use serde_json::json;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;

use super::{Output, json};
use crate::client::Client;
use crate::model::text::printable;
use crate::model::{ConsoleEnding, ConsoleEvent, NewConsole, Verdict};

/// Lines of standard input, as they are typed.
fn typed_lines() -> ReceiverStream<String> {
    let (sender, lines) = mpsc::channel(16);
    std::thread::spawn(move || {
        for line in io::stdin().lock().split(b'\n').map_while(Result::ok) {
            let line = String::from_utf8_lossy(line.strip_suffix(b"\r").unwrap_or(&line)).into_owned();
            if sender.blocking_send(line).is_err() {
                break;
            }
        }
    });
    ReceiverStream::new(lines)
}

/// Escapes every control character except line ends and tabs, so that the program cannot control the terminal.
fn harmless(text: &str) -> String {
    let plain = |line: &str| Vec::from_iter(line.split('\t').map(printable)).join("\t");
    Vec::from_iter(text.replace("\r\n", "\n").split('\n').map(plain)).join("\n")
}

pub async fn talk(client: &Client, new: NewConsole, out: &mut Output) -> Result<()> {
    let is_on_a_screen = io::stdout().is_terminal();
    // A terminal has shown each line as it was typed, and a pipe has not.
    let echoes = is_on_a_screen && !io::stdin().is_terminal();
    let mut is_mid_line = false;
    let show = |event: ConsoleEvent| {
        match &event {
            _ if out.json => print_json(out, &event),
            ConsoleEvent::Output(text) => {
                out.raw(harmless(text).as_bytes());
                is_mid_line = !text.ends_with('\n');
            }
            ConsoleEvent::Errors(text) => eprint!("{}", harmless(text)),
            ConsoleEvent::Typed(line) => {
                if echoes {
                    out.line(line);
                }
                is_mid_line = false;
            }
            ConsoleEvent::Started | ConsoleEvent::Waiting => {}
        }
        out.flush();
    };
    let ending = client.run_console(new, typed_lines(), show).await?;
    if is_mid_line && is_on_a_screen {
        out.line("");
        out.flush();
    }
    print_ending(out, &ending);
    Ok(())
}

fn print_json(out: &mut Output, event: &ConsoleEvent) {
    match event {
        ConsoleEvent::Started => {}
        ConsoleEvent::Waiting => out.json_line(&json!({"type": event.kind()})),
        _ => out.json_line(&json!({"type": event.kind(), "text": event.text()})),
    }
}

/// As text it goes to standard error, so that standard output has only what the program printed.
fn print_ending(out: &mut Output, ConsoleEnding { verdict, message, hint, was_stopped, .. }: &ConsoleEnding) {
    if out.json {
        return out.json_line(&json::object(json!({
            "type": "console",
            "verdict": json::text(*verdict),
            "message": message,
            "stopped": was_stopped.then_some(true),
            "hint": hint.as_ref().map(json::hint),
        })));
    }
    match (verdict, message) {
        (Some(Verdict::CompileError), Some(words)) => {
            eprintln!("{}", harmless(words.trim_end()));
            super::note("the program did not compile");
        }
        (Some(verdict), Some(how)) => super::note(format_args!("{verdict}: {how}")),
        (None, Some(why)) => super::note(why),
        (_, None) => {}
    }
    hint.iter().for_each(|hint| super::note(&hint.text));
}
