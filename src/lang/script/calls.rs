//! Calls in all their forms: plain, `new`, tagged templates and JSX elements.

use oxc_ast::ast::*;
use oxc_ast_visit::Visit;
use oxc_span::GetSpan;

use super::functions::Callable;
use super::modules::literal_text;
use super::reader::Reader;
use crate::base::model::{EdgeKind, ImportFlags};
use crate::lang::Language;
use crate::lang::facts::*;

/// A hook with one of these in its name hands a function back, and does not apply it to a state.
const FUNCTION_HOOKS: [&str; 8] =
    ["Callback", "Fn", "Event", "Memo", "Ref", "Shallow", "Debounce", "Throttle"];

impl<'a> Reader<'a> {
    pub fn call(&mut self, call: &CallExpression<'a>) -> TermId {
        if let Some(module) = self.require_call(call) {
            return module;
        }
        if let Some(result) = self.module_wrapper(call).or_else(|| self.prototype_assignment(call))
        {
            return result;
        }
        self.glob_import(call);
        let callee = self.callee(&call.callee);
        let term = self.out.reserve();
        let (arguments, type_arguments) =
            self.arguments(term, &call.arguments, call.type_arguments.as_deref());
        self.out.fill(term, Term::Call { callee, arguments, type_arguments });
        self.call_site(term, &call.callee);
        self.router_call(call, callee, arguments)
            .or_else(|| self.selected(call, arguments))
            .unwrap_or(term)
    }

    /// The member in `useStore((state) => state.member)`. A store's hook gives just that, so a
    /// constant that is set to it stands for the member.
    fn selected(&self, call: &CallExpression<'a>, arguments: List) -> Option<TermId> {
        let (Expression::Identifier(hook), [Argument::ArrowFunctionExpression(selector)]) =
            (&call.callee, &call.arguments[..])
        else {
            return None;
        };
        let Some(Expression::StaticMemberExpression(picked)) = selector.get_expression() else {
            return None;
        };
        let state = selector.params.items.first()?.pattern.get_identifier_name()?;
        let is_store = hook.name.strip_prefix("use").is_some_and(|rest| {
            rest.starts_with(char::is_uppercase)
                && !FUNCTION_HOOKS.iter().any(|it| rest.contains(it))
        });
        let facts = &self.out.facts;
        let Term::Decl(function) = facts.term(facts.terms_in(arguments).next()?) else {
            return None;
        };
        let value = facts.decl(function).value;
        let is_member = matches!(facts.term(value), Term::Member { .. });
        (is_store && is_member && picked.object.is_specific_id(&state)).then_some(value)
    }

    pub fn construct(&mut self, it: &NewExpression<'a>) -> TermId {
        self.script_by_url(it);
        let callee = self.callee(&it.callee);
        let term = self.out.reserve();
        let (arguments, type_arguments) =
            self.arguments(term, &it.arguments, it.type_arguments.as_deref());
        self.out.fill(term, Term::New { callee, arguments, type_arguments });
        self.call_site(term, &it.callee);
        term
    }

    pub fn tagged_template(&mut self, it: &TaggedTemplateExpression<'a>) -> TermId {
        let callee = self.callee(&it.tag);
        self.visit_template_literal(&it.quasi);
        self.type_arguments(it.type_arguments.as_deref());
        let term = self.out.result_of(callee);
        self.call_site(term, &it.tag);
        term
    }

    fn call_site(&mut self, call: TermId, written: &Expression<'a>) {
        use Expression as E;
        let named = written.get_inner_expression();
        let at = (named.span().end as usize).saturating_sub(1);
        match named {
            E::Super(_) => {
                let name = self.out.name("super");
                self.out.named_site(EdgeKind::Call, call, name, at);
            }
            // The call's own term has the type of the cast, and the name behind it is what gets
            // called.
            _ if matches!(
                written,
                E::TSAsExpression(_) | E::TSTypeAssertion(_) | E::TSSatisfiesExpression(_)
            ) =>
            {
                if let Some(term) = self.dotted_name(named) {
                    self.out.site(EdgeKind::Call, term, at);
                }
            }
            E::Identifier(_)
            | E::StaticMemberExpression(_)
            | E::PrivateFieldExpression(_)
            | E::ChainExpression(_) => {
                self.out.site(EdgeKind::Call, call, at);
            }
            _ => {}
        }
    }

    fn arguments(
        &mut self,
        call: TermId,
        arguments: &[Argument<'a>],
        type_arguments: Option<&TSTypeParameterInstantiation<'a>>,
    ) -> (List, List) {
        let read = |(argument, index): (&Argument<'a>, u32)| match argument {
            Argument::SpreadElement(spread) => {
                let collection = self.expression(&spread.argument, TermId::UNKNOWN);
                self.out.project(collection, protocol::ELEMENT)
            }
            _ => argument.as_expression().map_or(TermId::UNKNOWN, |value| {
                let expected =
                    takes_context(value).then(|| self.out.term(Term::Argument { call, index }));
                self.expression(value, expected.unwrap_or_default())
            }),
        };
        let arguments: Vec<TermId> = arguments.iter().zip(0..).map(read).collect();
        let type_arguments = self.type_arguments(type_arguments);
        (self.out.terms(&arguments), self.out.terms(&type_arguments))
    }

    pub fn require_call(&mut self, call: &CallExpression<'a>) -> Option<TermId> {
        let [specifier] = &call.arguments[..] else { return None };
        let specifier =
            specifier.as_expression().filter(|_| call.callee.is_specific_id("require"))?;
        let mut flags = ImportFlags::WHOLE;
        flags.set(ImportFlags::LAZY, self.is_local());
        self.load(specifier, flags)
    }

    /// `(function () { … })()` at the top of a file: what it declares are the file's own symbols,
    /// not locals.
    fn module_wrapper(&mut self, call: &CallExpression<'a>) -> Option<TermId> {
        let at_top =
            self.out.scope == DeclId::FILE && self.out.owner.is_none() && !self.is_typescript;
        let callable =
            Callable::of(&call.callee).filter(|callable| at_top && !callable.is_async)?;
        self.arguments(TermId::UNKNOWN, &call.arguments, None);
        let decl = self.out.declare("", Shape::Function);
        self.module_scope = decl;
        self.callable(decl, &callable, 0);
        self.module_scope = DeclId::FILE;
        Some(self.out.decl(decl).value)
    }

    /// Vite's `import.meta.glob("./steps/*.ts")` imports each file that matches.
    fn glob_import(&mut self, call: &CallExpression<'a>) -> Option<()> {
        let Expression::StaticMemberExpression(callee) = &call.callee else { return None };
        let is_glob = callee.property.name == "glob" && self.is_import_meta(&callee.object);
        let first = call.arguments.first().filter(|_| is_glob)?.as_expression()?;
        let patterns = match first {
            Expression::ArrayExpression(list) => {
                list.elements.iter().filter_map(|it| it.as_expression()).collect()
            }
            only => vec![only],
        };
        let mut flags = ImportFlags::WHOLE;
        flags.set(
            ImportFlags::LAZY,
            !call.span.source_text(self.out.source).contains("eager: true"),
        );
        for pattern in patterns
            .into_iter()
            .filter(|it| literal_text(it).is_some_and(|it| !it.starts_with('!')))
        {
            self.load(pattern, flags);
        }
        Some(())
    }

    /// `new URL("./sum.worker.ts", import.meta.url)` is how a worker's script is named.
    fn script_by_url(&mut self, it: &NewExpression<'a>) -> Option<TermId> {
        let [path, Argument::StaticMemberExpression(base)] = &it.arguments[..] else { return None };
        let path = path.as_expression()?;
        let is_script = Language::of(literal_text(path)?).is_some();
        (is_script && it.callee.is_specific_id("URL") && self.is_import_meta(&base.object))
            .then(|| self.load(path, ImportFlags::LAZY))?
    }

    fn is_import_meta(&self, expression: &Expression<'a>) -> bool {
        expression.span().source_text(self.out.source) == "import.meta"
    }
}

/// Whether the type that is expected of an expression says anything about its insides.
pub fn takes_context(value: &Expression<'_>) -> bool {
    use Expression as E;
    let value = value.get_inner_expression();
    value.is_function()
        || matches!(
            value,
            E::ObjectExpression(_)
                | E::ArrayExpression(_)
                | E::ConditionalExpression(_)
                | E::LogicalExpression(_)
        )
}
