//! The text that every match of a regular expression holds.
//!
//! For example, a match of `say (cat|dog)s?\b` holds `say`, and also one of `cat` and `dog`.

use core::cmp::Reverse;

use regex_syntax::hir::{Class, Hir, HirKind};

use super::fragment::{Forms, Fragment};
use crate::prelude::*;

/// No letter has more. A larger class is too common to look for.
const MAX_FORMS: usize = 4;

/// Each costs a pass over the logs. This many still cost far less than reading their JSON.
const MAX_ALTERNATIVES: usize = 64;

/// Every match holds one of these.
type Requirement = Vec<Fragment>;

/// The most telling comes first. `inserted` is text that a match may hold and a log not.
pub fn fragments(pattern: &Hir, inserted: &[String]) -> Vec<Requirement> {
    let mut gathered = Gathered { inserted, requirements: Vec::new(), run: Vec::new() };
    gathered.add(pattern);
    gathered.end_run();
    let mut requirements = gathered.requirements;
    let shortest = |requirement: &Requirement| requirement.iter().map(Fragment::length).min();
    requirements.sort_by_key(|requirement| (Reverse(shortest(requirement)), requirement.len()));
    requirements
}

struct Gathered<'a> {
    inserted: &'a [String],
    requirements: Vec<Requirement>,
    /// The characters that have followed each other so far.
    run: Vec<Forms>,
}

impl Gathered<'_> {
    fn add(&mut self, pattern: &Hir) {
        match pattern.kind() {
            HirKind::Empty | HirKind::Look(_) => {}
            HirKind::Literal(literal) => {
                let text = String::from_utf8_lossy(&literal.0);
                text.chars().for_each(|character| self.add_character(vec![character]));
            }
            HirKind::Class(Class::Unicode(class)) => {
                let forms = class.iter().flat_map(|range| range.start()..=range.end());
                self.add_character(forms.take(MAX_FORMS + 1).collect());
            }
            HirKind::Class(Class::Bytes(_)) => self.end_run(),
            HirKind::Concat(parts) => parts.iter().for_each(|part| self.add(part)),
            HirKind::Capture(group) => self.add(&group.sub),
            HirKind::Repetition(repetition) => {
                self.end_run();
                if repetition.min > 0 {
                    self.add(&repetition.sub);
                    self.end_run();
                }
            }
            HirKind::Alternation(branches) => {
                self.end_run();
                self.requirements.extend(one_of_each(branches, self.inserted));
            }
        }
    }

    fn add_character(&mut self, forms: Forms) {
        if (1..=MAX_FORMS).contains(&forms.len()) && forms.iter().all(is_written_as_is) {
            self.run.push(forms);
        } else {
            self.end_run();
        }
    }

    fn end_run(&mut self) {
        let run = core::mem::take(&mut self.run);
        if !run.is_empty() && !self.inserted.iter().any(|text| holds(text, &run)) {
            self.requirements.push(vec![Fragment::new(run)]);
        }
    }
}

/// `None` if some branch needs no particular text.
fn one_of_each(branches: &[Hir], inserted: &[String]) -> Option<Requirement> {
    let mut alternatives = Vec::new();
    for branch in branches {
        alternatives.extend(fragments(branch, inserted).into_iter().next()?);
    }
    Some(alternatives).filter(|all| all.len() <= MAX_ALTERNATIVES)
}

fn holds(text: &str, run: &[Forms]) -> bool {
    let text: Vec<char> = text.chars().collect();
    let fits = |window: &[char]| run.iter().zip(window).all(|(forms, it)| forms.contains(it));
    text.windows(run.len()).any(fits)
}

/// Whether a character of the readable text is sure to stand in the line, as itself or as `\uXXXX`.
fn is_written_as_is(character: &char) -> bool {
    match *character {
        // Every writer escapes these, or some do.
        '"' | '\\' | '/' | ..' ' => false,
        // A client's reader puts these in: between the parts of a command, before a shell command,
        // and for what is not text.
        ' ' | '!' | '[' | ']' | char::REPLACEMENT_CHARACTER => false,
        _ => true,
    }
}
