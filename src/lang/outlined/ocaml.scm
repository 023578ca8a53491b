(module_definition (module_binding (module_name) @name body: (_)? @body)) @declare.namespace
(module_type_definition (module_type_name) @name body: (_)? @body) @declare.interface
(type_binding name: (_) @name body: (_)? @body) @declare.type
(exception_definition (constructor_declaration (constructor_name) @name)) @declare.type
[(let_binding pattern: (value_name) @name (parameter) body: (_) @body)
 (let_binding pattern: (value_name) @name body: [(fun_expression) (function_expression)] @body)
 (value_specification (value_name) @name)] @declare.function
; `let () = …` declares nothing, and what is bound inside it is local.
(let_binding pattern: [(value_name) (unit)] @name body: (_) @body) @declare.variable
(parameter default: (_) @value) @parameter
(application_expression function: (value_path (value_name) @name)) @call
[(value_name) (module_name) (type_constructor) (constructor_name)] @identifier
