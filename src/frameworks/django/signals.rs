//! Links what sends a signal to the functions that receive it.

use crate::base::model::EdgeKind;
use crate::frameworks::End;
use crate::frameworks::application::Application;
use crate::frameworks::syntax::{Source, Token, annotations, arguments, calls, last_word};
use crate::snapshot::{Site, Symbol};

pub fn read(app: &mut Application<'_>) {
    for source in &app.sources_with("python", "receiver connect") {
        let tokens = source.tokens();
        let annotations = annotations(&tokens);
        for function in source.file.symbols().filter(|it| it.kind().is_callable()) {
            for receiver in annotations.on(function).filter(|it| it.name == "receiver") {
                let signals = match receiver.argument(0) {
                    [list] if list.is("[") || list.is("(") => &list.inner,
                    one => one,
                };
                for signal in arguments(signals).filter_map(last_word) {
                    connect(app, source, signal, receiver.option("sender"), function);
                }
            }
        }
        for call in calls(&tokens).filter(|call| call.name == "connect") {
            let function = last_word(call.argument(0)).and_then(|name| source.symbol(name));
            if let (Some(signal), Some(function)) = (call.receiver(), function)
                && function.kind().is_callable()
            {
                connect(app, source, signal, call.option("sender"), function);
            }
        }
    }
}

/// The application sends its own signals, and a model sends those of the framework.
fn connect<'a>(
    app: &mut Application<'a>,
    source: &Source<'a>,
    signal: &Token<'_>,
    sender: Option<&[Token<'_>]>,
    function: Symbol<'a>,
) {
    let to = End::Linked(function.id());
    let Some(own) = source.symbol(signal) else {
        if let Some(model) = sender.and_then(last_word).and_then(|name| source.symbol(name)) {
            app.link((model.file(), model.line()), EdgeKind::Call, signal.text, to);
        }
        return;
    };
    for mention in own.incoming() {
        let (file, line) = (mention.file(), mention.line());
        let mut beside = Site::within(file, crate::base::model::Lines { start: line, end: line });
        if beside.any(|site| matches!(site.name(), "send" | "send_robust" | "asend")) {
            app.link((file, line), EdgeKind::Call, signal.text, to);
        }
    }
}
