//! Routers that an application mounts through a function of its own.
//!
//! Which of them gets which prefix is settled at run time, so each gets an unknown one, named after
//! that function.

use crate::base::model::FileKind;
use crate::frameworks::application::place;
use crate::frameworks::mounts::Mount;
use crate::frameworks::syntax::{HOLE, Token, calls};
use crate::snapshot::{File, Symbol};

#[derive(Default)]
pub struct Loose<'a> {
    /// The functions that mount one of their parameters.
    mounters: Vec<Symbol<'a>>,
    /// The functions that make a router and return it.
    makers: Vec<Symbol<'a>>,
}

impl<'a> Loose<'a> {
    pub fn gather(&mut self, file: File<'a>, tokens: &[Token<'_>]) {
        for call in calls(tokens).filter(|_| file.kind() == FileKind::Source) {
            let function = || file.symbol_at(call.lines.start).filter(|it| it.kind().is_callable());
            let returns_it = |it: &Symbol<'_>| {
                ["Handler", "Router", "Mux"].iter().any(|end| it.signature().ends_with(end))
            };
            match (call.name, call.receiver()) {
                ("NewRouter", Some(package)) if package.is("chi") => {
                    self.makers.extend(function().filter(returns_it));
                }
                ("Mount", Some(_)) => {
                    let [mounted] = call.argument(1) else { continue };
                    self.mounters.extend(function().filter(|it| has_parameter(*it, mounted.text)));
                }
                _ => {}
            }
        }
    }

    pub fn mount(self, mounts: &mut Vec<Mount<'a>>) {
        let Some(mounter) = self.mounters.first() else { return };
        for &maker in &self.makers {
            // The router that others are mounted on is the outermost.
            let mut reached = maker.outgoing().filter_map(|site| site.to()).chain([maker]);
            let is_outermost = reached.any(|it| self.mounters.contains(&it));
            if !is_outermost && mounts.iter().all(|known| known.region != place(maker)) {
                let prefix = format!("{HOLE}{}}}", mounter.name());
                // No region holds line zero, so nothing is put before the unknown prefix.
                mounts.push(Mount { region: place(maker), prefix, at: (maker.file(), 0) });
            }
        }
    }
}

fn has_parameter(function: Symbol<'_>, name: &str) -> bool {
    function.signature().split(['(', ',']).any(|it| it.split_whitespace().next() == Some(name))
}
