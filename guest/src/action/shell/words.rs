//! Cutting a shell command into simple commands, their words and their redirects.

use core::iter::Peekable;
use core::str::Chars;

use crate::prelude::*;

/// Stands for a part of a word that only the shell could know: `$HOME`, `$(date)`.
pub const UNKNOWN: char = '\0';

pub enum Token {
    Word(String),
    /// The target of `>`, `>>` and their kin.
    Output(String),
    /// The command reads a here-document.
    HereDocument,
    End(Joint),
    Open,
    Close,
}

/// What ends a simple command, and joins it to the next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Joint {
    /// `;` or a new line.
    Then,
    And,
    Or,
    Pipe,
    Background,
}

pub struct Tokens<'a> {
    chars: Peekable<Chars<'a>>,
    /// The closing lines of here-documents that start after this line.
    heredocs: Vec<String>,
}

impl<'a> Tokens<'a> {
    pub fn new(command: &'a str) -> Self {
        Self { chars: command.chars().peekable(), heredocs: Vec::new() }
    }

    fn eat(&mut self, wanted: char) -> bool {
        self.chars.next_if_eq(&wanted).is_some()
    }

    fn skip_blanks(&mut self) {
        while self.chars.next_if(|c| matches!(c, ' ' | '\t' | '\r')).is_some() {}
    }

    fn word(&mut self) -> String {
        self.skip_blanks();
        let mut word = String::new();
        while let Some(c) = self.chars.next_if(|c| !" \t\r\n;&|<>()".contains(*c)) {
            match c {
                '\'' => word.extend(self.chars.by_ref().take_while(|c| *c != '\'')),
                '"' => self.double_quoted(&mut word),
                '\\' => word.extend(self.chars.next().filter(|c| *c != '\n')),
                '$' | '`' => word.push(self.expansion(c)),
                _ => word.push(c),
            }
        }
        word
    }

    fn double_quoted(&mut self, word: &mut String) {
        while let Some(c) = self.chars.next().filter(|c| *c != '"') {
            match c {
                '\\' => word.push(self.chars.next_if(|c| "\"\\$`".contains(*c)).unwrap_or('\\')),
                '$' | '`' => word.push(self.expansion(c)),
                _ => word.push(c),
            }
        }
    }

    fn expansion(&mut self, first: char) -> char {
        if first == '`' {
            self.chars.by_ref().take_while(|c| *c != '`').for_each(drop);
        } else if self.eat('(') {
            self.skip_parentheses();
        }
        UNKNOWN
    }

    /// Passes the `)` that closes a `(` just read.
    fn skip_parentheses(&mut self) {
        let mut depth = 1_usize;
        while depth > 0
            && let Some(c) = self.chars.next()
        {
            match c {
                '(' => depth += 1,
                ')' => depth -= 1,
                '<' if self.eat('<') => self.begin_heredoc(),
                '\n' => self.skip_heredocs(),
                _ => {}
            }
        }
    }

    /// After `<<`. The closing word is read without expansions, which could nest without end.
    fn begin_heredoc(&mut self) {
        if self.eat('<') {
            return;
        }
        self.eat('-');
        self.skip_blanks();
        let word = core::iter::from_fn(|| self.chars.next_if(|c| !" \t\r\n;&|<>()".contains(*c)));
        let closing: String = word.filter(|c| !"'\"\\".contains(*c)).collect();
        // `1 << 4` is arithmetic.
        if !closing.chars().all(|c| c.is_ascii_digit()) {
            self.heredocs.push(closing);
        }
    }

    fn skip_heredocs(&mut self) {
        for closing in core::mem::take(&mut self.heredocs) {
            while self.chars.peek().is_some() {
                let line: String = self.chars.by_ref().take_while(|c| *c != '\n').collect();
                if line.trim() == closing {
                    break;
                }
            }
        }
    }

    /// After `>`. Copying a descriptor (`>&2`) and feeding a process (`>(…)`) name no file.
    fn output(&mut self) -> Option<Token> {
        let copies = !self.eat('>') && !self.eat('|') && self.eat('&');
        let target = self.word();
        let is_descriptor = copies && target.chars().all(|c| c.is_ascii_digit() || c == '-');
        if is_descriptor || target.is_empty() {
            return None;
        }
        Some(Token::Output(target))
    }

    /// `None` for what does not matter, such as a comment or an input redirect.
    fn token(&mut self, first: char) -> Option<Token> {
        if !"\n;&|<>()#".contains(first) {
            let word = self.word();
            let is_descriptor = matches!(self.chars.peek(), Some('<' | '>'))
                && word.chars().all(|c| c.is_ascii_digit());
            if is_descriptor || word.is_empty() {
                return None;
            }
            return Some(Token::Word(word));
        }
        self.chars.next();
        match first {
            '>' => return self.output(),
            '&' if self.eat('>') => return self.output(),
            '<' if self.eat('<') => {
                self.begin_heredoc();
                return Some(Token::HereDocument);
            }
            '<' => _ = self.word(),
            '#' => while self.chars.next_if(|c| *c != '\n').is_some() {},
            '(' if self.eat('(') => (0..2).for_each(|_| self.skip_parentheses()),
            '|' if self.eat('|') => return Some(Token::End(Joint::Or)),
            '|' => {
                // `|&` also passes errors on.
                self.eat('&');
                return Some(Token::End(Joint::Pipe));
            }
            '&' if self.eat('&') => return Some(Token::End(Joint::And)),
            '&' => return Some(Token::End(Joint::Background)),
            '(' => return Some(Token::Open),
            ')' => return Some(Token::Close),
            '\n' => {
                self.skip_heredocs();
                return Some(Token::End(Joint::Then));
            }
            _ => return Some(Token::End(Joint::Then)),
        }
        None
    }
}

impl Iterator for Tokens<'_> {
    type Item = Token;

    fn next(&mut self) -> Option<Token> {
        loop {
            self.skip_blanks();
            let first = *self.chars.peek()?;
            if let Some(token) = self.token(first) {
                return Some(token);
            }
        }
    }
}
