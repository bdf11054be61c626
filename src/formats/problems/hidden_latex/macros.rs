//! Defines and expands the macros of a LaTeX statement.

use std::rc::Rc;

use super::{Cursor, Filter, MOST_EXPANDED, defined_name};

/// These are hidden even if the document defines them to be printed.
const ALWAYS_HIDDEN_COMMANDS: [&str; 2] = ["solution", "todo"];

/// Even an empty expansion counts as this many bytes.
const LEAST_EXPANSION: usize = 16;

pub(super) struct Macro {
    /// One for each parameter. An optional one has its default.
    defaults: Vec<Option<String>>,
    body: String,
}

impl Filter {
    pub(super) fn define(&mut self, command: &str, rest: &mut Cursor) {
        rest.skip("*");
        let name = defined_name(rest);
        // `\newcommand` counts its parameters, and `\def` lists them.
        let counted = rest.option().and_then(|count| count.trim().parse::<usize>().ok());
        let default = rest.option();
        let listed = rest.take(rest.0.find('{').unwrap_or(rest.0.len()));
        let mut defaults = vec![None; counted.unwrap_or(listed.matches('#').count()).min(9)];
        if let Some(first) = defaults.first_mut() {
            *first = default.map(String::from);
        }
        let body = rest.argument();
        if listed.contains('#') && !listed.trim().chars().all(|mark| mark == '#' || mark.is_ascii_digit()) {
            self.macros.remove(name);
            self.unreadable.insert(name.into());
        } else if command != "providecommand" || !self.macros.contains_key(name) {
            self.add_macro(name, defaults, body);
        }
    }

    /// `\NewDocumentCommand` has a letter for each parameter, which is `m` if the argument is in braces.
    pub(super) fn define_by_letters(&mut self, rest: &mut Cursor) {
        let name = defined_name(rest);
        let mut letters = Cursor(rest.argument());
        let mut defaults = Vec::new();
        while !letters.0.is_empty() && defaults.len() < 9 {
            match letters.next_char() {
                "m" => defaults.push(None),
                "O" => defaults.push(Some(letters.argument().into())),
                "o" | "s" => defaults.push(Some(String::new())),
                _ => {}
            }
        }
        self.add_macro(name, defaults, rest.argument());
    }

    pub(super) fn add_macro(&mut self, name: &str, defaults: Vec<Option<String>>, body: &str) {
        let is_an_alias = defaults.is_empty()
            && body.trim().strip_prefix('\\').is_some_and(|target| self.add_alias(name, target));
        if !is_an_alias {
            let body = if ALWAYS_HIDDEN_COMMANDS.contains(&name) { "" } else { body };
            self.macros.insert(name.into(), Rc::new(Macro { defaults, body: body.into() }));
        }
    }

    pub(super) fn expand(&mut self, Macro { defaults, body }: &Macro, rest: &mut Cursor) -> String {
        let mut arguments = Vec::new();
        for default in defaults {
            arguments.push(match default {
                Some(default) => rest.option().unwrap_or(default),
                None => rest.argument(),
            });
        }
        let mut expanded = String::new();
        for (place, piece) in body.split('#').enumerate() {
            let number =
                if place == 0 { None } else { piece.chars().next().and_then(|digit| digit.to_digit(10)) };
            let argument = number.and_then(|number| arguments.get((number as usize).checked_sub(1)?));
            let pieces = match argument {
                Some(argument) => [argument, &piece[1..]],
                None => [if place == 0 { "" } else { "#" }, piece],
            };
            let Some(room) =
                self.room_to_expand.checked_sub(LEAST_EXPANSION + pieces[0].len() + pieces[1].len())
            else {
                self.fault.get_or_insert(format!("its macros expand to over {} KiB", MOST_EXPANDED >> 10));
                return String::new();
            };
            self.room_to_expand = room;
            expanded.extend(pieces);
        }
        let visible = self.visible(&expanded);
        // Braces keep the expansion apart from the letters around it, but must not cut through a list.
        let is_structure = ["\\begin", "\\end", "\\item"].iter().any(|command| visible.contains(command));
        if is_structure { format!("{visible} ") } else { format!("{{{visible}}}") }
    }
}
